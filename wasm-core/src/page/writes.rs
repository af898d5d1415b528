//! Waits for the owner's answer to the tab's held writes. `profile::writes` asks, and sends or stops them.

use protocol::Code;
use protocol::reply::OwnerWait;

use super::Page;
use crate::step::Outcome;
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::step::writes::{WriteNotice, WriteProblem};
use crate::tab::{Tab, holding};

impl Page {
    /// For an agent that leaves the page, which cancels what that had yet to send.
    pub(super) fn drop_held_writes(&self) {
        let held = self.tab.writes().held().to_vec();
        if held.iter().any(|held| held.was_asked) {
            self.tab.add_notice(Notice::Write(WriteNotice::Dropped(self.tab.writes().labels())));
            self.run.access().consent_mut().withdraw_writes(self.tab.name());
        }
        held.iter().for_each(|held| holding::abort_write(&self.tab, &held.request_id, Code::Pending));
    }

    pub(super) async fn await_writes(&self) -> Outcome<()> {
        let (tab, last_moment_ms) = (&self.tab, self.run.last_moment_ms());
        let asked_about =
            |tab: &Tab| Some(tab.writes().held().iter().find(|held| held.was_asked)?.write.kind.site.clone());
        self.wait_until(last_moment_ms, |tab| !tab.writes().is_holding() || asked_about(tab).is_some()).await;
        if let Some(site) = asked_about(tab) {
            self.run.tell_of_wait(OwnerWait::Send { site });
        }
        if self.wait_until(last_moment_ms, |tab| !tab.writes().is_holding()).await {
            return Ok(());
        }
        let labels = tab.writes().labels();
        holding::refuse_writes(tab, Code::Pending);
        Err(Problem::Write(WriteProblem::Unanswered(labels)))
    }
}
