//! Waits for the downloads that an action has set off.

use super::Page;
use crate::chrome::worker::FindHeldDownloads;
use crate::rules::settling::DOWNLOAD_MS;
use crate::step::StepResult;
use crate::step::notice::Notice;
use crate::tab::Tab;
use crate::tab::downloads::NAMING_MS;

const DOWNLOAD_POLL_MS: u64 = 1000;

impl Page {
    /// Until each that a link has asked for has begun.
    pub(super) async fn await_download_starts(&self, give_up_ms: u64) {
        let (commits, started_ms) = (self.tab.navigation().commits(), self.run.started_ms());
        // Chrome goes to the address of one that is redirected to another origin.
        let is_moving_on = |tab: &Tab| tab.activity().is_moving_on(commits);
        let have_begun = |tab: &Tab| !tab.downloads().is_one_due_since(started_ms) || is_moving_on(tab);
        self.wait_until(give_up_ms, have_begun).await;
    }

    pub(super) async fn await_download_ends(&self, give_up_ms: u64) {
        let have_ended = |tab: &Tab| !tab.downloads().is_one_running_since(self.run.started_ms());
        while !self.wait_until(give_up_ms.min(self.now_ms() + DOWNLOAD_POLL_MS), have_ended).await {
            let is_last = self.now_ms() >= give_up_ms;
            self.note_held_downloads(is_last).await;
            if is_last {
                break;
            }
        }
    }

    /// For the action's popups that have closed before they had a page. Says whether each was a download.
    pub async fn await_downloads_of_popups(&self) -> bool {
        let mut gone = self.tab.downloads().popups_since(self.run.started_ms());
        gone.retain(|id| self.run.tabs().all().iter().all(|tab| tab.id() != Some(*id)));
        if gone.is_empty() {
            return false;
        }
        let are_named = |tab: &Tab| !tab.downloads().is_one_due_from(&gone);
        let were_downloads = self.wait_until(self.run.time_limit(NAMING_MS), are_named).await;
        self.await_download_ends(self.run.time_limit(DOWNLOAD_MS)).await;
        were_downloads
    }

    /// Chrome sends no event for a download that it won't let end. An insecure one looks like one that is slow to end.
    async fn note_held_downloads(&self, is_last: bool) {
        let found = self.run.chrome().call(FindHeldDownloads {}).await.unwrap_or_default();
        for held in found.into_iter().filter(|held| is_last || !held.insecure) {
            let download = self.tab.downloads_mut().hold_back(&held.urls);
            if let Some((name, asked_ms)) = download {
                self.tab.add_notice(Notice::DownloadHeldBack { name, insecure: held.insecure, asked_ms });
            }
        }
    }

    /// For a flow, which has no agent to `wait` for its file.
    pub(super) async fn await_slow_downloads(&self, step: &mut StepResult, give_up_ms: u64) {
        if step.notices.iter().any(is_pending) {
            self.await_download_starts(give_up_ms).await;
            self.await_download_ends(give_up_ms).await;
            self.renew_pending_downloads(step);
        }
    }

    /// Whether one that the step has asked for has failed, or is kept from the agent.
    pub(super) fn has_lost_download(&self, step: &StepResult) -> bool {
        let is_loss = |notice: &Notice| match notice {
            Notice::DownloadFailed { asked_ms, .. } | Notice::DownloadHeldBack { asked_ms, .. } => {
                *asked_ms >= self.run.started_ms()
            }
            _ => matches!(notice, Notice::DownloadWithheld { .. }),
        };
        step.notices.iter().any(is_loss) || self.tab.has_notice(is_loss)
    }

    pub fn renew_pending_downloads(&self, step: &mut StepResult) {
        step.notices.retain(|notice| !is_pending(notice));
        step.notices.extend(self.pending_downloads());
    }

    pub(super) fn pending_downloads(&self) -> Vec<Notice> {
        let downloads = self.tab.downloads();
        let due = downloads.is_one_due_since(self.run.started_ms()).then_some(Notice::PendingDownloadStart);
        downloads.names().map(|name| Notice::PendingDownload { name: name.to_owned() }).chain(due).collect()
    }
}

fn is_pending(notice: &Notice) -> bool {
    matches!(notice, Notice::PendingDownload { .. } | Notice::PendingDownloadStart)
}
