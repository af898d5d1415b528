//! Refuses calls while the disk is full, and carries on once it has room.

use anyhow::Result;
use protocol::Action;
use protocol::action::Effect;

use super::profile::Profile;
use super::state::Hub;
use crate::disk;
use crate::util::Outcome;

impl Hub {
    /// With only a little room, an action's intent might be stored and its outcome not. So calls wait for more.
    pub(super) fn resume_if_there_is_room(&self) -> Outcome<()> {
        if !self.disk_was_full.get() && !disk::looks_full(&self.home) {
            return Ok(());
        }
        self.check_room(disk::FOR_RECORDS)?;
        if !self.disk_was_full.replace(false) {
            return Ok(());
        }
        self.write_or_refuse(self.store.save_shared_stops(&self.stops.borrow()))?;
        self.write_or_refuse(self.profiles.borrow().values().try_for_each(|profile| self.store_reported(profile)))
    }

    /// For a call that has used up its time. A browser that has been through a full disk may never answer again.
    pub(super) fn restart_if_stuck(&self, name: &str, action: &Action) {
        let waits_by_design = action.effect() == Effect::Arranges || matches!(action, Action::Wait { .. });
        let _ = self.with_profile(name, |profile| {
            let has_met_full_disk =
                profile.browser.as_ref().is_some_and(|it| self.last_full_disk.get() > Some(it.started_at));
            if has_met_full_disk && !waits_by_design && !profile.has_held_tab() {
                profile.begin_stop();
            }
        });
        self.notify();
    }

    /// What an extension reports is kept in memory even if it can't be stored.
    fn store_reported(&self, Profile { view, .. }: &Profile) -> Result<()> {
        self.store.save_stops(&view.name, &view.stops)?;
        self.store.save_grants(&view.name, &view.grants)?;
        self.store.save_approvals(&view.name, &view.approvals)?;
        self.store.replace_tabs(&view.name, view.tabs.iter().filter(|tab| tab.opened_by.is_some()))?;
        if view.managed { Ok(()) } else { self.store.copy_settings(&view.name, &view.settings) }
    }
}
