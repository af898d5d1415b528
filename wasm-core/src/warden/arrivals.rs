//! Tabs, documents and downloads that come and go.

use std::rc::Rc;

use protocol::audit::Record;
use protocol::fleet::Driver;
use protocol::hub_request;
use protocol::site::Site;
use protocol::wire::ToHub;
use protocol::{Code, Failure, shorten};
use serde_json::json;
use url::Url;

use super::Warden;
use crate::page::wiring;
use crate::rules::gates::{Lack, Place};
use crate::rules::ownership::{Seat, TabEvent};
use crate::tab::{Facts, Tab};
use crate::view::text::quoted;
use crate::{Outcome, text};

pub const BLANK: &str = "about:blank";
const MAX_SAVED_TABS: usize = 100;

impl Warden {
    pub(crate) fn add_tab(self: &Rc<Self>, name: &str, facts: Facts, seat: Seat) -> Rc<Tab> {
        let tab = Tab::new(name, Facts { opened_ms: self.now_ms(), used_ms: self.now_ms(), ..facts });
        self.tabs.borrow_mut().insert(name.to_owned(), tab.clone());
        self.tell(name, TabEvent::Added(seat));
        tab
    }

    pub(crate) fn check_room(&self, agent: &str) -> Outcome<()> {
        let is_open = |tab: &&Rc<Tab>| tab.id().is_some() || tab.facts.borrow().starting;
        let tabs = self.all_tabs();
        let own = tabs.iter().filter(is_open).filter(|tab| tab.facts.borrow().opened_by.as_deref() == Some(agent));
        let names: Vec<_> = own.map(|tab| tab.name.as_str()).collect();
        if names.len() < self.settings().max_tabs {
            return Ok(());
        }
        Err(Code::Full
            .because(format!("you have as many tabs open as `max-tabs` allows. Close one of {}.", names.join(", "))))
    }

    /// Gives a new or saved tab a blank page in the background. It goes on even if the call that asked is cut off.
    pub(crate) async fn create_in_chrome(self: &Rc<Self>, tab: &Rc<Tab>) -> Outcome<()> {
        let (sender, created) = futures::channel::oneshot::channel();
        let (warden, tab) = (self.clone(), tab.clone());
        tab.facts.borrow_mut().starting = true;
        self.spawn(async move {
            let _wiring = tab.wiring.lock().await;
            let result = match tab.id() {
                Some(id) => Ok(json!(id)),
                None => warden.chrome("windows.addTab", json!([BLANK])).await,
            };
            let id = result.as_ref().ok().and_then(|id| id.as_i64()).map(|id| id as i32);
            tab.facts.borrow_mut().id = id;
            tab.facts.borrow_mut().used_ms = warden.now_ms();
            if warden.tab(&tab.name).is_none() {
                warden.fire("windows.closeTab", json!([id]));
            }
            warden.refresh();
            let _ = sender.send(result);
        });
        let result = created.await.unwrap_or_else(|_| Err("it gave up".into()));
        result.map(drop).map_err(|why| Failure::unavailable(format!("Chrome could not open a tab ({why}). Try again.")))
    }

    /// Closes a tab that an agent opened, and unshares one of the owner's.
    pub(crate) async fn close_tab(self: &Rc<Self>, tab: &Rc<Tab>) {
        let (id, shared) = (tab.id(), tab.facts.borrow().opened_by.is_none());
        self.lose_tab(tab, false);
        match id {
            Some(_) if shared => wiring::detach(self, tab),
            Some(id) => drop(self.chrome("windows.closeTab", json!([id])).await),
            None => {}
        }
    }

    /// With its window, a tab that an agent opened is saved, since the browser may be quitting.
    pub(crate) fn lose_tab(self: &Rc<Self>, tab: &Rc<Tab>, window_closing: bool) {
        let Facts { opened_by, opener, answerable, next_ref, .. } = tab.facts.borrow().clone();
        if window_closing && opened_by.is_some() && opener.is_none() {
            return self.save_tab(tab);
        }
        let opener = opener.and_then(|name| self.tab(&name));
        if let Some(opener) = opener.filter(|opener| self.driver_of(opener).agent() == Some(&answerable.agent)) {
            opener.notice(format!("The popup {} has closed, and you are back in {}.", tab.name, opener.name));
            self.post(&ToHub::Current { agent: answerable.agent, tab: opener.name.clone() });
            opener.facts.replace_with(|facts| Facts { next_ref: facts.next_ref.max(next_ref), ..facts.clone() });
            // An action that was meant for the popup must not land in the opener.
            self.tell(&opener.name, TabEvent::Drove(""));
            // An action may close its own popup, and then reports from the opener.
            self.run_on(tab).filter(|run| run.acted.get()).inspect(|run| run.bind(Some(&opener)));
        }
        tab.session.borrow_mut().closed = true;
        tab.changed.notify();
        self.tabs.borrow_mut().remove(&tab.name);
        self.tell(&tab.name, TabEvent::Closed);
    }

    /// Keeps a tab's name and address after its page is gone.
    pub(super) fn save_tab(self: &Rc<Self>, tab: &Rc<Tab>) {
        tab.facts.replace_with(|facts| Facts { id: None, attached: false, crashed: false, ..facts.clone() });
        tab.session.take();
        tab.picture.take();
        tab.forget_views();
        tab.changed.notify();
        let mut saved = self.all_tabs();
        saved.retain(|tab| tab.id().is_none() && !tab.facts.borrow().starting && self.driver_of(tab) == Driver::Free);
        saved.sort_by_key(|tab| std::cmp::Reverse(tab.facts.borrow().opened_ms));
        saved.iter().skip(MAX_SAVED_TABS).for_each(|old| self.lose_tab(old, false));
        self.refresh();
    }

    /// Where the tab is at this moment, by Chrome's word.
    pub(crate) async fn live_address(self: &Rc<Self>, tab: &Rc<Tab>) -> String {
        let Some(id) = tab.id() else { return tab.facts.borrow().url.clone() };
        let found = self.chrome("tabs.get", json!([id])).await.unwrap_or_default();
        if found["discarded"] == true {
            tab.session.borrow_mut().discarded = true;
        }
        let url = Some(text(&found["url"])).filter(|url| !url.is_empty()).unwrap_or(BLANK);
        self.learn_address(tab, url, found["title"].as_str());
        if found.is_null() { String::new() } else { url.to_owned() }
    }

    /// Agents learn nothing new under a hold, and of a page that they may not see only where it is.
    pub(crate) fn learn_address(self: &Rc<Self>, tab: &Tab, address: &str, title: Option<&str>) {
        let Ok(mut url) = Url::parse(address) else { return };
        if self.is_owners(tab) || (address == BLANK && tab.facts.borrow().starting) {
            return;
        }
        let _ = (url.set_username(""), url.set_password(None));
        let verdict = self.judge(&tab.facts.borrow().answerable, Some(tab), address, Place::Tab);
        let shared = tab.facts.borrow().opened_by.is_none();
        let hidden = matches!(verdict, Err(Lack::Refused(_))) || (shared && verdict.is_err());
        let shown = match url.host_str() {
            Some(_) if hidden => format!("{}/", &url[..url::Position::BeforePath]),
            None if hidden => format!("{}:", url.scheme()),
            _ => tab.scrub(url.as_str()),
        };
        let mut facts = tab.facts.borrow_mut();
        let title = title.map_or_else(|| facts.title.clone(), |title| shorten(if hidden { "" } else { title }, 200));
        if (&facts.url, &facts.title) != (&shown, &title) {
            (facts.url, facts.title) = (shown, title);
            drop(facts);
            self.refresh();
        }
    }

    pub(super) fn greet_document(self: &Rc<Self>, tab: &Rc<Tab>, frame_id: i64, url: &str, typed: bool) {
        // The reader also reports the owner's presses, so it must be there while the debugger is not.
        if !self.managed.get() || frame_id == 0 {
            self.fire("reader.inject", json!([tab.id(), frame_id]));
        }
        if frame_id == 0 {
            tab.facts.borrow_mut().crashed = false;
            if typed {
                self.owner_touched(tab);
            }
            let opener = tab.facts.borrow().opener.as_deref().and_then(|name| self.tab(name));
            if let Some(opener) = opener.filter(|_| !self.is_owners(tab))
                && self.refuse_popup(&opener, tab.id(), url)
            {
                return self.lose_tab(tab, false);
            }
            self.marks.borrow_mut().forget_strip(tab);
            self.learn_address(tab, url, None);
            self.refresh();
        }
    }

    /// Closes a popup unread if it is at an address that the opener's agent may never see.
    fn refuse_popup(self: &Rc<Self>, opener: &Tab, popup_id: Option<i32>, url: &str) -> bool {
        let verdict = self.judge(&opener.facts.borrow().answerable, Some(opener), url, Place::Tab);
        let Err(Lack::Refused(failure)) = verdict else { return false };
        if url.is_empty() {
            return false;
        }
        self.fire("windows.closeTab", json!([popup_id]));
        self.record_refusal(opener, url);
        self.block(opener, Code::Denied.because(format!("a popup was closed unread: {}", failure.message)));
        true
    }

    /// Puts on record a navigation that the page began and the gates stopped.
    pub(crate) fn record_refusal(self: &Rc<Self>, tab: &Tab, url: &str) {
        self.record(Record {
            agent: Some(tab.facts.borrow().answerable.agent.clone()),
            tab: Some(tab.name.clone()),
            verb: "navigation".into(),
            site: Url::parse(url).ok().as_ref().and_then(Site::of).map(|site| site.to_string()),
            outcome: Some(Code::Denied.name().into()),
            ..Record::default()
        });
    }

    /// Makes the running action fail, or else tells the next reply.
    pub(crate) fn block(&self, tab: &Tab, failure: Failure) {
        if self.run_on(tab).is_some_and(|run| run.acted.get()) {
            tab.session.borrow_mut().blocked = Some(failure);
        } else {
            tab.notice(format!("The page was kept from moving: {}", failure.message));
        }
        tab.changed.notify();
    }

    pub(super) fn adopt_popup(self: &Rc<Self>, opener: &Rc<Tab>, id: i32, url: String) {
        let Facts { opened_by, answerable, next_ref, .. } = opener.facts.borrow().clone();
        let owners = self.is_owners(opener);
        // What the owner opens from a tab of their own is theirs alone.
        if opened_by.is_none() && self.driver_of(opener).agent().is_none() {
            return;
        }
        if !owners {
            self.fire("windows.keepInBackground", json!([id, opener.id()]));
            let full = self.check_room(&answerable.agent).inspect_err(|failure| {
                self.fire("windows.closeTab", json!([id]));
                self.block(opener, Code::Full.because(format!("a popup was closed: {}", failure.message)));
            });
            if full.is_err() || self.refuse_popup(opener, Some(id), &url) {
                opener.session.borrow_mut().popups_due = 0;
                return;
            }
        }
        opener.session.borrow_mut().popups_being_named += 1;
        let (warden, opener) = (self.clone(), opener.clone());
        self.spawn(async move {
            let name = warden.new_tab_name(None).await;
            let seat = warden.ownership.borrow().seats.get(&opener.name).map(Seat::for_popup);
            let found = warden.chrome("tabs.get", json!([id])).await;
            match (name, seat, found) {
                (Ok(name), Some(seat), Ok(found)) => {
                    // Its refs start past the opener's, so that one meant for the opener finds nothing here.
                    let (opened_by, opener_name) = (Some(answerable.agent.clone()), Some(opener.name.clone()));
                    let facts = Facts {
                        id: Some(id),
                        url: BLANK.into(),
                        opened_by,
                        opener: opener_name,
                        answerable,
                        next_ref,
                        ..Facts::default()
                    };
                    warden.consent.borrow_mut().share_passes(&opener.name, &name);
                    let popup = warden.add_tab(&name, facts, seat);
                    let at =
                        [text(&found["url"]), &url, BLANK].into_iter().find(|url| !url.is_empty()).unwrap_or_default();
                    warden.greet_document(&popup, 0, at, false);
                    if !owners && warden.tab(&name).is_some() {
                        opener.session.borrow_mut().popups.push(name);
                        warden.start_waking(&popup);
                    }
                }
                // No gate could watch a popup without a name.
                _ if !owners => warden.fire("windows.closeTab", json!([id])),
                _ => {}
            }
            let mut session = opener.session.borrow_mut();
            session.popups_being_named = session.popups_being_named.saturating_sub(1);
            session.popups_due = session.popups_due.saturating_sub(1);
            opener.changed.notify();
        });
    }

    /// Downloads carry no tab, so they are matched by address with what a tab announced.
    pub(super) fn end_download(self: &Rc<Self>, urls: &[String], path: Option<String>) {
        let announced = |tab: &Rc<Tab>| {
            let mut session = tab.session.borrow_mut();
            let download =
                session.downloads.iter_mut().find(|download| !download.ended && urls.contains(&download.url))?;
            download.ended = true;
            Some((tab.clone(), download.name.clone()))
        };
        let Some((tab, name)) = self.all_tabs().iter().find_map(announced) else { return };
        let warden = self.clone();
        self.spawn(async move {
            let agent = tab.facts.borrow().answerable.agent.clone();
            tab.notice(match path {
                Some(path) => match warden.ask_hub(hub_request::KeepDownload { path: path.clone(), agent }).await {
                    Ok(kept) => format!("Downloaded {} to {}", quoted(&name), text(&kept)),
                    Err(_) => format!("Downloaded {} to {path}", quoted(&name)),
                },
                None => format!("The download of {} failed.", quoted(&name)),
            });
            tab.session.borrow_mut().downloads.retain(|download| !(download.ended && download.name == name));
            tab.changed.notify();
        });
    }
}
