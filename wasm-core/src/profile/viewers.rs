//! Who watches which tab, and what they are sent. Pictures flow only while a panel watches, and the newest wins.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use protocol::fleet::ViewerUpdate;
use protocol::wire::ToHub;

use super::hub::HubConnection;
use crate::chrome::Chrome;
use crate::chrome::worker::{Picture, ShowToViewers};
use crate::rules::access::Access;
use crate::step::problem::DialogKind;
use crate::tab::{Tab, debugger};

const PICTURE_GAP_MS: u64 = 50;

pub struct Viewers {
    chrome: Rc<Chrome>,
    hub: Rc<HubConnection>,
    access: Rc<RefCell<Access>>,
    /// The tabs that this extension's panels show, of any profile.
    local: RefCell<BTreeSet<String>>,
    /// The tabs of this profile that other browsers' panels show.
    remote: RefCell<BTreeSet<String>>,
    /// Each tab's last picture.
    pictures: RefCell<BTreeMap<String, ViewerUpdate>>,
    /// Tabs whose last picture went out a moment ago.
    pausing: RefCell<BTreeSet<String>>,
}

impl Viewers {
    pub fn new(chrome: Rc<Chrome>, hub: Rc<HubConnection>, access: Rc<RefCell<Access>>) -> Self {
        let (local, remote, pictures, pausing) = Default::default();
        Self { chrome, hub, access, local, remote, pictures, pausing }
    }

    pub fn is_watched(&self, tab: &Tab) -> bool {
        self.local.borrow().contains(tab.name()) || self.remote.borrow().contains(tab.name())
    }

    /// `fresh` are those that have a new viewer.
    pub fn set_local(&self, tabs: BTreeSet<String>, fresh: BTreeSet<String>) {
        self.local.replace(tabs.clone());
        self.hub.post(&ToHub::Watching { tabs, fresh });
    }

    pub fn set_remote(&self, tabs: BTreeSet<String>) {
        self.remote.replace(tabs);
    }

    /// To a hub that has just connected, every viewer is new.
    pub fn announce_local(&self) {
        let tabs = self.local.borrow().clone();
        self.set_local(tabs.clone(), tabs);
    }

    pub fn show(&self, tab: &Tab, update: &ViewerUpdate) {
        let name = tab.name();
        if self.local.borrow().contains(name) {
            self.chrome.fire(ShowToViewers { tab: name.to_owned(), update: update.clone() });
        }
        // What the owner does in their own Chrome is not for whoever is on the socket.
        let access = self.access.borrow();
        if self.remote.borrow().contains(name) && (access.is_managed() || !access.is_owners(name, self.chrome.now_ms()))
        {
            self.hub.post(&ToHub::ViewerUpdate { tab: name.to_owned(), update: update.clone() });
        }
    }

    pub fn show_dialog(&self, tab: &Tab) {
        let dialog = tab.effects().dialog().cloned();
        let is = |kind| dialog.as_ref().is_some_and(|dialog| dialog.kind == kind);
        let (prompt, leaving) = (is(DialogKind::Prompt), is(DialogKind::BeforeUnload));
        let answer = tab.redact(tab.effects().default_answer());
        self.show(tab, &ViewerUpdate::Dialog { message: dialog.map(|dialog| dialog.message), prompt, answer, leaving });
    }

    pub fn show_chooser(&self, tab: &Tab) {
        self.show(tab, &ViewerUpdate::Chooser { chooser: tab.choosers().shown().cloned() });
    }

    /// Says whether there was one.
    pub fn show_last_picture(&self, tab: &Tab) -> bool {
        self.last_picture(tab).inspect(|picture| self.show(tab, picture)).is_some()
    }

    pub fn add_picture(self: &Rc<Self>, tab: &Rc<Tab>, Picture { jpeg, width, height }: Picture) {
        self.pictures.borrow_mut().insert(tab.name().to_owned(), ViewerUpdate::Picture { jpeg, width, height });
        if !self.pausing.borrow_mut().insert(tab.name().to_owned()) {
            return;
        }
        let (viewers, tab) = (self.clone(), tab.clone());
        self.chrome.spawn(async move {
            let mut sent = None;
            while let Some(picture) = viewers.last_picture(&tab)
                && sent.as_ref() != Some(&picture)
            {
                viewers.show(&tab, &picture);
                sent = Some(picture);
                viewers.chrome.clock().sleep(PICTURE_GAP_MS).await;
            }
            viewers.pausing.borrow_mut().remove(tab.name());
        });
    }

    /// For a page that draws no frame of itself: one that is still, or that has come back from the cache.
    pub async fn take_picture(self: &Rc<Self>, tab: &Rc<Tab>) {
        if !tab.attachment().is_ready() {
            return;
        }
        // It is for the owner's address bar.
        let url = tab.navigation().url().real().to_owned();
        self.show(tab, &ViewerUpdate::Address { url });
        if let Some(picture) = debugger::take_picture(tab).await
            && !tab.attachment().is_closed()
        {
            self.add_picture(tab, picture);
        }
    }

    pub fn forget_picture(&self, tab: &Tab) {
        self.pictures.borrow_mut().remove(tab.name());
    }

    fn last_picture(&self, tab: &Tab) -> Option<ViewerUpdate> {
        self.pictures.borrow().get(tab.name()).cloned()
    }
}
