//! What follows when the owner takes a tab somewhere with Chrome's own controls.

use std::rc::Rc;

use protocol::fleet::{Driver, Hold};
use protocol::site::Site;

use super::state::Profile;
use super::{lifecycle, owner_input};
use crate::chrome::worker::GetTab;
use crate::rules::redaction::Unredacted;
use crate::tab::Tab;

/// Chrome doesn't say who went back or reloaded. If no agent or script has asked, it is the owner, who can reach only
/// a tab in front.
pub fn on_traversal(profile: &Rc<Profile>, tab: &Rc<Tab>) {
    if tab.navigation_mut().excuse_traversal(profile.now_ms()) || profile.is_managed() {
        return;
    }
    let (task_profile, tab) = (profile.clone(), tab.clone());
    profile.chrome.spawn(async move {
        if tab.call_worker(|tab_id| GetTab { tab_id }).await.is_ok_and(|found| found.active) {
            owner_input::touched(&task_profile, &tab);
        }
    });
}

/// The owner shared a site's page, and not wherever they go next. Says whether the share has ended.
pub fn end_share_if_left(profile: &Rc<Profile>, tab: &Rc<Tab>, address: &Unredacted, typed: bool) -> bool {
    let is_owners_doing = match profile.driver_of(tab) {
        Driver::Agent { .. } => typed,
        // A login may lead through other sites, and the owner says when the tab goes back.
        Driver::Owner(Hold::Handoff { .. }) => false,
        Driver::Free | Driver::Owner(_) => true,
    };
    let site_of = |address: &Unredacted| Site::of(&address.real().parse().ok()?);
    let shared = tab.facts().real_url().clone();
    let has_left = !shared.real().is_empty() && !address.real().is_empty() && site_of(&shared) != site_of(address);
    let ends = tab.facts().is_shared() && is_owners_doing && has_left;
    if ends {
        lifecycle::unshare(profile, tab);
    }
    ends
}
