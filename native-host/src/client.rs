//! An agent's connection to the hub. It starts a hub if there is none, and outlives any number of them.

use std::collections::HashMap;
use std::fs::OpenOptions;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use protocol::admin::{AdminMethod, AgentName};
use protocol::catalog::Step;
use protocol::wire::{Call, Caller, Greeting, Launch, Recording, Request, Response};
use protocol::{Action, CALL_BUDGET_MS, Code, Failure, MAX_MESSAGE_BYTES, Reply, VERSION};
use tokio::io::BufReader;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, timeout};

use crate::framing::{self, Outbox};
use crate::home::{self, Home};
use crate::{Outcome, env_text, ipc, launcher, random_id};

const HUB_START: Duration = Duration::from_secs(20);
const ADMIN_PATIENCE: Duration = Duration::from_secs(60);
const REJOIN_POLL: Duration = Duration::from_millis(500);
/// How much longer than its budget a call waits for the hub's own `timeout`.
const GRACE_MS: u64 = 900;
const MAX_RESENDS: usize = 5;

pub fn socket_denied(home: &Home, error: &std::io::Error) -> Failure {
    Failure::unavailable(format!(
        "this process may not use the socket {} ({error}). If an agent's sandbox denies it, allow that socket there, \
         or add Tabwarden as an MCP server, which runs outside the sandbox.",
        ipc::address(home).display()
    ))
}

fn spawn_hub(home: &Home) -> std::io::Result<tokio::process::Child> {
    let log = home::open_private(&home.hub_log(), OpenOptions::new().append(true));
    let mut command = tokio::process::Command::new(home::own_binary()?);
    command.arg("hub").env("TABWARDEN_HOME", &home.root).current_dir(&home.root);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.map_or_else(|_| Stdio::null(), Stdio::from));
    // The hub passes its environment on to browsers.
    for dialect in crate::task::dialect::Dialect::ALL {
        command.env_remove(dialect.key_variable());
    }
    #[cfg(windows)]
    launcher::windows::detach(&mut command);
    command.spawn()
}

/// Connects, after starting a hub if need be. Of hubs that start together, all but one end at once.
pub async fn reach_hub(home: &Home) -> Outcome<ipc::Stream> {
    let (deadline, mut hub) = (Instant::now() + HUB_START, None::<tokio::process::Child>);
    let not_started =
        |why: String| Failure::unavailable(format!("the hub could not start: {why}. Run `tabwarden doctor`."));
    while Instant::now() < deadline {
        match ipc::connect(home).await {
            Ok(stream) => return Ok(stream),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return Err(socket_denied(home, &error)),
            Err(_) => {}
        }
        match hub.as_mut().map(|hub| hub.try_wait()) {
            Some(Ok(None)) => {}
            Some(Ok(Some(status))) if status.code().is_some_and(|code| code != 0) => {
                return Err(not_started(home::last_line(&home.hub_log())));
            }
            ended => {
                // Another hub had the lock; it may be on its way out.
                sleep(Duration::from_millis(if ended.is_some() { 50 } else { 0 })).await;
                hub = Some(spawn_hub(home).map_err(|error| not_started(error.to_string()))?);
            }
        }
        sleep(Duration::from_millis(5)).await;
    }
    Err(not_started("it did not open its socket in time".into()))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Connection {
    outbox: Outbox,
    /// `None` once the hub is gone.
    waiting: Mutex<Option<HashMap<String, oneshot::Sender<Response>>>>,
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
    /// `None` if the hub went away first.
    async fn exchange(&self, id: &str, message: Vec<u8>) -> Option<Response> {
        let (sender, response) = oneshot::channel();
        locked(&self.waiting).as_mut()?.insert(id.to_owned(), sender);
        let _in_flight = InFlight(self, id);
        self.outbox.send_encoded(message).then_some(())?;
        response.await.ok()
    }
}

pub struct Client {
    pub home: Home,
    /// Set for a process whose end lets go of its agents' tabs.
    pub process: Option<String>,
    launch: Launch,
    connection: tokio::sync::Mutex<Option<Arc<Connection>>>,
}

impl Client {
    pub fn new(home: Home, lasting: bool) -> Outcome<Arc<Self>> {
        Ok(Self::with_launch(home, lasting, launcher::from_environment()?))
    }

    pub fn with_launch(home: Home, lasting: bool, launch: Launch) -> Arc<Self> {
        Arc::new(Self { home, process: lasting.then(random_id), launch, connection: Default::default() })
    }

    pub fn caller(&self, agent: &str) -> Caller {
        Caller { agent: agent.to_owned(), client: agent.to_owned(), process: self.process.clone() }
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
        let deadline = Instant::now() + HUB_START;
        while Instant::now() < deadline {
            if let Some(connection) = self.greet(reach_hub(&self.home).await?).await {
                return Ok(slot.insert(connection).clone());
            }
            sleep(Duration::from_millis(50)).await;
        }
        Err(Failure::unavailable("the hub does not answer. Run `tabwarden doctor`."))
    }

    async fn greet(self: &Arc<Self>, stream: ipc::Stream) -> Option<Arc<Connection>> {
        let (reader, writer) = tokio::io::split(stream);
        let (mut reader, outbox) = (BufReader::new(reader), Outbox::new(writer));
        let (launch, process) = (self.launch.clone(), self.process.clone());
        outbox.send(&Greeting::Client {
            version: VERSION.into(),
            launch,
            profile: env_text("TABWARDEN_PROFILE"),
            process,
        });
        let hello = timeout(Duration::from_secs(5), framing::read_json(&mut reader)).await.ok()?.ok()?;
        matches!(hello, Response::Hello { retiring: false, .. }).then_some(())?;

        let connection = Arc::new(Connection { outbox, waiting: Mutex::new(Some(HashMap::new())) });
        let (client, reading) = (self.clone(), connection.clone());
        tokio::spawn(async move {
            while let Ok(response) = framing::read_json(&mut reader).await {
                let (Response::Reply { id, .. } | Response::Admin { id, .. }) = &response else { continue };
                let waiter = locked(&reading.waiting).as_mut().and_then(|waiting| waiting.remove(id));
                drop(waiter.map(|waiter| waiter.send(response)));
            }
            locked(&reading.waiting).take();
            client.rejoin();
        });
        Some(connection)
    }

    /// A lasting process shows the next hub that it is still there, without being the one to start it.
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
    async fn request(self: &Arc<Self>, id: &str, request: impl Fn() -> Request) -> Outcome<Response> {
        for _ in 0..MAX_RESENDS {
            let connection = self.connection().await?;
            let message = framing::encode(&request());
            if message.len() > MAX_MESSAGE_BYTES {
                return Err(framing::oversized());
            }
            if let Some(response) = connection.exchange(id, message).await {
                return Ok(response);
            }
            if self.home.quit_marker().exists() {
                break;
            }
        }
        Err(Code::OutcomeUnknown.because("the hub ended before it replied. Take a snapshot to see where things stand."))
    }

    pub async fn admin<M: AdminMethod>(self: &Arc<Self>, method: M) -> Outcome<M::Output> {
        let admin = method.into();
        let id = random_id();
        match timeout(ADMIN_PATIENCE, self.request(&id, || Request::Admin { id: id.clone(), admin: admin.clone() }))
            .await
        {
            Ok(Ok(Response::Admin { result, .. })) => serde_json::from_value(result?).map_err(|error| {
                Failure::unavailable(format!("the hub's answer is unreadable ({error}). Run `tabwarden quit`."))
            }),
            Ok(Err(failure)) => Err(failure),
            _ => Err(Code::Timeout.because("the hub did not answer. Run `tabwarden doctor`.")),
        }
    }

    /// Runs a step, or a batch of them.
    pub async fn perform(self: &Arc<Self>, caller: &Caller, step: Step, budget_ms: u64) -> Reply {
        match &step.action {
            Action::Batch { steps } => {
                let call = |step, quiet, budget_ms| self.call(caller, step, quiet, budget_ms);
                crate::batch::run(call, &step, steps, budget_ms).await
            }
            _ => self.call(caller, step, false, budget_ms).await,
        }
    }

    pub async fn call(self: &Arc<Self>, caller: &Caller, step: Step, quiet: bool, budget_ms: u64) -> Reply {
        self.call_recorded(caller, step, quiet, budget_ms, None).await
    }

    pub async fn call_recorded(
        self: &Arc<Self>,
        caller: &Caller,
        mut step: Step,
        quiet: bool,
        budget_ms: u64,
        recording: Option<Recording>,
    ) -> Reply {
        if let Action::Upload { files, .. } = &mut step.action {
            files.iter_mut().for_each(|file| *file = home::absolute(Path::new(file)).to_string_lossy().into_owned());
        }
        let caller = Caller { agent: step.agent.unwrap_or_else(|| caller.agent.clone()), ..caller.clone() };
        let (call, started) = (
            Call {
                id: random_id(),
                caller,
                tab: step.tab,
                action: step.action,
                quiet,
                budget_ms,
                recording,
                log_traffic: false,
            },
            Instant::now(),
        );
        let request = || {
            Request::Call(Box::new(Call {
                budget_ms: budget_ms.saturating_sub(started.elapsed().as_millis() as u64),
                ..call.clone()
            }))
        };
        match timeout(Duration::from_millis(budget_ms + GRACE_MS), self.request(&call.id, request)).await {
            Ok(Ok(Response::Reply { reply, .. })) => *reply,
            Ok(Err(failure)) => failure.into(),
            _ => Code::Timeout.because("the hub did not answer in time. Run `tabwarden doctor`.").into(),
        }
    }
}

/// The budget of a CLI call, which a longer `timeout` extends.
pub fn budget_for(action: &Action) -> u64 {
    action.timeout_ms().map_or(0, |timeout_ms| timeout_ms + 3000).max(CALL_BUDGET_MS)
}
