//! What goes on record. No field holds page content, typed text or a query string.

use serde::{Deserialize, Serialize};

use crate::names::OWNER;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Kind {
    /// An action is about to change something.
    Intent,
    /// How a call ended, refusals included.
    #[default]
    Outcome,
    Ownership,
    Answer,
    Setting,
    /// A request that may change something, under `confirm` at `writes`. Its verb is the method.
    Write,
    /// A stored secret is about to be given to a site.
    Secret,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Record {
    /// Unique, so that a record sent twice is stored once.
    pub id: String,
    pub at_ms: u64,
    pub kind: Kind,
    pub agent: Option<String>,
    pub profile: Option<String>,
    pub tab: Option<String>,
    pub verb: String,
    pub site: Option<String>,
    pub path: Option<String>,
    pub role: Option<String>,
    pub name: Option<String>,
    pub outcome: Option<String>,
    pub duration_ms: Option<u64>,
}

impl Record {
    /// Who brought it about: an agent, or [`OWNER`]. `None` if nobody did, as when a lease lapses, or it isn't known.
    pub fn author(&self) -> Option<&str> {
        match (self.kind, self.verb.as_str()) {
            (Kind::Answer, _) if self.outcome.as_deref() == Some("unanswered") => None,
            (Kind::Answer, "pass") if self.outcome.as_deref() == Some("expired") => None,
            (Kind::Ownership, "lapsed" | "closed") => None,
            (Kind::Ownership, "leased" | "queued" | "released" | "left_queue" | "handed_off") => self.agent.as_deref(),
            // Here `agent` is the one that it was done to.
            (Kind::Ownership | Kind::Answer, _) | (Kind::Setting, "revoke") => Some(OWNER),
            (Kind::Intent | Kind::Outcome | Kind::Setting | Kind::Write | Kind::Secret, _) => self.agent.as_deref(),
        }
    }
}

pub fn intent_id(call: &str) -> String {
    format!("{call}/intent")
}

pub fn outcome_id(call: &str) -> String {
    format!("{call}/outcome")
}

/// A record with its place in the chain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Entry {
    pub seq: u64,
    #[serde(flatten)]
    pub record: Record,
    /// [`Record::author`], which is not stored.
    #[serde(default)]
    pub author: Option<String>,
}

impl Entry {
    pub fn new(seq: u64, record: Record) -> Self {
        Self { seq, author: record.author().map(str::to_owned), record }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
pub struct Filter {
    /// In any letter case, as `tab` is.
    pub agent: Option<String>,
    pub tab: Option<String>,
    /// A host or a pasted address. It covers its subdomains.
    pub site: Option<String>,
    pub since_ms: Option<u64>,
    #[cfg_attr(feature = "typescript", ts(as = "Option<bool>", optional))]
    pub refusals_only: bool,
    pub after_seq: Option<u64>,
    pub before_seq: Option<u64>,
}

/// What a check of the chain has found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Verification {
    /// How many records follow from the one before them.
    pub intact: u64,
    /// The first few, in the log's order. With none, the chain is whole.
    pub faults: Vec<ChainFault>,
    pub more_faults: u64,
}

/// What is wrong with the records from `first` to `last`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ChainFault {
    pub kind: ChainFaultKind,
    pub first: u64,
    pub last: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum ChainFaultKind {
    /// Or moved.
    Edited,
    /// The record after them can't be checked either.
    Removed,
    /// They were the newest when they went missing, as in a power cut.
    Lost,
    /// There is no head to tell whether any came after `last`.
    NoHead,
}

/// Records as CSV, the oldest first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct CsvPiece {
    /// With the header, unless the filter had an `after_seq`.
    pub csv: String,
    /// If there is more: the filter's `after_seq` for the next piece.
    pub after_seq: Option<u64>,
}
