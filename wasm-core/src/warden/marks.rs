//! What Chrome shows and enforces for agents' tabs even while the debugger is away: the strip, the tab group,
//! and the network rules of the deny list.

use std::collections::BTreeMap;
use std::rc::Rc;

use protocol::fleet::{Driver, Hold};
use protocol::settings::Settings;
use serde_json::{Value, json};

use super::Warden;
use crate::tab::Tab;

#[derive(Default)]
pub struct Marks {
    strips: BTreeMap<i32, Value>,
    groups: BTreeMap<i32, Value>,
    rules: Option<Rules>,
}

impl Marks {
    /// A new document has no strip.
    pub fn forget_strip(&mut self, tab: &Tab) {
        self.strips.retain(|id, _| Some(*id) != tab.id());
    }
}

impl Warden {
    pub(super) fn mark_tabs(&self, tabs: &[Rc<Tab>]) {
        let (mut strips, mut groups) = (BTreeMap::new(), BTreeMap::new());
        let (mut bound, mut exempt, mut intercepted) = (Vec::new(), Vec::new(), Vec::new());
        for (tab, id) in tabs.iter().filter_map(|tab| Some((tab, tab.id()?))) {
            let (driver, opened_by) = (self.driver_of(tab), tab.facts.borrow().opened_by.clone());
            let owners = self.is_owners(tab) || (opened_by.is_none() && driver == Driver::Free);
            if owners { &mut exempt } else { &mut bound }.push(id);
            let session = tab.session.borrow();
            intercepted.extend((session.ready && !session.drowsy && !owners).then_some(id));
            if self.managed.get() {
                continue;
            }
            let agent = driver.agent().or(opened_by.as_deref());
            groups.extend(agent.map(|agent| (id, json!({"agent": agent, "held": driver.is_owner()}))));
            strips.extend(match &driver {
                Driver::Free => None,
                Driver::Agent { name, .. } => Some((id, json!({"agent": name}))),
                Driver::Owner(Hold::Handoff { agent, reason }) => {
                    Some((id, json!({"held": true, "agent": agent, "reason": reason})))
                }
                Driver::Owner(_) => Some((id, json!({"held": true}))),
            });
        }
        let mut marks = self.marks.borrow_mut();
        self.show_changed("marks.strip", &mut marks.strips, strips);
        self.show_changed("marks.group", &mut marks.groups, groups);

        let wanted = Rules { settings: self.settings(), managed: self.managed.get(), bound, exempt, intercepted };
        if marks.rules.as_ref() != Some(&wanted) {
            self.fire("rules.replace", json!([wanted.for_chrome()]));
            marks.rules = Some(wanted);
        }
    }

    fn show_changed(&self, helper: &str, shown: &mut BTreeMap<i32, Value>, wanted: BTreeMap<i32, Value>) {
        let removed = shown.keys().filter(|id| !wanted.contains_key(id)).map(|id| (id, &Value::Null));
        let changed = wanted.iter().filter(|(id, mark)| shown.get(id) != Some(mark));
        removed.chain(changed).for_each(|(id, mark)| self.fire(helper, json!([id, mark])));
        *shown = wanted;
    }
}

#[derive(PartialEq)]
struct Rules {
    settings: Rc<Settings>,
    managed: bool,
    /// Agents' tabs, and those that are the owner's for now.
    bound: Vec<i32>,
    exempt: Vec<i32>,
    /// Tabs whose navigations the debugger screens, which unlike a rule can leave the page in place.
    intercepted: Vec<i32>,
}

impl Rules {
    /// In a managed browser the rules are for every tab, so they also catch a popup's first request.
    fn scope(&self, types: &[&str], spared: &[i32]) -> Option<Value> {
        if self.managed {
            let excluded = Some([&self.exempt, spared].concat()).filter(|ids| !ids.is_empty());
            return Some(excluded.map_or(
                json!({"resourceTypes": types}),
                |ids| json!({"resourceTypes": types, "excludedTabIds": ids}),
            ));
        }
        let ids: Vec<_> = self.bound.iter().filter(|id| !spared.contains(id)).collect();
        (!ids.is_empty()).then(|| json!({"resourceTypes": types, "tabIds": ids}))
    }

    fn for_chrome(&self) -> Vec<Value> {
        let denied = &self.settings.denied;
        let hosts: Vec<_> = denied.iter().filter(|site| site.port.is_none()).map(|site| &site.host).collect();
        let filters: Vec<_> = (denied.iter().filter(|site| site.port.is_some()))
            .map(|site| ("urlFilter", json!(format!("||{site}/"))))
            .chain((!hosts.is_empty()).then(|| ("requestDomains", json!(hosts))))
            .chain(self.settings.deny_all.then(|| ("urlFilter", json!("|http"))))
            .collect();
        let scopes = [self.scope(&["main_frame"], &self.intercepted), self.scope(&["sub_frame", "object"], &[])];
        let mut rules = Vec::new();
        for scope in scopes.iter().flatten() {
            for (name, filter) in &filters {
                let mut condition = scope.clone();
                condition[name] = filter.clone();
                rules.push(json!({"id": rules.len() + 1, "action": {"type": "block"}, "condition": condition}));
            }
        }
        rules
    }
}
