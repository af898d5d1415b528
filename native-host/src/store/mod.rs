//! The SQLite database. Only the hub writes to it.

mod audit;
mod chain;
mod database;
pub mod export;
mod manifest;
mod names;
pub mod query;
mod secrets;
pub mod verify;

use std::cell::Cell;
use std::fs::{self, OpenOptions};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use protocol::settings::{SURFACE, Surface};
use rusqlite::{Connection, OpenFlags};

use tracing::warn;

pub use self::database::Store;
use self::database::is_damage;
pub use self::manifest::StoredProfile;
pub use self::names::two_words;
use crate::home::{Home, open_private, write_private};
use crate::util::now_ms;

/// Migration N takes the schema from version N to N + 1. Add to the end; never edit one that has been released.
const MIGRATIONS: &[&str] = &[include_str!("schema-1.sql"), include_str!("schema-2.sql"), include_str!("schema-3.sql")];

fn schema_version(db: &Connection) -> Result<usize> {
    let version = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version > MIGRATIONS.len() {
        bail!(
            "the database is from a newer Tabwarden (format {version}; this one reads up to {}). Upgrade Tabwarden",
            MIGRATIONS.len()
        );
    }
    Ok(version)
}

/// For processes other than the hub. `None` if nothing has been stored yet.
pub fn open_to_read(home: &Home) -> Result<Option<Connection>> {
    if !home.database().exists() {
        return Ok(None);
    }
    let db = Connection::open_with_flags(home.database(), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    db.busy_timeout(Duration::from_secs(5))?;
    db.pragma_update(None, "query_only", true)?;
    if schema_version(&db)? == 0 { Ok(None) } else { Ok(Some(db)) }
}

/// For the named profile, or the caller's default one. It needs neither hub nor browser.
pub fn surface(home: &Home, profile: Option<&str>) -> Surface {
    let profile = profile.map(str::to_owned).or_else(|| crate::environment::env_text("TABWARDEN_PROFILE"));
    let db = open_to_read(home).ok().flatten();
    let text = db.and_then(|db| manifest::setting_of_default_profile(&db, profile.as_deref(), SURFACE.key));
    text.and_then(|text| text.parse().ok()).unwrap_or_default()
}

/// Has the next hub set the database aside. This one has it open, and Windows can't rename a file that is.
pub fn mark_damaged(home: &Home) -> Result<()> {
    Ok(write_private(&home.damage_marker(), "")?)
}

/// Moves a damaged database, and what belongs to it, out of the way.
fn set_aside(home: &Home) -> Result<()> {
    let stem = format!("damaged-{}", now_ms());
    let moves = ["", "-wal", "-shm"]
        .map(|end| (home.root.join(format!("tabwarden.db{end}")), format!("tabwarden.db.{stem}{end}")));
    for (from, to) in
        moves.into_iter().chain([(home.audit_head(), format!("audit.head.{stem}"))]).filter(|(from, _)| from.exists())
    {
        fs::rename(&from, home.root.join(to))
            .with_context(|| format!("{} is damaged, and could not be set aside", from.display()))?;
    }
    warn!("the database was damaged, and is set aside as tabwarden.db.{stem}");
    Ok(())
}

impl Store {
    pub fn open(home: &Home) -> Result<(Self, Vec<StoredProfile>)> {
        if home.damage_marker().exists() {
            set_aside(home)?;
            fs::remove_file(home.damage_marker())?;
        }
        match Self::try_open(home) {
            Err(error) if is_damage(&error) => set_aside(home).and_then(|()| Self::try_open(home)),
            result => result,
        }
    }

    fn try_open(home: &Home) -> Result<(Self, Vec<StoredProfile>)> {
        open_private(&home.database(), OpenOptions::new().append(true))?;
        let mut db = Connection::open(home.database())?;
        db.busy_timeout(Duration::from_secs(2))?;
        db.set_prepared_statement_cache_capacity(32);
        let version = schema_version(&db)?;
        // In WAL mode a commit survives any crash of this process without waiting for the disk.
        db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -1000")?;
        // On macOS a plain fsync leaves the data in the drive's cache, and a power cut could then tear a checkpoint.
        db.pragma_update(None, "checkpoint_fullfsync", true)?;
        for (from, migration) in MIGRATIONS.iter().enumerate().skip(version) {
            let transaction = db.transaction()?;
            transaction.execute_batch(migration)?;
            transaction.pragma_update(None, "user_version", from + 1)?;
            transaction.commit()?;
        }
        let store = Self { head: chain::HeadFile::open(home, &db)?, db, damaged: Cell::new(false) };
        store.note_loss()?;
        let profiles = store.load_profiles()?;
        Ok((store, profiles))
    }
}
