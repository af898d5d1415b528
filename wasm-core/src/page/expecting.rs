//! Waits for what should follow a step.

use protocol::Action;
use protocol::expectation::{Expectation, address_fits};

use super::Page;
use super::locate::FLOW_PATIENCE_MS;
use crate::step::notice::Notice;
use crate::step::problem::{Problem, Unmet};
use crate::step::{Outcome, StepResult};
use crate::view::finding::Wanted;

const PATIENCE_MS: u64 = 15_000;
const POLL_MS: u64 = 100;

impl Page {
    /// Turns a step that has worked into a failure if its expectation is not met in time.
    pub async fn await_expected(&self, step: &mut StepResult) -> Outcome<()> {
        let (call, Ok(done)) = (self.run.call(), step.outcome.clone()) else { return Ok(()) };
        if call.flow.is_some() {
            self.await_slow_requests(step).await?;
            self.await_slow_downloads(step, self.run.time_limit(PATIENCE_MS)).await;
            if let Some(unmet) = self.first_mishap(step) {
                step.outcome = Err(Problem::NotFollowedBy { done: Box::new(done), unmet });
                return Ok(());
            }
        }
        let give_up_ms = self.run.time_limit(PATIENCE_MS);
        let mut has_waited = false;
        while let Some(unmet) = self.first_unmet(&call.expect, step).await? {
            if let Some(problem) = self.tab.take_stopped_write() {
                return Err(problem);
            }
            if self.now_ms() >= give_up_ms {
                step.outcome = Err(Problem::NotFollowedBy { done: Box::new(done), unmet });
                break;
            }
            self.clock().sleep(POLL_MS).await;
            has_waited = true;
        }
        if has_waited && step.outcome.is_ok() {
            step.notices.extend(self.settle_on_arrival().await?);
        }
        if has_waited && !call.quiet {
            self.show_changes(step, None, self.view().await?)?;
            step.unchanged = false;
        }
        Ok(())
    }

    /// What stops a flow although no line asks for it. A line's own expectation overrules a failed write.
    fn first_mishap(&self, step: &StepResult) -> Option<Unmet> {
        if self.has_lost_download(step) {
            return Some(Unmet::DownloadLost);
        }
        if !self.run.has_acted() || !self.run.call().expect.is_empty() {
            return None;
        }
        self.tab.caused().refused_write().map(|write| Unmet::WriteFailed(write.label))
    }

    /// An agent is told what is pending. A flow would go on, and read the rows of the last search.
    async fn await_slow_requests(&self, step: &mut StepResult) -> Outcome<()> {
        let is_pending = |notice: &Notice| matches!(notice, Notice::PendingRequests(_));
        let give_up_ms = self.run.time_limit(FLOW_PATIENCE_MS);
        if step.notices.iter().any(is_pending)
            && self.wait_until(give_up_ms, |tab| tab.requests().pending().is_empty()).await
        {
            step.notices.retain(|notice| !is_pending(notice));
            step.notices.extend(self.settle_on_arrival().await?);
        }
        Ok(())
    }

    async fn first_unmet(&self, expect: &Expectation, step: &StepResult) -> Outcome<Option<Unmet>> {
        if let Some(pattern) = &expect.url {
            let address = self.tab.facts().shown_url().to_owned();
            // `/orders/*` fits `/orders/new` too, where a form that was refused stays.
            let loads = matches!(self.run.call().action, Action::Open { .. } | Action::History { .. });
            let has_stayed = !loads && pattern.contains('*') && self.run.target().began_at.as_ref() == Some(&address);
            if has_stayed || !address_fits(&address, pattern) {
                return Ok(Some(Unmet::AddressUnlike { url: address, pattern: pattern.clone() }));
            }
        }
        let Some(text) = &expect.text else { return Ok(None) };
        if step.messages.iter().any(|message| message.to_lowercase().contains(&text.to_lowercase())) {
            return Ok(None);
        }
        let is_there = match self.peek(None).await {
            Err(Problem::Unresponsive | Problem::AwaitingNextPage | Problem::KeepsReloading) => false,
            view => Wanted::new(text).is_in(&view?.lines),
        };
        Ok(if is_there { None } else { Some(Unmet::TextAbsent(text.clone())) })
    }
}
