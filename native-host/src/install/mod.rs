//! `install` and `uninstall`: connecting the owner's own browsers.

pub mod browsers;
pub mod host;

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail};
use protocol::Failure;
use serde_json::json;

use self::browsers::BROWSERS;
use self::host::{Registration, receipt, registrations};
use crate::environment::env_text;
use crate::extension;
use crate::home::{Home, absolute, own_binary, write_private};

#[derive(clap::Args)]
pub struct Options {
    /// Only this browser
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = BROWSERS.iter().map(|browser| browser.name).collect::<Vec<_>>())]
    browser: Option<String>,
    /// A browser that is started with this --user-data-dir
    #[arg(long, value_name = "DIR")]
    user_data_dir: Option<PathBuf>,
    /// Also admit an extension with this id, such as a store's copy
    #[arg(long, value_name = "ID")]
    extension_id: Option<String>,
}

pub fn install(home: &Home, options: &Options) -> Result<String> {
    let mut ids = vec![extension::id()];
    if let Some(id) = &options.extension_id {
        if id.len() != 32 || !id.bytes().all(|letter| (b'a'..=b'p').contains(&letter)) {
            bail!(Failure::bad_request(format!(
                "{id:?} is not an extension id: 32 letters from a to p, as chrome://extensions shows it."
            )));
        }
        ids.push(id.clone());
    }
    let chosen = |browser: &&browsers::KnownBrowser| match &options.browser {
        Some(name) => name.eq_ignore_ascii_case(browser.name),
        None => browser.is_installed(),
    };
    let targets: Vec<_> = match &options.user_data_dir {
        Some(dir) => vec![Registration::for_user_data(&absolute(dir))],
        None => BROWSERS.iter().filter(chosen).flat_map(|browser| Registration::for_browser(home, browser)).collect(),
    };
    let confined: String = browsers::confined_browsers().map(|warning| format!("Warning: {warning}\n")).collect();
    if targets.is_empty() {
        bail!(
            "no Chrome, Chromium, Edge, Brave, Vivaldi or Arc was found. Install one, or pass --browser or --user-data-dir. {confined}"
        );
    }

    extension::write_to(&home.extension())?;
    let launcher = host::write_launcher(home)?;
    let mut registered = registrations(home);
    let mut text = String::new();
    for target in targets {
        target.write(&launcher, &ids)?;
        writeln!(text, "Registered for {}: {}", target.browser, target.manifest.display())?;
        registered.insert(target);
        write_private(&receipt(home), json!(registered).to_string())?;
    }
    Ok(format!(
        "{text}{confined}
Load the extension, once in each profile that agents may use:
  1. Open chrome://extensions and turn on Developer mode.
  2. Press Load unpacked, and choose {}

Then add Tabwarden to your agent:
{}
`tabwarden doctor` checks the whole chain.",
        home.extension().display(),
        agent_lines(home)?
    ))
}

fn agent_lines(home: &Home) -> Result<String> {
    let quote = |word: &str| match cfg!(windows) {
        true => format!("\"{}\"", word.replace('"', "\\\"")),
        false => shell_words::quote(word).into_owned(),
    };
    let binary = own_binary()?.to_string_lossy().into_owned();
    let mut server = json!({"command": binary, "args": ["mcp", "--brief"]});
    let mut env = String::new();
    if env_text("TABWARDEN_HOME").is_some() {
        server["env"] = json!({"TABWARDEN_HOME": home.root});
        env = format!(" --env {}", quote(&format!("TABWARDEN_HOME={}", home.root.display())));
    }
    let cursor = json!({"mcpServers": {"tabwarden": server}});
    server["name"] = json!("tabwarden");
    let (binary, vs_code) = (quote(&binary), quote(&server.to_string()));
    Ok(format!(
        "  Claude Code  claude mcp add --scope user tabwarden{env} -- {binary} mcp --brief
  Codex        codex mcp add tabwarden{env} -- {binary} mcp --brief
  Cursor       in ~/.cursor/mcp.json: {cursor}
  VS Code      code --add-mcp {vs_code}
  Gemini CLI   gemini mcp add --scope user tabwarden {binary} mcp{env} --env TABWARDEN_BRIEF=1
"
    ))
}

pub fn uninstall(home: &Home) -> Result<String> {
    let launcher = host::launcher_path(home);
    let mut text = String::new();
    // Another TABWARDEN_HOME may have been installed over this one since.
    for registration in
        registrations(home).iter().filter(|it| it.read().is_some_and(|manifest| manifest["path"] == json!(launcher)))
    {
        registration.remove()?;
        writeln!(text, "Removed {}", registration.manifest.display())?;
    }
    let _ = (fs::remove_file(launcher), fs::remove_file(receipt(home)), fs::remove_dir_all(home.extension()));
    Ok(format!(
        "{text}Remove Tabwarden in chrome://extensions too. Profiles, settings and the audit log stay in {}.",
        home.root.display()
    ))
}
