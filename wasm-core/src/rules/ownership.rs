//! Who has each tab, and which agents are stopped. [`Ownership::apply`] makes every transition.

use std::collections::BTreeMap;

use protocol::fleet::{Command, Stops};
use protocol::settings::Settings;
use protocol::wire::Caller;

use super::tab_ownership::{TabEvent, TabOwnership, Transition};
use crate::step::Outcome;
use crate::step::problem::Problem;

#[derive(Debug, Default)]
pub struct Ownership {
    tabs: BTreeMap<String, TabOwnership>,
    stops: Stops,
    /// The process of each agent that has one.
    processes: BTreeMap<String, String>,
}

#[derive(Debug)]
pub enum Event<'a> {
    Tab(&'a str, TabEvent<'a>),
    /// Any call at all.
    Heard(&'a Caller),
    /// The agent has been told of the tabs that it was given.
    Told {
        agent: &'a str,
    },
    Left {
        process: &'a str,
        /// Each tab that a `hold` keeps, with the agent that it keeps it for.
        kept: &'a [(String, String)],
    },
    StopOrResume(&'a Command),
    Tick,
}

/// A change of hands, for the record.
#[derive(Debug, PartialEq)]
pub struct Change {
    pub tab: String,
    pub transition: Transition,
    pub agent: Option<String>,
}

impl Change {
    fn new(tab: &str, (transition, agent): (Transition, Option<String>)) -> Self {
        Self { tab: tab.to_owned(), transition, agent }
    }
}

impl Ownership {
    pub fn restored(tabs: BTreeMap<String, TabOwnership>, stops: Stops, processes: BTreeMap<String, String>) -> Self {
        Self { tabs, stops, processes }
    }

    /// Takes over what the hub has kept for a managed profile.
    pub fn adopt(&mut self, tabs: Vec<(String, TabOwnership)>, stops: Stops) {
        self.tabs.extend(tabs);
        self.stops = stops;
    }

    pub fn tab(&self, name: &str) -> Option<&TabOwnership> {
        self.tabs.get(name)
    }

    pub fn stops(&self) -> &Stops {
        &self.stops
    }

    pub fn processes(&self) -> &BTreeMap<String, String> {
        &self.processes
    }

    pub fn apply(&mut self, event: Event, now_ms: u64, terms: &Settings) -> Vec<Change> {
        let mut changes = Vec::new();
        match event {
            Event::Tab(name, TabEvent::Added(tab)) => {
                self.tabs.insert(name.to_owned(), tab);
            }
            Event::Tab(name, TabEvent::Closed) => {
                if self.tabs.remove(name).is_some() {
                    changes.push(Change::new(name, (Transition::Closed, None)));
                }
            }
            Event::Tab(name, event) => {
                let change = self.tabs.get_mut(name).and_then(|tab| tab.apply(event, now_ms, terms));
                changes.extend(change.map(|change| Change::new(name, change)));
            }
            Event::Heard(caller) => {
                if let Some(process) = &caller.process {
                    self.processes.insert(caller.agent.clone(), process.clone());
                }
            }
            Event::Told { agent } => self.tabs.values_mut().for_each(|tab| tab.claim(agent, now_ms, terms)),
            Event::Left { process, kept } => {
                for (agent, _) in self.processes.extract_if(.., |_, its| its == process) {
                    let is_kept = |name: &String| kept.contains(&(name.clone(), agent.clone()));
                    for (name, tab) in self.tabs.iter_mut().filter(|(name, _)| !is_kept(name)) {
                        let change = tab.apply(TabEvent::Release { agent: &agent, to: None }, now_ms, terms);
                        changes.extend(change.map(|change| Change::new(name, change)));
                    }
                }
            }
            Event::StopOrResume(command) => self.stop_or_resume(command),
            Event::Tick => {}
        }
        let is_stopped = |agent: &str| self.stops.binds(agent, self.processes.get(agent).map(String::as_str));
        for (name, tab) in &mut self.tabs {
            changes.extend(tab.advance(is_stopped, now_ms, terms).into_iter().map(|change| Change::new(name, change)));
        }
        changes
    }

    fn stop_or_resume(&mut self, command: &Command) {
        let process = match command {
            Command::StopAgent { agent, .. } | Command::ResumeAgent { agent } => self.processes.get(agent).cloned(),
            _ => None,
        };
        self.stops.apply(command, process);
        // A process's other names are stopped by name too, so that its end doesn't resume them.
        for (agent, process) in &self.processes {
            if self.stops.agents.values().flatten().any(|stopped| stopped == process) {
                self.stops.agents.insert(agent.clone(), Some(process.clone()));
            }
        }
    }

    pub fn next_deadline_ms(&self, now_ms: u64) -> Option<u64> {
        self.tabs.values().filter_map(|tab| tab.next_deadline_ms(now_ms)).min()
    }

    pub fn check_not_stopped(&self, agent: &str) -> Outcome<()> {
        if self.stops.binds(agent, self.processes.get(agent).map(String::as_str)) {
            return Err(Problem::Stopped { agent: agent.to_owned() });
        }
        Ok(())
    }

    /// Another agent's private tab gets the same answer as one that doesn't exist.
    pub fn tab_known_to(&self, name: &str, agent: &str) -> Outcome<&TabOwnership> {
        match self.tabs.get(name) {
            Some(tab) if tab.private_to().is_none_or(|keeper| keeper == agent) => Ok(tab),
            _ => Err(Problem::NoSuchTab { tab: name.to_owned() }),
        }
    }

    /// Whether the agent may look at the tab or act on it now.
    pub fn check_may_use(&self, name: &str, agent: &str, now_ms: u64) -> Outcome<()> {
        self.check_not_stopped(agent)?;
        let tab = self.tab_known_to(name, agent)?;
        match tab.holder_other_than(agent, now_ms) {
            None => Ok(()),
            Some(by) => Err(Problem::TabTaken {
                tab: name.to_owned(),
                by,
                place: tab.place_of(agent),
                waiting: tab.queue().len(),
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs a script against one tab, and gives its driver and queue. A number is a time in seconds.
    fn check(script: &str, expected: &str) {
        let terms = Settings::of(&Default::default(), true);
        let (mut ownership, mut now_ms) = (Ownership::default(), 0);
        ownership.apply(Event::Tab("t", TabEvent::Added(TabOwnership::default())), 0, &terms);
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
                    caller =
                        Caller { agent: agent.into(), client: agent.into(), process: Some(process.into()), flow: None };
                    apply(Event::Heard(&caller));
                }
                [process, "ends"] => apply(Event::Left { process, kept: &[] }),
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
        let tab = &ownership.tabs["t"];
        assert_eq!(
            format!("{} [{}]", tab.driver().label().unwrap_or("free"), tab.queue().join(" ")),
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
