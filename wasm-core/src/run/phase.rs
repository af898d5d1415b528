//! How far a call has come.

use crate::rules::gates::Permit;

/// What a call depends on. Each phase adds to those before it, and a call never goes back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// It ends if agents are switched off, or its agent is stopped.
    Started,
    /// It wants a page, so it also ends if someone else gets the tab, or `read-only` now refuses it.
    WantsPage,
    /// Its turn on the tab has come, so whatever is left there afterwards is its own.
    HasTurn,
    /// It has the lease, and ends without it.
    Driving,
}

/// What a call may have done.
pub enum Progress {
    Nothing,
    /// Its intent is on record.
    Committed,
    /// Something has gone to the page. The permit serves to undo what is left half done.
    Acted(Permit),
}
