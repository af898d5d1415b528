//! Stopping and resuming agents, which holds in every profile.

use std::rc::Rc;

use protocol::audit::{Kind, Record};
use protocol::fleet::{Command, Stops};

use super::state::Profile;
use crate::rules::ownership::Event;

/// For one that began in this profile.
pub fn apply_and_spread(profile: &Rc<Profile>, command: Command) {
    profile.hub.queue_stop(apply(profile, command));
    profile.changed.notify();
}

/// Takes on the stops that were made elsewhere while this profile was closed, or had no hub.
pub fn catch_up(profile: &Rc<Profile>, mut everywhere: Stops) {
    // The hub has yet to hear of these.
    profile.hub.waiting_stops().iter().for_each(|command| everywhere.apply(command, None));
    let missing = profile.access().ownership().stops().to_cover(&everywhere);
    for command in missing {
        apply(profile, command);
    }
}

/// Gives the command back with the agent's process, which other profiles may not know.
pub fn apply(profile: &Rc<Profile>, mut command: Command) -> Command {
    let agent = match &mut command {
        Command::StopAgent { agent, process } => {
            if process.is_none() {
                *process = profile.access().ownership().processes().get(agent).cloned();
            }
            Some(agent.clone())
        }
        Command::ResumeAgent { agent } => Some(agent.clone()),
        _ => None,
    };
    let verb = <&str>::from(&command).to_owned();
    profile.audit.add(Record { kind: Kind::Ownership, verb, agent, ..Record::default() });
    profile.apply(Event::StopOrResume(&command));
    command
}
