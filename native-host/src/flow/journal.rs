//! Chooses from an agent's journal: the steps to save, and those that it did by hand where a flow had stopped.

use std::collections::BTreeMap;

use protocol::flow::{JournalEntry, Trace};
use protocol::flow_request::Values;
use protocol::{Action, Failure};

use super::composing::is_worth_keeping;
use super::text::Flow;
use crate::util::Outcome;

/// Those in the tab and its popups: the `last` so many, or all since the last `open`. Without a tab, in the latest.
/// Also gives how many came before them.
pub fn steps_to_save(entries: &[JournalEntry], tab: Option<&str>, last: Option<u32>) -> Outcome<(Vec<Trace>, usize)> {
    let worked: Vec<_> = entries.iter().filter_map(trace_of).collect();
    let in_tab = worked.iter().rfind(|trace| tab.is_none_or(|tab| trace.tab == tab || trace.ended_in == tab));
    let first_tab = in_tab.map(|trace| &trace.first_tab);
    let own: Vec<_> = worked.iter().filter(|trace| Some(&trace.first_tab) == first_tab).collect();
    let end = own.iter().rposition(|trace| is_worth_keeping(trace, false) && !trace.action.has_result());
    let kept = own.iter().enumerate().filter(|(index, trace)| is_worth_keeping(trace, Some(*index) > end));
    let mut traces: Vec<Trace> = kept.map(|(_, trace)| (**trace).clone()).collect();
    traces.dedup_by(|later, earlier| later.action.is_output() && later.action == earlier.action);
    let start = match last {
        Some(last) => traces.len().saturating_sub(last as usize),
        None => traces.iter().rposition(|trace| matches!(trace.action, Action::Open { .. })).unwrap_or(0),
    };
    match traces.split_off(start) {
        none if none.is_empty() => Err(Failure::bad_request(
            "you have done no step there that a flow could repeat. Do the job, from `open` on, and then save it.",
        )),
        chosen => Ok((chosen, traces.len())),
    }
}

fn trace_of(entry: &JournalEntry) -> Option<&Trace> {
    match entry {
        JournalEntry::Worked { trace, .. } => Some(trace),
        JournalEntry::Missed { .. } => None,
    }
}

/// What the agent did in place of one step.
pub struct StandIn {
    pub traces: Vec<Trace>,
    /// Those of the run that had stopped.
    pub values: Values,
}

fn step_of(entry: &JournalEntry) -> Option<(&String, usize)> {
    match entry {
        JournalEntry::Worked { of_flow, .. } => of_flow.as_ref().map(|(name, number)| (name, *number)),
        JournalEntry::Missed { step } => Some((&step.name, step.number)),
    }
}

/// By the number of each step of this very text that has missed its target, in the last run that has any.
pub fn stand_ins(entries: &[JournalEntry], flow: &Flow) -> BTreeMap<usize, StandIn> {
    let (mut found, mut is_new_run) = (BTreeMap::new(), false);
    for (index, entry) in entries.iter().enumerate() {
        is_new_run |= step_of(entry) == Some((&flow.name, 1));
        let JournalEntry::Missed { step } = entry else { continue };
        if step.name != flow.name || step.digest != flow.digest {
            continue;
        }
        let Some(template) = flow.step(step.number) else { continue };
        let later = &entries[index + 1..];
        let count =
            later.iter().take_while(|entry| matches!(entry, JournalEntry::Worked { of_flow: None, .. })).count();
        let next = later.get(count);
        // What the agent did has only cleared the way, as by closing a banner.
        if matches!(next, Some(JournalEntry::Worked { .. }))
            && next.and_then(step_of) == Some((&step.name, step.number))
        {
            continue;
        }
        let has_gone_on = next.and_then(step_of) == Some((&step.name, step.number + 1));
        let by_hand =
            later[..count].iter().filter_map(trace_of).take_while(|trace| !matches!(trace.action, Action::Open { .. }));
        let is_same_verb = |trace: &Trace| trace.action.verb() == template.sample.action.verb();
        let mut traces: Vec<_> =
            by_hand.filter(|trace| is_same_verb(trace) || is_worth_keeping(trace, false)).cloned().collect();
        // Without `from`, nothing says where the agent's own job began.
        if !has_gone_on {
            traces.truncate(traces.iter().position(is_same_verb).map_or(0, |index| index + 1));
        }
        if !traces.is_empty() {
            if std::mem::take(&mut is_new_run) {
                found.clear();
            }
            found.insert(step.number, StandIn { traces, values: step.values.clone() });
        }
    }
    found
}
