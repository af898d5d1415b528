//! `flow run --each`: one run for each row. No row is run twice unless the caller asks for that.

use std::path::Path;

use protocol::catalog::Step;
use protocol::flow_request::{Again, FlowRequest};
use protocol::{Code, Failure, Reply, counted, shorten};
use serde_json::{Value, json};

use super::items::{self, Item};
use super::ledger::{Ledger, State};
use super::once::stop_words;
use super::running::{Ending, Job, Outputs, Place, Runner};
use super::text::Flow;
use crate::call_options::CallOptions;
use crate::home::Home;
use crate::util::{Outcome, now_ms};

/// So many in a row are the flow's fault or the site's, and not the rows'.
const MOST_FAILURES: usize = 5;
const MOST_NAMED_ROWS: usize = 30;

pub trait RowListener: Sync {
    fn begin(&self, _row: usize, _total: usize) {}

    /// Says whether it has passed the text on, so that the reply need not have it.
    fn take_result(&self, _text: &str) -> bool {
        false
    }
}

impl RowListener for () {}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum Fate {
    Done,
    Failed,
    Unknown,
    Left,
}

pub async fn run<Replying: Future<Output = Reply>>(
    home: &Home,
    runner: &Runner<impl Fn(Step, CallOptions) -> Replying>,
    (flow, path): (&Flow, &Path),
    request: &FlowRequest,
    listener: &impl RowListener,
) -> Outcome<Reply> {
    let mut ledger =
        Ledger::open(home, json!([flow.name, path.canonicalize().as_deref().unwrap_or(path).to_string_lossy()]))?;
    if request.again == Some(Again::All) {
        ledger.forget_all()?;
    }
    let items = items::read(flow, path, request, &mut ledger)?;
    take_stock(&mut ledger, &items, flow, request.again)?;
    // Any other row would take the page from one that has paused.
    let mut in_turn: Vec<_> = items.iter().collect();
    in_turn.sort_by_cached_key(|item| !matches!(ledger.state_of(&item.key), State::Paused { .. }));
    let (mut reply, mut results, mut failures) = (Reply::default(), Vec::new(), 0);
    let mut why_ended = None;
    for item in in_turn {
        let mut place = match ledger.state_of(&item.key) {
            State::Waiting => runner.start(1),
            State::Paused { place, .. } => place,
            _ => continue,
        };
        if runner.must_pause(reply.notices.iter().map(String::len).sum()) {
            why_ended = Some(Code::Pending.because("One call can take no more."));
            break;
        }
        listener.begin(item.number, items.len());
        let steps = flow.steps_with(&item.values).map_err(Failure::bad_request)?;
        let job = Job { flow, values: &item.values, steps, profile: request.profile.as_deref() };
        ledger.note(&item.key, State::Running { step: place.next, from: 1, at_ms: now_ms() })?;
        ledger.flush()?;
        let mut outputs = Outputs::default();
        let ending = runner.run(&job, &mut place, &mut outputs, drop).await;
        let state = state_after(&ending, &place, flow, item.line);
        ledger.note(&item.key, state.clone())?;
        if !matches!(ending, Ending::Paused(_)) {
            runner.close_if_sealed(&place).await;
        }
        let (code, text) = result_of(item, &job, &place, &ending, &outputs);
        results.push(
            json!({"row": item.number, "line": item.line, "outcome": fate_of(&state).to_string(), "code": code, "text": text}),
        );
        if !listener.take_result(&text) {
            reply.notices.push(text);
        }
        reply.code = reply.code.or(code);
        failures = if code.is_some() { failures + 1 } else { 0 };
        why_ended = code.and_then(|code| match state {
            State::Paused { .. } => Some(code.because(format!("Row {} has paused.", item.number))),
            _ if is_for_all_rows(code) => Some(code.because(format!("It stopped at row {}.", item.number))),
            _ if failures == MOST_FAILURES => {
                Some(code.because(format!("It stopped after {MOST_FAILURES} failures in a row.")))
            }
            _ => None,
        });
        if why_ended.is_some() {
            break;
        }
    }
    Ok(summarize(
        Reply { more: [("results".into(), Value::from(results))].into_iter().collect(), ..reply },
        flow,
        &items,
        ledger,
        why_ended,
    ))
}

/// Settles what an earlier call has left open.
fn take_stock(ledger: &mut Ledger, items: &[Item], flow: &Flow, again: Option<Again>) -> Outcome<()> {
    for item in items {
        let state = ledger.state_of(&item.key);
        let settled = match &state {
            _ if state.resumable(&flow.digest).is_some() => continue,
            State::Paused { place, .. } if !place.has_acted => State::Waiting,
            State::Paused { .. } | State::Running { .. } | State::Unknown if again == Some(Again::Unknown) => {
                State::Waiting
            }
            State::Paused { .. } | State::Running { .. } => State::Unknown,
            State::Failed if again == Some(Again::Failed) => State::Waiting,
            _ => continue,
        };
        ledger.note(&item.key, settled)?;
    }
    Ok(())
}

/// The owner's doing, or the machine's.
fn is_for_all_rows(code: Code) -> bool {
    matches!(code.exit_status(), 2 | 3 | 5 | 69)
}

fn state_after(ending: &Ending, place: &Place, flow: &Flow, line: u64) -> State {
    match ending {
        Ending::Finished => State::Done { line },
        Ending::Paused(_) => {
            State::Paused { place: place.clone(), digest: flow.digest.clone(), from: 1, at_ms: now_ms() }
        }
        Ending::Stopped(..) if place.has_written => State::Unknown,
        Ending::Stopped(why, _) if why.code.is_some_and(is_for_all_rows) && !place.has_acted => State::Waiting,
        Ending::Stopped(..) => State::Failed,
    }
}

fn fate_of(state: &State) -> Fate {
    match state {
        State::Waiting | State::Paused { .. } | State::Begun { .. } => Fate::Left,
        State::Done { .. } => Fate::Done,
        State::Failed => Fate::Failed,
        State::Running { .. } | State::Unknown => Fate::Unknown,
    }
}

fn result_of(item: &Item, job: &Job, place: &Place, ending: &Ending, outputs: &Outputs) -> (Option<Code>, String) {
    let (code, words) = match ending {
        Ending::Finished => (None, vec!["done".to_owned()]),
        Ending::Paused(why) => (why.code, vec![format!("paused before step {}: {}", place.next, why.headline)]),
        Ending::Stopped(why, _) => (why.code, [vec![stop_words(job, place, why)], why.notices.clone()].concat()),
    };
    let lead = code.map_or(String::new(), |code| format!("{}: ", code.name()));
    let first = format!("row {} ({}): {lead}{}", item.number, item.label, shorten(&words.join(" "), 1000));
    (code, [vec![first], outputs.lines.clone()].concat().join("\n"))
}

/// Of all the rows, whichever call ran them.
fn summarize(mut reply: Reply, flow: &Flow, items: &[Item], ledger: Ledger, why_ended: Option<Failure>) -> Reply {
    let [done, failed, unknown, left] = [Fate::Done, Fate::Failed, Fate::Unknown, Fate::Left].map(|fate| {
        let own = items.iter().filter(|item| fate_of(&ledger.state_of(&item.key)) == fate);
        let numbers: Vec<_> = own.map(|item| item.number).collect();
        reply.more.insert(fate.to_string(), json!(numbers));
        numbers
    });
    let counts =
        [(&failed, "failed"), (&unknown, "unknown"), (&left, "left")].into_iter().filter(|(rows, _)| !rows.is_empty());
    let counts: String = counts.map(|(rows, outcome)| format!(", {} {outcome}", rows.len())).collect();
    reply.headline = format!("{}: {} of {} done{counts}.", flow.name, done.len(), counted(items.len(), "row"));
    if done.len() == items.len() {
        ledger.remove();
        return reply;
    }
    let advice = [
        (&failed, "Failed", "They are not repeated, unless you add `--again failed`."),
        (
            &unknown,
            "Outcome unknown",
            "They may have had their effect, and are not repeated. Check them on the site; `--again unknown` runs them all again.",
        ),
    ];
    for (rows, title, what_next) in advice.into_iter().filter(|(rows, ..)| !rows.is_empty()) {
        let named: Vec<_> =
            rows.iter().take(MOST_NAMED_ROWS).map(|row| format!("{row} ({})", items[row - 1].label)).collect();
        let more = if rows.len() > named.len() { ", …" } else { "" };
        reply.notices.push(format!("{title}: rows {}{more}. {what_next}", named.join(", ")));
    }
    reply.notices.push(match left.is_empty() {
        true => "`--again all` would run every row anew.".into(),
        false => "Repeat the same call to go on. No row is repeated.".into(),
    });
    let of_earlier = if unknown.is_empty() { Code::NotActionable } else { Code::OutcomeUnknown };
    reply.code = why_ended.as_ref().map(|why| why.code).or(reply.code).or(Some(of_earlier));
    reply.headline.extend(why_ended.map(|why| format!(" {}", why.message)));
    reply
}
