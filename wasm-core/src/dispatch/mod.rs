//! The one path that every step takes: the gates, its verb, the clean-up, and then the recorder, the audit log and the
//! wording.

mod entry;
mod flow_steps;
mod follow_up;
pub mod running;
mod script;
mod trace;
mod verbs;

use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot;
use protocol::audit::{self, Record};
use protocol::reply::Footprint;
use protocol::target::Target;
use protocol::wire::Call;
use protocol::{Action, Code, Reply};

use self::running::RunningCalls;
use crate::chrome::clock::race;
use crate::chrome::platform::Pending;
use crate::page::cleanup::clean_up;
use crate::page::tools::news_of_tools;
use crate::rules::ownership::Event;
use crate::rules::redaction::Unredacted;
use crate::run::phase::Phase;
use crate::run::recorder::Recorder;
use crate::run::services::Services;
use crate::run::{Audience, Run};
use crate::step::StepResult;
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::tab::garbage;
use crate::tab::traffic::TrafficLog;
use crate::wording;

#[derive(Clone)]
pub struct Dispatcher {
    services: Rc<Services>,
    running: Rc<RunningCalls>,
}

impl Dispatcher {
    pub fn new(services: Services, running: Rc<RunningCalls>) -> Self {
        Self { services: Rc::new(services), running }
    }

    /// Takes a call. Its work is done as the future is polled, which gives its reply and the record of its outcome.
    pub fn start(&self, mut call: Call) -> Pending<(Reply, Record)> {
        flow_steps::mark_caller(&self.services.access.current(), &mut call);
        let run = Rc::new(Run::new(self.services.clone(), call));
        let dispatcher = self.clone();
        self.running.add(&run);
        let reply = async move {
            let step = dispatcher.complete(&run).await;
            let outcome = outcome_record(&run, &step);
            dispatcher.record(&run, &step).await;
            let recorder = run.recorder().filter(|_| !run.was_in_sealed_tab());
            let footprints = recorder.map(Recorder::take).unwrap_or_default();
            let traffic = run.traffic().map(TrafficLog::take).unwrap_or_default();
            let page = step.tab.as_ref().and_then(|name| run.tabs().get(name)?.id());
            let trace = step.trace.clone();
            (Reply { page, footprints, traffic, trace, ..flow_steps::finish(&run, &step) }, outcome)
        };
        reply.boxed_local()
    }

    /// Starts a call that another one makes. It ends and goes on record even if that one is cut off meanwhile.
    fn start_inner(&self, run: Rc<Run>) -> Pending<StepResult> {
        let (sender, result) = oneshot::channel();
        let dispatcher = self.clone();
        self.running.add(&run);
        self.services.chrome.spawn(async move {
            let mut step = dispatcher.complete(&run).await;
            if run.store(outcome_record(&run, &step)).await.is_err() {
                step = Problem::OutcomeUnknown.into();
            }
            dispatcher.record(&run, &step).await;
            // The call that was waiting may have ended.
            let _ = sender.send(step);
        });
        result.map(|step| step.unwrap_or_else(|_| Problem::OutcomeUnknown.into())).boxed_local()
    }

    async fn complete(&self, run: &Rc<Run>) -> StepResult {
        note_known_address(run);
        run.access().apply(Event::Heard(&run.call().caller));
        let cut_off = async { Err(run.access().changed().until(|| run.why_cut_off()).await) };
        let start_inner = |inner| self.start_inner(inner);
        let performed = race(cut_off, race(verbs::perform(run, &start_inner), run.tell_when_held()));
        let result = run.chrome().clock().before(run.deadline_ms(), performed).await;
        let mut step = result.unwrap_or(Err(Problem::OutOfTime)).unwrap_or_else(StepResult::from);
        if run.has_acted() && run.why_cut_off().is_some() {
            step.notices.push(Notice::CutOff { verb: run.call().action.verb() });
        }
        step.target = run.target().clone();
        leave_tab(run, &mut step);
        step.trace = trace::of(run, &step).map(Box::new);
        self.running.remove(run);
        run.set_tab(None);
        step
    }

    /// Adds a finished step to its call's recording, if it has one.
    async fn record(&self, run: &Run, step: &StepResult) {
        let Some(recorder) = run.recorder() else { return };
        let action = &run.call().action;
        match action {
            Action::Query { .. } | Action::Changes {} => return,
            // A script's own steps stand for it.
            Action::Code { .. } if !recorder.is_empty() => return,
            _ => {}
        }
        let index = recorder.add(Footprint {
            action: action.clone(),
            line: wording::first_line(step),
            code: step.code(),
            url: step.url.clone(),
            locator: step.target.traced.first().and_then(|traced| match &traced.given {
                given @ Target::Locator { .. } => Some(given.clone()),
                _ => traced.durable.first().cloned(),
            }),
            image: None,
        });
        let may_go_on = run.why_cut_off().is_none() && run.now_ms() < run.deadline_ms();
        if recorder.wants_pictures() && may_go_on && step.tab.is_some() && step.code() != Some(Code::HumanControl) {
            let screenshot = Action::Screenshot { target: None, full: false, refs: false, part: None };
            let picture = run.inner(screenshot, step.tab.clone(), true, Audience::Trace);
            recorder.add_picture(index, self.start_inner(Rc::new(picture)).await.image);
        }
    }
}

/// So that a call which is refused before Chrome is asked has its site on record too. The agent knows this much already.
fn note_known_address(run: &Run) {
    let is_known = |name: &&String| run.access().current().ownership().tab_known_to(name, run.agent()).is_ok();
    let tab = run.call().tab.as_ref().filter(is_known).and_then(|name| run.tabs().get(name));
    let address = match (&run.call().action, tab) {
        (Action::Open { url, .. }, Some(tab)) => tab.redact(&Unredacted::new(url.to_string())),
        (Action::Open { url, .. }, None) => run.redact(&Unredacted::new(url.to_string())),
        (_, Some(tab)) => tab.facts().shown_url().to_owned(),
        (_, None) => return,
    };
    run.target_mut().set_address(&address);
}

/// Cleans up after the call, and adds what its agent may know of the tab.
fn leave_tab(run: &Run, step: &mut StepResult) {
    let Some(tab) = run.tab() else { return };
    let may_know = run.check_ownership().is_ok();
    if run.phase() >= Phase::HasTurn {
        step.has_written = run.has_acted() && tab.caused().has_write();
        step.has_failed_write = run.has_acted() && tab.caused().refused_write().is_some();
        clean_up(run, &tab);
        if run.why_cut_off().is_none() {
            garbage::collect_if_due(&tab);
        }
        tab.facts_mut().mark_used(run.now_ms());
        if may_know && run.audience() == Audience::Agent {
            step.notices.splice(..0, tab.take_notices().into_iter().map(|it| it.in_step_from(run.started_ms())));
            step.notices.extend(news_of_tools(run, &tab).map(Notice::Tool));
        }
    }
    step.tab = Some(tab.name().to_owned());
    step.url = if may_know { Some(tab.facts().shown_url().to_owned()) } else { None };
}

fn outcome_record(run: &Run, step: &StepResult) -> Record {
    // A `hold` has no other way to end well.
    let has_held =
        matches!((&run.call().action, &step.outcome), (Action::Hold {}, Err(Problem::Cancelled | Problem::OutOfTime)));
    Record {
        id: audit::outcome_id(&run.call().id),
        at_ms: run.now_ms(),
        outcome: Some(step.code().filter(|_| !has_held).map_or("ok", Code::name).to_owned()),
        duration_ms: Some(run.now_ms().saturating_sub(run.started_ms())),
        ..step.target.audit_record(run.call())
    }
}
