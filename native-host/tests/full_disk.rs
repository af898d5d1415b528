//! A full disk is said at once, and work resumes when there is room. A limit on file size stands in for the disk.

#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
use serde_json::Value;

/// A hub that the command starts inherits its limit.
fn run(home: &Path, is_full: bool, line: &str) -> Result<Value> {
    let script = format!("{} exec \"$0\" --json {line}", if is_full { "ulimit -f 1;" } else { "" });
    let mut command = Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_tabwarden")]);
    let output = command.env("TABWARDEN_HOME", home).env("TABWARDEN_BROWSER", "false").output()?;
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn hub_of(home: &Path) -> Result<Pid> {
    let checks = run(home, false, "doctor")?["checks"].take();
    let hub = checks.as_array().into_iter().flatten().find(|check| check["link"] == "hub");
    hub.and_then(|hub| Pid::from_raw(hub["detail"].as_str()?.rsplit(' ').next()?.parse().ok()?)).context("no hub")
}

fn assert_says_full(reply: Value) {
    let says_so = reply["text"].as_str().is_some_and(|text| text.contains("the disk is full"));
    assert!(says_so && reply["code"] == "unavailable", "{reply}");
}

#[test]
fn with_a_hub_and_without() -> Result<()> {
    let dir = tempfile::tempdir()?;
    let home = dir.path();
    assert_says_full(run(home, true, "tabs")?);
    assert_eq!(run(home, false, "profile new lab")?["ok"], true);

    let (hub, usual) = (hub_of(home)?, getrlimit(Resource::Fsize));
    let limit = |bytes| prlimit(Some(hub), Resource::Fsize, Rlimit { current: bytes, ..usual });
    limit(Some(512))?;
    for line in ["config set eval true", "tabs", "open about:blank --profile lab", "doctor"] {
        assert_says_full(run(home, true, line)?);
    }
    // Room for records, but not for a browser.
    limit(Some(4 << 20))?;
    assert_eq!(run(home, false, "tabs")?["ok"], true);
    assert_says_full(run(home, false, "open about:blank --profile lab")?);

    limit(usual.current)?;
    for line in ["config set eval true", "tabs", "audit verify", "quit"] {
        assert_eq!(run(home, false, line)?["ok"], true, "{line}");
    }
    Ok(())
}
