//! What every part of the host needs: its result type, the time, ids and digests.

use std::time::{SystemTime, UNIX_EPOCH};

pub type Outcome<T> = Result<T, protocol::Failure>;

pub fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as u64)
}

pub fn random_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
