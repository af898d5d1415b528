//! Checks the audit log's chain, all of it: a fault hides none that come later.

use anyhow::Result;
use protocol::audit::ChainFaultKind::{self, Edited, Lost, NoHead, Removed};
use protocol::audit::{ChainFault, Verification};
use rusqlite::{Connection, Row};

use super::audit::{LOSS_ID, columns_of, loss_name};
use super::chain::{ChainLink, link_of, read_ends};
use crate::home::Home;

const MAX_FAULTS: usize = 20;

/// Follows the chain from its anchor to its head.
pub fn verify(home: &Home, db: Option<&Connection>) -> Result<Verification> {
    // The head is read first: the hub writes it after the records, so it is never ahead of them.
    // A read that meets such a write may get half of it, so a second is tried.
    let ends = read_ends(home).or_else(|| read_ends(home));
    let head = ends.as_ref().map(|ends| ends.head.clone());
    let mut link = ends.map(|ends| ends.anchor).unwrap_or_default();
    let mut found = Verification::default();
    if let Some(db) = db {
        let mut statement = db.prepare("SELECT * FROM audit WHERE seq > ? ORDER BY seq")?;
        let mut rows = statement.query([link.seq])?;
        while let Some(row) = rows.next()? {
            let stored = link_of(row)?;
            let mut before = Some(link.clone());
            if stored.seq != link.seq + 1 {
                let (first, last) = (link.seq + 1, stored.seq - 1);
                before = last_lost_link(row, first, last);
                add(&mut found, if before.is_some() { Lost } else { Removed }, first, last);
            }
            let is_not_head = head.as_ref().is_some_and(|head| head.seq == stored.seq && *head != stored);
            match before.map(|before| before.next(&columns_of(row))) {
                Some(expected) if expected == stored && !is_not_head => found.intact += 1,
                Some(_) => add(&mut found, Edited, stored.seq, stored.seq),
                None => {}
            }
            link = stored;
        }
    }
    match head {
        None if link.seq > 0 => add(&mut found, NoHead, link.seq, link.seq),
        Some(head) if head.seq > link.seq => add(&mut found, Lost, link.seq + 1, head.seq),
        _ => {}
    }
    Ok(found)
}

/// If the row is the hub's note that just these records were missing when it started.
fn last_lost_link(row: &Row, first: u64, last: u64) -> Option<ChainLink> {
    let hash = row.get::<_, String>("id").ok()?.strip_prefix(LOSS_ID)?.to_owned();
    (row.get::<_, String>("name").ok()? == loss_name(first, last)).then_some(ChainLink { seq: last, hash })
}

fn add(found: &mut Verification, kind: ChainFaultKind, first: u64, last: u64) {
    let is_full = found.faults.len() == MAX_FAULTS;
    match found.faults.last_mut() {
        Some(run) if run.kind == kind && run.last + 1 == first => run.last = last,
        _ if is_full => found.more_faults += 1,
        _ => found.faults.push(ChainFault { kind, first, last }),
    }
}

#[cfg(test)]
mod tests {
    use protocol::audit::Record;

    use super::*;
    use crate::store::Store;

    fn record(number: u64) -> Record {
        Record { id: format!("r{number}"), at_ms: number, verb: "click".into(), ..Record::default() }
    }

    /// Stores five records, tampers with them, and compares what `verify` finds.
    fn check(tamper: impl FnOnce(&Store, &Home), intact: u64, faults: &[(ChainFaultKind, u64, u64)]) {
        let dir = tempfile::tempdir().unwrap();
        let home = Home { root: dir.path().into() };
        let (store, _) = Store::open(&home).unwrap();
        store.append((1..=5).map(record)).unwrap();
        tamper(&store, &home);
        let found = verify(&home, Some(&store.db)).unwrap();
        let listed: Vec<_> = found.faults.iter().map(|fault| (fault.kind, fault.first, fault.last)).collect();
        assert_eq!((found.intact, &listed[..]), (intact, faults));
    }

    fn sql(statements: &str) -> impl FnOnce(&Store, &Home) {
        move |store, _| store.db.execute_batch(statements).unwrap()
    }

    /// Records 4 and 5 are lost. The next hub notes that as record 6, and stores 7 and 8.
    fn power_cut_then(statements: &str) -> impl FnOnce(&Store, &Home) {
        move |store, home| {
            sql("DELETE FROM audit WHERE seq > 3")(store, home);
            Store::open(home).unwrap().0.append([7, 8].map(record)).unwrap();
            sql(statements)(&Store::open(home).unwrap().0, home);
        }
    }

    #[test]
    fn each_bad_record_is_named() {
        check(sql(""), 5, &[]);
        check(sql("UPDATE audit SET agent = 'x' WHERE seq >= 3"), 2, &[(Edited, 3, 5)]);
        check(sql("DELETE FROM audit WHERE seq = 1"), 3, &[(Removed, 1, 1)]);
        let two_faults = "DELETE FROM audit WHERE seq = 2; UPDATE audit SET agent = 'x' WHERE seq = 5";
        check(sql(two_faults), 2, &[(Removed, 2, 2), (Edited, 5, 5)]);
        let swap = "UPDATE audit SET seq = -seq WHERE seq IN (2, 3); UPDATE audit SET seq = 5 + seq WHERE seq < 0";
        check(sql(swap), 2, &[(Edited, 2, 4)]);
        check(sql("DELETE FROM audit WHERE seq > 3"), 3, &[(Lost, 4, 5)]);
        check(|_, home| std::fs::write(home.audit_head(), "").unwrap(), 5, &[(NoHead, 5, 5)]);
    }

    #[test]
    fn after_a_power_cut_the_loss_is_named_and_the_rest_is_checked() {
        check(power_cut_then(""), 6, &[(Lost, 4, 5)]);
        check(power_cut_then("UPDATE audit SET agent = 'x' WHERE seq = 7"), 5, &[(Lost, 4, 5), (Edited, 7, 7)]);
        check(power_cut_then("DELETE FROM audit WHERE seq = 3"), 4, &[(Removed, 3, 5)]);
    }

    #[test]
    fn a_record_sent_twice_is_stored_once() {
        check(|store, _| store.append([record(5), record(6)]).unwrap(), 6, &[]);
    }

    #[test]
    fn retention_keeps_the_chain_verifiable() {
        check(|store, _| store.prune(3).unwrap(), 3, &[]);
        let prune_all_then_restart = |store: &Store, home: &Home| {
            store.prune(99).unwrap();
            Store::open(home).unwrap().0.append([record(100)]).unwrap();
        };
        check(prune_all_then_restart, 1, &[]);
    }
}
