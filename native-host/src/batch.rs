//! `batch`: each step is an ordinary call, so it meets every gate and is recorded on its own.

use protocol::action::Effect;
use protocol::catalog::{self, Step};
use protocol::{Action, Code, Failure, Reply, counted, parse_flag, shorten};
use serde_json::Value;
use tokio::time::Instant;

use crate::util::Outcome;

/// With the list of steps, a reply stays under 60,000 characters.
const REPLY_CHARS: usize = 59_000;
const LINE_CHARS: usize = 300;
/// A step isn't begun with less time than this left.
const LEAST_STEP_MS: u64 = 2000;

pub struct BatchStep {
    pub step: Step,
    /// It asks for its own view.
    view: bool,
}

impl BatchStep {
    /// Whether the step is there to show the page.
    fn is_look(&self) -> bool {
        self.step.action.effect() == Effect::Reads && !matches!(self.step.action, Action::Wait { .. })
    }

    fn shows_its_result(&self) -> bool {
        self.view || self.is_look() || matches!(self.step.action, Action::Eval { .. } | Action::Code { .. })
    }
}

pub fn parse_step(value: &Value) -> Outcome<BatchStep> {
    let mut arguments = value
        .as_object()
        .cloned()
        .ok_or_else(|| Failure::bad_request("a step is an object, such as {\"do\":\"snapshot\"}."))?;
    let verb = arguments.shift_remove("do").and_then(|verb| verb.as_str().map(|verb| verb.trim().to_lowercase()));
    let verb = verb.ok_or_else(|| Failure::bad_request("`do` must name the verb."))?;
    let view =
        arguments.shift_remove("view").is_some_and(|view| parse_flag(view.to_string().trim_matches('"')) == Some(true));
    let step = catalog::verb(&verb)?.parse_for_model(arguments)?;
    match step.action {
        Action::Batch { .. } => Err(Failure::bad_request("a batch can't hold another.")),
        _ => Ok(BatchStep { step, view }),
    }
}

/// One bad step refuses them all.
pub fn parse(steps: &[Value]) -> Outcome<Vec<BatchStep>> {
    let numbered = |index: usize, failure: Failure| {
        Failure::bad_request(format!("step {}: {} No step was run.", index + 1, failure.message))
    };
    steps.iter().enumerate().map(|(index, step)| parse_step(step).map_err(|failure| numbered(index, failure))).collect()
}

/// `call` runs a step, given whether to leave the page out of its reply, and its budget.
pub async fn run<Call: Future<Output = Reply>>(
    call: impl Fn(Step, bool, u64) -> Call,
    batch: &Step,
    steps: Vec<BatchStep>,
    budget_ms: u64,
) -> Reply {
    let started = Instant::now();
    let left_ms = || budget_ms.saturating_sub(started.elapsed().as_millis() as u64);
    let total = steps.len();
    let mut replies = Vec::new();
    let mut tab = batch.tab.clone();
    // The page may have changed since a reply last showed it.
    let mut has_unseen_changes = false;
    for (index, planned) in steps.into_iter().enumerate() {
        if left_ms() < LEAST_STEP_MS {
            replies
                .push(Code::Timeout.because("the batch ran out of time before this step. Send the rest again.").into());
            break;
        }
        let is_look = planned.is_look();
        let quiet = !planned.shows_its_result() && index + 1 < total;
        let step = planned.step;
        let effect = step.action.effect();
        let uses_batch_tab = step.tab.is_none() && tab.is_some();
        let closes = matches!(step.action, Action::Close {});
        let step = Step { tab: step.tab.or(tab.clone()), agent: step.agent.or(batch.agent.clone()), ..step };

        let reply = call(step, quiet, left_ms()).await;
        let failed = reply.code.is_some();
        // The batch follows its agent into a new tab or a popup.
        if uses_batch_tab {
            tab = if closes { None } else { reply.tab.clone() };
        }
        if effect == Effect::Arranges || reply.view.is_some() {
            has_unseen_changes = false;
        } else if quiet {
            has_unseen_changes = true;
        } else if !is_look && !failed {
            // It was free to show changes, so there are none.
            has_unseen_changes = false;
        }
        replies.push(reply);
        if failed {
            break;
        }
    }
    if has_unseen_changes && let Some(last) = replies.last_mut() {
        let look = Step { action: Action::Changes {}, tab: last.tab.clone().or(tab), agent: batch.agent.clone() };
        last.view = call(look, false, left_ms().max(LEAST_STEP_MS / 2)).await.view;
    }
    summarize(replies, total)
}

fn summarize(mut replies: Vec<Reply>, total: usize) -> Reply {
    let count = replies.len();
    let view = replies.last_mut().and_then(|last| last.view.take());
    let last = replies.last().cloned().unwrap_or_default();
    let headline = match last.code {
        None => format!("ran {}", counted(total, "step")),
        Some(_) => format!("step {count} of {total} failed, after {} ran: {}", count - 1, last.headline),
    };
    let lines = replies.iter().enumerate().map(|(index, reply)| {
        let text = [reply.first_line()].into_iter().chain(reply.notices.iter().cloned()).collect::<Vec<_>>().join(" ");
        format!("{}. {}", index + 1, shorten(&text, if index + 1 == count { 10 * LINE_CHARS } else { LINE_CHARS }))
    });
    let lines: Vec<_> = lines.collect();
    let used =
        headline.len() + view.as_ref().map_or(0, String::len) + lines.iter().map(|line| line.len() + 40).sum::<usize>();
    let mut room = REPLY_CHARS.checked_sub(used);
    let mut notices = Vec::new();
    // From the last step back, so that the earliest views are the ones dropped.
    for (line, reply) in lines.into_iter().zip(&replies).rev() {
        if let Some(view) = &reply.view {
            room = room.and_then(|room| room.checked_sub(view.len() + 1));
            notices.push(if room.is_some() { view.clone() } else { "(its view is dropped for length)".into() });
        }
        notices.push(line);
    }
    notices.reverse();
    let image = replies.into_iter().rev().find_map(|reply| reply.image);
    Reply { headline, notices, view, image, ..last }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use futures::FutureExt;
    use serde_json::json;

    use super::*;

    /// Runs the steps on the tab `a`. Gives the reply, and each call as `verb tab`, followed by `quiet` if it was.
    fn play(steps: Value, budget_ms: u64, answer: impl Fn(&Action, Reply) -> Reply) -> (Reply, Vec<String>) {
        let calls = RefCell::new(Vec::new());
        let call = |step: Step, quiet: bool, _| {
            let verb = if step.action == (Action::Changes {}) { "changes" } else { step.action.verb() };
            let tab = step.tab.as_deref().unwrap_or("-");
            calls.borrow_mut().push(format!("{verb} {tab}{}", if quiet { " quiet" } else { "" }));
            let view = if quiet { None } else { Some(format!("<{verb}>")) };
            std::future::ready(answer(&step.action, Reply { tab: step.tab, view, ..Reply::saying(verb) }))
        };
        let batch = Step { tab: Some("a".into()), ..Action::Tabs {}.into() };
        let reply = run(call, &batch, parse(steps.as_array().unwrap()).unwrap(), budget_ms).now_or_never().unwrap();
        (reply, calls.take())
    }

    fn click() -> Value {
        json!({"do": "click", "target": "e1"})
    }

    fn hover() -> Value {
        json!({"do": "hover", "target": "e1"})
    }

    #[test]
    fn only_looks_asked_views_and_the_last_step_show_the_page() {
        let steps = json!([click(), {"do": "read"}, {"do": "hover", "target": "e1", "view": "yes"}, click()]);
        let (reply, calls) = play(steps, 60_000, |_, reply| reply);
        assert_eq!(calls, ["click a quiet", "read a", "hover a", "click a"]);
        assert_eq!(
            reply.text(),
            "a: ran 4 steps\n1. a: click\n2. a: read\n<read>\n3. a: hover\n<hover>\n4. a: click\n<click>"
        );
    }

    #[test]
    fn the_first_failure_ends_it_and_shows_what_the_earlier_steps_did() {
        let (reply, calls) = play(json!([click(), hover(), click()]), 60_000, |action, reply| match action {
            Action::Hover { .. } => Reply { tab: reply.tab, ..Code::Covered.because("it is covered").into() },
            _ => reply,
        });
        assert_eq!(calls, ["click a quiet", "hover a quiet", "changes a"]);
        assert_eq!(reply.first_line(), "covered: step 2 of 3 failed, after 1 ran: it is covered");
        assert_eq!(reply.view.as_deref(), Some("<changes>"));
    }

    #[test]
    fn a_last_step_without_a_view_is_followed_by_one_only_if_it_was_a_look() {
        let calls = |last| play(json!([click(), last]), 60_000, |_, reply| Reply { view: None, ..reply }).1;
        assert_eq!(calls(json!({"do": "screenshot"})), ["click a quiet", "screenshot a", "changes a"]);
        assert_eq!(calls(click()), ["click a quiet", "click a"]);
        assert_eq!(calls(json!({"do": "release"})), ["click a quiet", "release a"]);
    }

    #[test]
    fn it_follows_its_agent_into_a_popup_and_out_of_a_closed_tab() {
        let steps = json!([click(), {"do": "read", "tab": "other"}, hover(), {"do": "close"}, {"do": "read"}]);
        let (_, calls) = play(steps, 60_000, |action, reply| match action {
            Action::Click { .. } => Reply { tab: Some("popup".into()), ..reply },
            _ => reply,
        });
        assert_eq!(calls, ["click a quiet", "read other", "hover popup quiet", "close popup quiet", "read -"]);
    }

    #[test]
    fn no_step_begins_without_time_for_it() {
        let (reply, calls) = play(json!([click()]), LEAST_STEP_MS - 1, |_, reply| reply);
        assert_eq!((reply.code, calls.len()), (Some(Code::Timeout), 0));
    }

    #[test]
    fn the_earliest_views_are_dropped_for_length() {
        let steps = json!([{"do": "read"}, {"do": "read"}, {"do": "read"}]);
        let (reply, _) = play(steps, 60_000, |_, reply| Reply { view: Some("x".repeat(25_000)), ..reply });
        assert_eq!(reply.notices[1], "(its view is dropped for length)");
        assert!((50_000..60_000).contains(&reply.text().len()));
    }

    #[test]
    fn a_bad_step_is_refused_by_its_number() {
        for (step, why) in [
            (json!("click"), "a step is an object"),
            (json!({"target": "e1"}), "`do` must name the verb"),
            (json!({"do": "click"}), "click: `target` is missing"),
            (json!({"do": "batch", "steps": [click()]}), "a batch can't hold another"),
            (json!({"do": "snapshot", "all": true}), "`all` is for the command line"),
        ] {
            let message = parse(&[click(), step]).err().unwrap().message;
            assert!(message.starts_with(&format!("step 2: {why}")), "{message}");
        }
    }
}
