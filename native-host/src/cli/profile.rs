//! `tabwarden profile`.

use anyhow::{Result, ensure};
use protocol::admin::{
    GetStatus, LendProfile, MakeDefault, NewProfile, RemoveProfile, RenameProfile, StartProfile, StopProfile,
};
use protocol::fleet::ProfileView;
use protocol::wire::Launch;
use protocol::{address::Address, counted};
use serde_json::json;

use super::context::Context;
use crate::client::{Client, Tabs};
use crate::log::tell_user;
use crate::{environment, home, launcher};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the profiles.
    #[command(visible_alias = "list")]
    Ls,
    /// Make a managed profile, with its own cookies and logins.
    New { name: Option<String> },
    /// Open a managed profile in an ordinary window, without automation, to log in.
    Login { name: String, url: Option<Address> },
    /// Start a managed profile's browser.
    Start {
        name: String,
        /// In a visible window
        #[arg(long)]
        headed: bool,
    },
    /// Close a managed profile's browser. Its tabs and logins are kept.
    Stop { name: String },
    /// Delete a managed profile and all of its data.
    Rm { name: String },
    /// Rename a profile. A managed one's browser is closed first.
    Rename { name: String, to: String },
    /// Use this profile for agents that name none.
    Default { name: String },
}

pub async fn run(context: &Context, command: Command) -> Result<u8> {
    let said = match command {
        Command::Ls => return list(context).await,
        Command::Login { name, url } => return login(context, &name, url).await,
        Command::New { name } => {
            let name = context.admin(NewProfile { name }).await?;
            return Ok(context.output.done(&name, json!({"profile": name})));
        }
        Command::Start { name, headed } => {
            let launch = environment::launch()?;
            let client = Client::with_launch(
                context.home.clone(),
                Tabs::Kept,
                Launch { headed: headed || launch.headed, ..launch },
            );
            client.admin(StartProfile { name: name.clone() }).await?;
            format!("{name} is running.")
        }
        Command::Stop { name } => {
            context.admin(StopProfile { name: name.clone() }).await?;
            format!("{name} is stopped.")
        }
        Command::Rm { name } => {
            context.admin(RemoveProfile { name: name.clone() }).await?;
            format!("{name} is removed.")
        }
        Command::Rename { name, to } => {
            context.admin(RenameProfile { name: name.clone(), to: to.clone() }).await?;
            format!("{name} is now {to}.")
        }
        Command::Default { name } => {
            context.admin(MakeDefault { name: name.clone() }).await?;
            format!("{name} is the default.")
        }
    };
    Ok(context.output.done(&said, json!({})))
}

async fn list(context: &Context) -> Result<u8> {
    let profiles = context.admin(GetStatus).await?.profiles;
    let kind = |profile: &ProfileView| if profile.managed { "managed" } else { "owner" };
    let width = profiles.iter().map(|profile| profile.name.chars().count()).max().unwrap_or(0);
    let line = |profile: &ProfileView| {
        let state = <&str>::from(profile.state);
        let mut marks = String::new();
        if profile.is_default {
            marks += "  (default)";
        }
        if let Some(problem) = &profile.problem {
            marks += &format!("  ({problem})");
        }
        format!(
            "{:width$}  {:7}  {state:8}  {}{marks}",
            profile.name,
            kind(profile),
            counted(profile.tabs.len(), "tab")
        )
    };
    let summary = |profile: &ProfileView| {
        let ProfileView { name, state, is_default, problem, tabs, .. } = profile;
        json!({"name": name, "kind": kind(profile), "state": state, "default": is_default, "tabs": tabs.len(), "problem": problem})
    };
    let text = profiles.iter().map(line).collect::<Vec<_>>().join("\n");
    let text = if text.is_empty() { "No profiles yet. `tabwarden open URL` makes the first." } else { &text };
    Ok(context.output.done(text, json!({"profiles": profiles.iter().map(summary).collect::<Vec<_>>()})))
}

async fn login(context: &Context, name: &str, url: Option<Address>) -> Result<u8> {
    let launch = environment::launch()?;
    ensure!(
        launcher::has_display(&launch),
        "there is no display for a window. Have the agent call `handoff`, and log in through the panel"
    );
    // The profile is this client's until it disconnects.
    let client = Client::new(context.home.clone(), Tabs::Kept)?;
    client.admin_as(context.agent().ok(), LendProfile { name: name.to_owned() }).await?;
    let folder = context.home.profiles().join(name);
    if !launcher::await_unlocked(&folder).await {
        return Err(launcher::still_locked(name).into());
    }
    let mut browser = launcher::plain_command(&context.home, name, &launch)?;
    browser.args(&launch.args).args(url.map(|url| url.to_string())).kill_on_drop(true);
    // On macOS a browser outlives its last window.
    let how = if cfg!(target_os = "macos") { "quit that browser with Command+Q" } else { "close the window" };
    tell_user(format_args!("Log in, then {how}."));
    let status = browser.status().await?;
    ensure!(status.success(), "the browser ended with {status}: {}", home::last_line(&folder.join("browser.log")));
    Ok(context.output.done(&format!("Agents can use {name} again, with those logins."), json!({})))
}
