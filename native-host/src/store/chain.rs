//! The audit log's SHA-256 chain, whose two ends are kept in a file apart from the database.

use std::cell::RefCell;
use std::fs::{self, File, OpenOptions};
use std::io::{Seek, Write};

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Row};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::home::{Home, open_private};
use crate::util::sha256_hex;

/// The head is padded to this size, so that writing it never needs more of the disk.
const HEAD_BYTES: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChainLink {
    pub seq: u64,
    pub hash: String,
}

impl ChainLink {
    pub fn next(&self, columns: &[Value]) -> Self {
        Self { seq: self.seq + 1, hash: sha256_hex(format!("{}{}", self.hash, json!(columns))) }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ends {
    /// The last record that retention has removed.
    pub anchor: ChainLink,
    pub head: ChainLink,
}

pub struct HeadFile {
    file: File,
    pub ends: RefCell<Ends>,
}

pub fn read_ends(home: &Home) -> Option<Ends> {
    serde_json::from_slice(&fs::read(home.audit_head()).ok()?).ok()
}

pub fn link_of(row: &Row) -> rusqlite::Result<ChainLink> {
    Ok(ChainLink { seq: row.get("seq")?, hash: row.get("hash").unwrap_or_default() })
}

impl HeadFile {
    pub fn open(home: &Home, db: &Connection) -> Result<Self> {
        let mut ends = read_ends(home).unwrap_or_default();
        // After a crash the database may be a record ahead. If it is behind, the chain goes on from the head, and
        // the gap stays for `verify` to find.
        let last = db.query_row("SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1", [], link_of).optional()?;
        ends.head = last.filter(|last| last.seq > ends.head.seq).unwrap_or(ends.head);
        let head =
            Self { file: open_private(&home.audit_head(), OpenOptions::new().write(true))?, ends: RefCell::new(ends) };
        head.write().map(|()| head)
    }

    pub fn sync(&self) -> Result<()> {
        Ok(self.file.sync_data()?)
    }

    pub fn write(&self) -> Result<()> {
        let (mut file, text) = (&self.file, serde_json::to_string(&*self.ends.borrow())?);
        file.rewind()?;
        Ok(file.write_all(format!("{text:HEAD_BYTES$}\n").as_bytes())?)
    }
}
