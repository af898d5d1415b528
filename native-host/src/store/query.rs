//! Finds audit records.

use anyhow::{Context, Result};
use protocol::Failure;
use protocol::audit::{Entry, Filter};
use protocol::names::OWNER;
use protocol::site::Site;
use rusqlite::types::Value as Sql;
use rusqlite::{Connection, params_from_iter};
use serde_json::{Value, json};

use super::audit::{COLUMNS, columns_of};

/// So few records are quicker to read than a whole index.
const FEW_RECORDS: u64 = 5000;

pub fn newest_seq(db: &Connection) -> Result<u64> {
    Ok(db.query_row("SELECT coalesce(max(seq), 0) FROM audit", [], |row| row.get(0))?)
}

pub fn find(db: &Connection, filter: &Filter, newest_first: bool, limit: usize) -> Result<Vec<Entry>> {
    let after_seq = filter.after_seq.unwrap_or(0);
    let mut conditions = Vec::new();
    let [agent, tab] = [&filter.agent, &filter.tab].map(|name| name.as_ref().map(|name| name.trim().to_lowercase()));
    // What the owner did to an agent is stored under that agent, so only a record's author tells.
    let by_owner = agent.as_deref() == Some(OWNER);
    if by_owner {
        conditions.push((
            "(+agent = ? OR kind NOT IN ('intent', 'outcome', 'write', 'secret'))".to_owned(),
            Sql::Text(OWNER.into()),
        ));
    }
    for (column, wanted) in [("agent", agent.filter(|_| !by_owner)), ("tab", tab)] {
        if let Some(wanted) = wanted {
            conditions.push(one_of(db, column, after_seq, |name| name.to_lowercase() == wanted)?);
        }
    }
    if let Some(wanted) = &filter.site {
        let wanted: Site = wanted.parse().map_err(Failure::bad_request)?;
        conditions.push(one_of(db, "site", after_seq, |site| site.parse().is_ok_and(|site| wanted.covers(&site)))?);
    }
    let refusals = match filter.refusals_only {
        true => "AND (kind = 'outcome' AND outcome != 'ok' OR kind = 'write' AND outcome IN ('denied', 'pending'))",
        false => "",
    };
    for (condition, number) in [
        ("seq >= (SELECT min(seq) FROM audit INDEXED BY audit_by_time WHERE at_ms >= ?)", filter.since_ms),
        ("+at_ms >= ?", filter.since_ms),
        ("seq > ?", Some(after_seq)),
        ("seq < ?", filter.before_seq),
    ] {
        conditions.extend(number.map(|number| (condition.to_owned(), integer(number))));
    }
    let (conditions, values): (Vec<_>, Vec<_>) = conditions.into_iter().unzip();
    let (conditions, order) = (conditions.join(" AND "), if newest_first { "DESC" } else { "ASC" });
    let bound = if by_owner { String::new() } else { format!("LIMIT {limit}") };
    let sql = format!("SELECT * FROM audit WHERE {conditions} {refusals} ORDER BY seq {order} {bound}");
    let mut statement = db.prepare(&sql)?;
    let rows = statement.query_map(params_from_iter(values), |row| Ok(columns_of(row)))?;
    let is_wanted = |entry: &Entry| !by_owner || entry.author.as_deref() == Some(OWNER);
    rows.map(|columns| entry_of(columns?)).filter(|entry| entry.as_ref().map_or(true, is_wanted)).take(limit).collect()
}

fn integer(number: u64) -> Sql {
    Sql::Integer(number.min(i64::MAX as u64) as i64)
}

fn entry_of(columns: Vec<Value>) -> Result<Entry> {
    let fields = COLUMNS.iter().map(|name| name.to_string()).zip(columns).collect();
    let Entry { seq, record, .. } = serde_json::from_value(Value::Object(fields))
        .context("a record is unreadable; run `tabwarden audit verify`")?;
    Ok(Entry::new(seq, record))
}

/// A condition that lists the column's values which fit. Unlike a pattern, it lets SQLite use the column's index.
fn one_of(db: &Connection, column: &str, after_seq: u64, fits: impl Fn(&str) -> bool) -> Result<(String, Sql)> {
    let distinct = if newest_seq(db)?.saturating_sub(after_seq) <= FEW_RECORDS {
        format!("SELECT DISTINCT {column} FROM audit NOT INDEXED WHERE seq > {}", after_seq.min(i64::MAX as u64))
    } else {
        // Steps through the index from one value to the next.
        format!(
            "WITH RECURSIVE found(value) AS (
                 SELECT min({column}) FROM audit
                 UNION ALL
                 SELECT (SELECT min({column}) FROM audit WHERE {column} > value) FROM found WHERE value IS NOT NULL)
             SELECT value FROM found"
        )
    };
    let mut values = Vec::new();
    for value in db.prepare(&distinct)?.query_map([], |row| row.get(0))? {
        if let Sql::Text(text) = value?
            && fits(&text)
        {
            values.push(text);
        }
    }
    Ok(match &values[..] {
        [only] => (format!("{column} = ?"), Sql::Text(only.clone())),
        _ => (format!("{column} IN (SELECT value FROM json_each(?))"), Sql::Text(json!(values).to_string())),
    })
}

#[cfg(test)]
mod tests {
    use protocol::audit::{Kind, Record};

    use super::*;
    use crate::home::Home;
    use crate::store::Store;

    #[test]
    fn filters_mean_what_people_mean_in_a_short_log_and_a_long_one() {
        let dir = tempfile::tempdir().unwrap();
        let (store, _) = Store::open(&Home { root: dir.path().into() }).unwrap();
        let rows = [
            ("Carol", "store.test"),
            ("carol", "pay.store.test"),
            ("Émile", "mystore.test"),
            ("bob", "localhost:3000"),
            ("bob", "localhost:3001"),
        ];
        let records = rows.iter().zip(1..).map(|((agent, site), at_ms)| Record {
            id: format!("r{at_ms}"),
            at_ms,
            agent: Some(agent.to_string()),
            site: Some(site.to_string()),
            ..Record::default()
        });
        store.append(records).unwrap();
        let find = |filter| find(&store.db, &serde_json::from_value(filter).unwrap(), false, 10);
        for padding in [0, FEW_RECORDS] {
            store.append((0..padding).map(|id| Record { id: id.to_string(), ..Record::default() })).unwrap();
            for (filter, expected) in [
                (json!({"site": "Store.Test"}), vec![1, 2]),
                (json!({"site": " https://www.store.test/cart?x=1 "}), vec![1, 2]),
                (json!({"site": "pay.store.test"}), vec![2]),
                (json!({"site": "localhost"}), vec![4, 5]),
                (json!({"site": "http://localhost:3001/"}), vec![5]),
                (json!({"agent": "CAROL"}), vec![1, 2]),
                (json!({"agent": "émile"}), vec![3]),
                (json!({"agent": "carol", "since_ms": 2}), vec![2]),
                (json!({"agent": "%"}), vec![]),
            ] {
                let found: Vec<_> = find(filter.clone()).unwrap().iter().map(|entry| entry.seq).collect();
                assert_eq!(found, expected, "{filter}");
            }
        }
        assert!(find(json!({"site": "My Bank"})).unwrap_err().to_string().contains("is not a host"));
    }

    #[test]
    fn the_owner_is_found_as_the_author_of_what_they_did_to_agents() {
        let dir = tempfile::tempdir().unwrap();
        let (store, _) = Store::open(&Home { root: dir.path().into() }).unwrap();
        let rows = [
            (Kind::Ownership, "leased", "ann"),
            (Kind::Answer, "visit", "ann"),
            (Kind::Outcome, "click", "ann"),
            (Kind::Setting, "deny", OWNER),
            (Kind::Ownership, "taken", "ann"),
        ];
        let records = rows.iter().zip(1..).map(|(&(kind, verb, agent), id)| Record {
            id: format!("r{id}"),
            kind,
            verb: verb.into(),
            agent: Some(agent.into()),
            ..Record::default()
        });
        store.append(records).unwrap();
        let filter = Filter { agent: Some("Human".into()), ..Filter::default() };
        for (limit, expected) in [(10, vec![2, 4, 5]), (2, vec![2, 4])] {
            let found: Vec<_> = find(&store.db, &filter, false, limit).unwrap().iter().map(|entry| entry.seq).collect();
            assert_eq!(found, expected);
        }
    }
}
