//! Tells a browser how to start the native messaging host.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::browsers::{self, KnownBrowser};
use crate::extension;
use crate::home::{Home, runnable_binary, write_private};

pub const HOST_NAME: &str = "com.tabwarden.host";
const SCHEME: &str = "chrome-extension://";

/// Where one browser finds the host.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Registration {
    pub browser: String,
    pub manifest: PathBuf,
    /// On Windows, the key under `HKEY_CURRENT_USER` that names the manifest.
    pub registry: Option<String>,
}

fn manifest_in(user_data: &Path) -> PathBuf {
    user_data.join("NativeMessagingHosts").join(format!("{HOST_NAME}.json"))
}

fn registry_key(vendor: &str) -> Option<String> {
    cfg!(windows).then(|| format!(r"Software\{vendor}\NativeMessagingHosts\{HOST_NAME}"))
}

impl Registration {
    pub fn for_browser(home: &Home, browser: &KnownBrowser) -> Vec<Self> {
        let dirs = if cfg!(windows) { vec![home.root.clone()] } else { browser.host_dirs() };
        dirs.iter()
            .map(|dir| Self {
                browser: browser.name.into(),
                manifest: manifest_in(dir),
                registry: registry_key(browser.registry),
            })
            .collect()
    }

    pub fn for_user_data(dir: &Path) -> Self {
        // Every browser on Windows falls back on Chrome's key.
        Self {
            browser: dir.display().to_string(),
            manifest: manifest_in(dir),
            registry: registry_key(r"Google\Chrome"),
        }
    }

    fn read(&self) -> Option<Value> {
        serde_json::from_slice(&fs::read(&self.manifest).ok()?).ok()
    }

    /// What the browser would start.
    pub fn program(&self) -> Option<PathBuf> {
        self.read()?["path"].as_str().map(PathBuf::from)
    }

    /// Another home may have been installed over this one since.
    pub fn leads_to(&self, home: &Home) -> bool {
        let Some(program) = self.program() else { return false };
        program.starts_with(home.versions()) || program.parent() == Some(&home.root)
    }

    pub fn extension_ids(&self) -> Vec<String> {
        let origins: Vec<String> =
            self.read().and_then(|it| serde_json::from_value(it["allowed_origins"].clone()).ok()).unwrap_or_default();
        origins
            .iter()
            .filter_map(|origin| Some(origin.strip_prefix(SCHEME)?.trim_end_matches('/').to_owned()))
            .collect()
    }

    pub fn write(&self, program: &Path, extension_ids: &[String]) -> Result<()> {
        let origins: Vec<_> = extension_ids.iter().map(|id| format!("{SCHEME}{id}/")).collect();
        let manifest = json!({"name": HOST_NAME, "description": "Tabwarden", "path": program, "type": "stdio", "allowed_origins": origins});
        write_private(&self.manifest, format!("{manifest:#}\n"))
            .with_context(|| format!("{} can't be written", self.manifest.display()))?;
        #[cfg(windows)]
        if let Some(key) = &self.registry {
            windows_registry::CURRENT_USER.create(key)?.set_string("", self.manifest.to_string_lossy())?;
        }
        Ok(())
    }

    /// Whether the browser would come to this manifest. On Windows, another home may have taken the key since.
    pub fn is_found(&self) -> bool {
        self.registry.as_deref().is_none_or(|key| manifest_named_by(key).as_ref() == Some(&self.manifest))
    }

    pub fn remove(&self) -> Result<()> {
        #[cfg(windows)]
        if let Some(key) = self.registry.as_ref().filter(|_| self.is_found()) {
            windows_registry::CURRENT_USER.remove_tree(key)?;
        }
        // Browsers may share a manifest.
        if self.manifest.exists() {
            fs::remove_file(&self.manifest)?;
        }
        Ok(())
    }
}

#[cfg(windows)]
fn manifest_named_by(key: &str) -> Option<PathBuf> {
    windows_registry::CURRENT_USER.open(key).and_then(|key| key.get_string("")).ok().map(PathBuf::from)
}

#[cfg(unix)]
fn manifest_named_by(_: &str) -> Option<PathBuf> {
    None
}

/// Everywhere that `install` has registered the host.
pub fn registrations(home: &Home) -> BTreeSet<Registration> {
    fs::read(home.receipt()).ok().and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default()
}

/// Where the managed browser looks in the same place as the owner's does, a host that is there already serves both.
pub fn register_for_managed(user_data: &Path, browser: &Path) -> Result<()> {
    let (program, ids) = (runnable_binary()?, [extension::id()]);
    let works = |manifest: PathBuf| {
        let found = Registration { browser: String::new(), manifest, registry: None };
        found.program().is_some_and(|program| program.exists()) && found.extension_ids().contains(&ids[0])
    };
    let mut own = Registration::for_user_data(user_data);
    own.registry.take_if(|key| manifest_named_by(key).is_some_and(works));
    let shared = browsers::fixed_host_dir(browser).map(|dir| Registration::for_user_data(&dir));
    shared
        .filter(|shared| !works(shared.manifest.clone()))
        .into_iter()
        .chain([own])
        .try_for_each(|it| it.write(&program, &ids))
}
