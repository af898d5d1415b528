//! Passes begin and end. The gates hold an agent to its pass.

use std::rc::Rc;

use protocol::pass::{Pass, PassRequest, Terms};

use super::state::Profile;
use crate::step::notice::Notice;

/// `approved` is what the owner has left on the card. Without it, the answer is no.
pub fn answer(profile: &Rc<Profile>, id: u64, approved: Option<Terms>) {
    let now_ms = profile.now_ms();
    let approved = approved.filter(|terms| terms.count() > 0);
    let request = profile.access_mut().consent_mut().pass_requests_mut().answer(id, approved.is_some(), now_ms);
    let Some(PassRequest { agent, process, reason, terms, flows, duration_ms, .. }) = request else { return };
    match approved.map(|approved| approved.common_with(&terms)) {
        None => profile.audit.add_pass(&agent, &terms, "deny"),
        Some(terms) => {
            profile.audit.add_pass(&agent, &terms, "approved");
            profile.access_mut().end_passes(|old| old.agent == agent);
            let kept = flows.into_iter().filter(|(name, _)| terms.flows.contains(name));
            let flows = kept.map(|(name, offer)| (name, offer.flow)).collect();
            let pass = Pass { agent, process, reason, terms, flows, until_ms: now_ms + duration_ms };
            profile.access_mut().approvals_mut().passes.push(pass);
        }
    }
    profile.forget_views();
}

pub fn end_by_owner(profile: &Rc<Profile>, agent: &str) {
    let ended = profile.access_mut().end_passes(|pass| pass.agent == agent);
    for pass in ended {
        profile.audit.add_pass(agent, &pass.terms, "ended");
        profile.tell_of_end(&pass, Notice::PassEnded { by_owner: true });
    }
    profile.refresh();
}

/// Its call is on record. Says whether it had one.
pub fn end_by_agent(profile: &Rc<Profile>, agent: &str) -> bool {
    profile.access_mut().consent_mut().pass_requests_mut().withdraw(agent);
    let had_one = !profile.access_mut().end_passes(|pass| pass.agent == agent).is_empty();
    profile.forget_views();
    had_one
}
