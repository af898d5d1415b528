//! The log, whose level `TABWARDEN_LOG` sets. No line holds page text or typed text, and a line that can't be written
//! is given up without harm.
//!
//! A warning is a fault. `info` is a message lost in the ordinary course of things, as when its receiver has gone.

use std::fmt::Display;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use protocol::reply::Exchange;
use protocol::{Reply, shorten};
use tracing::level_filters::LevelFilter;
use tracing::{debug, warn};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::layer::SubscriberExt;

use crate::environment::env_text;
use crate::home::{open_private, write_private};

const VARIABLE: &str = "TABWARDEN_LOG";
/// The file before the current one is kept too.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// For a client. Its standard output belongs to its replies.
pub fn to_stderr() {
    start(io::stderr, LevelFilter::WARN);
}

/// For the hub and the relays, which have no terminal.
pub fn to_file(path: PathBuf) {
    start(move || BoundedFile(path.clone()), LevelFilter::INFO);
}

fn start(writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static, default: LevelFilter) {
    let setting = env_text(VARIABLE);
    let level = setting.as_deref().map_or(Ok(default), |text| text.trim().parse());
    // Left on, the layer would report a failed write with `eprintln!`, which panics if that fails too.
    let lines = tracing_subscriber::fmt::layer().with_writer(writer).with_target(false).log_internal_errors(false);
    // Libraries stay silent: the MCP one would log whole requests, with their typed text.
    let own = Targets::new().with_target(env!("CARGO_CRATE_NAME"), *level.as_ref().unwrap_or(&default));
    let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(lines).with(own));
    if level.is_err() {
        let text = shorten(&setting.unwrap_or_default(), 40);
        warn!("{VARIABLE} takes off, error, warn, info or debug, not {text:?}. It is ignored.");
    }
}

/// Opened for each line, since several processes share it.
struct BoundedFile(PathBuf);

impl Write for BoundedFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if fs::metadata(&self.0).is_ok_and(|file| file.len() + line.len() as u64 > MAX_FILE_BYTES) {
            start_afresh(&self.0)?;
        }
        open_private(&self.0, OpenOptions::new().append(true))?.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Copied and emptied, not renamed, because the hub's standard error is open on the same file.
fn start_afresh(path: &Path) -> io::Result<()> {
    let _ = fs::copy(path, path.with_added_extension("old"));
    write_private(path, "")
}

/// A line on standard error for whoever runs the command. Unlike `eprintln!`, it never panics.
pub fn tell_user(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Where and how JSON failed to parse. The error's own words may quote a value.
pub fn without_values(error: &serde_json::Error) -> String {
    let kind = if error.is_data() { "unexpected content" } else { "invalid JSON" };
    match error.column() {
        0 => kind.to_owned(),
        column => format!("{kind} at column {column}"),
    }
}

/// Another program's words, made fit for one line.
pub fn one_line(text: &str) -> String {
    shorten(text, 300).replace(char::is_control, " ")
}

/// Whether calls should ask for their traffic.
pub fn shows_traffic() -> bool {
    tracing::enabled!(tracing::Level::DEBUG)
}

/// A line for the call, and one for each of its exchanges with the browser.
pub fn finished_call(verb: &str, reply: &Reply, took_ms: u128) {
    debug!("{verb}: {} in {took_ms} ms", reply.code.map_or("ok", protocol::Code::name));
    for exchange in &reply.traffic {
        debug!("{}", describe(exchange));
    }
}

fn describe(Exchange { at_ms, channel, name, took_ms, failed }: &Exchange) -> String {
    let took = took_ms.map(|ms| format!("{ms} ms")).unwrap_or_default();
    let mark = if *failed { "failed" } else { "" };
    format!("{at_ms:>7} ms  {:9}  {:40} {took:>8}  {mark}", <&str>::from(channel), one_line(name)).trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_stays_bounded_and_keeps_its_latest_lines() {
        let dir = tempfile::tempdir().unwrap();
        let mut log = BoundedFile(dir.path().join("hub.log"));
        for number in 0..350 {
            log.write_all(format!("{number:>9999}\n").as_bytes()).unwrap();
        }
        let [old, new] = ["hub.log.old", "hub.log"].map(|name| fs::read_to_string(dir.path().join(name)).unwrap());
        assert!(old.len().max(new.len()) as u64 <= MAX_FILE_BYTES);
        let kept: Vec<u32> = (old + &new).split_whitespace().map(|number| number.parse().unwrap()).collect();
        assert_eq!(kept, (208..350).collect::<Vec<_>>());
    }

    #[test]
    fn a_parse_error_is_described_without_the_value() {
        let error = serde_json::from_str::<u32>("\"hunter2\"").unwrap_err();
        assert!(error.to_string().contains("hunter2"));
        assert_eq!(without_values(&error), "unexpected content at column 9");
    }
}
