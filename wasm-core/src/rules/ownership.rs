//! Who has each tab. [`Ownership::apply`] makes every transition.

use std::collections::{BTreeMap, BTreeSet};

use protocol::fleet::{Command, Driver, Hold, Stops};
use protocol::settings::Settings;
use protocol::wire::Caller;
use protocol::{Code, Failure};
use serde::{Deserialize, Serialize};

use crate::Outcome;

/// How long a free tab stays the owner's after their last input.
const OWNER_GRACE_MS: u64 = 10_000;
pub const MAX_QUEUE: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seat {
    pub driver: Driver,
    pub queue: Vec<String>,
    pub reclaims: BTreeSet<String>,
    pub private_to: Option<String>,
    /// The agents that have seen the page since anyone else drove it.
    pub informed: BTreeSet<String>,
    pub owner_until_ms: u64,
    /// One entry for each call in progress.
    pub calls: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Ownership {
    pub seats: BTreeMap<String, Seat>,
    pub stops: Stops,
    /// The process of each agent that has one.
    pub processes: BTreeMap<String, String>,
}

#[derive(Debug)]
pub enum Event<'a> {
    Tab(&'a str, TabEvent<'a>),
    /// Any call at all.
    Heard(&'a Caller),
    Told {
        agent: &'a str,
    },
    Left {
        process: &'a str,
    },
    StopOrResume(&'a Command),
    Tick,
}

#[derive(Debug)]
pub enum TabEvent<'a> {
    Added(Seat),
    CallBegan(&'a str),
    CallEnded(&'a str),
    Drove(&'a str),
    Saw(&'a str),
    Acquire { agent: &'a str, reclaim: bool },
    LeaveQueue(&'a str),
    Release { agent: &'a str, to: Option<&'a str> },
    Handoff { agent: &'a str, reason: &'a str },
    TakeControl,
    OwnerInput,
    Return,
    Closed,
}

/// A change of hands, for the record.
#[derive(Debug, PartialEq)]
pub struct Change {
    pub tab: String,
    pub agent: Option<String>,
    pub what: &'static str,
}

impl Seat {
    pub fn place_of(&self, agent: &str) -> Option<usize> {
        self.queue.iter().position(|queued| queued == agent).map(|index| index + 1)
    }

    /// Whether the agent has the tab or waits for it.
    pub fn involves(&self, agent: &str) -> bool {
        self.driver.agent() == Some(agent) || self.place_of(agent).is_some()
    }

    /// How a popup of this tab starts.
    pub fn for_popup(&self) -> Self {
        Self {
            queue: self.queue.iter().take(self.driver.is_owner().into()).cloned().collect(),
            calls: Vec::new(),
            ..self.clone()
        }
    }

    fn leave_queue(&mut self, agent: &str) {
        self.queue.retain(|queued| queued != agent);
        self.reclaims.remove(agent);
    }

    fn lease(&mut self, agent: &str, now_ms: u64, terms: &Settings) {
        self.leave_queue(agent);
        let claim_by_ms = (!self.calls.iter().any(|caller| caller == agent)).then_some(now_ms + terms.claim_ms);
        self.driver = Driver::Agent { name: agent.to_owned(), until_ms: now_ms + terms.lease_ms, claim_by_ms };
    }

    fn renew(&mut self, agent: &str, now_ms: u64, terms: &Settings) {
        if self.driver.agent() == Some(agent) {
            self.driver =
                Driver::Agent { name: agent.to_owned(), until_ms: now_ms + terms.lease_ms, claim_by_ms: None };
        }
    }

    /// Gives the tab to the owner, and returns the agent that it displaces to the front of the queue.
    fn hold(&mut self, hold: Hold) -> Option<String> {
        let displaced = self.driver.agent().map(str::to_owned);
        self.queue.splice(..0, displaced.clone());
        self.driver = Driver::Owner(hold);
        self.informed.clear();
        displaced
    }

    /// When the lease lapses, if it can.
    fn lapses_ms(&self) -> Option<u64> {
        let Driver::Agent { name, until_ms, claim_by_ms } = &self.driver else { return None };
        let unclaimed = claim_by_ms.filter(|_| !self.queue.is_empty());
        (!self.calls.contains(name)).then(|| unclaimed.map_or(*until_ms, |claim_ms| claim_ms.min(*until_ms)))
    }

    /// Returns what happened, and to whom.
    fn apply(&mut self, event: TabEvent, now_ms: u64, terms: &Settings) -> Option<(&'static str, Option<String>)> {
        let free = self.driver == Driver::Free;
        let by = |what, agent: &str| Some((what, Some(agent.to_owned())));
        match event {
            TabEvent::Added(seat) => *self = seat,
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
            TabEvent::Saw(agent) if self.informed.len() < MAX_QUEUE => drop(self.informed.insert(agent.to_owned())),
            TabEvent::Acquire { agent, .. } if free && now_ms >= self.owner_until_ms => {
                self.lease(agent, now_ms, terms);
                return by("leased", agent);
            }
            TabEvent::Acquire { agent, reclaim } if self.driver.agent() != Some(agent) => {
                self.reclaims.extend(reclaim.then(|| agent.to_owned()));
                if self.place_of(agent).is_none() {
                    self.queue.push(agent.to_owned());
                    return by("queued", agent);
                }
            }
            TabEvent::Release { agent, to } if self.driver.agent() == Some(agent) => {
                self.driver = Driver::Free;
                if let Some(heir) = to {
                    self.private_to = self.private_to.take().map(|_| heir.to_owned());
                    self.queue.retain(|queued| queued != heir);
                    self.queue.insert(0, heir.to_owned());
                }
                return by("released", agent);
            }
            TabEvent::Release { agent, .. } | TabEvent::LeaveQueue(agent) if self.place_of(agent).is_some() => {
                self.leave_queue(agent);
                return by("left_queue", agent);
            }
            TabEvent::Handoff { agent, reason } if self.driver.agent() == Some(agent) => {
                let hold = Hold::Handoff { agent: agent.to_owned(), reason: reason.to_owned() };
                return Some(("handed_off", self.hold(hold)));
            }
            TabEvent::OwnerInput if free => {
                self.owner_until_ms = now_ms + OWNER_GRACE_MS;
                self.informed.clear();
            }
            TabEvent::OwnerInput | TabEvent::TakeControl if !self.driver.is_owner() => {
                return Some(("taken", self.hold(Hold::Taken)));
            }
            TabEvent::Return if self.driver.is_owner() => {
                (self.driver, self.owner_until_ms) = (Driver::Free, 0);
                self.reclaims.clear();
                return Some(("returned", None));
            }
            _ => {}
        }
        None
    }
}

impl Ownership {
    pub fn apply(&mut self, event: Event, now_ms: u64, terms: &Settings) -> Vec<Change> {
        let mut changes = Vec::new();
        let mut tell = |tab: &str, seat: &mut Seat, event: TabEvent| {
            changes.extend(seat.apply(event, now_ms, terms).map(|(what, agent)| Change {
                tab: tab.to_owned(),
                agent,
                what,
            }));
        };
        let claim = |seats: &mut BTreeMap<String, Seat>, agent: &str| {
            let unclaimed = |seat: &&mut Seat| matches!(seat.driver, Driver::Agent { claim_by_ms: Some(_), .. });
            seats.values_mut().filter(unclaimed).for_each(|seat| seat.renew(agent, now_ms, terms));
        };
        match event {
            Event::Tab(tab, TabEvent::Closed) => {
                changes.extend(self.seats.remove(tab).map(|_| Change {
                    tab: tab.to_owned(),
                    agent: None,
                    what: "closed",
                }));
            }
            Event::Tab(tab, event @ TabEvent::Added(_)) => {
                tell(tab, self.seats.entry(tab.to_owned()).or_default(), event)
            }
            Event::Tab(tab, event) => self.seats.get_mut(tab).map_or((), |seat| tell(tab, seat, event)),
            Event::Heard(caller) => {
                self.processes.extend(caller.process.clone().map(|process| (caller.agent.clone(), process)));
            }
            Event::Told { agent } => claim(&mut self.seats, agent),
            Event::Left { process } => {
                for (agent, _) in self.processes.extract_if(.., |_, its| its == process) {
                    for (tab, seat) in &mut self.seats {
                        tell(tab, seat, TabEvent::Release { agent: &agent, to: None });
                    }
                }
            }
            Event::StopOrResume(command) => {
                let agent = match command {
                    Command::StopAgent { agent, .. } | Command::ResumeAgent { agent } => Some(agent),
                    _ => None,
                };
                self.stops.apply(command, agent.and_then(|agent| self.processes.get(agent).cloned()));
                // A process's other names are stopped by name too, so that its end doesn't resume them.
                let is_stopped =
                    |process: &String| self.stops.agents.values().flatten().any(|stopped| stopped == process);
                let siblings: Vec<_> =
                    self.processes.clone().into_iter().filter(|(_, process)| is_stopped(process)).collect();
                self.stops.agents.extend(siblings.into_iter().map(|(agent, process)| (agent, Some(process))));
            }
            Event::Tick => {}
        }
        self.advance(now_ms, terms, &mut changes);
        changes
    }

    /// Draws the consequences of the stops and the time.
    fn advance(&mut self, now_ms: u64, terms: &Settings, changes: &mut Vec<Change>) {
        let stopped = |agent: &str| self.stops.binds(agent, self.processes.get(agent).map(String::as_str));
        for (tab, seat) in &mut self.seats {
            let mut note =
                |what, agent: &str| changes.push(Change { tab: tab.clone(), agent: Some(agent.to_owned()), what });
            match seat.driver.clone() {
                Driver::Agent { name, .. } if stopped(&name) => {
                    note("stopped", &name);
                    seat.hold(Hold::Stop { agent: name });
                }
                Driver::Agent { name, .. } if seat.lapses_ms().is_some_and(|at_ms| at_ms <= now_ms) => {
                    note("lapsed", &name);
                    seat.driver = Driver::Free;
                }
                Driver::Owner(Hold::Stop { agent }) if !stopped(&agent) => {
                    note("resumed", &agent);
                    seat.driver = Driver::Free;
                }
                _ => {}
            }
            if seat.driver == Driver::Free
                && now_ms >= seat.owner_until_ms
                && let Some(next) = seat.queue.iter().find(|queued| !stopped(queued)).cloned()
            {
                note("leased", &next);
                seat.lease(&next, now_ms, terms);
            }
        }
    }

    pub fn next_deadline_ms(&self, now_ms: u64) -> Option<u64> {
        let grace = |seat: &Seat| Some(seat.owner_until_ms).filter(|until_ms| *until_ms > now_ms);
        self.seats.values().flat_map(|seat| [seat.lapses_ms(), grace(seat)]).flatten().min()
    }

    pub fn check_not_stopped(&self, agent: &str) -> Outcome<()> {
        if self.stops.binds(agent, self.processes.get(agent).map(String::as_str)) {
            return Err(Failure::stopped(agent));
        }
        Ok(())
    }

    pub fn seat_known_to(&self, tab: &str, agent: &str) -> Outcome<&Seat> {
        let known = |seat: &&Seat| seat.private_to.as_deref().is_none_or(|keeper| keeper == agent);
        self.seats.get(tab).filter(known).ok_or_else(|| Failure::no_such_tab(tab))
    }

    /// Whether the agent may look at the tab or act on it now.
    pub fn standing(&self, tab: &str, agent: &str, now_ms: u64) -> Outcome<()> {
        self.check_not_stopped(agent)?;
        let seat = self.seat_known_to(tab, agent)?;
        let (code, who) = match &seat.driver {
            Driver::Agent { name, .. } if name == agent => return Ok(()),
            Driver::Free if now_ms >= seat.owner_until_ms => return Ok(()),
            Driver::Free => (Code::Busy, format!("the owner is using {tab}")),
            Driver::Agent { name, .. } => (Code::Busy, format!("{name} has {tab}")),
            Driver::Owner(_) => (Code::HumanControl, format!("the owner has {tab}")),
        };
        let place = match seat.place_of(agent) {
            Some(place) => format!("You are number {place} in its queue"),
            None => format!("You are not in its queue ({} waiting)", seat.queue.len()),
        };
        Err(code.because(format!(
            "{who}. {place}. Call `acquire` with `wait` to get it, or `open` with `new` for another tab."
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs a script against one tab, and gives its driver and queue. A number is a time in seconds.
    fn check(script: &str, expected: &str) {
        let terms = Settings::of(&Default::default(), true);
        let (mut ownership, mut now_ms) = (Ownership::default(), 0);
        ownership.apply(Event::Tab("t", TabEvent::Added(Seat::default())), 0, &terms);
        for step in script.split(", ") {
            let words: Vec<_> = step.split(' ').collect();
            let mut apply = |event| drop(ownership.apply(event, now_ms, &terms));
            let (caller, command);
            match words[..] {
                [agent, "acquires"] => {
                    for event in [
                        TabEvent::CallBegan(agent),
                        TabEvent::Acquire { agent, reclaim: false },
                        TabEvent::CallEnded(agent),
                    ] {
                        apply(Event::Tab("t", event));
                    }
                }
                [agent, "calls"] => apply(Event::Tab("t", TabEvent::CallBegan(agent))),
                [agent, "releases"] => apply(Event::Tab("t", TabEvent::Release { agent, to: None })),
                [agent, "passes", heir] => apply(Event::Tab("t", TabEvent::Release { agent, to: Some(heir) })),
                [agent, "in", process] => {
                    caller = Caller { agent: agent.into(), client: agent.into(), process: Some(process.into()) };
                    apply(Event::Heard(&caller));
                }
                [process, "ends"] => apply(Event::Left { process }),
                ["input"] => apply(Event::Tab("t", TabEvent::OwnerInput)),
                ["return"] => apply(Event::Tab("t", TabEvent::Return)),
                [verb @ ("stop" | "resume"), agent] => {
                    let agent = agent.to_owned();
                    command = if verb == "stop" {
                        Command::StopAgent { agent, process: None }
                    } else {
                        Command::ResumeAgent { agent }
                    };
                    apply(Event::StopOrResume(&command));
                }
                _ => {
                    now_ms = step.parse::<u64>().unwrap() * 1000;
                    ownership.apply(Event::Tick, now_ms, &terms);
                }
            }
        }
        let seat = &ownership.seats["t"];
        assert_eq!(
            format!("{} [{}]", seat.driver.label().unwrap_or("free"), seat.queue.join(" ")),
            expected,
            "{script}"
        );
    }

    #[test]
    fn the_queue_is_first_come_and_joined_once() {
        check("a acquires, b acquires, c acquires, b acquires", "a [b c]");
        check("a acquires, b acquires, c acquires, a releases", "b [c]");
        check("a acquires, b acquires, c acquires, b releases", "a [c]");
        check("a acquires, b acquires, c acquires, a passes c", "c [b]");
    }

    #[test]
    fn a_lease_lapses_but_never_during_a_call() {
        check("a acquires, 179", "a []");
        check("a acquires, 180", "free []");
        check("a acquires, a calls, b acquires, 9999", "a [b]");
    }

    #[test]
    fn an_unclaimed_tab_passes_on_only_while_others_wait() {
        check("a acquires, b acquires, c acquires, a releases, 60", "c []");
        check("a acquires, b acquires, a releases, 61", "b []");
        check("a acquires, b acquires, c acquires, a releases, b acquires, 61", "b [c]");
    }

    #[test]
    fn the_displaced_agent_is_first_and_no_timer_ends_a_hold() {
        check("a acquires, b acquires, input, 99999", "human [a b]");
        check("a acquires, b acquires, input, return", "a [b]");
    }

    #[test]
    fn input_in_a_free_tab_keeps_agents_out_for_ten_seconds() {
        check("input, a acquires, 9", "free [a]");
        check("input, a acquires, 10", "a []");
    }

    #[test]
    fn a_stop_covers_every_name_of_a_process() {
        check("a in p, b in p, a acquires, stop b", "human [a]");
        check("a in p, b in p, a acquires, stop b, resume a", "a []");
        check("a in p, b in p, a acquires, c acquires, stop b, p ends", "human [c]");
        check("a acquires, b acquires, stop a, return", "b [a]");
    }

    #[test]
    fn a_process_that_ends_lets_go() {
        check("a in p, a acquires, b acquires, p ends", "b []");
        check("b in p, a acquires, b acquires, p ends", "a []");
    }
}
