//! The one binary: the CLI, the MCP server, the hub, and the relay that Chrome starts.

// The print macros panic when their stream is closed or full.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod batch;
mod call_options;
mod cli;
mod client;
mod debugging_pipe;
mod demo;
mod disk;
mod doctor;
mod environment;
mod extension;
mod flow;
mod framing;
mod home;
mod hub;
mod hub_start;
mod install;
mod ipc;
mod launcher;
mod lines;
mod log;
mod mcp;
mod pdf_text;
mod relay;
mod secret_stores;
mod store;
mod task;
mod text_input;
mod util;
mod verb_syntax;
#[cfg(windows)]
mod windows;

use std::process::ExitCode;

fn main() -> ExitCode {
    let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime,
        Err(error) => {
            log::tell_user(format_args!("unavailable: {error}"));
            return ExitCode::from(protocol::Code::Unavailable.exit_status());
        }
    };
    let status = tokio::task::LocalSet::new().block_on(&runtime, cli::run());
    // A thread may still be blocked on standard input.
    runtime.shutdown_background();
    ExitCode::from(status)
}
