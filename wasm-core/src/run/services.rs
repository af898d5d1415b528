//! What a call needs from the profile that it runs in. `profile` implements it.

use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;

use futures::lock::Mutex;
use protocol::hub_request::{HubMethod, HubRequest};
use protocol::reply::OwnerWait;
use serde_json::Value;

use crate::chrome::Chrome;
use crate::chrome::clock::Signal;
use crate::chrome::platform::Pending;
use crate::rules::access::Access;
use crate::rules::clipboard::Clipboards;
use crate::rules::consent::Consent;
use crate::rules::gates::Permit;
use crate::rules::ownership::Event;
use crate::rules::redaction::{Redactor, Unredacted};
use crate::rules::tab_ownership::TabOwnership;
use crate::step::Outcome;
use crate::step::problem::Problem;
use crate::tab::Tab;
use crate::tab::facts::Facts;

pub struct Services {
    pub chrome: Rc<Chrome>,
    pub redactor: Rc<RefCell<Redactor>>,
    pub clipboards: RefCell<Clipboards>,
    pub has_recalled_secrets: Mutex<bool>,
    pub access: Box<dyn AccessService>,
    pub tabs: Box<dyn TabService>,
    pub hub: Rc<dyn HubService>,
}

pub trait AccessService {
    fn current(&self) -> Ref<'_, Access>;

    /// Changes ownership, and all that follows from it.
    fn apply(&self, event: Event);

    /// The owner sees a change to this at the next [`Self::refresh`].
    fn consent_mut(&self) -> RefMut<'_, Consent>;

    /// Says whether the agent had one.
    fn end_pass(&self, agent: &str) -> bool;

    fn refresh(&self);

    /// Notified when ownership, consent or a call's fate changes.
    fn changed(&self) -> &Signal;
}

pub trait TabService {
    fn get(&self, name: &str) -> Option<Rc<Tab>>;

    fn all(&self) -> Vec<Rc<Tab>>;

    /// Whether the agent may open another tab.
    fn check_room(&self, agent: &str) -> Outcome<()>;

    fn new_name(&self, wanted: Option<String>) -> Pending<Outcome<String>>;

    fn add(&self, permit: &Permit, name: &str, facts: Facts, ownership: TabOwnership) -> Rc<Tab>;

    /// Gives a new or saved tab a blank page in the background. It goes on even if the call is cut off.
    fn open_page(&self, permit: &Permit, tab: &Rc<Tab>) -> Pending<Outcome<()>>;

    /// Closes a tab that an agent opened, and unshares one of the owner's.
    fn close(&self, permit: Permit, tab: &Rc<Tab>) -> Pending<()>;

    fn attach(&self, tab: &Rc<Tab>) -> Pending<Outcome<()>>;

    /// Where the tab is at this moment, by Chrome's word.
    fn live_address(&self, tab: &Rc<Tab>) -> Pending<Unredacted>;

    /// `title` has been redacted.
    fn learn_address(&self, tab: &Tab, address: &Unredacted, title: Option<&str>);

    /// Makes it the tab that the agent's calls are for when they name none.
    fn make_current(&self, tab: &Tab, agent: &str);

    /// An agent's pointer is at these fractions of the viewport.
    fn pointer_moved(&self, tab: &Tab, x: f64, y: f64, pressed: bool);
}

pub trait HubService {
    fn exchange(&self, request: HubRequest) -> Pending<Outcome<Value>>;

    fn tell_of_wait(&self, call: &str, wait: OwnerWait);
}

impl dyn HubService {
    pub async fn request<M: HubMethod>(&self, method: M) -> Outcome<M::Output> {
        serde_json::from_value(self.exchange(method.into()).await?).map_err(|_| Problem::HubMisunderstood)
    }
}
