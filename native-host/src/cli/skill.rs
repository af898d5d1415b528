//! `tabwarden skill`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use serde_json::json;

use super::context::Context;
use crate::home::absolute;

const SKILL: &str = include_str!("../../SKILL.md");

#[derive(clap::Args)]
pub struct Options {
    /// Write it to DIR/tabwarden/SKILL.md
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = "~/.claude/skills")]
    install: Option<PathBuf>,
}

pub fn run(context: &Context, options: Options) -> Result<u8> {
    let Some(skills) = options.install else { return Ok(context.output.done(SKILL, json!({}))) };
    let folder = absolute(&skills).join("tabwarden");
    let path = folder.join("SKILL.md");
    fs::create_dir_all(&folder)
        .and_then(|()| fs::write(&path, SKILL))
        .with_context(|| format!("{} can't be written", path.display()))?;
    Ok(context.output.done(&format!("Installed {}", path.display()), json!({"path": path})))
}
