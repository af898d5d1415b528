//! The flows that run under a pass. Each agent has at most one, whose steps must come whole and in order.

use std::collections::BTreeMap;

use protocol::flow::{FlowStep, Progress};
use protocol::hub_request::FlowStepFacts;
use serde::{Deserialize, Serialize};

use crate::step::passes::PassProblem;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FlowRuns {
    by_agent: BTreeMap<String, FlowRun>,
    last_seal: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct FlowRun {
    digest: String,
    values_digest: String,
    /// Its tabs have the same.
    seal: u64,
    /// `None` while a step runs. If that never ends, as when the worker dies, no other can follow.
    next: Option<usize>,
}

impl FlowRuns {
    /// Gives the run's seal. `approved` is the digest of the pass's text, and `tab` has the seal of the call's tab.
    pub fn begin_step(
        &mut self,
        agent: &str,
        (step, facts): (&FlowStep, FlowStepFacts),
        approved: &str,
        tab: Option<Option<u64>>,
    ) -> Result<u64, PassProblem> {
        let FlowStepFacts { digest, is_same, values_digest } = facts;
        if digest != approved {
            return Err(PassProblem::FlowEdited(step.name.clone()));
        }
        if is_same && step.number == 1 && tab.is_none() {
            self.last_seal += 1;
            self.by_agent.insert(agent.to_owned(), FlowRun { digest, values_digest, seal: self.last_seal, next: None });
            return Ok(self.last_seal);
        }
        let is_next = |run: &&mut FlowRun| {
            is_same
                && run.next == Some(step.number)
                && tab == Some(Some(run.seal))
                && (&run.digest, &run.values_digest) == (&digest, &values_digest)
        };
        let run = self.by_agent.get_mut(agent).filter(is_next).ok_or(PassProblem::OutOfOrder(step.name.clone()))?;
        run.next = None;
        Ok(run.seal)
    }

    /// A step that has done nothing may be tried again. After one that went wrong halfway, the run is over.
    pub fn end_step(&mut self, agent: &str, seal: u64, number: usize, progress: Progress, went_well: bool) {
        let Some(run) = self.by_agent.get_mut(agent).filter(|run| run.seal == seal) else { return };
        run.next = match progress {
            Progress::NotDone => Some(number),
            Progress::Done if went_well => Some(number + 1),
            Progress::Done | Progress::Unknown => None,
        };
    }

    pub fn forget(&mut self, agent: &str) {
        self.by_agent.remove(agent);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn begin(runs: &mut FlowRuns, number: usize, values: &str, tab: Option<Option<u64>>) -> Result<u64, PassProblem> {
        let step =
            FlowStep { name: "pay".into(), digest: String::new(), number, values: Default::default(), after: None };
        let facts = FlowStepFacts { digest: "text".into(), is_same: true, values_digest: values.into() };
        runs.begin_step("ann", (&step, facts), "text", tab)
    }

    #[test]
    fn no_step_is_skipped_repeated_or_given_other_values_or_another_tab() {
        let mut runs = FlowRuns::default();
        assert!(begin(&mut runs, 1, "a", Some(None)).is_err());
        let seal = begin(&mut runs, 1, "a", None).unwrap();
        let own = Some(Some(seal));
        assert!(begin(&mut runs, 2, "a", own).is_err(), "the first step still runs");
        runs.end_step("ann", seal, 1, Progress::Done, true);
        for (number, values, tab) in [(3, "a", own), (1, "a", own), (2, "b", own), (2, "a", Some(None)), (2, "a", None)]
        {
            assert!(begin(&mut runs, number, values, tab).is_err(), "{number} {values} {tab:?}");
        }
        begin(&mut runs, 2, "a", own).unwrap();
        runs.end_step("ann", seal, 2, Progress::NotDone, false);
        begin(&mut runs, 2, "a", own).unwrap();
        runs.end_step("ann", seal, 2, Progress::Done, false);
        assert!(begin(&mut runs, 2, "a", own).is_err() && begin(&mut runs, 3, "a", own).is_err());
    }
}
