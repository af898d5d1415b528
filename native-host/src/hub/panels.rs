//! Lets a panel in one browser see and steer the other profiles.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use protocol::Code;
use protocol::fleet::{Command, CommandOutput, ViewerUpdate};
use protocol::wire::ToBrowser;
use tokio::sync::oneshot;
use tokio::task::spawn_local;
use tokio::time::{Instant, sleep, timeout_at};

use super::Hub;
use crate::Outcome;

const FLEET_GAP: Duration = Duration::from_millis(100);
const COMMAND_PATIENCE: Duration = Duration::from_secs(25);
const AUDIT_PAGE: usize = 100;

impl Hub {
    pub(super) async fn publish_fleet(self: Rc<Self>) {
        let mut published = (Vec::new(), Vec::new());
        loop {
            self.fleet_changed.notified().await;
            let links: Vec<_> = self.profiles.borrow().values().map(|profile| profile.link_id()).collect();
            let fleet = (self.profile_views(), links);
            if fleet != published {
                for profile in self.profiles.borrow().values() {
                    // A browser knows itself best, so it is told only its own name and standing.
                    let mut profiles = fleet.0.clone();
                    profiles
                        .iter_mut()
                        .filter(|view| view.name == profile.view.name)
                        .for_each(|view| view.tabs.clear());
                    profile.send(&ToBrowser::Fleet { you: profile.view.name.clone(), profiles });
                }
                published = fleet;
            }
            sleep(FLEET_GAP).await;
        }
    }

    /// The tabs of this profile that another browser's panel shows.
    pub(super) fn watched_in(&self, name: &str) -> BTreeSet<String> {
        let profiles = self.profiles.borrow();
        let others = profiles.values().filter(|other| other.view.name != name).filter_map(|other| other.link.as_ref());
        let is_here = |tab: &&String| {
            profiles.get(name).is_some_and(|profile| profile.view.tabs.iter().any(|own| own.name == **tab))
        };
        others.flat_map(|link| &link.watching).filter(is_here).cloned().collect()
    }

    pub(super) fn share_watching(&self, fresh: &BTreeSet<String>) {
        for (name, profile) in self.profiles.borrow().iter() {
            let tabs = self.watched_in(name);
            profile.send(&ToBrowser::Watched { fresh: tabs.intersection(fresh).cloned().collect(), tabs });
        }
        self.notify();
    }

    pub(super) fn pass_viewer_update(&self, from: &str, tab: String, update: ViewerUpdate) {
        let profiles = self.profiles.borrow();
        let links =
            profiles.values().filter(|profile| profile.view.name != from).filter_map(|profile| profile.link.as_ref());
        let viewers: Vec<_> =
            links.filter(|link| link.watching.contains(&tab) && link.outbox.is_keeping_up()).collect();
        let message = ToBrowser::ViewerUpdate { tab, update };
        for link in viewers {
            link.outbox.send(&message);
        }
    }

    pub(super) async fn obey_panel(self: &Rc<Self>, name: &str, command: Command) -> Outcome<CommandOutput> {
        let kind = self.with_profile(name, |profile| (profile.view.managed, profile.link.is_some()));
        match command {
            Command::Audit { filter } => {
                return self.stored(self.store.query(&filter, true, AUDIT_PAGE)).map(CommandOutput::Audit);
            }
            Command::NewProfile { name } => return self.new_profile(name).map(CommandOutput::Name),
            Command::StopProfile => self.stop_profile(name).await,
            Command::RemoveProfile => self.remove_profile(name).await,
            Command::RenameProfile { name: to } => self.rename_profile(name, &to),
            Command::MakeDefault => self.make_default(name),
            Command::Set { key, value } if kind.clone()?.0 => self.set(name, &key, &value, true).map(drop),
            Command::Revoke { grant } if kind == Ok((true, false)) => self.revoke(name, grant),
            command => return self.pass_command(name, command).await,
        }
        .map(|()| CommandOutput::Done)
    }

    async fn pass_command(self: &Rc<Self>, name: &str, command: Command) -> Outcome<CommandOutput> {
        let (deadline, launch) = (Instant::now() + COMMAND_PATIENCE, self.last_launch.borrow().clone());
        self.reach(name, &launch, deadline).await?;
        let (id, (sender, result)) = (self.next_serial(), oneshot::channel());
        self.command_results.borrow_mut().insert(id, sender);
        self.with_profile(name, |profile| {
            profile.used_at = Instant::now();
            profile.send(&ToBrowser::Command { id, command })
        })?;
        let result = timeout_at(deadline, result).await;
        self.command_results.borrow_mut().remove(&id);
        result
            .ok()
            .and_then(Result::ok)
            .unwrap_or_else(|| Err(Code::Timeout.because(format!("{name} did not answer."))))
    }

    /// A stop is for an agent wherever it works, in a browser that is yet to start too.
    pub(super) fn spread(self: &Rc<Self>, from: &str, command: &Command) {
        for (name, profile) in self.profiles.borrow_mut().iter_mut().filter(|(name, _)| *name != from) {
            if profile.link.is_some() || profile.browser.is_some() {
                let (hub, name, command) = (self.clone(), name.clone(), command.clone());
                spawn_local(async move { hub.pass_command(&name, command).await });
            } else if profile.view.managed {
                profile.view.stops.apply(command, None);
                self.keep(self.store.save_stops(name, &profile.view.stops));
            }
        }
        self.notify();
    }
}
