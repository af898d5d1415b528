//! The command line.

mod audit;
mod config;
mod context;
mod hold;
mod install;
mod output;
mod profile;
mod row_progress;
mod saving;
mod secret;
mod skill;
mod table_file;
mod verbs;
mod windows_shells;

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Result;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use protocol::admin::{OpenPanel, Quit};
use protocol::{Code, Failure};
use serde_json::json;

use self::context::Context;
use self::output::Output;
use crate::doctor::{self, Verdict};
use crate::environment::{TOKEN_VARIABLE, env_flag, env_text};
use crate::home::Home;
use crate::{demo, disk, extension, hub, ipc, launcher, log, mcp, pdf_text, relay, task, verb_syntax};

/// Lets many local AI agents work in your own Chrome while you stay in charge.
#[derive(Parser)]
#[command(
    name = "tabwarden",
    version,
    after_help = "Start with `tabwarden do 'open example.com'`. `tabwarden skill` teaches the rest."
)]
struct Cli {
    #[command(subcommand)]
    subcommand: Command,
    /// Who is calling [default: TABWARDEN_AGENT, or cli]
    #[arg(long, global = true, value_name = "NAME", display_order = 1000)]
    agent: Option<String>,
    /// Which tab [default: the agent's current one]
    #[arg(long, global = true, value_name = "NAME", display_order = 1000)]
    tab: Option<String>,
    /// Print one JSON object
    #[arg(long, global = true, display_order = 1000)]
    json: bool,
    /// Show pages briefly [default: TABWARDEN_BRIEF]
    #[arg(long, global = true, display_order = 1000)]
    brief: bool,
}

#[derive(Subcommand)]
#[command(next_display_order = 100)]
enum Command {
    /// Connect your own Chrome, and add Tabwarden to your agents.
    Install(install::Options),
    /// Undo `install`. Your data stays.
    Uninstall,
    /// Check each link from agent to page, and name the fix for a broken one.
    Doctor,
    /// Serve the verbs as MCP tools on standard input and output.
    Mcp,
    /// End the hub and the managed browsers.
    Quit,
    /// Watch two scripted agents use a small shop.
    Demo(demo::Options),
    /// Open the panel.
    Watch,
    /// Keep the tab's lease while a command runs.
    Hold {
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<OsString>,
    },
    /// Hand a goal to a model of your choice.
    Task(task::Options),
    /// Ask a model of your choice about the page.
    Extract(task::extract::Options),
    /// List, make, stop, rename and remove browser profiles.
    #[command(subcommand)]
    Profile(profile::Command),
    /// Read settings, or change those of a managed profile.
    Config(config::Options),
    /// Add or remove a secret of a managed profile.
    Secret(secret::Options),
    /// Show or verify the audit log.
    Audit(audit::Options),
    /// Print or install SKILL.md, which teaches an agent this command line.
    Skill(skill::Options),
    /// Print a completion script for a shell.
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    Hub,
    #[command(hide = true)]
    Host,
    #[command(hide = true)]
    PdfText { first_page: u32 },
    /// For scripts/package.
    #[command(hide = true)]
    WriteStoreExtension { dir: std::path::PathBuf },
}

fn command() -> clap::Command {
    Cli::command().subcommands(verbs::commands())
}

/// Runs the command line, and gives the exit status.
pub async fn run() -> u8 {
    disk::survive_size_limit();
    let arguments = windows_shells::arguments();
    // Chrome starts a native host with the extension's origin. The parser would only add to the relay's memory.
    if arguments.get(1).is_some_and(|first| first.to_string_lossy().starts_with("chrome-extension://")) {
        return run_relay().await.unwrap_or_else(|error| Output { json: false }.error(error));
    }
    let matches = match command().try_get_matches_from(&arguments) {
        Ok(matches) => matches,
        Err(help) if !help.use_stderr() => {
            return output::written(help.print())
                .map_or_else(|failure| Output { json: false }.error(failure.into()), |_| 0);
        }
        Err(usage) => {
            let output = Output { json: arguments.iter().any(|argument| argument == "--json") };
            let words = verb_syntax::correction(&usage).unwrap_or_else(|| usage.to_string());
            return output.error(Failure::bad_request(words.trim_start_matches("error: ").trim_end()).into());
        }
    };
    let output = Output { json: matches.get_flag("json") };
    dispatch(&matches, output).await.unwrap_or_else(|error| output.error(error))
}

async fn run_relay() -> Result<u8> {
    let is_owners = env_text(TOKEN_VARIABLE).is_none();
    let home = if is_owners { Home::of_installed_copy()? } else { Home::find()? };
    log::to_file(home.hub_log());
    relay::run(home).await.map(|()| 0)
}

async fn dispatch(matches: &ArgMatches, output: Output) -> Result<u8> {
    let text = |name| matches.get_one::<String>(name).cloned();
    let brief = matches.get_flag("brief") || env_flag("TABWARDEN_BRIEF");
    let context = Context { home: Home::find()?, named_agent: text("agent"), tab: text("tab"), brief, output };
    match matches.subcommand_name() {
        Some("hub") => log::to_file(context.home.hub_log()),
        // The relay may have another home, and so another log.
        Some("host") => {}
        _ => log::to_stderr(),
    }
    let subcommand = match matches.subcommand() {
        Some((name, arguments)) if !Command::has_subcommand(name) => {
            return verbs::run(&context, name, arguments).await;
        }
        _ => Command::from_arg_matches(matches)?,
    };
    let home = context.home.clone();
    match subcommand {
        Command::Install(options) => install::run(&context, options).await,
        Command::Uninstall => Ok(output.done(&crate::install::uninstall(&home)?, json!({}))),
        Command::Doctor => Ok(run_doctor(&context).await),
        Command::Mcp => mcp::serve(home, context.chosen_agent()?, brief).await.map(|()| 0),
        Command::Demo(options) => Ok(output.done(&demo::run(home, options).await?, json!({}))),
        Command::Quit => quit(&context).await,
        Command::Watch => {
            let place = context.admin(OpenPanel).await?;
            Ok(output.done(&format!("The panel is open in {place}."), json!({})))
        }
        Command::Hold { command } => hold::run(&context, &command).await,
        Command::Task(options) => {
            Ok(output.report(task::run(home, context.chosen_agent()?, context.tab, brief, options).await?))
        }
        Command::Extract(options) => {
            Ok(output.report(task::extract::run(home, &context.agent()?, context.tab, options).await?))
        }
        Command::Profile(command) => profile::run(&context, command).await,
        Command::Config(options) => config::run(&context, options).await,
        Command::Secret(options) => secret::run(&context, options).await,
        Command::Audit(options) => audit::run(&context, options).await,
        Command::Skill(options) => skill::run(&context, options),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "tabwarden", &mut script);
            Ok(output.done(&String::from_utf8_lossy(&script), json!({})))
        }
        Command::WriteStoreExtension { dir } => Ok(extension::write_for_store(&dir).map(|()| 0)?),
        Command::PdfText { first_page } => pdf_text::serve(first_page).map(|()| 0),
        Command::Hub => hub::run(home).await.map(|()| 0),
        Command::Host => run_relay().await,
    }
}

async fn run_doctor(context: &Context) -> u8 {
    let checks = doctor::examine(&context.home).await;
    let line = |check: &doctor::Check| {
        format!("{:7} {}: {}", json!(check.verdict).as_str().unwrap_or_default(), check.link, check.detail)
    };
    let is_broken = checks.iter().any(|check| check.verdict == Verdict::Broken);
    let code = if is_broken { Some(Code::Unavailable) } else { None };
    let facts = json!({"extension_dir": context.home.extension(), "extension_id": extension::id(), "checks": checks});
    context.output.print(code, &checks.iter().map(line).collect::<Vec<_>>().join("\n"), facts)
}

async fn quit(context: &Context) -> Result<u8> {
    let was_running = ipc::connect(&context.home).await.is_ok();
    if was_running {
        context.admin(Quit).await?;
    }
    let (text, ended) = if was_running && !await_hubs_end(&context.home).await {
        ("The hub has been told to end, and is still closing its browsers.", false)
    } else if !launcher::await_all_unlocked(&context.home).await {
        ("The hub is not running, but a browser still has a managed profile open.", false)
    } else if was_running {
        ("The hub and the managed browsers have ended.", true)
    } else {
        ("The hub was not running.", true)
    };
    Ok(context.output.done(text, json!({"ended": ended})))
}

async fn await_hubs_end(home: &Home) -> bool {
    for _ in 0..500 {
        if hub::has_ended(home) {
            return true;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    false
}
