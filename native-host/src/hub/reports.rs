//! Brings the hub's copy of a profile up to date with what its extension reports.

use std::rc::Rc;

use protocol::fleet::{ProfileView, TabEntry};
use protocol::settings::Policy;
use protocol::wire::Changes;

use super::profile::Profile;
use super::state::Hub;

impl Hub {
    pub(super) fn apply_report(self: &Rc<Self>, name: &str, changes: Changes) {
        let mut profiles = self.profiles.borrow_mut();
        let Some(Profile { view, .. }) = profiles.get_mut(name) else { return };
        let is_gone = |tab: &mut TabEntry| {
            changes.gone.contains(&tab.name)
                || (changes.complete && changes.tabs.iter().all(|kept| kept.name != tab.name))
        };
        view.tabs.extract_if(.., is_gone).for_each(|tab| self.write_or_log(self.store.remove_tab(&tab.name)));
        for tab in changes.tabs {
            self.apply_tab(view, tab);
        }
        let mut missed_stops = Vec::new();
        if let Some(stops) = changes.stops
            && stops != view.stops
        {
            if changes.complete {
                // They were made while there was no hub to pass them on.
                missed_stops = stops.since(&view.stops);
                let unknown = stops.since(&self.stops.borrow());
                missed_stops.retain(|stop| unknown.contains(stop));
            }
            self.write_or_log(self.store.save_stops(name, &stops));
            view.stops = stops;
        }
        if let Some(questions) = changes.questions {
            view.questions = questions;
        }
        if let Some(requests) = changes.pass_requests {
            view.pass_requests = requests;
        }
        if let Some(approvals) = changes.approvals.filter(|approvals| *approvals != view.approvals) {
            self.write_or_log(self.store.save_approvals(name, &approvals));
            view.approvals = approvals;
        }
        let binding_changed = changes.policy.is_some_and(|policy| self.apply_policy(view, policy));
        drop(profiles);
        missed_stops.iter().for_each(|stop| self.spread_stop(name, stop));
        if binding_changed { self.push_policies() } else { self.notify() }
    }

    fn apply_tab(&self, view: &mut ProfileView, tab: TabEntry) {
        let known = view.tabs.iter_mut().find(|known| known.name == tab.name);
        if tab.opened_by.is_some() && known.as_ref().is_none_or(|known| known.stored() != tab.stored()) {
            self.write_or_log(self.store.save_tab(&view.name, &tab));
        }
        match known {
            Some(known) => *known = tab,
            None => {
                self.reserved_tab_names.borrow_mut().remove(&tab.name);
                self.write_or_log(self.store.use_tab_name(&tab.name).map(drop));
                view.tabs.push(tab);
                view.tabs.sort_by_key(|tab| tab.opened_ms);
            }
        }
    }

    /// Says whether the owner's settings have changed, which bind the managed profiles too.
    fn apply_policy(&self, view: &mut ProfileView, policy: Policy) -> bool {
        if policy.grants != view.grants {
            self.write_or_log(self.store.save_grants(&view.name, &policy.grants));
            view.grants = policy.grants;
        }
        if view.managed || policy.settings == view.settings {
            return false;
        }
        self.write_or_log(self.store.copy_settings(&view.name, &policy.settings));
        view.settings = policy.settings;
        true
    }
}
