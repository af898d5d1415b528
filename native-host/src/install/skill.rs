//! SKILL.md, which teaches an agent the command line.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub const SKILL: &str = include_str!("../../SKILL.md");

pub fn path_in(skills: &Path) -> PathBuf {
    skills.join("tabwarden").join("SKILL.md")
}

/// `program` is for an agent whose shell may not find it by its name.
pub fn write(path: &Path, program: Option<&Path>) -> Result<()> {
    let hint =
        program.map(|program| format!("\nIf the shell doesn't find `tabwarden`, it is `{}`.\n", program.display()));
    let written = path
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, SKILL.to_owned() + &hint.unwrap_or_default()));
    written.with_context(|| format!("{} can't be written", path.display()))
}

/// Its folder goes too, unless the user has put more there.
pub fn remove(path: &Path) {
    let _ = fs::remove_file(path).map(|()| path.parent().map(fs::remove_dir));
}
