//! Puts what an agent did by hand in the place of the steps that had missed their targets.

use protocol::admin::Journal;
use protocol::{Code, Failure};
use serde_json::Value;

use super::composing::Composer;
use super::journal::{self, StandIn};
use super::placeholders::{Slot, placeholder};
use super::text::Flow;
use crate::util::Outcome;
use crate::verb_syntax::{EXPECT_TEXT, EXPECT_URL, Written};

/// Gives the new flow, and the difference.
pub fn repair(flow: &Flow, journal: &Journal) -> Outcome<(Flow, Vec<String>)> {
    let ending = if flow.text.contains("\r\n") { "\r\n" } else { "\n" };
    let text = flow.text.replace("\r\n", "\n").replace('\r', "\n");
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    let mut difference = Vec::new();
    // From the end, so that the lines before stay where they are.
    for (number, StandIn { traces, values }) in journal::stand_ins(&journal.entries, flow).into_iter().rev() {
        let template = &flow.steps[number - 1];
        let mut by_hand = Composer::new(&traces, &values, &journal.secrets).lines(&traces)?;
        keep_what_holds(&template.written, &mut by_hand);
        let new: Vec<_> = by_hand.iter().map(Written::line).collect();
        if let Some((_, key)) =
            template.params.iter().find(|(_, key)| !new.iter().any(|line| line.contains(&placeholder(key))))
        {
            return Err(Failure::bad_request(format!(
                "what you did for step {number} lacks the value of {key}, so every run would do the same: {}. Nothing was changed. If the value was wrong, the flow needs no repair.",
                new.join("; ")
            )));
        }
        let old: Vec<_> = lines.splice(template.line - 1..template.last_line, new.clone()).collect();
        let changes = old.iter().map(|line| format!("- {line}")).chain(new.iter().map(|line| format!("+ {line}")));
        difference.splice(..0, [format!("Step {number}, on line {}:", template.line)].into_iter().chain(changes));
    }
    if difference.is_empty() {
        return Err(Code::NotFound.because(format!(
            "there is nothing to repair in {}. Where a run stops at a target, do that step by hand, and then call this.",
            flow.name
        )));
    }
    let repaired = Flow::parse(&flow.name, lines.join(ending) + ending);
    Ok((repaired.map_err(|why| Failure::bad_request(format!("{why} Nothing was changed.")))?, difference))
}

/// The old step keeps all but its targets, if the same verb has done it.
fn keep_what_holds(old: &Written, by_hand: &mut [Written]) {
    let tab = old.arguments.get("tab").cloned().unwrap_or_default();
    if let Some(last) = by_hand.last_mut() {
        let is_same_verb = last.verb.name == old.verb.name;
        for (name, value) in old.arguments.iter().filter(|(name, value)| *name != "tab" && !value.is_null()) {
            let is_expectation = [EXPECT_URL, EXPECT_TEXT].contains(&name.as_str());
            let is_target = Slot::of(&old.verb.name, name) == Slot::Target;
            // An option may have been renamed too.
            let stays = is_same_verb && !is_target && !is_expectation && name != "values";
            let is_unsaid =
                is_expectation && last.takes_expectations() && last.arguments.get(name).is_none_or(Value::is_null);
            if stays || is_unsaid {
                last.arguments.insert(name.clone(), value.clone());
            }
        }
    }
    if let Some(first) = by_hand.first_mut() {
        first.arguments.insert("tab".into(), tab);
    }
}
