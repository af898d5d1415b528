//! Runs the agents' verbs from the command line.

use std::cell::RefCell;
use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Arg, ArgMatches, Command};
use encoding_rs::UTF_8;
use protocol::catalog::Step;
use protocol::{Action, Failure, MAX_MESSAGE_BYTES, Reply};
use serde_json::{Map, Value, json};

use super::context::Context;
use super::row_progress::RowProgress;
use super::{hold, saving, windows_shells};
use crate::batch::{self, Author, Plan};
use crate::call_options::{CallOptions, budget_for};
use crate::client::{Client, Tabs};
use crate::verb_syntax::{self, Written, option};
use crate::{flow, text_input};

/// `--on-wake` waits this long unless it is given a timeout.
const WAKE_SECONDS: f64 = protocol::action::MAX_TIMEOUT_SECONDS;

/// With the one option that no step of a chain may have.
pub fn commands() -> impl Iterator<Item = Command> {
    let on_wake =
        || Arg::new("on-wake").long("on-wake").value_name("COMMAND").help("Wait, then run this shell command");
    verb_syntax::commands()
        .map(move |command| if command.get_name() == "acquire" { command.arg(on_wake()) } else { command })
}

pub async fn run(context: &Context, name: &str, matches: &ArgMatches) -> Result<u8> {
    let mut written = Written::of_command(name, matches)?;
    let arguments = &mut written.arguments;
    windows_shells::restore_slashes(arguments);
    check_each_step_is_whole(arguments)?;
    fill_from_stdin(arguments)?;
    arguments.insert("tab".into(), json!(context.tab));
    let on_wake = option(matches, "on-wake");
    if on_wake.is_some() && arguments["timeout"].is_null() {
        arguments["timeout"] = json!(WAKE_SECONDS);
    }
    let step = written.into_step()?;
    let agent = context.agent()?;
    let (reply, saved) = perform(context, &agent, step).await?;
    let status = context.output.reply(&reply, saved.map_or(json!({}), |path| json!({"path": path.to_string_lossy()})));
    match (on_wake, &reply.tab) {
        (Some(command), Some(tab)) if status == 0 => hold::run_on_wake(command, &agent, tab).await,
        _ => Ok(status),
    }
}

/// Gives the reply, and the last file that was saved.
async fn perform(context: &Context, agent: &str, step: Step) -> Result<(Reply, Option<PathBuf>)> {
    let client = Client::new(context.home.clone(), Tabs::Kept)?;
    let (caller, saved) = (client.caller(agent), RefCell::new(None));
    let call = async |step: Step, mut options: CallOptions| {
        let (action, out) = (step.action.clone(), step.out.clone());
        // Its rows go to the file, so a few are enough to show.
        options.quiet |= out.is_some() && matches!(action, Action::Table { .. });
        let mut reply = client.call(&caller, step, options).await;
        if let Some(path) = saving::save(context, &action, &mut reply, out.as_deref())? {
            saved.replace(Some(path));
        }
        anyhow::Ok(reply)
    };
    let options = CallOptions::within(budget_for(&step.action)).with_brief(Some(context.brief));
    let call_step = async |step, options| {
        call(step, options).await.unwrap_or_else(|error| Failure::unavailable(format!("{error:#}")).into())
    };
    if let Action::Flow(request) = &step.action {
        let rows = RowProgress::new(context.output);
        let pace = if std::io::stdin().is_terminal() { flow::Pace::Attended } else { flow::Pace::Unlimited };
        let runner = flow::Runner { call: call_step, options, pace, tab: step.tab.clone() };
        let asker = flow::Asker { client: &client, agent, author: Author::Shell };
        let reply = flow::perform(&asker, &runner, request, &rows).await;
        rows.clear();
        return Ok((reply.unwrap_or_else(Reply::from), saved.take()));
    }
    let reply = match Plan::of(&step.action, Author::Shell) {
        Ok(None) => call(step, options).await?,
        Ok(Some(plan)) => {
            let budget_ms = if matches!(step.action, Action::Do { .. }) { plan.budget_ms() } else { options.budget_ms };
            batch::run(call_step, &step, &plan, CallOptions { budget_ms, ..options }).await
        }
        Err(failure) => failure.into(),
    };
    Ok((reply, saved.take()))
}

/// `do`'s arguments become the lines of one text, where a quote that one leaves open would swallow the next.
fn check_each_step_is_whole(arguments: &Map<String, Value>) -> Result<()> {
    let steps = arguments.get("steps").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    for (step, number) in steps.zip(1..) {
        let why = || format!("line {number}: a quote is never closed. No step was run.");
        shell_words::split(step).map_err(|_| Failure::bad_request(why()))?;
    }
    Ok(())
}

/// Steps or a script that are given as `-`, or steps that are piped in with no argument at all.
fn fill_from_stdin(arguments: &mut Map<String, Value>) -> Result<()> {
    for (_, value) in arguments.iter_mut().filter(|(name, _)| matches!(name.as_str(), "steps" | "script")) {
        if *value == "-" || *value == json!(["-"]) || (value.is_null() && !std::io::stdin().is_terminal()) {
            *value = text_input::read(Ok(std::io::stdin()), "standard input", MAX_MESSAGE_BYTES, UTF_8)?.into();
        }
    }
    Ok(())
}
