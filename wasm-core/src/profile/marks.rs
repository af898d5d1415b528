//! Shows the owner which of their browser's tabs are agents': a strip in the page, and a group in the tab strip.

use std::collections::BTreeMap;
use std::rc::Rc;

use protocol::fleet::{Driver, Hold};

use crate::chrome::Chrome;
use crate::chrome::worker::{Group, GroupTab, ShowStrip, Strip};
use crate::rules::access::Access;
use crate::tab::Tab;

/// What each tab shows, by Chrome's id.
#[derive(Default)]
pub struct Marks {
    strips: BTreeMap<i32, Strip>,
    groups: BTreeMap<i32, Group>,
}

impl Marks {
    /// A new document has no strip.
    pub fn forget_strip(&mut self, tab: &Tab) {
        self.strips.retain(|id, _| Some(*id) != tab.id());
    }

    pub fn update(&mut self, chrome: &Chrome, access: &Access, tabs: &[Rc<Tab>]) {
        let mut wanted = Self::default();
        // Nobody looks at a managed browser's own window.
        for tab in tabs.iter().filter(|_| !access.is_managed()) {
            let Some(id) = tab.id() else { continue };
            let driver = access.driver_of(tab.name());
            if let Some(agent) = driver.agent().or(tab.facts().opened_by()) {
                wanted.groups.insert(id, Group { agent: agent.to_owned(), held: driver.is_owner() });
            }
            let strip = match driver {
                Driver::Free => continue,
                Driver::Agent { name, .. } => Strip::Driven { agent: name },
                Driver::Owner(Hold::Handoff { agent, reason }) => Strip::HandedOff { agent, reason },
                Driver::Owner(Hold::Taken | Hold::Stop { .. }) => Strip::Held,
            };
            wanted.strips.insert(id, strip);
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

/// `None` for a mark that is to go.
fn differences<T: Clone + PartialEq>(shown: &BTreeMap<i32, T>, wanted: &BTreeMap<i32, T>) -> Vec<(i32, Option<T>)> {
    let removed = shown.keys().filter(|id| !wanted.contains_key(id)).map(|id| (*id, None));
    let changed = wanted.iter().filter(|(id, mark)| shown.get(id) != Some(mark));
    removed.chain(changed.map(|(id, mark)| (*id, Some(mark.clone())))).collect()
}
