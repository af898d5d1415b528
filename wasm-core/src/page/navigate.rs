//! Takes a tab to another page, and brings back one that is saved, discarded, crashed or hung.

use protocol::action::Go;

use super::Page;
use super::input::Input;
use crate::chrome::cdp::commands::*;
use crate::chrome::clock::race;
use crate::chrome::error::ErrorKind;
use crate::chrome::method::{Cdp, Method, Permitted};
use crate::chrome::worker::{BLANK, ChromeTab, CloseTab, GetTab, NavigateTab};
use crate::rules::gates::{Permit, Place};
use crate::rules::redaction::Unredacted;
use crate::rules::settling::NavigationPhase;
use crate::run::Run;
use crate::step::done::{Arrival, Done};
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::step::{Outcome, StepResult};
use crate::tab::{Tab, debugger};

const DISMISSING_MS: u64 = 1500;
const BLANKING_MS: u64 = 3000;
const POPUP_LOAD_MS: u64 = 10_000;
const POLL_MS: u64 = 20;

impl Page {
    /// Makes the tab fit for a look or an action.
    pub async fn make_ready(&self) -> Outcome<()> {
        let tab = &self.tab;
        if tab.id().is_none() || tab.attachment().is_discarded() {
            Box::pin(self.restore()).await?;
        }
        self.check_unobstructed()?;
        self.run.tabs().attach(tab).await?;
        debugger::keep_frames_coming(tab);
        Ok(())
    }

    /// Goes to an address, from whatever state the tab is in, and waits for its page to commit.
    pub async fn go_to(&self, url: Unredacted) -> Outcome<Input<'_>> {
        let (tab, tabs) = (&self.tab, self.run.tabs());
        let repair = self.begin_unwatched().await?;
        repair.act()?;
        if tab.id().is_none() {
            if tab.facts().is_saved() {
                tabs.check_room(tab.facts().opened_by().unwrap_or_default())?;
            }
            tabs.open_page(repair.permit(), tab).await?;
        } else if !self.probe(repair.permit()).await {
            self.blank(repair.permit()).await?;
            tab.add_notice(Notice::HistoryLost);
        }
        tabs.attach(tab).await?;
        self.navigate(Navigate::as_link(url)).await
    }

    /// Ends a dialog or a load that stands in the way, and says whether the page answers.
    pub async fn unblock(&self) -> Outcome<bool> {
        let permit = self.run.commit(&self.admitted).await?;
        Ok(self.probe(&permit).await)
    }

    pub async fn go(&self, go: Go) -> Outcome<Input<'_>> {
        let offset = match go {
            Go::Reload => return Box::pin(self.reload()).await,
            Go::Back => -1,
            Go::Forward => 1,
        };
        let history = self.command(GetHistory {}).await?;
        let index = usize::try_from(history.current_index + offset).map_err(|_| Problem::NoHistory(go))?;
        let entry = history.entries.get(index).ok_or(Problem::NoHistory(go))?;
        // A page from the back-forward cache makes no request for the gates to see.
        self.run.note_address(&entry.url);
        self.run.get_permission_for(&entry.url, Place::Tab).await?;
        self.navigate(GoToEntry { entry_id: entry.id }).await
    }

    /// Waits for a popup's first page, which no debugger is attached to report.
    pub async fn await_first_page(run: &Run, tab: &Tab) {
        poll_tab(run, tab, POPUP_LOAD_MS, |found| found.loaded && !found.navigating).await;
    }

    /// The gates refuse a reload that posts, but can't see one that the site's service worker takes.
    async fn reload(&self) -> Outcome<Input<'_>> {
        let mut is_in_doubt = self.tab.navigation().may_have_been_posted();
        if is_in_doubt {
            is_in_doubt = self.command(GetHistory {}).await?.current().is_none_or(HistoryEntry::may_be_posted);
        }
        if !is_in_doubt {
            return self.navigate(Reload {}).await;
        }
        self.tab.fire(BypassServiceWorker { bypass: true });
        let reloaded = self.navigate(Reload {}).await;
        let bypass = self.tab.attachment().bypasses_workers();
        self.tab.fire(BypassServiceWorker { bypass });
        reloaded
    }

    async fn navigate(&self, command: impl Method<Receiver = Cdp>) -> Outcome<Input<'_>> {
        let input = self.begin_unwatched().await?;
        input.act()?;
        self.run.drop_held_writes(&self.tab);
        self.tab.navigation_mut().begin_by_agent();
        let refused = async {
            match self.tab.send(input.permitted(command)).await {
                Err(error) if error.kind == ErrorKind::InvalidArgument => {
                    Err(Problem::AddressRefused { why: error.message })
                }
                _ => std::future::pending().await,
            }
        };
        match race(self.await_navigation(), refused).await {
            // It is told once the new page has arrived.
            Err(problem @ Problem::Write(_)) if input.has_moved() => self.tab.effects_mut().block(problem),
            result => result?,
        }
        Ok(input)
    }

    async fn restore(&self) -> Outcome<()> {
        let tab = &self.tab;
        let url = tab.facts().real_url().clone();
        let input = self.go_to(url).await?;
        input.settle(input.stayed()).await?;
        tab.fire(input.permitted(ResetHistory {}));
        tab.facts_mut().set_starting(false);
        tab.navigation_mut().end_by_agent();
        self.run.forget_acts();
        tab.add_notice(Notice::TabRestored);
        Ok(())
    }

    async fn probe(&self, permit: &Permit) -> bool {
        let tab = &self.tab;
        if tab.effects().dialog().is_some() {
            tab.add_notice(Notice::DialogDismissed);
            tab.fire(Permitted::new(permit, AnswerDialog { accept: false, prompt_text: Unredacted::default() }));
            self.wait_until(self.now_ms() + DISMISSING_MS, |tab| tab.effects().dialog().is_none()).await;
        }
        if tab.facts().is_crashed() || tab.attachment().is_discarded() || tab.effects().has_prompt() {
            return false;
        }
        if tab.navigation().phase() == NavigationPhase::Started {
            tab.fire(Permitted::new(permit, StopLoading {}));
        }
        let answers = async { self.run.tabs().attach(tab).await.is_ok() && tab.send(GetFrameTree {}).await.is_ok() };
        // A page that is only slow must not be taken for a hung one, which loses its history.
        let patience_ms = tab.attachment().patience_ms();
        let answer = self.clock().within(patience_ms, answers).await;
        tab.attachment_mut().set_hung(answer.is_none());
        answer == Some(true)
    }

    /// A reload doesn't end an endless loop; leaving for a blank page does. If even that fails, the tab is replaced.
    async fn blank(&self, permit: &Permit) -> Outcome<()> {
        let tab = &self.tab;
        tab.facts_mut().set_starting(true);
        debugger::detach(tab);
        tab.fire_worker(|tab_id| Permitted::new(permit, NavigateTab { tab_id, url: Unredacted::new(BLANK) }));
        let blanked = poll_tab(&self.run, tab, BLANKING_MS, |found| found.url.real() == BLANK && found.loaded).await;
        tab.facts_mut().set_crashed(false);
        tab.effects_mut().set_has_prompt(false);
        if blanked {
            return Ok(());
        }
        if tab.facts().is_shared() {
            return Err(Problem::SharedTabStuck);
        }
        tab.fire_worker(|tab_id| CloseTab { tab_id });
        tab.facts_mut().set_id(None);
        self.run.tabs().open_page(permit, tab).await
    }
}

impl Input<'_> {
    /// Waits for the page that the agent's own navigation has led to, and shows all of it.
    pub async fn arrive(&self, how: Arrival) -> Outcome<StepResult> {
        let (run, tab) = (&self.page.run, &self.page.tab);
        let settled = self.settle(self.stayed()).await;
        let url = tab.navigation().url().clone();
        if tab.facts().is_starting() && url.real() != BLANK {
            // Back from a tab's first page leads nowhere, not to the blank one that it began with.
            tab.fire(self.permitted(ResetHistory {}));
        }
        run.tabs().learn_address(tab, &url, None);
        let done = if self.has_moved() { Done::Navigated { how, url: tab.redact(&url) } } else { self.stayed() };
        let step = match settled {
            Err(cause @ Problem::Write(_)) => {
                self.page.mark_seen();
                return Err(Problem::Blocked { done: Box::new(done), cause: Box::new(cause) });
            }
            settled => StepResult { outcome: Ok(done), moved_to: None, ..settled? },
        };
        self.page.mark_seen();
        if !run.call().quiet {
            tab.seen_by(run.agent()).view = None;
        }
        self.show(step).await
    }

    fn stayed(&self) -> Done {
        Done::Stayed { url: self.page.tab.redact(self.page.tab.navigation().url()) }
    }
}

async fn poll_tab(run: &Run, tab: &Tab, patience_ms: u64, holds: impl Fn(&ChromeTab) -> bool) -> bool {
    let give_up_ms = run.now_ms() + patience_ms;
    while run.now_ms() < give_up_ms {
        match tab.call_worker(|tab_id| GetTab { tab_id }).await {
            Ok(found) if holds(&found) => return true,
            Ok(_) => run.chrome().clock().sleep(POLL_MS).await,
            Err(_) => break,
        }
    }
    false
}
