//! The extension that this binary carries.

use std::path::{Path, PathBuf};
use std::{fs, io};

use base64::prelude::*;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::home::{Home, write_private};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/extension_files.rs"));

fn manifest() -> Map<String, Value> {
    let manifest = FILES.iter().find(|(name, _)| *name == "manifest.json");
    manifest.and_then(|(_, content)| serde_json::from_slice(content).ok()).unwrap_or_default()
}

/// Chrome derives the id from the manifest's key: half of its SHA-256, with the letters a to p for digits.
pub fn id() -> String {
    let key = BASE64_STANDARD.decode(Value::from(manifest())["key"].as_str().unwrap_or_default()).unwrap_or_default();
    Sha256::digest(key)[..16]
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .map(|digit| char::from(b'a' + digit))
        .collect()
}

fn stale_files(dir: &Path) -> impl Iterator<Item = &(&'static str, &'static [u8])> {
    FILES.iter().filter(move |(name, content)| !fs::read(dir.join(name)).is_ok_and(|found| found == *content))
}

pub fn is_current(dir: &Path) -> bool {
    stale_files(dir).next().is_none()
}

pub fn write_to(dir: &Path) -> io::Result<()> {
    stale_files(dir).try_for_each(|(name, content)| write_private(&dir.join(name), content))
}

/// The Chrome Web Store assigns its own id, and knows Portuguese only by country.
pub fn write_for_store(dir: &Path) -> io::Result<()> {
    for (name, content) in FILES {
        let names = match name.strip_prefix("_locales/pt/") {
            Some(file) => vec![format!("_locales/pt_BR/{file}"), format!("_locales/pt_PT/{file}")],
            None => vec![name.to_string()],
        };
        names.iter().try_for_each(|name| write_private(&dir.join(name), content))?;
    }
    let mut manifest = manifest();
    manifest.shift_remove("key");
    write_private(&dir.join("manifest.json"), serde_json::to_vec_pretty(&manifest)?)
}

pub fn version_in(dir: &Path) -> Option<String> {
    let manifest: Value = serde_json::from_slice(&fs::read(dir.join("manifest.json")).ok()?).ok()?;
    manifest["version"].as_str().map(str::to_owned)
}

/// The copy that managed browsers load, apart from the owner's so that `uninstall` doesn't touch it.
pub fn for_managed(home: &Home) -> io::Result<PathBuf> {
    let dir = home.root.join("managed-extension");
    write_to(&dir).map(|()| dir)
}

/// Differs between any two builds of the extension.
pub fn fingerprint() -> String {
    let digest = FILES.iter().fold(Sha256::new(), |digest, (_, content)| digest.chain_update(content));
    BASE64_STANDARD.encode(digest.finalize())
}
