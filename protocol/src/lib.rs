//! The types that cross a process boundary in Tabwarden. No I/O, and nothing of Chrome.

pub mod action;
mod action_checks;
pub mod address;
pub mod admin;
pub mod approvals;
pub mod audit;
mod caller;
pub mod catalog;
pub mod chooser;
pub mod deny_list;
pub mod emulation;
pub mod expectation;
pub mod fleet;
pub mod flow;
pub mod flow_request;
pub mod hub_request;
pub mod keys;
mod methods;
pub mod names;
pub mod pass;
pub mod reply;
pub mod request_number;
pub mod secret;
pub mod settings;
pub mod site;
pub mod spreadsheet;
pub mod step_view;
pub mod table;
pub mod target;
mod text;
pub mod wire;
pub mod write;

pub use action::Action;
pub use reply::{Code, Failure, Reply};
pub use text::{counted, parse_flag, shorten};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The largest message that any part accepts.
pub const MAX_MESSAGE_BYTES: usize = 32 << 20;

/// How long a call may take, unless a CLI caller gives a longer `timeout`.
pub const CALL_BUDGET_MS: u64 = 49_000;

/// Whether the dotted version `this` is later than `that`.
pub fn is_newer(this: &str, that: &str) -> bool {
    let numbers = |version: &str| version.split('.').map(|part| part.parse().unwrap_or(0)).collect::<Vec<u64>>();
    numbers(this) > numbers(that)
}
