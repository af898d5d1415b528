//! The core's typed boundary with Chrome: the debugger (`cdp`), the page's `reader` and the service `worker`.
//! Their names live here and nowhere else.

pub mod cdp;
pub mod clock;
#[cfg(test)]
mod described;
pub mod error;
pub mod events;
pub mod method;
pub mod platform;
pub mod reader;
pub mod secrets;
pub mod tables;
#[cfg(test)]
mod typescript;
mod widgets;
pub mod worker;

use std::rc::Rc;

use futures::FutureExt;
use protocol::wire::ToHub;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::clock::Clock;
use self::error::ChromeError;
use self::method::{Cdp, FrameReader, Sendable, Worker};
use self::platform::{Environment, Pending, Platform};
use self::worker::{Debuggee, SendCommand};

/// The deadline for a call that doesn't depend on a page.
const WORKER_MS: u64 = 10_000;

/// A call that is under way. It runs even if this is dropped, and whoever awaits it brings the deadline.
pub type Sent<T> = Pending<Result<T, ChromeError>>;

pub struct Chrome {
    platform: Rc<dyn Platform>,
    clock: Clock,
    environment: Environment,
}

impl Chrome {
    pub fn new(platform: Rc<dyn Platform>, environment: Environment) -> Self {
        Self { clock: Clock::new(platform.clone()), platform, environment }
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    pub fn now_ms(&self) -> u64 {
        self.clock.now_ms()
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    pub fn spawn(&self, task: impl Future<Output = ()> + 'static) {
        self.platform.spawn(task.boxed_local());
    }

    pub fn post_to_hub(&self, message: &ToHub) {
        self.platform.post(message);
    }

    /// Starts a call whose result doesn't matter.
    pub fn fire<M: Sendable<Receiver = Worker>>(&self, method: M) {
        drop(self.start_json(M::NAME, &method));
    }

    pub fn start<M: Sendable<Receiver = Worker>>(&self, method: M) -> Sent<M::Output> {
        parse_result(M::NAME, self.start_json(M::NAME, &method))
    }

    /// As [`Self::start`], with a deadline.
    pub async fn call<M: Sendable<Receiver = Worker>>(&self, method: M) -> Result<M::Output, ChromeError> {
        let result = self.clock.within(WORKER_MS, self.start(method)).await;
        result.unwrap_or_else(|| Err(ChromeError::unanswered(M::NAME)))
    }

    pub fn send<M: Sendable<Receiver = Cdp>>(&self, target: Debuggee, command: M) -> Sent<M::Output> {
        let call = SendCommand { target, method: M::NAME, params: command };
        parse_result(M::NAME, self.start_json(worker::SEND_COMMAND, &call))
    }

    /// Calls the reader in `world`. `None` means that there is no reader yet, which `install` mends.
    pub fn read<M: Sendable<Receiver = FrameReader>>(
        &self,
        target: Debuggee,
        world: &cdp::types::World,
        request: reader::Request<M>,
    ) -> Sent<Option<reader::Answer<M::Output>>> {
        let command = cdp::commands::CallReader::new(world, request.expression(&self.environment));
        let answer = self.send(target, command).map(|evaluated| {
            let evaluated = evaluated?;
            if evaluated.result.is_undefined() {
                return Ok(None);
            }
            let answer = evaluated.result.as_text().and_then(|json| serde_json::from_str(json).ok());
            answer.map(Some).ok_or_else(|| ChromeError::malformed(M::NAME))
        });
        answer.boxed_local()
    }

    fn start_json(&self, name: &str, params: &impl Serialize) -> Pending<Result<String, String>> {
        match serde_json::to_string(params) {
            Ok(json) => self.platform.call(name, json),
            Err(error) => std::future::ready(Err(error.to_string())).boxed_local(),
        }
    }
}

fn parse_result<T: DeserializeOwned + 'static>(name: &'static str, json: Pending<Result<String, String>>) -> Sent<T> {
    let parsed = json.map(move |json| {
        let json = json.map_err(ChromeError::from_message)?;
        serde_json::from_str(&json).map_err(|_| ChromeError::malformed(name))
    });
    parsed.boxed_local()
}
