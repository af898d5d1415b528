//! The one hub of a `TABWARDEN_HOME`. It routes calls, names tabs, writes the database and starts managed
//! browsers. It decides nothing about who may touch a page.

mod admin;
mod audit_log;
mod binding;
mod calls;
mod certificates;
mod clients;
mod extensions;
mod files;
mod flow_files;
mod flow_replies;
mod full_disk;
mod journal;
mod managed;
mod panel_flows;
mod panels;
mod profile;
mod profile_changes;
mod reports;
mod requests;
mod routing;
mod secrets;
mod source_maps;
mod state;
mod tab_list;
#[cfg(test)]
mod tests;
mod viewers;

use std::fs::{self, OpenOptions, TryLockError};
use std::io::ErrorKind;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result};
use protocol::fleet::ProfileView;
use protocol::settings::{AUDIT_DAYS, Settings};
use protocol::wire::Greeting;
use tokio::io::{AsyncRead, AsyncWrite, BufReader};
use tokio::task::spawn_local;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tracing::warn;

use self::state::{ConnectedClient, Hub};
use crate::framing::{self, Outbox};
use crate::home::{Home, open_private};
use crate::util::now_ms;
use crate::{ipc, store};

/// How long the hub stays with no browser and no client.
const IDLE: Duration = Duration::from_secs(60);
const PRUNE_EVERY: Duration = Duration::from_secs(6 * 3600);
const MAX_CONNECTIONS: usize = 512;
const LOCK_FILE: &str = "hub.lock";

pub async fn run(home: Home) -> Result<()> {
    let lock = open_private(&home.root.join(LOCK_FILE), OpenOptions::new().write(true))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => return Ok(()),
        locked => locked.context("the hub's lock can't be taken")?,
    }
    // Held until the process ends: tasks that outlive this function keep the database open.
    std::mem::forget(lock);
    #[cfg(unix)]
    {
        // Apart from the terminal or browser that started it, and with files that only this user can read.
        let _ = rustix::process::setsid();
        rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077));
    }
    let hub = Hub::open(home)?;
    hub.adopt_profile_folders();
    let listener = ipc::Listener::bind(&hub.home)
        .with_context(|| format!("{} can't be opened", ipc::address(&hub.home).display()))?;
    let _ = fs::remove_file(hub.home.quit_marker());
    spawn_local(hub.clone().publish_fleet());
    spawn_local(hub.clone().forget_absent_processes());
    tokio::select! {
        () = hub.accept(&listener) => {}
        () = hub.run_housekeeping() => {}
        () = terminated() => {}
    }
    hub.ending.set(true);
    drop(listener);
    hub.stop_all_browsers().await;
    let _ = hub.resume_if_there_is_room();
    if hub.store.damaged.get() {
        store::mark_damaged(&hub.home)?;
    }
    Ok(())
}

async fn terminated() {
    #[cfg(unix)]
    if let Ok(mut signal) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        signal.recv().await;
        return;
    }
    std::future::pending().await
}

impl Hub {
    async fn accept(self: &Rc<Self>, listener: &ipc::Listener) {
        loop {
            match listener.accept().await {
                Ok(stream) if self.connections.get() < MAX_CONNECTIONS => {
                    spawn_local(self.clone().serve(stream));
                    continue;
                }
                Ok(_) => warn!("refused a connection, since {MAX_CONNECTIONS} are open"),
                Err(error) => warn!("refused a connection: {error}"),
            }
            sleep(Duration::from_millis(20)).await;
        }
    }

    async fn serve(self: Rc<Self>, stream: impl AsyncRead + AsyncWrite + Send + 'static) {
        let (reader, writer) = tokio::io::split(stream);
        let mut reader = BufReader::new(reader);
        let outbox = Outbox::new(writer, "a client or relay");
        self.connections.update(|count| count + 1);
        match timeout(Duration::from_secs(10), framing::read_json(&mut reader)).await {
            Ok(Ok(Greeting::Relay { token })) => self.serve_extension(token, reader, outbox).await,
            Ok(Ok(Greeting::Client { version, launch, profile, process })) => {
                let client = ConnectedClient { id: self.next_serial(), launch, profile, process, outbox };
                self.serve_client(Rc::new(client), &version, reader).await;
            }
            // Others connect only to see whether a hub runs.
            Ok(Err(error)) if error.kind() == ErrorKind::UnexpectedEof => {}
            Ok(Err(error)) => warn!("closed a connection whose greeting is unreadable: {error}"),
            Err(_) => warn!("closed a connection that sent no greeting"),
        }
        self.connections.update(|count| count - 1);
        self.notify();
    }

    /// Does what is due between requests, and returns when the hub should end.
    async fn run_housekeeping(self: &Rc<Self>) {
        let mut busy_at = Instant::now();
        let mut prune_at = Instant::now();
        loop {
            let changed = self.changed.notified();
            if self.ending.get() || self.store.damaged.get() || self.may_retire() {
                // The reply to whoever asked is still on its way out.
                return sleep(Duration::from_millis(20)).await;
            }
            if Instant::now() >= prune_at {
                self.write_or_log(self.store.prune(now_ms().saturating_sub(self.audit_retention_ms())));
                prune_at = Instant::now() + PRUNE_EVERY;
            }
            let busy =
                self.connections.get() > 0 || self.profiles.borrow().values().any(|profile| profile.browser.is_some());
            if !busy && busy_at.elapsed() >= IDLE {
                return;
            }
            let mut wake_at = prune_at;
            if let Some(closing_at) = self.close_idle_browsers() {
                wake_at = wake_at.min(closing_at);
            }
            if !busy {
                wake_at = wake_at.min(busy_at + IDLE);
            }
            tokio::select! { () = changed => {}, () = sleep_until(wake_at) => {} }
            if busy {
                busy_at = Instant::now();
            }
        }
    }

    /// The longest that any profile asks for. Until the owner's browser asks, its default counts, or an agent's own
    /// profile could shorten the owner's log.
    fn audit_retention_ms(&self) -> u64 {
        let profiles = self.profiles.borrow();
        let asks = |view: &ProfileView| AUDIT_DAYS.is_set(&view.settings);
        let has_owner_asked = profiles.values().any(|profile| !profile.view.managed && asks(&profile.view));
        let counts = |view: &ProfileView| asks(view) || (!view.managed && !has_owner_asked);
        let chosen = profiles.values().filter(|profile| counts(&profile.view));
        let default = Settings::of(&Default::default(), true).audit_ms;
        chosen.map(|profile| self.settings_of(profile).audit_ms).max().unwrap_or(default)
    }
}

/// Whether no hub holds this home's lock.
pub fn has_ended(home: &Home) -> bool {
    fs::File::open(home.root.join(LOCK_FILE)).map_or(true, |lock| lock.try_lock_shared().is_ok())
}
