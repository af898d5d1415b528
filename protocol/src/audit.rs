//! What goes on record. No field holds page content, typed text or a query string.

use serde::{Deserialize, Serialize};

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
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
pub struct Filter {
    pub agent: Option<String>,
    pub tab: Option<String>,
    pub site: Option<String>,
    pub since_ms: Option<u64>,
    #[cfg_attr(feature = "typescript", ts(as = "Option<bool>", optional))]
    pub refusals_only: bool,
    pub after_seq: Option<u64>,
    pub before_seq: Option<u64>,
}
