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
