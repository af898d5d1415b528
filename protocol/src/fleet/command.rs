//! What the owner can do.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::flows::FlowList;
use super::requests::Answer;
use crate::audit::{CsvPiece, Entry, Filter, Verification};
use crate::chooser::Choice;
use crate::flow_request::Values;
use crate::pass::Terms;
use crate::secret::SecretChange;
use crate::settings::{Grant, ListEdit};
use crate::write::WriteKind;

/// A button in the panel, the options page or the strip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "do", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Command {
    TakeControl {
        tab: String,
    },
    ReturnToAgents {
        tab: String,
    },
    CloseTab {
        tab: String,
    },
    Share {
        tab_id: i32,
    },
    /// Answers a `borrow` with this tab, or with a no.
    Lend {
        request: u64,
        tab_id: Option<i32>,
    },
    Unshare {
        tab: String,
    },
    Show {
        tab: String,
    },
    StopAgent {
        agent: String,
        /// Filled in by the profile that knows it, for the others.
        #[cfg_attr(feature = "typescript", ts(optional = nullable))]
        process: Option<String>,
    },
    ResumeAgent {
        agent: String,
    },
    StopAll,
    ResumeAll,
    Answer {
        question: u64,
        answer: Answer,
    },
    Set {
        key: String,
        value: String,
    },
    EditList {
        key: String,
        edit: ListEdit,
    },
    Revoke {
        grant: Grant,
    },
    RevokeWrite {
        kind: WriteKind,
    },
    /// With what the owner has not struck out, or with a no.
    AnswerPass {
        request: u64,
        approved: Option<Terms>,
    },
    EndPass {
        agent: String,
    },
    ChangeSecrets {
        change: SecretChange,
    },
    Drive {
        tab: String,
        input: OwnerInput,
    },
    /// For a `pick`: marks the element at this point of the viewport or, with `scroll`, scrolls what is there.
    Point {
        tab: String,
        x: f64,
        y: f64,
        scroll: Option<[f64; 2]>,
    },
    SendPick {
        tab: String,
        note: String,
    },
    DeclinePick {
        tab: String,
    },
    /// Starts recording one of the owner's own tabs.
    Teach {
        tab_id: i32,
    },
    FinishTeaching,
    DiscardLesson,
    /// Without the steps that have these indexes.
    SaveLesson {
        name: String,
        removed: Vec<usize>,
        params: Values,
    },
    ListFlows,
    RunFlow {
        name: String,
        values: Values,
    },
    NewProfile {
        #[cfg_attr(feature = "typescript", ts(optional = nullable))]
        name: Option<String>,
    },
    StopProfile,
    RemoveProfile,
    RenameProfile {
        name: String,
    },
    MakeDefault,
    Audit {
        filter: Filter,
    },
    VerifyLog,
    ExportLog {
        filter: Filter,
    },
}

impl Command {
    /// Whether it is about agents, and so is for every profile.
    pub fn is_stop_or_resume(&self) -> bool {
        matches!(self, Self::StopAgent { .. } | Self::ResumeAgent { .. } | Self::StopAll | Self::ResumeAll)
    }

    /// Whether it gives agents nothing more, so that a panel of another profile may send it.
    pub fn only_tightens(&self) -> bool {
        matches!(
            self,
            Self::TakeControl { .. }
                | Self::StopAgent { .. }
                | Self::StopAll
                | Self::Unshare { .. }
                | Self::Revoke { .. }
                | Self::RevokeWrite { .. }
                | Self::AnswerPass { approved: None, .. }
                | Self::DeclinePick { .. }
                | Self::Answer { answer: Answer::Deny, .. }
        )
    }
}

/// What a [`Command`] gives back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum CommandOutput {
    Done,
    /// Of the tab that was shared, or the profile or flow that was made.
    Name(String),
    Audit(Vec<Entry>),
    Verification(Verification),
    Csv(CsvPiece),
    Flows(FlowList),
}

/// The owner's input to a managed tab. Mouse and key events carry the DevTools protocol's parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum OwnerInput {
    Mouse {
        #[cfg_attr(feature = "typescript", ts(type = "object"))]
        event: Value,
    },
    Key {
        #[cfg_attr(feature = "typescript", ts(type = "object"))]
        event: Value,
    },
    Paste {
        text: String,
    },
    Open {
        url: String,
    },
    History {
        go: crate::action::Go,
    },
    Dialog {
        accept: bool,
        #[cfg_attr(feature = "typescript", ts(optional = nullable))]
        text: Option<String>,
    },
    Choose {
        choice: Choice,
    },
}
