//! Stopping and resuming agents, which holds in every profile.

use std::rc::Rc;

use protocol::audit::{Kind, Record};
use protocol::fleet::Command;
use protocol::hub_request::SpreadStop;

use super::state::Profile;
use crate::rules::ownership::Event;

/// For one that began in this profile.
pub fn apply_and_spread(profile: &Rc<Profile>, command: Command) {
    let command = apply(profile, command);
    let hub = profile.hub.clone();
    // A hub that is away learns of the stops from the first report that it gets.
    profile.chrome.spawn(async move { drop(hub.request(SpreadStop { command }).await) });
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
