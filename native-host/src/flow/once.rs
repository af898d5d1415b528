//! One run of a flow, over as many calls as it takes.

use protocol::catalog::Step;
use protocol::flow::Progress;
use protocol::flow_request::FlowRequest;
use protocol::{Code, Failure, Reply, counted, shorten};
use serde_json::json;

use super::ledger::{Ledger, State};
use super::running::{Ending, Job, Outputs, Place, Runner};
use crate::call_options::CallOptions;
use crate::home::Home;
use crate::util::{Outcome, now_ms};

const KEY: &str = "run";

pub async fn run<Replying: Future<Output = Reply>>(
    (home, agent): (&Home, &str),
    runner: &Runner<impl Fn(Step, CallOptions) -> Replying>,
    job: &Job<'_>,
    request: &FlowRequest,
) -> Outcome<Reply> {
    let (flow, from) = (job.flow, request.from.unwrap_or(1) as usize);
    if from > flow.steps.len() {
        let steps = counted(flow.steps.len(), "step");
        return Err(Failure::bad_request(format!("{} has only {steps}, so none is left to run.", flow.name)));
    }
    let mut ledger = Ledger::open(home, json!([agent, flow.name, job.values]))?;
    let earlier = if request.again.is_some() { State::Waiting } else { ledger.state_of(KEY) };
    let is_same_call = matches!(earlier, State::Paused { from: its, .. } if its == from);
    let mut place = match (earlier.resumable(&flow.digest).filter(|_| is_same_call), earlier.left_at(from)) {
        (Some(place), _) => place.clone(),
        (None, Some(step)) => {
            ledger.remove();
            return Err(Code::OutcomeUnknown.because(format!(
                "the last run of {} with these values got to step {step}, and can't go on by itself. Nothing was run now. See what \
                 it has done. Then go on with `from`, or repeat this call to start anew.",
                flow.name
            )));
        }
        (None, None) => runner.start(from),
    };
    let mut outputs = Outputs::default();
    // This note only makes a later reply more exact, so the run doesn't depend on it.
    let note_step = |step| drop(ledger.note(KEY, State::Running { step, from, at_ms: now_ms() }));
    let ending = runner.run(job, &mut place, &mut outputs, note_step).await;
    if let Ending::Paused(_) = ending {
        ledger.note(KEY, State::Paused { place: place.clone(), digest: flow.digest.clone(), from, at_ms: now_ms() })?;
    } else {
        ledger.remove();
        runner.close_if_sealed(&place).await;
    }
    let mut reply = Reply { notices: outputs.lines, ..outputs.last };
    reply.more.insert("step".into(), json!((place.next <= flow.steps.len()).then_some(place.next)));
    let (name, total) = (&flow.name, flow.steps.len());
    Ok(match ending {
        Ending::Finished => {
            let part = if from > 1 { format!("steps {from} to {total}") } else { counted(total, "step") };
            let tab = reply.tab.take().filter(|_| !place.is_sealed);
            Reply { headline: format!("ran {name}, {part}"), tab, ..reply }
        }
        Ending::Paused(why) => {
            reply.notices.push("Repeat the same call to go on. No step is repeated.".into());
            let headline = format!("{name} has paused before step {} of {total}: {}", place.next, why.headline);
            Reply { code: why.code, headline, ..reply }
        }
        Ending::Stopped(why, progress) => {
            reply.notices.extend(why.notices.iter().cloned().chain(advice(job, &place, &why, progress)));
            let is_pages_doing = why.code.is_some_and(|code| code.exit_status() == 1) && !place.is_sealed;
            let view = if why.view.is_none() && is_pages_doing { runner.look(&place).await } else { why.view.clone() };
            Reply { code: why.code, headline: format!("{name} {}", stop_words(job, &place, &why)), view, ..reply }
        }
    })
}

pub fn stop_words(job: &Job, place: &Place, why: &Reply) -> String {
    format!("stopped at step {} of {}: {}", place.next, job.steps.len(), why.headline)
}

/// For whoever can't see the page, or might just run the flow again.
pub fn effect_words(place: &Place) -> &'static str {
    match place.has_written {
        true => "The run may have changed something on the site. Check that before it is repeated.",
        false => "The run was not seen to send anything that changes the site.",
    }
}

fn advice(job: &Job, place: &Place, why: &Reply, progress: Progress) -> Vec<String> {
    let (number, name) = (place.next, &job.flow.name);
    let Some(template) = job.flow.step(number) else { return Vec::new() };
    let go_on = match number == job.steps.len() {
        true => "It is the last step.".to_owned(),
        false => format!("Then go on with the same call and `--from {}`.", number + 1),
    };
    let has_sent = why.flow.as_ref().is_none_or(|end| end.has_written);
    let what_next = match progress {
        _ if place.is_sealed => effect_words(place).to_owned(),
        _ if matches!(why.code, Some(Code::StaleRef | Code::ReadFirst)) => {
            format!("If the page is still the flow's, go on with the same call and `--from {number}`.")
        }
        Progress::NotDone if why.code.is_some_and(|code| code.exit_status() == 1) => {
            format!(
                "Do that step by hand. {go_on} If the page has changed, `flow repair {name}` then stores the new target."
            )
        }
        Progress::NotDone => format!("Once that has passed, go on with the same call and `--from {number}`."),
        Progress::Done if has_sent => {
            format!("The step has sent its request, so don't repeat it: see what came of it. {go_on}")
        }
        Progress::Done => format!(
            "The step was taken, and no write was seen. If it was refused, mend that and use `--from {number}`."
        ),
        Progress::Unknown => format!("The step may have had its effect: see whether it has. {go_on}"),
    };
    vec![format!("Line {}: {}", template.line, shorten(&template.written.line(), 400)), what_next]
}
