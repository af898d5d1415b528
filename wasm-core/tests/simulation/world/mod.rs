//! Runs the core, and chooses what happens to it next.

mod agents;
mod hub;
mod owner;

use std::cell::{RefCell, RefMut};
use std::ops::Range;
use std::rc::Rc;

use futures::executor::LocalPool;
use protocol::CALL_BUDGET_MS;
use serde_json::Value;
use tabwarden_core::Core;

use self::owner::Habits;
use crate::checkers::{AGENTS, Counts, LEASE_MS};
use crate::chrome::Cause;
use crate::schedule::Delivery;
use crate::shared::{FakePlatform, Shared};
use crate::web;
use crate::wire::worker;

struct Worker {
    core: Core,
    tasks: LocalPool,
}

pub struct World {
    shared: Rc<RefCell<Shared>>,
    worker: Option<Worker>,
    habits: Habits,
    is_linked: bool,
    tab_names_given: u64,
    boots: u64,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let mut shared = Shared::new(seed);
        let habits = Habits::choose(&mut shared.random);
        let shared = Rc::new(RefCell::new(shared));
        let mut world = Self { shared, worker: None, habits, is_linked: false, tab_names_given: 0, boots: 0 };
        world.store_first_policy();
        world.restart_worker();
        world
    }

    pub fn step_with_faults(&mut self) {
        match self.roll(0..1000) {
            0..150 if !self.is_linked => self.mend_link(),
            0..90 => self.agent_acts(),
            90..100 => self.agent_repeats_success(),
            100..140 => self.owner_answers(),
            140..148 => self.owner_changes_policy(),
            148..153 => self.page_acts(),
            153..173 => self.owner_steers(),
            180..183 if self.is_linked => self.agent_cancels(),
            183 if self.is_linked => self.agent_leaves(),
            184 | 185 => self.break_link(),
            186 => self.restart_worker(),
            187..191 => self.owner_goes_away(),
            191..300 => {
                let pause_ms = self.roll(0..2500);
                self.advance(self.now_ms() + pause_ms);
            }
            300..400 => self.run_for(40),
            _ => {
                self.advance(self.now_ms() + 20);
            }
        }
    }

    /// Once the faults stop and the owner steps back, every call must end and every queue must empty.
    pub fn heal_and_drain(mut self) -> Counts {
        self.shared().loses_results = false;
        if !self.is_linked {
            self.mend_link();
        }
        // A handoff that was under way may give the owner a tab again.
        for _ in 0..2 {
            self.owner_steps_back();
            self.run_for(CALL_BUDGET_MS + (AGENTS.len() as u64 + 1) * LEASE_MS);
        }
        let checkers = std::mem::take(&mut self.shared().checkers);
        checkers.finish()
    }

    fn shared(&self) -> RefMut<'_, Shared> {
        self.shared.borrow_mut()
    }

    fn now_ms(&self) -> u64 {
        self.shared().schedule.now_ms()
    }

    fn roll(&self, range: Range<u64>) -> u64 {
        self.shared().random.u64(range)
    }

    fn one_in(&self, times: u64) -> bool {
        self.roll(0..times) == 0
    }

    fn pick<T: Clone>(&self, items: &[T]) -> Option<T> {
        self.shared().random.choice(items).cloned()
    }

    fn some_agent(&self) -> &'static str {
        self.pick(&AGENTS).expect("there are agents")
    }

    fn tab_names(&self) -> Vec<String> {
        self.shared().panel.view.tabs.iter().map(|tab| tab.name.clone()).collect()
    }

    /// Mostly the first, so that agents get work done between refusals.
    fn some_host(&self) -> &'static str {
        if self.one_in(2) {
            return web::HOSTS[0];
        }
        self.pick(&web::HOSTS).expect("there are hosts")
    }

    fn some_address(&self) -> String {
        let mut address = web::page_at(self.some_host());
        while self.one_in(4) {
            address = web::redirect_at(self.some_host(), &address);
        }
        address
    }

    /// A page leaves for another or changes its form, whoever has its tab and whether or not it rests.
    fn page_acts(&mut self) {
        let open_tabs: Vec<_> = self.shared().panel.ids.values().copied().collect();
        let Some(tab_id) = self.pick(&open_tabs) else { return };
        let address = self.some_address();
        let edits = self.one_in(2);
        let mut shared = self.shared();
        let has_script = shared.chrome.tabs.get(&tab_id).is_some_and(|tab| tab.document.host().is_some());
        if !has_script {
            return;
        }
        if edits {
            shared.chrome.edit(tab_id, "!", true);
        } else {
            shared.chrome.navigate(tab_id, &address, Cause::Page);
        }
        shared.publish_changes();
    }

    fn restart_worker(&mut self) {
        self.worker = None;
        self.break_link();
        self.boots += 1;
        let startup = {
            let mut shared = self.shared();
            shared.trace(format_args!("restart"));
            // Chrome keeps events for the next worker, but not the results of the last one's calls.
            shared.schedule.discard(|delivery| matches!(delivery, Delivery::Result(..)));
            shared.schedule.alarm_ms = None;
            shared.checkers.see_restart();
            worker::startup(&shared, self.boots)
        };
        let tasks = LocalPool::new();
        let platform = FakePlatform { shared: self.shared.clone(), spawner: tasks.spawner() };
        self.worker = Some(Worker { core: Core::start(Rc::new(platform), startup), tasks });
        self.run_tasks();
    }

    fn run_tasks(&mut self) {
        if let Some(worker) = &mut self.worker {
            worker.tasks.run_until_stalled();
        }
    }

    fn tell_core(&mut self, event: Value) {
        self.shared().trace(format_args!("event {event}"));
        if let Some(worker) = &self.worker {
            worker.core.handle(serde_json::from_value(event).expect("the simulation's events are well formed"));
        }
        self.run_tasks();
    }

    fn run_for(&mut self, ms: u64) {
        let until_ms = self.now_ms() + ms;
        while self.advance(until_ms) {}
    }

    /// Makes the next delivery, and says whether there was one by `limit_ms`.
    fn advance(&mut self, limit_ms: u64) -> bool {
        let Some(delivery) = self.shared().schedule.next(limit_ms) else { return false };
        match delivery {
            Delivery::Tick => self.tell_core(worker::tick_event()),
            Delivery::Event(event) => self.tell_core(event),
            Delivery::FromHub(message) => self.tell_from_hub(message),
            Delivery::ToHub(message) => self.hear_as_hub(message),
            Delivery::Result(sender, result) => {
                // The core ignores many results.
                let _ = sender.send(result);
                self.run_tasks();
            }
            Delivery::Response(tab_id, request_id) => {
                let mut shared = self.shared();
                shared.chrome.receive_response(tab_id, request_id);
                shared.publish_changes();
            }
        }
        true
    }
}
