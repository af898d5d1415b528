//! Shows the owner which of their browser's tabs are agents': a strip in the page, and a group in the tab strip.

use std::collections::BTreeMap;
use std::rc::Rc;

use protocol::fleet::{Driver, Hold};

use crate::chrome::Chrome;
use crate::chrome::worker::{Group, GroupTab, RelayPickers, ShowStrip, Strip};
use crate::rules::access::Access;
use crate::tab::Tab;

/// What each tab shows, by Chrome's id.
#[derive(Default)]
pub struct Marks {
    strips: BTreeMap<i32, Strip>,
    groups: BTreeMap<i32, Group>,
    /// The managed tabs whose lists and pickers open in the panel.
    relays: BTreeMap<i32, ()>,
}

impl Marks {
    /// A new document has no strip.
    pub fn forget_strip(&mut self, tab: &Tab) {
        self.strips.retain(|id, _| Some(*id) != tab.id());
    }

    pub fn update(&mut self, chrome: &Chrome, access: &Access, tabs: &[Rc<Tab>]) {
        let mut wanted = Self::default();
        for tab in tabs {
            let Some(id) = tab.id() else { continue };
            let (driver, facts) = (access.driver_of(tab.name()), tab.facts());
            if let Some(request) = facts.picking().request().cloned() {
                wanted.strips.insert(id, Strip::Picking { request, remote: access.is_managed() });
            } else if !access.is_managed() {
                wanted.strips.extend(strip_of(access, tab, &driver).map(|strip| (id, strip)));
            }
            // Nobody looks at a managed browser's own window.
            if !access.is_managed() {
                let agent = driver.agent().or(facts.opened_by()).map(str::to_owned);
                wanted.groups.insert(id, Group { agent, held: driver.is_owner() });
            } else if driver.is_owner() {
                wanted.relays.insert(id, ());
            }
        }
        for (tab_id, relay) in differences(&self.relays, &wanted.relays) {
            chrome.fire(RelayPickers { tab_id, frame_id: None, on: relay.is_some() });
        }
        for (tab_id, strip) in differences(&self.strips, &wanted.strips) {
            chrome.fire(ShowStrip { tab_id, strip });
        }
        for (tab_id, group) in differences(&self.groups, &wanted.groups) {
            chrome.fire(GroupTab { tab_id, group });
        }
        *self = wanted;
    }
}

fn strip_of(access: &Access, tab: &Tab, driver: &Driver) -> Option<Strip> {
    let ownership = access.ownership();
    let is_waiting = |agent: &str| {
        ownership.check_not_stopped(agent).is_ok() && ownership.tab(tab.name()).is_some_and(|tab| tab.involves(agent))
    };
    Some(match driver.clone() {
        Driver::Owner(Hold::Stop { agent }) => Strip::Stopped { agent },
        Driver::Owner(Hold::Handoff { agent, reason }) if is_waiting(&agent) => Strip::HandedOff { agent, reason },
        Driver::Owner(_) => Strip::Held,
        Driver::Agent { name, .. } if access.settings().enabled => Strip::Driven { agent: name },
        _ if tab.facts().is_shared() => {
            Strip::Shared { used_by: tab.facts().last_step().map(|step| step.agent.clone()) }
        }
        _ => return None,
    })
}

/// `None` for a mark that is to go.
fn differences<T: Clone + PartialEq>(shown: &BTreeMap<i32, T>, wanted: &BTreeMap<i32, T>) -> Vec<(i32, Option<T>)> {
    let removed = shown.keys().filter(|id| !wanted.contains_key(id)).map(|id| (*id, None));
    let changed = wanted.iter().filter(|(id, mark)| shown.get(id) != Some(mark));
    removed.chain(changed.map(|(id, mark)| (*id, Some(mark.clone())))).collect()
}
