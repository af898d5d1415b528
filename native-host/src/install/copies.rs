//! Tabwarden's own copies of its binary, so that nothing depends on the file that `install` was run from.
//!
//! Chrome starts the one in `versions/`, which is never written again. Agents start `bin/tabwarden`, whose path stays.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use protocol::VERSION;

use crate::home::{Home, binary_name, create_private_dir, own_binary};
use crate::util::{random_id, sha256_hex};

pub fn stable_path(home: &Home) -> PathBuf {
    home.bin().join(binary_name())
}

/// Where the copy of this very build is, or would be.
fn versioned_path(home: &Home) -> io::Result<PathBuf> {
    let digest = sha256_hex(fs::read(own_binary()?)?);
    Ok(home.versions().join(format!("{VERSION}-{}", &digest[..12])).join(binary_name()))
}

/// The version in the path of one of this home's copies.
pub fn version_of(home: &Home, program: &Path) -> Option<String> {
    let folder = program.strip_prefix(home.versions()).ok()?.parent()?.to_str()?;
    Some(folder.rsplit_once('-')?.0.to_owned())
}

/// Gives the versioned copy.
pub fn keep(home: &Home) -> Result<PathBuf> {
    let versioned = versioned_path(home).context("this program's own file can't be read")?;
    if !versioned.exists() {
        put_in_place(&versioned, |fresh| fs::copy(own_binary()?, fresh).map(drop))?;
    }
    put_in_place(&stable_path(home), |fresh| {
        fs::hard_link(&versioned, fresh).or_else(|_| fs::copy(&versioned, fresh).map(drop))
    })?;
    Ok(versioned)
}

/// So that whoever starts it meanwhile gets a whole program.
fn put_in_place(path: &Path, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    let [fresh, aside] = ["new", "old"].map(|extension| path.with_extension(format!("{}.{extension}", random_id())));
    let placed = path.parent().map_or(Ok(()), create_private_dir).and_then(|()| write(&fresh)).and_then(|()| {
        // Windows won't replace a program that is running, but lets it be renamed.
        fs::rename(&fresh, path).or_else(|_| fs::rename(path, &aside).and_then(|()| fs::rename(&fresh, path)))
    });
    // Renaming one link over another to the same file leaves both.
    let _ = fs::remove_file(&fresh);
    placed.with_context(|| format!("{} can't be written", path.display()))
}

/// One that is still running on Windows stays until the next time.
pub fn remove_all_but(home: &Home, kept: &[PathBuf]) {
    let entries = |folder| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    for folder in entries(home.versions()).filter(|folder| !kept.iter().any(|kept| kept.starts_with(folder))) {
        let _ = fs::remove_dir_all(folder);
    }
    for file in entries(home.bin()).filter(|file| !kept.contains(file)) {
        let _ = fs::remove_file(file);
    }
}
