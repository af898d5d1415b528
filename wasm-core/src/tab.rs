//! One tab that agents know of.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use futures::lock::Mutex;
use protocol::fleet::{LastAction, ViewerUpdate};
use protocol::wire::Caller;
use serde::{Deserialize, Serialize};

use crate::clock::Signal;
use crate::page::session::Session;
use crate::rules::ledger::Ledger;
use crate::view::View;
use crate::view::parts::Parts;

const MAX_READERS: usize = 4;
const MAX_NOTICES: usize = 10;
const MAX_SECRETS: usize = 32;

/// What outlasts a restart of the worker.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// Chrome's id. A saved tab has none.
    pub id: Option<i32>,
    /// As far as agents may know it.
    pub url: String,
    pub title: String,
    pub opened_by: Option<String>,
    pub opener: Option<String>,
    pub opened_ms: u64,
    pub next_ref: u32,
    /// The agent whose allowances bind the page's own navigations.
    pub answerable: Caller,
    pub last_action: Option<LastAction>,
    pub used_ms: u64,
    /// Released, and so to rest at once.
    pub dismissed: bool,
    pub touched_by_owner: bool,
    pub crashed: bool,
    /// Its first page has yet to load.
    pub starting: bool,
    /// The debugger is attached; a restarted worker inherits that.
    pub attached: bool,
}

/// What one agent was last shown.
#[derive(Default)]
pub struct Seen {
    pub agent: String,
    pub view: Option<Rc<View>>,
    /// The parts of the last long reply, and what was asked for.
    pub parts: Option<(String, Rc<Parts>)>,
    /// CSS pixels for each pixel of the last viewport screenshot.
    pub screenshot_scale: Option<f64>,
}

#[derive(Default)]
pub struct Tab {
    pub name: String,
    pub facts: RefCell<Facts>,
    pub session: RefCell<Session>,
    pub ledger: RefCell<Ledger>,
    pub picture: RefCell<Option<ViewerUpdate>>,
    /// Messages, each after the origin that it came from.
    pub console: RefCell<VecDeque<(String, String)>>,
    /// Console messages from before this time are known already, or are not for agents.
    pub console_from_ms: Cell<f64>,
    /// Notified when the session changes.
    pub changed: Signal,
    /// Calls on one tab take turns.
    pub turn: Mutex<()>,
    /// Held while the debugger attaches or lets go.
    pub wiring: Mutex<()>,
    notices: RefCell<Vec<String>>,
    seen: RefCell<VecDeque<Seen>>,
    secrets: RefCell<VecDeque<String>>,
}

impl Tab {
    pub fn new(name: &str, facts: Facts) -> Rc<Self> {
        let facts = Facts { next_ref: facts.next_ref.max(1), ..facts };
        Rc::new(Self { name: name.to_owned(), facts: RefCell::new(facts), ..Self::default() })
    }

    pub fn id(&self) -> Option<i32> {
        self.facts.borrow().id
    }

    /// Leaves a line for the next reply about this tab.
    pub fn notice(&self, text: impl Into<String>) {
        let (text, mut notices) = (text.into(), self.notices.borrow_mut());
        if notices.len() < MAX_NOTICES && !notices.contains(&text) {
            notices.push(text);
        }
    }

    pub fn notice_popup(&self, name: &str) {
        self.notice(format!("The page has opened the popup {name}; pass it as `tab` to use it."));
    }

    pub fn take_notices(&self) -> Vec<String> {
        self.notices.take()
    }

    pub fn with_seen<T>(&self, agent: &str, work: impl FnOnce(&mut Seen) -> T) -> T {
        let mut all = self.seen.borrow_mut();
        let known = all.iter().position(|seen| seen.agent == agent).and_then(|index| all.remove(index));
        let mut seen = known.unwrap_or_else(|| Seen { agent: agent.to_owned(), ..Seen::default() });
        let result = work(&mut seen);
        all.truncate(MAX_READERS - 1);
        all.push_front(seen);
        result
    }

    pub fn forget_views(&self) {
        self.seen.borrow_mut().clear();
    }

    /// Remembers what was typed into a secret field, in case the page puts it in an address or a log.
    pub fn keep_secret(&self, secret: &str) {
        let mut secrets = self.secrets.borrow_mut();
        let in_form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        let spellings = [in_form.replace('+', "%20"), in_form, secret.to_owned()];
        spellings.into_iter().filter(|_| secret.len() >= 3).for_each(|spelling| secrets.push_front(spelling));
        secrets.truncate(MAX_SECRETS);
    }

    /// A short secret is masked only as a parameter's value, since a PIN or `admin` may well be other text too.
    pub fn scrub(&self, text: &str) -> String {
        self.secrets.borrow().iter().fold(text.to_owned(), |text, secret| {
            let distinctive = secret.len() >= 12 || (secret.len() >= 8 && !secret.chars().all(char::is_alphabetic));
            if distinctive { text.replace(secret, "***") } else { text.replace(&format!("={secret}"), "=***") }
        })
    }
}
