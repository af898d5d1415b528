//! Brings one profile's stops into line with those that bind all.

use crate::fleet::{Command, Stops};

impl Stops {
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
