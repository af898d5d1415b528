//! What the core can ask of the service worker. extension/worker/methods.js implements it.

use std::collections::BTreeMap;

use protocol::Failure;
use protocol::chooser::Choice;
use protocol::fleet::{CommandOutput, LessonView, PickRequest, ProfileView, ViewerUpdate};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::method::{Unused, Worker, methods};
use crate::rules::redaction::Unredacted;

pub const BLANK: &str = "about:blank";

methods! {
    receiver: Worker;
    checked_as: TypeScript, by ts_rs::TS;

    free "attachDebugger" AttachDebugger { pub tab_id: i32 } -> Unused;
    free "detachDebugger" DetachDebugger { pub tab_id: i32 } -> Unused;

    free "getTab" GetTab { pub tab_id: i32 } -> ChromeTab;
    /// In the background. Gives the tab's id.
    free "openBlankTab" OpenBlankTab {} -> i32;
    /// Needs no debugger, and no answer from the page that is there.
    permit "navigateTab" NavigateTab { pub tab_id: i32, pub url: Unredacted } -> Unused;
    free "closeTab" CloseTab { pub tab_id: i32 } -> Unused;
    /// As the tab's own close button does: the page may ask whether to leave it.
    free "askToCloseTab" AskToCloseTab { pub tab_id: i32 } -> Unused;
    /// Takes the tab from a page that it may not be on to a blank one.
    free "leavePage" LeavePage { pub tab_id: i32 } -> Unused;
    free "showTab" ShowTab { pub tab_id: i32 } -> Unused;
    /// Gives the owner back the tab and the window that a popup took.
    free "keepInBackground" KeepInBackground { pub popup_id: i32, pub opener_id: i32 } -> Unused;
    /// Chrome brings a tab to the front to ask whether to leave its page.
    free "undoActivation" UndoActivation { pub tab_id: i32 } -> Unused;
    free "sizeViewport" SizeViewport { pub width: u32, pub height: u32 } -> Unused;

    /// Without a frame, into all of them. Says whether it worked.
    free "injectReader" InjectReader { pub tab_id: i32, pub frame_id: Option<i64> } -> bool;
    /// Into the main frame, unless it is there already. Says whether it is there now.
    free "ensureReader" EnsureReader { pub tab_id: i32 } -> bool;
    /// Says whether there were any.
    free "removeForeignFrames" RemoveForeignFrames { pub tab_id: i32 } -> bool;

    free "showStrip" ShowStrip { pub tab_id: i32, pub strip: Option<Strip> } -> Unused;
    free "groupTab" GroupTab { pub tab_id: i32, pub group: Option<Group> } -> Unused;
    /// Marks the element at the point, or scrolls what is there. Says whether an element is marked.
    free "pointInTab" PointInTab { pub tab_id: i32, pub x: f64, pub y: f64, pub scroll: Option<[f64; 2]> } -> bool;
    /// While it is on, the tab's lists and pickers are reported in place of opening. Without a frame, in all.
    free "relayPickers" RelayPickers { pub tab_id: i32, pub frame_id: Option<i64>, pub on: bool } -> Unused;
    permit "answerPicker" AnswerPicker { pub tab_id: i32, pub id: String, pub choice: Choice } -> Unused;
    /// While it is on, the owner's deeds in the tab are reported. Without a frame, in all.
    free "recordDeeds" RecordDeeds { pub tab_id: i32, pub frame_id: Option<i64>, pub on: bool } -> Unused;
    free "replaceBlockRules" ReplaceBlockRules { pub conditions: Vec<BlockCondition>, pub stop_preloading: bool } -> Unused;
    /// Ends once Chrome enforces the rules last asked for.
    free "awaitBlockRules" AwaitBlockRules {} -> Unused;
    free "findHeldDownloads" FindHeldDownloads {} -> Vec<HeldDownload>;

    /// Crops a JPEG, and shrinks it until it is within the limits.
    free "fitImage" FitImage {
        pub jpeg: String,
        /// Left, top, right and bottom, as fractions.
        pub crop: Option<[f64; 4]>,
        pub labels: Vec<PictureLabel>,
        pub max_side: f64,
        pub max_bytes: u32,
        pub qualities: Vec<u8>,
    } -> Picture;

    /// Gives the script's first message, or none if its sandbox has died.
    free "startScript" StartScript { pub id: String, pub script: String } -> Option<ScriptMessage>;
    /// Answers the script's last message, and gives its next one.
    free "answerScript" AnswerScript { pub id: String, pub answer: ScriptAnswer } -> Option<ScriptMessage>;
    free "endScript" EndScript { pub id: String } -> Unused;

    free "store" Store {
        pub area: StorageArea,
        #[cfg_attr(test, ts(type = "Record<string, unknown>"))]
        pub values: BTreeMap<String, Value>,
        pub removed: Vec<String>,
    } -> Unused;
    /// Loads the newer files that the hub has put in this extension's folder.
    free "reloadExtension" ReloadExtension {} -> Unused;

    free "showOwnProfile" ShowOwnProfile { pub profile: ProfileView, pub hub: HubStatus } -> Unused;
    /// `you` is the hub's name for this profile.
    free "showFleet" ShowFleet { pub you: String, pub profiles: Vec<ProfileView> } -> Unused;
    free "showLesson" ShowLesson { pub lesson: Option<LessonView> } -> Unused;
    free "showToViewers" ShowToViewers { pub tab: String, pub update: ViewerUpdate } -> Unused;
    free "finishCommand" FinishCommand { pub id: u64, pub result: Result<CommandOutput, Failure> } -> Unused;
    free "openPanel" OpenPanel {} -> Unused;
}

/// The method that carries CDP. It is not in the table above, so that only a typed command can use it.
pub(super) const SEND_COMMAND: &str = "sendCommand";

/// One that waits for the owner to keep it: because it is `insecure`, or else because Chrome thinks it harmful.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct HeldDownload {
    pub urls: Vec<Unredacted>,
    pub insecure: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(concrete(P = Value)))]
pub(super) struct SendCommand<P> {
    pub target: Debuggee,
    pub method: &'static str,
    #[cfg_attr(test, ts(type = "Record<string, unknown>"))]
    pub params: P,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Debuggee {
    /// A tab without a page has none, and Chrome refuses the command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab_id: Option<i32>,
    /// Set for a frame in another process.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ChromeTab {
    /// Empty before the tab's first page.
    pub url: Unredacted,
    pub title: Unredacted,
    pub loaded: bool,
    /// It is on its way to another address.
    pub navigating: bool,
    pub discarded: bool,
    /// It is the front tab of its window.
    pub active: bool,
}

/// What the strip in a page tells the owner.
#[derive(Clone, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Strip {
    Driven {
        agent: String,
    },
    HandedOff {
        agent: String,
        reason: String,
    },
    Held,
    Stopped {
        agent: String,
    },
    /// One of the owner's tabs that no agent drives. `used_by` took its last step.
    Shared {
        used_by: Option<String>,
    },
    /// `remote`: the owner sees the page only in the panel, which has the words and the buttons.
    Picking {
        request: PickRequest,
        remote: bool,
    },
    Teaching,
}

#[derive(Clone, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Group {
    /// `None` for a shared tab that no agent drives.
    pub agent: Option<String>,
    pub held: bool,
}

/// The condition of a `declarativeNetRequest` rule.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct BlockCondition {
    pub resource_types: Vec<BlockedResource>,
    pub tab_ids: Option<Vec<i32>>,
    pub excluded_tab_ids: Option<Vec<i32>>,
    pub url_filter: Option<String>,
    pub request_domains: Option<Vec<String>>,
    pub excluded_request_domains: Option<Vec<String>>,
    pub initiator_domains: Option<Vec<String>>,
    pub request_methods: Option<Vec<BlockedMethod>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum BlockedMethod {
    Post,
    Put,
    Patch,
    Delete,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum BlockedResource {
    MainFrame,
    SubFrame,
    Object,
    Xmlhttprequest,
    Other,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Picture {
    /// In base64.
    pub jpeg: String,
    pub width: f64,
    pub height: f64,
}

/// From an agent's script, which may have tampered with it.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ScriptMessage {
    Step(#[cfg_attr(test, ts(type = "unknown"))] Value),
    End { value: Option<Unredacted>, error: Option<Unredacted>, line: Option<u32>, printed: Vec<Unredacted> },
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ScriptAnswer {
    Value(#[cfg_attr(test, ts(type = "unknown"))] Value),
    Error(String),
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum StorageArea {
    Session,
    Local,
}

#[derive(Clone, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct HubStatus {
    /// The hub's, once it has welcomed this profile.
    pub version: Option<String>,
    /// Why the native port closed.
    pub error: Option<String>,
    /// A stop, or a change of the switch or the deny list, is in force here but not yet in the other profiles.
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub undelivered: bool,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PictureLabel {
    pub text: String,
    /// Left, top, right and bottom, as fractions of the picture before it is cropped.
    pub edges: [f64; 4],
}
