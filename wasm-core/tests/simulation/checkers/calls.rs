//! Each call that agents have made, and where it stands. A call's id is its number.

use std::collections::BTreeMap;

use protocol::wire::Call;
use protocol::{Action, Code, Reply};

use crate::web::Mark;

/// How far back agents look for a call to repeat.
const RECENT_CALLS: usize = 20;

#[derive(Clone)]
pub struct Issued {
    pub call: Call,
    pub mark: Mark,
    pub has_intent: bool,
    /// It is in the core, and has not been replied to, cancelled or lost.
    pub is_running: bool,
    is_owed_reply: bool,
    has_reply: bool,
    code: Option<Code>,
    irreversible_effects: u32,
}

impl Issued {
    pub fn agent(&self) -> &str {
        &self.call.caller.agent
    }

    pub fn replied_pending(&self) -> bool {
        self.code == Some(Code::Pending)
    }

    pub fn is_repetition(&self) -> bool {
        self.call.id != self.mark.to_string()
    }

    pub fn gives_input(&self) -> bool {
        matches!(self.call.action, Action::Click { .. } | Action::Type { .. })
    }

    pub fn uses_page(&self) -> bool {
        self.gives_input() || matches!(self.call.action, Action::Open { .. } | Action::Snapshot { .. })
    }
}

#[derive(Default)]
pub struct Calls {
    all: Vec<Issued>,
    /// A call is repeated only after its reply, so a mark stands for the last call that has it.
    latest_with_mark: BTreeMap<Mark, usize>,
}

/// The id of a record starts with that of its call.
fn number_in(id: &str) -> usize {
    let number = id.split('/').next().unwrap_or_default();
    number.parse().unwrap_or_else(|_| panic!("no call has the id {id}"))
}

impl Calls {
    pub fn next_number(&self) -> usize {
        self.all.len()
    }

    pub fn get(&self, number: usize) -> &Issued {
        &self.all[number]
    }

    pub fn number_of(&self, mark: Mark) -> usize {
        self.latest_with_mark[&mark]
    }

    pub fn issue(&mut self, call: Call, mark: Mark) {
        self.latest_with_mark.insert(mark, self.all.len());
        self.all.push(Issued {
            call,
            mark,
            has_intent: false,
            is_running: false,
            is_owed_reply: false,
            has_reply: false,
            code: None,
            irreversible_effects: 0,
        });
    }

    pub fn send(&mut self, number: usize) -> Call {
        let issued = &mut self.all[number];
        issued.is_running = true;
        issued.is_owed_reply = true;
        issued.call.clone()
    }

    pub fn store_intent(&mut self, record_id: &str) {
        self.all[number_in(record_id)].has_intent = true;
    }

    pub fn cut_off(&mut self, number: usize) {
        self.all[number].is_running = false;
    }

    pub fn cut_off_all(&mut self) {
        for issued in &mut self.all {
            issued.is_running = false;
        }
    }

    /// Gives the calls whose replies went with the link.
    pub fn give_up_on_replies(&mut self) -> Vec<usize> {
        let lost = self.numbers(|issued| issued.is_owed_reply);
        for number in &lost {
            self.all[*number].is_owed_reply = false;
        }
        lost
    }

    pub fn running_for(&self, agent: &str) -> Vec<usize> {
        self.numbers(|issued| issued.is_running && issued.agent() == agent)
    }

    pub fn running_in(&self, tab: &str) -> Vec<usize> {
        self.numbers(|issued| issued.is_running && issued.call.tab.as_deref() == Some(tab))
    }

    /// Recent calls on a page that got this reply, and have not been repeated.
    pub fn lately_answered_with(&self, code: Option<Code>) -> Vec<Issued> {
        let mut found = Vec::new();
        for number in self.all.len().saturating_sub(RECENT_CALLS)..self.all.len() {
            let issued = &self.all[number];
            if issued.has_reply && issued.code == code && issued.uses_page() && self.number_of(issued.mark) == number {
                found.push(issued.clone());
            }
        }
        found
    }

    fn numbers(&self, fits: impl Fn(&Issued) -> bool) -> Vec<usize> {
        (0..self.all.len()).filter(|number| fits(&self.all[*number])).collect()
    }

    pub fn awaiting_reply(&self) -> impl Iterator<Item = &Issued> {
        self.all.iter().filter(|issued| issued.is_owed_reply)
    }

    /// A call has at most one irreversible effect, however often the hub sends it.
    pub fn check_effect(&mut self, number: usize, is_irreversible: bool) {
        let issued = &mut self.all[number];
        if is_irreversible {
            issued.irreversible_effects += 1;
        }
        assert!(!issued.replied_pending(), "no effect after a pending reply");
        assert!(issued.is_running, "no effect after a call has ended");
        assert!(issued.has_intent, "no effect before its intent is stored");
        assert!(issued.irreversible_effects <= 1, "no replay");
    }

    /// Gives the call's number.
    pub fn check_reply(&mut self, id: &str, reply: &Reply) -> usize {
        let number = number_in(id);
        let issued = &mut self.all[number];
        assert!(issued.is_owed_reply, "one reply per request");
        issued.is_running = false;
        issued.is_owed_reply = false;
        issued.has_reply = true;
        issued.code = reply.code;
        number
    }
}
