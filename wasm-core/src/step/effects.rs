//! What an action was seen to do, besides changing the page's lines.

use serde::Deserialize;

/// An alert, a status or a toast.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Message {
    pub text: String,
    /// It is no longer on the page.
    pub gone: bool,
}

/// One of Chrome's own prompts, which only a person can answer.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Prompt {
    Print,
    OtherApp,
    Passkey,
    FilePicker,
    Device,
    Payment,
    Location,
    Notifications,
    Camera,
}

/// What has become of a message that the action sent over a WebSocket.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum SocketState {
    Awaiting,
    Answered,
    Unanswered,
}

/// The state that a control was left in by a click.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, strum::Display)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EndState {
    Checked,
    Unchecked,
    Mixed,
    Pressed,
    Released,
    Expanded,
    Collapsed,
}

/// A request that may have changed something, or that failed.
#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    /// Its method and address, fit to show.
    pub label: String,
    pub result: Result<u32, String>,
}

impl Exchange {
    pub fn has_failed(&self) -> bool {
        !matches!(self.result, Ok(..400))
    }
}
