//! Audit records as JSON and as CSV.

use anyhow::Result;
use jiff::Timestamp;
use protocol::audit::{CsvPiece, Entry, Filter};
use protocol::spreadsheet;
use rusqlite::Connection;
use serde_json::{Value, json};

use super::audit::COLUMNS;
use super::query;

const BATCH: usize = 100;
/// A piece ends with the batch that takes it past this, and so fits in one message.
const PIECE_BYTES: usize = 1 << 20;

pub fn time_of(entry: &Entry) -> Timestamp {
    Timestamp::from_millisecond(entry.record.at_ms as i64).unwrap_or_default()
}

/// The record's fields, with its time in words too.
pub fn fields_of(entry: &Entry) -> Value {
    let mut fields = json!(entry);
    fields["time"] = json!(time_of(entry).to_string());
    fields
}

fn csv_cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => spreadsheet::as_text(text),
        number => number.to_string(),
    }
}

pub fn csv(entries: &[Entry], with_header: bool) -> Result<String> {
    let mut table = csv::Writer::from_writer(Vec::new());
    let columns = || ["time"].iter().chain(&COLUMNS).chain(&["author"]);
    if with_header {
        table.write_record(columns())?;
    }
    for fields in entries.iter().map(fields_of) {
        table.write_record(columns().map(|column| csv_cell(&fields[column])))?;
    }
    Ok(String::from_utf8(table.into_inner()?)?)
}

pub fn csv_piece(db: &Connection, filter: &Filter) -> Result<CsvPiece> {
    let mut text = csv(&[], filter.after_seq.is_none())?;
    let entries = query::find(db, filter, false, 50 * BATCH)?;
    let mut after_seq = None;
    for batch in entries.chunks(BATCH) {
        text += &csv(batch, false)?;
        after_seq = batch.last().filter(|_| batch.len() == BATCH).map(|entry| entry.seq);
        if text.len() > PIECE_BYTES {
            break;
        }
    }
    Ok(CsvPiece { csv: text, after_seq })
}
