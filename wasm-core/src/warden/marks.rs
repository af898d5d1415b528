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
    rules: Option<(Rc<Settings>, Vec<i32>, bool)>,
}

impl Marks {
    /// A new document has no strip.
    pub fn forget_strip(&mut self, tab: &Tab) {
        self.strips.retain(|id, _| Some(*id) != tab.id());
    }
}

impl Warden {
    pub(super) fn mark_tabs(&self, tabs: &[Rc<Tab>]) {
        let (mut strips, mut groups, mut bound, mut exempt) =
            (BTreeMap::new(), BTreeMap::new(), Vec::new(), Vec::new());
        for (tab, id) in tabs.iter().filter_map(|tab| Some((tab, tab.id()?))) {
            let (driver, opened_by) = (self.driver_of(tab), tab.facts.borrow().opened_by.clone());
            let owners = self.is_owners(tab) || (opened_by.is_none() && driver == Driver::Free);
            if owners { &mut exempt } else { &mut bound }.push(id);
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

        // In a managed browser the rules are for every tab, so they also catch a popup's first request.
        let (settings, managed) = (self.settings(), self.managed.get());
        let ids = if managed { exempt } else { bound };
        let same = |(old, old_ids, was): &(Rc<Settings>, Vec<i32>, bool)| {
            Rc::ptr_eq(old, &settings) && *old_ids == ids && *was == managed
        };
        if !marks.rules.as_ref().is_some_and(same) {
            self.fire("rules.replace", json!([deny_rules(&settings, &ids, managed)]));
            marks.rules = Some((settings, ids, managed));
        }
    }

    fn show_changed(&self, helper: &str, shown: &mut BTreeMap<i32, Value>, wanted: BTreeMap<i32, Value>) {
        let removed = shown.keys().filter(|id| !wanted.contains_key(id)).map(|id| (id, &Value::Null));
        let changed = wanted.iter().filter(|(id, mark)| shown.get(id) != Some(mark));
        removed.chain(changed).for_each(|(id, mark)| self.fire(helper, json!([id, mark])));
        *shown = wanted;
    }
}

fn deny_rules(settings: &Settings, tab_ids: &[i32], all_but: bool) -> Vec<Value> {
    if tab_ids.is_empty() && !all_but {
        return Vec::new();
    }
    let hosts: Vec<_> = settings.denied.iter().filter(|site| site.port.is_none()).map(|site| &site.host).collect();
    let ports = settings.denied.iter().filter(|site| site.port.is_some());
    let conditions = (ports.map(|site| json!({"urlFilter": format!("||{site}/")})))
        .chain((!hosts.is_empty()).then(|| json!({"requestDomains": hosts})))
        .chain(settings.deny_all.then(|| json!({"urlFilter": "|http"})));
    let rule = |(mut condition, id): (Value, u32)| {
        condition["resourceTypes"] = json!(["main_frame", "sub_frame", "object"]);
        if !tab_ids.is_empty() {
            condition[if all_but { "excludedTabIds" } else { "tabIds" }] = json!(tab_ids);
        }
        json!({"id": id, "action": {"type": "block"}, "condition": condition})
    };
    conditions.zip(1..).map(rule).collect()
}
