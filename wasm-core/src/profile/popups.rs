//! A popup belongs to whoever has the tab that opened it.

use std::rc::Rc;

use super::documents::{self, MAIN_FRAME};
use super::state::Profile;
use super::{lifecycle, screening};
use crate::chrome::worker::{BLANK, CloseTab, GetTab, KeepInBackground};
use crate::rules::redaction::Unredacted;
use crate::rules::tab_ownership::TabOwnership;
use crate::step::problem::Problem;
use crate::tab::Tab;

pub fn on_popup(profile: &Rc<Profile>, opener: &Rc<Tab>, id: i32, url: Unredacted) {
    // What the owner opens in their own browser, from a tab that is theirs or that they hold, is theirs alone.
    let driver = profile.driver_of(opener);
    if (opener.facts().is_shared() && driver.agent().is_none()) || (driver.is_owner() && !profile.is_managed()) {
        return;
    }
    let by_owner = profile.is_owners(opener);
    if !by_owner {
        opener.fire_worker(|opener_id| KeepInBackground { popup_id: id, opener_id });
        if close_if_too_many(profile, opener, id) || documents::close_if_denied(profile, opener, id, &url) {
            return opener.effects_mut().refuse_popups();
        }
        if url.real() != BLANK {
            opener.downloads_mut().add_popup(id, url.clone(), profile.now_ms());
        }
    }
    opener.effects_mut().begin_naming_popup();
    let (task_profile, opener) = (profile.clone(), opener.clone());
    profile.chrome.spawn(async move { adopt(&task_profile, &opener, id, url, by_owner).await });
}

fn close_if_too_many(profile: &Profile, opener: &Tab, id: i32) -> bool {
    let room = lifecycle::check_room(profile, &opener.facts().answerable().agent);
    let Err(problem) = room else { return false };
    profile.chrome.fire(CloseTab { tab_id: id });
    screening::block(profile, opener, Problem::PopupWithoutRoom(Box::new(problem)));
    true
}

async fn adopt(profile: &Rc<Profile>, opener: &Tab, id: i32, url: Unredacted, by_owner: bool) {
    let mut for_agent = None;
    match register(profile, opener, id, url).await {
        Some(popup) if !by_owner && !popup.attachment().is_closed() => for_agent = Some(popup),
        // Its dialogs can be answered from the panel only if the debugger was there first.
        Some(popup) if by_owner && profile.is_managed() => drop(lifecycle::attach(profile, &popup).await),
        // No gate could watch a popup without a name.
        None if !by_owner => profile.chrome.fire(CloseTab { tab_id: id }),
        _ => {}
    }
    opener.effects_mut().end_naming_popup(for_agent.as_ref().map(|popup| popup.name().to_owned()));
    opener.changed().notify();
    if let Some(popup) = for_agent {
        // The call that goes on to it will try again, and report a failure.
        let _ = lifecycle::attach(profile, &popup).await;
    }
}

async fn register(profile: &Rc<Profile>, opener: &Tab, id: i32, first_url: Unredacted) -> Option<Rc<Tab>> {
    let name = profile.hub.new_tab_name(None).await.ok()?;
    let found = profile.chrome.call(GetTab { tab_id: id }).await.ok()?;
    let ownership = profile.access().ownership().tab(opener.name()).map(TabOwnership::for_popup)?;
    let facts = opener.facts().for_popup(opener.name(), id, profile.now_ms());
    profile.access_mut().consent_mut().share_visits(opener.name(), &name);
    let popup = lifecycle::add(profile, &name, facts, ownership);
    let url = [found.url, first_url].into_iter().find(|url| !url.real().is_empty());
    documents::on_commit(profile, &popup, MAIN_FRAME, &url.unwrap_or_else(|| Unredacted::new(BLANK)), false);
    Some(popup)
}
