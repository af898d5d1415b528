//! Who has each tab, and whether it changed hands by the rules.

use std::collections::{BTreeMap, BTreeSet};

use protocol::Action;
use protocol::fleet::{Driver, TabEntry};

use super::calls::{Calls, Issued};
use super::{AGENTS, CLAIM_MS, Counts};
use crate::chrome::TabId;
use crate::wire::worker::Panel;

pub const OWNER_GRACE_MS: u64 = 10_000;
const UNTIL_RETURNED: u64 = u64::MAX;

#[derive(Default)]
pub struct Ownership {
    /// The agent whose process is ending.
    pub leaving: Option<&'static str>,
    tabs: BTreeMap<String, TabEntry>,
    names: BTreeMap<TabId, String>,
    /// Until when each tab is the owner's, by what the owner has done.
    owners_until_ms: BTreeMap<String, u64>,
    stopped: BTreeSet<&'static str>,
    /// When each tab's driver got it.
    since_ms: BTreeMap<String, u64>,
}

/// The `release` calls that are under way on one tab.
#[derive(Default)]
struct Releases<'a> {
    by: Vec<&'a str>,
    to: Vec<&'a str>,
}

impl<'a> Releases<'a> {
    fn of(tab: &str, calls: &'a Calls) -> Self {
        let mut releases = Self::default();
        for issued in calls.awaiting_reply() {
            if let Action::Release { to } = &issued.call.action
                && issued.call.tab.as_deref() == Some(tab)
            {
                releases.by.push(issued.agent());
                releases.to.extend(to.as_deref());
            }
        }
        releases
    }
}

impl Ownership {
    pub fn name_of(&self, tab_id: TabId) -> Option<&str> {
        self.names.get(&tab_id).map(String::as_str)
    }

    pub fn entry(&self, tab: &str) -> Option<&TabEntry> {
        self.tabs.get(tab)
    }

    fn is_held(&self, tab: &str) -> bool {
        self.tabs.get(tab).is_some_and(|entry| entry.driver.is_owner())
    }

    pub fn is_owners(&self, tab: &str, now_ms: u64) -> bool {
        self.is_held(tab) || self.owners_until_ms.get(tab).is_some_and(|until_ms| now_ms < *until_ms)
    }

    pub fn owner_takes(&mut self, tab: &str) {
        if !self.is_held(tab) {
            self.owners_until_ms.insert(tab.to_owned(), UNTIL_RETURNED);
        }
    }

    pub fn owner_clicks(&mut self, tab: &str, now_ms: u64) {
        if self.tabs[tab].driver == Driver::Free {
            self.owners_until_ms.insert(tab.to_owned(), now_ms + OWNER_GRACE_MS);
        } else {
            self.owner_takes(tab);
        }
    }

    pub fn owner_returns(&mut self, tab: &str) {
        if self.is_held(tab) || self.owners_until_ms.get(tab) == Some(&UNTIL_RETURNED) {
            self.owners_until_ms.remove(tab);
        }
    }

    pub fn check_effect(&self, tab: &str, issued: &Issued, now_ms: u64) {
        assert!(!self.is_owners(tab, now_ms), "no effect under a hold");
        assert!(self.tabs[tab].driver.agent() == Some(issued.agent()), "one driver per tab");
        assert!(issued.call.tab.as_ref().is_none_or(|asked| asked == tab), "no effect in another tab");
        assert!(!self.stopped.contains(issued.agent()), "no effect from a stopped agent");
    }

    pub fn check_drained(&self) {
        for entry in self.tabs.values() {
            assert!(entry.queue.is_empty() && entry.driver == Driver::Free, "queues drain");
        }
    }

    pub fn see_panel(&mut self, panel: &Panel, calls: &Calls, counts: &mut Counts, now_ms: u64) {
        self.stopped = AGENTS.into_iter().filter(|agent| panel.view.stops.binds(agent, None)).collect();
        self.names = panel.ids.iter().map(|(name, id)| (*id, name.clone())).collect();
        let earlier = std::mem::take(&mut self.tabs);
        for after in &panel.view.tabs {
            self.tabs.insert(after.name.clone(), after.clone());
            let Some(before) = earlier.get(&after.name) else { continue };
            let releases = Releases::of(&after.name, calls);
            check_queue(before, after, &releases);
            if before.driver.label() != after.driver.label() {
                self.check_loss(before, after, &releases, now_ms);
                self.check_gain(before, after, &releases, counts, now_ms);
            }
        }
    }

    fn check_loss(&self, before: &TabEntry, after: &TabEntry, releases: &Releases, now_ms: u64) {
        if before.driver.is_owner() {
            assert!(self.owners_until_ms.get(&after.name) != Some(&UNTIL_RETURNED), "only the owner ends a hold");
        }
        let Some(old) = before.driver.agent() else { return };
        if after.driver.is_owner() {
            assert!(after.queue.first().is_some_and(|first| first == old), "the displaced agent is first");
            return;
        }
        let has_let_go = releases.by.contains(&old) || self.leaving == Some(old);
        let since_ms = self.since_ms.get(&after.name).copied().unwrap_or_default();
        assert!(has_let_go || now_ms >= since_ms + CLAIM_MS, "no agent takes a tab from another");
    }

    fn check_gain(
        &mut self,
        before: &TabEntry,
        after: &TabEntry,
        releases: &Releases,
        counts: &mut Counts,
        now_ms: u64,
    ) {
        let Some(new) = after.driver.agent() else { return };
        self.since_ms.insert(after.name.clone(), now_ms);
        let is_able = |agent: &&str| !self.stopped.contains(agent) && self.leaving != Some(agent);
        if let Some(first) = before.queue.iter().map(String::as_str).find(is_able) {
            assert!(first == new || releases.to.contains(&new), "the first in the queue is next");
            counts.add("turn");
        }
    }
}

fn check_queue(before: &TabEntry, after: &TabEntry, releases: &Releases) {
    // An agent that the tab is released to goes to the front.
    let stays = |agent: &&String| {
        before.queue.contains(agent) && after.queue.contains(agent) && !releases.to.contains(&agent.as_str())
    };
    assert!(before.queue.iter().filter(stays).eq(after.queue.iter().filter(stays)), "the queue keeps its order");
    let distinct: BTreeSet<_> = after.queue.iter().collect();
    assert!(distinct.len() == after.queue.len(), "an agent queues once");
}
