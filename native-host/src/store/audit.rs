//! The audit log's table: appending and pruning.

use anyhow::Result;
use protocol::audit::{Entry, Record, intent_id};
use rusqlite::types::Value as Sql;
use rusqlite::{Row, params_from_iter};
use serde_json::{Value, json};

use super::chain::link_of;
use super::database::Store;
use crate::util::now_ms;

/// The id of the record that follows lost ones is this, and the hash of the last of them.
pub(super) const LOSS_ID: &str = "loss/";

pub const COLUMNS: [&str; 14] = [
    "seq",
    "id",
    "at_ms",
    "kind",
    "agent",
    "profile",
    "tab",
    "verb",
    "site",
    "path",
    "role",
    "name",
    "outcome",
    "duration_ms",
];

pub(super) fn columns_of(row: &Row) -> Vec<Value> {
    let column = |index| match row.get(index) {
        Ok(Sql::Null) => Value::Null,
        Ok(Sql::Integer(number)) => number.into(),
        Ok(Sql::Text(text)) => text.into(),
        _ => json!([]),
    };
    (0..COLUMNS.len()).map(column).collect()
}

/// The `name` of the record that follows lost ones.
pub(super) fn loss_name(first: u64, last: u64) -> String {
    format!("records {first} to {last}")
}

impl Store {
    /// Stores the records that aren't there yet, all or none.
    pub fn append(&self, records: impl IntoIterator<Item = Record>) -> Result<()> {
        let transaction = self.db.unchecked_transaction()?;
        let mut head = self.head.ends.borrow().head.clone();
        for record in records {
            let fields = json!(Entry::new(head.seq + 1, record));
            let columns = COLUMNS.map(|column| fields[column].clone());
            let next = head.next(&columns);
            let values = columns
                .iter()
                .map(|value| value.as_i64().map_or_else(|| value.as_str().map(str::to_owned).into(), Sql::Integer));
            let sql =
                "INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING";
            if self.execute(sql, params_from_iter(values.chain([Sql::Text(next.hash.clone())])))? == 1 {
                head = next;
            }
        }
        transaction.commit()?;
        self.head.ends.borrow_mut().head = head;
        self.head.write()
    }

    /// Whether the call has begun to change something. If that can't be read, it may have.
    pub fn has_intent(&self, call: &str) -> bool {
        self.rows("SELECT 1 FROM audit WHERE id = ?", [intent_id(call)], |_| Ok(()))
            .map_or(true, |rows| !rows.is_empty())
    }

    /// Removes the run of records at the start of the log that are older than `cutoff_ms`.
    pub fn prune(&self, cutoff_ms: u64) -> Result<()> {
        let sql = "SELECT seq, hash FROM audit
                   WHERE seq < coalesce((SELECT seq FROM audit NOT INDEXED WHERE at_ms >= ? ORDER BY seq LIMIT 1), 1e18)
                   ORDER BY seq DESC LIMIT 1";
        let Some(anchor) = self.rows(sql, [cutoff_ms], link_of)?.pop() else { return Ok(()) };
        let seq = anchor.seq;
        self.head.ends.borrow_mut().anchor = anchor;
        self.head.write()?;
        // Or a power cut could keep the deletion and lose the anchor.
        self.head.sync()?;
        self.execute("DELETE FROM audit WHERE seq <= ?", [seq]).map(drop)
    }

    /// If the head is ahead of the table, says so in a record from which the chain can be checked again.
    pub(super) fn note_loss(&self) -> Result<()> {
        let ends = self.head.ends.borrow().clone();
        let newest = self.rows("SELECT coalesce(max(seq), 0) FROM audit", [], |row| row.get::<_, u64>(0))?;
        let newest = newest.into_iter().fold(ends.anchor.seq, u64::max);
        if newest >= ends.head.seq {
            return Ok(());
        }
        self.append([Record {
            id: format!("{LOSS_ID}{}", ends.head.hash),
            at_ms: now_ms(),
            verb: "hub_start".into(),
            name: Some(loss_name(newest + 1, ends.head.seq)),
            outcome: Some("lost".into()),
            ..Record::default()
        }])
    }
}
