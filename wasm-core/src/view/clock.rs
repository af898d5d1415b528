//! A moment, as the logs show it.

/// In UTC, such as `14:03:27.120`.
pub fn time_of_day(at_ms: u64) -> String {
    let seconds = at_ms / 1000;
    format!("{:02}:{:02}:{:02}.{:03}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60, at_ms % 1000)
}
