//! Adds, changes, removes and reads a profile's secrets. Whether an agent may use one, the profile's core decides.

use futures::future::join_all;
use protocol::secret::{Secret, SecretChange, SecretValue};
use protocol::{Code, Failure};
use tracing::warn;

use super::profile_changes::Editor;
use super::state::Hub;
use crate::secret_stores;
use crate::util::Outcome;

const MAX_SECRETS: usize = 200;

impl Hub {
    pub(super) fn secrets_of(&self, profile: &str) -> Outcome<Vec<Secret>> {
        self.with_profile(profile, |profile| profile.view.secrets.clone())
    }

    fn find_secret(&self, profile: &str, name: &str) -> Outcome<Secret> {
        let found = self.secrets_of(profile)?.into_iter().find(|secret| secret.name == name);
        found.ok_or_else(|| Code::NotFound.because(format!("{profile} has no secret {name}. `secrets` lists them.")))
    }

    pub(super) async fn read_secret(&self, profile: &str, listed: &Secret) -> Outcome<SecretValue> {
        let name = &listed.name;
        let unread = |why| Failure::unavailable(format!("the secret {name} can't be read: {why}. Tell the user."));
        let check_unchanged = || match self.find_secret(profile, name)? == *listed {
            true => Ok(()),
            false => Err(unread("the owner has just changed it".to_owned())),
        };
        check_unchanged()?;
        let locator = self.write_or_refuse(self.store.locator_of_secret(profile, name))?;
        let value = secret_stores::read(&self.home, listed, &locator).await.map_err(unread)?;
        check_unchanged().map(|()| value)
    }

    /// Anything on the socket could claim to be a panel, so the owner's own Chrome takes this from itself alone.
    pub(super) async fn change_secrets_from(&self, panel: &str, profile: &str, change: SecretChange) -> Outcome<()> {
        if panel != profile {
            self.check_managed(profile)?;
        }
        self.change_secrets(profile, change, Editor::Owner).await
    }

    pub(super) async fn change_secrets(&self, profile: &str, change: SecretChange, editor: Editor<'_>) -> Outcome<()> {
        let is_owners_to_do = match &change {
            SecretChange::Add { secret, .. } => secret.store.is_password_manager(),
            SecretChange::Edit { .. } => true,
            SecretChange::Remove { .. } => false,
        };
        if is_owners_to_do && editor != Editor::Owner {
            return Err(Code::Denied.because("only the options page can add a reference, or change a secret."));
        }
        let result = match change {
            SecretChange::Add { secret, value } => self.add_secret(profile, secret, value, editor).await,
            SecretChange::Edit { secret } => self.edit_secret(profile, secret),
            SecretChange::Remove { name } => self.remove_secret(profile, &name, editor).await,
        };
        let secrets = self.write_or_refuse(self.store.secrets(profile))?;
        self.with_profile(profile, |profile| profile.view.secrets = secrets)?;
        self.notify();
        result
    }

    async fn add_secret(&self, profile: &str, secret: Secret, value: SecretValue, editor: Editor<'_>) -> Outcome<()> {
        let secret = secret.normalize().map_err(Failure::bad_request)?;
        self.check_room_for_secret(profile, &secret.name)?;
        let locator = secret_stores::keep(&self.home, &secret, value).await?;
        // Anything may have happened while the store was waited for.
        let added = self.check_room_for_secret(profile, &secret.name).and_then(|()| {
            self.record_change(editor, profile, "secret_add", Some(&secret.name), Some(&secret.origins.join(",")))?;
            self.write_or_refuse(self.store.add_secret(profile, &secret, &locator))
        });
        if added.is_err() {
            self.erase_or_warn(&secret, &locator).await;
        }
        added
    }

    fn check_room_for_secret(&self, profile: &str, name: &str) -> Outcome<()> {
        if self.find_secret(profile, name).is_ok() {
            return Err(Failure::bad_request(format!(
                "{profile} has a secret {name} already. Remove it first, or choose another name."
            )));
        }
        if self.secrets_of(profile)?.len() >= MAX_SECRETS {
            return Err(Code::Full.because(format!("{profile} has {MAX_SECRETS} secrets already. Remove one.")));
        }
        Ok(())
    }

    fn edit_secret(&self, profile: &str, secret: Secret) -> Outcome<()> {
        let secret = secret.normalize().map_err(Failure::bad_request)?;
        let Secret { kind, store, .. } = self.find_secret(profile, &secret.name)?;
        self.record_change(Editor::Owner, profile, "secret_edit", Some(&secret.name), Some(&secret.origins.join(",")))?;
        self.write_or_refuse(self.store.edit_secret(profile, &Secret { kind, store, ..secret }))
    }

    /// No agent can use it any more, even if its store is locked.
    async fn remove_secret(&self, profile: &str, name: &str, editor: Editor<'_>) -> Outcome<()> {
        let secret = self.find_secret(profile, name)?;
        let locator = self.write_or_refuse(self.store.locator_of_secret(profile, name))?;
        self.record_change(editor, profile, "secret_rm", Some(name), None)?;
        self.write_or_refuse(self.store.remove_secret(profile, name))?;
        self.with_profile(profile, |profile| profile.view.secrets.retain(|other| *other != secret))?;
        secret_stores::erase(&self.home, secret.store, &locator).await.map_err(|why| {
            Failure::unavailable(format!("{name} is removed, but its value is still stored as {locator}: {why}."))
        })
    }

    /// The values of its secrets go with it.
    pub(super) async fn remove_profile(&self, profile: &str, editor: Editor<'_>) -> Outcome<()> {
        let mut kept = Vec::new();
        for secret in self.secrets_of(profile)? {
            let locator = self.write_or_refuse(self.store.locator_of_secret(profile, &secret.name))?;
            kept.push((secret, locator));
        }
        self.delete_profile(profile, editor).await?;
        join_all(kept.iter().map(|(secret, locator)| self.erase_or_warn(secret, locator))).await;
        Ok(())
    }

    async fn erase_or_warn(&self, secret: &Secret, locator: &str) {
        if let Err(why) = secret_stores::erase(&self.home, secret.store, locator).await {
            warn!("the value of a removed secret is still stored as {locator}: {why}");
        }
    }
}
