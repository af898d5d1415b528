//! The agents that `install` can add Tabwarden to, and what it has done to each.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::settings_files::{Edit, Format};
use super::{copies, skill};
use crate::environment::env_text;
use crate::home::{Home, write_private};

pub struct KnownAgent {
    pub name: &'static str,
    pub title: &'static str,
    program: Option<&'static str>,
    /// It is there once the agent has run.
    folder: PathBuf,
    settings: PathBuf,
    format: Format,
    skills: Option<PathBuf>,
}

pub const NAMES: [&str; 6] = ["claude-code", "codex", "gemini", "cursor", "vscode", "claude-desktop"];

pub fn known() -> Vec<KnownAgent> {
    let (Some(user), Some(config)) = (dirs::home_dir(), dirs::config_dir()) else { return Vec::new() };
    let moved = |variable| env_text(variable).map(PathBuf::from);
    let claude = moved("CLAUDE_CONFIG_DIR").unwrap_or_else(|| user.join(".claude"));
    let codex = moved("CODEX_HOME").unwrap_or_else(|| user.join(".codex"));
    let gemini = moved("GEMINI_CLI_HOME").unwrap_or_else(|| user.clone()).join(".gemini");
    // Installed as a package on Windows, it has an AppData of its own.
    let packaged =
        dirs::data_local_dir().map(|local| local.join(r"Packages\Claude_pzs8sxrjxfjjc\LocalCache\Roaming\Claude"));
    let desktop = packaged.filter(|folder| folder.exists()).unwrap_or_else(|| config.join("Claude"));
    let usual = |name, title, program, folder: PathBuf, file| KnownAgent {
        name,
        title,
        program,
        settings: folder.join(file),
        folder,
        format: Format::Json("mcpServers"),
        skills: Some(shared_skills(&user)),
    };
    let [claude_code, codex_name, gemini_name, cursor, vscode, claude_desktop] = NAMES;
    vec![
        KnownAgent {
            settings: moved("CLAUDE_CONFIG_DIR").unwrap_or_else(|| user.clone()).join(".claude.json"),
            skills: Some(claude.join("skills")),
            ..usual(claude_code, "Claude Code", Some("claude"), claude, "")
        },
        KnownAgent {
            format: Format::Toml("mcp_servers"),
            ..usual(codex_name, "Codex", Some("codex"), codex, "config.toml")
        },
        usual(gemini_name, "Gemini CLI", Some("gemini"), gemini, "settings.json"),
        usual(cursor, "Cursor", Some("cursor"), user.join(".cursor"), "mcp.json"),
        KnownAgent {
            format: Format::Json("servers"),
            ..usual(vscode, "VS Code", Some("code"), config.join("Code").join("User"), "mcp.json")
        },
        KnownAgent {
            skills: None,
            ..usual(claude_desktop, "Claude Desktop", None, desktop, "claude_desktop_config.json")
        },
    ]
}

/// Where most agents but Claude Code look.
pub fn shared_skills(user: &Path) -> PathBuf {
    user.join(".agents").join("skills")
}

/// What `uninstall` has to undo for one file of settings.
#[derive(Serialize, Deserialize)]
struct Addition {
    agent: String,
    /// The entry was the user's own, with this command.
    old_command: Option<String>,
    made_settings: bool,
    /// Unless the user had put it there.
    skill: Option<PathBuf>,
}

fn receipt(home: &Home) -> PathBuf {
    home.root.join("agents.json")
}

fn additions(home: &Home) -> BTreeMap<PathBuf, Addition> {
    fs::read(receipt(home)).ok().and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default()
}

fn command(home: &Home) -> String {
    copies::stable_path(home).to_string_lossy().into_owned()
}

impl KnownAgent {
    pub fn is_installed(&self) -> bool {
        self.folder.exists()
            || self.settings.exists()
            || self.program.is_some_and(|program| which::which(program).is_ok())
    }

    pub fn has_tabwarden(&self, home: &Home) -> bool {
        self.program_for_tabwarden() == Some(command(home))
    }

    /// The program that its entry for Tabwarden starts, whoever wrote that.
    pub fn program_for_tabwarden(&self) -> Option<String> {
        self.format.command_in(&self.settings).ok().flatten()
    }

    /// Gives a line that says what it has changed.
    pub fn add(&self, home: &Home) -> Result<String> {
        let (own, had_settings) = (command(home), self.settings.exists());
        let old_command =
            self.set_command(&own).with_context(|| format!("{} was left as it is", self.settings.display()))?;
        let mut additions = additions(home);
        let is_ours =
            |skill: &PathBuf| !skill.exists() || additions.values().any(|it| it.skill.as_ref() == Some(skill));
        let skill = self.skills.as_deref().map(skill::path_in);
        let own_skill = skill.clone().filter(is_ours);
        let addition = additions.entry(self.settings.clone()).or_insert(Addition {
            agent: self.name.to_owned(),
            old_command: old_command.clone().filter(|old| *old != own),
            made_settings: !had_settings,
            skill: None,
        });
        addition.skill.clone_from(&own_skill);
        write_private(&receipt(home), serde_json::to_string(&additions)?)?;
        own_skill.iter().try_for_each(|skill| skill::write(skill, Some(&copies::stable_path(home))))?;
        let (title, settings) = (self.title, self.settings.display());
        let entry = match old_command {
            None => format!("Added to {title}: {settings}"),
            Some(old) if old == own => format!("{title} has it already: {settings}"),
            Some(old) => format!("{title} now starts this copy, in place of {old}: {settings}"),
        };
        Ok(match skill {
            Some(skill) if own_skill.is_some() => format!("{entry}, and the skill {}", skill.display()),
            Some(skill) => format!("{entry}. Your own {} was kept.", skill.display()),
            None => entry,
        })
    }

    /// The arguments of `npx`, `ssh` or a wrapper would be wrong for Tabwarden itself.
    fn set_command(&self, command: &str) -> Result<Option<String>> {
        let is_other = |old: &String| Path::new(old).file_stem().is_none_or(|name| name != "tabwarden");
        if let Some(old) = self.format.command_in(&self.settings)?.filter(is_other) {
            bail!("its entry `tabwarden` starts {old}. Remove that entry to have it replaced");
        }
        self.format.edit(&self.settings, &Edit::SetCommand(command))
    }

    /// Gives a line that says what it has changed, unless the user has made the entry another's since.
    fn undo(&self, home: &Home, settings: &Path, addition: &Addition) -> Result<Option<String>> {
        addition.skill.iter().for_each(|skill| skill::remove(skill));
        if self.format.command_in(settings)? != Some(command(home)) {
            return Ok(None);
        }
        self.format.edit(settings, &addition.old_command.as_deref().map_or(Edit::Remove, Edit::SetCommand))?;
        let is_empty = fs::read_to_string(settings)?.chars().all(|c| c.is_whitespace() || "{}".contains(c));
        if is_empty && addition.made_settings {
            fs::remove_file(settings)?;
        }
        Ok(Some(match &addition.old_command {
            Some(old) => format!("{} starts {old} again.", self.title),
            None => format!("Removed from {}.", self.title),
        }))
    }
}

/// Brings the skills that `install` has written up to this version.
pub fn refresh_skills(home: &Home) -> Result<()> {
    let mut skills = additions(home).into_values().filter_map(|addition| addition.skill).filter(|skill| skill.exists());
    skills.try_for_each(|skill| skill::write(&skill, Some(&copies::stable_path(home))))
}

/// Gives a line for each agent.
pub fn remove_from_all(home: &Home) -> Vec<String> {
    let known = known();
    let undo = |(settings, addition): (&PathBuf, &Addition)| {
        let undone = known.iter().find(|agent| agent.name == addition.agent)?.undo(home, settings, addition);
        undone.unwrap_or_else(|error| {
            Some(format!("Warning: remove `tabwarden` from {} yourself: {error:#}", settings.display()))
        })
    };
    let lines = additions(home).iter().filter_map(undo).collect();
    let _ = fs::remove_file(receipt(home));
    lines
}
