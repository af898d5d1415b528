//! How things stand between a tab and its debugger.

use crate::chrome::cdp::commands::Guards;
use crate::rules::rest::Screencast;

/// How long a page may leave a command unanswered.
pub const RESPONSE_MS: u64 = 8000;

#[derive(Default)]
pub struct Attachment {
    /// The domains are enabled, and events are flowing.
    ready: bool,
    /// How often the debugger has attached.
    count: u64,
    /// Its last picture is being taken before it rests.
    going_to_rest: bool,
    /// The page failed to answer its last command.
    hung: bool,
    screencast: Screencast,
    /// Navigations and file choosers are intercepted, as they must not be for the owner.
    intercepting: bool,
    /// Interception has ended, but word of a request that was paused before may be on its way.
    draining: bool,
    closing: bool,
    bypassing_workers: bool,
    pausing_scripts: bool,
    guards: Guards,
    /// Chrome has dropped the page to save memory.
    discarded: bool,
    closed: bool,
}

impl Attachment {
    pub fn is_ready(&self) -> bool {
        self.ready
    }

    /// Whether it is ready, and will stay so.
    pub fn is_awake(&self) -> bool {
        self.ready && !self.going_to_rest
    }

    /// Differs after Chrome has let go and the debugger has attached again.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// A page that hung last time gets less.
    pub fn patience_ms(&self) -> u64 {
        if self.hung { RESPONSE_MS / 4 } else { RESPONSE_MS }
    }

    pub fn is_hung(&self) -> bool {
        self.hung
    }

    pub fn is_discarded(&self) -> bool {
        self.discarded
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn set_hung(&mut self, hung: bool) {
        self.hung = hung;
    }

    pub fn mark_discarded(&mut self) {
        self.discarded = true;
    }

    pub fn mark_closed(&mut self) {
        self.closed = true;
    }

    /// Says whether that is a change.
    pub fn set_going_to_rest(&mut self, going: bool) -> bool {
        std::mem::replace(&mut self.going_to_rest, going) != going
    }

    pub(super) fn screencast(&self) -> Screencast {
        self.screencast
    }

    /// Gives the one that it replaces.
    pub(super) fn set_screencast(&mut self, screencast: Screencast) -> Screencast {
        std::mem::replace(&mut self.screencast, screencast)
    }

    pub(super) fn is_intercepting(&self) -> bool {
        self.intercepting
    }

    /// Says whether that is a change.
    pub(super) fn set_intercepting(&mut self, intercepting: bool) -> bool {
        std::mem::replace(&mut self.intercepting, intercepting) != intercepting
    }

    /// An agent's `close` is at work on it, during which Chrome blocks its writes.
    pub fn is_closing(&self) -> bool {
        self.closing
    }

    /// Says whether that is a change.
    pub fn set_closing(&mut self, closing: bool) -> bool {
        std::mem::replace(&mut self.closing, closing) != closing
    }

    pub fn is_draining(&self) -> bool {
        self.draining
    }

    /// Says whether that is a change.
    pub(super) fn set_draining(&mut self, draining: bool) -> bool {
        std::mem::replace(&mut self.draining, draining) != draining
    }

    pub(super) fn guards(&self) -> Guards {
        self.guards
    }

    /// Says whether that is a change.
    pub(super) fn set_guards(&mut self, guards: Guards) -> bool {
        std::mem::replace(&mut self.guards, guards) != guards
    }

    pub fn bypasses_workers(&self) -> bool {
        self.bypassing_workers
    }

    /// Says whether that is a change.
    pub(super) fn set_bypassing_workers(&mut self, bypassing: bool) -> bool {
        std::mem::replace(&mut self.bypassing_workers, bypassing) != bypassing
    }

    pub(super) fn pauses_scripts(&self) -> bool {
        self.pausing_scripts
    }

    /// Says whether that is a change.
    pub(super) fn set_pausing_scripts(&mut self, pausing: bool) -> bool {
        std::mem::replace(&mut self.pausing_scripts, pausing) != pausing
    }

    pub(super) fn mark_ready(&mut self) {
        self.ready = true;
        self.count += 1;
    }

    pub(super) fn end(&mut self) {
        *self = Self { count: self.count, closed: self.closed, closing: self.closing, ..Self::default() };
    }
}
