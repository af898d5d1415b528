//! A hub in this process, and the clients and extensions that talk to it over pipes. No browser is started.

use std::rc::Rc;
use std::time::Duration;

use protocol::admin::AdminMethod;
use protocol::audit::{Entry, Record, outcome_id};
use protocol::fleet::TabEntry;
use protocol::hub_request::{HubMethod, NewTabName};
use protocol::wire::{Call, Caller, Changes, Greeting, Launch, Request, Response, ToBrowser, ToHub, Welcome};
use protocol::{Code, Reply, VERSION};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::io::DuplexStream;
use tokio::task::{LocalSet, spawn_local};

use crate::framing;
use crate::home::Home;
use crate::hub::audit_log;
use crate::hub::state::Hub;
use crate::util::{Outcome, random_id};

pub async fn with_hub(test: impl AsyncFnOnce(Rc<Hub>)) {
    let dir = tempfile::tempdir().unwrap();
    let hub = Hub::open(Home { root: dir.path().to_owned() }).unwrap();
    let tasks = LocalSet::new();
    tokio::time::timeout(Duration::from_secs(30), tasks.run_until(test(hub))).await.expect("the test has hung");
}

pub fn call(agent: &str, tab: Option<&str>, action: Value) -> Call {
    let caller = Caller { agent: agent.into(), client: agent.into(), ..Caller::default() };
    Call::new(random_id(), caller, tab.map(Into::into), serde_json::from_value(action).unwrap(), 20_000)
}

/// The newest first.
pub fn records(hub: &Hub) -> Vec<Entry> {
    audit_log::page(&hub.home, &Default::default()).unwrap()
}

pub fn code_of<T>(result: Outcome<T>) -> Option<Code> {
    result.err().map(|failure| failure.code)
}

pub fn tab(name: &str, opened_by: &str) -> TabEntry {
    TabEntry { name: name.into(), opened_by: Some(opened_by.into()), ..TabEntry::default() }
}

pub struct Peer {
    stream: DuplexStream,
    /// A call that arrived while something else was expected.
    early_call: Option<Call>,
}

impl Peer {
    pub async fn connect(hub: &Rc<Hub>, greeting: Greeting) -> Self {
        let (ours, hubs) = tokio::io::duplex(1 << 20);
        spawn_local(hub.clone().serve(hubs));
        let mut peer = Self { stream: ours, early_call: None };
        peer.send(&greeting).await;
        peer
    }

    pub async fn client(hub: &Rc<Hub>, process: Option<&str>) -> Self {
        let launch = Launch { browser: Some("/no/browser".into()), ..Launch::default() };
        let greeting =
            Greeting::Client { version: VERSION.into(), launch, profile: None, process: process.map(Into::into) };
        let mut client = Self::connect(hub, greeting).await;
        assert!(matches!(client.receive().await, Response::Hello { retiring: false, .. }));
        client
    }

    /// The extension in a Chrome of the owner's, whose profile gets `name`.
    pub async fn extension(hub: &Rc<Hub>, name: &str, tabs: Vec<TabEntry>) -> Self {
        let (mut extension, _) = Self::welcomed(hub, name).await;
        extension.tell(ToHub::Changes(Box::new(Changes { complete: true, tabs, ..Changes::default() }))).await;
        extension
    }

    /// The same, before its first report.
    pub async fn welcomed(hub: &Rc<Hub>, name: &str) -> (Self, Welcome) {
        let mut extension = Self::connect(hub, Greeting::Relay { token: None }).await;
        extension.send(&ToHub::Hello { instance: name.into(), version: VERSION.into(), browser: name.into() }).await;
        let ToBrowser::Welcome(welcome) = extension.receive().await else { panic!("expected a welcome") };
        (extension, *welcome)
    }

    /// Returns once the hub has seen it go.
    pub async fn leave(self, hub: &Hub) {
        let connections = hub.connections.get();
        drop(self);
        while hub.connections.get() == connections {
            tokio::task::yield_now().await;
        }
    }

    pub async fn send(&mut self, message: &impl Serialize) {
        framing::write(&mut self.stream, &framing::encode(message)).await.unwrap();
    }

    pub async fn receive<T: DeserializeOwned>(&mut self) -> T {
        framing::read_json(&mut self.stream).await.unwrap()
    }

    pub async fn start(&mut self, call: &Call) {
        self.send(&Request::Call(Box::new(call.clone()))).await;
    }

    pub async fn reply(&mut self) -> Reply {
        match self.receive().await {
            Response::Reply { reply, .. } => *reply,
            other => panic!("expected a reply, not {other:?}"),
        }
    }

    pub async fn run(&mut self, call: &Call) -> Reply {
        self.start(call).await;
        self.reply().await
    }

    pub async fn admin<M: AdminMethod>(&mut self, method: M) -> Outcome<M::Output> {
        self.send(&Request::Admin { id: random_id(), admin: method.into(), agent: Some("cli".into()) }).await;
        match self.receive().await {
            Response::Admin { result, .. } => result.map(|output| serde_json::from_value(output).unwrap()),
            other => panic!("expected a result, not {other:?}"),
        }
    }

    /// Skips the hub's messages up to the first that `pick` takes.
    pub async fn expect<T>(&mut self, pick: impl Fn(ToBrowser) -> Option<T>) -> T {
        loop {
            let message: ToBrowser = self.receive().await;
            if let Some(picked) = pick(message.clone()) {
                return picked;
            }
            if let ToBrowser::Call(call) = message {
                self.early_call = Some(*call);
            }
        }
    }

    pub async fn next_call(&mut self) -> Call {
        if let Some(call) = self.early_call.take() {
            return call;
        }
        self.expect(|message| if let ToBrowser::Call(call) = message { Some(*call) } else { None }).await
    }

    pub async fn answer(&mut self, call: &Call, headline: &str) {
        let record = Box::new(Record { id: outcome_id(&call.id), ..Record::default() });
        self.send(&ToHub::Reply { id: call.id.clone(), reply: Box::new(Reply::saying(headline)), record }).await;
    }

    pub async fn request<M: HubMethod>(&mut self, method: M) -> Outcome<M::Output> {
        self.send(&ToHub::Request { id: 1, request: method.into() }).await;
        let result = self
            .expect(|message| if let ToBrowser::Response { result, .. } = message { Some(result) } else { None })
            .await;
        result.map(|output| serde_json::from_value(output).unwrap())
    }

    /// Sends a message that gets no answer, and waits until the hub has handled it.
    pub async fn tell(&mut self, message: ToHub) {
        self.send(&message).await;
        self.request(NewTabName { wanted: None }).await.unwrap();
    }
}
