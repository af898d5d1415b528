//! The part of Tabwarden that runs in the extension's service worker: who may drive which tab, the gates, and
//! the actions themselves. Only `web` knows that it runs in a browser.

mod actions;
mod browser;
mod clock;
mod dispatch;
mod page;
mod rules;
mod run;
mod tab;
mod view;
mod warden;
#[cfg(target_arch = "wasm32")]
mod web;

pub use browser::{Browser, Event, Pending};
pub use warden::{Startup, Warden};

type Outcome<T> = Result<T, protocol::Failure>;

/// The text in a JSON value from Chrome, or none.
fn text(value: &serde_json::Value) -> &str {
    value.as_str().unwrap_or_default()
}
