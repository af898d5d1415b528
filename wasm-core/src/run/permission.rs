//! Gets a call through the gates that take a wait: the owner's yes, the hub's word on a file, and the stored intent.

use protocol::audit::{self, Kind, Record};
use protocol::fleet::Confirmation;
use protocol::hub_request::CheckFile;
use protocol::reply::OwnerWait;
use protocol::site::Site;

use super::Run;
use super::phase::Progress;
use crate::rules::gates::{self, Admitted, GateError, Permit, Place};
use crate::rules::redaction::Unredacted;
use crate::step::Outcome;
use crate::step::problem::{Permission, Problem};

/// How a question ended, if not with a no.
#[derive(PartialEq)]
pub enum Answered {
    YesOnce,
    /// It became a grant or ran out, so the gate must be tried again.
    Otherwise,
}

impl Run {
    pub fn judge(&self, address: &Unredacted, place: Place) -> Result<(), GateError> {
        let tab = self.tab();
        let tab = tab.as_ref().map(|tab| tab.name());
        match self.access().current().judge(&self.call.caller, tab, address.real(), place) {
            Err(GateError::NeedsGrant(site)) if self.early_visits.borrow().contains(&site) => Ok(()),
            verdict => verdict,
        }
    }

    /// Whether its pass, if it has one, lets it give input to a document at this address.
    pub fn check_may_act(&self, address: &Unredacted) -> Outcome<()> {
        self.access().current().check_may_act(&self.call.caller, address.real())
    }

    /// Waits until the address may be used, or fails.
    pub async fn get_permission_for(&self, address: &Unredacted, place: Place) -> Outcome<()> {
        while let Err(error) = self.judge(address, place) {
            self.note_address(address);
            self.open_gate(error).await?;
        }
        Ok(())
    }

    /// Gets what a gate needs. It may need more afterwards.
    pub async fn open_gate(&self, error: GateError) -> Outcome<()> {
        match error {
            GateError::Refused(problem) => return Err(problem),
            GateError::NeedsFileCheck(url) => {
                let (folders, agent) = (self.settings().folders.clone(), self.agent().to_owned());
                self.services.hub.request(CheckFile { url: url.to_string(), folders, agent }).await?;
                self.access().consent_mut().allow_file(self.agent(), url.path());
            }
            GateError::NeedsGrant(site) => {
                if self.ask_owner(&site, None).await? == Answered::YesOnce {
                    self.keep_visit(site);
                    // Or a restarted worker would find the answer unspent.
                    self.access().refresh();
                }
            }
        }
        Ok(())
    }

    fn keep_visit(&self, site: Site) {
        match self.tab() {
            Some(tab) => self.access().consent_mut().allow_visit(Some(self.agent()), site, tab.name(), self.now_ms()),
            None => self.early_visits.borrow_mut().push(site),
        }
    }

    /// Waits for the owner's yes to a submission, an upload or the use of a secret.
    pub async fn ask_to_confirm(&self, site: &Site, confirmation: &Confirmation) -> Outcome<()> {
        while self.ask_owner(site, Some(confirmation)).await? != Answered::YesOnce {}
        // Or a restarted worker would find the answer unspent.
        self.access().refresh();
        Ok(())
    }

    /// The navigation that the call sets off needs no second yes.
    pub fn mark_confirmed(&self) {
        self.confirmed.set(true);
    }

    /// For a call that clicks more than once: a yes is for one click.
    pub fn forget_confirmation(&self) {
        self.confirmed.set(false);
    }

    /// Whether a form that the call submits needs a yes. At `writes`, it gets one as a write.
    pub fn must_confirm(&self) -> bool {
        let settings = self.settings();
        settings.confirm && !settings.confirm_writes && !self.confirmed.get()
    }

    async fn ask_owner(&self, site: &Site, confirmation: Option<&Confirmation>) -> Outcome<Answered> {
        let access = self.access();
        let permission = match confirmation {
            None => Permission::Visit { agent: self.agent().to_owned(), site: site.clone() },
            Some(Confirmation { secret: Some(name), .. }) => {
                Permission::Secret { name: name.clone(), site: site.clone() }
            }
            Some(confirmation) if confirmation.upload => Permission::Upload(site.clone()),
            Some(_) => Permission::Submit(site.clone()),
        };
        let take_answer = || access.consent_mut().take_answer(self.agent(), site, confirmation);
        // The owner may have answered an earlier call that could not wait.
        let mut answer = take_answer();
        if answer.is_none() {
            let id = access.consent_mut().add_question(&self.call.caller, site, confirmation, self.now_ms())?;
            access.refresh();
            self.tell_of_wait(match permission.clone() {
                Permission::Visit { site, .. } => OwnerWait::Visit { site },
                Permission::Submit(site) => OwnerWait::Submit { site },
                Permission::Secret { name, site } => OwnerWait::Secret { name, site },
                Permission::Upload(site) => OwnerWait::Upload { site },
            });
            let closed = access.changed().when(|| !access.current().consent().is_open(id));
            if self.chrome().clock().before(self.last_moment_ms(), closed).await.is_none() {
                return Err(Problem::AwaitingOwner { permission, acted: self.has_acted() });
            }
            answer = take_answer();
        }
        match answer {
            Some(true) => Ok(Answered::YesOnce),
            Some(false) => Err(Problem::OwnerRefused(permission)),
            None => Ok(Answered::Otherwise),
        }
    }

    /// The last gate: the call's intent goes on record, once. Ownership may change meanwhile, so it is checked again.
    pub async fn commit(&self, admitted: &Admitted) -> Outcome<Permit> {
        let stored = self.store_intent().await;
        gates::permit(admitted, stored.and_then(|()| self.check()))
    }

    async fn store_intent(&self) -> Outcome<()> {
        if matches!(*self.progress.borrow(), Progress::Nothing) {
            let record = self.target().audit_record(&self.call);
            let id = audit::intent_id(&self.call.id);
            self.store(Record { id, kind: Kind::Intent, at_ms: self.now_ms(), ..record }).await?;
            self.progress.replace(Progress::Committed);
        }
        Ok(())
    }
}
