//! `tabs`, the one verb that the hub answers itself, since it spans the profiles.

use protocol::fleet::{ProfileState, Stops, TabEntry};
use protocol::reply::TabSummary;
use protocol::wire::Caller;
use protocol::{Failure, Reply, counted, shorten};

use super::state::Hub;
use crate::util::Outcome;

/// In the text of `tabs`; its JSON has them all.
const MAX_LISTED_TABS: usize = 200;

impl Hub {
    pub(super) async fn list_tabs(&self, caller: &Caller) -> Outcome<Reply> {
        self.wait_for_owner_browsers().await;
        let agent = &caller.agent;
        let views = self.profile_views();
        let binds = |stops: &Stops| stops.binds(agent, caller.process.as_deref());
        let mut running = views.iter().filter(|view| view.state == ProfileState::Running);
        if binds(&self.stops.borrow()) || running.any(|view| binds(&view.stops)) {
            return Err(Failure::stopped(agent));
        }
        if !views.is_empty() && !views.iter().any(|view| self.is_switched_on(&view.name)) {
            return Err(Failure::switched_off());
        }
        let mut tabs = Vec::new();
        for view in views.into_iter().filter(|view| self.is_switched_on(&view.name)) {
            let known = view.tabs.into_iter().filter(|tab| tab.known_to(agent));
            tabs.extend(known.map(|tab| summarize(&view.name, tab)));
        }
        let current = self.store.current_tab(agent).ok().flatten();
        let listed = tabs.iter().skip(tabs.len().saturating_sub(MAX_LISTED_TABS));
        let notices = listed.map(|tab| describe(tab, current.as_ref() == Some(&tab.name))).collect();
        let headline =
            if tabs.is_empty() { "no tabs; `open` makes one".to_owned() } else { counted(tabs.len(), "tab") };
        Ok(Reply { notices, tabs: Some(tabs), ..Reply::saying(headline) })
    }
}

fn summarize(profile: &str, tab: TabEntry) -> TabSummary {
    let driver = tab.driver.label().map(str::to_owned);
    TabSummary { name: tab.name, profile: profile.to_owned(), url: tab.url, state: tab.state, driver, queue: tab.queue }
}

fn describe(tab: &TabSummary, is_current: bool) -> String {
    let mut parts = vec![format!("{} ({}, {}) {}", tab.name, tab.profile, tab.state.name(), shorten(&tab.url, 150))];
    parts.push(match &tab.driver {
        Some(driver) => format!("driver: {driver}"),
        None => "free".to_owned(),
    });
    if !tab.queue.is_empty() {
        parts.push(format!("queue: {}", tab.queue.join(", ")));
    }
    if is_current {
        parts.push("your current tab".to_owned());
    }
    parts.join(" | ")
}
