//! The one binary: the CLI, the MCP server, the hub, and the relay that Chrome starts.

mod batch;
mod cli;
mod client;
mod demo;
mod extension;
mod framing;
mod home;
mod hub;
mod install;
mod ipc;
mod launcher;
mod mcp;
mod relay;
mod store;
mod task;

use std::process::ExitCode;
use std::time::{SystemTime, UNIX_EPOCH};

fn main() -> ExitCode {
    let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime,
        Err(error) => {
            eprintln!("unavailable: {error}");
            return ExitCode::from(protocol::Code::Unavailable.exit_status());
        }
    };
    let status = tokio::task::LocalSet::new().block_on(&runtime, cli::run());
    // A thread may still be blocked on standard input.
    runtime.shutdown_background();
    ExitCode::from(status)
}

type Outcome<T> = Result<T, protocol::Failure>;

fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as u64)
}

fn random_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// An environment variable, unless it is unset or empty.
fn env_text(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
