//! The agents that `install` can add Tabwarden to, and what it has done to each.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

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
pub fn shared_skills(user: &std::path::Path) -> PathBuf {
    user.join(".agents").join("skills")
}

/// What `uninstall` has to undo for one agent.
#[derive(Serialize, Deserialize)]
struct Addition {
    settings: PathBuf,
    /// The entry was the user's own, with this command.
    old_command: Option<String>,
    made_settings: bool,
    /// Unless the user had put it there.
    skill: Option<PathBuf>,
}

fn receipt(home: &Home) -> PathBuf {
    home.root.join("agents.json")
}

fn additions(home: &Home) -> BTreeMap<String, Addition> {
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
        self.format.command_in(&self.settings).is_ok_and(|its| its == Some(command(home)))
    }

    /// Gives a line that says what it has changed.
    pub fn add(&self, home: &Home) -> Result<String> {
        let skill = self.skills.as_deref().map(skill::path_in);
        let (had_settings, had_skill) = (self.settings.exists(), skill.as_ref().is_some_and(|skill| skill.exists()));
        let old_command = self.format.edit(&self.settings, &Edit::SetCommand(&command(home)));
        let old_command = old_command.with_context(|| format!("{} was left as it is", self.settings.display()))?;
        let mut additions = additions(home);
        additions.entry(self.name.to_owned()).or_insert(Addition {
            settings: self.settings.clone(),
            old_command: old_command.filter(|old| *old != command(home)),
            made_settings: !had_settings,
            skill: skill.clone().filter(|_| !had_skill),
        });
        write_private(&receipt(home), json!(additions).to_string())?;
        skill.iter().try_for_each(|skill| skill::write(skill, Some(&copies::stable_path(home))))?;
        let and_skill = skill.map_or(String::new(), |skill| format!(", and the skill {}", skill.display()));
        Ok(format!("Added to {}: {}{and_skill}", self.title, self.settings.display()))
    }

    fn undo(&self, home: &Home, addition: &Addition) -> Result<()> {
        addition.skill.iter().for_each(|skill| skill::remove(skill));
        // The user may have made it another's since.
        if self.format.command_in(&addition.settings)? != Some(command(home)) {
            return Ok(());
        }
        self.format
            .edit(&addition.settings, &addition.old_command.as_deref().map_or(Edit::Remove, Edit::SetCommand))?;
        let is_empty = fs::read_to_string(&addition.settings)?.chars().all(|c| c.is_whitespace() || "{}".contains(c));
        if is_empty && addition.made_settings {
            fs::remove_file(&addition.settings)?;
        }
        Ok(())
    }
}

/// Brings the skills that `install` has written up to this version.
pub fn refresh_skills(home: &Home) -> Result<()> {
    let mut skills = additions(home).into_values().filter_map(|addition| addition.skill).filter(|skill| skill.exists());
    skills.try_for_each(|skill| skill::write(&skill, Some(&copies::stable_path(home))))
}

/// Gives a line for each agent.
pub fn remove_from_all(home: &Home) -> Vec<String> {
    let additions = additions(home);
    let undo = |agent: &KnownAgent| {
        let addition = additions.get(agent.name)?;
        Some(match agent.undo(home, addition) {
            Ok(()) => format!("Removed from {}.", agent.title),
            Err(error) => {
                format!("Warning: remove `tabwarden` from {} yourself: {error:#}", addition.settings.display())
            }
        })
    };
    let lines = known().iter().filter_map(undo).collect();
    let _ = fs::remove_file(receipt(home));
    lines
}
