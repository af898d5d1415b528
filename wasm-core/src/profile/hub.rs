//! The connection to the hub, which may break off at any moment.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot;
use protocol::fleet::Command;
use protocol::hub_request::{HubMethod, HubRequest, NewTabName};
use protocol::reply::OwnerWait;
use protocol::wire::ToHub;
use protocol::{Failure, VERSION};
use serde_json::Value;

use crate::chrome::Chrome;
use crate::chrome::clock::Signal;
use crate::chrome::platform::Pending;
use crate::chrome::worker::HubStatus;
use crate::run::services::HubService;
use crate::step::Outcome;
use crate::step::problem::Problem;

const HUB_MS: u64 = 30_000;
const MAX_WAITING_WARNINGS: usize = 20;
/// Past this the oldest go. The hub learns of a stop from the first report too, so only a resume can be lost.
const MAX_WAITING_STOPS: usize = 200;

pub struct HubConnection {
    chrome: Rc<Chrome>,
    status: RefCell<HubStatus>,
    /// The port is open, and has had its hello.
    greeted: Cell<bool>,
    welcomed: Signal,
    /// Counts the times that the connection was lost.
    generation: Cell<u64>,
    last_id: Cell<u64>,
    requests: RefCell<BTreeMap<u64, oneshot::Sender<Result<Value, Failure>>>>,
    /// For the hub's log, once it is back.
    warnings: RefCell<Vec<String>>,
    /// How many more there were than could wait.
    lost_warnings: Cell<u64>,
    /// Stops and resumes that began here, until the hub has taken them.
    stops: RefCell<VecDeque<Command>>,
}

impl HubConnection {
    pub fn new(chrome: Rc<Chrome>) -> Self {
        Self {
            chrome,
            status: RefCell::default(),
            greeted: Cell::new(false),
            welcomed: Signal::default(),
            generation: Cell::new(0),
            last_id: Cell::new(0),
            requests: RefCell::default(),
            warnings: RefCell::default(),
            lost_warnings: Cell::new(0),
            stops: RefCell::default(),
        }
    }

    pub fn is_up(&self) -> bool {
        self.status.borrow().version.is_some()
    }

    pub fn status(&self) -> HubStatus {
        self.status.borrow().clone()
    }

    pub fn generation(&self) -> u64 {
        self.generation.get()
    }

    pub fn say_hello(&self) {
        let environment = self.chrome.environment();
        let (instance, browser) = (environment.instance.clone(), environment.browser.clone());
        self.chrome.post_to_hub(&ToHub::Hello { instance, version: VERSION.into(), browser });
        self.greeted.set(true);
        self.wake_if_needed();
    }

    pub fn set_undelivered(&self, undelivered: bool) {
        self.status.borrow_mut().undelivered = undelivered;
        self.wake_if_needed();
    }

    fn wake_if_needed(&self) {
        if self.status.borrow().undelivered && self.greeted.get() && !self.is_up() {
            self.chrome.post_to_hub(&ToHub::Wake);
        }
    }

    pub fn queue_stop(&self, command: Command) {
        let mut stops = self.stops.borrow_mut();
        if stops.len() == MAX_WAITING_STOPS {
            stops.pop_front();
        }
        stops.push_back(command);
    }

    /// The oldest first.
    pub fn waiting_stops(&self) -> VecDeque<Command> {
        self.stops.borrow().clone()
    }

    pub fn mark_stop_taken(&self, command: &Command) {
        self.stops.borrow_mut().pop_front_if(|oldest| oldest == command);
    }

    pub fn mark_up(&self, version: String) {
        self.status.replace(HubStatus { version: Some(version), error: None, ..self.status() });
        self.welcomed.notify();
        for message in self.warnings.take() {
            self.warn(message);
        }
        let lost = self.lost_warnings.take();
        if lost > 0 {
            self.warn(format!("dropped {lost} repeated or further warnings while the hub was away"));
        }
    }

    /// Every request that is waiting fails.
    pub fn mark_down(&self, error: Option<String>) {
        self.status.replace(HubStatus { version: None, error, ..self.status() });
        self.greeted.set(false);
        self.generation.update(|generation| generation + 1);
        self.requests.take();
    }

    /// A hub that is away misses nothing by this: it is told the whole state when it is back.
    pub fn post(&self, message: &ToHub) {
        if self.is_up() {
            self.chrome.post_to_hub(message);
        }
    }

    /// Writes to the hub's log. The message must hold no page text and no typed text.
    pub fn warn(&self, message: String) {
        let mut waiting = self.warnings.borrow_mut();
        if self.is_up() {
            self.post(&ToHub::Log { message });
        } else if waiting.len() < MAX_WAITING_WARNINGS && !waiting.contains(&message) {
            waiting.push(message);
        } else {
            self.lost_warnings.update(|lost| lost + 1);
        }
    }

    pub async fn request<M: HubMethod>(&self, method: M) -> Outcome<M::Output> {
        (self as &dyn HubService).request(method).await
    }

    /// A popup may need one while the hub restarts, so this waits for it.
    pub async fn new_tab_name(&self, wanted: Option<String>) -> Outcome<String> {
        self.chrome.clock().within(HUB_MS, self.welcomed.when(|| self.is_up())).await;
        self.request(NewTabName { wanted }).await
    }

    /// Nothing waits for the response to a call that has been cut off meanwhile.
    pub fn receive_response(&self, id: u64, result: Result<Value, Failure>) {
        let waiting = self.requests.borrow_mut().remove(&id);
        if let Some(sender) = waiting {
            let _ = sender.send(result);
        }
    }
}

impl HubService for HubConnection {
    fn tell_of_wait(&self, call: &str, wait: OwnerWait) {
        self.post(&ToHub::Waiting { id: call.to_owned(), wait });
    }

    fn exchange(&self, request: HubRequest) -> Pending<Outcome<Value>> {
        if !self.is_up() {
            return std::future::ready(Err(Problem::HubAway)).boxed_local();
        }
        self.last_id.update(|id| id + 1);
        let (sender, response) = oneshot::channel();
        self.requests.borrow_mut().retain(|_, sender| !sender.is_canceled());
        self.requests.borrow_mut().insert(self.last_id.get(), sender);
        self.post(&ToHub::Request { id: self.last_id.get(), request });
        let chrome = self.chrome.clone();
        let result = async move {
            match chrome.clock().within(HUB_MS, response).await {
                Some(Ok(result)) => result.map_err(Problem::Relayed),
                Some(Err(oneshot::Canceled)) | None => Err(Problem::HubAway),
            }
        };
        result.boxed_local()
    }
}
