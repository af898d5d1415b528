//! Where state lives: `TABWARDEN_HOME`, private to the user.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

const BIN: &str = "bin";
const VERSIONS: &str = "versions";
const RECEIPT: &str = "installed.json";

#[derive(Clone, Debug)]
pub struct Home {
    pub root: PathBuf,
}

impl Home {
    pub fn find() -> Result<Self> {
        let given =
            std::env::var_os("TABWARDEN_HOME").filter(|path| !path.is_empty()).map(|path| absolute(Path::new(&path)));
        let root = given.or_else(root_around_binary).or_else(|| Some(dirs::data_local_dir()?.join("tabwarden")));
        Self::at(root.context("set TABWARDEN_HOME: this user has no data directory")?)
    }

    /// For the relay of the owner's browser, whose environment says nothing of Tabwarden.
    pub fn of_installed_copy() -> Result<Self> {
        root_around_binary().map_or_else(Self::find, Self::at)
    }

    fn at(root: PathBuf) -> Result<Self> {
        create_private_dir(&root).with_context(|| {
            format!("TABWARDEN_HOME ({}) can't be made; set it to a folder that you can write", root.display())
        })?;
        // Every spelling of the folder must lead to one hub.
        #[cfg(unix)]
        let root = root.canonicalize()?;
        // Chrome refuses a path that starts with `\\?\`, and some drives have no other.
        #[cfg(windows)]
        let root =
            dunce::canonicalize(&root).ok().filter(|real| !real.to_string_lossy().starts_with(r"\\?\")).unwrap_or(root);
        // Chrome is told of it in JSON.
        anyhow::ensure!(root.to_str().is_some(), "TABWARDEN_HOME ({}) must be valid Unicode", root.display());
        Ok(Self { root })
    }

    pub fn database(&self) -> PathBuf {
        self.root.join("tabwarden.db")
    }

    /// While this file exists, the database is known to be damaged.
    pub fn damage_marker(&self) -> PathBuf {
        self.root.join("damaged")
    }

    pub fn audit_head(&self) -> PathBuf {
        self.root.join("audit.head")
    }

    pub fn hub_log(&self) -> PathBuf {
        self.root.join("hub.log")
    }

    /// While this file exists, relays wait for a hub and don't start one.
    pub fn quit_marker(&self) -> PathBuf {
        self.root.join("quit")
    }

    /// The extension that the owner loads.
    pub fn extension(&self) -> PathBuf {
        self.root.join("extension")
    }

    pub fn bin(&self) -> PathBuf {
        self.root.join(BIN)
    }

    pub fn versions(&self) -> PathBuf {
        self.root.join(VERSIONS)
    }

    /// Where `install` has registered the host.
    pub fn receipt(&self) -> PathBuf {
        self.root.join(RECEIPT)
    }

    pub fn profiles(&self) -> PathBuf {
        self.root.join("profiles")
    }

    pub fn flows(&self) -> PathBuf {
        self.root.join("flows")
    }

    /// How far each unfinished run of a flow has got.
    pub fn flow_runs(&self) -> PathBuf {
        self.root.join("flow-runs")
    }

    pub fn downloads(&self, agent: &str) -> PathBuf {
        self.root.join("downloads").join(agent)
    }
}

/// The home that this binary is an installed copy in. Chrome and some agents pass on no variable that could name it.
fn root_around_binary() -> Option<PathBuf> {
    let binary = own_binary().ok()?;
    let folder =
        binary.ancestors().skip(1).take(2).find(|folder| folder.ends_with(BIN) || folder.ends_with(VERSIONS))?;
    folder.parent().filter(|root| root.join(RECEIPT).exists() && root.join(VERSIONS).is_dir()).map(Path::to_owned)
}

/// The path with `~` expanded, from the working directory.
pub fn absolute(path: &Path) -> PathBuf {
    let expanded = path.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
    expanded.unwrap_or_else(|| std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    options.create(true).open(path)
}

pub fn write_private(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    path.parent().map_or(Ok(()), create_private_dir)?;
    open_private(path, OpenOptions::new().write(true).truncate(true))?.write_all(content.as_ref())
}

/// This binary's path, even if a newer one has taken its place since it started.
pub fn own_binary() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    Ok(path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from).unwrap_or(path))
}

pub fn binary_name() -> String {
    format!("tabwarden{}", std::env::consts::EXE_SUFFIX)
}

/// What to start for more of Tabwarden: the installed copy, once this program's own file has been deleted.
pub fn runnable_binary() -> io::Result<PathBuf> {
    let own = own_binary()?;
    let installed = || Some(Home::find().ok()?.bin().join(binary_name())).filter(|path| path.exists());
    Ok(if own.exists() { own } else { installed().unwrap_or(own) })
}

/// The last line of a log that says something.
pub fn last_line(log: &Path) -> String {
    let text = String::from_utf8_lossy(&std::fs::read(log).unwrap_or_default()).into_owned();
    protocol::shorten(text.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it gave no reason"), 300)
}
