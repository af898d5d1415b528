//! What the hub knows of one profile.

use std::collections::BTreeSet;

use protocol::Failure;
use protocol::fleet::{Driver, ProfileState, ProfileView, TabEntry, TabState};
use protocol::settings::{Policy, Settings};
use protocol::wire::ToBrowser;
use tokio::time::Instant;

use super::managed::Browser;
use super::{Hub, REJOIN};
use crate::framing::Outbox;
use crate::store::StoredProfile;
use crate::{Outcome, now_ms};

/// The managed browser that only shows the panel, for `watch`. No agent can use it: the name isn't a valid one.
pub const PANEL_PROFILE: &str = "_panel";

pub struct Profile {
    pub view: ProfileView,
    pub instance: Option<String>,
    pub edited_by_owner: BTreeSet<String>,
    pub link: Option<Link>,
    pub browser: Option<Browser>,
    /// Without a link, the extension is given until then to come back.
    pub expected_until: Instant,
    pub used_at: Instant,
    pub calls: usize,
    /// The client that has the profile open for a login.
    pub lent_to: Option<u64>,
}

pub struct Link {
    pub id: u64,
    pub outbox: Outbox,
    /// The tabs that its panels show.
    pub watching: BTreeSet<String>,
}

impl Profile {
    pub fn new(StoredProfile { view, instance, edited_by_owner }: StoredProfile) -> Self {
        let (expected_until, used_at) = (Instant::now() + REJOIN, Instant::now());
        Self {
            view,
            instance,
            edited_by_owner,
            link: None,
            browser: None,
            expected_until,
            used_at,
            calls: 0,
            lent_to: None,
        }
    }

    pub fn send(&self, message: &ToBrowser) -> bool {
        self.link.as_ref().is_some_and(|link| link.outbox.send(message))
    }

    pub fn link_id(&self) -> Option<u64> {
        self.link.as_ref().map(|link| link.id)
    }

    pub fn has_held_tab(&self) -> bool {
        self.view.tabs.iter().any(|tab| tab.driver.is_owner())
    }

    /// The profile as it stands now, even if its browser has not reported for a while.
    pub fn current_view(&self) -> ProfileView {
        let mut view = self.view.clone();
        view.state = match (&self.link, &self.browser) {
            (Some(_), _) => ProfileState::Running,
            (None, Some(_)) => ProfileState::Starting,
            (None, None) => ProfileState::Stopped,
        };
        if self.link.is_none() {
            let state = if self.browser.is_some() { TabState::Starting } else { TabState::Saved };
            let lapsed = |tab: &TabEntry| matches!(tab.driver, Driver::Agent { until_ms, .. } if until_ms <= now_ms());
            view.tabs.retain(|tab| tab.opened_by.is_some());
            view.tabs = view
                .tabs
                .iter()
                .map(|tab| TabEntry { state, ..if lapsed(tab) { tab.saved() } else { tab.clone() } })
                .collect();
            (view.questions, view.version) = (Vec::new(), None);
        }
        view
    }
}

impl Hub {
    pub(super) fn with_profile<T>(&self, name: &str, work: impl FnOnce(&mut Profile) -> T) -> Outcome<T> {
        let found = self.profiles.borrow_mut().get_mut(name).map(work);
        found.ok_or_else(|| {
            let known = self.profile_views().into_iter().map(|view| view.name).collect::<Vec<_>>().join(", ");
            let known =
                if known.is_empty() { "There are none yet".to_owned() } else { format!("The profiles are {known}") };
            Failure::bad_request(format!(
                "there is no profile {name}. {known}; `open` with `new`, or `tabwarden profile new`, makes one."
            ))
        })
    }

    pub(super) fn profile_views(&self) -> Vec<ProfileView> {
        self.profiles
            .borrow()
            .values()
            .filter(|profile| profile.view.name != PANEL_PROFILE)
            .map(Profile::current_view)
            .collect()
    }

    pub(super) fn policy_of(&self, profile: &Profile) -> Policy {
        let profiles = self.profiles.borrow();
        let owners = profiles.values().filter(|other| profile.view.managed && !other.view.managed);
        let binding = owners.map(|owners| owners.view.settings.clone()).collect();
        Policy { settings: profile.view.settings.clone(), grants: profile.view.grants.clone(), binding }
    }

    pub(super) fn settings_of(&self, profile: &Profile) -> Settings {
        Settings::of(&self.policy_of(profile), profile.view.managed)
    }

    /// Tells every running managed browser of a change in its own settings, or in the owner's.
    pub(super) fn push_policies(&self) {
        for profile in self.profiles.borrow().values().filter(|profile| profile.view.managed) {
            profile.send(&ToBrowser::Policy { policy: self.policy_of(profile) });
        }
        self.notify();
    }

    /// The profile that has this tab, and the tab.
    pub(super) fn find_tab(&self, name: &str) -> Option<(String, TabEntry)> {
        let profiles = self.profiles.borrow();
        profiles.iter().find_map(|(profile, its)| {
            Some((profile.clone(), its.view.tabs.iter().find(|tab| tab.name == name)?.clone()))
        })
    }
}
