//! Output that can't be written is a failure, unless its reader has just seen enough.

#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}"#;

fn run(home: &Path, line: &str, stdout: impl Into<Stdio>) -> io::Result<Output> {
    let (input, mut writer) = io::pipe()?;
    writeln!(writer, "{INITIALIZE}")?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_tabwarden"));
    command.args(line.split(' ')).env("TABWARDEN_HOME", home).stdin(input).stdout(stdout).output()
}

#[test]
fn a_full_device_fails_every_kind_of_command_and_a_closed_pipe_none() {
    let home = tempfile::tempdir().unwrap();
    let lines =
        ["profile new", "tabs", "--json tabs", "audit", "audit --format csv", "audit verify", "skill", "--help"];
    for line in lines.into_iter().chain(["--version", "audit --follow", "completions bash", "mcp"]) {
        let full = run(home.path(), line, File::create("/dev/full").unwrap()).unwrap();
        assert_eq!(full.status.code(), Some(69), "{line}");
        assert!(String::from_utf8_lossy(&full.stderr).contains("could not be written: No space"), "{line}: {full:?}");
    }
    for line in lines.into_iter().chain(["quit"]) {
        let closed = run(home.path(), line, io::pipe().unwrap().1).unwrap();
        assert!(closed.status.success() && closed.stderr.is_empty(), "{line}: {closed:?}");
    }
}
