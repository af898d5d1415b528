//! Makes, removes and changes profiles, for a client or a panel. Each change goes on record first.

use std::fs;

use protocol::audit::{Kind, Record};
use protocol::fleet::{ProfileState, ProfileView};
use protocol::settings::{self, DENY, ENABLED, Grant};
use protocol::{Code, Failure, names};

use super::profile::Profile;
use super::state::Hub;
use crate::home::create_private_dir;
use crate::store::{StoredProfile, two_words};
use crate::util::Outcome;

pub const MAX_PROFILES: usize = 200;

/// Who makes a change. What the owner has set, a client can only tighten.
#[derive(Clone, Copy, PartialEq)]
pub enum Editor<'a> {
    Owner,
    /// With its agent, if it has named one.
    Client(Option<&'a str>),
}

pub fn io_failure(error: std::io::Error) -> Failure {
    Failure::unavailable(format!("a file in TABWARDEN_HOME could not be changed: {error}."))
}

impl Hub {
    pub(super) fn record_change(
        &self,
        editor: Editor,
        profile: &str,
        verb: &str,
        name: Option<&str>,
        outcome: Option<&str>,
    ) -> Outcome<()> {
        let author = match editor {
            Editor::Owner => Some(names::OWNER),
            Editor::Client(agent) => agent,
        };
        self.record(Record {
            kind: Kind::Setting,
            agent: author.map(Into::into),
            profile: Some(profile.into()),
            verb: verb.into(),
            name: name.map(Into::into),
            outcome: outcome.map(Into::into),
            ..Record::default()
        })
    }

    pub(super) fn check_managed(&self, name: &str) -> Outcome<()> {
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

    pub(super) fn ensure_managed(&self, name: &str, editor: Editor) -> Outcome<()> {
        if self.profiles.borrow().contains_key(name) {
            self.check_managed(name)
        } else {
            self.add_managed(name, editor)
        }
    }

    pub(super) fn add_managed(&self, name: &str, editor: Editor) -> Outcome<()> {
        self.check_unused(name)?;
        if self.profiles.borrow().len() >= MAX_PROFILES {
            return Err(Code::Full.because(format!(
                "there are {MAX_PROFILES} profiles already. Remove one with `tabwarden profile rm`."
            )));
        }
        self.record_change(editor, name, "profile_new", None, None)?;
        self.insert_managed(name)
    }

    pub(super) fn insert_managed(&self, name: &str) -> Outcome<()> {
        // A new profile is no way around a stop, or around what the owner had set under its name.
        let stops = self.stops.borrow().clone();
        create_private_dir(&self.home.profiles().join(name)).map_err(io_failure)?;
        let inherited = self.write_or_refuse(self.store.add_managed_profile(name, &stops))?;
        let view = ProfileView { name: name.to_owned(), managed: true, stops, ..ProfileView::default() };
        let mut profile = Profile::new(StoredProfile { view, ..StoredProfile::default() });
        profile.inherit(inherited);
        self.profiles.borrow_mut().insert(name.to_owned(), profile);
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

    pub(super) fn new_profile(&self, name: Option<String>, editor: Editor) -> Outcome<String> {
        let name = name.unwrap_or_else(|| names::first_unused(&two_words(), |name| self.check_unused(name).is_err()));
        self.add_managed(&name, editor).map(|()| name)
    }

    pub(super) async fn stop_profile(&self, name: &str) -> Outcome<()> {
        self.check_managed(name)?;
        self.await_stray_browser(name).await?;
        self.stop_browser(name).await;
        Ok(())
    }

    fn check_not_in_use(&self, name: &str) -> Outcome<()> {
        match self.with_profile(name, |profile| profile.has_held_tab() || profile.lent_to.is_some())? {
            true => Err(Code::HumanControl
                .because(format!("the owner is using {name}. They must return its tabs, or close its window, first."))),
            false => Ok(()),
        }
    }

    /// Deletes a managed profile with its data, or forgets a browser of the owner's that is no longer in use.
    pub(super) async fn delete_profile(&self, name: &str, editor: Editor<'_>) -> Outcome<()> {
        self.await_stray_browser(name).await?;
        self.check_not_in_use(name)?;
        let view = self.with_profile(name, |profile| profile.current_view())?;
        // Its switch and deny list bind the managed profiles, so forgetting it must not be a way to shed them.
        let restricts = [ENABLED, DENY].iter().any(|it| it.value(&view.settings, false) != it.default_value(false));
        if !view.managed && (view.state == ProfileState::Running || restricts) {
            return Err(Code::Denied.because(format!(
                "{name} is the owner's own Chrome. It can be forgotten only while it is closed, switched on, and denies no hosts of its own."
            )));
        }
        if editor != Editor::Owner && !view.approvals.passes.is_empty() {
            return Err(Code::Denied.because(format!("an agent has a pass in {name}. It must end first.")));
        }
        self.record_change(editor, name, "profile_rm", None, None)?;
        self.stop_browser(name).await;
        let folder = self.home.profiles().join(name);
        if view.managed && folder.exists() {
            fs::remove_dir_all(folder).map_err(io_failure)?;
        }
        self.write_or_refuse(self.store.remove_profile(name, view.managed && editor != Editor::Owner))?;
        self.profiles.borrow_mut().remove(name);
        self.push_policies();
        Ok(())
    }

    /// Says whether the profile is a managed one.
    fn check_may_rename(&self, name: &str, to: &str, editor: Editor) -> Outcome<bool> {
        let (managed, is_restricted) =
            self.with_profile(name, |profile| (profile.view.managed, !profile.edited_by_owner.is_empty()))?;
        names::check("profile", name).and_then(|()| names::check("profile", to)).map_err(Failure::bad_request)?;
        if name == to || name.to_lowercase() != to.to_lowercase() {
            self.check_unused(to)?;
        }
        if !managed && to == names::DEFAULT_PROFILE {
            return Err(Failure::bad_request("`default` is a managed profile's name. Choose another."));
        }
        if managed {
            self.check_not_in_use(name)?;
        }
        // Its name would be free for a profile without those settings.
        if managed && is_restricted && editor != Editor::Owner {
            let why = format!("the owner has changed the settings of {name}, so only the side panel can rename it.");
            return Err(Code::Denied.because(why));
        }
        Ok(managed)
    }

    pub(super) async fn rename_profile(&self, name: &str, to: &str, editor: Editor<'_>) -> Outcome<()> {
        let managed = self.check_may_rename(name, to, editor)?;
        if managed {
            // Its folder moves, and anything may happen while its browser closes.
            self.stop_profile(name).await?;
            self.check_may_rename(name, to, editor)?;
            if self.with_profile(name, |profile| profile.browser.is_some())? {
                return Err(Code::Busy.because(format!("an agent is using {name}. Try again when it has finished.")));
            }
        }
        self.record_change(editor, name, "profile_rename", Some(to), None)?;
        let (old_folder, new_folder) = (self.home.profiles().join(name), self.home.profiles().join(to));
        let has_folder = managed && old_folder.exists();
        if has_folder {
            fs::rename(&old_folder, &new_folder).map_err(io_failure)?;
        }
        let stored = self.write_or_refuse(self.store.rename_profile(name, to, managed));
        if stored.is_err() && has_folder {
            fs::rename(&new_folder, &old_folder).map_err(io_failure)?;
        }
        let inherited = stored?;
        let mut profiles = self.profiles.borrow_mut();
        if let Some(mut profile) = profiles.remove(name) {
            profile.view.name = to.to_owned();
            profile.inherit(inherited);
            profiles.insert(to.to_owned(), profile);
        }
        self.notify();
        Ok(())
    }

    pub(super) fn make_default(&self, name: &str, editor: Editor) -> Outcome<()> {
        self.with_profile(name, |_| ())?;
        self.record_change(editor, name, "profile_default", None, None)?;
        self.write_or_refuse(self.store.make_default(name))?;
        self.profiles
            .borrow_mut()
            .iter_mut()
            .for_each(|(its_name, profile)| profile.view.is_default = its_name == name);
        self.notify();
        Ok(())
    }

    /// Changes a managed profile's setting, and gives the value as it is stored.
    pub(super) fn set_setting(&self, name: &str, key: &str, value: &str, editor: Editor) -> Outcome<String> {
        let by_owner = editor == Editor::Owner;
        let setting = settings::find(key).map_err(Failure::bad_request)?;
        let key = setting.key;
        let value = setting.normalize(value).map_err(Failure::bad_request)?;
        let (old, edited) = self.with_profile(name, |profile| {
            (setting.value(&profile.view.settings, true), profile.edited_by_owner.contains(key))
        })?;
        if edited && !by_owner && !setting.tightens(&old, &value) {
            self.record_change(editor, name, "set", Some(key), Some(Code::Denied.name()))?;
            return Err(Code::Denied
                .because(format!("the owner set `{key}` to {old:?}, so only the options page can loosen it.")));
        }
        self.record_change(editor, name, "set", Some(key), Some(&value))?;
        self.write_or_refuse(self.store.save_setting(name, key, &value, by_owner))?;
        self.with_profile(name, |profile| {
            profile.view.settings.insert(key.to_owned(), value.clone());
            if by_owner {
                profile.edited_by_owner.insert(key.to_owned());
            }
        })?;
        self.push_policies();
        Ok(value)
    }

    pub(super) fn revoke(&self, name: &str, grant: Grant) -> Outcome<()> {
        self.record(Record {
            kind: Kind::Setting,
            profile: Some(name.into()),
            verb: "revoke".into(),
            agent: Some(grant.client.clone()),
            site: Some(grant.site.to_string()),
            ..Record::default()
        })?;
        self.with_profile(name, |profile| {
            profile.view.grants.remove(&grant);
            self.write_or_refuse(self.store.save_grants(name, &profile.view.grants))
        })??;
        self.notify();
        Ok(())
    }
}
