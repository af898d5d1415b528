//! What a step of a flow has besides any other: the gate of a pass that names the flow, and a reply of its own.

use protocol::action::Effect;
use protocol::flow::Progress;
use protocol::hub_request::CompareFlowStep;
use protocol::wire::Call;
use protocol::{Action, Code, Reply};

use crate::rules::access::Access;
use crate::run::Run;
use crate::step::passes::PassProblem;
use crate::step::problem::Problem;
use crate::step::{Outcome, StepResult};
use crate::wording;

/// Gives the call the terms of its flow, if its pass names that. [`admit`] then holds it to the flow's text.
pub fn mark_caller(access: &Access, call: &mut Call) {
    let is_named = |name: &&String| access.pass_of(&call.caller).is_some_and(|pass| pass.flows.contains_key(*name));
    call.caller.flow = call.flow.as_ref().map(|step| &step.name).filter(is_named).cloned();
}

pub async fn admit(run: &Run) -> Outcome<()> {
    let call = run.call();
    let tab = call.tab.as_ref().and_then(|name| run.tabs().get(name)).map(|tab| tab.facts().seal());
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
    let is_sealed = call.caller.flow.is_some() || run.was_in_sealed_tab();
    let progress = progress_of(run, step);
    if let (Some(seal), Some(own)) = (run.seal(), &call.flow) {
        let went_well = matches!(step.outcome, Ok(_) | Err(Problem::HandedOff { .. }));
        run.access().consent_mut().flow_runs_mut().end_step(run.agent(), seal, own.number, progress, went_well);
        run.access().refresh();
    }
    let is_output = run.seal().is_some() && call.action.is_output() && step.outcome.is_ok();
    let reply = match is_sealed {
        false => wording::reply(step),
        true if is_output => wording::sealed_output(step),
        true => wording::sealed_reply(step),
    };
    Reply { flow: call.flow.as_ref().map(|_| wording::flow_step_end(step, progress, run.was_in_sealed_tab())), ..reply }
}

fn progress_of(run: &Run, step: &StepResult) -> Progress {
    match &step.outcome {
        Ok(_) | Err(Problem::HandedOff { .. } | Problem::NotFollowedBy { .. }) => Progress::Done,
        // Nothing has left the browser, and the owner's late yes is for the same step again.
        Err(problem) if problem.code() == Code::Pending => Progress::NotDone,
        Err(Problem::OutcomeUnknown) => Progress::Unknown,
        Err(Problem::Refused { .. }) => Progress::NotDone,
        Err(_) if run.has_acted() && run.call().action.effect() == Effect::Changes => Progress::Unknown,
        Err(_) => Progress::NotDone,
    }
}
