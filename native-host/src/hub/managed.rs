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

use super::Hub;
use super::profile::{PANEL_PROFILE, Profile};
use crate::{Outcome, launcher, random_id};

const CONNECT_PATIENCE: Duration = Duration::from_secs(30);
const STOP_PATIENCE: Duration = Duration::from_secs(20);
const FOR_EVER: Duration = Duration::from_secs(10 * 365 * 86_400);

pub struct Browser {
    /// Only a relay that this browser started knows it.
    token: String,
    /// Its extension has connected at least once.
    came_up: bool,
    stopping: bool,
}

impl Browser {
    pub fn admits(&self, token: &str) -> bool {
        self.token == token && !self.stopping
    }
}

impl Hub {
    /// Starts the browser unless it is already starting, and gives its link.
    pub(super) async fn start_browser(self: &Rc<Self>, name: &str, launch: &Launch, deadline: Instant) -> Outcome<u64> {
        let starting = || Code::Starting.because(format!("the browser of {name} is still starting. Repeat the call."));
        loop {
            // Whether it has come up before tells a launch that fails from a browser that is on its way out.
            let (link, browser) = self.with_profile(name, |profile| {
                (profile.link_id(), profile.browser.as_ref().map(|it| it.came_up || it.stopping))
            })?;
            if let Some(link) = link {
                return Ok(link);
            }
            if browser.is_none() {
                self.check_may_start(name)?;
                let token = random_id();
                self.with_profile(name, |profile| {
                    profile.browser = Some(Browser { token: token.clone(), came_up: false, stopping: false })
                })?;
                spawn_local(self.clone().supervise(name.to_owned(), launch.clone(), token));
                self.notify();
            }
            let settled = || {
                self.with_profile(name, |profile| profile.link.is_some() || profile.browser.is_none())
                    .unwrap_or(true)
                    .then_some(())
            };
            self.until(deadline, settled).await.ok_or_else(starting)?;
            if let Some(problem) =
                self.with_profile(name, |profile| profile.view.problem.clone().filter(|_| profile.link.is_none()))?
                && browser != Some(true)
            {
                return Err(Failure::unavailable(format!(
                    "the browser of {name} could not start: {problem}. Nothing is lost; `tabwarden doctor` may say more."
                )));
            }
        }
    }

    fn check_may_start(&self, name: &str) -> Outcome<()> {
        let profiles = self.profiles.borrow();
        let Some(profile) = profiles.get(name).filter(|_| name != PANEL_PROFILE) else { return Ok(()) };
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
        let ruling =
            profiles.get(DEFAULT_PROFILE).filter(|_| !MAX_BROWSERS.is_set(&profile.view.settings)).unwrap_or(profile);
        let is_running = |other: &&Profile| other.browser.is_some() && other.view.name != PANEL_PROFILE;
        let running: Vec<_> = profiles.values().filter(is_running).map(|other| other.view.name.as_str()).collect();
        if running.len() >= self.settings_of(ruling).max_browsers {
            let running = running.join(", ");
            return Err(Code::Full.because(format!("as many browsers run as `max-browsers` allows. Use one of {running}, or close one with `tabwarden profile stop NAME`.")));
        }
        Ok(())
    }

    async fn supervise(self: Rc<Self>, name: String, launch: Launch, token: String) {
        let problem = self.run_browser(&name, &launch, &token).await.err().map(|error| format!("{error:#}"));
        problem.iter().for_each(|problem| eprintln!("the browser of {name}: {problem}"));
        let _ = self.with_profile(&name, |profile| {
            (profile.browser, profile.link, profile.view.problem) = (None, None, problem);
            profile.view.tabs = profile.view.tabs.iter().map(TabEntry::saved).collect();
            profile.view.tabs.iter().for_each(|tab| self.keep(self.store.save_tab(&name, tab)));
        });
        self.notify();
    }

    async fn run_browser(&self, name: &str, launch: &Launch, token: &str) -> anyhow::Result<()> {
        let holds = |check: fn(&Profile) -> bool| {
            move || self.with_profile(name, |profile| check(profile)).unwrap_or(true).then_some(())
        };
        let stopping = holds(|profile| profile.browser.as_ref().is_none_or(|browser| browser.stopping));
        let turn = self.launching.lock().await;
        if stopping().is_some() {
            return Ok(());
        }
        let mut process = launcher::Process::start(&self.home, name, launch, token).await?;
        let watch = async {
            process.load_extension().await?;
            let linked = holds(|profile| profile.link.is_some());
            anyhow::ensure!(
                self.until(Instant::now() + CONNECT_PATIENCE, linked).await.is_some(),
                "its extension did not connect"
            );
            drop(turn);
            self.with_profile(name, |profile| {
                profile.used_at = Instant::now();
                profile.browser.iter_mut().for_each(|browser| browser.came_up = true);
            })?;
            self.share_watching(&self.watched_in(name));
            let lost = async {
                loop {
                    self.until(Instant::now() + FOR_EVER, holds(|profile| profile.link.is_none())).await;
                    if self.until(self.with_profile(name, |profile| profile.expected_until)?, linked).await.is_none() {
                        anyhow::bail!("its extension stopped working");
                    }
                }
            };
            tokio::select! { ended = process.ended() => ended, lost = lost => lost }
        };
        let result = tokio::select! { biased; _ = self.until(Instant::now() + FOR_EVER, stopping) => Ok(()), ended = watch => ended };
        process.close().await;
        result
    }

    fn ask_to_stop(profile: &mut Profile) {
        if let Some(browser) = &mut profile.browser {
            // Without its link, the browser can't report its tabs as closed on its way out.
            (browser.stopping, profile.link) = (true, None);
        }
    }

    pub(super) async fn stop_browser(&self, name: &str) {
        let _ = self.with_profile(name, Self::ask_to_stop);
        self.notify();
        let stopped = || self.with_profile(name, |profile| profile.browser.is_none()).unwrap_or(true).then_some(());
        self.until(Instant::now() + STOP_PATIENCE, stopped).await;
    }

    pub(super) async fn stop_all_browsers(&self) {
        let names: Vec<_> = self.profiles.borrow().keys().cloned().collect();
        futures::future::join_all(names.iter().map(|name| self.stop_browser(name))).await;
    }

    /// Closes the browsers that have gone unused for `close-minutes`, and says when the next one will have.
    pub(super) fn close_idle_browsers(&self) -> Option<Instant> {
        let closing_time = |profile: &Profile| {
            let watched = self.watched_in(&profile.view.name);
            let in_hand = profile.view.tabs.iter().any(|tab| tab.driver.is_owner() && watched.contains(&tab.name));
            (!in_hand).then(|| {
                (profile.view.name.clone(), profile.used_at + Duration::from_millis(self.settings_of(profile).close_ms))
            })
        };
        let is_idle = |profile: &&Profile| {
            profile.calls == 0
                && profile.view.name != PANEL_PROFILE
                && profile.browser.as_ref().is_some_and(|it| it.came_up && !it.stopping)
        };
        let times: Vec<_> = self.profiles.borrow().values().filter(is_idle).filter_map(closing_time).collect();
        let (due, later): (Vec<_>, Vec<_>) = times.into_iter().partition(|(_, at)| *at <= Instant::now());
        for (name, _) in due {
            let _ = self.with_profile(&name, Self::ask_to_stop);
            self.notify();
        }
        later.into_iter().map(|(_, at)| at).min()
    }
}
