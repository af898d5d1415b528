//! All that goes to Chrome about one tab.

use std::rc::Rc;

use futures::FutureExt;
use protocol::reply::Channel;

use super::Tab;
use super::frames::ReaderWorld;
use crate::chrome::Sent;
use crate::chrome::error::ChromeError;
use crate::chrome::method::{Cdp, Sendable, Unused, Worker};
use crate::chrome::reader::{Answer, FrameMethod, Request};
use crate::chrome::worker::Debuggee;
use crate::rules::presses::{Device, IN_FLIGHT_MS};
use crate::rules::redaction::Redact;

impl Tab {
    pub fn send<M: Sendable<Receiver = Cdp>>(&self, command: M) -> Sent<M::Output> {
        self.send_to(None, command)
    }

    /// `session` is that of a frame in another process.
    pub fn send_to<M: Sendable<Receiver = Cdp>>(&self, session: Option<&str>, command: M) -> Sent<M::Output> {
        self.logged(Channel::Cdp, M::NAME, self.chrome.send(self.debuggee(session), command))
    }

    /// Sends a command whose result doesn't matter.
    pub fn fire(&self, command: impl Sendable<Receiver = Cdp>) {
        self.fire_to(None, command);
    }

    pub fn fire_to(&self, session: Option<&str>, command: impl Sendable<Receiver = Cdp>) {
        drop(self.send_to(session, command));
    }

    /// Sends a key or button press, which the page will report as it reports the owner's.
    pub fn send_press<M>(self: &Rc<Self>, device: Device, command: M) -> Sent<Unused>
    where
        M: Sendable<Receiver = Cdp, Output = Unused>,
    {
        let id = self.presses.borrow_mut().add(device, self.chrome.now_ms());
        let sent = self.send(command).shared();
        let (acknowledged, tab) = (sent.clone(), self.clone());
        self.chrome.spawn(async move {
            tab.chrome.clock().within(IN_FLIGHT_MS, acknowledged).await;
            tab.presses.borrow_mut().acknowledge(id, tab.chrome.now_ms());
        });
        sent.boxed_local()
    }

    /// Whether a press that the page reports is one that was sent to it. Each that was sent excuses one report.
    pub fn excuse_press(&self, device: Device, at_ms: u64) -> bool {
        self.presses.borrow_mut().excuse(device, at_ms)
    }

    /// Every answer of the reader comes through here, and is redacted. `None` means that the world has no reader yet.
    pub fn read<M: FrameMethod>(
        &self,
        reader: &ReaderWorld,
        method: &M,
        install: bool,
    ) -> Sent<Option<Answer<M::Output>>> {
        let cut_margin = self.redactor.borrow().cut_margin();
        let request = Request { method, next_ref: self.facts().next_ref(), cut_margin, install };
        let sent = self.chrome.read(self.debuggee(reader.session.as_deref()), &reader.world, request);
        let (redactor, tabs) = (self.redactor.clone(), self.self_and_opener());
        let redacted = sent.map(move |mut answer| {
            if let Ok(Some(Answer { result, cuts, .. })) = &mut answer {
                let redactor = redactor.borrow();
                let masks = redactor.masks_for(&tabs).with_cuts(cuts);
                match result {
                    Ok(value) => value.redact(&masks),
                    Err(refusal) => refusal.redact(&masks),
                }
            }
            answer
        });
        self.logged(Channel::Reader, M::NAME, redacted.boxed_local())
    }

    /// Tells the reader in every frame something that needs no answer.
    pub fn tell_readers(&self, method: impl FrameMethod) {
        for reader in self.frames().readers() {
            drop(self.read(&reader, &method, false));
        }
    }

    /// Calls the worker about this tab, given its id.
    pub async fn call_worker<M>(&self, method: impl FnOnce(i32) -> M) -> Result<M::Output, ChromeError>
    where
        M: Sendable<Receiver = Worker>,
    {
        let method = method(self.id().ok_or_else(ChromeError::no_page)?);
        let entry = self.traffic.borrow().as_ref().map(|log| log.begin(Channel::Worker, M::NAME));
        let result = self.chrome.call(method).await;
        if let Some(entry) = entry {
            entry.end(result.is_err());
        }
        result
    }

    pub fn fire_worker<M: Sendable<Receiver = Worker>>(&self, method: impl FnOnce(i32) -> M) {
        if let Some(id) = self.id() {
            self.note_traffic(Channel::Worker, M::NAME);
            self.chrome.fire(method(id));
        }
    }

    pub(super) fn note_traffic(&self, channel: Channel, name: &str) {
        if let Some(log) = &*self.traffic.borrow() {
            log.begin(channel, name);
        }
    }

    fn logged<T: 'static>(&self, channel: Channel, name: &str, sent: Sent<T>) -> Sent<T> {
        let Some(log) = &*self.traffic.borrow() else { return sent };
        let entry = log.begin(channel, name);
        sent.inspect(move |result| entry.end(result.is_err())).boxed_local()
    }

    fn debuggee(&self, session: Option<&str>) -> Debuggee {
        Debuggee { tab_id: self.id(), session_id: session.map(str::to_owned) }
    }
}
