//! Whether the disk that holds `TABWARDEN_HOME` has room. Chrome and SQLite often fail in other words, or hang, if not.

use std::fs;
use std::io::ErrorKind;

use protocol::Failure;

use crate::home::{Home, write_private};
use crate::util::{Outcome, random_id};

/// A browser writes about 10 MiB as it starts, and one that can't may never answer.
pub const FOR_A_BROWSER: usize = 16 << 20;
pub const FOR_RECORDS: usize = 1 << 20;

pub fn full(home: &Home) -> Failure {
    Failure::unavailable(format!(
        "the disk is full where Tabwarden keeps its records ({}), so it does nothing. Free some space, then try again.",
        home.root.display()
    ))
}

/// It tries a write, since only that meets quotas and limits too, on every system.
pub fn check_room(home: &Home, bytes: usize) -> Outcome<()> {
    let probe = home.root.join(format!("room-{}", random_id()));
    let written = write_private(&probe, vec![1; bytes]);
    let _ = fs::remove_file(probe);
    match written.map_err(|error| error.kind()) {
        Err(ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge) => Err(full(home)),
        _ => Ok(()),
    }
}

/// Cheap enough to ask at every call. SQLite may have room left in its own files when Chrome has none.
#[cfg(unix)]
pub fn looks_full(home: &Home) -> bool {
    rustix::fs::statvfs(&home.root).is_ok_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) < FOR_RECORDS as u64)
}

#[cfg(not(unix))]
pub fn looks_full(_: &Home) -> bool {
    false
}

/// Makes a write past the user's limit on file size fail, where it would end the process.
pub fn survive_size_limit() {
    #[cfg(unix)]
    let _ = tokio::signal::unix::signal(rustix::process::Signal::XFSZ.as_raw().into());
}
