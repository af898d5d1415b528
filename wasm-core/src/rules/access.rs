//! All that decides what agents may do in one profile: its policy, who has each tab, and what the owner has allowed.

use std::rc::Rc;

use protocol::approvals::Approvals;
use protocol::fleet::{Driver, Question, Stops};
use protocol::pass::{Pass, Terms};
use protocol::settings::{Grant, Policy, Settings};
use protocol::site::Site;
use protocol::wire::Caller;
use url::Url;

use super::consent::Consent;
use super::gates::{self, Allowance, GateError, Place};
use super::ownership::{Change, Event, Ownership};
use super::tab_ownership::TabOwnership;
use crate::step::Outcome;
use crate::step::passes::PassProblem;
use crate::step::problem::Problem;

pub struct Access {
    /// The browser is one that the hub started, not the owner's own.
    managed: bool,
    policy: Policy,
    /// The policy, read.
    settings: Rc<Settings>,
    ownership: Ownership,
    consent: Consent,
    approvals: Approvals,
}

impl Access {
    pub fn new(managed: bool, policy: Policy, ownership: Ownership, consent: Consent, approvals: Approvals) -> Self {
        Self { managed, settings: Rc::new(Settings::of(&policy, managed)), policy, ownership, consent, approvals }
    }

    pub fn is_managed(&self) -> bool {
        self.managed
    }

    /// The hub's policy must follow, since defaults differ in a managed profile.
    pub fn become_managed(&mut self, tabs: Vec<(String, TabOwnership)>, stops: Stops, approvals: Approvals) {
        self.managed = true;
        self.approvals = approvals;
        self.ownership.adopt(tabs, stops);
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    pub fn set_policy(&mut self, policy: Policy) {
        self.settings = Rc::new(Settings::of(&policy, self.managed));
        self.policy = policy;
        self.consent.forget_files();
    }

    pub fn add_grant(&mut self, grant: Grant) {
        self.policy.grants.insert(grant);
    }

    pub fn settings(&self) -> Rc<Settings> {
        self.settings.clone()
    }

    pub fn ownership(&self) -> &Ownership {
        &self.ownership
    }

    pub fn consent(&self) -> &Consent {
        &self.consent
    }

    pub fn consent_mut(&mut self) -> &mut Consent {
        &mut self.consent
    }

    pub fn approvals(&self) -> &Approvals {
        &self.approvals
    }

    pub fn approvals_mut(&mut self) -> &mut Approvals {
        &mut self.approvals
    }

    pub fn pass_of(&self, caller: &Caller) -> Option<&Pass> {
        self.approvals.pass_of(caller)
    }

    /// What the caller is confined to, if it has a pass.
    pub fn terms_of(&self, caller: &Caller) -> Option<&Terms> {
        Some(self.pass_of(caller)?.terms_for(caller))
    }

    /// A step of a flow ends with the pass that it runs under.
    pub fn check_flow_in_pass(&self, caller: &Caller) -> Outcome<()> {
        match &caller.flow {
            Some(name) if self.pass_of(caller).is_none_or(|pass| !pass.flows.contains_key(name)) => {
                Err(Problem::Pass(PassProblem::FlowLeftPass(name.clone())))
            }
            _ => Ok(()),
        }
    }

    /// Takes out the passes that are over.
    pub fn end_passes(&mut self, is_over: impl Fn(&Pass) -> bool) -> Vec<Pass> {
        let ended: Vec<_> = self.approvals.passes.extract_if(.., |pass| is_over(pass)).collect();
        ended.iter().for_each(|pass| self.consent.flow_runs_mut().forget(&pass.agent));
        ended
    }

    /// Applies an event to ownership, and ends the allowed visits of whoever lets go of a tab.
    pub fn apply(&mut self, event: Event, now_ms: u64) -> Vec<Change> {
        let changes = self.ownership.apply(event, now_ms, &self.settings);
        for change in changes.iter().filter(|change| change.transition.lets_go()) {
            self.consent.let_go(&change.tab, change.agent.as_deref());
        }
        changes
    }

    /// Drops the consent that has run out, and returns the questions that went unanswered.
    pub fn expire(&mut self, now_ms: u64) -> Vec<Question> {
        let involved = |tab: &str, agent: &str| self.ownership.tab(tab).is_some_and(|tab| tab.involves(agent));
        self.consent.expire(now_ms, involved)
    }

    pub fn next_deadline_ms(&self, now_ms: u64) -> Option<u64> {
        let passes = self.approvals.passes.iter().map(|pass| pass.until_ms);
        passes.chain(self.ownership.next_deadline_ms(now_ms)).chain(self.consent.next_deadline_ms()).min()
    }

    pub fn driver_of(&self, tab: &str) -> Driver {
        self.ownership.tab(tab).map(|tab| tab.driver().clone()).unwrap_or_default()
    }

    /// Whether the owner holds the tab, or has just been using it.
    pub fn is_owners(&self, tab: &str, now_ms: u64) -> bool {
        self.ownership.tab(tab).is_some_and(|tab| tab.is_owners(now_ms))
    }

    pub fn judge(&self, caller: &Caller, tab: Option<&str>, address: &str, place: Place) -> Result<(), GateError> {
        gates::judge_address(&self.settings, &Allowed { access: self, caller, tab }, address, place)
    }

    pub fn check_may_act(&self, caller: &Caller, address: &str) -> Outcome<()> {
        gates::check_may_act(self.terms_of(caller), address)
    }
}

struct Allowed<'a> {
    access: &'a Access,
    caller: &'a Caller,
    tab: Option<&'a str>,
}

impl Allowance for Allowed<'_> {
    fn has_site(&self, site: &Site) -> bool {
        let covers = |grant: &Grant| grant.client == self.caller.client && grant.site.covers(site);
        self.access.policy.grants.iter().any(covers)
            || self.tab.is_some_and(|tab| self.access.consent.allows_visit(&self.caller.agent, site, tab))
    }

    fn pass(&self) -> Option<&Terms> {
        self.access.terms_of(self.caller)
    }

    fn has_file(&self, url: &Url) -> bool {
        self.access.consent.has_file(&self.caller.agent, url.path())
    }
}
