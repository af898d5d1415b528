//! Has Chrome enforce the deny list, passes and `confirm` where the debugger can't: in frames, and in tabs at rest.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use protocol::fleet::Driver;
use protocol::settings::Settings;

use crate::chrome::Chrome;
use crate::chrome::worker::{BlockCondition, BlockedMethod, BlockedResource, ReplaceBlockRules};
use crate::rules::access::Access;
use crate::tab::Tab;

/// Chrome's id for where a request comes from that no tab has made.
const NO_TAB: i32 = -1;
const MOST_CLOSED: usize = 16;
const NEW_POPUP_MS: u64 = 2000;

/// What the rules in force were made from.
#[derive(Default)]
pub struct BlockRules {
    coverage: Option<Coverage>,
    /// Tabs that were last closed. A page lives on for a moment after its debugger has gone.
    closed: VecDeque<i32>,
}

#[derive(PartialEq)]
struct Coverage {
    settings: Rc<Settings>,
    managed: bool,
    agents_tabs: Vec<i32>,
    owners_tabs: Vec<i32>,
    /// Agents' tabs whose navigations the debugger screens, which unlike a rule can leave the page in place.
    screened_tabs: Vec<i32>,
    /// Those of them whose navigation began before the debugger came, so that only a rule can stop its redirects.
    unscreened_navigations: Vec<i32>,
    /// The others, but for a new popup, which may have a confirmed form on its way.
    resting_tabs: Vec<i32>,
    /// For each pass, its hosts and the tabs that it binds.
    passes: BTreeMap<Vec<String>, Vec<i32>>,
}

impl BlockRules {
    pub fn add_closed(&mut self, id: i32) {
        self.closed.truncate(MOST_CLOSED - 1);
        self.closed.push_front(id);
    }

    pub fn update(&mut self, chrome: &Chrome, access: &Access, tabs: &[Rc<Tab>]) {
        let mut wanted = Coverage::new(access.settings(), access.is_managed());
        wanted.agents_tabs.extend(&self.closed);
        for tab in tabs {
            let Some(id) = tab.id() else { continue };
            if tab.attachment().is_closing() {
                wanted.agents_tabs.push(id);
                continue;
            }
            let is_idle_share = tab.facts().is_shared() && access.driver_of(tab.name()) == Driver::Free;
            if is_idle_share || access.is_owners(tab.name(), chrome.now_ms()) {
                wanted.owners_tabs.push(id);
                continue;
            }
            wanted.agents_tabs.push(id);
            if let Some(terms) = access.terms_of(tab.facts().answerable()) {
                wanted.passes.entry(terms.sites().map(|site| site.host.clone()).collect()).or_default().push(id);
            }
            if tab.attachment().is_awake() {
                wanted.screened_tabs.push(id);
                if tab.navigation().is_unscreened() {
                    wanted.unscreened_navigations.push(id);
                }
            } else if !is_new_popup(tab, chrome.now_ms()) {
                wanted.resting_tabs.push(id);
            }
        }
        if self.coverage.as_ref() != Some(&wanted) {
            // The debugger doesn't see what Chrome preloads, and no rule can tell that from a screened request.
            let stop_preloading = !wanted.managed && !wanted.screened_tabs.is_empty();
            chrome.fire(ReplaceBlockRules { conditions: wanted.conditions(), stop_preloading });
            self.coverage = Some(wanted);
        }
    }
}

fn is_new_popup(tab: &Tab, now_ms: u64) -> bool {
    let facts = tab.facts();
    facts.opener().is_some() && tab.attachment().count() == 0 && now_ms < facts.opened_ms() + NEW_POPUP_MS
}

impl Coverage {
    fn new(settings: Rc<Settings>, managed: bool) -> Self {
        let [agents_tabs, owners_tabs, screened_tabs, unscreened_navigations, resting_tabs] = Default::default();
        let passes = BTreeMap::new();
        Self {
            settings,
            managed,
            agents_tabs,
            owners_tabs,
            screened_tabs,
            unscreened_navigations,
            resting_tabs,
            passes,
        }
    }

    fn tabs_whose_navigations_are_screened(&self) -> Vec<i32> {
        self.screened_tabs.iter().copied().filter(|id| !self.unscreened_navigations.contains(id)).collect()
    }

    fn conditions(&self) -> Vec<BlockCondition> {
        let pages = self.scope(vec![BlockedResource::MainFrame], &self.tabs_whose_navigations_are_screened());
        let frames = self.scope(vec![BlockedResource::SubFrame, BlockedResource::Object], &[]);
        let denied = &self.settings.denied;
        let hosts: Vec<_> = denied.iter().filter(|site| site.port.is_none()).map(|site| site.host.clone()).collect();
        let mut filters: Vec<_> =
            denied.iter().filter(|site| site.port.is_some()).map(|site| format!("||{site}/")).collect();
        if self.settings.deny_all {
            filters.push("|http".into());
        }

        let mut conditions = Vec::from_iter(self.unconfirmed_forms().into_iter().chain(self.unconfirmed_writes()));
        conditions.extend(self.passes.iter().flat_map(|(hosts, tabs)| self.outside_pass(hosts, tabs)));
        for scope in pages.into_iter().chain(frames).chain(self.service_workers()) {
            for filter in &filters {
                conditions.push(BlockCondition { url_filter: Some(filter.clone()), ..scope.clone() });
            }
            if !hosts.is_empty() {
                conditions.push(BlockCondition { request_domains: Some(hosts.clone()), ..scope });
            }
        }
        conditions
    }

    /// A denied site's service worker fetches its pages for no tab. In the owner's Chrome it serves the owner too.
    fn service_workers(&self) -> Option<BlockCondition> {
        if !self.managed || !self.owners_tabs.is_empty() {
            return None;
        }
        Some(BlockCondition {
            resource_types: vec![BlockedResource::Xmlhttprequest, BlockedResource::Other],
            tab_ids: Some(vec![NO_TAB]),
            ..BlockCondition::default()
        })
    }

    fn unconfirmed_forms(&self) -> Option<BlockCondition> {
        if !self.settings.confirm || self.resting_tabs.is_empty() {
            return None;
        }
        Some(BlockCondition {
            resource_types: vec![BlockedResource::MainFrame, BlockedResource::SubFrame],
            request_methods: Some(vec![BlockedMethod::Post]),
            tab_ids: Some(self.resting_tabs.clone()),
            ..BlockCondition::default()
        })
    }

    fn unconfirmed_writes(&self) -> Option<BlockCondition> {
        use BlockedMethod::*;
        if !self.settings.confirm_writes {
            return None;
        }
        let mut spared = self.screened_tabs.clone();
        // A service worker may be serving the owner.
        if !self.owners_tabs.is_empty() {
            spared.push(NO_TAB);
        }
        let scope = self.scope(vec![BlockedResource::Xmlhttprequest], &spared)?;
        Some(BlockCondition { request_methods: Some(vec![Post, Put, Patch, Delete, Other]), ..scope })
    }

    fn outside_pass(&self, hosts: &[String], tabs: &[i32]) -> Vec<BlockCondition> {
        let hosts = if hosts.is_empty() { None } else { Some(hosts.to_vec()) };
        let outside = |resource_types| BlockCondition {
            resource_types,
            url_filter: Some("|http".into()),
            excluded_request_domains: hosts.clone(),
            ..BlockCondition::default()
        };
        let pages = outside(vec![BlockedResource::MainFrame]);
        let frames = outside(vec![BlockedResource::SubFrame, BlockedResource::Object]);
        let mut conditions = vec![BlockCondition { tab_ids: Some(tabs.to_vec()), ..frames }];
        let screened = self.tabs_whose_navigations_are_screened();
        let unscreened: Vec<_> = tabs.iter().copied().filter(|id| !screened.contains(id)).collect();
        // A new popup is in no list yet. It is known by the site that opens it, which takes a tab that is awake.
        if self.managed && hosts.is_some() && tabs.iter().any(|id| self.screened_tabs.contains(id)) {
            let known = [&self.agents_tabs[..], &self.owners_tabs].concat();
            conditions.push(BlockCondition {
                initiator_domains: hosts.clone(),
                excluded_tab_ids: Some(known),
                ..pages.clone()
            });
        }
        if !unscreened.is_empty() {
            conditions.push(BlockCondition { tab_ids: Some(unscreened), ..pages });
        }
        conditions
    }

    /// In a managed browser the rules are for every tab, so they also catch a popup's first request.
    /// Chrome refuses an empty list of tabs.
    fn scope(&self, resource_types: Vec<BlockedResource>, spared: &[i32]) -> Option<BlockCondition> {
        let unless_empty = |ids: Vec<i32>| if ids.is_empty() { None } else { Some(ids) };
        let mut scope = BlockCondition { resource_types, ..BlockCondition::default() };
        if self.managed {
            scope.excluded_tab_ids = unless_empty([&self.owners_tabs, spared].concat());
        } else {
            let ids = self.agents_tabs.iter().copied().filter(|id| !spared.contains(id)).collect();
            scope.tab_ids = Some(unless_empty(ids)?);
        }
        Some(scope)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tabs of each rule: those that it binds, and those that it spares.
    fn scopes(managed: bool, agents: &[i32], screened: &[i32]) -> Vec<[Option<Vec<i32>>; 2]> {
        let coverage = Coverage {
            agents_tabs: agents.to_vec(),
            owners_tabs: vec![9],
            screened_tabs: screened.to_vec(),
            ..Coverage::new(Rc::new(Settings::of(&Default::default(), managed)), managed)
        };
        coverage.conditions().into_iter().map(|rule| [rule.tab_ids, rule.excluded_tab_ids]).collect()
    }

    #[test]
    fn in_the_owners_browser_no_rule_is_for_more_than_agents_tabs() {
        assert_eq!(scopes(false, &[], &[]), Vec::<[_; 2]>::new());
        assert_eq!(scopes(false, &[1], &[1]), [[Some(vec![1]), None]]);
        assert_eq!(scopes(false, &[1, 2], &[1]), [[Some(vec![2]), None], [Some(vec![1, 2]), None]]);
    }

    #[test]
    fn in_a_managed_browser_the_rules_are_for_all_but_the_owners_tabs() {
        assert_eq!(scopes(true, &[1, 2], &[1]), [[None, Some(vec![9, 1])], [None, Some(vec![9])]]);
    }
}
