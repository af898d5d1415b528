//! An agent's connection to the hub. It starts a hub if there is none, and outlives any number of them.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use protocol::action::Effect;
use protocol::admin::{AdminMethod, AgentName};
use protocol::catalog::Step;
use protocol::reply::OwnerWait;
use protocol::wire::{Call, Caller, Greeting, Launch, Request, Response};
use protocol::{Action, Code, Failure, MAX_MESSAGE_BYTES, Reply, VERSION};
use tokio::io::BufReader;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, timeout};
use tracing::{info, warn};

use crate::call_options::{CallOptions, WaitListener};
use crate::environment::{self, env_text};
use crate::framing::{self, Outbox};
use crate::home::Home;
use crate::hub_start::{self, RUN_DOCTOR};
use crate::util::{Outcome, random_id};
use crate::{ipc, log};

const ADMIN_PATIENCE: Duration = Duration::from_secs(60);
const REJOIN_POLL: Duration = Duration::from_millis(500);
/// How much longer than its budget a call waits for the hub's own `timeout`.
const GRACE_MS: u64 = 900;
const MAX_RESENDS: usize = 5;
const LEAVE_MS: u64 = 3000;
const MAX_USED_TABS: usize = 64;

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A request that has yet to be answered.
struct Waiter {
    response: oneshot::Sender<Response>,
    on_wait: Option<WaitListener>,
}

struct Connection {
    outbox: Outbox,
    /// `None` once the hub is gone.
    waiting: Mutex<Option<HashMap<String, Waiter>>>,
}

/// Cancels a request whose caller has stopped waiting.
struct InFlight<'a>(&'a Connection, &'a str);

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        if locked(&self.0.waiting).as_mut().and_then(|waiting| waiting.remove(self.1)).is_some() {
            self.0.outbox.send(&Request::Cancel { id: self.1.to_owned() });
        }
    }
}

impl Connection {
    fn deliver(&self, response: Response) {
        let id = match &response {
            Response::Reply { id, .. } | Response::Admin { id, .. } => id,
            Response::Waiting { id, wait } => return self.tell_of_wait(id, wait),
            Response::Hello { .. } => return warn!("dropped a second greeting from the hub"),
        };
        let waiter = locked(&self.waiting).as_mut().and_then(|waiting| waiting.remove(id));
        if waiter.is_none_or(|waiter| waiter.response.send(response).is_err()) {
            info!("dropped a reply that nobody waits for any more");
        }
    }

    fn tell_of_wait(&self, id: &str, wait: &OwnerWait) {
        let listener = locked(&self.waiting).as_ref().and_then(|waiting| Some(waiting.get(id)?.on_wait.clone()));
        match listener {
            Some(Some(listener)) => listener(wait),
            Some(None) => log::tell_user(wait),
            None => {}
        }
    }

    /// `None` if the hub went away first.
    async fn exchange(&self, id: &str, message: Vec<u8>, on_wait: Option<WaitListener>) -> Option<Response> {
        let (sender, response) = oneshot::channel();
        locked(&self.waiting).as_mut()?.insert(id.to_owned(), Waiter { response: sender, on_wait });
        let _in_flight = InFlight(self, id);
        if !self.outbox.send_encoded(message) {
            return None;
        }
        response.await.ok()
    }
}

/// Whether the end of the process lets go of its agents' tabs.
#[derive(Clone, Copy, PartialEq)]
pub enum Tabs {
    /// As for one command of the CLI, whose agent goes on with the next.
    Kept,
    ReleasedAtExit,
}

pub struct Client {
    pub home: Home,
    /// Set for a process whose end lets go of its agents' tabs.
    process: Option<String>,
    launch: Launch,
    connection: tokio::sync::Mutex<Option<Arc<Connection>>>,
    /// The latest tabs that replies have named, each with its caller, for [`Self::leave`].
    used_tabs: Mutex<Vec<(Caller, String)>>,
}

impl Client {
    pub fn new(home: Home, tabs: Tabs) -> Outcome<Arc<Self>> {
        Ok(Self::with_launch(home, tabs, environment::launch()?))
    }

    pub fn with_launch(home: Home, tabs: Tabs, launch: Launch) -> Arc<Self> {
        let process = if tabs == Tabs::ReleasedAtExit { Some(random_id()) } else { None };
        Arc::new(Self { home, process, launch, connection: Default::default(), used_tabs: Mutex::default() })
    }

    pub fn caller(&self, agent: &str) -> Caller {
        Caller { agent: agent.to_owned(), client: agent.to_owned(), process: self.process.clone(), flow: None }
    }

    /// The agent that this process is: `client`, with a suffix if another process has that name.
    pub async fn caller_named_after(self: &Arc<Self>, client: &str) -> Outcome<Caller> {
        let name = self.admin(AgentName { wanted: client.to_owned() }).await?;
        Ok(Caller { agent: name, ..self.caller(client) })
    }

    async fn connection(self: &Arc<Self>) -> Outcome<Arc<Connection>> {
        let mut slot = self.connection.lock().await;
        if let Some(open) = slot.as_ref().filter(|connection| locked(&connection.waiting).is_some()) {
            return Ok(open.clone());
        }
        let deadline = Instant::now() + hub_start::PATIENCE;
        while Instant::now() < deadline {
            if let Some(connection) = self.greet(hub_start::connect(&self.home).await?).await {
                return Ok(slot.insert(connection).clone());
            }
            sleep(Duration::from_millis(50)).await;
        }
        Err(Failure::unavailable(format!("the hub does not answer.{RUN_DOCTOR}")))
    }

    async fn greet(self: &Arc<Self>, stream: ipc::Stream) -> Option<Arc<Connection>> {
        let (reader, writer) = tokio::io::split(stream);
        let mut reader = BufReader::new(reader);
        let outbox = Outbox::new(writer, "the hub");
        outbox.send(&Greeting::Client {
            version: VERSION.into(),
            launch: self.launch.clone(),
            profile: env_text("TABWARDEN_PROFILE"),
            process: self.process.clone(),
        });
        let hello = timeout(Duration::from_secs(5), framing::read_json(&mut reader)).await;
        if !matches!(hello, Ok(Ok(Response::Hello { retiring: false, .. }))) {
            info!("the hub is retiring, or did not answer the greeting");
            return None;
        }

        let connection = Arc::new(Connection { outbox, waiting: Mutex::new(Some(HashMap::new())) });
        let (client, reading) = (self.clone(), connection.clone());
        tokio::spawn(async move {
            loop {
                match framing::read_json(&mut reader).await {
                    Ok(response) => reading.deliver(response),
                    Err(error) if error.kind() == ErrorKind::InvalidData => {
                        break warn!("left the hub after an unreadable message: {error}");
                    }
                    Err(_) => break,
                }
            }
            locked(&reading.waiting).take();
            client.rejoin();
        });
        Some(connection)
    }

    /// A process that holds tabs shows the next hub that it is still there, without being the one to start it.
    fn rejoin(self: Arc<Self>) {
        if self.process.is_none() {
            return;
        }
        tokio::spawn(async move {
            while ipc::connect(&self.home).await.is_err() || self.home.quit_marker().exists() {
                sleep(REJOIN_POLL).await;
            }
            let _ = self.connection().await;
        });
    }

    /// Sends the request again to each new hub, which knows by its id whether it has already begun.
    async fn request(
        self: &Arc<Self>,
        id: &str,
        request: impl Fn() -> Request,
        on_wait: Option<WaitListener>,
    ) -> Outcome<Response> {
        for sent in 0..MAX_RESENDS {
            let connection = match self.connection().await {
                Ok(connection) => connection,
                // The hub that ended may have acted on it.
                Err(_) if sent > 0 => break,
                Err(failure) => return Err(failure),
            };
            let message = framing::encode(&request());
            if message.len() > MAX_MESSAGE_BYTES {
                return Err(framing::oversized());
            }
            if let Some(response) = connection.exchange(id, message, on_wait.clone()).await {
                return Ok(response);
            }
            if self.home.quit_marker().exists() {
                break;
            }
        }
        Err(Code::OutcomeUnknown.because("the hub ended before it replied. Take a snapshot to see where things stand."))
    }

    pub async fn admin<M: AdminMethod>(self: &Arc<Self>, method: M) -> Outcome<M::Output> {
        self.admin_as(None, method).await
    }

    /// For a change, whose record names `agent` as its author.
    pub async fn admin_as<M: AdminMethod>(self: &Arc<Self>, agent: Option<String>, method: M) -> Outcome<M::Output> {
        let admin = method.into();
        let id = random_id();
        let request = || Request::Admin { id: id.clone(), admin: admin.clone(), agent: agent.clone() };
        match timeout(ADMIN_PATIENCE, self.request(&id, request, None)).await {
            Ok(Ok(Response::Admin { result, .. })) => serde_json::from_value(result?).map_err(|error| {
                Failure::unavailable(format!("the hub's answer is unreadable ({error}). Run `tabwarden quit`."))
            }),
            Ok(Err(failure)) => Err(failure),
            _ => Err(Code::Timeout.because(format!("the hub did not answer.{RUN_DOCTOR}"))),
        }
    }

    pub async fn call(self: &Arc<Self>, caller: &Caller, step: Step, options: CallOptions) -> Reply {
        let (on_wait, budget_ms) = (options.on_wait.clone(), options.budget_ms);
        let call = Call { tell_waits: true, log_traffic: log::shows_traffic(), ..options.into_call(caller, step) };
        let started = Instant::now();
        let request = || {
            let budget_ms = budget_ms.saturating_sub(started.elapsed().as_millis() as u64);
            Request::Call(Box::new(Call { budget_ms, ..call.clone() }))
        };
        let response = self.request(&call.id, request, on_wait);
        let reply = match timeout(Duration::from_millis(budget_ms + GRACE_MS), response).await {
            Ok(Ok(Response::Reply { reply, .. })) => *reply,
            Ok(Err(failure)) => failure.into(),
            _ => Code::Timeout.because(format!("the hub did not answer in time.{RUN_DOCTOR}")).into(),
        };
        log::finished_call(call.action.verb(), &reply, started.elapsed().as_millis());
        self.note_tab(&call, &reply);
        reply
    }

    /// Remembers a tab that the call may have leased.
    fn note_tab(&self, call: &Call, reply: &Reply) {
        let Some(tab) = &reply.tab else { return };
        if call.action.effect() == Effect::Reads || reply.code == Some(Code::Busy) {
            return;
        }
        let used = (call.caller.clone(), tab.clone());
        let mut used_tabs = locked(&self.used_tabs);
        used_tabs.retain(|other| *other != used);
        if reply.code.is_none() && matches!(call.action, Action::Release { .. } | Action::Close {}) {
            return;
        }
        if used_tabs.len() == MAX_USED_TABS {
            used_tabs.remove(0);
        }
        used_tabs.push(used);
    }

    /// Lets go of the tabs that this process has used, and waits for that. The hub would see the process end, but the
    /// next command may come sooner.
    pub async fn leave(self: &Arc<Self>) {
        // A call would start the hub again.
        if self.home.quit_marker().exists() {
            return;
        }
        let used_tabs = std::mem::take(&mut *locked(&self.used_tabs));
        let releases = used_tabs.iter().map(|(caller, tab)| {
            let release = Step { tab: Some(tab.clone()), ..Action::Release { to: None }.into() };
            self.call(caller, release, CallOptions { quiet: true, ..CallOptions::within(LEAVE_MS) })
        });
        futures::future::join_all(releases).await;
    }
}
