//! The one hub of a `TABWARDEN_HOME`. It routes calls, names tabs, writes the database and starts managed
//! browsers. It decides nothing about who may touch a page.

mod admin;
mod browsers;
mod calls;
mod clients;
mod files;
mod managed;
mod panels;
mod profile;
mod requests;
mod routing;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::fs::{self, OpenOptions, TryLockError};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result};
use protocol::audit::Record;
use protocol::fleet::CommandOutput;
use protocol::settings::{AUDIT_DAYS, Settings};
use protocol::wire::{Greeting, Launch};
use protocol::{Reply, VERSION};
use tokio::io::BufReader;
use tokio::sync::{Mutex, Notify, oneshot};
use tokio::task::spawn_local;
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};

use self::profile::Profile;
use crate::framing::{self, Outbox};
use crate::home::{Home, open_private, write_private};
use crate::store::{self, Store};
use crate::{Outcome, extension, ipc, now_ms, random_id};

/// How long the hub stays with no browser and no client.
const IDLE: Duration = Duration::from_secs(60);
/// How long browsers and processes get to find a new hub, or to come back to this one.
const REJOIN: Duration = Duration::from_secs(3);
const PRUNE_EVERY: Duration = Duration::from_secs(6 * 3600);
const MAX_CONNECTIONS: usize = 512;
const MAX_LOG_BYTES: u64 = 1 << 20;
const LOCK_FILE: &str = "hub.lock";

type Reader = BufReader<tokio::io::ReadHalf<ipc::Stream>>;

pub struct Hub {
    home: Home,
    store: Store,
    profiles: RefCell<BTreeMap<String, Profile>>,
    /// The process of each connected client that has one.
    processes: RefCell<BTreeMap<u64, String>>,
    replies: RefCell<HashMap<String, oneshot::Sender<Reply>>>,
    command_results: RefCell<HashMap<u64, oneshot::Sender<Outcome<CommandOutput>>>>,
    /// Tab names that have been handed out, but whose tabs are not yet in a manifest.
    promised_names: RefCell<HashMap<String, Instant>>,
    /// The launch settings of the last client, for a browser that a panel starts.
    last_launch: RefCell<Launch>,
    /// Browsers start one at a time.
    launching: Mutex<()>,
    changed: Notify,
    fleet_changed: Notify,
    connections: Cell<usize>,
    serial: Cell<u64>,
    ending: Cell<bool>,
    /// A newer binary has called, and takes over as soon as it can.
    outdated: Cell<bool>,
}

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
    if fs::metadata(home.hub_log()).is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
        write_private(&home.hub_log(), "")?;
    }
    let hub = Hub::open(home)?;
    let listener = ipc::Listener::bind(&hub.home)
        .with_context(|| format!("{} can't be opened", ipc::address(&hub.home).display()))?;
    let _ = fs::remove_file(hub.home.quit_marker());
    spawn_local(hub.clone().publish_fleet());
    spawn_local(hub.clone().forget_absent_processes());
    tokio::select! {
        () = hub.accept(&listener) => {}
        () = hub.keep_house() => {}
        () = terminated() => {}
    }
    hub.ending.set(true);
    drop(listener);
    hub.stop_all_browsers().await;
    if hub.store.damaged.get() {
        store::set_aside(&hub.home)?;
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
    fn open(home: Home) -> Result<Rc<Self>> {
        let (store, stored) = Store::open(&home)?;
        let profiles = stored.into_iter().map(|stored| (stored.view.name.clone(), Profile::new(stored))).collect();
        if extension::version_in(&home.extension()).is_some_and(|installed| protocol::is_newer(VERSION, &installed)) {
            extension::write_to(&home.extension())?;
        }
        let hub = Rc::new(Self {
            home,
            store,
            profiles: RefCell::new(profiles),
            processes: RefCell::default(),
            replies: RefCell::default(),
            command_results: RefCell::default(),
            promised_names: RefCell::default(),
            last_launch: RefCell::new(crate::launcher::from_environment().unwrap_or_default()),
            launching: Mutex::default(),
            changed: Notify::new(),
            fleet_changed: Notify::new(),
            connections: Cell::new(0),
            serial: Cell::new(0),
            ending: Cell::new(false),
            outdated: Cell::new(false),
        });
        hub.adopt_profile_folders();
        Ok(hub)
    }

    async fn accept(self: &Rc<Self>, listener: &ipc::Listener) {
        loop {
            match listener.accept().await {
                Ok(stream) if self.connections.get() < MAX_CONNECTIONS => drop(spawn_local(self.clone().serve(stream))),
                _ => sleep(Duration::from_millis(20)).await,
            }
        }
    }

    async fn serve(self: Rc<Self>, stream: ipc::Stream) {
        let (reader, writer) = tokio::io::split(stream);
        let (mut reader, outbox) = (BufReader::new(reader), Outbox::new(writer));
        self.connections.update(|count| count + 1);
        match timeout(Duration::from_secs(10), framing::read_json(&mut reader)).await {
            Ok(Ok(Greeting::Relay { token })) => self.serve_browser(token, reader, outbox).await,
            Ok(Ok(Greeting::Client { version, launch, profile, process })) => {
                let client = clients::Client { id: self.next_serial(), launch, profile, process, outbox };
                self.serve_client(Rc::new(client), &version, reader).await;
            }
            _ => {}
        }
        self.connections.update(|count| count - 1);
        self.notify();
    }

    /// Does what is due between requests, and returns when the hub should end.
    async fn keep_house(self: &Rc<Self>) {
        let (mut busy_at, mut prune_at) = (Instant::now(), Instant::now());
        loop {
            let changed = self.changed.notified();
            if self.ending.get() || self.store.damaged.get() || self.may_retire() {
                // The reply to whoever asked is still on its way out.
                return sleep(Duration::from_millis(20)).await;
            }
            if Instant::now() >= prune_at {
                self.keep(self.store.prune(now_ms().saturating_sub(self.audit_retention_ms())));
                prune_at = Instant::now() + PRUNE_EVERY;
            }
            let busy =
                self.connections.get() > 0 || self.profiles.borrow().values().any(|profile| profile.browser.is_some());
            if !busy && busy_at.elapsed() >= IDLE {
                return;
            }
            let next = [self.close_idle_browsers(), Some(prune_at), (!busy).then_some(busy_at + IDLE)]
                .into_iter()
                .flatten()
                .min();
            tokio::select! { () = changed => {}, () = sleep_until(next.unwrap_or(prune_at)) => {} }
            busy_at = if busy { Instant::now() } else { busy_at };
        }
    }

    /// A restart would close managed browsers, which must not happen under the owner's hands.
    fn may_retire(&self) -> bool {
        let in_hand = |profile: &Profile| profile.browser.is_some() && profile.has_held_tab();
        self.outdated.get() && !self.profiles.borrow().values().any(in_hand)
    }

    /// The longest that any profile asks for.
    fn audit_retention_ms(&self) -> u64 {
        let profiles = self.profiles.borrow();
        let chosen = profiles.values().filter(|profile| AUDIT_DAYS.is_set(&profile.view.settings));
        let default = Settings::of(&Default::default(), true).audit_ms;
        chosen.map(|profile| self.settings_of(profile).audit_ms).max().unwrap_or(default)
    }

    fn next_serial(&self) -> u64 {
        self.serial.update(|serial| serial + 1);
        self.serial.get()
    }

    fn notify(&self) {
        self.changed.notify_waiters();
        self.fleet_changed.notify_one();
    }

    /// Waits until `check` gives something, or until the deadline.
    async fn until<T>(&self, deadline: Instant, check: impl Fn() -> Option<T>) -> Option<T> {
        loop {
            let changed = self.changed.notified();
            if let Some(value) = check() {
                return Some(value);
            }
            timeout_at(deadline, changed).await.ok()?;
        }
    }

    /// The result of a write that a request depends on.
    fn stored<T>(&self, result: Result<T>) -> Outcome<T> {
        result.map_err(|error| self.store.refusal(error)).inspect_err(|_| self.changed.notify_waiters())
    }

    /// A write that nobody waits for. Its failure is logged, and the state in memory stands.
    fn keep(&self, result: Result<()>) {
        let _ = self.stored(result);
    }

    fn record(&self, record: Record) -> Outcome<()> {
        let id = if record.id.is_empty() { random_id() } else { record.id.clone() };
        self.stored(self.store.append([Record { id, at_ms: now_ms(), ..record }]))
    }
}

/// Whether no hub holds this home's lock.
pub fn has_ended(home: &Home) -> bool {
    fs::File::open(home.root.join(LOCK_FILE)).map_or(true, |lock| lock.try_lock_shared().is_ok())
}
