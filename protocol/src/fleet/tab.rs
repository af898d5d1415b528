//! One tab: its state, its driver and its last steps.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::requests::PickRequest;
use crate::names::OWNER;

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
