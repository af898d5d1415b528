//! The open database, which the other files of the store add their statements to.

use std::cell::Cell;

use anyhow::Result;
use protocol::Failure;
use rusqlite::{Connection, ErrorCode};
use tracing::warn;

use super::chain::HeadFile;

pub struct Store {
    pub(super) db: Connection,
    pub(super) head: HeadFile,
    /// Set once SQLite has reported damage.
    pub damaged: Cell<bool>,
}

pub(super) fn is_damage(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref::<rusqlite::Error>().and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
}

impl Store {
    /// Words a failure to store something, for the agent or owner whose request it refuses.
    pub fn refusal(&self, error: anyhow::Error) -> Failure {
        self.damaged.update(|damaged| damaged || is_damage(&error));
        warn!("the database refused a write: {error:#}");
        Failure::unavailable(format!(
            "Tabwarden can't keep its records ({error}), so it does nothing. Run `tabwarden doctor`."
        ))
    }

    pub(super) fn execute(&self, sql: &str, params: impl rusqlite::Params) -> Result<usize> {
        Ok(self.db.prepare_cached(sql)?.execute(params)?)
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.db.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }
}
