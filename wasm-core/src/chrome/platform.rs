//! All that the core knows of the world outside it. The service worker is one platform, and the simulation another.

use futures::future::LocalBoxFuture;
use protocol::wire::ToHub;
use serde::Deserialize;
use serde_json::{Map, Value};

pub type Pending<T> = LocalBoxFuture<'static, T>;

pub trait Platform {
    fn now_ms(&self) -> u64;

    /// Asks for one tick at that time, in place of any asked for before.
    fn wake_at(&self, at_ms: u64);

    fn spawn(&self, task: Pending<()>);

    /// Starts one of the worker's methods. Its parameters and its result are JSON, and its error is Chrome's message.
    /// It runs even if the result is dropped.
    fn call(&self, method: &str, params: String) -> Pending<Result<String, String>>;

    fn post(&self, message: &ToHub);
}

/// What the worker gathers before it starts the core.
#[derive(Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Startup {
    pub environment: Environment,
    pub open_tab_ids: Vec<i32>,
    /// All of `storage.session`.
    #[cfg_attr(test, ts(type = "Record<string, unknown>"))]
    pub session: Map<String, Value>,
    /// All of `storage.local`.
    #[cfg_attr(test, ts(type = "Record<string, unknown>"))]
    pub local: Map<String, Value>,
}

/// What stays the same for as long as the worker runs.
#[derive(Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Environment {
    /// Random, and the same for this Chrome profile for ever.
    pub instance: String,
    /// Random, and different for each start of the worker.
    pub boot: String,
    /// Its brand, such as `Edge`.
    pub browser: String,
    /// Chromium's major version.
    pub version: String,
    pub mac: bool,
    /// `chrome-extension://ID`.
    pub origin: String,
    pub tracker_source: String,
    pub reader_source: String,
}
