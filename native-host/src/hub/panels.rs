//! Lets a panel in one browser see and steer the other profiles.

use std::rc::Rc;
use std::time::Duration;

use protocol::fleet::{Command, CommandOutput};
use protocol::wire::ToBrowser;
use protocol::{Code, Failure, settings};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, timeout_at};

use super::audit_log;
use super::profile_changes::Editor;
use super::state::Hub;
use crate::util::Outcome;

const FLEET_GAP: Duration = Duration::from_millis(100);
const COMMAND_PATIENCE: Duration = Duration::from_secs(25);

impl Hub {
    pub(super) async fn publish_fleet(self: Rc<Self>) {
        let mut published_views = Vec::new();
        // An extension that has just connected has been told nothing, even if the views are the same.
        let mut published_to = Vec::new();
        loop {
            self.fleet_changed.notified().await;
            let connections: Vec<_> = self.profiles.borrow().values().map(|profile| profile.connection_id()).collect();
            let views = self.profile_views();
            if views != published_views || connections != published_to {
                for (name, profile) in self.profiles.borrow().iter() {
                    // A browser knows itself best, so it is told only its own name and standing.
                    let mut profiles = views.clone();
                    profiles.iter_mut().filter(|view| view.name == *name).for_each(|view| view.tabs.clear());
                    profile.send(&ToBrowser::Fleet { you: name.clone(), profiles });
                }
                published_views = views;
                published_to = connections;
            }
            sleep(FLEET_GAP).await;
        }
    }

    pub(super) async fn run_panel_command(
        self: &Rc<Self>,
        from: &str,
        name: &str,
        command: Command,
    ) -> Outcome<CommandOutput> {
        let is_managed = self.with_profile(name, |profile| profile.view.managed);
        let is_connected = self.with_profile(name, |profile| profile.connection.is_some()).unwrap_or(false);
        match command {
            Command::Audit { filter } => {
                return self.on_thread(audit_log::page, filter).await.map(CommandOutput::Audit);
            }
            Command::EditList { key, edit } if is_managed.clone()? => {
                let setting = settings::find(&key).map_err(Failure::bad_request)?;
                let old = self.with_profile(name, |profile| setting.value(&profile.view.settings, true))?;
                self.set_setting(name, &key, &edit.apply(setting, &old).map_err(Failure::bad_request)?, Editor::Owner)?;
            }
            Command::NewProfile { name } => return self.new_profile(name, Editor::Owner).map(CommandOutput::Name),
            Command::ChangeSecrets { change } => self.change_secrets_from(from, name, change).await?,
            Command::ListFlows => return self.list_flows().await.map(CommandOutput::Flows),
            Command::RunFlow { name: flow, values } => self.start_flow(is_managed.map(|_| name)?, flow, values).await?,
            Command::StopProfile => self.stop_profile(name).await?,
            Command::RemoveProfile => self.remove_profile(name, Editor::Owner).await?,
            Command::RenameProfile { name: to } => self.rename_profile(name, &to, Editor::Owner).await?,
            Command::MakeDefault => self.make_default(name, Editor::Owner)?,
            Command::Set { key, value } if is_managed.clone()? => {
                drop(self.set_setting(name, &key, &value, Editor::Owner)?)
            }
            Command::Revoke { grant } if is_managed.clone()? && !is_connected => self.revoke(name, grant)?,
            command => return self.pass_command(name, command).await,
        }
        Ok(CommandOutput::Done)
    }

    pub(super) async fn pass_command(self: &Rc<Self>, name: &str, command: Command) -> Outcome<CommandOutput> {
        let deadline = Instant::now() + COMMAND_PATIENCE;
        let launch = self.last_launch.borrow().clone();
        self.connect_to_profile(name, &launch, deadline).await?;
        let id = self.next_serial();
        let (sender, result) = oneshot::channel();
        self.command_results.borrow_mut().insert(id, sender);
        self.with_profile(name, |profile| {
            profile.used_at = Instant::now();
            profile.send(&ToBrowser::Command { id, command })
        })?;
        let result = timeout_at(deadline, result).await;
        self.command_results.borrow_mut().remove(&id);
        match result {
            Ok(Ok(result)) => result,
            _ => Err(Code::Timeout.because(format!("{name} did not answer."))),
        }
    }
}
