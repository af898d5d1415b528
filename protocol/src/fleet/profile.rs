//! One profile, with all that the panel shows of it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::requests::{BorrowRequest, Question};
use super::stops::Stops;
use super::tab::TabEntry;
use crate::approvals::Approvals;
use crate::pass::PassRequest;
use crate::secret::Secret;
use crate::settings::{Grant, Stored};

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
    pub pass_requests: Vec<PassRequest>,
    pub stops: Stops,
    pub settings: Stored,
    pub grants: BTreeSet<Grant>,
    pub approvals: Approvals,
    /// Only the hub knows them.
    pub secrets: Vec<Secret>,
}
