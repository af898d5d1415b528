//! What the reader is asked about tables, grids and lists of cards. extension/page/table-methods.js implements it.
//!
//! A frame's reader collects one table at a time, and keeps its rows until they are taken.

use serde::Deserialize;

use super::method::{FrameReader, Unused, methods};
use crate::rules::redaction::{Masks, Redact};
use crate::view::control::Control;

methods! {
    receiver: FrameReader;
    checked_as: TypeScript, by ts_rs::TS;

    /// With `like`, only those of that shape, however few rows they have.
    free "findTables" FindTables { pub like: Option<String> } -> Vec<FoundTable>;
    /// The one that an element is, is in, holds or is the heading of.
    free "tableAt" FindTableAt { pub number: u32 } -> Option<FoundTable>;
    /// The one that this agent was collecting, if it still shows the rows that were read last.
    free "tableUnderWay" FindTableUnderWay { pub agent: String } -> Option<FoundTable>;
    /// `after_next`: if the last table has only grown, the rows that were taken of it are not given again.
    free "beginTable" BeginTable { pub number: u32, pub agent: String, pub after_next: bool } -> Unused;
    /// Reads for a while, until `most` rows wait to be taken.
    free "readRows" ReadRows { pub most: usize } -> Progress;
    /// The same, while scrolling.
    permit "sweepRows" SweepRows { pub most: usize } -> Progress;
    free "takeRows" TakeRows { pub most: usize, pub max_bytes: usize } -> TakenRows;
    free "inspectNext" InspectNext { pub number: u32 } -> NextControl;
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct FoundTable {
    pub control: Control,
    /// Its caption, its label, or the heading before it.
    pub title: String,
    pub columns: Vec<String>,
    pub row_count: usize,
    pub is_cards: bool,
    /// The same on each of its pages.
    pub shape: String,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    pub stage: Stage,
    /// How many rows wait to be taken.
    pub waiting: usize,
    /// Differs when the rows do.
    pub digest: String,
    /// The same, without the cells that may tick.
    pub loose_digest: String,
    /// Its cards have differing numbers of fields without names.
    pub is_uneven: bool,
    /// By words such as `Page 2 of 7`.
    pub says_more_follow: bool,
    pub lack: Option<RowsMissing>,
    /// How many rows the table says that it has.
    pub stated_count: Option<usize>,
    pub next: Option<Control>,
    pub has_earlier_page: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Reading,
    /// For rows that are loading, or for more at its end.
    WaitsForPage,
    HasEnough,
    Ended,
}

/// What the rows of this page are known to lack.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum RowsMissing {
    Undrawn,
    Unloaded,
    LostTrack,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct TakenRows {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub footer: Vec<Vec<String>>,
    /// How many still wait.
    pub left: usize,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct NextControl {
    pub disabled: bool,
    /// The address, and what the pager around it shows. It tells two pages with equal rows apart.
    pub mark: String,
    /// By its place, it belongs to another table than the one that is being collected.
    pub is_anothers: bool,
}

impl Redact for FoundTable {
    /// The shape is never shown.
    fn redact(&mut self, masks: &Masks) {
        self.control.redact(masks);
        self.title.redact(masks);
        self.columns.redact(masks);
    }
}

impl Redact for Progress {
    fn redact(&mut self, masks: &Masks) {
        self.next.redact(masks);
    }
}

impl Redact for TakenRows {
    fn redact(&mut self, masks: &Masks) {
        self.columns.redact(masks);
        self.rows.redact(masks);
        self.footer.redact(masks);
    }
}

impl Redact for NextControl {
    fn redact(&mut self, masks: &Masks) {
        self.mark.redact(masks);
    }
}
