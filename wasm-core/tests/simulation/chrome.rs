//! A fake Chrome: tabs, storage, and a page that agrees to everything. Each call's number travels in its target,
//! text or address, so the checkers can tell whose effect they see.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::executor::LocalSpawner;
use futures::task::LocalSpawnExt;
use protocol::wire::ToHub;
use serde_json::{Map, Value, json};
use tabwarden_core::{Browser, Pending};

use crate::checkers::Checkers;

pub const ORIGIN: &str = "chrome-extension://simulated";
pub const PAGE: &str = "https://site.test/";
/// A call types the character that lies its number past this one.
pub const FIRST_CHAR: u32 = 0x4e00;

pub enum Delivery {
    Event(Value),
    Result(oneshot::Sender<Result<Value, String>>, Result<Value, String>),
    ToHub(ToHub),
}

/// What outlives a worker.
pub struct Shared {
    pub random: fastrand::Rng,
    pub now_ms: u64,
    pub alarm_ms: Option<u64>,
    pub faulty: bool,
    pub deliveries: BTreeMap<(u64, u64), Delivery>,
    pub storage: [Map<String, Value>; 2],
    pub tabs: BTreeSet<i32>,
    pub checkers: Checkers,
    attached: BTreeSet<i32>,
    never_answered: Vec<oneshot::Sender<Result<Value, String>>>,
    serial: u64,
    last_due_ms: u64,
}

impl Shared {
    pub fn new(seed: u64) -> Self {
        Self {
            random: fastrand::Rng::with_seed(seed),
            now_ms: 1_000_000,
            alarm_ms: None,
            faulty: true,
            deliveries: BTreeMap::new(),
            storage: Default::default(),
            tabs: BTreeSet::new(),
            checkers: Checkers::new(seed),
            attached: BTreeSet::new(),
            never_answered: Vec::new(),
            serial: 0,
            last_due_ms: 0,
        }
    }

    /// After a random delay, but in order, as Chrome's own channels are.
    pub fn deliver(&mut self, delivery: Delivery) {
        self.serial += 1;
        self.last_due_ms = self.last_due_ms.max(self.now_ms + self.random.u64(0..20));
        self.deliveries.insert((self.last_due_ms, self.serial), delivery);
    }

    fn emit(&mut self, tab_id: i32, method: &str, params: Value) {
        self.deliver(Delivery::Event(json!({"type": "cdp", "tab_id": tab_id, "method": method, "params": params})));
    }

    fn answer(&mut self, name: &str, arguments: &Value) -> Result<Value, String> {
        let first = &arguments[0];
        let tab_id = first.as_i64().or(first["tabId"].as_i64()).unwrap_or_default() as i32;
        let area = &mut self.storage[usize::from(name.contains("local"))];
        match name {
            "storage.session.set" | "storage.local.set" => area.extend(first.as_object().cloned().unwrap_or_default()),
            "storage.session.remove" | "storage.local.remove" => {
                area.retain(|key, _| !first.to_string().contains(&json!(key).to_string()))
            }
            "ui.own" => self.checkers.see_report(first, &self.storage[0], self.now_ms),
            "windows.addTab" => {
                self.serial += 1;
                self.tabs.insert(self.serial as i32);
                return Ok(json!(self.serial));
            }
            "windows.closeTab" => self.close(tab_id),
            _ if !name.starts_with("debugger.") && name != "tabs.get" => {}
            _ if !self.tabs.contains(&tab_id) => return Err("No tab with that id".into()),
            "tabs.get" => return Ok(json!({"url": PAGE, "status": "complete"})),
            "debugger.attach" if !self.attached.insert(tab_id) => {
                return Err("Another debugger is already attached".into());
            }
            "debugger.detach" => self.attached.retain(|id| *id != tab_id),
            "debugger.sendCommand" if !self.attached.contains(&tab_id) => return Err("Debugger is not attached".into()),
            "debugger.sendCommand" => {
                return Ok(self.command(tab_id, arguments[1].as_str().unwrap_or_default(), &arguments[2]));
            }
            _ => {}
        }
        Ok(Value::Null)
    }

    pub fn close(&mut self, tab_id: i32) {
        if self.tabs.remove(&tab_id) {
            self.deliver(Delivery::Event(json!({"type": "tab_removed", "tab_id": tab_id, "window_closing": false})));
        }
    }

    fn command(&mut self, tab_id: i32, method: &str, params: &Value) -> Value {
        let text = |name: &str| params[name].as_str().unwrap_or_default();
        let frame = json!({"id": "main", "url": PAGE});
        let mut effect =
            |call: Option<u64>, once| self.checkers.see_effect(tab_id, call.unwrap_or_default(), once, self.now_ms);
        match method {
            "Page.getFrameTree" => return json!({"frameTree": {"frame": frame}}),
            "Input.dispatchMouseEvent" => {
                effect(params["x"].as_f64().map(|x| x as u64), text("type") == "mousePressed")
            }
            "Input.dispatchKeyEvent" => {
                effect(text("key").chars().next().map(|key| (key as u32 - FIRST_CHAR).into()), false)
            }
            "Page.navigate" if text("url") != PAGE => {
                effect(text("url").split_once('#').and_then(|(_, call)| call.parse().ok()), true)
            }
            "Runtime.enable" => {
                let context = json!({"id": 1, "uniqueId": "reader", "origin": ORIGIN, "auxData": {"frameId": "main"}});
                self.emit(tab_id, "Runtime.executionContextCreated", json!({"context": context}));
            }
            "Runtime.evaluate" if text("expression").starts_with(';') => {
                self.checkers.see_read(tab_id, self.now_ms);
                let envelope = json!({"value": read(text("expression")), "next": 1, "url": PAGE});
                return json!({"result": {"type": "string", "value": envelope.to_string()}});
            }
            _ => {}
        }
        if method == "Page.navigate" {
            self.emit(tab_id, "Page.frameStartedNavigating", json!({"frameId": "main"}));
            self.emit(tab_id, "Page.frameNavigated", json!({"frame": frame}));
            self.emit(tab_id, "Page.loadEventFired", json!({}));
        }
        json!({})
    }
}

/// What the in-page reader would answer.
fn read(expression: &str) -> Value {
    let (method, rest) =
        expression.split_once("call('").and_then(|(_, call)| call.split_once("', ")).unwrap_or_default();
    let argument: Value = serde_json::from_str(rest.rsplit_once(", ").unwrap_or_default().0).unwrap_or_default();
    let control = json!([argument, "textbox", "Field", {}]);
    match method {
        "snapshot" => {
            json!({"url": PAGE, "title": "", "document": "one", "type": "text/html", "lines": [["text", 0, "Page"]]})
        }
        "resolve" => control,
        "textField" => json!({"kind": "line", "secret": false, "value": "old", "control": control}),
        "aim" => json!({"x": argument["ref"], "y": 0}),
        "value" => json!(""),
        "arm" | "landed" | "focus" => json!(true),
        _ => Value::Null,
    }
}

pub struct FakeBrowser {
    pub shared: Rc<RefCell<Shared>>,
    pub spawner: LocalSpawner,
}

impl Browser for FakeBrowser {
    fn now_ms(&self) -> u64 {
        self.shared.borrow().now_ms
    }

    fn wake_at(&self, at_ms: u64) {
        self.shared.borrow_mut().alarm_ms = Some(at_ms);
    }

    fn spawn(&self, task: Pending<()>) {
        let _ = self.spawner.spawn_local(task);
    }

    fn call(&self, name: &str, arguments: Value) -> Pending<Result<Value, String>> {
        let (mut shared, (sender, receiver)) = (self.shared.borrow_mut(), oneshot::channel());
        let result = shared.answer(name, &arguments);
        let awaited = name.starts_with("debugger.") || name.starts_with("tabs.") || name.starts_with("windows.");
        if shared.faulty && shared.random.u32(0..400) == 0 {
            shared.never_answered.push(sender);
        } else if awaited {
            shared.deliver(Delivery::Result(sender, result));
        }
        receiver.map(|result| result.unwrap_or(Ok(Value::Null))).boxed_local()
    }

    fn post(&self, message: &ToHub) {
        let mut shared = self.shared.borrow_mut();
        if let ToHub::Reply { id, reply, .. } = message {
            let now_ms = shared.now_ms;
            shared.checkers.see_reply(id, reply, now_ms);
        }
        shared.deliver(Delivery::ToHub(message.clone()));
    }
}
