//! Connects to the hub, after starting one if there is none.

use std::fs::OpenOptions;
use std::io::ErrorKind;
use std::process::Stdio;
use std::time::Duration;

use protocol::Failure;
use tokio::time::{Instant, sleep};

use crate::environment::{ANTHROPIC_KEY_VARIABLE, OPENAI_KEY_VARIABLE};
use crate::home::{self, Home};
use crate::util::Outcome;
use crate::{disk, ipc};

/// Ends the message of a failure that `doctor` can explain.
pub const RUN_DOCTOR: &str = " Run `tabwarden doctor`.";
pub const PATIENCE: Duration = Duration::from_secs(20);

pub fn socket_denied(home: &Home, error: &std::io::Error) -> Failure {
    Failure::unavailable(format!(
        "this process may not use the socket {} ({error}). If an agent's sandbox denies it, allow that socket there, \
         or add Tabwarden as an MCP server, which runs outside the sandbox.",
        ipc::address(home).display()
    ))
}

fn spawn_hub(home: &Home) -> std::io::Result<tokio::process::Child> {
    let log = home::open_private(&home.hub_log(), OpenOptions::new().append(true));
    let mut command = tokio::process::Command::new(home::runnable_binary()?);
    command.arg("hub").env("TABWARDEN_HOME", &home.root).current_dir(&home.root);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.map_or_else(|_| Stdio::null(), Stdio::from));
    // The hub passes its environment on to browsers.
    command.env_remove(ANTHROPIC_KEY_VARIABLE).env_remove(OPENAI_KEY_VARIABLE);
    #[cfg(windows)]
    return crate::windows::spawn_detached(&mut command);
    #[cfg(unix)]
    command.spawn()
}

/// Of hubs that start together, all but one end at once.
pub async fn connect(home: &Home) -> Outcome<ipc::Stream> {
    let deadline = Instant::now() + PATIENCE;
    let mut hub: Option<tokio::process::Child> = None;
    let not_started = |why: String| {
        let other_cause = || Failure::unavailable(format!("the hub could not start: {why}.{RUN_DOCTOR}"));
        disk::check_room(home, disk::FOR_RECORDS).err().unwrap_or_else(other_cause)
    };
    while Instant::now() < deadline {
        match ipc::connect(home).await {
            Ok(stream) => return Ok(stream),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return Err(socket_denied(home, &error)),
            Err(_) => {}
        }
        match hub.as_mut().map(|hub| hub.try_wait()) {
            Some(Ok(None)) => {}
            Some(Ok(Some(status))) if status.code().is_some_and(|code| code != 0) => {
                return Err(not_started(home::last_line(&home.hub_log())));
            }
            ended => {
                if ended.is_some() {
                    // Another hub had the lock; it may be on its way out.
                    sleep(Duration::from_millis(50)).await;
                }
                hub = Some(spawn_hub(home).map_err(|error| not_started(error.to_string()))?);
            }
        }
        sleep(Duration::from_millis(5)).await;
    }
    Err(not_started("it did not open its socket in time".into()))
}
