//! The profile as a call sees it.

use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;

use futures::FutureExt;
use protocol::fleet::ViewerUpdate;
use protocol::wire::ToHub;

use super::state::Profile;
use super::{addresses, lifecycle, passes};
use crate::chrome::clock::Signal;
use crate::chrome::platform::Pending;
use crate::rules::access::Access;
use crate::rules::consent::Consent;
use crate::rules::gates::Permit;
use crate::rules::ownership::Event;
use crate::rules::redaction::Unredacted;
use crate::rules::tab_ownership::TabOwnership;
use crate::run::services::{AccessService, Services, TabService};
use crate::step::Outcome;
use crate::tab::Tab;
use crate::tab::facts::Facts;

pub fn of(profile: &Rc<Profile>) -> Services {
    Services {
        chrome: profile.chrome.clone(),
        redactor: profile.redactor.clone(),
        clipboards: RefCell::default(),
        has_recalled_secrets: Default::default(),
        access: Box::new(ForCalls(profile.clone())),
        tabs: Box::new(ForCalls(profile.clone())),
        hub: profile.hub.clone(),
    }
}

struct ForCalls(Rc<Profile>);

impl ForCalls {
    /// Work that owns its profile and its tab, and so can outlive the borrow of either.
    fn owned<T>(&self, tab: &Rc<Tab>, work: impl AsyncFnOnce(&Rc<Profile>, &Rc<Tab>) -> T + 'static) -> Pending<T> {
        let (profile, tab) = (self.0.clone(), tab.clone());
        async move { work(&profile, &tab).await }.boxed_local()
    }
}

impl AccessService for ForCalls {
    fn current(&self) -> Ref<'_, Access> {
        self.0.access()
    }

    fn apply(&self, event: Event) {
        self.0.apply(event);
    }

    fn consent_mut(&self) -> RefMut<'_, Consent> {
        RefMut::map(self.0.access_mut(), Access::consent_mut)
    }

    fn end_pass(&self, agent: &str) -> bool {
        passes::end_by_agent(&self.0, agent)
    }

    fn refresh(&self) {
        self.0.refresh();
    }

    fn changed(&self) -> &Signal {
        &self.0.changed
    }
}

impl TabService for ForCalls {
    fn get(&self, name: &str) -> Option<Rc<Tab>> {
        self.0.tabs.get(name)
    }

    fn all(&self) -> Vec<Rc<Tab>> {
        self.0.tabs.all()
    }

    fn check_room(&self, agent: &str) -> Outcome<()> {
        lifecycle::check_room(&self.0, agent)
    }

    fn new_name(&self, wanted: Option<String>) -> Pending<Outcome<String>> {
        let hub = self.0.hub.clone();
        async move { hub.new_tab_name(wanted).await }.boxed_local()
    }

    fn add(&self, _: &Permit, name: &str, facts: Facts, ownership: TabOwnership) -> Rc<Tab> {
        lifecycle::add(&self.0, name, facts, ownership)
    }

    fn open_page(&self, _: &Permit, tab: &Rc<Tab>) -> Pending<Outcome<()>> {
        self.owned(tab, async |profile, tab| lifecycle::open_page(profile, tab).await)
    }

    fn close(&self, permit: Permit, tab: &Rc<Tab>) -> Pending<()> {
        self.owned(tab, async move |profile, tab| lifecycle::close(profile, tab, &permit).await)
    }

    fn attach(&self, tab: &Rc<Tab>) -> Pending<Outcome<()>> {
        self.owned(tab, async |profile, tab| lifecycle::attach(profile, tab).await)
    }

    fn live_address(&self, tab: &Rc<Tab>) -> Pending<Unredacted> {
        self.owned(tab, async |profile, tab| addresses::ask_chrome(profile, tab).await)
    }

    fn learn_address(&self, tab: &Tab, address: &Unredacted, title: Option<&str>) {
        addresses::learn(&self.0, tab, address, title);
    }

    fn make_current(&self, tab: &Tab, agent: &str) {
        self.0.hub.post(&ToHub::Current { agent: agent.to_owned(), tab: tab.name().to_owned() });
    }

    fn pointer_moved(&self, tab: &Tab, x: f64, y: f64, pressed: bool) {
        self.0.viewers.show(tab, &ViewerUpdate::Cursor { x, y, click: pressed });
    }
}
