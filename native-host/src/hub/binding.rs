//! Makes what the owner has stopped or tightened in one profile bind the others, whenever they start.

use std::rc::Rc;

use protocol::fleet::Command;
use protocol::wire::{ToBrowser, Welcome};
use tokio::task::spawn_local;
use tracing::warn;

use super::state::Hub;
use crate::util::Outcome;

impl Hub {
    /// A profile that is closed learns of it from its next welcome.
    pub(super) fn spread_stop(self: &Rc<Self>, from: &str, command: &Command) {
        if !command.is_stop_or_resume() {
            return warn!("dropped a command from {from} for all profiles, which was no stop or resume");
        }
        self.stops.borrow_mut().apply(command, None);
        self.write_or_log(self.store.save_shared_stops(&self.stops.borrow()));
        for (name, profile) in self.profiles.borrow_mut().iter_mut().filter(|(name, _)| *name != from) {
            if profile.connection.is_some() || profile.browser.is_some() {
                let (hub, name, command) = (self.clone(), name.clone(), command.clone());
                spawn_local(async move {
                    if let Err(failure) = hub.pass_command(&name, command).await {
                        warn!("{name} did not take a stop or resume: {}", failure.code.name());
                    }
                });
            } else if profile.view.managed {
                profile.view.stops = self.stops.borrow().clone();
                self.write_or_log(self.store.save_stops(name, &profile.view.stops));
            }
        }
        self.notify();
    }

    /// Between its welcome and its first report, a profile is sent nothing. This goes out before any call does.
    pub(super) fn send_changes_since(&self, name: &str, welcome: &Welcome) {
        let profiles = self.profiles.borrow();
        let Some(profile) = profiles.get(name) else { return };
        let policy = self.policy_of(profile);
        if profile.view.managed && policy != welcome.policy {
            profile.send(&ToBrowser::Policy { policy });
        }
        for command in welcome.stops.to_cover(&self.stops.borrow()) {
            profile.send(&ToBrowser::Command { id: self.next_serial(), command });
        }
    }

    /// They were stored as they came, unless the disk was full.
    pub(super) fn confirm_rules(&self, name: &str) -> Outcome<()> {
        self.write_or_refuse(self.store.save_shared_stops(&self.stops.borrow()))?;
        self.with_profile(name, |profile| match profile.view.managed {
            true => Ok(()),
            false => self.write_or_refuse(self.store.copy_settings(name, &profile.view.settings)),
        })?
    }
}
