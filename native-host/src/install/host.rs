//! Tells a browser how to start the native messaging host.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::browsers::KnownBrowser;
use crate::extension;
use crate::home::{Home, own_binary, write_private};

const HOST_NAME: &str = "com.tabwarden.host";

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

pub fn origin_of(extension_id: &str) -> String {
    format!("chrome-extension://{extension_id}/")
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

    pub fn read(&self) -> Option<Value> {
        serde_json::from_slice(&fs::read(&self.manifest).ok()?).ok()
    }

    pub fn write(&self, program: &Path, extension_ids: &[String]) -> Result<()> {
        let origins: Vec<_> = extension_ids.iter().map(|id| origin_of(id)).collect();
        let manifest = json!({"name": HOST_NAME, "description": "Tabwarden", "path": program, "type": "stdio", "allowed_origins": origins});
        write_private(&self.manifest, format!("{manifest:#}\n"))
            .with_context(|| format!("{} can't be written", self.manifest.display()))?;
        #[cfg(windows)]
        if let Some(key) = &self.registry {
            windows_registry::CURRENT_USER.create(key)?.set_string("", self.manifest.to_string_lossy())?;
        }
        Ok(())
    }

    pub fn remove(&self) -> Result<()> {
        #[cfg(windows)]
        if let Some(key) = &self.registry {
            let _ = windows_registry::CURRENT_USER.remove_tree(key);
        }
        Ok(fs::remove_file(&self.manifest)?)
    }
}

pub fn receipt(home: &Home) -> PathBuf {
    home.root.join("installed.json")
}

/// Everywhere that `install` has registered the host.
pub fn registrations(home: &Home) -> BTreeSet<Registration> {
    fs::read(receipt(home)).ok().and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default()
}

pub fn launcher_path(home: &Home) -> PathBuf {
    home.root.join(if cfg!(windows) { "host.bat" } else { "host.sh" })
}

/// Chrome passes on no settings, so this script carries `TABWARDEN_HOME` to the host.
pub fn launcher_script(home: &Home) -> Result<String> {
    let [root, binary] = [home.root.clone(), own_binary()?].map(|path| path.to_string_lossy().into_owned());
    if cfg!(windows) {
        let [root, binary] = [root, binary].map(|path| path.replace('%', "%%"));
        // One registry entry serves managed browsers too, which bring their own home.
        return Ok(format!(
            "@echo off\r\nchcp 65001 >nul\r\nif not defined TABWARDEN_TOKEN set \"TABWARDEN_HOME={root}\"\r\n\"{binary}\" host\r\n"
        ));
    }
    Ok(format!("#!/bin/sh\nTABWARDEN_HOME={} exec {} host\n", shell_words::quote(&root), shell_words::quote(&binary)))
}

pub fn write_launcher(home: &Home) -> Result<PathBuf> {
    let path = launcher_path(home);
    write_private(&path, launcher_script(home)?)?;
    #[cfg(unix)]
    fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(path)
}

pub fn register_for_managed(user_data: &Path) -> Result<()> {
    #[cfg_attr(unix, expect(unused_mut))]
    let mut registration = Registration::for_user_data(user_data);
    #[cfg(windows)]
    registration.registry.take_if(|key| {
        let registered = windows_registry::CURRENT_USER.open(&*key).and_then(|key| key.get_string(""));
        registered.is_ok_and(|manifest| Path::new(&manifest).exists())
    });
    registration.write(&own_binary()?, &[extension::id()])
}
