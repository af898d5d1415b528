//! The part of Tabwarden that runs in the extension's service worker: who may drive which tab, the gates, and
//! the actions themselves. Only `web` knows that it runs in a browser.
//!
//! Each layer uses only those after it: `profile`, `dispatch`, `actions`, `page`, `run`, `tab`, `chrome`, and the
//! pure ones, `wording`, `rules`, `step` and `view`. docs/architecture.md says what each is for.

mod actions;
mod chrome;
mod dispatch;
mod page;
mod profile;
mod rules;
mod run;
mod step;
mod tab;
mod view;
#[cfg(target_arch = "wasm32")]
mod web;
mod wording;

pub use chrome::events::Event;
pub use chrome::platform::{Environment, Pending, Platform, Startup};
pub use profile::Core;
