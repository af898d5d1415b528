//! `pass`.

use std::collections::BTreeMap;

use protocol::hub_request::{DescribeFlow, ListSecrets};
use protocol::pass::{FlowOffer, MAX_ITEMS, Pass, PassRequest, Terms, WantedPass};
use protocol::reply::OwnerWait;

use super::sharing::for_owner;
use crate::rules::{confirmation, secrets};
use crate::run::Run;
use crate::step::done::Done;
use crate::step::passes::{PassDone, PassProblem};
use crate::step::problem::Problem;
use crate::step::{Outcome, StepResult};

pub async fn pass(run: &Run, wanted: &WantedPass) -> Outcome<StepResult> {
    let named = wanted.terms().map_err(Problem::bad_request)?;
    let done = if wanted.end {
        if run.access().end_pass(run.agent()) { PassDone::Ended } else { in_force(run, &named) }
    } else if named.count() == 0 && (wanted.minutes.is_none() || current(run).is_none()) {
        in_force(run, &named)
    } else {
        request(run, wanted, &named).await?
    };
    Ok(Done::Pass(Box::new(done)).into())
}

fn current(run: &Run) -> Option<Pass> {
    run.access().current().pass_of(&run.call().caller).cloned()
}

fn in_force(run: &Run, asked: &Terms) -> PassDone {
    current(run).map_or(PassDone::HasNone, |Pass { terms, until_ms, .. }| PassDone::Has {
        holds_writes: run.settings().confirm_writes,
        struck: Box::new(asked.beyond(&terms)),
        left_ms: until_ms.saturating_sub(run.now_ms()),
        terms,
    })
}

async fn request(run: &Run, wanted: &WantedPass, named: &Terms) -> Outcome<PassDone> {
    let access = run.access();
    let take_answer = || access.consent_mut().pass_requests_mut().take_answer(run.agent(), named);
    // The owner may have answered an earlier call that could not wait.
    let mut answer = take_answer();
    if answer.is_none() {
        check_possible(run, named).await?;
        let flows = offers(run, named).await?;
        let has_text = |pass: &Pass, name| pass.flows.get(name) == flows.get(name).map(|offer| &offer.flow);
        let is_had = current(run).is_some_and(|pass| {
            named.beyond(&pass.terms).count() == 0 && named.flows.iter().all(|name| has_text(&pass, name))
        });
        if is_had && wanted.minutes.is_none() {
            return Ok(in_force(run, named));
        }
        ask(run, wanted, named, flows)?;
        answer = run.chrome().clock().before(run.last_moment_ms(), access.changed().until(take_answer)).await;
    }
    // Or a restarted worker would find the answer unspent.
    access.refresh();
    match answer {
        None => Err(Problem::Pass(PassProblem::Awaiting)),
        Some((_, false)) => Err(Problem::Pass(PassProblem::Declined)),
        Some(_) if current(run).is_none() => Err(Problem::Pass(PassProblem::Over)),
        Some((asked, true)) => Ok(in_force(run, &asked)),
    }
}

/// The owner isn't asked for what no yes could give.
async fn check_possible(run: &Run, named: &Terms) -> Outcome<()> {
    if let Some(site) = named.sites().find(|site| run.settings().denies(site)) {
        return Err(Problem::SiteDenied(site.clone()));
    }
    if !named.secrets.is_empty() {
        let stored = run.ask_hub(ListSecrets).await?;
        let terms = with_current(run, named);
        for name in &named.secrets {
            let origins = &secrets::find(&stored, &run.call().caller, name)?.origins;
            if !origins.iter().any(|origin| terms.may_read(&confirmation::site_of(origin))) {
                return Err(Problem::Pass(PassProblem::SecretWithoutSite {
                    name: name.clone(),
                    origins: origins.clone(),
                }));
            }
        }
    }
    Ok(())
}

/// The flows that the new pass would have, as they are now. One of the old pass that is no longer fit is left out.
async fn offers(run: &Run, named: &Terms) -> Outcome<BTreeMap<String, FlowOffer>> {
    let mut offers = BTreeMap::new();
    for name in with_current(run, named).flows {
        let offer = async {
            let offer = run.ask_hub(DescribeFlow { name: name.clone() }).await?;
            check_possible(run, &offer.flow.terms).await.map(|()| offer)
        };
        match offer.await {
            Ok(offer) => drop(offers.insert(name, offer)),
            Err(problem) if named.flows.contains(&name) => return Err(problem),
            Err(_) => {}
        }
    }
    Ok(offers)
}

/// A new pass takes the place of the old one, so it has what that had too.
fn with_current(run: &Run, named: &Terms) -> Terms {
    current(run).map_or_else(|| named.clone(), |pass| pass.terms.with(named))
}

fn ask(run: &Run, wanted: &WantedPass, named: &Terms, flows: BTreeMap<String, FlowOffer>) -> Outcome<()> {
    let terms = Terms { flows: flows.keys().cloned().collect(), ..with_current(run, named) };
    if terms.count() > MAX_ITEMS {
        return Err(Problem::Pass(PassProblem::TooLarge));
    }
    let request = PassRequest {
        id: 0,
        agent: run.agent().to_owned(),
        process: run.call().caller.process.clone(),
        reason: for_owner(wanted.reason.as_deref().unwrap_or_default()),
        terms,
        flows,
        duration_ms: wanted.duration_ms(),
    };
    run.access().consent_mut().pass_requests_mut().ask(request, named, run.now_ms())?;
    run.access().refresh();
    run.tell_of_wait(OwnerWait::Pass);
    Ok(())
}
