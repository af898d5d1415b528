//! Adds a step to its tab's recent ones, for the owner, with how it ended.

use protocol::fleet::{PastStep, StepEnd};
use protocol::{Action, Code};

use crate::dispatch::entry::Entry;
use crate::run::{Audience, Run};
use crate::step::problem::Problem;
use crate::step::{Outcome, StepResult};

/// It is written when it is dropped, since a step that is cut off never gets to its end.
pub struct StepNote<'a> {
    run: &'a Run,
    entry: &'a Entry,
    end: StepEnd,
}

impl<'a> StepNote<'a> {
    pub fn new(run: &'a Run, entry: &'a Entry) -> Self {
        Self { run, entry, end: StepEnd::CutOff }
    }

    pub fn finish(mut self, result: &Outcome<StepResult>) {
        self.end = match result.as_ref().and_then(|step| step.outcome.as_ref()) {
            Ok(done) if done.is_altered() => StepEnd::Altered,
            Ok(_) | Err(Problem::HandedOff { .. }) => StepEnd::Done,
            Err(problem) => match problem.code() {
                Code::Denied => StepEnd::Refused,
                Code::Pending => StepEnd::Unanswered,
                Code::HumanControl | Code::Stopped | Code::SwitchedOff | Code::OutcomeUnknown => StepEnd::CutOff,
                _ => StepEnd::Failed,
            },
        };
    }
}

impl Drop for StepNote<'_> {
    fn drop(&mut self) {
        use Action::*;
        let (run, action) = (self.run, &self.run.call().action);
        let page = self.entry.entered_page();
        let Some(tab) = page.map(|page| page.tab().clone()).or_else(|| run.tab()) else { return };
        let had_tab = page.is_some() || (matches!(action, Handoff { .. }) && self.end == StepEnd::Done);
        if had_tab {
            tab.facts_mut().end_action();
        }
        let is_step = run.audience() == Audience::Agent
            && !matches!(action, Changes {} | Query { .. } | Code { .. } | Acquire { .. } | Release { .. } | Hold {});
        // A call that found the tab in other hands did nothing in it.
        if is_step && (had_tab || run.check_ownership().is_ok()) {
            let action = run.target().last_action(action, run.now_ms());
            tab.facts_mut().add_step(PastStep { agent: run.agent().to_owned(), action, end: self.end });
        }
    }
}
