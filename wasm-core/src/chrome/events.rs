//! What the service worker tells the core.

use std::collections::BTreeSet;

use protocol::chooser::Chooser;
use protocol::fleet::Command;
use protocol::wire::ToBrowser;
use serde::Deserialize;

use super::cdp::events::CdpEvent;
use crate::rules::lesson::Deed;
use crate::rules::redaction::Unredacted;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "CoreEvent"))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Tick,
    /// For the hub's log. It holds no page text and no typed text.
    Warning {
        message: String,
    },
    /// The native port has opened.
    PortOpened,
    PortClosed {
        error: Option<String>,
    },
    Hub {
        #[cfg_attr(test, ts(type = "unknown"))]
        message: ToBrowser,
    },
    Cdp {
        tab_id: i32,
        /// Set for a frame in another process.
        session: Option<String>,
        #[cfg_attr(test, ts(type = "{ method: string, params: object }"))]
        event: Box<CdpEvent>,
    },
    Detached {
        tab_id: i32,
        /// The owner pressed Cancel on Chrome's debugging bar.
        by_owner: bool,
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
        url: Unredacted,
        title: Unredacted,
    },
    /// A frame has a new document. `typed` means that it came from the address bar or a bookmark, and
    /// `failed` that it is Chrome's error page.
    Committed {
        tab_id: i32,
        frame_id: i64,
        url: Unredacted,
        typed: bool,
        failed: bool,
    },
    /// The tab has gone back or forward, or been reloaded by other means than a script.
    Traversed {
        tab_id: i32,
    },
    /// A script in the tab has asked to go back or forward.
    TraversalAsked {
        tab_id: i32,
    },
    /// The address bar has led to another place in the same document.
    Typed {
        tab_id: i32,
    },
    Popup {
        opener_id: i32,
        tab_id: i32,
        url: Unredacted,
    },
    /// A trusted key or pointer press, on the page or on one of the strip's buttons.
    Press {
        tab_id: i32,
        key: bool,
        at_ms: u64,
        button: Option<StripButton>,
    },
    /// A page says that one of its lists or pickers would have opened. `id` is its own name for that one.
    Picker {
        tab_id: i32,
        id: String,
        chooser: Chooser,
    },
    /// What the owner has done in a frame of this origin, while it records.
    Deed {
        tab_id: i32,
        origin: String,
        deed: Box<Deed>,
    },
    DownloadNamed {
        addresses: DownloadAddresses,
        name: Unredacted,
    },
    /// A download has ended, at `path` if it is complete, and else with an `error`.
    Download {
        addresses: DownloadAddresses,
        path: Option<Unredacted>,
        error: String,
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

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum StripButton {
    TakeControl,
    StopAgent,
    ReturnToAgents,
    StopSharing,
    /// The page itself, during a `pick`.
    Point,
    SendPick,
    DeclinePick,
    FinishTeaching,
}

/// A download's first address, and the one that its redirects have led to.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DownloadAddresses {
    pub first: Unredacted,
    pub last: Unredacted,
}
