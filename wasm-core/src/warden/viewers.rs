//! The live view. Pictures flow only while a panel watches, and the newest wins.

use std::collections::BTreeSet;
use std::rc::Rc;

use protocol::fleet::ViewerUpdate;
use protocol::wire::ToHub;
use serde_json::{Value, json};

use super::Warden;
use crate::page::wiring;
use crate::tab::Tab;
use crate::text;

const PICTURE_GAP_MS: u64 = 50;
const PICTURE_MS: u64 = 1500;

#[derive(Default)]
pub struct Viewers {
    /// What this extension's panels show, of any profile.
    here: BTreeSet<String>,
    /// What other browsers' panels show of this one.
    afar: BTreeSet<String>,
    /// Tabs whose last picture went out a moment ago.
    pausing: BTreeSet<String>,
}

impl Warden {
    pub(super) fn is_watched(&self, tab: &Tab) -> bool {
        let viewers = self.viewers.borrow();
        viewers.here.contains(&tab.name) || viewers.afar.contains(&tab.name)
    }

    pub(super) fn watch_here(self: &Rc<Self>, tabs: BTreeSet<String>, fresh: &BTreeSet<String>) {
        self.viewers.borrow_mut().here = tabs;
        self.post(&ToHub::Watching { tabs: self.viewers.borrow().here.clone(), fresh: fresh.clone() });
        self.greet_viewers(fresh);
    }

    pub(super) fn announce_watching(&self) {
        let tabs = self.viewers.borrow().here.clone();
        self.post(&ToHub::Watching { fresh: tabs.clone(), tabs });
    }

    pub(super) fn watch_from_afar(self: &Rc<Self>, tabs: BTreeSet<String>, fresh: &BTreeSet<String>) {
        self.viewers.borrow_mut().afar = tabs;
        self.greet_viewers(fresh);
    }

    pub(super) fn lose_remote_viewers(&self) {
        self.viewers.borrow_mut().afar.clear();
    }

    /// A still page sends no frames, so a new viewer is given the last picture, or one is taken.
    fn greet_viewers(self: &Rc<Self>, fresh: &BTreeSet<String>) {
        for tab in fresh.iter().filter_map(|name| self.tab(name)) {
            let kept = tab.picture.borrow().clone();
            kept.iter().for_each(|picture| self.show(&tab, picture));
            self.show_dialog(&tab);
            let driven_here = self.managed.get() && self.driver_of(&tab).is_owner();
            let stale = kept.is_none() || tab.facts.borrow().attached;
            if driven_here || (stale && tab.id().is_some() && self.settings().enabled) {
                let warden = self.clone();
                self.spawn(async move {
                    let ready = if driven_here {
                        warden.ready_for_owner(&tab).await
                    } else {
                        wiring::wake(&warden, &tab).await
                    };
                    if ready.is_ok() {
                        warden.take_picture(&tab).await;
                    }
                });
            }
        }
        self.refresh();
    }

    pub(crate) fn show(&self, tab: &Tab, sight: &ViewerUpdate) {
        let viewers = self.viewers.borrow();
        if viewers.here.contains(&tab.name) {
            self.fire("ui.sight", json!([tab.name, sight]));
        }
        // What the owner does in their own Chrome is not for whoever is on the socket.
        if viewers.afar.contains(&tab.name) && (self.managed.get() || !self.is_owners(tab)) {
            self.post(&ToHub::ViewerUpdate { tab: tab.name.clone(), update: sight.clone() });
        }
    }

    pub(crate) fn show_dialog(&self, tab: &Tab) {
        let dialog = tab.session.borrow().dialog.clone();
        let prompt = dialog.as_ref().is_some_and(|dialog| dialog.kind == "prompt");
        self.show(tab, &ViewerUpdate::Dialog { message: dialog.map(|dialog| dialog.message), prompt });
    }

    pub(crate) fn new_picture(self: &Rc<Self>, tab: &Rc<Tab>, jpeg: &str, size: [&Value; 2]) {
        let [width, height] = size.map(|side| side.as_f64().unwrap_or(1.0));
        tab.picture.replace(Some(ViewerUpdate::Picture { jpeg: jpeg.to_owned(), width, height }));
        if !self.viewers.borrow_mut().pausing.insert(tab.name.clone()) {
            return;
        }
        let (warden, tab) = (self.clone(), tab.clone());
        self.spawn(async move {
            let mut sent = None;
            while *tab.picture.borrow() != sent {
                sent = tab.picture.borrow().clone();
                sent.iter().for_each(|picture| warden.show(&tab, picture));
                warden.clock.sleep(PICTURE_GAP_MS).await;
            }
            warden.viewers.borrow_mut().pausing.remove(&tab.name);
        });
    }

    /// Tells viewers of a new address. A page that comes back from the cache draws no frame, so one is taken.
    pub(crate) fn renew_picture(self: &Rc<Self>, tab: &Rc<Tab>) {
        if self.is_watched(tab) {
            let (warden, tab) = (self.clone(), tab.clone());
            self.spawn(async move { warden.take_picture(&tab).await });
        }
    }

    pub(super) async fn take_picture(self: &Rc<Self>, tab: &Rc<Tab>) {
        if !tab.session.borrow().ready {
            return;
        }
        self.show(tab, &ViewerUpdate::Address { url: tab.session.borrow().url.clone() });
        wiring::keep_frames_coming(self, tab);
        let metrics = wiring::send(self, tab, None, "Page.getLayoutMetrics", json!({}));
        let shot = wiring::send(self, tab, None, "Page.captureScreenshot", json!({"format": "jpeg", "quality": 50}));
        if let Some((Ok(metrics), Ok(shot))) = self.clock.within(PICTURE_MS, futures::future::join(metrics, shot)).await
        {
            let viewport = &metrics["cssLayoutViewport"];
            self.new_picture(tab, text(&shot["data"]), [&viewport["clientWidth"], &viewport["clientHeight"]]);
        }
    }
}
