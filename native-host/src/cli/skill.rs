//! `tabwarden skill`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::context::Context;
use crate::home::absolute;
use crate::install::{agents, skill};

#[derive(clap::Args)]
pub struct Options {
    /// Write it to DIR/tabwarden/SKILL.md [default: ~/.claude/skills and ~/.agents/skills]
    #[arg(long, value_name = "DIR", num_args = 0..=1)]
    install: Option<Option<PathBuf>>,
}

pub fn run(context: &Context, options: Options) -> Result<u8> {
    let Some(given) = options.install else { return Ok(context.output.done(skill::SKILL, json!({}))) };
    let usual = || vec!["~/.claude/skills".into(), agents::shared_skills(Path::new("~"))];
    let paths: Vec<_> =
        given.map_or_else(usual, |dir| vec![dir]).iter().map(|dir| skill::path_in(&absolute(dir))).collect();
    paths.iter().try_for_each(|path| skill::write(path, None))?;
    let lines: Vec<_> = paths.iter().map(|path| format!("Installed {}", path.display())).collect();
    Ok(context.output.done(&lines.join("\n"), json!({"path": paths.first().map(|path| path.to_string_lossy())})))
}
