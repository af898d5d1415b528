//! All that the core knows of the world outside it.

use std::collections::BTreeSet;

use futures::future::LocalBoxFuture;
use protocol::fleet::Command;
use protocol::wire::{ToBrowser, ToHub};
use serde::Deserialize;
use serde_json::Value;

pub type Pending<T> = LocalBoxFuture<'static, T>;

pub trait Browser {
    fn now_ms(&self) -> u64;

    /// Asks for one [`Event::Tick`] at that time, in place of any asked for before.
    fn wake_at(&self, at_ms: u64);

    fn spawn(&self, task: Pending<()>);

    /// Starts a call to `chrome.NAME`, or to one of the worker's helpers. It runs even if the result is dropped.
    fn call(&self, name: &str, arguments: Value) -> Pending<Result<Value, String>>;

    fn post(&self, message: &ToHub);
}

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Tick,
    /// The native port has opened.
    Linked,
    Unlinked {
        error: Option<String>,
    },
    Hub {
        message: ToBrowser,
    },
    Cdp {
        tab_id: i32,
        session: Option<String>,
        method: String,
        params: Value,
    },
    Detached {
        tab_id: i32,
        reason: String,
    },
    TabRemoved {
        tab_id: i32,
        window_closing: bool,
    },
    TabReplaced {
        old_id: i32,
        tab_id: i32,
    },
    TabUpdated {
        tab_id: i32,
        url: String,
        title: String,
    },
    /// A frame has a new document. `typed` means that it came from the address bar or a bookmark.
    Committed {
        tab_id: i32,
        frame_id: i64,
        url: String,
        typed: bool,
    },
    Popup {
        opener_id: i32,
        tab_id: i32,
        url: String,
    },
    /// A trusted key or pointer press, on the page or on one of the strip's buttons.
    Press {
        tab_id: i32,
        key: bool,
        at_ms: u64,
        button: Option<StripButton>,
    },
    /// A download has ended, at `path` if it is complete.
    Download {
        urls: Vec<String>,
        path: Option<String>,
    },
    /// From one of this extension's own pages. No profile means this one.
    Command {
        id: u64,
        profile: Option<String>,
        command: Command,
    },
    /// The tabs that this extension's panels show, and those among them that have a new viewer.
    Watch {
        tabs: BTreeSet<String>,
        fresh: BTreeSet<String>,
    },
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StripButton {
    TakeControl,
    StopAgent,
    ReturnToAgents,
}
