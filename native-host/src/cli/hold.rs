//! The two ways in which the CLI runs a command for an agent: `hold`, and `acquire --on-wake`.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Result;
use protocol::catalog::Step;
use protocol::{Action, CALL_BUDGET_MS, Code, Failure};
use serde_json::json;
use tokio::process::Command;

use super::context::Context;
use crate::call_options::CallOptions;
use crate::client::{Client, Tabs};

const DAY_MS: u64 = 86_400_000;

/// Runs the command as the same agent, and gives its exit status.
async fn run_as(mut command: Command, agent: &str, tab: &str) -> Result<u8> {
    let status = command.env("TABWARDEN_AGENT", agent).env("TABWARDEN_TAB", tab).status().await;
    let program = command.as_std().get_program().display();
    let status = status.map_err(|error| Failure::bad_request(format!("{program} could not be run: {error}.")))?;
    Ok(status.code().and_then(|code| code.try_into().ok()).unwrap_or(1))
}

pub async fn run_on_wake(line: &str, agent: &str, tab: &str) -> Result<u8> {
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    // `cmd` knows no escapes. With /s it takes off the outer quotes, and leaves the rest as it is.
    #[cfg(windows)]
    command.raw_arg(format!("/d /s /c \"{line}\""));
    #[cfg(unix)]
    command.args(["-c", line]);
    run_as(command, agent, tab).await
}

pub async fn run(context: &Context, words: &[OsString]) -> Result<u8> {
    // The agent's other tabs are not this process's to let go. If it is killed, the end of its `hold` call frees the one.
    let client = Client::new(context.home.clone(), Tabs::Kept)?;
    let agent = context.agent()?;
    let caller = client.caller(&agent);
    let call = |action, tab: Option<String>, budget_ms| {
        client.call(
            &caller,
            Step { tab, ..Step::from(action) },
            CallOptions { quiet: true, ..CallOptions::within(budget_ms) },
        )
    };
    let acquired =
        call(Action::Acquire { wait: false, timeout: None, reclaim: false }, context.tab.clone(), CALL_BUDGET_MS).await;
    let (Some(tab), None, [program, arguments @ ..]) = (acquired.tab.clone(), acquired.code, words) else {
        return Ok(context.output.reply(&acquired, json!({})));
    };
    let keep = async {
        // The call ends early only if something restarts, or the tab is lost for good.
        while call(Action::Hold {}, Some(tab.clone()), DAY_MS).await.code != Some(Code::NoTab)
            && !context.home.quit_marker().exists()
        {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        std::future::pending().await
    };
    // By itself, Windows finds only an .exe, and `npm` is a .cmd.
    let found = if cfg!(windows) { which::which(program).ok() } else { None };
    let mut command = Command::new(found.as_ref().map_or(program.as_os_str(), |found| found.as_os_str()));
    command.args(arguments);
    let work = async {
        let status = run_as(command, &agent, &tab).await;
        client.leave().await;
        status
    };
    tokio::select! { status = work => status, never = keep => never }
}
