//! Waits until what an action set off has arrived: navigations, requests, timers, transitions, popups, downloads.
//! `rules::settling` says for how long.

use super::Page;
use super::element::Frame;
use super::read_error::ReadError;
use super::seen_effects::SeenEffects;
use crate::chrome::clock::race;
use crate::chrome::reader::{FrameEffects, UntilQuiet};
use crate::rules::confirmation;
use crate::rules::gates::Place;
use crate::rules::settling::{
    DOWNLOAD_MS, LOAD_MS, LoadStage, MOST_ROUNDS, NavigationPhase, PARSE_MS, POPUP_MS, Settling,
};
use crate::step::Outcome;
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::tab::attachment::RESPONSE_MS;
use crate::tab::effects::HeldNavigation;
use crate::tab::{Tab, holding};

/// Chrome lets go of a tab just before it says that the tab has closed.
const CLOSING_MS: u64 = 100;

impl Page {
    /// Waits for a page that the agent has just come to, and gives what is still pending in it.
    pub async fn settle_on_arrival(&self) -> Outcome<Vec<Notice>> {
        let commits = self.tab.navigation().commits();
        let seen = Box::pin(self.settle(Frame::Main, commits, None)).await?;
        Ok([seen.notices(true), self.pending()].concat())
    }

    /// Waits until the document has been parsed, is on its way out, or it is `at_ms`.
    pub async fn await_parsing(&self, at_ms: u64) {
        self.await_stage(LoadStage::Parsed, at_ms).await;
    }

    /// `commits` is the count from before the action, which was in `frame` and may have `clicked` a ref.
    pub(super) async fn settle(&self, mut frame: Frame, commits: u64, clicked: Option<u32>) -> Outcome<SeenEffects> {
        let mut settling = Settling::new(commits, self.now_ms());
        let mut seen = SeenEffects::default();
        let mut method = UntilQuiet { limit_ms: 0, clicked, standing_messages: false };
        let mut writes_sent = self.tab.writes().sent_count();
        let mut has_awaited_downloads = false;
        for _ in 0..MOST_ROUNDS {
            self.await_navigation().await?;
            // The owner's time is not the page's.
            if std::mem::replace(&mut writes_sent, self.tab.writes().sent_count()) != writes_sent {
                settling.restart(self.now_ms(), self.run.last_moment_ms());
            }
            match self.tab.obstacle() {
                Some(Problem::DialogOpen(_)) => return Ok(SeenEffects::default()),
                Some(problem) => return Err(problem),
                None => {}
            }
            let before = self.tab.activity();
            if settling.follow_new_document(before) {
                frame = Frame::Main;
                seen.leave_document();
                // No view will show what the new page has to say, or a flow may come to expect it.
                method.standing_messages = self.run.call().quiet || self.tab.navigation().may_have_been_posted();
                self.await_load(&settling).await;
                settling.restart(self.now_ms(), self.run.last_moment_ms());
                continue;
            }
            method.limit_ms = settling.quiet_limit_ms(self.now_ms());
            match self.await_quiet(&frame, &settling, &method, &mut seen).await {
                Ok(()) if seen.is_interim() && method.limit_ms > 0 => continue,
                Ok(()) => {}
                Err(ReadError::Barred { .. }) => break,
                Err(ReadError::Failed(Problem::DialogOpen(_)) | ReadError::DocumentGone | ReadError::Refused(_)) => {
                    seen.assume_input_heard();
                    self.attach_unless_closed().await?;
                    continue;
                }
                Err(ReadError::Failed(problem)) => return Err(problem),
            }
            if self.tab.downloads().is_one_due_since(self.run.started_ms()) && !has_awaited_downloads {
                has_awaited_downloads = true;
                self.await_download_starts(self.run.time_limit(DOWNLOAD_MS)).await;
            }
            let until_ms = settling.requests_deadline_ms(self.tab.requests().youngest_ms());
            let has_writes = |tab: &Tab| tab.writes().is_holding() || tab.writes().sent_count() != writes_sent;
            let has_news = |tab: &Tab| {
                tab.requests().ended() != before.requests_ended
                    || settling.is_overtaken(tab.activity())
                    || has_writes(tab)
            };
            self.wait_until(until_ms, has_news).await;
            if !has_writes(&self.tab) && settling.is_settled(before, self.tab.activity(), self.now_ms()) {
                break;
            }
        }
        self.await_popups().await;
        self.await_download_ends(self.run.time_limit(DOWNLOAD_MS)).await;
        self.check_not_blocked()?;
        Ok(seen)
    }

    /// Waits for a navigation to commit or fail, and for the owner's yes where that or a write needs one.
    pub(super) async fn await_navigation(&self) -> Outcome<()> {
        loop {
            self.check_not_blocked()?;
            if self.tab.writes().is_holding() {
                Box::pin(self.run.await_writes(&self.tab)).await?;
                continue;
            }
            let held = self.tab.effects().held().cloned();
            if let Some(held) = held {
                Box::pin(self.get_permission_to_navigate(held)).await?;
                continue;
            }
            let phase = self.tab.navigation().phase();
            let (Some(patience_ms), None) = (phase.patience_ms(), self.tab.obstacle()) else { return Ok(()) };
            let has_news = |tab: &Tab| {
                tab.navigation().phase() != phase || tab.activity().interrupted || tab.writes().is_holding()
            };
            if self.wait_until(self.run.time_limit(patience_ms), has_news).await {
                continue;
            }
            // That wait ends by itself, with the call's last moment.
            if self.tab.effects().awaits_login() {
                self.wait_until(self.run.deadline_ms(), |tab| !tab.effects().awaits_login()).await;
                continue;
            }
            if phase == NavigationPhase::Started {
                return Err(Problem::NavigationTimedOut);
            }
            self.tab.navigation_mut().give_up();
        }
    }

    async fn get_permission_to_navigate(&self, held: HeldNavigation) -> Outcome<()> {
        // The owner may change a setting while they are asked, so everything is judged again after each answer.
        loop {
            self.run.get_permission_for(&held.url, Place::Tab).await?;
            if !(held.is_submission && self.run.must_confirm()) {
                break;
            }
            let name = self.run.target().element_name().unwrap_or_default();
            let commits = self.tab.navigation().commits();
            let asked = confirmation::of_navigation(self.tab.name(), commits, name, &self.tab.redact(&held.url));
            self.run.ask_to_confirm(&confirmation::site_of(held.url.real()), &asked).await?;
            self.run.mark_confirmed();
        }
        self.run.check()?;
        let write = held.write.filter(|_| self.run.settings().confirm_writes);
        holding::continue_held_navigation(&self.tab, held.request_id, write);
        self.run.access().refresh();
        Ok(())
    }

    async fn await_load(&self, settling: &Settling) {
        self.await_stage(LoadStage::Parsed, self.now_ms() + PARSE_MS).await;
        if !settling.is_overtaken(self.tab.activity()) {
            self.await_stage(LoadStage::Loaded, self.now_ms() + LOAD_MS).await;
        }
    }

    async fn await_stage(&self, stage: LoadStage, at_ms: u64) {
        let commits = self.tab.navigation().commits();
        self.wait_until(at_ms, |tab| tab.navigation().stage() >= stage || tab.activity().is_moving_on(commits)).await;
    }

    async fn await_quiet(
        &self,
        frame: &Frame,
        settling: &Settling,
        method: &UntilQuiet,
        seen: &mut SeenEffects,
    ) -> Result<(), ReadError> {
        seen.begin_round();
        let mut add = |mut report: FrameEffects| {
            report.copied.take().into_iter().for_each(|clip| self.keep_clip(clip));
            report.download_requests.drain(..).for_each(|request| self.tab.downloads_mut().add_request(request));
            seen.add(report);
        };
        let mut is_frame_gone = false;
        let quiet = async {
            if !frame.is_main() {
                match self.try_read(frame, method.clone()).await {
                    Ok(report) => add(report),
                    // The action may have replaced or removed the frame.
                    Err(_) => is_frame_gone = true,
                }
            }
            add(self.try_read(&Frame::Main, method.clone()).await?);
            Ok(())
        };
        let overtaken = async {
            self.tab.changed().when(|| settling.is_overtaken(self.tab.activity())).await;
            Err(ReadError::DocumentGone)
        };
        let ending = race(quiet, overtaken).await;
        if is_frame_gone {
            seen.assume_input_heard();
        }
        ending
    }

    async fn attach_unless_closed(&self) -> Outcome<()> {
        if self.tab.attachment().is_ready() {
            return Ok(());
        }
        self.wait_until(self.now_ms() + CLOSING_MS, |tab| tab.attachment().is_closed()).await;
        self.check_unobstructed()?;
        let attached = self.run.tabs().attach(&self.tab).await;
        // Word of the closing may have come only now.
        self.check_unobstructed()?;
        attached
    }

    async fn await_popups(&self) {
        let popups_are_in = |tab: &Tab| tab.effects().are_popups_in() || tab.effects().is_blocked();
        self.wait_until(self.now_ms() + POPUP_MS, popups_are_in).await;
        // One that has come is worth the wait for a slow hub to name it.
        let is_named = |tab: &Tab| popups_are_in(tab) || !tab.effects().is_naming_popup();
        self.wait_until(self.run.time_limit(RESPONSE_MS), is_named).await;
        if !popups_are_in(&self.tab) {
            self.tab.add_notice(Notice::PopupNeverCame);
        }
    }

    fn check_not_blocked(&self) -> Outcome<()> {
        self.tab.effects_mut().take_blocked().map_or(Ok(()), Err)
    }

    pub(super) fn pending(&self) -> Vec<Notice> {
        let mut notices = Vec::new();
        let requests = self.tab.requests().pending();
        if !requests.is_empty() {
            notices.push(Notice::PendingRequests(requests));
        }
        if !self.tab.activity().is_parsed() {
            notices.push(Notice::PendingLoad);
        }
        notices.extend(self.pending_downloads());
        notices
    }
}
