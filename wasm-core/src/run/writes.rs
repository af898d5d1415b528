//! Waits for the owner's answer to a tab's held writes. `profile::writes` asks, and sends or stops them.

use protocol::Code;
use protocol::reply::OwnerWait;

use super::Run;
use crate::step::Outcome;
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::step::writes::{WriteNotice, WriteProblem};
use crate::tab::{Tab, holding};

/// How long a page is kept for the server's answer to what has just been sent.
const ANSWER_MS: u64 = 3000;

impl Run {
    pub async fn await_writes(&self, tab: &Tab) -> Outcome<()> {
        let (clock, last_moment_ms) = (self.chrome().clock(), self.last_moment_ms());
        let asked_about = || Some(tab.writes().held().iter().find(|held| held.was_asked)?.write.kind.site.clone());
        let is_over = || !tab.writes().is_holding();
        clock.before(last_moment_ms, tab.changed().when(|| is_over() || asked_about().is_some())).await;
        if let Some(site) = asked_about() {
            self.tell_of_wait(OwnerWait::Send { site });
        }
        if clock.before(last_moment_ms, tab.changed().when(is_over)).await.is_some() {
            return Ok(());
        }
        let labels = tab.writes().labels();
        holding::refuse_writes(tab, Code::Pending);
        Err(Problem::Write(WriteProblem::Unanswered(labels)))
    }

    /// For an agent that lets go of the tab. It fails if something of the agent's work has not reached its server.
    pub async fn finish_writes(&self, tab: &Tab) -> Outcome<()> {
        if tab.writes().is_holding() {
            self.await_writes(tab).await?;
        }
        let answered = tab.changed().when(|| !tab.writes().awaits_answers());
        self.chrome().clock().before(self.time_limit(ANSWER_MS), answered).await;
        tab.take_stopped_write().map_or(Ok(()), Err)
    }

    /// For an agent that leaves the page, which cancels what that had yet to send.
    pub fn drop_held_writes(&self, tab: &Tab) {
        let held = tab.writes().held().to_vec();
        if held.iter().any(|held| held.was_asked) {
            tab.add_notice(Notice::Write(WriteNotice::Dropped(tab.writes().labels())));
            self.access().consent_mut().withdraw_writes(tab.name());
        }
        held.iter().for_each(|held| holding::abort_write(tab, &held.request_id, Code::Pending));
    }
}
