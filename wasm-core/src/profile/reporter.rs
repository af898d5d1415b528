//! Finds what has changed in a profile, and tells Chrome's storage, the hub and the panels.

use std::collections::BTreeMap;
use std::rc::Rc;

use protocol::fleet::{ProfileState, ProfileView, TabEntry};
use protocol::wire::{Changes, ToHub};

use super::hub::HubConnection;
use super::storage::{StoredProfile, Writes};
use crate::chrome::Chrome;
use crate::chrome::worker::{HubStatus, ShowOwnProfile};
use crate::rules::access::Access;
use crate::rules::redaction::Redactor;
use crate::rules::tab_ownership::TabOwnership;
use crate::tab::Tab;
use crate::tab::facts::Facts;

/// The profile as it is now.
pub struct Current<'a> {
    pub access: &'a Access,
    pub tabs: &'a [Rc<Tab>],
    pub redactor: &'a Redactor,
    pub adopted: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Changes,
    /// For a hub that has just connected.
    Everything,
}

/// Remembers what it last reported.
pub struct Reporter {
    chrome: Rc<Chrome>,
    hub: Rc<HubConnection>,
    tabs: BTreeMap<String, ReportedTab>,
    profile: StoredProfile,
    redactor: Redactor,
    hub_status: Option<HubStatus>,
}

struct ReportedTab {
    facts: Facts,
    ownership: TabOwnership,
    entry: TabEntry,
}

impl Reporter {
    pub fn new(chrome: Rc<Chrome>, hub: Rc<HubConnection>) -> Self {
        let (profile, redactor) = Default::default();
        Self { chrome, hub, tabs: BTreeMap::new(), profile, redactor, hub_status: None }
    }

    pub fn report(&mut self, current: &Current, scope: Scope) {
        let mut changes = Changes { complete: scope == Scope::Everything, ..Changes::default() };
        let mut writes = Writes::default();
        self.compare_tabs(current, &mut changes, &mut writes);
        let has_other_borrows = self.profile.consent.borrowing() != current.access.consent().borrowing();
        self.compare_profile(current, &mut changes, &mut writes);
        if self.redactor != *current.redactor {
            self.redactor = current.redactor.clone();
            writes.put_secrets(current.redactor);
        }
        writes.send(&self.chrome, current.access.is_managed());

        let status = self.hub.status();
        if changes != Changes::default() || has_other_borrows || self.hub_status.as_ref() != Some(&status) {
            self.chrome.fire(ShowOwnProfile { profile: self.view(), hub: status.clone() });
            self.hub.post(&ToHub::Changes(Box::new(changes)));
            self.hub_status = Some(status);
        }
    }

    fn compare_tabs(&mut self, current: &Current, changes: &mut Changes, writes: &mut Writes) {
        for tab in current.tabs {
            let (name, facts) = (tab.name(), tab.facts());
            let Some(ownership) = current.access.ownership().tab(name) else { continue };
            let before = self.tabs.get(name);
            if !changes.complete && before.is_some_and(|old| old.facts == *facts && old.ownership == *ownership) {
                continue;
            }
            let entry = facts.entry(name, ownership);
            writes.put_tab(name, &facts, ownership, current.redactor);
            if !facts.is_shared() && before.is_none_or(|old| old.entry.saved() != entry.saved()) {
                writes.put_saved_tab(&entry.saved());
            }
            if changes.complete || before.is_none_or(|old| old.entry != entry) {
                changes.tabs.push(entry.clone());
            }
            self.tabs
                .insert(name.to_owned(), ReportedTab { facts: facts.clone(), ownership: ownership.clone(), entry });
        }
        for (name, _) in self.tabs.extract_if(.., |name, _| current.tabs.iter().all(|tab| tab.name() != name)) {
            writes.remove_tab(&name);
            changes.gone.push(name);
        }
    }

    fn compare_profile(&mut self, current: &Current, changes: &mut Changes, writes: &mut Writes) {
        let access = current.access;
        let old = &self.profile;
        let new = StoredProfile {
            adopted: current.adopted,
            managed: access.is_managed(),
            stops: access.ownership().stops().clone(),
            processes: access.ownership().processes().clone(),
            consent: access.consent().clone(),
            policy: access.policy().clone(),
            approvals: access.approvals().clone(),
        };
        if changes.complete || old.stops != new.stops {
            writes.put_stops(&new.stops);
            changes.stops = Some(new.stops.clone());
        }
        if changes.complete || old.consent.questions() != new.consent.questions() {
            changes.questions = Some(new.consent.questions().to_vec());
        }
        if changes.complete || old.consent.pass_requests() != new.consent.pass_requests() {
            changes.pass_requests = Some(new.consent.pass_requests().waiting().cloned().collect());
        }
        if changes.complete || old.approvals != new.approvals {
            writes.put_approvals(&new.approvals);
            changes.approvals = Some(new.approvals.clone());
        }
        // A hub that has just connected has a managed profile's policy, and is about to send it.
        let has_policy_to_tell = if changes.complete { !new.managed } else { old.policy != new.policy };
        if has_policy_to_tell {
            writes.put_policy(&new.policy);
            changes.policy = Some(new.policy.clone());
        }
        if *old != new {
            writes.put_profile(&new);
            self.profile = new;
        }
    }

    fn view(&self) -> ProfileView {
        let profile = &self.profile;
        ProfileView {
            managed: profile.managed,
            state: ProfileState::Running,
            version: Some(protocol::VERSION.into()),
            tabs: self.tabs.values().map(|tab| tab.entry.clone()).collect(),
            questions: profile.consent.questions().to_vec(),
            borrows: profile.consent.borrowing().requests().cloned().collect(),
            pass_requests: profile.consent.pass_requests().waiting().cloned().collect(),
            approvals: profile.approvals.clone(),
            stops: profile.stops.clone(),
            settings: profile.policy.settings.clone(),
            grants: profile.policy.grants.clone(),
            ..ProfileView::default()
        }
    }
}
