//! What waits for the owner: questions, and requests for a tab or an element.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::site::Site;
use crate::write::Write;

/// Something that waits for the owner's yes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Question {
    pub id: u64,
    pub site: Site,
    /// Each agent that asks, with the client that its grant would follow.
    pub askers: BTreeMap<String, String>,
    /// Set for a confirmation; otherwise the question is about a first visit.
    pub control: Option<Confirmation>,
    pub until_ms: u64,
    #[serde(default)]
    pub cause: Option<QuestionCause>,
    /// Its writes have been stopped, so a yes is for when the agent repeats its step.
    #[serde(default)]
    pub is_late: bool,
}

/// The step that a question first came up for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct QuestionCause {
    pub verb: String,
    pub element: Option<String>,
    /// Of the address on the question's site.
    pub path: Option<String>,
    pub tab: Option<String>,
}

/// A control that an agent wants to use, and that the owner is asked to confirm.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Confirmation {
    pub tab: String,
    pub upload: bool,
    pub name: String,
    /// Set if `name` is that of a page's tool: what it would be given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub input: Option<String>,
    /// Set if a stored secret would be used: its name.
    #[serde(default)]
    pub secret: Option<String>,
    /// The requests that the control has set off, if those are what waits.
    #[serde(default)]
    pub writes: Vec<Write>,
    /// Changes with the document, the element, or what the form would send.
    pub fingerprint: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Answer {
    Once,
    Always,
    Deny,
}

/// An agent's request for one of the owner's tabs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct BorrowRequest {
    pub id: u64,
    pub agent: String,
    pub reason: String,
}

/// An agent's request that the owner point at an element.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PickRequest {
    pub agent: String,
    pub reason: String,
    /// The owner has marked one, and has yet to send it.
    pub pointed: bool,
}
