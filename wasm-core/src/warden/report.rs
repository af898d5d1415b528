//! Tells the hub, the panels and Chrome's storage what has changed, and reads that storage back at start-up.
//!
//! `storage.session` has everything, and serves a restarted worker. `storage.local` has what must outlast the
//! browser in a profile of the owner's; for a managed profile the hub's database has that.

use std::collections::BTreeMap;
use std::rc::Rc;

use protocol::fleet::{ProfileState, ProfileView, Stops, TabEntry, TabState};
use protocol::settings::Policy;
use protocol::wire::{Changes, ToHub, Welcome};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Warden;
use crate::rules::consent::Consent;
use crate::rules::ownership::{Event, Seat, TabEvent};
use crate::tab::{Facts, Tab};

const TAB_KEY: &str = "tab:";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Desk {
    /// Whether the profile has its manifest. A managed one waits for the hub's.
    adopted: bool,
    managed: bool,
    stops: Stops,
    processes: BTreeMap<String, String>,
    consent: Consent,
    policy: Policy,
}

#[derive(Default)]
pub struct Reported {
    tabs: BTreeMap<String, (Facts, Seat, TabEntry)>,
    desk: Desk,
    adopted: bool,
    hub: Option<(Option<String>, Option<String>)>,
    outbox_kept: usize,
}

fn read<T: DeserializeOwned>(area: &Map<String, Value>, key: &str) -> Option<T> {
    T::deserialize(area.get(key)?).ok()
}

fn stored_tabs<T: DeserializeOwned>(area: &Map<String, Value>) -> impl Iterator<Item = (&str, T)> {
    area.iter().filter_map(|(key, value)| Some((key.strip_prefix(TAB_KEY)?, T::deserialize(value).ok()?)))
}

impl Warden {
    pub(super) fn restore(self: &Rc<Self>, session: Map<String, Value>, local: Map<String, Value>) {
        self.link.outbox.replace(read(&local, "outbox").unwrap_or_default());
        self.reported.borrow_mut().outbox_kept = self.link.outbox.borrow().len();
        let desk: Desk = read(&session, "desk").unwrap_or_else(|| {
            stored_tabs(&local).for_each(|(_, entry)| self.add_saved(entry));
            Desk { stops: read(&local, "stops").unwrap_or_default(), ..Desk::default() }
        });
        let mut closed = Vec::new();
        for (name, (facts, seat)) in stored_tabs::<(Facts, Seat)>(&session) {
            let tab = Tab::new(name, Facts { starting: false, ..facts });
            tab.console_from_ms.set(self.now_ms() as f64);
            closed.extend(tab.id().filter(|id| !self.startup.open_tab_ids.contains(id)).map(|_| tab.clone()));
            self.tabs.borrow_mut().insert(name.to_owned(), tab);
            self.ownership.borrow_mut().seats.insert(name.to_owned(), seat);
        }
        self.managed.set(desk.managed);
        self.reported.borrow_mut().adopted = desk.adopted;
        self.consent.replace(desk.consent);
        self.ownership.borrow_mut().stops = desk.stops;
        self.ownership.borrow_mut().processes = desk.processes;
        self.set_policy(if desk.managed { desk.policy } else { Self::owners_policy(&local) });
        closed.iter().for_each(|tab| self.lose_tab(tab, false));
        // The calls died with the last worker, and their end renews the leases that they were keeping.
        let seats = self.ownership.borrow().seats.clone();
        for (tab, seat) in &seats {
            seat.calls.iter().for_each(|agent| self.tell(tab, TabEvent::CallEnded(agent)));
        }
        self.transition(Event::Tick);
    }

    /// A stored value that isn't text is kept as something unreadable, which then takes its strictest meaning.
    fn owners_policy(local: &Map<String, Value>) -> Policy {
        let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let settings = match local.get("settings") {
            None => Default::default(),
            Some(Value::Object(values)) => values.iter().map(|(key, value)| (key.clone(), as_text(value))).collect(),
            Some(other) => {
                protocol::settings::SETTINGS.iter().map(|setting| (setting.key.into(), format!("%{other}"))).collect()
            }
        };
        Policy { settings, grants: read(local, "grants").unwrap_or_default(), binding: Vec::new() }
    }

    fn add_saved(&self, entry: TabEntry) {
        let TabEntry { name, url, driver, queue, reclaims, opened_by, private_to, opened_ms, next_ref, .. } = entry;
        let informed = opened_by.iter().filter(|_| !driver.is_owner()).cloned().collect();
        let facts = Facts { url, opened_by, opened_ms, next_ref, ..Facts::default() };
        self.tabs.borrow_mut().insert(name.clone(), Tab::new(&name, facts));
        self.ownership
            .borrow_mut()
            .seats
            .insert(name, Seat { driver, queue, reclaims, private_to, informed, ..Seat::default() });
    }

    pub(super) fn adopt(self: &Rc<Self>, welcome: Welcome) {
        // What a profile is, it learns once in each run of the browser.
        if !std::mem::replace(&mut self.reported.borrow_mut().adopted, true) && welcome.managed {
            self.managed.set(true);
            self.ownership.borrow_mut().stops = welcome.stops;
            welcome.tabs.into_iter().for_each(|entry| self.add_saved(entry));
            self.fire("self.furnish", json!([]));
        }
        self.report_changes(true);
        if self.managed.get() {
            self.set_policy(welcome.policy);
        }
        self.transition(Event::Tick);
    }

    fn entry_of(tab: &Tab, seat: &Seat) -> TabEntry {
        let facts = tab.facts.borrow();
        let state = match facts.id {
            _ if facts.starting => TabState::Starting,
            None => TabState::Saved,
            _ if facts.crashed => TabState::Crashed,
            _ if facts.attached => TabState::Live,
            _ => TabState::Resting,
        };
        TabEntry {
            name: tab.name.clone(),
            url: facts.url.clone(),
            state,
            driver: seat.driver.clone(),
            queue: seat.queue.clone(),
            reclaims: seat.reclaims.clone(),
            opened_by: facts.opened_by.clone(),
            private_to: seat.private_to.clone(),
            opened_ms: facts.opened_ms,
            next_ref: facts.next_ref,
            title: facts.title.clone(),
            last_action: facts.last_action.clone(),
        }
    }

    pub(super) fn report(&self) {
        self.report_changes(false);
        if !self.link.is_up() {
            self.keep_outbox();
        }
    }

    fn report_changes(&self, complete: bool) {
        let (mut reported, ownership, tabs) = (self.reported.borrow_mut(), self.ownership.borrow(), self.tabs.borrow());
        let mut changes = Changes { complete, ..Changes::default() };
        let (mut session, mut local) = (Map::new(), Map::new());
        for (tab, seat) in tabs.values().filter_map(|tab| Some((tab, ownership.seats.get(&tab.name)?))) {
            let (facts, before) = (tab.facts.borrow(), reported.tabs.get(&tab.name));
            if !complete && before.is_some_and(|(old_facts, old_seat, _)| *old_facts == *facts && old_seat == seat) {
                continue;
            }
            let (key, entry) = (format!("{TAB_KEY}{}", tab.name), Self::entry_of(tab, seat));
            if entry.opened_by.is_some() && before.is_none_or(|(.., old)| old.saved() != entry.saved()) {
                local.insert(key.clone(), json!(entry.saved()));
            }
            changes.tabs.extend((complete || before.is_none_or(|(.., old)| *old != entry)).then(|| entry.clone()));
            session.insert(key, json!([*facts, seat]));
            reported.tabs.insert(tab.name.clone(), (facts.clone(), seat.clone(), entry));
        }
        changes.gone = reported.tabs.extract_if(.., |name, _| !tabs.contains_key(name)).map(|(name, _)| name).collect();

        let desk = Desk {
            adopted: reported.adopted,
            managed: self.managed.get(),
            stops: ownership.stops.clone(),
            processes: ownership.processes.clone(),
            consent: self.consent.borrow().clone(),
            policy: self.policy.borrow().clone(),
        };
        let old = &reported.desk;
        changes.stops = (complete || old.stops != desk.stops).then(|| desk.stops.clone());
        changes.questions =
            (complete || old.consent.questions != desk.consent.questions).then(|| desk.consent.questions.clone());
        changes.policy = (complete || old.policy != desk.policy)
            .then(|| desk.policy.clone())
            .filter(|_| !(complete && desk.managed));
        local.extend(changes.stops.iter().map(|stops| ("stops".into(), json!(stops))));
        for policy in changes.policy.iter() {
            local.extend([("settings".into(), json!(policy.settings)), ("grants".into(), json!(policy.grants))]);
        }
        if *old != desk {
            session.insert("desk".into(), json!(desk));
            reported.desk = desk;
        }

        let gone: Vec<_> = changes.gone.iter().map(|name| format!("{TAB_KEY}{name}")).collect();
        self.store("session", session, &gone);
        if !self.managed.get() {
            self.store("local", local, &gone);
        }
        let hub = Some((self.link.version.borrow().clone(), self.link.error.borrow().clone()));
        if changes != Changes::default() || reported.hub != hub {
            self.show_panels(&reported, &hub);
            self.post(&ToHub::Changes(Box::new(changes)));
            reported.hub = hub;
        }
    }

    fn show_panels(&self, reported: &Reported, hub: &impl Serialize) {
        let Desk { managed, stops, consent, policy, .. } = reported.desk.clone();
        let own = ProfileView {
            managed,
            state: ProfileState::Running,
            version: Some(protocol::VERSION.into()),
            tabs: reported.tabs.values().map(|(.., entry)| entry.clone()).collect(),
            questions: consent.questions,
            stops,
            settings: policy.settings,
            grants: policy.grants,
            ..ProfileView::default()
        };
        self.fire("ui.own", json!([own, hub]));
    }

    fn store(&self, area: &str, values: Map<String, Value>, gone: &[String]) {
        if !values.is_empty() {
            self.fire(&format!("storage.{area}.set"), json!([values]));
        }
        if !gone.is_empty() {
            self.fire(&format!("storage.{area}.remove"), json!([gone]));
        }
    }

    /// Records that the hub hasn't taken must outlast the worker and the browser.
    pub(super) fn keep_outbox(&self) {
        let outbox = self.link.outbox.borrow();
        if std::mem::replace(&mut self.reported.borrow_mut().outbox_kept, outbox.len()) != outbox.len() {
            self.fire("storage.local.set", json!([{"outbox": *outbox}]));
        }
    }
}
