//! A path need not be Unicode, though JSON must be.

#![cfg(target_os = "linux")]

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

const LATIN_1_NAME: &[u8] = b"caf\xe9";

#[expect(clippy::unwrap_used, reason = "a test's helper")]
fn install_skill(home: &Path, folder: &Path) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tabwarden"));
    let output = command.args(["--json", "skill", "--install"]).arg(folder).env("TABWARDEN_HOME", home).output();
    serde_json::from_slice(&output.unwrap().stdout).unwrap()
}

#[test]
fn such_a_folder_is_written_to_and_named() {
    let dir = tempfile::tempdir().unwrap();
    let folder = dir.path().join(OsStr::from_bytes(LATIN_1_NAME));
    let reply = install_skill(dir.path(), &folder);
    assert!(reply["path"].as_str().unwrap().contains("caf\u{fffd}"), "{reply}");
    assert!(folder.join("tabwarden/SKILL.md").is_file());
}

#[test]
fn such_a_home_is_refused_by_name() {
    let dir = tempfile::tempdir().unwrap();
    let reply = install_skill(&dir.path().join(OsStr::from_bytes(LATIN_1_NAME)), dir.path());
    assert!(reply["ok"] == false && reply.to_string().contains("must be valid Unicode"), "{reply}");
}
