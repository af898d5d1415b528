//! The hub, the agents, the owner and the faults.

use std::cell::{RefCell, RefMut};
use std::collections::BTreeMap;
use std::rc::Rc;

use futures::executor::LocalPool;
use protocol::audit::Kind;
use protocol::hub_request;
use protocol::wire::{Call, Caller, ToBrowser, ToHub, Welcome};
use protocol::{Action, CALL_BUDGET_MS};
use serde_json::{Value, json};
use tabwarden_core::{Startup, Warden};

use crate::checkers::{AGENTS, CLAIM_MS, LEASE_MS};
use crate::chrome::{Delivery, FIRST_CHAR, FakeBrowser, ORIGIN, PAGE, Shared};

const MOST_TABS: usize = 3;

pub struct World {
    shared: Rc<RefCell<Shared>>,
    worker: Option<(Rc<Warden>, LocalPool)>,
    linked: bool,
    names_given: u64,
    boots: u64,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let mut shared = Shared::new(seed);
        let seconds = |ms: u64| (ms / 1000).to_string();
        let settings = json!({"mode": "auto", "lease-seconds": seconds(LEASE_MS), "claim-seconds": seconds(CLAIM_MS), "rest-seconds": "8", "close-minutes": "1"});
        shared.storage[1].insert("settings".into(), settings);
        let mut world =
            Self { shared: Rc::new(RefCell::new(shared)), worker: None, linked: false, names_given: 0, boots: 0 };
        world.restart_worker();
        world
    }

    fn shared(&self) -> RefMut<'_, Shared> {
        self.shared.borrow_mut()
    }

    fn pick<T: Clone>(&self, items: &[T]) -> Option<T> {
        self.shared().random.choice(items).cloned()
    }

    fn tell(&mut self, event: Value) {
        let event = serde_json::from_value(event);
        self.shared().checkers.require(event.is_ok(), "the simulation's events are well formed");
        if let (Some((warden, pool)), Ok(event)) = (&mut self.worker, event) {
            warden.handle(event);
            pool.run_until_stalled();
        }
    }

    fn tell_from_hub(&mut self, message: ToBrowser) {
        self.tell(json!({"type": "hub", "message": message}));
    }

    fn restart_worker(&mut self) {
        self.worker = None;
        self.break_link();
        self.boots += 1;
        let (pool, mut shared) = (LocalPool::new(), self.shared());
        // Chrome keeps events for the next worker, but not the results of the last one's calls.
        shared.deliveries.retain(|_, delivery| matches!(delivery, Delivery::Event(_)));
        shared.alarm_ms = None;
        shared.checkers.count("restart");
        let [session, local] = shared.storage.clone();
        let open_tab_ids = shared.tabs.iter().copied().collect();
        let startup = Startup {
            origin: ORIGIN.into(),
            boot: self.boots.to_string(),
            open_tab_ids,
            session,
            local,
            ..Startup::default()
        };
        drop(shared);
        let browser = FakeBrowser { shared: self.shared.clone(), spawner: pool.spawner() };
        self.worker = Some((Warden::start(Box::new(browser), startup), pool));
    }

    fn break_link(&mut self) {
        self.linked = false;
        let mut shared = self.shared();
        shared.deliveries.retain(|_, delivery| match delivery {
            Delivery::ToHub(_) => false,
            Delivery::Event(event) => event["type"] != "hub",
            Delivery::Result(..) => true,
        });
        shared.checkers.calls.iter_mut().for_each(|issued| issued.running = false);
        drop(shared);
        self.tell(json!({"type": "unlinked"}));
    }

    /// As the real hub does, it sends again the calls that had stored no intent.
    fn mend_link(&mut self) {
        self.linked = true;
        let welcome = Welcome {
            profile: "chrome".into(),
            managed: false,
            version: "0".into(),
            update: false,
            tabs: Vec::new(),
            stops: Default::default(),
            policy: Default::default(),
        };
        self.tell_from_hub(ToBrowser::Welcome(Box::new(welcome)));
        let mut shared = self.shared();
        let lost = shared.checkers.calls.iter_mut().enumerate().filter(|(_, issued)| issued.owed).collect::<Vec<_>>();
        let again: Vec<_> = lost
            .into_iter()
            .filter_map(|(number, issued)| {
                issued.owed = false;
                (!issued.has_intent || matches!(issued.call.action, Action::Acquire { .. })).then_some(number)
            })
            .collect();
        drop(shared);
        for number in again {
            self.shared().checkers.count("resend");
            self.send_call(number);
        }
    }

    fn send_call(&mut self, number: usize) {
        let call = {
            let issued = &mut self.shared().checkers.calls[number];
            (issued.running, issued.owed) = (true, true);
            issued.call.clone()
        };
        self.tell_from_hub(ToBrowser::Call(Box::new(call)));
    }

    fn hear_as_hub(&mut self, message: ToHub) {
        let ToHub::Request { id, request: ask } = message else { return };
        self.names_given += 1;
        let result = Ok(json!(format!("tab{}", self.names_given)));
        let mut shared = self.shared();
        if let hub_request::HubRequest::StoreRecords(hub_request::StoreRecords { records }) = ask {
            for record in records.iter().filter(|record| record.kind == Kind::Intent) {
                shared.checkers.by_id(&record.id).into_iter().for_each(|issued| issued.has_intent = true);
            }
        }
        shared.deliver(Delivery::Event(json!({"type": "hub", "message": ToBrowser::Response { id, result }})));
    }

    /// Moves the clock to the next delivery or alarm, unless that comes after `limit_ms`.
    fn advance(&mut self, limit_ms: u64) -> bool {
        let mut shared = self.shared();
        let due_ms = shared.deliveries.keys().next().map(|(due_ms, _)| *due_ms);
        let Some(next_ms) = due_ms.into_iter().chain(shared.alarm_ms).min().filter(|next_ms| *next_ms <= limit_ms)
        else {
            shared.now_ms = shared.now_ms.max(limit_ms);
            return false;
        };
        shared.now_ms = shared.now_ms.max(next_ms);
        let delivery = match shared.alarm_ms.take_if(|alarm_ms| *alarm_ms == next_ms) {
            Some(_) => Some(Delivery::Event(json!({"type": "tick"}))),
            None => shared.deliveries.pop_first().map(|(_, delivery)| delivery),
        };
        drop(shared);
        match delivery {
            Some(Delivery::Event(event)) => self.tell(event),
            Some(Delivery::ToHub(message)) => self.hear_as_hub(message),
            Some(Delivery::Result(sender, result)) => {
                let _ = sender.send(result);
                self.worker.iter_mut().for_each(|(_, pool)| pool.run_until_stalled());
            }
            None => {}
        }
        true
    }

    fn some_tab(&self) -> Option<String> {
        let names: Vec<_> = self.shared().checkers.tabs.keys().cloned().collect();
        self.pick(&names)
    }

    fn agent_calls(&mut self, agent: &str, tab: Option<String>, mut arguments: Value) {
        let number = self.shared().checkers.calls.len();
        let marks = [
            ("target", format!("e{number}")),
            ("url", format!("{PAGE}#{number}")),
            ("text", char::from_u32(FIRST_CHAR + number as u32).unwrap_or_default().to_string().repeat(5)),
        ];
        for (name, mark) in marks.into_iter().filter(|(name, _)| arguments.get(name).is_some()).collect::<Vec<_>>() {
            arguments[name] = json!(mark);
        }
        let Ok(action) = serde_json::from_value(arguments) else { return };
        let caller = Caller { agent: agent.into(), client: agent.into(), process: Some(agent.into()) };
        self.shared().checkers.issue(Call {
            recording: None,
            log_traffic: false,
            id: number.to_string(),
            caller,
            tab,
            action,
            quiet: false,
            budget_ms: CALL_BUDGET_MS,
        });
        self.send_call(number);
    }

    fn agent_acts(&mut self) {
        let (tab, heir) = (self.some_tab(), self.pick(&AGENTS));
        let driver = tab.as_ref().and_then(|tab| self.shared().checkers.tabs[tab].driver.agent().map(str::to_owned));
        let anyone = self.pick(&AGENTS).unwrap_or_default().to_owned();
        let agent = driver.filter(|_| self.shared().random.bool()).unwrap_or(anyone);
        let (roll, tab_count) = {
            let mut shared = self.shared();
            (shared.random.u32(0..40), shared.checkers.tabs.len())
        };
        let action = match roll {
            _ if tab.is_none() || (roll < 2 && tab_count < MOST_TABS) => {
                return self.agent_calls(&agent, None, json!({"do": "open", "url": ""}));
            }
            0..3 => json!({"do": "open", "url": ""}),
            3..12 => json!({"do": "click", "target": ""}),
            12..18 => json!({"do": "type", "target": "", "text": ""}),
            18..23 => json!({"do": "snapshot"}),
            23..26 => json!({"do": "acquire"}),
            26..31 => json!({"do": "acquire", "wait": true, "timeout": 3 * roll - 75}),
            31..36 => json!({"do": "release"}),
            36..38 => json!({"do": "release", "to": heir}),
            38 => json!({"do": "handoff", "reason": "Help"}),
            _ => json!({"do": "close"}),
        };
        self.agent_calls(&agent, tab, action);
    }

    fn owner_commands(&mut self, command: Value) {
        self.tell(json!({"type": "command", "id": 0, "command": command}));
    }

    fn owner_returns(&mut self, tab: &str) {
        self.shared().checkers.owner_returns(tab);
        self.owner_commands(json!({"do": "return_to_agents", "tab": tab}));
    }

    fn owner_acts(&mut self) {
        let (Some(tab), agent) = (self.some_tab(), self.pick(&AGENTS)) else { return };
        let (roll, now_ms, tab_id) = {
            let mut shared = self.shared();
            (shared.random.u32(0..40), shared.now_ms, shared.checkers.ids.get(&tab).copied())
        };
        match (roll, tab_id) {
            (0..4, _) => {
                self.shared().checkers.owner_takes(&tab, true, now_ms);
                self.owner_commands(json!({"do": "take_control", "tab": tab}));
            }
            (4..8, Some(tab_id)) => {
                self.shared().checkers.owner_takes(&tab, false, now_ms);
                // This page reports no press of an agent's, so a time is given that none of theirs could excuse.
                self.tell(json!({"type": "press", "tab_id": tab_id, "key": false, "at_ms": now_ms + 1_000_000}));
            }
            (8, Some(tab_id)) => self.shared().close(tab_id),
            (9 | 10, _) => self.owner_commands(json!({"do": "stop_agent", "agent": agent})),
            (11, _) => self.owner_commands(json!({"do": "stop_all"})),
            (12..16, _) => self.owner_commands(json!({"do": "resume_agent", "agent": agent})),
            (16..21, _) => self.owner_commands(json!({"do": "resume_all"})),
            _ => self.owner_returns(&tab),
        }
    }

    fn cancel(&mut self, fits: impl Fn(&Call) -> bool) {
        let mut shared = self.shared();
        let running = shared.checkers.calls.iter_mut().filter(|issued| issued.running && fits(&issued.call));
        let ids: Vec<_> = running.map(|issued| issued.call.id.clone()).collect();
        drop(shared);
        for id in ids {
            self.shared().checkers.by_id(&id).into_iter().for_each(|issued| issued.running = false);
            self.tell_from_hub(ToBrowser::Cancel { id });
        }
    }

    pub fn step_with_faults(&mut self) {
        let (roll, now_ms, pause_ms) = {
            let mut shared = self.shared();
            (shared.random.u32(0..1000), shared.now_ms, shared.random.u64(0..2500))
        };
        let agent = self.pick(&AGENTS).unwrap_or_default();
        match roll {
            0..150 if !self.linked => self.mend_link(),
            0..90 => self.agent_acts(),
            150..180 => self.owner_acts(),
            180..183 if self.linked => self.cancel(|call| call.caller.agent == agent),
            183 if self.linked => {
                self.cancel(|call| call.caller.agent == agent);
                self.shared().checkers.leaving.insert(agent.into());
                self.tell_from_hub(ToBrowser::Left { process: agent.into() });
                self.shared().checkers.leaving.clear();
            }
            184 | 185 => self.break_link(),
            186 => self.restart_worker(),
            _ => {
                self.advance(now_ms + if roll < 300 { pause_ms } else { 20 });
            }
        }
    }

    /// Once the faults stop and the owner steps back, every call must end and every queue must empty.
    pub fn heal_and_drain(mut self) -> BTreeMap<String, u64> {
        self.shared().faulty = false;
        if !self.linked {
            self.mend_link();
        }
        for _ in 0..2 {
            let tabs: Vec<_> = self.shared().checkers.tabs.keys().cloned().collect();
            self.owner_commands(json!({"do": "resume_all"}));
            tabs.iter().for_each(|tab| self.owner_returns(tab));
            let until_ms = self.shared().now_ms + CALL_BUDGET_MS + (AGENTS.len() as u64 + 1) * LEASE_MS;
            while self.advance(until_ms) {}
        }
        let checkers = &self.shared().checkers;
        checkers.require(checkers.calls.iter().all(|issued| !issued.owed), "every request gets its reply");
        checkers.require(
            checkers.tabs.values().all(|tab| tab.queue.is_empty() && tab.driver.label().is_none()),
            "queues drain",
        );
        checkers.counts.clone()
    }
}
