//! Puts on record what happens between calls. Records wait in an outbox until the hub has stored them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use protocol::Code;
use protocol::audit::{Kind, Record};
use protocol::fleet::Question;
use protocol::hub_request::StoreRecords;
use protocol::names::OWNER;
use protocol::pass::Terms;
use protocol::site::Site;

use super::hub::HubConnection;
use super::storage;
use crate::chrome::Chrome;
use crate::rules::ownership::Change;
use crate::rules::redaction::Unredacted;
use crate::tab::Tab;

/// Past this, the oldest records go.
const MAX_OUTBOX: usize = 5000;

pub struct AuditLog {
    chrome: Rc<Chrome>,
    hub: Rc<HubConnection>,
    count: Cell<u64>,
    outbox: RefCell<Vec<Record>>,
    /// `storage.local` has records, which the hub may have stored since.
    saved_any: Cell<bool>,
    flushing: Cell<bool>,
}

impl AuditLog {
    pub fn new(chrome: Rc<Chrome>, hub: Rc<HubConnection>, outbox: Vec<Record>) -> Self {
        let saved_any = Cell::new(!outbox.is_empty());
        Self { chrome, hub, count: Cell::new(0), outbox: RefCell::new(outbox), saved_any, flushing: Cell::new(false) }
    }

    /// Gives the record its id and its time.
    pub fn add(self: &Rc<Self>, mut record: Record) {
        // Here only the owner's pages change settings.
        if record.kind == Kind::Setting {
            record.agent.get_or_insert_with(|| OWNER.to_owned());
        }
        self.count.update(|count| count + 1);
        let id = format!("{}/{}", self.chrome.environment().boot, self.count.get());
        {
            let mut outbox = self.outbox.borrow_mut();
            if outbox.len() >= MAX_OUTBOX {
                outbox.remove(0);
                self.hub.warn(format!("audit records were lost: more than {MAX_OUTBOX} were waiting for the hub"));
            }
            outbox.push(Record { id, at_ms: self.chrome.now_ms(), ..record });
        }
        if self.hub.is_up() {
            self.flush();
        } else {
            self.save_outbox();
        }
    }

    pub fn add_change(self: &Rc<Self>, Change { tab, transition, agent }: Change, its_tab: Option<&Tab>) {
        let (verb, site) = (<&str>::from(transition).to_owned(), its_tab.and_then(shown_site));
        self.add(Record { kind: Kind::Ownership, verb, tab: Some(tab), agent, site, ..Record::default() });
    }

    /// For what the owner does to a tab besides changing its hands.
    pub fn add_owners_deed(self: &Rc<Self>, verb: &str, tab: &Tab) {
        let (verb, site) = (verb.to_owned(), shown_site(tab));
        self.add(Record { kind: Kind::Ownership, verb, tab: Some(tab.name().to_owned()), site, ..Record::default() });
    }

    pub fn add_answer(self: &Rc<Self>, question: &Question, outcome: &str) {
        let confirmation = question.control.as_ref();
        let verb = match confirmation {
            None => "visit",
            Some(it) if it.secret.is_some() => "secret",
            Some(it) if !it.writes.is_empty() => "send",
            Some(_) => "confirm",
        };
        for agent in question.askers.keys() {
            self.add(Record {
                kind: Kind::Answer,
                agent: Some(agent.clone()),
                tab: confirmation.map(|it| it.tab.clone()).or_else(|| question.cause.as_ref()?.tab.clone()),
                verb: verb.into(),
                site: Some(question.site.to_string()),
                name: confirmation.map(|it| it.secret.as_ref().unwrap_or(&it.name).clone()),
                outcome: Some(outcome.to_owned()),
                ..Record::default()
            });
        }
    }

    /// One record for each site, secret and flow.
    pub fn add_pass(self: &Rc<Self>, agent: &str, terms: &Terms, outcome: &str) {
        let (agent, outcome) = (Some(agent.to_owned()), Some(outcome.to_owned()));
        let record = Record { kind: Kind::Answer, verb: "pass".into(), agent, outcome, ..Record::default() };
        for (role, sites) in [("read", &terms.read), ("act", &terms.act)] {
            for site in sites {
                self.add(Record { role: Some(role.into()), site: Some(site.to_string()), ..record.clone() });
            }
        }
        for (role, names) in [("secret", &terms.secrets), ("flow", &terms.flows)] {
            for name in names {
                self.add(Record { role: Some(role.into()), name: Some(name.clone()), ..record.clone() });
            }
        }
    }

    /// For a navigation that the page began and the gates stopped.
    pub fn add_refusal(self: &Rc<Self>, tab: &Tab, url: &Unredacted) {
        let site = url.real().parse().ok().and_then(|url| Site::of(&url));
        self.add(Record {
            agent: Some(tab.facts().answerable().agent.clone()),
            tab: Some(tab.name().to_owned()),
            verb: "navigation".into(),
            site: site.map(|site| site.to_string()),
            outcome: Some(Code::Denied.name().into()),
            ..Record::default()
        });
    }

    pub fn flush(self: &Rc<Self>) {
        if self.flushing.replace(true) {
            return;
        }
        let log = self.clone();
        self.chrome.spawn(async move {
            while !log.outbox.borrow().is_empty() {
                let records = log.outbox.borrow().clone();
                if log.hub.request(StoreRecords { records: records.clone() }).await.is_err() {
                    break;
                }
                log.outbox.borrow_mut().retain(|waiting| records.iter().all(|stored| stored.id != waiting.id));
            }
            log.flushing.set(false);
            log.save_outbox();
        });
    }

    /// Records that the hub hasn't taken must outlast the worker and the browser.
    fn save_outbox(&self) {
        let outbox = self.outbox.borrow();
        if self.saved_any.replace(!outbox.is_empty()) || !outbox.is_empty() {
            storage::save_outbox(&self.chrome, &outbox);
        }
    }
}

fn shown_site(tab: &Tab) -> Option<String> {
    Some(Site::of(&tab.facts().shown_url().parse().ok()?)?.to_string())
}
