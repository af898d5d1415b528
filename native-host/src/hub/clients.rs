//! A connection from a CLI or MCP process.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use protocol::wire::{Request, Response, ToBrowser};
use protocol::{Code, Failure, VERSION};
use serde_json::Value;
use tokio::io::AsyncRead;
use tokio::sync::Semaphore;
use tokio::task::{JoinHandle, spawn_local};
use tracing::info;

use super::profile::REJOIN;
use super::state::{ConnectedClient, Hub};
use crate::framing::{self, Frame};

pub const MAX_CALLS_PER_CLIENT: usize = 256;

impl ConnectedClient {
    fn refuse(&self, id: &str, failure: Failure) {
        self.outbox.send(&Response::Reply { id: id.to_owned(), reply: Box::new(failure.into()) });
    }

    /// Reads a request. One that is malformed is refused, and the connection lives on.
    fn parse(&self, frame: Frame) -> Option<Request> {
        let Frame::Message(message) = frame else {
            self.refuse("", framing::oversized());
            return None;
        };
        let refuse = |error: &serde_json::Error| {
            let fields = serde_json::from_slice::<Value>(&message).unwrap_or_default();
            let advice = "If this program is newer than the hub, run `tabwarden quit` and try again";
            self.refuse(
                fields["id"].as_str().unwrap_or_default(),
                Failure::bad_request(format!("the message is malformed: {error}. {advice}.")),
            );
        };
        serde_json::from_slice(&message).inspect_err(refuse).ok()
    }
}

impl Hub {
    pub(super) async fn serve_client(
        self: &Rc<Self>,
        client: Rc<ConnectedClient>,
        version: &str,
        mut reader: impl AsyncRead + Unpin,
    ) {
        self.outdated.update(|outdated| outdated || protocol::is_newer(version, VERSION));
        let retiring = self.may_retire() || self.ending.get();
        client.outbox.send(&Response::Hello { version: VERSION.into(), retiring });
        if retiring {
            return;
        }
        self.last_launch.replace(client.launch.clone());
        self.processes.borrow_mut().extend(client.process.clone().map(|process| (client.id, process)));

        let mut tasks = HashMap::<String, JoinHandle<()>>::new();
        // Unlike a call, an admin request runs to its end even if the client leaves.
        let admin_slots = Arc::new(Semaphore::new(MAX_CALLS_PER_CLIENT));
        let full =
            || Code::Full.because(format!("{MAX_CALLS_PER_CLIENT} of your calls are running. Wait for some to end."));
        while let Ok(frame) = framing::read(&mut reader).await {
            tasks.retain(|_, task| !task.is_finished());
            let Some(request) = client.parse(frame) else { continue };
            let (hub, from) = (self.clone(), client.clone());
            match request {
                Request::Cancel { id } => match tasks.remove(&id) {
                    Some(task) => task.abort(),
                    None => info!("dropped the cancellation of a call that is not running"),
                },
                Request::Call(call) if tasks.len() >= MAX_CALLS_PER_CLIENT => client.refuse(&call.id, full()),
                Request::Call(call) => {
                    let id = call.id.clone();
                    let task = async move {
                        let id = call.id.clone();
                        let reply = Box::new(hub.serve_call(&from, *call).await);
                        from.outbox.send(&Response::Reply { id, reply });
                    };
                    tasks.insert(id, spawn_local(task));
                }
                Request::Admin { id, admin, agent } => {
                    let Ok(slot) = admin_slots.clone().try_acquire_owned() else {
                        client.outbox.send(&Response::Admin { id, result: Err(full()) });
                        continue;
                    };
                    spawn_local(async move {
                        let result = hub.handle_admin(&from, agent.as_deref(), admin).await;
                        from.outbox.send(&Response::Admin { id, result });
                        drop(slot);
                    });
                }
            }
        }

        for task in tasks.into_values() {
            task.abort();
            let _ = task.await;
        }
        for profile in self.profiles.borrow_mut().values_mut() {
            profile.lent_to.take_if(|id| *id == client.id);
        }
        let process = self.processes.borrow_mut().remove(&client.id);
        if let Some(process) = process {
            self.release_process(&process);
        }
    }

    fn release_process(&self, process: &str) {
        if !self.processes.borrow().values().any(|connected| connected == process) {
            self.write_or_log(self.store.forget_process(process));
            for profile in self.profiles.borrow().values() {
                profile.send(&ToBrowser::Left { process: process.to_owned() });
            }
        }
    }

    /// A process that ended while there was no hub frees its name and its tabs once it has failed to come back.
    pub(super) async fn forget_absent_processes(self: Rc<Self>) {
        tokio::time::sleep(2 * REJOIN).await;
        self.store.processes().unwrap_or_default().iter().for_each(|(process, _)| self.release_process(process));
    }
}
