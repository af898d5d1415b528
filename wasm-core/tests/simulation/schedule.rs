//! The virtual clock, and what is on its way.

use std::collections::BTreeMap;

use futures::channel::oneshot;
use protocol::wire::{ToBrowser, ToHub};
use serde_json::Value;

use crate::chrome::{RequestId, TabId};

pub type CallResult = Result<Value, String>;

pub enum Delivery {
    /// The core's alarm.
    Tick,
    /// From Chrome to the core.
    Event(Value),
    Result(oneshot::Sender<CallResult>, CallResult),
    ToHub(ToHub),
    FromHub(ToBrowser),
    /// From a site to Chrome.
    Response(TabId, RequestId),
}

pub struct Schedule {
    pub alarm_ms: Option<u64>,
    now_ms: u64,
    /// By when they are due, and then by when they were added.
    deliveries: BTreeMap<(u64, u64), Delivery>,
    added: u64,
    last_in_order_ms: u64,
}

impl Schedule {
    pub fn new() -> Self {
        Self { alarm_ms: None, now_ms: 1_000_000, deliveries: BTreeMap::new(), added: 0, last_in_order_ms: 0 }
    }

    pub fn now_ms(&self) -> u64 {
        self.now_ms
    }

    /// Never overtakes another that was added in this way, as on Chrome's own channels.
    pub fn add_in_order(&mut self, delay_ms: u64, delivery: Delivery) {
        self.last_in_order_ms = self.last_in_order_ms.max(self.now_ms + delay_ms);
        self.add(self.last_in_order_ms - self.now_ms, delivery);
    }

    /// When all that was added in order will have arrived.
    pub fn last_in_order_ms(&self) -> u64 {
        self.last_in_order_ms
    }

    pub fn add(&mut self, delay_ms: u64, delivery: Delivery) {
        self.added += 1;
        self.deliveries.insert((self.now_ms + delay_ms, self.added), delivery);
    }

    pub fn discard(&mut self, is_lost: impl Fn(&Delivery) -> bool) {
        self.deliveries.retain(|_, delivery| !is_lost(delivery));
    }

    /// Moves the clock to the next delivery, or to `limit_ms` if that comes first.
    pub fn next(&mut self, limit_ms: u64) -> Option<Delivery> {
        let alarm_ms = self.alarm_ms.unwrap_or(u64::MAX);
        let due_ms = self.deliveries.keys().next().map_or(u64::MAX, |(due_ms, _)| *due_ms);
        let next_ms = alarm_ms.min(due_ms);
        self.now_ms = self.now_ms.max(next_ms.min(limit_ms));
        if next_ms > limit_ms {
            return None;
        }
        if alarm_ms <= due_ms {
            self.alarm_ms = None;
            return Some(Delivery::Tick);
        }
        self.deliveries.pop_first().map(|(_, delivery)| delivery)
    }
}
