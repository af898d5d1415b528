//! What a step of a flow has besides any other: the gate of a pass that names the flow, and a reply of its own.

use protocol::action::Effect;
use protocol::flow::{FlowStepEnd, Progress};
use protocol::hub_request::CompareFlowStep;
use protocol::wire::Call;
use protocol::{Action, Code, Reply};

use crate::rules::access::Access;
use crate::run::Run;
use crate::step::passes::PassProblem;
use crate::step::problem::{Permission, Problem};
use crate::step::{Outcome, StepResult};
use crate::wording::{self, flows};

/// Gives the call the terms of its flow, if its pass names that. [`admit`] then holds it to the flow's text.
pub fn mark_caller(access: &Access, call: &mut Call) {
    let is_named = |name: &&String| access.pass_of(&call.caller).is_some_and(|pass| pass.flows.contains_key(*name));
    call.caller.flow = call.flow.as_ref().map(|step| &step.name).filter(is_named).cloned();
}

pub async fn admit(run: &Run) -> Outcome<()> {
    let call = run.call();
    let expected =
        call.flow.as_ref().and_then(|step| step.after).filter(|_| !matches!(call.action, Action::Open { .. }));
    if run.tab().zip(expected).is_some_and(|(tab, actions)| tab.facts().actions() != actions) {
        return Err(Problem::TabUsedMeanwhile);
    }
    let tab = run.tab().map(|tab| tab.facts().seal());
    let Some(step) = call.flow.as_deref().filter(|_| call.caller.flow.is_some()) else {
        let only_lets_go =
            matches!(call.action, Action::Close {} | Action::Release { to: None } | Action::Acquire { .. });
        return if tab.flatten().is_some() && !only_lets_go { Err(Problem::Pass(PassProblem::Sealed)) } else { Ok(()) };
    };
    let compared =
        CompareFlowStep { step: step.clone(), action: Box::new(call.action.clone()), expect: call.expect.clone() };
    let facts = run.ask_hub(compared).await?;
    let approved = run.access().current().pass_of(&call.caller).and_then(|pass| pass.flows.get(&step.name).cloned());
    let approved = approved.ok_or_else(|| Problem::Pass(PassProblem::FlowLeftPass(step.name.clone())))?.digest;
    let seal = run.access().consent_mut().flow_runs_mut().begin_step(run.agent(), (step, facts), &approved, tab);
    run.set_seal(seal.map_err(Problem::Pass)?);
    // Or a restarted worker would allow the step again.
    run.access().refresh();
    Ok(())
}

/// Words the step's result, and lets the next step of its flow come.
pub fn finish(run: &Run, step: &StepResult) -> Reply {
    let call = run.call();
    let progress = progress_of(run, step);
    if let (Some(seal), Some(own)) = (run.seal(), &call.flow) {
        let went_well = matches!(step.outcome, Ok(_) | Err(Problem::HandedOff { .. }));
        run.access().consent_mut().flow_runs_mut().end_step(run.agent(), seal, own.number, progress, went_well);
        run.access().refresh();
    }
    let is_output = run.seal().is_some() && call.action.is_output() && step.outcome.is_ok();
    let may_see_page = call.caller.flow.is_none() && !run.was_in_sealed_tab();
    let reply = if may_see_page {
        wording::reply(step)
    } else if is_output {
        flows::sealed_output(step)
    } else {
        flows::sealed_reply(step)
    };
    let end = |_| FlowStepEnd {
        progress,
        highlights: flows::highlights(step, may_see_page),
        is_sealed: run.was_in_sealed_tab(),
        has_written: step.has_written,
        actions: step.tab.as_ref().and_then(|name| run.tabs().get(name)).map_or(0, |tab| tab.facts().actions()),
    };
    Reply { flow: call.flow.as_ref().map(end), ..reply }
}

fn progress_of(run: &Run, step: &StepResult) -> Progress {
    match &step.outcome {
        Ok(_) | Err(Problem::HandedOff { .. } | Problem::NotFollowedBy { .. }) => Progress::Done,
        Err(Problem::OutcomeUnknown) => Progress::Unknown,
        Err(_) if !run.has_acted() || run.call().action.effect() != Effect::Changes => Progress::NotDone,
        // The new site may be where the answer to a form has led.
        Err(Problem::AwaitingOwner { permission: Permission::Visit { .. }, .. }) => Progress::Unknown,
        Err(_) if step.has_written => Progress::Unknown,
        // Nothing has left the browser, and the owner's late yes is for the same step again.
        Err(problem) if problem.code() == Code::Pending => Progress::NotDone,
        Err(Problem::Refused { .. }) => Progress::NotDone,
        Err(_) => Progress::Unknown,
    }
}
