//! `tabwarden install`: connects the owner's browsers, adds Tabwarden to their agents, and waits for the extension.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use protocol::admin::GetStatus;
use protocol::fleet::ProfileState;
use protocol::{Code, Failure, VERSION};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::context::Context;
use super::output;
use crate::client::{Client, Tabs};
use crate::environment::env_text;
use crate::home::{Home, absolute};
use crate::install::browsers::{BROWSERS, KnownBrowser, confined_browsers};
use crate::install::host::Registration;
use crate::install::{self, agents, copies, packaged_app, policies, settings_files};
use crate::{extension, ipc};

const TERMINAL_WAIT_SECONDS: u32 = 600;
/// For an extension that reloads itself after an upgrade.
const RELOAD_SECONDS: u32 = 3;
const POLL: Duration = Duration::from_millis(200);
const WSL: &str = "Warning: this is WSL, and a Chrome on Windows can't start a Linux program. To use that Chrome, install \
                   Tabwarden on Windows, and call tabwarden.exe from here.";

#[derive(clap::Args)]
pub struct Options {
    /// Add only this browser
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = BROWSERS.iter().map(|browser| browser.name).collect::<Vec<_>>())]
    browser: Option<String>,
    /// A browser that is started with this --user-data-dir
    #[arg(long, value_name = "DIR")]
    user_data_dir: Option<PathBuf>,
    /// Also admit an extension with this id, such as a store's copy
    #[arg(long, value_name = "ID")]
    extension_id: Option<String>,
    /// Add Tabwarden and its skill to these agents, without asking. `all` is each that is found
    #[arg(long, value_name = "AGENTS", value_delimiter = ',', value_parser = [&agents::NAMES[..], &["all", "none"]].concat())]
    add_to: Option<Vec<String>>,
    /// Wait this long for the browser to connect [default: 600 on a terminal, or else 0]
    #[arg(long, value_name = "SECONDS")]
    wait: Option<u32>,
}

/// Prints as it goes, unless the output is one JSON object.
struct Report {
    is_held: bool,
    lines: Vec<String>,
}

impl Report {
    fn say(&mut self, line: impl Into<String>) -> Result<()> {
        let line = line.into();
        if self.is_held {
            self.lines.push(line);
        } else {
            output::write(&format!("{line}\n"))?;
        }
        Ok(())
    }
}

pub async fn run(context: &Context, options: Options) -> Result<u8> {
    let home = &context.home;
    let is_attended = io::stdin().is_terminal() && io::stdout().is_terminal() && !context.output.json;
    let mut report = Report { is_held: context.output.json, lines: Vec::new() };
    let targets = targets(home, &options)?;
    let has_new_browser = targets.iter().any(|target| !target.leads_to(home));
    let registered = install::register(home, targets, options.extension_id.as_ref())?;
    let obstacles = confined_browsers()
        .chain(packaged_app::warning())
        .chain(policies::obstacles())
        .map(|obstacle| format!("Warning: {obstacle}"));
    registered.into_iter().chain(obstacles).chain(in_wsl().map(str::to_owned)).try_for_each(|line| report.say(line))?;
    let added = add_to_agents(home, options.add_to.as_deref(), is_attended, &mut report)?;

    // A hub of an earlier version gives way to the first call of this one.
    let is_running = ipc::connect(home).await.is_ok();
    let mut connected =
        if is_running { await_browser(home, if has_new_browser { 0 } else { RELOAD_SECONDS }).await? } else { None };
    let seconds = options.wait.unwrap_or(if is_attended { TERMINAL_WAIT_SECONDS } else { 0 });
    if connected.is_none() || has_new_browser {
        report.say(loading_steps(home))?;
    }
    if connected.is_none() && seconds > 0 {
        report.say("\nWaiting for the browser. Ctrl+C stops waiting, and undoes nothing.")?;
        connected = await_browser(home, seconds).await?;
    }
    report.lines.push(match &connected {
        Some(profile) => format!("\nConnected: {profile}. Ask an agent to open a site."),
        None if seconds > 0 => format!("\nNo browser has connected in {seconds} s. `tabwarden doctor` says why."),
        None => "\n`tabwarden doctor` checks the whole chain.".into(),
    });
    let facts = json!({
        "extension_dir": home.extension(),
        "extension_id": extension::id(),
        "program": copies::stable_path(home),
        "agents": added,
        "connected": connected,
    });
    let lacks_named = options
        .add_to
        .iter()
        .flatten()
        .any(|name| agents::NAMES.contains(&name.as_str()) && !added.contains(&name.as_str()));
    let code = if seconds > 0 && connected.is_none() {
        Some(Code::Timeout)
    } else if lacks_named {
        Some(Code::Unavailable)
    } else {
        None
    };
    Ok(context.output.print(code, &report.lines.join("\n"), facts))
}

fn in_wsl() -> Option<&'static str> {
    env_text("WSL_DISTRO_NAME").filter(|_| cfg!(unix)).map(|_| WSL)
}

fn targets(home: &Home, options: &Options) -> Result<Vec<Registration>> {
    if options.add_to.as_ref().is_some_and(|names| names.len() > 1 && names.iter().any(|name| name == "none")) {
        bail!(Failure::bad_request("--add-to takes `none` or agents, not both."));
    }
    let is_id = |id: &&String| id.len() == 32 && id.bytes().all(|letter| (b'a'..=b'p').contains(&letter));
    if let Some(id) = options.extension_id.as_ref().filter(|id| !is_id(id)) {
        bail!(Failure::bad_request(format!(
            "{id:?} is not an extension id: 32 letters from a to p, as chrome://extensions shows it."
        )));
    }
    let chosen = |browser: &&KnownBrowser| match &options.browser {
        Some(name) => name.eq_ignore_ascii_case(browser.name),
        None => browser.is_installed(),
    };
    let targets: Vec<_> = match &options.user_data_dir {
        Some(dir) => vec![Registration::for_user_data(&absolute(dir))],
        None => BROWSERS.iter().filter(chosen).flat_map(|browser| Registration::for_browser(home, browser)).collect(),
    };
    if targets.is_empty() {
        let why: String = confined_browsers().chain(in_wsl().map(str::to_owned)).map(|why| format!(" {why}")).collect();
        bail!(
            "no Chrome, Chromium, Edge, Brave, Vivaldi or Arc was found. Install one, or pass --browser or --user-data-dir.{why}"
        );
    }
    Ok(targets)
}

/// Gives the names of those that have Tabwarden afterwards.
fn add_to_agents(
    home: &Home,
    named: Option<&[String]>,
    is_attended: bool,
    report: &mut Report,
) -> Result<Vec<&'static str>> {
    let (mut having, mut left) = (Vec::new(), Vec::new());
    report.say("")?;
    for agent in agents::known() {
        let is_named = |name: &String| name == agent.name || (name == "all" && agent.is_installed());
        let is_wanted = match named {
            Some(names) => names.iter().any(is_named),
            None if agent.has_tabwarden(home) || !agent.is_installed() => false,
            None => is_attended && agrees(&format!("Add Tabwarden to {}?", agent.title))?,
        };
        if is_wanted {
            report.say(
                agent.add(home).unwrap_or_else(|error| format!("Warning: not added to {}. {error:#}", agent.title)),
            )?;
        }
        if agent.has_tabwarden(home) {
            having.push(agent.name);
        } else if agent.is_installed() && !is_wanted {
            left.push(agent.name);
        }
    }
    let program = copies::stable_path(home);
    if !having.is_empty() {
        report.say(format!("Tabwarden is in {}. Restart any that is running.", having.join(", ")))?;
    }
    if !left.is_empty() {
        report.say(format!(
            "To add it to the agents that are on this machine: tabwarden install --add-to {}",
            left.join(",")
        ))?;
    }
    report
        .say(format!("For any other MCP client: {}", json!({"command": program, "args": settings_files::ARGUMENTS})))?;
    // That of `npx` is on the path only while it runs.
    if which::which("tabwarden").ok().is_none_or(|found| found.components().any(|part| part.as_os_str() == "_npx")) {
        report.say(format!("To have the command `tabwarden`, add {} to your PATH.", home.bin().display()))?;
    }
    Ok(having)
}

fn agrees(question: &str) -> Result<bool> {
    loop {
        output::write(&format!("{question} [Y/n] "))?;
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer)? == 0 {
            output::write("\n")?;
            return Ok(false);
        }
        match answer.trim().to_lowercase().as_str() {
            "" | "y" | "yes" => return Ok(true),
            "n" | "no" => return Ok(false),
            _ => {}
        }
    }
}

/// The folder is hidden on every system, so no dialog leads there by clicking.
fn loading_steps(home: &Home) -> String {
    let how = match std::env::consts::OS {
        "macos" => "press Command+Shift+G, paste this path, and press Return and then Select",
        "windows" => "paste this path into Folder, and press Select Folder",
        _ => "press Ctrl+L, paste this path, and press Enter",
    };
    format!(
        "\nLoad the extension, once in each profile that agents may use:
  1. Open chrome://extensions and turn on Developer mode.
  2. Press Load unpacked. In the dialog, {how}:

{}",
        home.extension().display()
    )
}

/// Gives the name of a profile of the owner's that runs this version. It looks at least once.
async fn await_browser(home: &Home, seconds: u32) -> Result<Option<String>> {
    let (client, deadline) =
        (Client::new(home.clone(), Tabs::Kept)?, Instant::now() + Duration::from_secs(seconds.into()));
    loop {
        let mut profiles = client.admin(GetStatus).await?.profiles.into_iter();
        let own = profiles
            .find(|it| !it.managed && it.state == ProfileState::Running && it.version.as_deref() == Some(VERSION));
        if own.is_some() || Instant::now() >= deadline {
            return Ok(own.map(|profile| profile.name));
        }
        sleep(POLL).await;
    }
}
