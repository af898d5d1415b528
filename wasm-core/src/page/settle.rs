//! Waits until what an action set off has arrived: navigations, requests, timers, transitions, popups, downloads.

use protocol::fleet::Confirmation;
use protocol::site::Site;
use protocol::{Code, counted};
use serde_json::json;

use super::reader::{Frame, Miss};
use super::session::{Navigation, Paused, Session, Stage};
use super::{Page, interception};
use crate::Outcome;
use crate::clock::race;
use crate::rules::gates::Place;
use crate::view::text::quoted;

const NAVIGATION_MS: u64 = 30_000;
/// How long Chrome may take to start a navigation that the page has asked for.
const NAVIGATION_START_MS: u64 = 500;
const PARSE_MS: u64 = 8000;
/// Pictures and ads may hold `load` back for long after the page is usable.
const LOAD_MS: u64 = 1500;
const REQUEST_MS: u64 = 3300;
const QUIET_MS: u64 = 1600;
/// The cap on all that follows an action, or the load of its page.
const SETTLE_MS: u64 = 6000;
const POPUP_MS: u64 = 1500;
const DOWNLOAD_MS: u64 = 5000;

impl Session {
    /// Whether something has happened that ends any wait.
    fn needs_attention(&self) -> bool {
        self.paused.is_some() || self.blocked.is_some() || self.dialog.is_some() || self.closed || !self.ready
    }

    pub fn is_parsed(&self) -> bool {
        self.stage >= Stage::Parsed
    }

    pub fn is_moving_on(&self, commits: u64) -> bool {
        self.navigation != Navigation::None || self.commits != commits || self.needs_attention()
    }
}

impl Page {
    /// Returns lines on what is still pending. `commits` is the count from before the action.
    pub async fn settle(&self, mut frame: Frame, mut commits: u64) -> Outcome<Vec<String>> {
        let mut give_up_ms = self.now_ms() + SETTLE_MS;
        let mut restless = None;
        for _ in 0..200 {
            self.see_navigation_through().await?;
            match self.obstacle() {
                Some(failure) if failure.code == Code::DialogOpen => return Ok(Vec::new()),
                Some(failure) => return Err(failure),
                None => {}
            }
            if self.tab.session.borrow().commits != commits {
                (commits, frame) = (self.tab.session.borrow().commits, Frame::default());
                self.wait_until(self.now_ms() + PARSE_MS, |session| {
                    session.is_parsed() || session.is_moving_on(commits)
                })
                .await;
                self.wait_until(self.now_ms() + LOAD_MS, |session| {
                    session.stage == Stage::Loaded || session.is_moving_on(commits)
                })
                .await;
                give_up_ms = (self.now_ms() + SETTLE_MS).min(self.run.last_moment_ms());
                continue;
            }
            let ended = self.tab.session.borrow().traffic.ended;
            let moved_on = async {
                self.tab.changed.when(|| self.tab.session.borrow().is_moving_on(commits)).await;
                Err(Miss::Gone)
            };
            match race(self.until_quiet(&frame, give_up_ms), moved_on).await {
                Ok(busy) => restless = busy,
                Err(Miss::Failed(failure)) if failure.code != Code::DialogOpen => return Err(failure),
                Err(Miss::Barred { .. }) => break,
                Err(_) => {
                    if !self.tab.session.borrow().ready {
                        // Chrome lets go just before it says that the tab has closed.
                        self.wait_until(self.now_ms() + 100, |session| session.closed).await;
                        self.obstacle().map_or(Ok(()), Err)?;
                        super::wiring::wake(&self.warden, &self.tab).await?;
                    }
                    continue;
                }
            }
            let latest_ms = self.tab.session.borrow().traffic.latest_start_ms();
            let until_ms = latest_ms.map_or(0, |began_ms| (began_ms + REQUEST_MS).min(give_up_ms));
            self.wait_until(until_ms, |session| session.traffic.ended != ended || session.is_moving_on(commits)).await;
            let session = self.tab.session.borrow();
            if !session.is_moving_on(commits) && (session.traffic.ended == ended || self.now_ms() >= give_up_ms) {
                break;
            }
        }
        self.await_popups_and_downloads().await?;
        Ok(self.pending(restless))
    }

    async fn until_quiet(&self, frame: &Frame, give_up_ms: u64) -> Result<Option<String>, Miss> {
        let limit_ms = json!(give_up_ms.saturating_sub(self.now_ms()).min(QUIET_MS));
        if frame.inner.is_some() {
            // The frame may have been replaced or removed by the action.
            let _ = self.try_ask::<Option<String>>(frame, "untilQuiet", limit_ms.clone()).await;
        }
        self.try_ask(&Frame::default(), "untilQuiet", limit_ms).await
    }

    /// Waits for a navigation to commit or fail, and gets it the owner's yes where it needs one.
    pub async fn see_navigation_through(&self) -> Outcome<()> {
        loop {
            let (blocked, paused) = {
                let mut session = self.tab.session.borrow_mut();
                (session.blocked.take(), session.paused.clone())
            };
            blocked.map_or(Ok(()), Err)?;
            if let Some(paused) = paused {
                self.clear_paused(paused).await?;
                continue;
            }
            let navigation = self.tab.session.borrow().navigation;
            let patience_ms = match navigation {
                Navigation::Requested if self.obstacle().is_none() => NAVIGATION_START_MS,
                Navigation::Started if self.obstacle().is_none() => NAVIGATION_MS,
                _ => return Ok(()),
            };
            let until_ms = (self.now_ms() + patience_ms).min(self.run.last_moment_ms());
            if self.wait_until(until_ms, |session| session.navigation != navigation || session.needs_attention()).await
            {
                continue;
            }
            if navigation == Navigation::Started {
                return Err(Code::Timeout
                    .because("the next page did not answer in time, and loading it was stopped. Try again later."));
            }
            self.tab.session.borrow_mut().navigation = Navigation::None;
        }
    }

    async fn clear_paused(&self, paused: Paused) -> Outcome<()> {
        self.run.clear(&paused.url, Place::Tab).await?;
        if paused.submits
            && let Some(site) = paused.url.parse().ok().as_ref().and_then(Site::of)
        {
            let name = self.run.record.borrow().name.clone().unwrap_or_default();
            let fingerprint =
                format!("{} {}", self.tab.session.borrow().commits, paused.url.split('?').next().unwrap_or_default());
            let control = Confirmation { tab: self.tab.name.clone(), upload: false, name, fingerprint };
            while !self.run.ask_owner(&site, Some(&control)).await? {}
            self.run.confirmed.set(true);
        }
        self.run.check()?;
        self.tab.session.borrow_mut().paused.take_if(|current| current.request == paused.request);
        interception::release(&self.warden, &self.tab, None, &paused.request, true);
        Ok(())
    }

    async fn await_popups_and_downloads(&self) -> Outcome<()> {
        let popups_are_in = |session: &Session| {
            session.popups_being_named == 0 && (session.popups_due == 0 || !session.popups.is_empty())
        };
        if !self
            .wait_until(self.now_ms() + POPUP_MS, |session| popups_are_in(session) || session.blocked.is_some())
            .await
        {
            self.tab.notice("The page tried to open a popup, which did not appear.");
        }
        let started_ms = self.run.started_ms;
        let downloads_are_in =
            |session: &Session| session.downloads.iter().all(|download| download.began_ms < started_ms);
        self.wait_until((self.now_ms() + DOWNLOAD_MS).min(self.run.last_moment_ms()), downloads_are_in).await;
        self.tab.session.borrow_mut().blocked.take().map_or(Ok(()), Err)
    }

    fn pending(&self, restless: Option<String>) -> Vec<String> {
        let session = self.tab.session.borrow();
        let mut lines = Vec::new();
        let requests = session.traffic.pending();
        if !requests.is_empty() {
            let some =
                requests.iter().take(3).map(|request| protocol::shorten(request, 120)).collect::<Vec<_>>().join(", ");
            lines.push(format!(
                "Still pending: {} ({some}). Use `wait` if you need the result.",
                counted(requests.len(), "request")
            ));
        }
        if !session.is_parsed() {
            lines.push("Still pending: the page is loading. Use `wait` if you need the rest.".into());
        }
        lines.extend(restless.map(|what| format!("Still pending: {what} in the page.")));
        let downloading = session.downloads.iter().map(|download| quoted(&download.name));
        lines.extend(
            downloading.map(|name| format!("Still pending: the download of {name}. A later reply gives its path.")),
        );
        lines
    }
}
