//! Starts Chrome for a managed profile.
//!
//! The extension is loaded over `--remote-debugging-pipe`, because branded Chrome ignores `--load-extension`.
//! Chrome quits when that pipe closes, so no browser outlives its hub.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use protocol::wire::Launch;
use protocol::{Code, Failure};
use serde_json::{Value, json};
use tokio::process::{Child, Command};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use crate::debugging_pipe::{self, CertificateError, Commands, Message};
use crate::home::{self, Home};
use crate::install::{browsers, host};
use crate::{environment, extension};

const LOAD_PATIENCE: Duration = Duration::from_secs(30);
const CLOSE_PATIENCE: Duration = Duration::from_secs(8);
const UNLOCK_PATIENCE: Duration = Duration::from_secs(5);
/// In a profile's folder: the build of the extension whose worker Chrome has cached.
const BUILD_STAMP: &str = "extension-build";

/// For a profile's window as for its headless browser: both must read the same cookies.
const PROFILE_FLAGS: &[&str] = &[
    "--no-first-run",
    "--no-default-browser-check",
    // Nobody is there to unlock a keyring, or macOS's keychain.
    "--password-store=basic",
    "--use-mock-keychain",
    // On Windows, an elevated Chrome, or Edge, would start itself anew, without the pipe.
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
    // Keeps the cookies that have no expiry.
    "--restore-last-session",
    "--hide-crash-restore-bubble",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];
const MANAGED_FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--enable-unsafe-extension-debugging",
    "--silent-debugger-extension-api",
    "--window-size=1280,943",
    "--screen-info={1920x1080}",
    "--mute-audio",
    "--enable-features=WebMCP",
    // With the first, tabs of one site may share a process, and one page's endless loop stops them all. The others
    // start a renderer for the address bar's suggestions, which nobody sees here.
    "--disable-features=ProcessPerSiteUpToMainFrameThreshold,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
];

fn variable<'a>(launch: &'a Launch, name: &str) -> Option<&'a String> {
    launch.env.iter().find(|(known, _)| known == name).map(|(_, value)| value)
}

pub fn has_display(launch: &Launch) -> bool {
    !cfg!(target_os = "linux") || variable(launch, "DISPLAY").or(variable(launch, "WAYLAND_DISPLAY")).is_some()
}

pub fn find_browser(launch: &Launch) -> Result<PathBuf> {
    let find = |name: &Path| which::which_in(name, variable(launch, "PATH"), ".").ok();
    match &launch.browser {
        Some(named) => {
            find(Path::new(named)).with_context(|| format!("TABWARDEN_BROWSER names {named}, which is not a program"))
        }
        None => (browsers::programs().iter().find_map(|program| find(program)))
            .context("no Chrome or Chromium was found; install one, or set TABWARDEN_BROWSER to its path"),
    }
}

/// The command for a profile's browser, without anything that automates it.
pub fn plain_command(home: &Home, profile: &str, launch: &Launch) -> Result<Command> {
    let dir = home.profiles().join(profile);
    // Only cookies are to be restored. Tabs come back through the gates, when they are used.
    let _ = fs::remove_dir_all(dir.join("Default/Sessions"));
    let mut command = Command::new(find_browser(launch)?);
    let mut flag = std::ffi::OsString::from("--user-data-dir=");
    flag.push(&dir);
    command.arg(flag).args(PROFILE_FLAGS).envs(launch.env.iter().cloned());
    #[cfg(unix)]
    if rustix::process::geteuid().is_root() {
        command.arg("--no-sandbox");
    }
    let log = home::open_private(&dir.join("browser.log"), OpenOptions::new().write(true).truncate(true))?;
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
    Ok(command)
}

/// Whatever else a damaged file has under that name gives way.
fn group_in<'a>(preferences: &'a mut Value, name: &str) -> &'a mut Value {
    if !preferences[name].is_object() {
        preferences[name] = json!({});
    }
    &mut preferences[name]
}

fn prepare_profile(dir: &Path) -> Result<()> {
    let path = dir.join("Default/Preferences");
    let mut preferences = fs::read(&path)
        .ok()
        .and_then(|text| serde_json::from_slice(&text).ok())
        .filter(Value::is_object)
        .unwrap_or(json!({}));
    preferences["download"] = json!({"default_directory": dir.join("Downloads"), "prompt_for_download": false});
    // Nothing that an agent types is kept, and no address is fetched before the gates have seen it.
    preferences["credentials_enable_service"] = json!(false);
    preferences["autofill"] = json!({"profile_enabled": false, "credit_card_enabled": false});
    group_in(&mut preferences, "net")["network_prediction_options"] = json!(2);
    group_in(group_in(&mut preferences, "profile"), "default_content_setting_values")["automatic_downloads"] = json!(1);
    // After a crash, Chrome would wait to be asked before it restored the session's cookies.
    preferences["profile"]["exit_type"] = json!("Normal");
    home::write_private(&path, preferences.to_string())?;
    // Chrome would go on running the worker that it cached from an older build of the extension.
    let stamp = dir.join(BUILD_STAMP);
    if fs::read_to_string(&stamp).ok().as_deref() != Some(&extension::fingerprint()) {
        let _ = fs::remove_dir_all(dir.join("Default/Service Worker"));
        home::write_private(&stamp, extension::fingerprint())?;
    }
    Ok(())
}

/// Chrome may have cached half of it, as on a full disk, so the next launch starts afresh.
pub fn distrust_cached_worker(home: &Home, profile: &str) {
    let _ = fs::remove_file(home.profiles().join(profile).join(BUILD_STAMP));
}

/// Says whether the profile's folder became free in time. The browser of a hub that died is slow to follow it.
/// Until then it writes there, and takes a new launch for a request to itself.
pub async fn await_unlocked(dir: &Path) -> bool {
    let unlocked = async {
        while is_locked(dir) {
            sleep(Duration::from_millis(25)).await;
        }
    };
    timeout(UNLOCK_PATIENCE, unlocked).await.is_ok()
}

pub async fn await_all_unlocked(home: &Home) -> bool {
    let folders = fs::read_dir(home.profiles()).into_iter().flatten().flatten();
    let waits = folders.map(async |folder| await_unlocked(&folder.path()).await);
    futures::future::join_all(waits).await.into_iter().all(|is_free| is_free)
}

pub fn still_locked(profile: &str) -> Failure {
    Code::Busy.because(format!(
        "a browser that the hub did not start still has {profile} open. Nothing was changed. Close it, and try again."
    ))
}

#[cfg(unix)]
fn is_locked(dir: &Path) -> bool {
    // A power cut leaves the lock, whose number may be another process's by now. The socket goes with the restart.
    if !dir.join("SingletonSocket").exists() {
        return false;
    }
    let lock = fs::read_link(dir.join("SingletonLock")).ok();
    let holder = lock.and_then(|lock| lock.to_str()?.rsplit('-').next()?.parse().ok());
    holder.and_then(rustix::process::Pid::from_raw).is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
}

#[cfg(windows)]
fn is_locked(dir: &Path) -> bool {
    dir.join("lockfile").exists()
}

#[cfg(unix)]
fn give_pipes(command: &mut Command, from_hub: io::PipeReader, to_hub: io::PipeWriter) -> Result<()> {
    use command_fds::{CommandFdExt, FdMapping};
    let mappings = vec![
        FdMapping { parent_fd: from_hub.into(), child_fd: 3 },
        FdMapping { parent_fd: to_hub.into(), child_fd: 4 },
    ];
    command.as_std_mut().fd_mappings(mappings)?;
    Ok(())
}

pub struct BrowserProcess {
    child: Child,
    commands: Rc<Commands>,
    messages: mpsc::Receiver<Message>,
    extension: PathBuf,
    log: PathBuf,
}

impl BrowserProcess {
    pub async fn start(home: &Home, profile: &str, launch: &Launch, token: &str) -> Result<Self> {
        let dir = home.profiles().join(profile);
        if launch.headed && !has_display(launch) {
            bail!("there is no display to show it on");
        }
        await_unlocked(&dir).await;
        prepare_profile(&dir)?;
        host::register_for_managed(&dir, &find_browser(launch)?)?;
        let extension = extension::for_managed(home)?;
        let mut command = plain_command(home, profile, launch)?;
        command.args(MANAGED_FLAGS);
        if !launch.headed {
            command.arg("--headless");
        }
        command.args(&launch.args);
        command.env("TABWARDEN_HOME", &home.root).env(environment::TOKEN_VARIABLE, token).kill_on_drop(true);
        let (from_hub, commands) = io::pipe()?;
        let (answers, to_hub) = io::pipe()?;
        #[cfg(unix)]
        give_pipes(&mut command, from_hub, to_hub)?;
        #[cfg(windows)]
        crate::windows::give_pipes(&mut command, &from_hub, &to_hub)?;
        let child = command
            .arg("about:blank")
            .spawn()
            .with_context(|| format!("{} did not run", command.as_std().get_program().display()))?;
        let (commands, messages) = debugging_pipe::open(commands, answers);
        Ok(Self { child, commands: Rc::new(commands), messages, extension, log: dir.join("browser.log") })
    }

    pub fn commands(&self) -> Rc<Commands> {
        self.commands.clone()
    }

    pub async fn load_extension(&mut self) -> Result<()> {
        self.commands.load_extension(&self.extension);
        match timeout(LOAD_PATIENCE, self.messages.recv()).await.context("it did not answer on its debugging pipe")? {
            Some(Message::ExtensionLoaded(Some(error))) => bail!("it would not load the extension: {error}"),
            Some(_) => Ok(()),
            None => {
                let status =
                    timeout(CLOSE_PATIENCE, self.child.wait()).await.context("it closed its debugging pipe")??;
                bail!("it ended at once ({status}): {}", home::last_line(&self.log))
            }
        }
    }

    /// Waits for the browser to end by itself, and meanwhile passes on its certificate errors.
    pub async fn ended(&mut self, on_certificate_error: impl Fn(CertificateError)) -> Result<()> {
        let status = loop {
            tokio::select! {
                status = self.child.wait() => break status?,
                Some(Message::CertificateError(error)) = self.messages.recv() => on_certificate_error(error),
            }
        };
        if status.success() { Ok(()) } else { Err(anyhow!("it died with {status}")) }
    }

    /// Asks it to quit, so that it writes its cookies, and kills it if it won't.
    pub async fn close(mut self) {
        self.commands.close_browser();
        if timeout(CLOSE_PATIENCE, self.child.wait()).await.is_err() {
            let _ = self.child.kill().await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damaged_preferences_are_mended_and_the_rest_kept() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("Default/Preferences");
        home::write_private(&path, r#"{"net": 1, "profile": {"name": "Work", "default_content_setting_values": []}}"#)
            .unwrap();
        prepare_profile(dir.path()).unwrap();
        let preferences: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        assert_eq!(preferences["net"]["network_prediction_options"], 2);
        assert_eq!(preferences["profile"]["name"], "Work");
    }
}
