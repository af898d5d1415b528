//! Carries a tab's live view to the panels of other browsers.

use std::collections::BTreeSet;

use protocol::fleet::ViewerUpdate;
use protocol::wire::ToBrowser;
use tracing::debug;

use super::state::Hub;

impl Hub {
    /// The tabs of this profile that another browser's panel shows.
    pub(super) fn watched_in(&self, name: &str) -> BTreeSet<String> {
        let profiles = self.profiles.borrow();
        let others =
            profiles.values().filter(|other| other.view.name != name).filter_map(|other| other.connection.as_ref());
        let is_here = |tab: &&String| {
            profiles.get(name).is_some_and(|profile| profile.view.tabs.iter().any(|own| own.name == **tab))
        };
        others.flat_map(|connection| &connection.watching).filter(is_here).cloned().collect()
    }

    pub(super) fn share_watching(&self, fresh: &BTreeSet<String>) {
        for (name, profile) in self.profiles.borrow().iter() {
            let tabs = self.watched_in(name);
            profile.send(&ToBrowser::Watched { fresh: tabs.intersection(fresh).cloned().collect(), tabs });
        }
        self.notify();
    }

    pub(super) fn pass_viewer_update(&self, from: &str, tab: String, update: ViewerUpdate) {
        let message = ToBrowser::ViewerUpdate { tab: tab.clone(), update };
        for (name, profile) in self.profiles.borrow().iter().filter(|(name, _)| *name != from) {
            let Some(connection) = &profile.connection else { continue };
            if !connection.watching.contains(&tab) {
                continue;
            }
            if connection.outbox.is_keeping_up() {
                connection.outbox.send(&message);
            } else {
                debug!("skipped an update of a live view for {name}, which is behind");
            }
        }
    }
}
