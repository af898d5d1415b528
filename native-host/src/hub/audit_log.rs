//! Reads the audit log for the options page. Each read has its own connection, so it can run off the hub's thread.

use anyhow::{Context, Result};
use protocol::Failure;
use protocol::audit::{CsvPiece, Entry, Filter, Verification};
use protocol::hub_request::{ExportLog, VerifyLog};
use rusqlite::Connection;

use crate::home::Home;
use crate::store::{self, export, query, verify};
use crate::util::Outcome;

const PAGE: usize = 100;

fn read<T>(home: &Home, work: impl FnOnce(&Connection) -> Result<T>) -> Outcome<T> {
    let result = store::open_to_read(home).and_then(|db| work(&db.context("its database is gone")?));
    let unreadable = |error| Failure::unavailable(format!("the log can't be read: {error:#}."));
    result.map_err(|error| error.downcast().unwrap_or_else(unreadable))
}

/// The newest first.
pub fn page(home: &Home, filter: &Filter) -> Outcome<Vec<Entry>> {
    read(home, |db| query::find(db, filter, true, PAGE))
}

pub fn verify(home: &Home, _: &VerifyLog) -> Outcome<Verification> {
    read(home, |db| verify::verify(home, Some(db)))
}

pub fn export(home: &Home, ExportLog { filter }: &ExportLog) -> Outcome<CsvPiece> {
    read(home, |db| export::csv_piece(db, filter))
}
