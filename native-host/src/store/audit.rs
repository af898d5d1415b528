//! The audit log: appending, pruning, querying and verifying.

use anyhow::{Context, Result, bail};
use protocol::audit::{Entry, Filter, Record, intent_id};
use rusqlite::types::Value as Sql;
use rusqlite::{Connection, Row, params_from_iter};
use serde_json::{Value, json};

use super::chain::{Ends, link_of, read_ends};
use super::database::Store;
use crate::home::Home;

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

fn columns_of(row: &Row) -> Vec<Value> {
    let column = |index| match row.get(index) {
        Ok(Sql::Null) => Value::Null,
        Ok(Sql::Integer(number)) => number.into(),
        Ok(Sql::Text(text)) => text.into(),
        _ => json!([]),
    };
    (0..COLUMNS.len()).map(column).collect()
}

impl Store {
    /// Stores the records that aren't there yet, all or none.
    pub fn append(&self, records: impl IntoIterator<Item = Record>) -> Result<()> {
        let transaction = self.db.unchecked_transaction()?;
        let mut head = self.head.ends.borrow().head.clone();
        for record in records {
            let fields = json!(Entry { seq: head.seq + 1, record });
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
        self.execute("DELETE FROM audit WHERE seq <= ?", [seq]).map(drop)
    }

    pub fn query(&self, filter: &Filter, newest_first: bool, limit: usize) -> Result<Vec<Entry>> {
        query(&self.db, filter, newest_first, limit)
    }
}

pub fn query(db: &Connection, filter: &Filter, newest_first: bool, limit: usize) -> Result<Vec<Entry>> {
    let number = |number: Option<u64>| number.map(|number| Sql::Integer(number.min(i64::MAX as u64) as i64));
    let (mut conditions, values): (Vec<_>, Vec<_>) = [
        ("agent = ?", filter.agent.clone().map(Sql::Text)),
        ("tab = ?", filter.tab.clone().map(Sql::Text)),
        ("site = ?", filter.site.clone().map(Sql::Text)),
        ("seq >= (SELECT min(seq) FROM audit INDEXED BY audit_by_time WHERE at_ms >= ?)", number(filter.since_ms)),
        ("+at_ms >= ?", number(filter.since_ms)),
        ("seq > ?", number(filter.after_seq.or(Some(0)))),
        ("seq < ?", number(filter.before_seq)),
    ]
    .into_iter()
    .filter_map(|(condition, value)| Some((condition, value?)))
    .unzip();
    if filter.refusals_only {
        conditions.push("kind = 'outcome' AND outcome != 'ok'");
    }
    let order = if newest_first { "DESC" } else { "ASC" };
    let sql = format!("SELECT * FROM audit WHERE {} ORDER BY seq {order} LIMIT {limit}", conditions.join(" AND "));
    let mut statement = db.prepare(&sql)?;
    let entries = statement.query_map(params_from_iter(values), |row| Ok(columns_of(row)))?.map(|columns| {
        let fields = COLUMNS.iter().map(|name| name.to_string()).zip(columns?).collect();
        serde_json::from_value(Value::Object(fields)).context("a record is unreadable; run `tabwarden audit verify`")
    });
    entries.collect()
}

/// Follows the chain from its anchor to its head, and says how many records it has, or which is the first bad one.
pub fn verify(home: &Home, db: Option<&Connection>) -> Result<u64> {
    // The head is read first: the hub writes it after the records, so it is never ahead of them.
    let ends = read_ends(home).or_else(|| read_ends(home));
    let mut link = ends.as_ref().map(|ends| ends.anchor.clone()).unwrap_or_default();
    let first = link.seq;
    if let Some(db) = db {
        let mut statement = db.prepare("SELECT * FROM audit WHERE seq > ? ORDER BY seq")?;
        let mut rows = statement.query([first])?;
        while let Some(row) = rows.next()? {
            let (found, expected) = (link_of(row)?, link.next(&columns_of(row)));
            if found.seq != expected.seq {
                bail!("record {} has been removed (the next one there is {})", expected.seq, found.seq);
            }
            if found != expected || ends.as_ref().is_some_and(|ends| ends.head.seq == found.seq && ends.head != found) {
                bail!("record {} has been edited or moved", found.seq);
            }
            link = found;
        }
    }
    match ends {
        None if link.seq > 0 => {
            bail!("the chain's head ({}) is missing, so a cut tail can't be ruled out", home.audit_head().display())
        }
        Some(Ends { head, .. }) if head.seq > link.seq => {
            bail!("the tail has been cut: record {} to record {} are missing", link.seq + 1, head.seq)
        }
        _ => Ok(link.seq - first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(number: u64) -> Record {
        Record { id: format!("r{number}"), at_ms: number, verb: "click".into(), ..Record::default() }
    }

    /// Stores five records, tampers with them, and gives what `verify` says.
    fn check(tamper: impl FnOnce(&Store, &Home), expected: &str) {
        let dir = tempfile::tempdir().unwrap();
        let home = Home { root: dir.path().into() };
        let (store, _) = Store::open(&home).unwrap();
        store.append((1..=5).map(record)).unwrap();
        tamper(&store, &home);
        let said =
            verify(&home, Some(&store.db)).map_or_else(|error| error.to_string(), |count| format!("{count} intact"));
        assert!(said.starts_with(expected), "{said}");
    }

    fn sql(statements: &str) -> impl FnOnce(&Store, &Home) {
        move |store, _| store.db.execute_batch(statements).unwrap()
    }

    #[test]
    fn the_first_bad_record_is_named() {
        check(sql(""), "5 intact");
        check(sql("UPDATE audit SET agent = 'x' WHERE seq >= 3"), "record 3 has been edited");
        check(sql("DELETE FROM audit WHERE seq = 2"), "record 2 has been removed");
        check(sql("DELETE FROM audit WHERE seq = 1"), "record 1 has been removed");
        check(
            sql("UPDATE audit SET seq = -seq WHERE seq IN (2, 3); UPDATE audit SET seq = 5 + seq WHERE seq < 0"),
            "record 2 has been edited or moved",
        );
        check(sql("DELETE FROM audit WHERE seq > 3"), "the tail has been cut: record 4 to record 5");
    }

    #[test]
    fn a_cut_tail_stays_visible_after_more_is_stored() {
        let cut_then_restart = |store: &Store, home: &Home| {
            sql("DELETE FROM audit WHERE seq = 5")(store, home);
            Store::open(home).unwrap().0.append([record(6)]).unwrap();
        };
        check(cut_then_restart, "record 5 has been removed");
    }

    #[test]
    fn a_record_sent_twice_is_stored_once() {
        check(|store, _| store.append([record(5), record(6)]).unwrap(), "6 intact");
    }

    #[test]
    fn retention_keeps_the_chain_verifiable() {
        check(|store, _| store.prune(3).unwrap(), "3 intact");
        check(|store, _| store.prune(99).and_then(|()| store.append([record(100)])).unwrap(), "1 intact");
    }
}
