//! The life of a managed profile's browser.

use std::rc::Rc;
use std::time::Duration;

use protocol::fleet::TabEntry;
use protocol::names::DEFAULT_PROFILE;
use protocol::settings::MAX_BROWSERS;
use protocol::wire::Launch;
use protocol::{Code, Failure};
use tokio::task::spawn_local;
use tokio::time::Instant;
use tracing::warn;

use super::profile::{ManagedBrowser, PANEL_PROFILE, Profile};
use super::state::Hub;
use crate::util::{Outcome, random_id};
use crate::{disk, launcher};

const CONNECT_PATIENCE: Duration = Duration::from_secs(30);
const STOP_PATIENCE: Duration = Duration::from_secs(20);
const FOR_EVER: Duration = Duration::from_secs(10 * 365 * 86_400);

impl Hub {
    /// The id of the profile's connection, after starting its browser if it is a managed one.
    pub(super) async fn connect_to_profile(
        self: &Rc<Self>,
        name: &str,
        launch: &Launch,
        deadline: Instant,
    ) -> Outcome<u64> {
        let connection = || self.with_profile(name, |profile| profile.connection_id()).ok().flatten();
        let (managed, expected_until) =
            self.with_profile(name, |profile| (profile.view.managed, profile.expected_until))?;
        match connection() {
            Some(id) => Ok(id),
            None if managed => self.start_browser(name, launch, deadline).await,
            None if !self.is_switched_on(name) => Err(Failure::switched_off()),
            None => self.wait_for(expected_until, connection).await.ok_or_else(|| closed_browser(name)),
        }
    }

    /// Waits until the condition holds or the profile is gone, and says whether that was before the deadline.
    async fn wait_for_profile(&self, name: &str, deadline: Instant, holds: fn(&Profile) -> bool) -> bool {
        self.wait_until(deadline, || self.profiles.borrow().get(name).is_none_or(holds)).await
    }

    /// Starts the browser unless it is already starting, and gives the id of its connection.
    async fn start_browser(self: &Rc<Self>, name: &str, launch: &Launch, deadline: Instant) -> Outcome<u64> {
        loop {
            if let Some(id) = self.with_profile(name, |profile| profile.connection_id())? {
                return Ok(id);
            }
            // The end of a browser that had come up, or was stopped, is no failure of this launch.
            let is_leaving = self
                .with_profile(name, |profile| profile.browser.as_ref().is_some_and(|it| it.came_up || it.stopping))?;
            if self.with_profile(name, |profile| profile.browser.is_none())? {
                self.check_may_start(name)?;
                self.check_room(disk::FOR_A_BROWSER)?;
                let token = random_id();
                let browser = ManagedBrowser {
                    token: token.clone(),
                    started_at: Instant::now(),
                    came_up: false,
                    stopping: false,
                    commands: None,
                    asks_about_certificates: false,
                };
                self.with_profile(name, |profile| profile.browser = Some(browser))?;
                spawn_local(self.clone().supervise(name.to_owned(), launch.clone(), token));
                self.notify();
            }
            if !self
                .wait_for_profile(name, deadline, |profile| profile.connection.is_some() || profile.browser.is_none())
                .await
            {
                return Err(
                    Code::Starting.because(format!("the browser of {name} is still starting. Repeat the call."))
                );
            }
            if !is_leaving
                && let (None, Some(problem)) =
                    self.with_profile(name, |profile| (profile.connection_id(), profile.view.problem.clone()))?
            {
                self.check_room(disk::FOR_RECORDS)?;
                return Err(Failure::unavailable(format!(
                    "the browser of {name} could not start: {problem}. Nothing is lost; `tabwarden doctor` may say more."
                )));
            }
        }
    }

    fn check_may_start(&self, name: &str) -> Outcome<()> {
        if name == PANEL_PROFILE {
            return Ok(());
        }
        let profiles = self.profiles.borrow();
        let Some(profile) = profiles.get(name) else { return Ok(()) };
        if !self.settings_of(profile).enabled {
            return Err(Failure::switched_off());
        }
        if profile.lent_to.is_some() {
            return Err(Code::HumanControl.because(format!(
                "the owner has {name} open to log in. Repeat the call once they close that window."
            )));
        }
        if self.ending.get() {
            return Err(Failure::unavailable("the hub is quitting. Repeat the call."));
        }
        let limited_by = match profiles.get(DEFAULT_PROFILE) {
            Some(default) if !MAX_BROWSERS.is_set(&profile.view.settings) => default,
            _ => profile,
        };
        let is_running = |other: &&Profile| other.browser.is_some() && other.view.name != PANEL_PROFILE;
        let running: Vec<_> = profiles.values().filter(is_running).map(|other| other.view.name.as_str()).collect();
        if running.len() >= self.settings_of(limited_by).max_browsers {
            let running = running.join(", ");
            return Err(Code::Full.because(format!("as many browsers run as `max-browsers` allows. Use one of {running}, or close one with `tabwarden profile stop NAME`.")));
        }
        Ok(())
    }

    async fn supervise(self: Rc<Self>, name: String, launch: Launch, token: String) {
        let problem = self.run_browser(&name, &launch, &token).await.err().map(|error| format!("{error:#}"));
        if let Some(problem) = &problem {
            warn!("the browser of {name}: {problem}");
        }
        let _ = self.with_profile(&name, |profile| {
            profile.browser = None;
            profile.connection = None;
            profile.view.problem = problem;
            profile.view.tabs = profile.view.tabs.iter().map(TabEntry::saved).collect();
            profile.view.tabs.iter().for_each(|tab| self.write_or_log(self.store.save_tab(&name, tab)));
        });
        self.notify();
    }

    async fn run_browser(&self, name: &str, launch: &Launch, token: &str) -> anyhow::Result<()> {
        let is_stopping = |profile: &Profile| profile.browser.as_ref().is_none_or(|browser| browser.stopping);
        let turn = self.launching.lock().await;
        if self.profiles.borrow().get(name).is_none_or(is_stopping) {
            return Ok(());
        }
        let mut process = launcher::BrowserProcess::start(&self.home, name, launch, token).await?;
        let watch = async {
            process.load_extension().await?;
            self.with_profile(name, |profile| {
                profile.browser.iter_mut().for_each(|browser| browser.commands = Some(process.commands()));
            })?;
            self.follow_insecure_hosts();
            let deadline = Instant::now() + CONNECT_PATIENCE;
            let connected = self.wait_for_profile(name, deadline, |profile| profile.connection.is_some()).await;
            if !connected {
                launcher::distrust_cached_worker(&self.home, name);
                anyhow::bail!("its extension did not connect");
            }
            drop(turn);
            self.with_profile(name, |profile| {
                profile.used_at = Instant::now();
                profile.browser.iter_mut().for_each(|browser| browser.came_up = true);
            })?;
            self.share_watching(&self.watched_in(name));
            let ended = process.ended(|error| self.pass_on_certificate_error(name, error));
            tokio::select! { ended = ended => ended, lost = self.watch_extension(name) => lost }
        };
        let result = tokio::select! {
            biased;
            _ = self.wait_for_profile(name, Instant::now() + FOR_EVER, is_stopping) => Ok(()),
            ended = watch => ended,
        };
        process.close().await;
        result
    }

    /// Ends only with an error, once the extension has gone and has not come back in time.
    async fn watch_extension(&self, name: &str) -> anyhow::Result<()> {
        loop {
            self.wait_for_profile(name, Instant::now() + FOR_EVER, |profile| profile.connection.is_none()).await;
            let deadline = self.with_profile(name, |profile| profile.expected_until)?;
            let is_back = self.wait_for_profile(name, deadline, |profile| profile.connection.is_some()).await;
            anyhow::ensure!(is_back, "its extension stopped working");
        }
    }

    pub(super) async fn stop_browser(&self, name: &str) {
        let _ = self.with_profile(name, Profile::begin_stop);
        self.notify();
        self.wait_for_profile(name, Instant::now() + STOP_PATIENCE, |profile| profile.browser.is_none()).await;
    }

    /// Refuses if a browser that this hub doesn't know of keeps the profile's folder.
    pub(super) async fn await_stray_browser(&self, name: &str) -> Outcome<()> {
        let is_known = || self.with_profile(name, |profile| profile.browser.is_some() || profile.lent_to.is_some());
        // An agent may start one during the wait.
        if is_known()? || launcher::await_unlocked(&self.home.profiles().join(name)).await || is_known()? {
            return Ok(());
        }
        Err(launcher::still_locked(name))
    }

    pub(super) async fn stop_all_browsers(&self) {
        let names: Vec<_> = self.profiles.borrow().keys().cloned().collect();
        futures::future::join_all(names.iter().map(|name| self.stop_browser(name))).await;
    }

    /// Closes the browsers that have gone unused for `close-minutes`, and says when the next one will have.
    pub(super) fn close_idle_browsers(&self) -> Option<Instant> {
        let idle: Vec<_> = self
            .profiles
            .borrow()
            .iter()
            .filter_map(|(name, profile)| Some((name.clone(), self.closing_time(profile)?)))
            .collect();
        let (due, later): (Vec<_>, Vec<_>) = idle.into_iter().partition(|(_, at)| *at <= Instant::now());
        for (name, _) in due {
            let _ = self.with_profile(&name, Profile::begin_stop);
            self.notify();
        }
        later.into_iter().map(|(_, at)| at).min()
    }

    /// `None` unless the profile's browser runs and nobody is using it.
    fn closing_time(&self, profile: &Profile) -> Option<Instant> {
        let is_running = profile.browser.as_ref().is_some_and(|it| it.came_up && !it.stopping);
        if !is_running || profile.calls > 0 || profile.view.name == PANEL_PROFILE {
            return None;
        }
        let watched = self.watched_in(&profile.view.name);
        if profile.view.tabs.iter().any(|tab| tab.driver.is_owner() && watched.contains(&tab.name)) {
            return None;
        }
        Some(profile.used_at + Duration::from_millis(self.settings_of(profile).close_ms))
    }
}

pub fn closed_browser(profile: &str) -> Failure {
    Failure::unavailable(format!(
        "the owner's Chrome ({profile}) is not connected. Ask the user to open it, or `open` with profile={DEFAULT_PROFILE} \
         for a separate browser without their logins. `tabwarden doctor` finds other causes."
    ))
}
