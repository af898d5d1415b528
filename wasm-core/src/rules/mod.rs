//! The decisions, all pure: events and the time go in, answers come out.

pub mod access;
pub mod borrowing;
pub mod caused;
pub mod clipboard;
pub mod confirmation;
pub mod consent;
pub mod flow_runs;
pub mod gates;
pub mod keystrokes;
pub mod lesson;
pub mod ownership;
pub mod pass_requests;
pub mod picking;
pub mod presses;
pub mod redaction;
pub mod requests;
pub mod rest;
pub mod screening;
pub mod secrets;
pub mod settling;
mod spellings;
pub mod stepping;
pub mod stored_secrets;
pub mod tab_ownership;
pub mod tool_input;
pub mod typing;
pub mod writes;

/// How long a question or a request waits for the owner, and how long its answer waits for the repeated call.
const PATIENCE_MS: u64 = 600_000;
