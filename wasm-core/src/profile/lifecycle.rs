//! Tabs that come, wake, lose their page, and go.

use std::rc::Rc;

use futures::channel::oneshot;
use protocol::fleet::Driver;
use protocol::wire::ToHub;

use super::state::Profile;
use super::{addresses, downloads};
use crate::chrome::worker::{AwaitBlockRules, CloseTab, OpenBlankTab};
use crate::rules::gates::Permit;
use crate::rules::tab_ownership::{TabEvent, TabOwnership};
use crate::step::Outcome;
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::tab::facts::Facts;
use crate::tab::{Tab, debugger, holding};

const MAX_SAVED_TABS: usize = 100;

const WAKING_TO_CLOSE_MS: u64 = 2000;

pub fn add(profile: &Rc<Profile>, name: &str, facts: Facts, ownership: TabOwnership) -> Rc<Tab> {
    let tab = profile.tabs.add(name, facts);
    profile.tell(&tab, TabEvent::Added(ownership));
    tab
}

pub fn check_room(profile: &Profile, agent: &str) -> Outcome<()> {
    profile.tabs.check_room(agent, profile.access().settings().max_tabs)
}

/// Gives a new or saved tab a blank page in the background. It goes on even if this future is dropped.
pub async fn open_page(profile: &Rc<Profile>, tab: &Rc<Tab>) -> Outcome<()> {
    let (sender, opened) = oneshot::channel();
    let (task_profile, tab) = (profile.clone(), tab.clone());
    tab.facts_mut().set_starting(true);
    profile.chrome.spawn(async move {
        let _ = sender.send(open_blank_page(&task_profile, &tab).await);
    });
    opened.await.unwrap_or(Err(Problem::OutcomeUnknown))
}

async fn open_blank_page(profile: &Rc<Profile>, tab: &Tab) -> Outcome<()> {
    let _setup = tab.lock_setup().await;
    let opened = match tab.id() {
        Some(id) => Ok(id),
        None => profile.chrome.call(OpenBlankTab {}).await,
    };
    tab.facts_mut().set_id(opened.clone().ok());
    tab.facts_mut().mark_used(profile.now_ms());
    if profile.tabs.get(tab.name()).is_none() {
        tab.fire_worker(|tab_id| CloseTab { tab_id });
    }
    profile.refresh();
    opened.map(drop).map_err(|error| Problem::TabNotOpened { why: error.message })
}

/// While agents are switched off, only the owner's own use wakes a tab.
pub async fn attach(profile: &Rc<Profile>, tab: &Tab) -> Outcome<()> {
    let should_intercept = || match profile.is_owners(tab) {
        false if !profile.access().settings().enabled => Err(Problem::SwitchedOff),
        is_owners => Ok(!is_owners),
    };
    if debugger::attach(tab, &should_intercept).await? {
        profile.refresh();
        if !profile.is_managed() || profile.access().settings().confirm_writes {
            // Preloading must have stopped, and the rule for resting tabs' writes, before the tab gets a page.
            // The worker reports a failure itself.
            let _ = profile.chrome.call(AwaitBlockRules {}).await;
        }
    }
    Ok(())
}

/// Closes a tab that an agent opened, and unshares one of the owner's.
pub async fn close(profile: &Rc<Profile>, tab: &Rc<Tab>, permit: &Permit) {
    if tab.facts().is_shared() {
        return unshare(profile, tab);
    }
    if let Some(id) = tab.id().filter(|_| profile.access().settings().confirm_writes) {
        // Chrome sends what is paused when the debugger goes, so its own rule takes over first.
        tab.attachment_mut().set_closing(true);
        profile.refresh();
        // The worker reports a failure itself.
        let _ = profile.chrome.call(AwaitBlockRules {}).await;
        if !tab.facts().is_crashed() {
            profile.chrome.clock().within(WAKING_TO_CLOSE_MS, attach(profile, tab)).await;
        }
        let address = tab.facts().real_url().clone();
        debugger::end_page(tab, permit).await;
        debugger::await_paused(tab).await;
        // The record of the closing names the page that was there.
        addresses::learn(profile, tab, &address, None);
        profile.mark_closed(id);
    }
    remove(profile, tab);
    // It is gone for agents either way.
    let _ = tab.call_worker(|tab_id| CloseTab { tab_id }).await;
}

pub fn unshare_for_owner(profile: &Rc<Profile>, tab: &Rc<Tab>) {
    profile.audit.add_owners_deed("unshared", tab);
    unshare(profile, tab);
}

fn unshare(profile: &Rc<Profile>, tab: &Rc<Tab>) {
    remove(profile, tab);
    debugger::detach(tab);
}

/// Chrome has closed the tab. One that an agent opened is saved if its window went too: the browser may be quitting.
pub fn closed_by_chrome(profile: &Rc<Profile>, tab: &Rc<Tab>, with_window: bool) {
    let is_agents_own = !tab.facts().is_shared() && tab.facts().opener().is_none();
    if with_window && is_agents_own {
        save(profile, tab);
    } else {
        remove(profile, tab);
    }
}

/// Forgets the tab, and leaves Chrome's alone.
pub fn remove(profile: &Rc<Profile>, tab: &Rc<Tab>) {
    if let Some(opener) = profile.tabs.opener_of(tab) {
        downloads::pass_to_opener(tab, &opener);
        return_to_opener(profile, tab, &opener);
    }
    // Chrome would send what is paused as the debugger goes.
    holding::abort_all(tab);
    tab.writes_mut().stop_listening();
    profile.review_writes(tab, profile.now_ms());
    profile.access_mut().consent_mut().withdraw_writes(tab.name());
    tab.attachment_mut().mark_closed();
    tab.changed().notify();
    profile.viewers.forget_picture(tab);
    profile.tabs.remove(tab.name());
    profile.tell(tab, TabEvent::Closed);
}

/// Keeps a tab's name and address after its page is gone.
pub fn save(profile: &Rc<Profile>, tab: &Rc<Tab>) {
    tab.forget_page();
    profile.viewers.forget_picture(tab);
    let mut saved = profile.tabs.all();
    saved.retain(|tab| tab.facts().is_saved() && profile.driver_of(tab) == Driver::Free);
    saved.sort_by_key(|tab| std::cmp::Reverse(tab.facts().opened_ms()));
    for old in saved.iter().skip(MAX_SAVED_TABS) {
        remove(profile, old);
    }
    profile.refresh();
}

fn return_to_opener(profile: &Rc<Profile>, popup: &Tab, opener: &Rc<Tab>) {
    let agent = popup.facts().answerable().agent.clone();
    if profile.driver_of(opener).agent() != Some(&agent) {
        return;
    }
    opener.add_notice(Notice::PopupClosed { popup: popup.name().to_owned(), opener: opener.name().to_owned() });
    profile.hub.post(&ToHub::Current { agent, tab: opener.name().to_owned() });
    // An action that was meant for the popup must not land in the opener.
    opener.facts_mut().raise_next_ref(popup.facts().next_ref());
    profile.tell(opener, TabEvent::MustBeSeenAgain);
    // An action may close its own popup, and then reports from the opener.
    if let Some(run) = profile.calls.acting_on(popup) {
        run.set_tab(Some(opener));
    }
}
