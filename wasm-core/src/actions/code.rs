//! `code`: an agent's script, in a sealed worker. Each of its `page` calls is an ordinary call on the caller's tab.

use std::rc::Rc;

use protocol::action::Probe;
use protocol::target::Target;
use protocol::wire::{Call, Recording};
use protocol::{Action, Code, Failure, Reply, counted, shorten};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::page::Page;
use crate::rules::gates::Admitted;
use crate::run::Run;
use crate::view::fence;
use crate::view::parts::PART_CHARS;
use crate::view::text::{defuse, quoted};
use crate::{Outcome, dispatch};

const MAX_CALLS: usize = 1000;
/// With a picture each, more would not fit in one message.
const MAX_FOOTPRINTS: usize = 100;
const LISTED_CALLS: usize = 30;
/// How long a script may compute between two calls.
const THINKING_MS: u64 = 15_000;
const APPEARANCE_POLL_MS: u64 = 50;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Step(Value),
    End { value: Option<String>, error: Option<String>, line: Option<u32>, printed: Vec<String> },
}

/// Ends the script and the call that it is making, however its own call ends.
struct Sandbox<'a> {
    run: &'a Run,
    current: Option<Rc<Run>>,
    calls: usize,
    tracing: Option<Recording>,
}

impl Drop for Sandbox<'_> {
    fn drop(&mut self) {
        self.run.warden.fire("sandbox.end", json!([self.run.call.id]));
        self.current.iter().for_each(|call| call.cut_off(Code::Timeout.because("its script has ended.")));
    }
}

impl Sandbox<'_> {
    /// The script chooses the verb and its arguments. Who calls, and on which tab, is decided here.
    async fn call(&mut self, action: Action, quiet: bool) -> Reply {
        let run = self.run;
        self.calls += 1;
        let (id, tab) = (format!("{}.{}", run.call.id, self.calls), run.tab().map(|tab| tab.name.clone()));
        let budget_ms = run.last_moment_ms().saturating_sub(run.warden.now_ms());
        let call = self.current.insert(Run::new(
            &run.warden,
            Call {
                id,
                caller: run.call.caller.clone(),
                tab,
                action,
                quiet,
                budget_ms,
                recording: None,
                log_traffic: false,
            },
        ));
        let reply = dispatch::start_within(call).await;
        if let Some(tab) = reply.tab.as_deref().and_then(|name| run.warden.tab(name)) {
            run.bind(Some(&tab));
        }
        reply
    }

    /// Makes one of the script's calls. The error is for a task that has no steps left.
    async fn step(&mut self, action: Action) -> Outcome<Reply> {
        let quiet = !matches!(action, Action::Snapshot { .. } | Action::Read { .. });
        let Some(tracing) = self.tracing.filter(|_| !matches!(action, Action::Query { .. })) else {
            return Ok(self.call(action, quiet).await);
        };
        let taken = self.run.footprints.borrow().len();
        if taken >= tracing.steps_left as usize {
            return Err(Failure::out_of_steps());
        }
        if taken >= MAX_FOOTPRINTS {
            return Err(Code::ScriptError.because(format!("in a task, a script takes at most {MAX_FOOTPRINTS} steps.")));
        }
        let reply = self.call(action.clone(), quiet).await;
        self.run.footprints.borrow_mut().push(crate::run::footprint(action, &reply));
        if tracing.pictures && self.run.tab().is_some() {
            let image = self.call(Action::Screenshot { target: None, full: false }, true).await.image;
            self.run.footprints.borrow_mut()[taken].image = image;
        }
        Ok(reply)
    }
}

fn allowed(step: Value) -> Outcome<Action> {
    let action = Action::deserialize(step).map_err(|error| Failure::bad_request(error.to_string()))?;
    action.validate().map_err(Failure::bad_request)?;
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
        _ => Err(Code::Denied.because("a script can't do that.")),
    }
}

pub async fn run(run: &Rc<Run>, admitted: &Admitted, script: &str, tracing: Option<Recording>) -> Outcome<Reply> {
    let (warden, mut sandbox) = (&run.warden, Sandbox { run, current: None, calls: 0, tracing });
    run.commit(admitted, Ok(())).await?;
    let (mut message, mut ran) = (json!({"script": script}), Vec::new());
    let mut reply = loop {
        let next = warden.start_call("sandbox.exchange", json!([run.call.id, message]));
        let next = warden.clock.before((warden.now_ms() + THINKING_MS).min(run.last_moment_ms()), next).await;
        let action = match next.map(|next| next.ok().and_then(|next| Message::deserialize(next).ok())) {
            None => {
                break Code::Timeout
                    .because("the script went on too long, or ran out of memory, and was ended.")
                    .into();
            }
            Some(None) => break Code::ScriptError.because("the script's sandbox died. Try again.").into(),
            Some(Some(Message::End { value, error, line, printed })) => break ending(value, error, line, &printed),
            _ if ran.len() >= MAX_CALLS => {
                break Code::ScriptError.because(format!("a script makes at most {MAX_CALLS} calls.")).into();
            }
            Some(Some(Message::Step(step))) => allowed(step),
        };
        let reply = match action {
            Ok(action) => match sandbox.step(action).await {
                Ok(reply) => reply,
                Err(failure) => break failure.into(),
            },
            Err(failure) => failure.into(),
        };
        ran.push(shorten(
            &[reply.first_line()].into_iter().chain(reply.notices.iter().cloned()).collect::<Vec<_>>().join(" "),
            300,
        ));
        message = match reply.code {
            // What the owner or a gate has refused, a script can't catch and work around.
            Some(code) if (2..=5).contains(&code.exit_status()) && code != Code::Timeout || code == Code::ReadFirst => {
                break reply;
            }
            Some(_) => json!({"answer": {"error": reply.first_line()}}),
            None => {
                json!({"answer": {"value": sandbox.current.as_ref().and_then(|call| call.value.take()).or(reply.view.map(Value::from))}})
            }
        };
    };
    let listed = ran.iter().enumerate().skip(ran.len().saturating_sub(LISTED_CALLS));
    reply.notices = listed.map(|(index, line)| format!("{}. {line}", index + 1)).collect();
    if reply.code.is_none() {
        reply.headline = format!("ran the script, which made {}", counted(ran.len(), "call"));
    }
    if run.tab().is_some() && matches!(reply.code, None | Some(Code::ScriptError)) {
        let page = sandbox.call(Action::Changes {}, false).await.view;
        reply.view =
            Some(reply.view.into_iter().chain(page).collect::<Vec<_>>().join("\n")).filter(|view| !view.is_empty());
    }
    Ok(reply)
}

/// What a script prints or returns may well come from the page, so it is fenced too.
fn ending(value: Option<String>, error: Option<String>, line: Option<u32>, printed: &[String]) -> Reply {
    let fenced = |what: &str, text: &str| fence("", what, &defuse(&shorten(text, PART_CHARS)));
    let output = [
        (!printed.is_empty()).then(|| fenced(" console", &printed.join("\n"))),
        value.map(|value| fenced(" result", &value)),
    ];
    let view = Some(output.into_iter().flatten().collect::<Vec<_>>().join("\n")).filter(|view| !view.is_empty());
    let place = line.map(|line| format!(" at line {line}")).unwrap_or_default();
    let failure = error.map(|error| {
        Code::ScriptError.because(format!(
            "the script threw{place}: {}. Correct it and run the rest.",
            quoted(&shorten(&error, 1000))
        ))
    });
    Reply { view, ..failure.map(Reply::from).unwrap_or_default() }
}

/// Answers one of a script's questions about the page.
pub async fn query(page: &Page, what: Probe, target: Option<&Target>) -> Outcome<Reply> {
    let count = async |target: &Target| match target {
        Target::Locator { query, nth } => {
            let total: usize = page.matches(target, query).await?.iter().map(|(_, count, _)| count).sum();
            Ok(nth.map_or(total, |nth| usize::from(total > if nth < 0 { !nth } else { nth } as usize)))
        }
        _ => page.locate(target).await.map(|_| 1),
    };
    let value = match (what, target) {
        (Probe::Url | Probe::Title, _) => {
            let identity: Value = page.ask_main("identify", Value::Null).await?;
            identity[crate::text(&json!(what))].as_str().map(|text| page.tab.scrub(text)).into()
        }
        (_, None) => return Err(Failure::bad_request("that question needs a target.")),
        (Probe::Count, Some(target)) => json!(count(target).await?),
        (Probe::Text, Some(target)) => {
            let element = page.locate(target).await?;
            json!(page.tab.scrub(&page.ask::<String>(&element, "text", json!(element.number())).await?))
        }
        (Probe::Appearance, Some(target)) => {
            let give_up_ms =
                (page.now_ms() + page.run.call.action.timeout_ms().unwrap_or_default()).min(page.run.last_moment_ms());
            while count(target).await? == 0 || !is_shown(page, target).await? {
                if page.now_ms() >= give_up_ms {
                    return Err(Code::Timeout.because(format!("{target} has not appeared.")));
                }
                page.warden.clock.sleep(APPEARANCE_POLL_MS).await;
            }
            Value::Null
        }
    };
    page.run.value.replace(Some(value));
    Ok(Reply::saying(format!("looked up {}", crate::text(&json!(what)))))
}

async fn is_shown(page: &Page, target: &Target) -> Outcome<bool> {
    let element = page.locate(target).await?;
    page.ask(&element, "isShown", json!(element.number())).await
}
