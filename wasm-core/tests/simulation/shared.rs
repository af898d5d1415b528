//! All that outlives a worker, and the [`Platform`] through which the core reaches it.

use std::cell::RefCell;
use std::fmt::Arguments;
use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::executor::LocalSpawner;
use futures::task::LocalSpawnExt;
use protocol::wire::ToHub;
use serde_json::Value;
use tabwarden_core::{Pending, Platform};

use crate::checkers::Checkers;
use crate::chrome::{Change, Chrome};
use crate::schedule::{CallResult, Delivery, Schedule};
use crate::wire::worker::{self, Panel, Storage};

pub struct Shared {
    pub random: fastrand::Rng,
    pub schedule: Schedule,
    pub chrome: Chrome,
    pub storage: Storage,
    /// What the owner sees.
    pub panel: Panel,
    pub checkers: Checkers,
    pub loses_results: bool,
    /// Kept, since to drop one would end the core's wait.
    never_answered: Vec<oneshot::Sender<CallResult>>,
    is_tracing: bool,
}

impl Shared {
    pub fn new(seed: u64) -> Self {
        Self {
            random: fastrand::Rng::with_seed(seed),
            schedule: Schedule::new(),
            chrome: Chrome::default(),
            storage: Storage::default(),
            panel: Panel::default(),
            checkers: Checkers::default(),
            loses_results: true,
            never_answered: Vec::new(),
            is_tracing: std::env::var_os("SIMULATION_TRACE").is_some(),
        }
    }

    pub fn trace(&self, line: Arguments) {
        if self.is_tracing {
            println!("{} {line}", self.schedule.now_ms());
        }
    }

    pub fn deliver(&mut self, delivery: Delivery) {
        let delay_ms = self.random.u64(0..20);
        self.schedule.add_in_order(delay_ms, delivery);
    }

    pub fn show_panel(&mut self, panel: Panel) {
        self.checkers.see_panel(&panel, self.schedule.now_ms());
        self.panel = panel;
    }

    /// Tells the checkers, the core and the sites what has happened in Chrome.
    pub fn publish_changes(&mut self) {
        for (tab_id, change) in self.chrome.take_changes() {
            let now_ms = self.schedule.now_ms();
            self.trace(format_args!("chrome {tab_id} {change:?}"));
            self.checkers.see_change(tab_id, &change, now_ms);
            let is_attached = self.chrome.tabs.get(&tab_id).is_some_and(|tab| tab.is_attached);
            for event in worker::events_for(tab_id, &change, is_attached, now_ms) {
                self.deliver(Delivery::Event(event));
            }
            match change {
                Change::RequestSent(request, _) => {
                    let delay_ms = self.random.u64(1..300);
                    self.schedule.add(delay_ms, Delivery::Response(tab_id, request.id));
                }
                // No core could withhold input from a document that it has yet to hear of.
                Change::Committed(_) => self.chrome.tab(tab_id).drawn_ms = self.schedule.last_in_order_ms(),
                _ => {}
            }
        }
    }
}

pub struct FakePlatform {
    pub shared: Rc<RefCell<Shared>>,
    pub spawner: LocalSpawner,
}

impl Platform for FakePlatform {
    fn now_ms(&self) -> u64 {
        self.shared.borrow().schedule.now_ms()
    }

    fn wake_at(&self, at_ms: u64) {
        self.shared.borrow_mut().schedule.alarm_ms = Some(at_ms);
    }

    fn spawn(&self, task: Pending<()>) {
        // It fails only while a worker is being torn down.
        let _ = self.spawner.spawn_local(task);
    }

    fn call(&self, name: &str, params: String) -> Pending<Result<String, String>> {
        let mut shared = self.shared.borrow_mut();
        shared.trace(format_args!("call {name} {params}"));
        let params = serde_json::from_str(&params).expect("the core sends JSON");
        let result = worker::answer(&mut shared, name, &params);
        shared.publish_changes();
        if !worker::takes_time(name) {
            return std::future::ready(result.map(|value| value.to_string())).boxed_local();
        }
        let (sender, receiver) = oneshot::channel();
        if shared.loses_results && shared.random.u32(0..400) == 0 {
            shared.never_answered.push(sender);
        } else {
            shared.deliver(Delivery::Result(sender, result));
        }
        receiver.map(|result| result.unwrap_or(Ok(Value::Null)).map(|value| value.to_string())).boxed_local()
    }

    fn post(&self, message: &ToHub) {
        let mut shared = self.shared.borrow_mut();
        if let ToHub::Reply { id, reply, .. } = message {
            shared.trace(format_args!("reply {id} {:?}", reply.text()));
            let now_ms = shared.schedule.now_ms();
            shared.checkers.see_reply(id, reply, now_ms);
        }
        shared.deliver(Delivery::ToHub(message.clone()));
    }
}
