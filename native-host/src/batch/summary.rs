//! Makes one reply of those of a chain's steps.

use protocol::reply::StepSummary;
use protocol::{Reply, counted, shorten};

use super::plan::Plan;

/// With the list of steps, a reply stays under 60,000 characters.
const REPLY_CHARS: usize = 59_000;
const LINE_CHARS: usize = 300;

pub fn summarize(mut replies: Vec<Reply>, plan: &Plan) -> Reply {
    let (count, total) = (replies.len(), plan.steps().len());
    let summary = |reply: &Reply| StepSummary { ok: reply.code.is_none(), code: reply.code, text: reply.text() };
    let steps = Some(replies.iter().map(summary).collect());
    let view = replies.last_mut().and_then(|last| last.view.take());
    let last = replies.last().cloned().unwrap_or_default();
    let headline = match last.code {
        None => format!("ran {}", counted(total, "step")),
        Some(_) => format!("step {count} of {total} failed, after {} ran: {}", count - 1, last.headline),
    };
    let line = |(index, reply): (usize, &Reply)| {
        let first_line = match reply.code {
            _ if plan.steps()[index].line.is_none() => reply.first_line(),
            // A `do` says nothing twice, and its headline has the tab and the failure.
            Some(_) => "failed.".to_owned(),
            None if reply.tab == last.tab => reply.headline.clone(),
            None => reply.first_line(),
        };
        let text = [first_line].into_iter().chain(reply.notices.iter().cloned()).collect::<Vec<_>>().join(" ");
        format!("{}. {}", index + 1, shorten(&text, if index + 1 == count { 10 * LINE_CHARS } else { LINE_CHARS }))
    };
    let lines: Vec<_> = replies.iter().enumerate().map(line).collect();
    let used =
        headline.len() + view.as_ref().map_or(0, String::len) + lines.iter().map(|line| line.len() + 40).sum::<usize>();
    let mut room = REPLY_CHARS.checked_sub(used);
    let mut notices = Vec::from_iter(steps_left(plan, count));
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
    Reply { headline, notices, view, image, steps, ..last }
}

/// By their verbs alone, since their arguments may hold a password.
fn steps_left(plan: &Plan, begun: usize) -> Option<String> {
    let (next, total) = (plan.steps().get(begun)?, plan.steps().len());
    let number = begun + 1;
    let line = match next.line {
        Some(line) if line != number => format!(" on line {line}"),
        _ => String::new(),
    };
    let verb = next.step.action.verb();
    Some(match number == total {
        true => format!("Not run: step {number}, the `{verb}`{line}."),
        false => format!("Not run: steps {number} to {total}, from the `{verb}`{line}."),
    })
}
