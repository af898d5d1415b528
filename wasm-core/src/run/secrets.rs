//! Gets a call the value of a stored secret, past the gates that a secret has.

use protocol::audit::{Kind, Record};
use protocol::hub_request::{ListSecrets, ReadSecret};
use protocol::secret::{Secret, SecretValue};

use super::Run;
use crate::rules::{confirmation, secrets};
use crate::step::Outcome;
use crate::step::problem::Problem;
use crate::step::secrets::SecretProblem;
use crate::tab::Tab;

impl Run {
    pub async fn find_secret(&self, name: &str) -> Outcome<Secret> {
        let secret = secrets::find(&self.ask_hub(ListSecrets).await?, &self.call.caller, name)?.clone();
        self.needs_yes_for(&secret).map(|_| secret)
    }

    fn needs_yes_for(&self, secret: &Secret) -> Outcome<bool> {
        secrets::needs_yes(secret, self.access().current().terms_of(&self.call.caller))
    }

    /// For a place at `origin` that it may go to. From here on it is masked, and its use is on record.
    pub async fn read_secret(&self, tab: &Tab, secret: &Secret, origin: &str, field: &str) -> Outcome<SecretValue> {
        let site = confirmation::site_of(origin);
        let needed_yes = self.needs_yes_for(secret)?;
        if needed_yes {
            self.ask_to_confirm(&site, &confirmation::of_secret(tab.name(), &secret.name, origin, field)).await?;
        }
        let value = self.ask_hub(ReadSecret { secret: secret.clone() }).await?;
        // Its pass may have ended while the store was waited for.
        if self.needs_yes_for(secret)? && !needed_yes {
            return Box::pin(self.read_secret(tab, secret, origin, field)).await;
        }
        let id = format!("{}/secret/{}/{site}", self.call.id, secret.name);
        let (site, name) = (Some(site.to_string()), Some(secret.name.clone()));
        let record = self.target().audit_record(&self.call);
        self.store(Record { id, kind: Kind::Secret, at_ms: self.now_ms(), site, name, role: None, ..record }).await?;
        self.check()?;
        tab.remember_stored_secret(secret, &value);
        self.access().refresh();
        Ok(value)
    }

    /// No value is written down, so a restarted worker must read again those that were given out. A store may prompt
    /// the owner, so only the tab's own are tried more than once. It fails if one of those can't be had.
    pub async fn recall_secrets(&self, tab: &Tab) -> Outcome<()> {
        let mut has_tried_all = self.services.has_recalled_secrets.lock().await;
        let names = if *has_tried_all { tab.unmasked_secrets() } else { self.services.redactor.borrow().unmasked() };
        if !names.is_empty() {
            for secret in self.ask_hub(ListSecrets).await?.into_iter().filter(|secret| names.contains(&secret.name)) {
                if let Ok(value) = self.ask_hub(ReadSecret { secret: secret.clone() }).await {
                    self.services.redactor.borrow_mut().remember_stored(&secret, &value);
                }
            }
        }
        *has_tried_all = true;
        tab.unmasked_secrets().pop().map_or(Ok(()), |name| Err(Problem::Secret(SecretProblem::CannotMask { name })))
    }
}
