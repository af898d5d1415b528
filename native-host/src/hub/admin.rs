//! Does what a client requests of the hub itself.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use protocol::admin::{AdminMethod, AdminRequest, ChangeSecrets, SetSetting, Status};
use protocol::fleet::ProfileState;
use protocol::wire::{Launch, ToBrowser};
use protocol::{Failure, VERSION, names, settings};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::files;
use super::profile::PANEL_PROFILE;
use super::profile_changes::{Editor, io_failure};
use super::state::{ConnectedClient, Hub};
use crate::home::write_private;
use crate::util::Outcome;

const START_PATIENCE: Duration = Duration::from_secs(45);

/// Runs a handler, whose result must be of the type that its method promises.
async fn respond<M: AdminMethod>(method: M, handler: impl AsyncFnOnce(M) -> Outcome<M::Output>) -> Outcome<Value> {
    Ok(json!(handler(method).await?))
}

impl Hub {
    pub(super) async fn handle_admin(
        self: &Rc<Self>,
        client: &ConnectedClient,
        agent: Option<&str>,
        request: AdminRequest,
    ) -> Outcome<Value> {
        use AdminRequest::*;
        agent.map_or(Ok(()), |agent| names::check("agent", agent)).map_err(Failure::bad_request)?;
        let editor = Editor::Client(agent);
        match request {
            AgentName(it) => respond(it, async |it| self.name_agent(client, &it.wanted)).await,
            GetStatus(it) => respond(it, async |_| Ok(self.status().await)).await,
            Quit(it) => respond(it, async |_| self.quit().await).await,
            SetSetting(it) => respond(it, async |it| self.set_from_socket(it, editor)).await,
            ChangeSecrets(it) => respond(it, async |it| self.change_secrets_from_socket(it, editor).await).await,
            NewProfile(it) => respond(it, async |it| self.new_profile(it.name, editor)).await,
            StartProfile(it) => respond(it, async |it| self.start_profile(&it.name, &client.launch).await).await,
            StopProfile(it) => respond(it, async |it| self.stop_profile(&it.name).await).await,
            RemoveProfile(it) => respond(it, async |it| self.remove_profile(&it.name, editor).await).await,
            RenameProfile(it) => respond(it, async |it| self.rename_profile(&it.name, &it.to, editor).await).await,
            MakeDefault(it) => respond(it, async |it| self.make_default(&it.name, editor)).await,
            LendProfile(it) => respond(it, async |it| self.lend_profile(&it.name, client, editor).await).await,
            GetJournal(it) => respond(it, async |_| Ok(self.journal_of(agent.unwrap_or_default()))).await,
            CheckReadable(it) => respond(it, async |it| self.check_readable(agent.unwrap_or_default(), &it.path)).await,
            OpenPanel(it) => respond(it, async |_| self.open_panel(&client.launch).await).await,
        }
    }

    fn name_agent(&self, client: &ConnectedClient, wanted: &str) -> Outcome<String> {
        self.write_or_refuse(self.store.name_process(client.process.as_deref().unwrap_or_default(), wanted))
    }

    fn check_readable(&self, agent: &str, path: &str) -> Outcome<()> {
        let folders: Vec<_> =
            self.profiles.borrow().values().flat_map(|profile| self.settings_of(profile).folders).collect();
        files::allowed_path(&self.home, Path::new(path), &folders, agent).map(drop)
    }

    async fn status(&self) -> Status {
        self.wait_for_owner_browsers().await;
        Status { version: VERSION.into(), pid: std::process::id(), profiles: self.profile_views() }
    }

    async fn quit(&self) -> Outcome<()> {
        write_private(&self.home.quit_marker(), "").map_err(io_failure)?;
        self.stop_all_browsers().await;
        self.ending.set(true);
        self.notify();
        Ok(())
    }

    fn set_from_socket(&self, SetSetting { profile, key, value }: SetSetting, editor: Editor) -> Outcome<String> {
        // Checked first, so that a mistake makes no profile.
        settings::find(&key).and_then(|setting| setting.normalize(&value)).map_err(Failure::bad_request)?;
        self.ensure_managed(&profile, editor)?;
        self.set_setting(&profile, &key, &value, editor)
    }

    async fn change_secrets_from_socket(&self, request: ChangeSecrets, editor: Editor<'_>) -> Outcome<()> {
        let ChangeSecrets { profile, change } = request;
        // A mistyped name must not make a profile, and hide the secret in it.
        if profile == names::DEFAULT_PROFILE {
            self.ensure_managed(&profile, editor)?;
        }
        self.check_managed(&profile)?;
        self.change_secrets(&profile, change, editor).await
    }

    async fn start_profile(self: &Rc<Self>, name: &str, launch: &Launch) -> Outcome<()> {
        self.connect_to_profile(name, launch, Instant::now() + START_PATIENCE).await.map(drop)
    }

    async fn lend_profile(&self, name: &str, client: &ConnectedClient, editor: Editor<'_>) -> Outcome<()> {
        self.ensure_managed(name, editor)?;
        self.with_profile(name, |profile| profile.lent_to = Some(client.id))?;
        self.stop_profile(name).await
    }

    /// Opens the panel in the owner's Chrome, or else in a window of its own. Says which.
    async fn open_panel(self: &Rc<Self>, launch: &Launch) -> Outcome<String> {
        self.wait_for_owner_browsers().await;
        let mut owners =
            self.profile_views().into_iter().filter(|view| !view.managed && view.state == ProfileState::Running);
        let name = owners.next().map_or_else(|| PANEL_PROFILE.to_owned(), |view| view.name);
        if !self.profiles.borrow().contains_key(&name) {
            self.insert_managed(&name)?;
        }
        self.connect_to_profile(&name, &Launch { headed: true, ..launch.clone() }, Instant::now() + START_PATIENCE)
            .await?;
        self.with_profile(&name, |profile| profile.send(&ToBrowser::OpenPanel))?;
        Ok(if name == PANEL_PROFILE { "a window of its own".to_owned() } else { name })
    }
}
