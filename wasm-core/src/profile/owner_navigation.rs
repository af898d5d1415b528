//! What follows when the owner takes a tab somewhere with Chrome's own controls.

use std::rc::Rc;

use protocol::fleet::{Driver, Hold};
use protocol::site::Site;

use super::state::Profile;
use super::{lifecycle, owner_input};
use crate::chrome::worker::{ChromeTab, GetTab};
use crate::rules::redaction::Unredacted;
use crate::tab::Tab;

/// Chrome doesn't say who went back or reloaded. If no agent or script has asked, it is the owner, who can reach only
/// a tab in front.
pub fn on_traversal(profile: &Rc<Profile>, tab: &Rc<Tab>) {
    if tab.navigation_mut().excuse_traversal(profile.now_ms()) || profile.is_managed() {
        return;
    }
    let shared_site = tab.facts_mut().pin_shared_site();
    let (task_profile, tab) = (profile.clone(), tab.clone());
    profile.chrome.spawn(async move {
        let Ok(found @ ChromeTab { active: true, .. }) = tab.call_worker(|tab_id| GetTab { tab_id }).await else {
            return;
        };
        if has_left(shared_site, &found.url) && !is_in_handoff(&task_profile, &tab) && !tab.attachment().is_closed() {
            lifecycle::unshare_for_owner(&task_profile, &tab);
        } else {
            owner_input::touched(&task_profile, &tab);
        }
    });
}

/// How a tab has come to an address, as far as the event tells.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Unknown,
    Typed,
    NotTyped,
}

/// The owner shared a site's page, and not wherever they go next. Says whether the share has ended.
pub fn end_share_if_left(profile: &Rc<Profile>, tab: &Rc<Tab>, address: &Unredacted, way: Way) -> bool {
    let shared_site = tab.facts_mut().pin_shared_site();
    if !has_left(shared_site, address) {
        return false;
    }
    let is_agents_doing = way == Way::NotTyped && profile.calls.acting_on(tab).is_some();
    if is_agents_doing || is_in_handoff(profile, tab) {
        tab.facts_mut().move_shared_site(address);
        return false;
    }
    let ends = way == Way::Typed || profile.driver_of(tab).agent().is_none();
    if ends {
        lifecycle::unshare_for_owner(profile, tab);
    }
    ends
}

/// A login may lead through other sites, and the owner says when the tab goes back.
fn is_in_handoff(profile: &Profile, tab: &Tab) -> bool {
    matches!(profile.driver_of(tab), Driver::Owner(Hold::Handoff { .. }))
}

fn has_left(shared_site: Option<Site>, address: &Unredacted) -> bool {
    let address = address.real().parse().ok();
    shared_site.is_some() && address.is_some_and(|url| Site::of(&url) != shared_site)
}
