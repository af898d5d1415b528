//! A profile's tabs, by name.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::chrome::Chrome;
use crate::rules::redaction::Redactor;
use crate::step::Outcome;
use crate::step::problem::Problem;
use crate::tab::Tab;
use crate::tab::facts::Facts;

pub struct TabRegistry {
    chrome: Rc<Chrome>,
    redactor: Rc<RefCell<Redactor>>,
    tabs: RefCell<BTreeMap<String, Rc<Tab>>>,
}

impl TabRegistry {
    pub fn new(chrome: Rc<Chrome>, redactor: Rc<RefCell<Redactor>>) -> Self {
        Self { chrome, redactor, tabs: RefCell::default() }
    }

    pub fn add(&self, name: &str, facts: Facts) -> Rc<Tab> {
        let tab = Tab::new(name, facts, self.chrome.clone(), self.redactor.clone());
        self.tabs.borrow_mut().insert(name.to_owned(), tab.clone());
        tab
    }

    pub fn remove(&self, name: &str) {
        self.tabs.borrow_mut().remove(name);
    }

    pub fn get(&self, name: &str) -> Option<Rc<Tab>> {
        self.tabs.borrow().get(name).cloned()
    }

    pub fn with_id(&self, id: i32) -> Option<Rc<Tab>> {
        self.tabs.borrow().values().find(|tab| tab.id() == Some(id)).cloned()
    }

    pub fn opener_of(&self, popup: &Tab) -> Option<Rc<Tab>> {
        self.get(popup.facts().opener()?)
    }

    pub fn all(&self) -> Vec<Rc<Tab>> {
        self.tabs.borrow().values().cloned().collect()
    }

    /// Saved tabs don't count.
    pub fn check_room(&self, agent: &str, max_tabs: usize) -> Outcome<()> {
        let is_open = |tab: &Tab| !tab.facts().is_saved() && tab.facts().opened_by() == Some(agent);
        let tabs: Vec<_> = self.all().iter().filter(|tab| is_open(tab)).map(|tab| tab.name().to_owned()).collect();
        if tabs.len() < max_tabs { Ok(()) } else { Err(Problem::TooManyTabs { tabs }) }
    }
}
