//! What the hub knows, and how its tasks wait for that to change. The other files of the hub add methods to it.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use anyhow::Result;
use protocol::audit::Record;
use protocol::fleet::{CommandOutput, PanelRun, ProfileView, Stops, TabEntry};
use protocol::settings::{Policy, Settings};
use protocol::site::Site;
use protocol::wire::{Launch, ToBrowser};
use protocol::{Failure, Reply};
use tokio::sync::{Mutex, Notify, oneshot};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout_at};
use tracing::warn;

use super::journal::Journals;
use super::profile::{PANEL_PROFILE, Profile};
use crate::framing::Outbox;
use crate::home::Home;
use crate::store::Store;
use crate::util::{Outcome, now_ms, random_id};
use crate::{disk, environment, install};

/// A CLI or MCP process, for as long as it is connected.
pub struct ConnectedClient {
    pub id: u64,
    pub launch: Launch,
    /// Its `TABWARDEN_PROFILE`.
    pub profile: Option<String>,
    pub process: Option<String>,
    pub outbox: Outbox,
}

/// Where news of a call that a browser has is to go.
pub struct AwaitedReply {
    pub reply: oneshot::Sender<Reply>,
    pub client: Outbox,
}

pub struct Hub {
    pub(super) home: Home,
    pub(super) store: Store,
    pub(super) profiles: RefCell<BTreeMap<String, Profile>>,
    /// Those that bind every profile. One of the owner's may have more, which only its own panel can lift.
    pub(super) stops: RefCell<Stops>,
    /// The process of each connected client that has one.
    pub(super) processes: RefCell<BTreeMap<u64, String>>,
    pub(super) replies: RefCell<HashMap<String, AwaitedReply>>,
    pub(super) command_results: RefCell<HashMap<u64, oneshot::Sender<Outcome<CommandOutput>>>>,
    /// Tab names that have been handed out, but whose tabs are not yet in a manifest.
    pub(super) reserved_tab_names: RefCell<HashMap<String, Instant>>,
    /// The launch settings of the last client, for a browser that a panel starts.
    pub(super) last_launch: RefCell<Launch>,
    pub(super) journals: RefCell<Journals>,
    /// When each agent, in each process, last had a reply from each site.
    pub(super) visits: RefCell<HashMap<String, Instant>>,
    /// The last run of each flow that a panel has started.
    pub(super) panel_runs: RefCell<BTreeMap<String, PanelRun>>,
    /// Browsers start one at a time.
    pub(super) launching: Mutex<()>,
    pub(super) changed: Notify,
    pub(super) fleet_changed: Notify,
    pub(super) connections: Cell<usize>,
    /// Those of extensions.
    pub(super) running_requests: Cell<usize>,
    pub(super) serial: Cell<u64>,
    /// The hub has found the disk full, and has yet to store what it could not then.
    pub(super) disk_was_full: Cell<bool>,
    pub(super) last_full_disk: Cell<Option<Instant>>,
    pub(super) ending: Cell<bool>,
    /// A newer binary has called, and takes over as soon as it can.
    pub(super) outdated: Cell<bool>,
}

impl Hub {
    pub(super) fn open(home: Home) -> Result<Rc<Self>> {
        let (store, stored) = Store::open(&home)?;
        let stops = store.shared_stops(&stored)?;
        let profiles = stored.into_iter().map(|stored| (stored.view.name.clone(), Profile::new(stored))).collect();
        if let Err(error) = install::follow_upgrade(&home) {
            warn!("the installation could not be brought up to this version: {error:#}");
        }
        Ok(Rc::new(Self {
            home,
            store,
            profiles: RefCell::new(profiles),
            stops: RefCell::new(stops),
            processes: RefCell::default(),
            replies: RefCell::default(),
            command_results: RefCell::default(),
            reserved_tab_names: RefCell::default(),
            last_launch: RefCell::new(environment::launch().unwrap_or_default()),
            journals: RefCell::default(),
            visits: RefCell::default(),
            panel_runs: RefCell::default(),
            launching: Mutex::default(),
            changed: Notify::new(),
            fleet_changed: Notify::new(),
            connections: Cell::new(0),
            running_requests: Cell::new(0),
            serial: Cell::new(0),
            disk_was_full: Cell::new(false),
            last_full_disk: Cell::new(None),
            ending: Cell::new(false),
            outdated: Cell::new(false),
        }))
    }

    /// A restart would close managed browsers, which must not happen while the owner uses one.
    pub(super) fn may_retire(&self) -> bool {
        let is_in_use = |profile: &Profile| profile.browser.is_some() && profile.has_held_tab();
        self.outdated.get() && !self.profiles.borrow().values().any(is_in_use)
    }

    pub(super) fn next_serial(&self) -> u64 {
        self.serial.update(|serial| serial + 1);
        self.serial.get()
    }

    pub(super) fn notify(&self) {
        self.changed.notify_waiters();
        self.fleet_changed.notify_one();
    }

    /// Waits until the condition holds, and says whether it did before the deadline.
    pub(super) async fn wait_until(&self, deadline: Instant, holds: impl Fn() -> bool) -> bool {
        self.wait_for(deadline, || if holds() { Some(()) } else { None }).await.is_some()
    }

    /// Waits until `check` gives something, or until the deadline.
    pub(super) async fn wait_for<T>(&self, deadline: Instant, check: impl Fn() -> Option<T>) -> Option<T> {
        loop {
            let changed = self.changed.notified();
            if let Some(value) = check() {
                return Some(value);
            }
            timeout_at(deadline, changed).await.ok()?;
        }
    }

    /// A slow disk must not hold up the hub.
    pub(super) async fn on_thread<M: Send + 'static, T: Send + 'static>(
        &self,
        work: fn(&Home, &M) -> Outcome<T>,
        argument: M,
    ) -> Outcome<T> {
        let home = self.home.clone();
        spawn_blocking(move || work(&home, &argument)).await.map_err(|error| Failure::unavailable(error.to_string()))?
    }

    /// The result of a write that a request depends on.
    pub(super) fn write_or_refuse<T>(&self, result: Result<T>) -> Outcome<T> {
        result.map_err(|error| {
            let refusal = self.store.refusal(error);
            self.changed.notify_waiters();
            self.check_room(disk::FOR_RECORDS).err().unwrap_or(refusal)
        })
    }

    pub(super) fn check_room(&self, bytes: usize) -> Outcome<()> {
        disk::check_room(&self.home, bytes).inspect_err(|_| {
            self.disk_was_full.set(true);
            self.last_full_disk.set(Some(Instant::now()));
        })
    }

    /// A write that nobody waits for. Its failure is logged, and the state in memory stands.
    pub(super) fn write_or_log(&self, result: Result<()>) {
        let _ = self.write_or_refuse(result);
    }

    pub(super) fn record(&self, record: Record) -> Outcome<()> {
        let id = if record.id.is_empty() { random_id() } else { record.id.clone() };
        self.write_or_refuse(self.store.append([Record { id, at_ms: now_ms(), ..record }]))
    }

    /// Gives the owner's browsers the moment that they need to find a new hub, or to restart their worker.
    pub(super) async fn wait_for_owner_browsers(&self) {
        let awaited = || {
            let profiles = self.profiles.borrow();
            profiles
                .values()
                .filter(|profile| !profile.view.managed && profile.connection.is_none())
                .map(|profile| profile.expected_until)
                .max()
        };
        if let Some(deadline) = awaited() {
            self.wait_until(deadline, || awaited().is_none_or(|latest| latest < Instant::now())).await;
        }
    }

    pub(super) fn profile_where(&self, fits: impl Fn(&Profile) -> bool) -> Option<String> {
        self.profiles.borrow().values().find(|profile| fits(profile)).map(|profile| profile.view.name.clone())
    }

    pub(super) fn with_profile<T>(&self, name: &str, work: impl FnOnce(&mut Profile) -> T) -> Outcome<T> {
        let found = self.profiles.borrow_mut().get_mut(name).map(work);
        found.ok_or_else(|| {
            let known = self.profile_views().into_iter().map(|view| view.name).collect::<Vec<_>>().join(", ");
            let known =
                if known.is_empty() { "There are none yet".to_owned() } else { format!("The profiles are {known}") };
            Failure::bad_request(format!(
                "there is no profile {name}. {known}; `open` with `new`, or `tabwarden profile new`, makes one."
            ))
        })
    }

    pub(super) fn profile_views(&self) -> Vec<ProfileView> {
        self.profiles
            .borrow()
            .values()
            .filter(|profile| profile.view.name != PANEL_PROFILE)
            .map(Profile::current_view)
            .collect()
    }

    pub(super) fn policy_of(&self, profile: &Profile) -> Policy {
        let profiles = self.profiles.borrow();
        let owners = profiles.values().filter(|other| profile.view.managed && !other.view.managed);
        let binding = owners.map(|owners| owners.view.settings.clone()).collect();
        Policy { settings: profile.view.settings.clone(), grants: profile.view.grants.clone(), binding }
    }

    pub(super) fn is_switched_on(&self, name: &str) -> bool {
        self.profiles.borrow().get(name).is_some_and(|profile| self.settings_of(profile).enabled)
    }

    pub(super) fn settings_of(&self, profile: &Profile) -> Settings {
        Settings::of(&self.policy_of(profile), profile.view.managed)
    }

    /// Tells every running managed browser of a change in its own settings, or in the owner's.
    pub(super) fn push_policies(&self) {
        self.follow_insecure_hosts();
        for profile in self.profiles.borrow().values().filter(|profile| profile.view.managed) {
            profile.send(&ToBrowser::Policy { policy: self.policy_of(profile) });
        }
        self.notify();
    }

    /// As far as agents may know it.
    pub(super) fn site_of_tab(&self, name: &str) -> Option<String> {
        Some(Site::of(&self.find_tab(name)?.1.url.parse().ok()?)?.to_string())
    }

    /// The profile that has this tab, and the tab.
    pub(super) fn find_tab(&self, name: &str) -> Option<(String, TabEntry)> {
        let profiles = self.profiles.borrow();
        profiles.iter().find_map(|(profile, its)| {
            Some((profile.clone(), its.view.tabs.iter().find(|tab| tab.name == name)?.clone()))
        })
    }
}
