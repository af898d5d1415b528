//! A call's traffic with Chrome, for the log: names and times, and never parameters or results.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use protocol::reply::{Channel, Exchange};

use crate::chrome::Chrome;

const MAX_EXCHANGES: usize = 5000;

pub struct TrafficLog {
    chrome: Rc<Chrome>,
    started_ms: u64,
    exchanges: RefCell<Vec<Exchange>>,
    left_out: Cell<usize>,
}

/// An exchange whose answer is yet to come.
pub struct Entry {
    log: Rc<TrafficLog>,
    index: usize,
}

impl TrafficLog {
    pub fn new(chrome: Rc<Chrome>) -> Rc<Self> {
        Rc::new(Self { started_ms: chrome.now_ms(), chrome, exchanges: RefCell::default(), left_out: Cell::new(0) })
    }

    pub fn begin(self: &Rc<Self>, channel: Channel, name: &str) -> Entry {
        let mut exchanges = self.exchanges.borrow_mut();
        let index = exchanges.len();
        if index < MAX_EXCHANGES {
            exchanges.push(self.exchange(channel, name.to_owned()));
        } else {
            self.left_out.update(|count| count + 1);
        }
        Entry { log: self.clone(), index }
    }

    pub fn take(&self) -> Vec<Exchange> {
        let mut exchanges = self.exchanges.take();
        if self.left_out.get() > 0 {
            exchanges.push(self.exchange(Channel::Worker, format!("({} more)", self.left_out.get())));
        }
        exchanges
    }

    fn exchange(&self, channel: Channel, name: String) -> Exchange {
        Exchange { at_ms: self.elapsed_ms(), channel, name, took_ms: None, failed: false }
    }

    fn elapsed_ms(&self) -> u64 {
        self.chrome.now_ms().saturating_sub(self.started_ms)
    }
}

impl Entry {
    pub fn end(self, failed: bool) {
        if let Some(exchange) = self.log.exchanges.borrow_mut().get_mut(self.index) {
            exchange.took_ms = Some(self.log.elapsed_ms().saturating_sub(exchange.at_ms));
            exchange.failed = failed;
        }
    }
}
