//! Which agents are stopped, and how one profile's stops are brought into line with those that bind all.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::command::Command;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Stops {
    /// Stop all: it binds every agent but those resumed since.
    pub all: bool,
    pub resumed: BTreeSet<String>,
    /// Each stopped agent, with its process if it has one.
    pub agents: BTreeMap<String, Option<String>>,
}

impl Stops {
    pub fn binds(&self, agent: &str, process: Option<&str>) -> bool {
        (self.all && !self.resumed.contains(agent))
            || self.agents.contains_key(agent)
            || (process.is_some() && self.agents.values().any(|stopped| stopped.as_deref() == process))
    }

    /// The stops that are here and not in `before`.
    pub fn since(&self, before: &Self) -> Vec<Command> {
        let mut stops = Vec::new();
        for (agent, process) in &self.agents {
            if !before.agents.contains_key(agent) {
                stops.push(Command::StopAgent { agent: agent.clone(), process: process.clone() });
            }
        }
        if self.all && before.all {
            let stopped_again = before.resumed.difference(&self.resumed);
            stops.extend(stopped_again.map(|agent| Command::StopAgent { agent: agent.clone(), process: None }));
        } else if self.all {
            stops.push(Command::StopAll);
        }
        stops
    }

    /// Applies a stop or a resume. `process` is that of the command's agent, whose other names share its fate.
    pub fn apply(&mut self, command: &Command, process: Option<String>) {
        match command {
            Command::StopAgent { agent, process: told } => {
                self.agents.insert(agent.clone(), told.clone().or(process));
            }
            Command::ResumeAgent { agent } => {
                let process = self.agents.remove(agent).flatten().or(process);
                self.agents.retain(|_, other| other.is_none() || *other != process);
                if self.all {
                    self.resumed.insert(agent.clone());
                }
            }
            Command::StopAll => {
                self.all = true;
                self.resumed.clear();
            }
            Command::ResumeAll => *self = Self::default(),
            _ => {}
        }
    }

    /// The commands after which these stops bind every agent that `wanted` does. None that is stopped is let go.
    pub fn to_cover(&self, wanted: &Self) -> Vec<Command> {
        let stop = |agent: &String, process| Command::StopAgent { agent: agent.clone(), process };
        let mut commands = Vec::new();
        if wanted.all && !self.all {
            commands.push(Command::StopAll);
            let free = wanted.resumed.iter().filter(|agent| !self.agents.contains_key(*agent));
            commands.extend(free.map(|agent| Command::ResumeAgent { agent: agent.clone() }));
        } else if wanted.all {
            let free = self.resumed.difference(&wanted.resumed).filter(|agent| !self.agents.contains_key(*agent));
            commands.extend(free.map(|agent| stop(agent, None)));
        }
        let missing = wanted.agents.iter().filter(|(agent, _)| !self.agents.contains_key(*agent));
        commands.extend(missing.map(|(agent, process)| stop(agent, process.clone())));
        commands
    }

    pub fn cover(&mut self, wanted: &Self) {
        self.to_cover(wanted).iter().for_each(|command| self.apply(command, None));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const AGENTS: [&str; 3] = ["a", "b", "c"];

    fn stops() -> impl Strategy<Value = Stops> {
        prop::collection::vec((0..4, prop::sample::select(&AGENTS)), 0..6).prop_map(|presses| {
            let mut stops = Stops::default();
            for (button, agent) in presses {
                let command = match button {
                    0 => Command::StopAll,
                    1 => Command::StopAgent { agent: agent.into(), process: None },
                    _ => Command::ResumeAgent { agent: agent.into() },
                };
                stops.apply(&command, None);
            }
            stops
        })
    }

    #[test]
    fn a_second_stop_all_is_news_for_the_agents_that_had_been_resumed() {
        let stop_ann = Command::StopAgent { agent: "ann".into(), process: None };
        let all = Stops { all: true, ..Stops::default() };
        let all_but_ann = Stops { resumed: ["ann".to_owned()].into(), ..all.clone() };
        assert_eq!(all.since(&Stops::default()), [Command::StopAll]);
        assert_eq!(all.since(&all_but_ann), [stop_ann]);
        assert_eq!(all_but_ann.since(&all), []);
    }

    proptest! {
        #[test]
        fn covering_binds_just_those_that_either_bound_and_is_then_done(own in stops(), wanted in stops()) {
            let mut covered = own.clone();
            covered.cover(&wanted);
            for agent in AGENTS.into_iter().chain(["newcomer"]) {
                prop_assert_eq!(covered.binds(agent, None), own.binds(agent, None) || wanted.binds(agent, None));
            }
            prop_assert_eq!(covered.to_cover(&wanted), []);
        }
    }
}
