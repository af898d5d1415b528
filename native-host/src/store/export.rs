//! Audit records as JSON and as CSV.

use anyhow::Result;
use jiff::Timestamp;
use protocol::audit::{CsvPiece, Entry, Filter};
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

/// A spreadsheet would run a cell that starts like a formula. One that splits at semicolons or tabs finds cells after
/// those too.
fn csv_cell(value: &Value) -> String {
    let text = match value {
        Value::Null => return String::new(),
        Value::String(text) => text,
        number => return number.to_string(),
    };
    let defuse = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        if is_formula { format!("'{part}") } else { part.to_owned() }
    };
    let lead = if text.starts_with(['\t', '\r', '\n']) { "'" } else { "" };
    text.split_inclusive([';', '\t', '\r', '\n']).map(defuse).fold(lead.to_owned(), |cell, part| cell + &part)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn csv_cells_cannot_become_formulas() {
        assert_eq!(
            ["=1+1", " @x", "-2", "\tx", "a;=1", "a\n\"+1", "Save; or not"].map(|text| csv_cell(&json!(text))),
            ["'=1+1", "' @x", "'-2", "'\tx", "a;'=1", "a\n'\"+1", "Save; or not"]
        );
    }
}
