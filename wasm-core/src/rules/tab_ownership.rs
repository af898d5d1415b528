//! Who has one tab, and who waits for it.

use std::collections::BTreeSet;

use protocol::fleet::{Driver, Hold, TabEntry};
use protocol::settings::Settings;
use serde::{Deserialize, Serialize};

use crate::step::problem::Holder;

/// How long a free tab stays the owner's after their last input.
const OWNER_GRACE_MS: u64 = 10_000;
pub const MAX_QUEUE: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TabOwnership {
    driver: Driver,
    queue: Vec<String>,
    /// Queued agents that have asked the owner for the tab.
    reclaims: BTreeSet<String>,
    private_to: Option<String>,
    /// The agents that have seen the page since anyone else drove it.
    informed: BTreeSet<String>,
    owner_until_ms: u64,
    /// The agent of each call in progress.
    calls: Vec<String>,
    /// It is a popup that the owner has only because they had its opener.
    held_with_opener: bool,
}

#[derive(Debug)]
pub enum TabEvent<'a> {
    Added(TabOwnership),
    CallBegan(&'a str),
    CallEnded(&'a str),
    Drove(&'a str),
    Saw(&'a str),
    /// Everyone must look before they act again.
    MustBeSeenAgain,
    Acquire {
        agent: &'a str,
        reclaim: bool,
    },
    LeaveQueue(&'a str),
    Release {
        agent: &'a str,
        to: Option<&'a str>,
    },
    Handoff {
        agent: &'a str,
        reason: &'a str,
    },
    TakeControl,
    OwnerInput,
    Return,
    Closed,
}

/// The names are the audit log's.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Transition {
    Leased,
    Queued,
    Released,
    LeftQueue,
    Lapsed,
    HandedOff,
    Taken,
    Returned,
    Stopped,
    Resumed,
    Closed,
}

impl Transition {
    /// Whether its agent neither has the tab nor waits for it any more.
    pub fn lets_go(self) -> bool {
        matches!(self, Self::Released | Self::LeftQueue | Self::Lapsed | Self::Closed)
    }
}

/// What happened, and to which agent.
type Happened = (Transition, Option<String>);

impl TabOwnership {
    pub fn free(private_to: Option<String>) -> Self {
        Self { private_to, ..Self::default() }
    }

    /// Of a tab that was saved when its browser closed.
    pub fn saved(entry: &TabEntry) -> Self {
        let mut informed = BTreeSet::new();
        if !entry.driver.is_owner() {
            informed.extend(entry.opened_by.clone());
        }
        Self {
            driver: entry.driver.clone(),
            queue: entry.queue.clone(),
            reclaims: entry.reclaims.clone(),
            private_to: entry.private_to.clone(),
            informed,
            ..Self::default()
        }
    }

    /// A popup belongs to whoever has its opener. Nobody waits for it, so it repeats no request to the owner.
    pub fn for_popup(&self) -> Self {
        let held_with_opener = self.driver.is_owner();
        let driver = if held_with_opener { Driver::Owner(Hold::Taken) } else { self.driver.clone() };
        let (queue, reclaims, calls) = Default::default();
        Self { driver, queue, reclaims, calls, held_with_opener, ..self.clone() }
    }

    /// Whether its hold ends with its opener's.
    pub fn is_held_with_opener(&self) -> bool {
        self.held_with_opener
    }

    pub fn driver(&self) -> &Driver {
        &self.driver
    }

    pub fn queue(&self) -> &[String] {
        &self.queue
    }

    pub fn reclaims(&self) -> &BTreeSet<String> {
        &self.reclaims
    }

    pub fn private_to(&self) -> Option<&str> {
        self.private_to.as_deref()
    }

    pub fn calls(&self) -> &[String] {
        &self.calls
    }

    pub fn has_been_seen_by(&self, agent: &str) -> bool {
        self.informed.contains(agent)
    }

    pub fn is_driven_by(&self, agent: &str) -> bool {
        self.driver.agent() == Some(agent)
    }

    /// From 1.
    pub fn place_of(&self, agent: &str) -> Option<usize> {
        self.queue.iter().position(|queued| queued == agent).map(|index| index + 1)
    }

    /// Whether the agent has the tab or waits for it.
    pub fn involves(&self, agent: &str) -> bool {
        self.is_driven_by(agent) || self.place_of(agent).is_some()
    }

    /// Whether the owner holds it, or has just been using it.
    pub fn is_owners(&self, now_ms: u64) -> bool {
        self.driver.is_owner() || self.owner_until_ms > now_ms
    }

    pub(super) fn holder_other_than(&self, agent: &str, now_ms: u64) -> Option<Holder> {
        match &self.driver {
            Driver::Agent { name, .. } if name == agent => None,
            Driver::Agent { name, .. } => Some(Holder::Agent(name.clone())),
            Driver::Free if now_ms >= self.owner_until_ms => None,
            Driver::Free => Some(Holder::OwnerForNow),
            Driver::Owner(_) => Some(Holder::Owner),
        }
    }

    pub(super) fn next_deadline_ms(&self, now_ms: u64) -> Option<u64> {
        if self.owner_until_ms <= now_ms {
            return self.lapses_ms();
        }
        Some(self.lapses_ms().map_or(self.owner_until_ms, |at_ms| at_ms.min(self.owner_until_ms)))
    }

    pub(super) fn apply(&mut self, event: TabEvent, now_ms: u64, terms: &Settings) -> Option<Happened> {
        let free = self.driver == Driver::Free;
        let by = |transition, agent: &str| Some((transition, Some(agent.to_owned())));
        match event {
            TabEvent::CallBegan(agent) => {
                self.calls.push(agent.to_owned());
                self.renew(agent, now_ms, terms);
            }
            TabEvent::CallEnded(agent) => {
                let index = self.calls.iter().position(|caller| caller == agent)?;
                self.calls.swap_remove(index);
                self.renew(agent, now_ms, terms);
            }
            TabEvent::Drove(agent) => self.informed.retain(|informed| informed == agent),
            TabEvent::Saw(agent) if self.informed.len() < MAX_QUEUE => {
                self.informed.insert(agent.to_owned());
            }
            TabEvent::MustBeSeenAgain => self.informed.clear(),
            TabEvent::Acquire { agent, .. } if free && now_ms >= self.owner_until_ms => {
                self.lease(agent, now_ms, terms);
                return by(Transition::Leased, agent);
            }
            TabEvent::Acquire { agent, reclaim } if !self.is_driven_by(agent) => {
                if reclaim {
                    self.reclaims.insert(agent.to_owned());
                }
                if self.place_of(agent).is_none() {
                    self.queue.push(agent.to_owned());
                    return by(Transition::Queued, agent);
                }
            }
            TabEvent::Release { agent, to } if self.is_driven_by(agent) => {
                self.driver = Driver::Free;
                if let Some(heir) = to {
                    self.put_first(heir);
                }
                return by(Transition::Released, agent);
            }
            TabEvent::Release { agent, .. } | TabEvent::LeaveQueue(agent) if self.place_of(agent).is_some() => {
                self.leave_queue(agent);
                return by(Transition::LeftQueue, agent);
            }
            TabEvent::Handoff { agent, reason } if self.is_driven_by(agent) => {
                let hold = Hold::Handoff { agent: agent.to_owned(), reason: reason.to_owned() };
                return Some((Transition::HandedOff, self.hold(hold)));
            }
            TabEvent::OwnerInput if free => {
                self.owner_until_ms = now_ms + OWNER_GRACE_MS;
                self.informed.clear();
            }
            TabEvent::OwnerInput | TabEvent::TakeControl if !self.driver.is_owner() => {
                return Some((Transition::Taken, self.hold(Hold::Taken)));
            }
            TabEvent::Return if self.driver.is_owner() => {
                self.driver = Driver::Free;
                self.owner_until_ms = 0;
                self.held_with_opener = false;
                self.reclaims.clear();
                return Some((Transition::Returned, None));
            }
            _ => {}
        }
        None
    }

    /// Draws the consequences of the stops and the time.
    pub(super) fn advance(
        &mut self,
        is_stopped: impl Fn(&str) -> bool,
        now_ms: u64,
        terms: &Settings,
    ) -> Vec<Happened> {
        let mut happened = Vec::new();
        match self.driver.clone() {
            Driver::Agent { name, .. } if is_stopped(&name) => {
                happened.push((Transition::Stopped, self.hold(Hold::Stop { agent: name })));
            }
            Driver::Agent { name, .. } if self.lapses_ms().is_some_and(|at_ms| at_ms <= now_ms) => {
                happened.push((Transition::Lapsed, Some(name)));
                self.driver = Driver::Free;
            }
            Driver::Owner(Hold::Stop { agent }) if !is_stopped(&agent) => {
                happened.push((Transition::Resumed, Some(agent)));
                self.driver = Driver::Free;
            }
            _ => {}
        }
        if self.driver == Driver::Free
            && now_ms >= self.owner_until_ms
            && let Some(next) = self.queue.iter().find(|queued| !is_stopped(queued)).cloned()
        {
            self.lease(&next, now_ms, terms);
            happened.push((Transition::Leased, Some(next)));
        }
        happened
    }

    /// The agent has learnt that it was given the tab, so the tab no longer passes on for want of a call.
    pub(super) fn claim(&mut self, agent: &str, now_ms: u64, terms: &Settings) {
        if matches!(self.driver, Driver::Agent { claim_by_ms: Some(_), .. }) {
            self.renew(agent, now_ms, terms);
        }
    }

    fn put_first(&mut self, heir: &str) {
        if self.private_to.is_some() {
            self.private_to = Some(heir.to_owned());
        }
        self.queue.retain(|queued| queued != heir);
        self.queue.insert(0, heir.to_owned());
    }

    fn leave_queue(&mut self, agent: &str) {
        self.queue.retain(|queued| queued != agent);
        self.reclaims.remove(agent);
    }

    fn lease(&mut self, agent: &str, now_ms: u64, terms: &Settings) {
        self.leave_queue(agent);
        let is_calling = self.calls.iter().any(|caller| caller == agent);
        let claim_by_ms = if is_calling { None } else { Some(now_ms + terms.claim_ms) };
        self.driver = Driver::Agent { name: agent.to_owned(), until_ms: now_ms + terms.lease_ms, claim_by_ms };
    }

    fn renew(&mut self, agent: &str, now_ms: u64, terms: &Settings) {
        if self.is_driven_by(agent) {
            let until_ms = now_ms + terms.lease_ms;
            self.driver = Driver::Agent { name: agent.to_owned(), until_ms, claim_by_ms: None };
        }
    }

    /// Gives the tab to the owner, and returns the agent that it displaces to the front of the queue.
    fn hold(&mut self, hold: Hold) -> Option<String> {
        let displaced = self.driver.agent().map(str::to_owned);
        if let Some(agent) = &displaced {
            self.queue.insert(0, agent.clone());
        }
        self.driver = Driver::Owner(hold);
        self.informed.clear();
        displaced
    }

    /// When the lease lapses. It never does during a call, and does early if it is unclaimed while others wait.
    fn lapses_ms(&self) -> Option<u64> {
        let Driver::Agent { name, until_ms, claim_by_ms } = &self.driver else { return None };
        match claim_by_ms {
            _ if self.calls.contains(name) => None,
            Some(claim_by_ms) if !self.queue.is_empty() => Some(*claim_by_ms.min(until_ms)),
            _ => Some(*until_ms),
        }
    }
}
