//! Requests about profiles and settings, from the CLI or a panel.

use std::fs;
use std::rc::Rc;
use std::time::Duration;

use protocol::admin::{AdminMethod, AdminRequest, SetSetting, Status};
use protocol::audit::{Kind, Record};
use protocol::fleet::{ProfileState, ProfileView, Stops};
use protocol::settings::{self, DENY, ENABLED, Grant};
use protocol::wire::{Launch, ToBrowser};
use protocol::{Code, Failure, VERSION, names};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::Hub;
use super::clients::Client;
use super::profile::{PANEL_PROFILE, Profile};
use crate::Outcome;
use crate::home::{create_private_dir, write_private};
use crate::store::{StoredProfile, two_words};

const START_PATIENCE: Duration = Duration::from_secs(45);
const MAX_PROFILES: usize = 200;

fn io_failure(error: std::io::Error) -> Failure {
    Failure::unavailable(format!("a file in TABWARDEN_HOME could not be changed: {error}."))
}

/// Runs a handler, whose result must be of the type that its method promises.
async fn respond<M: AdminMethod>(method: M, handler: impl AsyncFnOnce(M) -> Outcome<M::Output>) -> Outcome<Value> {
    Ok(json!(handler(method).await?))
}

impl Hub {
    pub(super) async fn administer(self: &Rc<Self>, client: &Client, request: AdminRequest) -> Outcome<Value> {
        use AdminRequest::*;
        match request {
            AgentName(it) => respond(it, async |it| self.name_agent(client, &it.wanted)).await,
            GetStatus(it) => respond(it, async |_| Ok(self.status().await)).await,
            Quit(it) => respond(it, async |_| self.quit().await).await,
            SetSetting(it) => respond(it, async |it| self.set_from_socket(it)).await,
            NewProfile(it) => respond(it, async |it| self.new_profile(it.name)).await,
            StartProfile(it) => respond(it, async |it| self.start_profile(&it.name, &client.launch).await).await,
            StopProfile(it) => respond(it, async |it| self.stop_profile(&it.name).await).await,
            RemoveProfile(it) => respond(it, async |it| self.remove_profile(&it.name).await).await,
            RenameProfile(it) => respond(it, async |it| self.rename_profile(&it.name, &it.to)).await,
            MakeDefault(it) => respond(it, async |it| self.make_default(&it.name)).await,
            LendProfile(it) => respond(it, async |it| self.lend_profile(&it.name, client).await).await,
            OpenPanel(it) => respond(it, async |_| self.open_panel(&client.launch).await).await,
        }
    }

    fn name_agent(&self, client: &Client, wanted: &str) -> Outcome<String> {
        self.stored(self.store.name_process(client.process.as_deref().unwrap_or_default(), wanted))
    }

    async fn status(&self) -> Status {
        self.await_owners().await;
        Status { version: VERSION.into(), pid: std::process::id(), profiles: self.profile_views() }
    }

    async fn quit(&self) -> Outcome<()> {
        write_private(&self.home.quit_marker(), "").map_err(io_failure)?;
        self.stop_all_browsers().await;
        self.ending.set(true);
        self.notify();
        Ok(())
    }

    fn set_from_socket(&self, SetSetting { profile, key, value }: SetSetting) -> Outcome<String> {
        // Checked first, so that a mistake makes no profile.
        settings::find(&key).and_then(|setting| setting.normalize(&value)).map_err(Failure::bad_request)?;
        self.ensure_managed(&profile)?;
        self.set(&profile, &key, &value, false)
    }

    async fn start_profile(self: &Rc<Self>, name: &str, launch: &Launch) -> Outcome<()> {
        self.reach(name, launch, Instant::now() + START_PATIENCE).await.map(drop)
    }

    async fn lend_profile(&self, name: &str, client: &Client) -> Outcome<()> {
        self.ensure_managed(name)?;
        self.with_profile(name, |profile| profile.lent_to = Some(client.id))?;
        self.stop_profile(name).await
    }

    fn note(&self, profile: &str, verb: &str, name: Option<&str>, outcome: Option<&str>) -> Outcome<()> {
        let (profile, name, outcome) = (Some(profile.into()), name.map(Into::into), outcome.map(Into::into));
        self.record(Record { kind: Kind::Setting, profile, verb: verb.into(), name, outcome, ..Record::default() })
    }

    fn check_managed(&self, name: &str) -> Outcome<()> {
        match self.with_profile(name, |profile| profile.view.managed)? {
            true => Ok(()),
            false => Err(Code::Denied.because(format!(
                "{name} is the owner's own Chrome, which only its options page and panel can change."
            ))),
        }
    }

    fn check_unused(&self, name: &str) -> Outcome<()> {
        names::check("profile", name).map_err(Failure::bad_request)?;
        // Some file systems ignore case.
        match self.profiles.borrow().keys().find(|known| known.to_lowercase() == name.to_lowercase()) {
            Some(known) => {
                Err(Failure::bad_request(format!("there is already a profile {known}. Choose another name.")))
            }
            None => Ok(()),
        }
    }

    pub(super) fn ensure_managed(&self, name: &str) -> Outcome<()> {
        if self.profiles.borrow().contains_key(name) { self.check_managed(name) } else { self.add_managed(name) }
    }

    pub(super) fn add_managed(&self, name: &str) -> Outcome<()> {
        self.check_unused(name)?;
        if self.profiles.borrow().len() >= MAX_PROFILES {
            return Err(Code::Full.because(format!(
                "there are {MAX_PROFILES} profiles already. Remove one with `tabwarden profile rm`."
            )));
        }
        self.note(name, "profile_new", None, None)?;
        self.insert_managed(name)
    }

    fn insert_managed(&self, name: &str) -> Outcome<()> {
        // A new profile is no way around a stop.
        let mut stops = Stops::default();
        for other in self.profiles.borrow().values().map(|profile| profile.view.stops.clone()) {
            stops.all |= other.all;
            stops.agents.extend(other.agents);
            stops.resumed.extend(other.resumed);
        }
        create_private_dir(&self.home.profiles().join(name)).map_err(io_failure)?;
        self.stored(self.store.add_profile(name, None).and_then(|()| self.store.save_stops(name, &stops)))?;
        let view = ProfileView { name: name.to_owned(), managed: true, stops, ..ProfileView::default() };
        self.profiles
            .borrow_mut()
            .insert(name.to_owned(), Profile::new(StoredProfile { view, ..StoredProfile::default() }));
        self.notify();
        Ok(())
    }

    /// Profile folders that the database doesn't list still have their logins.
    pub(super) fn adopt_profile_folders(&self) {
        for entry in fs::read_dir(self.home.profiles()).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.path().is_dir() && self.check_unused(&name).is_ok() {
                let _ = self.insert_managed(&name);
            }
        }
    }

    pub(super) fn new_profile(&self, name: Option<String>) -> Outcome<String> {
        let name = name.unwrap_or_else(|| names::first_unused(&two_words(), |name| self.check_unused(name).is_err()));
        self.add_managed(&name).map(|()| name)
    }

    pub(super) async fn stop_profile(&self, name: &str) -> Outcome<()> {
        self.check_managed(name)?;
        self.stop_browser(name).await;
        Ok(())
    }

    /// Deletes a managed profile with its data, or forgets a browser of the owner's that is no longer in use.
    pub(super) async fn remove_profile(&self, name: &str) -> Outcome<()> {
        let (view, held, lent) = self.with_profile(name, |profile| {
            (profile.current_view(), profile.has_held_tab(), profile.lent_to.is_some())
        })?;
        if held || lent {
            return Err(Code::HumanControl.because(format!(
                "the owner is using {name}. They must return its tabs, or close its window, first."
            )));
        }
        // Its switch and deny list bind the managed profiles, so forgetting it must not be a way to shed them.
        let restricts = [ENABLED, DENY].iter().any(|it| it.value(&view.settings, false) != it.default_value(false));
        if !view.managed && (view.state == ProfileState::Running || restricts) {
            return Err(Code::Denied.because(format!(
                "{name} is the owner's own Chrome. It can be forgotten only while it is closed, switched on, and denies no hosts of its own."
            )));
        }
        self.note(name, "profile_rm", None, None)?;
        self.stop_browser(name).await;
        let folder = self.home.profiles().join(name);
        if view.managed && folder.exists() {
            fs::remove_dir_all(folder).map_err(io_failure)?;
        }
        self.stored(self.store.remove_profile(name))?;
        self.profiles.borrow_mut().remove(name);
        self.push_policies();
        Ok(())
    }

    pub(super) fn rename_profile(&self, name: &str, to: &str) -> Outcome<()> {
        if self.with_profile(name, |profile| profile.view.managed)? || to == names::DEFAULT_PROFILE {
            return Err(Failure::bad_request("only the owner's own profiles can be renamed, and not to `default`."));
        }
        self.check_unused(to)?;
        self.note(name, "profile_rename", Some(to), None)?;
        self.stored(self.store.rename_profile(name, to))?;
        let mut profiles = self.profiles.borrow_mut();
        if let Some(mut profile) = profiles.remove(name) {
            profile.view.name = to.to_owned();
            profiles.insert(to.to_owned(), profile);
        }
        self.notify();
        Ok(())
    }

    pub(super) fn make_default(&self, name: &str) -> Outcome<()> {
        self.with_profile(name, |_| ())?;
        self.note(name, "profile_default", None, None)?;
        self.stored(self.store.make_default(name))?;
        self.profiles
            .borrow_mut()
            .iter_mut()
            .for_each(|(its_name, profile)| profile.view.is_default = its_name == name);
        self.notify();
        Ok(())
    }

    /// Changes a managed profile's setting, and gives the value as it is stored.
    pub(super) fn set(&self, name: &str, key: &str, value: &str, by_owner: bool) -> Outcome<String> {
        let setting = settings::find(key).map_err(Failure::bad_request)?;
        let (key, value) = (setting.key, setting.normalize(value).map_err(Failure::bad_request)?);
        let (old, edited) = self.with_profile(name, |profile| {
            (setting.value(&profile.view.settings, true), profile.edited_by_owner.contains(key))
        })?;
        if edited && !by_owner && !setting.tightens(&old, &value) {
            self.note(name, "set", Some(key), Some(Code::Denied.name()))?;
            return Err(Code::Denied
                .because(format!("the owner set `{key}` to {old:?}, so only the options page can loosen it.")));
        }
        self.note(name, "set", Some(key), Some(&value))?;
        self.stored(self.store.save_setting(name, key, &value, by_owner))?;
        self.with_profile(name, |profile| {
            profile.view.settings.insert(key.to_owned(), value.clone());
            profile.edited_by_owner.extend(by_owner.then(|| key.to_owned()));
        })?;
        self.push_policies();
        Ok(value)
    }

    pub(super) fn revoke(&self, name: &str, grant: Grant) -> Outcome<()> {
        self.note(name, "revoke", Some(&grant.client), Some(&grant.site.to_string()))?;
        self.with_profile(name, |profile| {
            profile.view.grants.remove(&grant);
            self.stored(self.store.save_grants(name, &profile.view.grants))
        })??;
        self.notify();
        Ok(())
    }

    /// Opens the panel in the owner's Chrome, or else in a window of its own. Says which.
    async fn open_panel(self: &Rc<Self>, launch: &Launch) -> Outcome<String> {
        self.await_owners().await;
        let mut owners =
            self.profile_views().into_iter().filter(|view| !view.managed && view.state == ProfileState::Running);
        let name = owners.next().map_or_else(|| PANEL_PROFILE.to_owned(), |view| view.name);
        if !self.profiles.borrow().contains_key(&name) {
            self.insert_managed(&name)?;
        }
        self.reach(&name, &Launch { headed: true, ..launch.clone() }, Instant::now() + START_PATIENCE).await?;
        self.with_profile(&name, |profile| profile.send(&ToBrowser::OpenPanel))?;
        Ok(if name == PANEL_PROFILE { "a window of its own".to_owned() } else { name })
    }
}
