//! What the hub's journal gets of a step that has worked, so that it can become part of a flow.

use protocol::Action;
use protocol::flow::{Trace, Withheld};
use serde_json::Value;

use crate::rules::redaction::Unredacted;
use crate::run::Run;
use crate::step::StepResult;
use crate::step::done::Done;
use crate::step::problem::Problem;
use crate::view::address::remove_user_info;

const MOST_OPENERS: usize = 20;

pub fn of(run: &Run, step: &StepResult) -> Option<Trace> {
    let has_worked = matches!(step.outcome, Ok(_) | Err(Problem::HandedOff { .. } | Problem::NotFollowedBy { .. }));
    if !has_worked || run.was_in_sealed_tab() {
        return None;
    }
    let (target, ended_in) = (&step.target, step.tab.clone()?);
    let tab = target.tab.clone().unwrap_or_else(|| ended_in.clone());
    let (action, withheld) = without_secrets(run, step);
    let wrote = step.has_written;
    // What a page that was merely opened says is no answer to the step.
    let is_answer = wrote || step.moved_to.is_none();
    let message = step.messages.last().filter(|_| is_answer).or(step.new_text.as_ref().filter(|_| wrote));
    Some(Trace {
        action,
        targets: target.traced.clone(),
        withheld,
        began_at: target.began_at.clone(),
        ended_at: step.url.clone(),
        message: message.cloned(),
        has_failed_write: step.has_failed_write,
        frame_sites: target.frame_sites.clone(),
        first_tab: first_opener(run, &tab).or_else(|| first_opener(run, &ended_in)).unwrap_or_else(|| tab.clone()),
        tab,
        ended_in,
    })
}

/// `None` if the tab has closed.
fn first_opener(run: &Run, tab: &str) -> Option<String> {
    let openers = std::iter::successors(run.tabs().get(tab), |tab| run.tabs().get(tab.facts().opener()?));
    openers.take(MOST_OPENERS).last().map(|first| first.name().to_owned())
}

fn without_secrets(run: &Run, step: &StepResult) -> (Action, Option<Withheld>) {
    let mut action = run.call().action.clone();
    if let Action::Open { url, .. } = &mut action {
        remove_user_info(&mut url.0);
    }
    let is_masked = |text: &str| run.redact(&Unredacted::new(text)) != text;
    let has_secret = texts_in(&serde_json::json!(action)).into_iter().any(is_masked);
    let is_secret_field = step.target.element.as_ref().is_some_and(|element| element.is_secret());
    let by_owner = || (Action::Handoff { reason: run.call().action.verb().to_owned() }, Some(Withheld::Other));
    match action {
        Action::Type { target, text: Some(_), secret: None, submit, .. }
            if has_secret || is_secret_field || step.target.withheld.is_some() =>
        {
            let blank = Action::Type { target, text: None, secret: None, submit, append: false };
            (blank, Some(step.target.withheld.clone().unwrap_or(Withheld::Other)))
        }
        Action::Dialog { text: Some(_), .. } if step.target.withheld.is_some() => by_owner(),
        _ if has_secret || matches!(step.outcome, Ok(Done::PressedSecretly { .. })) => by_owner(),
        _ => (action, None),
    }
}

fn texts_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        // A password may be a word such as `click`.
        Value::Object(fields) => {
            fields.iter().filter(|(name, _)| *name != "do").flat_map(|(_, it)| texts_in(it)).collect()
        }
        _ => Vec::new(),
    }
}
