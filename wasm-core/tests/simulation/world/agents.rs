//! What agents do.

use protocol::flow::FlowStep;
use protocol::wire::{Call, Caller, ToBrowser};
use protocol::{Action, CALL_BUDGET_MS, Code};
use serde_json::{Value, json};

use super::World;
use crate::checkers::{Issued, client_of};
use crate::web::{self, Control, Mark};

const MOST_TABS: usize = 3;
const USUAL_CALL_MS: u64 = 1000;

fn read_action(action: Value) -> Action {
    serde_json::from_value(action).expect("the simulation's actions are well formed")
}

impl World {
    pub(super) fn agent_acts(&mut self) {
        let mark = self.next_mark();
        let tabs = self.tab_names();
        let mut tab = self.pick(&tabs);
        if tabs.len() < MOST_TABS && self.one_in(15) {
            tab = None;
        }
        let agent = self.agent_for(tab.as_deref());
        let action = if tab.is_some() { self.some_action(mark) } else { self.some_open(mark) };
        self.issue(&agent, tab, read_action(action), mark);
    }

    /// Mostly as a `pending` reply advises. Otherwise it tries a yes twice, or has another agent try it.
    pub(super) fn agent_repeats_pending(&mut self, agent: &str) {
        let mut pending = self.shared().checkers.calls.lately_answered_with(Some(Code::Pending));
        pending.retain(|issued| issued.agent() == agent);
        let Some(first) = pending.pop() else { return };
        match self.roll(0..4) {
            0 => {
                let heir = self.some_agent();
                self.hand_over(first.call.tab.as_deref(), agent, heir);
                self.repeat(heir, &first);
            }
            1 => {
                self.repeat(agent, &first);
                self.run_for(USUAL_CALL_MS);
                self.repeat(agent, &first);
            }
            _ => self.repeat(agent, &first),
        }
    }

    pub(super) fn agent_repeats_success(&mut self) {
        let candidates = self.shared().checkers.calls.lately_answered_with(None);
        if let Some(first) = self.pick(&candidates) {
            self.repeat(first.agent(), &first);
        }
    }

    fn repeat(&mut self, agent: &str, first: &Issued) {
        let lacks_room = first.call.tab.is_none() && self.tab_names().len() >= MOST_TABS;
        let is_under_way = self.shared().checkers.calls.awaiting_reply().any(|issued| issued.mark == first.mark);
        if self.is_linked && !lacks_room && !is_under_way {
            self.issue(agent, first.call.tab.clone(), first.call.action.clone(), first.mark);
        }
    }

    /// The heir looks at the page, as it must before it may act.
    fn hand_over(&mut self, tab: Option<&str>, agent: &str, heir: &str) {
        if !self.is_linked || tab.is_none() {
            return;
        }
        for (caller, action) in [(agent, json!({"do": "release", "to": heir})), (heir, json!({"do": "snapshot"}))] {
            let mark = self.next_mark();
            self.issue(caller, tab.map(str::to_owned), read_action(action), mark);
            self.run_for(USUAL_CALL_MS);
        }
    }

    pub(super) fn agent_cancels(&mut self) {
        self.cancel_calls_of(self.some_agent());
    }

    pub(super) fn agent_leaves(&mut self) {
        let agent = self.some_agent();
        self.cancel_calls_of(agent);
        self.shared().checkers.ownership.leaving = Some(agent);
        self.tell_from_hub(ToBrowser::Left { process: agent.into() });
        self.shared().checkers.ownership.leaving = None;
    }

    fn cancel_calls_of(&mut self, agent: &str) {
        let running = self.shared().checkers.calls.running_for(agent);
        for number in running {
            self.shared().checkers.calls.cut_off(number);
            self.tell_from_hub(ToBrowser::Cancel { id: number.to_string() });
        }
    }

    fn next_mark(&self) -> Mark {
        self.shared().checkers.calls.next_number() as Mark
    }

    fn issue(&mut self, agent: &str, tab: Option<String>, action: Action, mark: Mark) {
        let number = self.shared().checkers.calls.next_number();
        let caller =
            Caller { agent: agent.into(), client: client_of(agent).into(), process: Some(agent.into()), flow: None };
        let mut call = Call { tell_waits: true, ..Call::new(number.to_string(), caller, tab, action, CALL_BUDGET_MS) };
        // The hub cuts chains and flows into such steps.
        if self.one_in(4) {
            (call.in_chain, call.careful, call.quiet) = (true, true, self.one_in(2));
            let step =
                FlowStep { name: "job".into(), digest: String::new(), number: 1, values: [].into(), after: None };
            call.flow = self.one_in(2).then(|| Box::new(step));
        }
        self.shared().checkers.calls.issue(call, mark);
        self.send_call(number);
    }

    /// Mostly the tab's driver, since others get little but `busy`.
    fn agent_for(&self, tab: Option<&str>) -> String {
        let anyone = self.some_agent();
        if self.one_in(4) {
            return anyone.to_owned();
        }
        let shared = self.shared();
        let entry = shared.panel.view.tabs.iter().find(|entry| Some(entry.name.as_str()) == tab);
        entry.and_then(|entry| entry.driver.agent()).unwrap_or(anyone).to_owned()
    }

    fn some_action(&self, mark: Mark) -> Value {
        match self.roll(0..48) {
            _ if self.habits.gives_passes && self.one_in(20) => self.some_pass(),
            0..5 => self.some_open(mark),
            5..19 => {
                let target = self.place(mark, self.some_clickable());
                json!({"do": "click", "target": target})
            }
            19..26 => {
                let target =
                    self.place(mark, Control::Field { action: self.some_form_action(), hears_keys: self.one_in(2) });
                let (key, value) = if self.one_in(3) {
                    ("secret", web::SECRET_NAME.into())
                } else {
                    ("text", web::text_with_mark(mark))
                };
                json!({"do": "type", "target": target, key: value, "submit": self.one_in(2)})
            }
            26..33 => json!({"do": "snapshot"}),
            33..35 => json!({"do": "acquire"}),
            35..39 => json!({"do": "acquire", "wait": true, "timeout": self.roll(3..16)}),
            39..44 => json!({"do": "release"}),
            44..46 => json!({"do": "release", "to": self.some_agent()}),
            46 => json!({"do": "handoff", "reason": "Help"}),
            _ => json!({"do": "close"}),
        }
    }

    fn some_pass(&self) -> Value {
        if self.one_in(4) {
            return json!({"do": "pass", "end": true});
        }
        let (read, act, minutes) = ([self.some_host()], [self.some_host()], self.roll(1..4));
        json!({"do": "pass", "reason": "A job", "read": read, "act": act, "minutes": minutes})
    }

    fn some_open(&self, mark: Mark) -> Value {
        json!({"do": "open", "url": web::address_with_mark(&self.some_address(), mark)})
    }

    fn some_clickable(&self) -> Control {
        match self.roll(0..if self.habits.holds_writes { 25 } else { 11 }) {
            10.. => Control::FetchButton { action: web::no_content_at(self.some_host()) },
            0 => Control::Button,
            1..4 => Control::Link { address: self.some_address() },
            4..7 => Control::SubmitButton { action: self.some_form_action() },
            _ => Control::ScriptedButton { action: self.some_form_action() },
        }
    }

    fn some_form_action(&self) -> String {
        if self.one_in(2) { web::no_content_at(self.some_host()) } else { self.some_address() }
    }

    /// Puts a control on the web, and gives its ref.
    fn place(&self, mark: Mark, control: Control) -> String {
        self.shared().chrome.controls.insert(mark, control);
        format!("e{mark}")
    }
}
