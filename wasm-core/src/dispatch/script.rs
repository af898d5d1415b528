//! `code`: an agent's script, in a sealed worker. Each of its `page` calls is an ordinary call on the caller's tab.

use std::rc::Rc;

use protocol::{Action, Code};
use serde_json::Value;

use crate::chrome::Sent;
use crate::chrome::platform::Pending;
use crate::chrome::worker::{AnswerScript, EndScript, ScriptAnswer, ScriptMessage, StartScript};
use crate::rules::gates::Admitted;
use crate::rules::redaction::Unredacted;
use crate::run::{Audience, Run};
use crate::step::done::Done;
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::step::{Outcome, StepResult};
use crate::view::excerpt::{Excerpt, ExcerptKind};
use crate::wording;

const MAX_CALLS: usize = 1000;
const LISTED_CALLS: usize = 30;
/// How long a script may compute between two calls.
const THINKING_MS: u64 = 15_000;

/// Sends one of a script's calls down the dispatcher's path.
pub type StartInner<'a> = &'a dyn Fn(Rc<Run>) -> Pending<StepResult>;

pub async fn run(run: &Run, admitted: Admitted, source: &str, start_inner: StartInner<'_>) -> Outcome<StepResult> {
    let mut script = Script { run, start_inner, current: None, summaries: Vec::new() };
    run.commit(&admitted).await?;
    let mut step = script.run_to_end(source).await.unwrap_or_else(StepResult::from);

    let first_listed = script.summaries.len().saturating_sub(LISTED_CALLS);
    let listed = script.summaries.drain(..).enumerate().skip(first_listed);
    step.notices = listed.map(|(index, summary)| Notice::ScriptCall { number: index + 1, summary }).collect();
    if run.tab().is_some() && matches!(step.code(), None | Some(Code::ScriptError)) {
        step.excerpts.extend(script.call(Action::Changes {}, false).await.excerpts);
    }
    Ok(step)
}

/// Dropping it ends the script and the call that it is making, however its own call ends.
struct Script<'a> {
    run: &'a Run,
    start_inner: StartInner<'a>,
    current: Option<Rc<Run>>,
    /// One for each call that it has made.
    summaries: Vec<String>,
}

impl Drop for Script<'_> {
    fn drop(&mut self) {
        self.run.chrome().fire(EndScript { id: self.run.call().id.clone() });
        if let Some(call) = &self.current {
            call.cut_off(Problem::ScriptEnded);
        }
    }
}

impl Script<'_> {
    async fn run_to_end(&mut self, source: &str) -> Outcome<StepResult> {
        let (chrome, id) = (self.run.chrome(), &self.run.call().id);
        let mut next = chrome.start(StartScript { id: id.clone(), script: source.to_owned() });
        loop {
            let requested = match self.receive(next).await? {
                ScriptMessage::End { value, error, line, printed } => {
                    return Ok(self.ending(value, error, line, &printed));
                }
                ScriptMessage::Step(requested) => requested,
            };
            if self.summaries.len() >= MAX_CALLS {
                return Err(Problem::TooManyScriptCalls { most: MAX_CALLS });
            }
            let step = match parse_step(requested) {
                Ok(action) => self.take_step(action).await?,
                Err(problem) => problem.into(),
            };
            self.summaries.push(wording::summary(&step));
            if step.code().is_some_and(ends_script) {
                return Ok(step);
            }
            next = chrome.start(AnswerScript { id: id.clone(), answer: answer_to(step) });
        }
    }

    async fn receive(&self, next: Sent<Option<ScriptMessage>>) -> Outcome<ScriptMessage> {
        match self.run.chrome().clock().before(self.run.time_limit(THINKING_MS), next).await {
            Some(Ok(Some(message))) => Ok(message),
            Some(Ok(None) | Err(_)) => Err(Problem::SandboxDied),
            None => Err(Problem::ScriptTimedOut),
        }
    }

    /// The error is for a task that has no steps left.
    async fn take_step(&mut self, action: Action) -> Outcome<StepResult> {
        if let Some(recorder) = self.run.recorder()
            && !matches!(action, Action::Query { .. })
        {
            recorder.check_room()?;
        }
        let quiet = !matches!(action, Action::Snapshot { .. } | Action::Read { .. });
        Ok(self.call(action, quiet).await)
    }

    /// The script chooses the verb and its arguments. Who calls, and on which tab, is decided here.
    async fn call(&mut self, action: Action, quiet: bool) -> StepResult {
        let run = self.run;
        let tab = run.tab().map(|tab| tab.name().to_owned());
        let inner = Rc::new(run.inner(action, tab, quiet, Audience::Agent));
        self.current = Some(inner.clone());
        let step = (self.start_inner)(inner).await;
        if let Some(tab) = step.tab.as_deref().and_then(|name| run.tabs().get(name)) {
            run.set_tab(Some(&tab));
        }
        step
    }

    /// What a script prints or returns may well come from the page, so it is treated as the page's.
    fn ending(
        &self,
        value: Option<Unredacted>,
        error: Option<Unredacted>,
        line: Option<u32>,
        printed: &[Unredacted],
    ) -> StepResult {
        let redact = |text| self.run.redact(text);
        let mut step = match &error {
            Some(error) => StepResult::from(Problem::ScriptThrew { error: redact(error), line }),
            None => StepResult::from(Done::RanScript { calls: self.summaries.len() }),
        };
        if !printed.is_empty() {
            let lines: Vec<_> = printed.iter().map(redact).collect();
            step.excerpts.push(Excerpt::of_output("", ExcerptKind::Console, &lines.join("\n")));
        }
        if let Some(value) = &value {
            step.excerpts.push(Excerpt::of_output("", ExcerptKind::Result, &redact(value)));
        }
        step
    }
}

fn parse_step(requested: Value) -> Outcome<Action> {
    let action: Action = serde_json::from_value(requested).map_err(Problem::bad_request)?;
    action.validate().map_err(Problem::bad_request)?;
    match action {
        Action::Open { new: false, name: None, profile: None, private: false, .. }
        | Action::Snapshot { all: false, .. }
        | Action::Read { .. }
        | Action::Click { .. }
        | Action::Hover { .. }
        | Action::Type { .. }
        | Action::Press { .. }
        | Action::Select { .. }
        | Action::Query { .. } => Ok(action),
        _ => Err(Problem::NotForScripts),
    }
}

/// What the owner or a gate has refused, a script can't catch and work around.
fn ends_script(code: Code) -> bool {
    use Code::*;
    match code {
        HumanControl | Stopped | Busy | Starting | Full | Pending | Denied | SwitchedOff | ReadFirst => true,
        StaleRef | NotFound | Ambiguous | Covered | NotActionable | DialogOpen | NavigationFailed | NoTab => false,
        Crashed | Unresponsive | ScriptError | OutcomeUnknown | Timeout | BadRequest | Unavailable => false,
    }
}

fn answer_to(step: StepResult) -> ScriptAnswer {
    match step.outcome {
        Ok(Done::Queried { answer, .. }) => ScriptAnswer::Value(answer),
        Ok(_) => ScriptAnswer::Value(wording::view(&step).into()),
        Err(_) => ScriptAnswer::Error(wording::first_line(&step)),
    }
}
