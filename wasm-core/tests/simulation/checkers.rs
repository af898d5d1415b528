//! The promises, checked from outside: from what the owner and agents did, and what reached Chrome.

use std::collections::{BTreeMap, BTreeSet};

use protocol::fleet::{Driver, ProfileView, TabEntry};
use protocol::wire::Call;
use protocol::{Action, Reply};
use serde::Deserialize;
use serde_json::{Map, Value};

pub const AGENTS: [&str; 4] = ["ann", "bob", "cy", "di"];
pub const LEASE_MS: u64 = 20_000;
pub const CLAIM_MS: u64 = 5000;
const OWNER_GRACE_MS: u64 = 10_000;

pub struct Issued {
    pub call: Call,
    pub has_intent: bool,
    /// It is in the core, and has not been replied to, cancelled or lost.
    pub running: bool,
    /// The core owes it a reply.
    pub owed: bool,
    irreversible_effects: u32,
}

#[derive(Default)]
pub struct Checkers {
    seed: u64,
    pub calls: Vec<Issued>,
    pub tabs: BTreeMap<String, TabEntry>,
    pub ids: BTreeMap<String, i32>,
    pub counts: BTreeMap<String, u64>,
    /// Until when each tab is the owner's, by what the owner has done.
    owners_until_ms: BTreeMap<String, u64>,
    stopped: BTreeSet<String>,
    /// Agents whose process has just ended.
    pub leaving: BTreeSet<String>,
    /// When each tab's driver got it.
    since_ms: BTreeMap<String, u64>,
}

impl Checkers {
    pub fn new(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    #[track_caller]
    pub fn require(&self, holds: bool, promise: &str) {
        assert!(holds, "broken with SIMULATION_SEED={}: {promise}", self.seed);
    }

    pub fn count(&mut self, what: &str) {
        *self.counts.entry(what.to_owned()).or_default() += 1;
    }

    pub fn issue(&mut self, call: Call) {
        self.calls.push(Issued { call, has_intent: false, running: false, owed: false, irreversible_effects: 0 });
    }

    pub fn by_id(&mut self, id: &str) -> Option<&mut Issued> {
        self.calls.get_mut(id.split('/').next()?.parse::<usize>().ok()?)
    }

    pub fn owner_takes(&mut self, tab: &str, by_button: bool, now_ms: u64) {
        let free = self.tabs.get(tab).is_some_and(|tab| tab.driver == Driver::Free);
        let until_ms = if free && !by_button { now_ms + OWNER_GRACE_MS } else { u64::MAX };
        if !self.tabs.get(tab).is_some_and(|tab| tab.driver.is_owner()) {
            self.owners_until_ms.insert(tab.to_owned(), until_ms);
        }
        self.count("hold");
    }

    pub fn owner_returns(&mut self, tab: &str) {
        self.owners_until_ms.retain(|held, until_ms| held != tab || *until_ms != u64::MAX);
        if self.tabs.get(tab).is_some_and(|tab| tab.driver.is_owner()) {
            self.owners_until_ms.remove(tab);
        }
    }

    fn tab_with_id(&self, tab_id: i32) -> Option<&TabEntry> {
        self.ids.iter().find(|(_, id)| **id == tab_id).and_then(|(name, _)| self.tabs.get(name))
    }

    fn is_owners(&self, tab: &TabEntry, now_ms: u64) -> bool {
        tab.driver.is_owner() || self.owners_until_ms.get(&tab.name).is_some_and(|until_ms| now_ms < *until_ms)
    }

    pub fn see_read(&self, tab_id: i32, now_ms: u64) {
        self.require(self.tab_with_id(tab_id).is_none_or(|tab| !self.is_owners(tab, now_ms)), "no read under a hold");
    }

    /// `irreversible`: a call has at most one such effect, however often it is sent.
    pub fn see_effect(&mut self, tab_id: i32, call: u64, irreversible: bool, now_ms: u64) {
        self.calls[call as usize].irreversible_effects += u32::from(irreversible);
        let (issued, tab) = (&self.calls[call as usize], self.tab_with_id(tab_id));
        let agent = issued.call.caller.agent.as_str();
        self.require(tab.is_some_and(|tab| !self.is_owners(tab, now_ms)), "no effect under a hold");
        self.require(tab.and_then(|tab| tab.driver.agent()) == Some(agent), "one driver per tab");
        self.require(
            issued.call.tab.as_ref().is_none_or(|asked| tab.is_some_and(|tab| tab.name == *asked)),
            "no effect in another tab",
        );
        self.require(!self.stopped.contains(agent), "no effect from a stopped agent");
        self.require(issued.has_intent, "no effect before its intent is stored");
        self.require(issued.running, "no effect after a call has ended");
        self.require(issued.irreversible_effects <= 1, "no replay");
        self.count("input");
    }

    pub fn see_reply(&mut self, id: &str, reply: &Reply, now_ms: u64) {
        let owed = self.by_id(id).is_some_and(|issued| {
            issued.running = false;
            std::mem::take(&mut issued.owed)
        });
        self.require(owed, "one reply per request");
        let held = reply.tab.as_ref().and_then(|tab| self.tabs.get(tab)).is_some_and(|tab| self.is_owners(tab, now_ms));
        self.require(!held || (reply.view.is_none() && reply.url.is_none()), "nothing learned under a hold");
        self.count(reply.code.map_or("ok", protocol::Code::name));
    }

    pub fn see_report(&mut self, view: &Value, session: &Map<String, Value>, now_ms: u64) {
        let view = ProfileView::deserialize(view).unwrap_or_default();
        let is_stopped = |agent: &String| view.stops.binds(agent, None);
        self.stopped = AGENTS.map(str::to_owned).into_iter().filter(is_stopped).collect();
        for tab in &view.tabs {
            match session.get(&format!("tab:{}", tab.name)).and_then(|stored| stored[0]["id"].as_i64()) {
                Some(id) => self.ids.insert(tab.name.clone(), id as i32),
                None => self.ids.remove(&tab.name),
            };
            if let Some(before) = self.tabs.get(&tab.name).cloned() {
                self.check_change(&before, tab, now_ms);
            }
        }
        self.tabs = view.tabs.into_iter().map(|tab| (tab.name.clone(), tab)).collect();
    }

    fn check_change(&mut self, before: &TabEntry, after: &TabEntry, now_ms: u64) {
        let here = self.calls.iter().filter(|issued| issued.owed && issued.call.tab.as_ref() == Some(&after.name));
        let releases: Vec<_> = here
            .filter_map(|issued| match &issued.call.action {
                Action::Release { to } => Some((issued.call.caller.agent.as_str(), to.as_deref())),
                _ => None,
            })
            .collect();
        let is_heir = |agent: &str| releases.iter().any(|(_, to)| *to == Some(agent));
        let staying = |queue: &[String], other: &[String]| -> Vec<String> {
            queue.iter().filter(|agent| other.contains(agent) && !is_heir(agent)).cloned().collect()
        };
        self.require(
            staying(&before.queue, &after.queue) == staying(&after.queue, &before.queue),
            "the queue keeps its order",
        );
        self.require(after.queue.iter().collect::<BTreeSet<_>>().len() == after.queue.len(), "an agent queues once");
        let taken_by_button = self.owners_until_ms.get(&after.name) == Some(&u64::MAX);
        self.require(
            !taken_by_button || !before.driver.is_owner() || after.driver.is_owner(),
            "only the owner ends a hold",
        );
        if before.driver.label() == after.driver.label() {
            return;
        }

        if let Some(old) = before.driver.agent() {
            let let_go = releases.iter().any(|(agent, _)| *agent == old) || self.leaving.contains(old);
            let may_lapse = now_ms >= self.since_ms.get(&after.name).copied().unwrap_or_default() + CLAIM_MS;
            self.require(after.driver.is_owner() || let_go || may_lapse, "no agent takes a tab from another");
            let displaced_first = after.queue.first().is_some_and(|first| first == old);
            self.require(!after.driver.is_owner() || displaced_first, "the displaced agent is first");
        }
        if let Some(new) = after.driver.agent() {
            let first =
                before.queue.iter().find(|agent| !self.stopped.contains(*agent) && !self.leaving.contains(*agent));
            self.require(is_heir(new) || first.is_none_or(|first| first == new), "the first in the queue is next");
            self.since_ms.insert(after.name.clone(), now_ms);
            if first.is_some() {
                self.count("turn");
            }
        }
    }
}
