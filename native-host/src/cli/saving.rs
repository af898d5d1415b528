//! Writes what a reply holds besides text to a file: a picture, a PDF or a table's rows.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use base64::prelude::*;
use protocol::{Action, Reply};

use super::context::Context;
use super::table_file;
use crate::home::{absolute, write_private};
use crate::util::now_ms;

const KEPT_SCREENSHOTS: usize = 100;

/// Gives the file, if there is one. The reply then names it.
pub fn save(context: &Context, action: &Action, reply: &mut Reply, out: Option<&str>) -> Result<Option<PathBuf>> {
    let out = out.map(|out| absolute(Path::new(out)));
    if let Some(image) = reply.image.take() {
        let path = save_screenshot(context, &image, out)?;
        reply.notices.push(format!("Saved to {}", path.display()));
        let is_named_jpeg = mime_guess::from_path(&path).first_raw().is_none_or(|kind| kind == "image/jpeg");
        if !is_named_jpeg {
            reply.notices.push("It is a JPEG, whatever its name says.".into());
        }
        return Ok(Some(path));
    }
    match (action, out, reply.path.clone()) {
        (Action::Table { format, .. }, Some(out), _) => table_file::save(reply, *format, out),
        (_, Some(out), Some(download)) => {
            fs::copy(&download, &out)
                .with_context(|| format!("{download} could not be copied to {}", out.display()))?;
            reply.notices.push(format!("Copied to {}", out.display()));
            Ok(Some(out))
        }
        (_, _, download) => Ok(download.map(PathBuf::from)),
    }
}

fn save_screenshot(context: &Context, image: &str, out: Option<PathBuf>) -> Result<PathBuf> {
    let folder = context.home.root.join("screenshots");
    let path = out.unwrap_or_else(|| folder.join(format!("{}.jpg", now_ms())));
    write_private(&path, BASE64_STANDARD.decode(image)?)
        .with_context(|| format!("the screenshot could not be written to {}", path.display()))?;
    let mut kept: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    kept.sort();
    kept.iter().rev().skip(KEPT_SCREENSHOTS).for_each(|old| drop(fs::remove_file(old)));
    Ok(path)
}
