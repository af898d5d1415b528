//! What the debugger has told of a tab since it attached.

use std::collections::HashMap;

use protocol::Failure;
use serde_json::Value;

use super::traffic::Traffic;

#[derive(Default)]
pub struct Session {
    /// The domains are enabled, and events are flowing.
    pub ready: bool,
    pub attachments: u64,
    pub closed: bool,
    pub discarded: bool,
    /// Its last picture is being taken before it rests.
    pub drowsy: bool,
    /// It failed to answer, so the next call gives it less time.
    pub hung: bool,
    pub cast: Cast,
    /// Navigations and file choosers are intercepted, as they must not be for the owner.
    pub guarded: bool,

    pub main_frame: String,
    pub url: String,
    pub frames: HashMap<String, FrameWorlds>,
    /// The frame behind each `<iframe>`'s ref.
    pub frame_by_ref: HashMap<u32, String>,
    /// Sessions of frames in other processes.
    pub children: Vec<String>,

    pub navigation: Navigation,
    /// The page asked for the navigation under way, and whether by a form.
    pub page_asked: Option<bool>,
    /// An agent's `open` or `history` is under way.
    pub agent_navigating: bool,
    pub commits: u64,
    pub stage: Stage,
    pub document_request: String,
    /// The document being requested, and the present one, is the answer to a POST.
    pub posting: bool,
    pub posted: bool,
    pub status: Option<u64>,
    pub load_error: Option<String>,
    pub traffic: Traffic,

    pub dialog: Option<Dialog>,
    /// A gate stopped something that the running action set off.
    pub blocked: Option<Failure>,
    /// A navigation that waits for the running action to get the owner's answer.
    pub paused: Option<Paused>,
    pub chooser: Option<Chooser>,
    pub dragged: Option<Value>,
    /// Where the mouse button went down, while it is down.
    pub button_down: Option<(f64, f64)>,
    pub downloads: Vec<Download>,
    pub popups_due: u32,
    pub popups_being_named: u32,
    pub popups: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cast {
    #[default]
    Off,
    /// Never looked at, but it keeps a background tab at its full frame rate.
    Tiny,
    Live {
        large: bool,
    },
}

#[derive(Clone, Default)]
pub struct FrameWorlds {
    pub session: Option<String>,
    pub origin: String,
    pub page_context: i64,
    pub reader: Option<World>,
}

#[derive(Clone, PartialEq)]
pub struct World {
    pub id: i64,
    pub unique_id: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Navigation {
    #[default]
    None,
    /// The page has asked; Chrome may yet decline.
    Requested,
    Started,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Stage {
    Committed,
    Parsed,
    #[default]
    Loaded,
}

#[derive(Clone)]
pub struct Dialog {
    pub kind: String,
    pub message: String,
    pub default_text: String,
}

#[derive(Clone)]
pub struct Paused {
    pub request: String,
    pub url: String,
    pub submits: bool,
}

#[derive(Clone)]
pub struct Chooser {
    pub frame: String,
    pub node: Value,
}

pub struct Download {
    pub url: String,
    pub name: String,
    pub began_ms: u64,
    pub ended: bool,
}
