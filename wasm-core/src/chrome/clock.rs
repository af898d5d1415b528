//! Waiting: for a time, as one table with one next deadline, and for a change.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::future::{Future, poll_fn};
use std::rc::Rc;
use std::task::{Poll, Waker};

use futures::FutureExt;
use futures::future::select;

use super::platform::Platform;

pub struct Clock {
    platform: Rc<dyn Platform>,
    sleepers: RefCell<BTreeMap<(u64, u64), Waker>>,
    next_id: Cell<u64>,
    alarm_ms: Cell<u64>,
}

impl Clock {
    pub fn new(platform: Rc<dyn Platform>) -> Self {
        Self { platform, sleepers: RefCell::default(), next_id: Cell::new(0), alarm_ms: Cell::new(u64::MAX) }
    }

    pub fn now_ms(&self) -> u64 {
        self.platform.now_ms()
    }

    /// Makes sure of a tick no later than `at_ms`.
    pub fn tick_by(&self, at_ms: u64) {
        if at_ms < self.alarm_ms.get() {
            self.alarm_ms.set(at_ms);
            self.platform.wake_at(at_ms);
        }
    }

    pub fn tick(&self) {
        self.alarm_ms.set(u64::MAX);
        let later = self.sleepers.borrow_mut().split_off(&(self.now_ms() + 1, 0));
        if let Some(&(next_ms, _)) = later.keys().next() {
            self.tick_by(next_ms);
        }
        self.sleepers.replace(later).into_values().for_each(Waker::wake);
    }

    pub async fn sleep_until(&self, at_ms: u64) {
        struct Entry<'a>(&'a Clock, (u64, u64));
        impl Drop for Entry<'_> {
            fn drop(&mut self) {
                self.0.sleepers.borrow_mut().remove(&self.1);
            }
        }
        let entry = Entry(self, (at_ms, self.next_id.replace(self.next_id.get() + 1)));
        poll_fn(|context| {
            if self.now_ms() >= at_ms {
                return Poll::Ready(());
            }
            self.sleepers.borrow_mut().insert(entry.1, context.waker().clone());
            self.tick_by(at_ms);
            Poll::Pending
        })
        .await;
    }

    pub async fn sleep(&self, ms: u64) {
        self.sleep_until(self.now_ms() + ms).await;
    }

    /// The result of `work`, unless `at_ms` comes first.
    pub fn before<T>(&self, at_ms: u64, work: impl Future<Output = T>) -> impl Future<Output = Option<T>> {
        race(work.map(Some), self.sleep_until(at_ms).map(|()| None))
    }

    pub fn within<T>(&self, ms: u64, work: impl Future<Output = T>) -> impl Future<Output = Option<T>> {
        self.before(self.now_ms() + ms, work)
    }
}

/// Whichever ends first; `first` wins a tie. Both are boxed, or nested races would make futures of megabytes.
pub fn race<T>(first: impl Future<Output = T>, second: impl Future<Output = T>) -> impl Future<Output = T> {
    select(Box::pin(first), Box::pin(second)).map(|ended| ended.factor_first().0)
}

/// Wakes those who wait for some state to change.
#[derive(Default)]
pub struct Signal(RefCell<Vec<Waker>>);

impl Signal {
    pub fn notify(&self) {
        self.0.take().into_iter().for_each(Waker::wake);
    }

    pub async fn until<T>(&self, mut check: impl FnMut() -> Option<T>) -> T {
        poll_fn(|context| {
            if let Some(value) = check() {
                return Poll::Ready(value);
            }
            let mut wakers = self.0.borrow_mut();
            if !wakers.iter().any(|waker| waker.will_wake(context.waker())) {
                wakers.push(context.waker().clone());
            }
            Poll::Pending
        })
        .await
    }

    pub async fn when(&self, mut holds: impl FnMut() -> bool) {
        self.until(|| if holds() { Some(()) } else { None }).await;
    }
}
