//! The state of one profile, and what happens to it between calls.

pub(crate) mod arrivals;
mod link;
mod marks;
mod owner;
mod report;
mod rest;
mod viewers;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use futures::FutureExt;
use protocol::audit::{Kind, Record};
use protocol::settings::{Policy, Settings};
use protocol::site::Site;
use protocol::wire::{Caller, ToHub};
use serde::Deserialize;
use serde_json::{Map, Value};
use url::Url;

use crate::clock::{Clock, Signal};
use crate::rules::consent::Consent;
use crate::rules::gates::{self, Allowance, Lack, Place};
use crate::rules::ownership::{self, Ownership, TabEvent};
use crate::run::Run;
use crate::tab::Tab;
use crate::{Browser, Event, page};

/// The deadline for a call into Chrome that doesn't depend on a page.
const CHROME_MS: u64 = 10_000;

/// What the worker gathers before it starts the core.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Startup {
    /// Random, and the same for this Chrome profile for ever.
    pub instance: String,
    /// Random, and different for each start of the worker.
    pub boot: String,
    pub browser: String,
    pub mac: bool,
    /// `chrome-extension://ID`.
    pub origin: String,
    pub tracker_source: String,
    pub reader_source: String,
    pub open_tab_ids: Vec<i32>,
    pub session: Map<String, Value>,
    pub local: Map<String, Value>,
}

pub struct Warden {
    browser: Rc<dyn Browser>,
    pub(crate) startup: Startup,
    pub(crate) clock: Clock,
    started_ms: u64,
    /// Notified when ownership, consent or a call's fate changes.
    pub(crate) changed: Signal,
    pub(crate) managed: Cell<bool>,
    pub(crate) ownership: RefCell<Ownership>,
    pub(crate) consent: RefCell<Consent>,
    pub(crate) runs: RefCell<Vec<Rc<Run>>>,
    pub(crate) link: link::Link,
    tabs: RefCell<BTreeMap<String, Rc<Tab>>>,
    policy: RefCell<Policy>,
    settings: RefCell<Rc<Settings>>,
    upkeep_ms: Cell<u64>,
    reported: RefCell<report::Reported>,
    marks: RefCell<marks::Marks>,
    viewers: RefCell<viewers::Viewers>,
}

impl Warden {
    pub fn start(browser: Box<dyn Browser>, mut startup: Startup) -> Rc<Self> {
        let browser: Rc<dyn Browser> = browser.into();
        let (session, local) = (std::mem::take(&mut startup.session), std::mem::take(&mut startup.local));
        let warden = Rc::new(Self {
            clock: Clock::new(browser.clone()),
            started_ms: browser.now_ms(),
            browser,
            startup,
            changed: Signal::default(),
            managed: Cell::default(),
            ownership: RefCell::default(),
            consent: RefCell::default(),
            runs: RefCell::default(),
            link: link::Link::default(),
            tabs: RefCell::default(),
            policy: RefCell::default(),
            settings: RefCell::new(Rc::new(Settings::of(&Policy::default(), false))),
            upkeep_ms: Cell::new(u64::MAX),
            reported: RefCell::default(),
            marks: RefCell::default(),
            viewers: RefCell::default(),
        });
        warden.restore(session, local);
        warden
    }

    pub fn handle(self: &Rc<Self>, event: Event) {
        match event {
            Event::Tick => {
                self.clock.tick();
                if self.now_ms() >= self.upkeep_ms.get() {
                    self.transition(ownership::Event::Tick);
                }
                self.clock.tick_by(self.upkeep_ms.get());
            }
            Event::Linked => self.greet_hub(),
            Event::Unlinked { error } => self.lose_hub(error),
            Event::Hub { message } => self.hear_hub(message),
            Event::Command { id, profile, command } => self.hear_panel(id, profile, command),
            Event::Watch { tabs, fresh } => self.watch_here(tabs, &fresh),
            Event::Download { urls, path } => self.end_download(&urls, path),
            Event::Cdp { tab_id, session, method, params } => {
                self.with_tab(tab_id, |tab| page::events::handle(self, tab, session, &method, params));
            }
            Event::Detached { tab_id, reason } => self.with_tab(tab_id, |tab| self.lose_debugger(tab, &reason)),
            Event::TabRemoved { tab_id, window_closing } => {
                self.with_tab(tab_id, |tab| self.lose_tab(tab, window_closing))
            }
            Event::TabReplaced { old_id, tab_id } => self.with_tab(old_id, |tab| {
                tab.facts.borrow_mut().id = Some(tab_id);
                self.lose_debugger(tab, "replaced");
            }),
            Event::TabUpdated { tab_id, url, title } => {
                self.with_tab(tab_id, |tab| self.learn_address(tab, &url, Some(&title)))
            }
            Event::Committed { tab_id, frame_id, url, typed } => {
                self.with_tab(tab_id, |tab| self.greet_document(tab, frame_id, &url, typed));
            }
            Event::Popup { opener_id, tab_id, url } => {
                self.with_tab(opener_id, |opener| self.adopt_popup(opener, tab_id, url))
            }
            Event::Press { tab_id, key, at_ms, button } => {
                self.with_tab(tab_id, |tab| self.hear_press(tab, key, at_ms, button))
            }
        }
    }

    fn with_tab(&self, tab_id: i32, work: impl FnOnce(&Rc<Tab>)) {
        let tab = self.tabs.borrow().values().find(|tab| tab.id() == Some(tab_id)).cloned();
        if let Some(tab) = tab {
            work(&tab);
        }
    }

    pub(crate) fn tab(&self, name: &str) -> Option<Rc<Tab>> {
        self.tabs.borrow().get(name).cloned()
    }

    pub(crate) fn all_tabs(&self) -> Vec<Rc<Tab>> {
        self.tabs.borrow().values().cloned().collect()
    }

    pub(crate) fn driver_of(&self, tab: &Tab) -> protocol::fleet::Driver {
        self.ownership.borrow().seats.get(&tab.name).map(|seat| seat.driver.clone()).unwrap_or_default()
    }

    /// Whether the owner holds the tab, or has just been using it.
    pub(crate) fn is_owners(&self, tab: &Tab) -> bool {
        let ownership = self.ownership.borrow();
        ownership.seats.get(&tab.name).is_some_and(|seat| seat.driver.is_owner() || seat.owner_until_ms > self.now_ms())
    }

    /// The call that is at work on the tab's page.
    pub(crate) fn run_on(&self, tab: &Tab) -> Option<Rc<Run>> {
        let is_here = |run: &&Rc<Run>| run.had_turn.get() && run.tab().is_some_and(|its| its.name == tab.name);
        self.runs.borrow().iter().find(is_here).cloned()
    }

    pub(crate) fn now_ms(&self) -> u64 {
        self.clock.now_ms()
    }

    pub(crate) fn settings(&self) -> Rc<Settings> {
        self.settings.borrow().clone()
    }

    fn set_policy(self: &Rc<Self>, policy: Policy) {
        self.settings.replace(Rc::new(Settings::of(&policy, self.managed.get())));
        self.policy.replace(policy);
        self.consent.borrow_mut().forget_files();
        self.all_tabs().iter().for_each(|tab| tab.forget_views());
        self.refresh();
    }

    pub(crate) fn spawn(&self, task: impl Future<Output = ()> + 'static) {
        self.browser.spawn(task.boxed_local());
    }

    pub(crate) fn post(&self, message: &ToHub) {
        if self.link.is_up() {
            self.browser.post(message);
        }
    }

    /// Starts a call into Chrome. Whoever awaits it brings the deadline.
    pub(crate) fn start_call(&self, name: &str, arguments: Value) -> crate::Pending<Result<Value, String>> {
        self.browser.call(name, arguments)
    }

    /// A call into Chrome whose result doesn't matter.
    pub(crate) fn fire(&self, name: &str, arguments: Value) {
        drop(self.browser.call(name, arguments));
    }

    pub(crate) async fn chrome(&self, name: &str, arguments: Value) -> Result<Value, String> {
        let result = self.clock.within(CHROME_MS, self.browser.call(name, arguments)).await;
        result.unwrap_or_else(|| Err(format!("Chrome did not answer {name}")))
    }

    pub(crate) fn judge(&self, caller: &Caller, tab: Option<&Tab>, address: &str, place: Place) -> Result<(), Lack> {
        struct Allowed<'a>(&'a Warden, &'a Caller, Option<&'a Tab>);
        impl Allowance for Allowed<'_> {
            fn has_site(&self, site: &Site) -> bool {
                let Self(warden, caller, tab) = self;
                warden
                    .policy
                    .borrow()
                    .grants
                    .iter()
                    .any(|grant| grant.client == caller.client && grant.site.covers(site))
                    || tab.is_some_and(|tab| warden.consent.borrow().has_pass(&caller.agent, site, &tab.name))
            }

            fn has_file(&self, url: &Url) -> bool {
                self.0.consent.borrow().has_file(&self.1.agent, url.path())
            }
        }
        gates::judge_address(&self.settings(), &Allowed(self, caller, tab), address, place)
    }

    /// Whether the tab's agent may read what a document at `address` has said.
    pub(crate) fn may_read(&self, tab: &Tab, address: &str) -> bool {
        self.judge(&tab.facts.borrow().answerable, Some(tab), address, Place::Frame).is_ok()
            || address.starts_with("file:")
    }

    pub(crate) fn tell(self: &Rc<Self>, tab: &str, event: TabEvent) {
        self.transition(ownership::Event::Tab(tab, event));
    }

    pub(crate) fn transition(self: &Rc<Self>, event: ownership::Event) {
        let changes = self.ownership.borrow_mut().apply(event, self.now_ms(), &self.settings());
        for ownership::Change { tab: name, agent, what } in changes {
            if matches!(what, "released" | "lapsed" | "left_queue" | "closed") {
                self.consent.borrow_mut().let_go(&name, agent.as_deref());
            }
            if let Some(tab) = self.tab(&name) {
                self.change_hands(&tab, what);
            }
            self.record(Record {
                kind: Kind::Ownership,
                verb: what.into(),
                tab: Some(name),
                agent,
                ..Record::default()
            });
        }
        self.refresh();
    }

    /// Brings everything that follows from the state up to date with it.
    pub(crate) fn refresh(self: &Rc<Self>) {
        let now_ms = self.now_ms();
        let involved =
            |tab: &str, agent: &str| self.ownership.borrow().seats.get(tab).is_some_and(|seat| seat.involves(agent));
        let unanswered = self.consent.borrow_mut().expire(now_ms, involved);
        unanswered.iter().for_each(|question| self.record_answer(question, "unanswered"));
        for run in self.runs.borrow().iter() {
            run.check().unwrap_or_else(|failure| run.cut_off(failure));
        }
        let tabs = self.all_tabs();
        let rests = tabs.iter().filter_map(|tab| self.tend(tab, now_ms)).min();
        self.mark_tabs(&tabs);
        self.report();
        let deadlines =
            [rests, self.ownership.borrow().next_deadline_ms(now_ms), self.consent.borrow().next_deadline_ms()];
        self.upkeep_ms.set(deadlines.into_iter().flatten().min().unwrap_or(u64::MAX));
        self.clock.tick_by(self.upkeep_ms.get());
        self.changed.notify();
    }
}
