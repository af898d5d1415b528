//! The conversation with the hub, which may break off at any moment.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use futures::channel::oneshot;
use protocol::audit::Record;
use protocol::hub_request;
use protocol::wire::{ToBrowser, ToHub, Welcome};
use protocol::{Action, Code, Failure, VERSION};
use serde_json::{Value, json};

use super::Warden;
use crate::rules::ownership::{Event, TabEvent};
use crate::{Outcome, dispatch};

const HUB_MS: u64 = 30_000;
/// Records kept for a hub that is away. Past this, the oldest go.
const MAX_OUTBOX: usize = 5000;

#[derive(Default)]
pub struct Link {
    /// The hub's version, once it has welcomed this profile.
    pub(super) version: RefCell<Option<String>>,
    pub(super) error: RefCell<Option<String>>,
    pub(super) outbox: RefCell<Vec<Record>>,
    generation: Cell<u64>,
    serial: Cell<u64>,
    asks: RefCell<BTreeMap<u64, oneshot::Sender<Outcome<Value>>>>,
    flushing: Cell<bool>,
}

impl Link {
    pub fn is_up(&self) -> bool {
        self.version.borrow().is_some()
    }

    /// Changes whenever the link is lost.
    pub fn generation(&self) -> u64 {
        self.generation.get()
    }

    fn next_serial(&self) -> u64 {
        self.serial.update(|serial| serial + 1);
        self.serial.get()
    }
}

fn hub_away() -> Failure {
    Failure::unavailable("Tabwarden's hub is not connected. Run `tabwarden doctor`.")
}

impl Warden {
    pub(super) fn greet_hub(&self) {
        let (instance, browser) = (self.startup.instance.clone(), self.startup.browser.clone());
        self.browser.post(&ToHub::Hello { instance, version: VERSION.into(), browser });
    }

    pub(super) fn lose_hub(self: &Rc<Self>, error: Option<String>) {
        self.link.version.take();
        self.link.error.replace(error);
        self.link.generation.update(|generation| generation + 1);
        self.link.asks.take();
        self.runs.borrow().iter().for_each(|run| run.cut_off(hub_away()));
        self.lose_remote_viewers();
        self.refresh();
    }

    pub(super) fn hear_hub(self: &Rc<Self>, message: ToBrowser) {
        match message {
            ToBrowser::Welcome(welcome) => self.welcome(*welcome),
            ToBrowser::Call(call) => dispatch::start(self, *call),
            ToBrowser::Cancel { id } => self.cancel(&id),
            ToBrowser::Left { process } => self.transition(Event::Left { process: &process }),
            ToBrowser::Told { agent } => self.transition(Event::Told { agent: &agent }),
            ToBrowser::Response { id, result } => {
                let asker = self.link.asks.borrow_mut().remove(&id);
                drop(asker.map(|asker| asker.send(result)));
            }
            ToBrowser::Policy { policy } if self.managed.get() => self.set_policy(policy),
            // The settings of the owner's Chrome never come from the socket.
            ToBrowser::Policy { .. } => {}
            ToBrowser::Command { id, command } => self.hear_other_panel(id, command),
            ToBrowser::Fleet { you, profiles } => self.fire("ui.fleet", json!([you, profiles])),
            ToBrowser::Watched { tabs, fresh } => self.watch_from_afar(tabs, &fresh),
            ToBrowser::ViewerUpdate { tab, update: sight } => self.fire("ui.sight", json!([tab, sight])),
            ToBrowser::OpenPanel => self.fire("ui.openPanel", json!([])),
        }
    }

    fn welcome(self: &Rc<Self>, welcome: Welcome) {
        self.link.version.replace(Some(welcome.version.clone()));
        self.link.error.take();
        let update = welcome.update;
        self.adopt(welcome);
        self.flush_outbox();
        self.announce_watching();
        if update && !self.managed.get() {
            self.fire("self.update", json!([]));
        }
    }

    fn cancel(self: &Rc<Self>, id: &str) {
        let Some(run) = self.runs.borrow().iter().find(|run| run.call.id == id).cloned() else { return };
        run.cut_off(Code::Timeout.because("the call was cancelled."));
        if let (Action::Acquire { .. } | Action::Hold {}, Some(tab)) = (&run.call.action, run.tab()) {
            self.tell(&tab.name, TabEvent::LeaveQueue(run.agent()));
        }
    }

    pub(crate) async fn ask_hub(&self, ask: impl hub_request::HubMethod) -> Outcome<Value> {
        if !self.link.is_up() {
            return Err(hub_away());
        }
        let (id, (sender, answer)) = (self.link.next_serial(), oneshot::channel());
        self.link.asks.borrow_mut().retain(|_, asker| !asker.is_canceled());
        self.link.asks.borrow_mut().insert(id, sender);
        self.post(&ToHub::Request { id, request: ask.into() });
        self.clock.within(HUB_MS, answer).await.and_then(Result::ok).unwrap_or_else(|| Err(hub_away()))
    }

    pub(crate) async fn new_tab_name(&self, wanted: Option<String>) -> Outcome<String> {
        self.clock.within(HUB_MS, self.changed.when(|| self.link.is_up())).await;
        Ok(crate::text(&self.ask_hub(hub_request::NewTabName { wanted }).await?).to_owned())
    }

    /// Puts something on record, now or once the hub is back.
    pub(crate) fn record(self: &Rc<Self>, record: Record) {
        let id = format!("{}/{}", self.startup.boot, self.link.next_serial());
        let mut outbox = self.link.outbox.borrow_mut();
        if outbox.len() == MAX_OUTBOX {
            outbox.remove(0);
        }
        outbox.push(Record { id, at_ms: self.now_ms(), ..record });
        drop(outbox);
        self.flush_outbox();
    }

    fn flush_outbox(self: &Rc<Self>) {
        if !self.link.is_up() || self.link.flushing.replace(true) {
            return;
        }
        let warden = self.clone();
        self.spawn(async move {
            while !warden.link.outbox.borrow().is_empty() {
                let records = warden.link.outbox.borrow().clone();
                if warden.ask_hub(hub_request::StoreRecords { records: records.clone() }).await.is_err() {
                    break;
                }
                warden.link.outbox.borrow_mut().retain(|waiting| records.iter().all(|stored| stored.id != waiting.id));
            }
            warden.link.flushing.set(false);
            warden.keep_outbox();
        });
    }
}
