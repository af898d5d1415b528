//! What the owner sees of profiles and tabs, and what the owner can do about them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::audit::{CsvPiece, Entry, Filter, Verification};
use crate::chooser::{Choice, Chooser};
use crate::names::OWNER;
use crate::settings::{Grant, ListEdit, Stored};
use crate::site::Site;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum TabState {
    Starting,
    Live,
    Resting,
    #[default]
    Saved,
    Crashed,
}

impl TabState {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Driver {
    #[default]
    Free,
    Agent {
        name: String,
        until_ms: u64,
        /// Set while the agent has been given the tab but has made no call since.
        claim_by_ms: Option<u64>,
    },
    Owner(Hold),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "why", rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Hold {
    Taken,
    Handoff { agent: String, reason: String },
    Stop { agent: String },
}

impl Driver {
    pub fn agent(&self) -> Option<&str> {
        match self {
            Self::Agent { name, .. } => Some(name),
            _ => None,
        }
    }

    pub fn is_owner(&self) -> bool {
        matches!(self, Self::Owner(_))
    }

    /// The name that `tabs` shows.
    pub fn label(&self) -> Option<&str> {
        if self.is_owner() { Some(OWNER) } else { self.agent() }
    }
}

/// One tab of a profile's manifest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct TabEntry {
    pub name: String,
    /// Under a hold, the address from before it.
    pub url: String,
    pub state: TabState,
    pub driver: Driver,
    pub queue: Vec<String>,
    /// Queued agents that have asked the owner for the tab.
    pub reclaims: BTreeSet<String>,
    /// `None` for a tab that the owner shared.
    pub opened_by: Option<String>,
    pub private_to: Option<String>,
    pub opened_ms: u64,
    pub next_ref: u32,
    pub title: String,
    /// The step that is acting now.
    pub last_action: Option<LastAction>,
    /// The last few that have ended, the oldest first.
    pub steps: Vec<PastStep>,
    /// The tab that this popup came from.
    pub opener: Option<String>,
    pub pick: Option<PickRequest>,
}

impl TabEntry {
    pub fn known_to(&self, agent: &str) -> bool {
        self.private_to.as_deref().is_none_or(|keeper| keeper == agent)
    }

    /// What is written down: nothing that was read from the page but its address.
    pub fn stored(&self) -> Self {
        let (title, last_action, steps, opener, pick) = Default::default();
        Self { state: TabState::Saved, title, last_action, steps, opener, pick, ..self.clone() }
    }

    /// What is left once the browser has closed, which ends a lease but not a hold.
    pub fn saved(&self) -> Self {
        Self { driver: if self.driver.is_owner() { self.driver.clone() } else { Driver::Free }, ..self.stored() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LastAction {
    pub verb: String,
    pub target: Option<String>,
    pub at_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PastStep {
    pub agent: String,
    pub action: LastAction,
    pub end: StepEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum StepEnd {
    Done,
    /// It was done, and the page did not keep it as it was given.
    Altered,
    Failed,
    Refused,
    /// The owner had not answered when the call's time was up.
    Unanswered,
    /// It may have had all of its effect, some, or none.
    CutOff,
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

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Stops {
    /// Stop all: it binds every agent but those resumed since.
    pub all: bool,
    pub resumed: BTreeSet<String>,
    /// Each stopped agent, with its process if it has one.
    pub agents: BTreeMap<String, Option<String>>,
}

impl Stops {
    pub fn binds(&self, agent: &str, process: Option<&str>) -> bool {
        (self.all && !self.resumed.contains(agent))
            || self.agents.contains_key(agent)
            || (process.is_some() && self.agents.values().any(|stopped| stopped.as_deref() == process))
    }

    /// The stops that are here and not in `before`.
    pub fn since(&self, before: &Self) -> Vec<Command> {
        let mut stops = Vec::new();
        for (agent, process) in &self.agents {
            if !before.agents.contains_key(agent) {
                stops.push(Command::StopAgent { agent: agent.clone(), process: process.clone() });
            }
        }
        if self.all && before.all {
            let stopped_again = before.resumed.difference(&self.resumed);
            stops.extend(stopped_again.map(|agent| Command::StopAgent { agent: agent.clone(), process: None }));
        } else if self.all {
            stops.push(Command::StopAll);
        }
        stops
    }

    /// Applies a stop or a resume. `process` is that of the command's agent, whose other names share its fate.
    pub fn apply(&mut self, command: &Command, process: Option<String>) {
        match command {
            Command::StopAgent { agent, process: told } => {
                self.agents.insert(agent.clone(), told.clone().or(process));
            }
            Command::ResumeAgent { agent } => {
                let process = self.agents.remove(agent).flatten().or(process);
                self.agents.retain(|_, other| other.is_none() || *other != process);
                if self.all {
                    self.resumed.insert(agent.clone());
                }
            }
            Command::StopAll => {
                self.all = true;
                self.resumed.clear();
            }
            Command::ResumeAll => *self = Self::default(),
            _ => {}
        }
    }
}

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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Confirmation {
    pub tab: String,
    pub upload: bool,
    pub name: String,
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum ProfileState {
    #[default]
    Stopped,
    Starting,
    Running,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ProfileView {
    pub name: String,
    pub managed: bool,
    pub is_default: bool,
    pub state: ProfileState,
    /// Why the last launch failed, or the browser died.
    pub problem: Option<String>,
    /// The extension's version, while it is connected.
    pub version: Option<String>,
    pub tabs: Vec<TabEntry>,
    pub questions: Vec<Question>,
    /// Only the browser's own panel is told of them, since no other could choose a tab.
    pub borrows: Vec<BorrowRequest>,
    pub stops: Stops,
    pub settings: Stored,
    pub grants: BTreeSet<Grant>,
}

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
    /// Of the tab that was shared, or the profile that was made.
    Name(String),
    Audit(Vec<Entry>),
    Verification(Verification),
    Csv(CsvPiece),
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

/// What a viewer of one tab is sent. None of it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum ViewerUpdate {
    /// A JPEG in base64, and the size of the viewport that it shows.
    Picture {
        jpeg: String,
        width: f64,
        height: f64,
    },
    /// Apart from the picture, since a page that comes back from the cache may draw no frame.
    Address {
        url: String,
    },
    /// Where the agent points, as fractions of the viewport.
    Cursor {
        x: f64,
        y: f64,
        click: bool,
    },
    Dialog {
        message: Option<String>,
        prompt: bool,
        /// What a prompt has in its field.
        #[serde(default)]
        answer: String,
        /// The page asks whether to leave it, which it does with no words of its own.
        #[serde(default)]
        leaving: bool,
    },
    Chooser {
        chooser: Option<Chooser>,
    },
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_stop_all_is_news_for_the_agents_that_had_been_resumed() {
        let stop_ann = Command::StopAgent { agent: "ann".into(), process: None };
        let all = Stops { all: true, ..Stops::default() };
        let all_but_ann = Stops { resumed: ["ann".to_owned()].into(), ..all.clone() };
        assert_eq!(all.since(&Stops::default()), [Command::StopAll]);
        assert_eq!(all.since(&all_but_ann), [stop_ann]);
        assert_eq!(all_but_ann.since(&all), []);
    }
}
