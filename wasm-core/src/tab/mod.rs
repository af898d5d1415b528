//! One tab that agents know of: what is known of it, and the way to its debugger. It knows nothing of calls.

pub mod attachment;
mod certificates;
pub mod choosers;
pub mod console;
mod console_events;
pub mod debugger;
pub mod downloads;
pub mod effects;
mod emulation;
pub mod events;
pub mod facts;
pub mod frames;
pub mod garbage;
pub mod holding;
mod lists;
pub mod logged_request;
pub mod navigation;
pub mod network;
pub mod network_events;
pub mod pdfs;
mod raw_headers;
pub mod remote;
mod sending;
pub mod tools;
pub mod traffic;
pub mod writes;

use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;
use std::sync::Arc;

use futures::lock::{Mutex, OwnedMutexGuard};
use protocol::secret::{Secret, SecretValue};

use self::attachment::Attachment;
use self::choosers::Choosers;
use self::console::ConsoleLog;
use self::downloads::Downloads;
use self::effects::Effects;
use self::facts::Facts;
use self::frames::Frames;
use self::navigation::Navigation;
use self::network::NetworkLog;
use self::pdfs::ReadPdfs;
use self::tools::PageTools;
use self::traffic::TrafficLog;
use self::writes::Writes;
use crate::chrome::Chrome;
use crate::chrome::clock::Signal;
use crate::rules::caused::Caused;
use crate::rules::presses::SentPresses;
use crate::rules::redaction::{Redactor, Unredacted};
use crate::rules::requests::AwaitedRequests;
use crate::rules::settling::Activity;
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::view::seen::{Seen, SeenByAgents};

const MAX_NOTICES: usize = 10;

/// A call's turn on a tab, which lasts until this is dropped.
pub struct Turn {
    tab: Rc<Tab>,
    _lock: OwnedMutexGuard<()>,
}

impl Turn {
    pub fn tab(&self) -> &Rc<Tab> {
        &self.tab
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.tab.traffic.take();
    }
}

pub struct Tab {
    name: String,
    chrome: Rc<Chrome>,
    /// The profile's.
    redactor: Rc<RefCell<Redactor>>,
    facts: RefCell<Facts>,

    attachment: RefCell<Attachment>,
    frames: RefCell<Frames>,
    navigation: RefCell<Navigation>,
    requests: RefCell<AwaitedRequests>,
    caused: RefCell<Caused>,
    effects: RefCell<Effects>,
    downloads: RefCell<Downloads>,
    console: RefCell<ConsoleLog>,
    network: RefCell<NetworkLog>,
    tools: RefCell<PageTools>,
    writes: RefCell<Writes>,
    /// Notified when any of the above changes in a way that a call may be waiting for.
    changed: Signal,

    choosers: RefCell<Choosers>,
    pdfs: RefCell<ReadPdfs>,
    presses: RefCell<SentPresses>,
    notices: RefCell<Vec<Notice>>,
    seen: RefCell<SeenByAgents>,
    /// That of the call whose turn it is, if it keeps one.
    traffic: RefCell<Option<Rc<TrafficLog>>>,
    turn: Arc<Mutex<()>>,
    /// Held while the tab gets a page, and while the debugger attaches or lets go.
    setup: Mutex<()>,
}

/// Lends each part, whose own methods keep its invariants.
macro_rules! parts {
    ($($field:ident, $field_mut:ident: $type:ty;)*) => {$(
        pub fn $field(&self) -> Ref<'_, $type> {
            self.$field.borrow()
        }

        pub fn $field_mut(&self) -> RefMut<'_, $type> {
            self.$field.borrow_mut()
        }
    )*};
}

impl Tab {
    pub fn new(name: &str, facts: Facts, chrome: Rc<Chrome>, redactor: Rc<RefCell<Redactor>>) -> Rc<Self> {
        Rc::new(Self {
            name: name.to_owned(),
            chrome,
            redactor,
            facts: RefCell::new(facts),
            attachment: RefCell::default(),
            frames: RefCell::default(),
            navigation: RefCell::default(),
            requests: RefCell::default(),
            caused: RefCell::default(),
            effects: RefCell::default(),
            downloads: RefCell::default(),
            console: RefCell::default(),
            network: RefCell::default(),
            changed: Signal::default(),
            choosers: RefCell::default(),
            tools: RefCell::default(),
            writes: RefCell::default(),
            pdfs: RefCell::default(),
            presses: RefCell::default(),
            notices: RefCell::default(),
            seen: RefCell::default(),
            traffic: RefCell::default(),
            turn: Arc::default(),
            setup: Mutex::default(),
        })
    }

    parts! {
        facts, facts_mut: Facts;
        attachment, attachment_mut: Attachment;
        frames, frames_mut: Frames;
        navigation, navigation_mut: Navigation;
        requests, requests_mut: AwaitedRequests;
        caused, caused_mut: Caused;
        effects, effects_mut: Effects;
        downloads, downloads_mut: Downloads;
        console, console_mut: ConsoleLog;
        network, network_mut: NetworkLog;
        choosers, choosers_mut: Choosers;
        tools, tools_mut: PageTools;
        pdfs, pdfs_mut: ReadPdfs;
        writes, writes_mut: Writes;
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Chrome's id. A saved tab has none.
    pub fn id(&self) -> Option<i32> {
        self.facts().id()
    }

    pub fn changed(&self) -> &Signal {
        &self.changed
    }

    /// Calls on one tab take turns. The tab's traffic goes to `log` for as long as this one lasts.
    pub async fn take_turn(self: &Rc<Self>, log: Option<Rc<TrafficLog>>) -> Turn {
        let lock = self.turn.clone().lock_owned().await;
        self.traffic.replace(log);
        Turn { tab: self.clone(), _lock: lock }
    }

    pub async fn lock_setup(&self) -> impl Drop {
        self.setup.lock().await
    }

    pub fn redact(&self, text: &Unredacted) -> String {
        self.redactor.borrow().masks_for(&self.self_and_opener()).redact(text)
    }

    pub fn remember_secret(&self, secret: &str) {
        self.redactor.borrow_mut().remember(secret, self.name());
    }

    /// Before the page is given it.
    pub fn remember_stored_secret(&self, secret: &Secret, value: &SecretValue) {
        self.redactor.borrow_mut().remember_stored(secret, value);
        self.facts_mut().add_secret(&secret.name);
    }

    /// Those of its own that can't be masked yet.
    pub fn unmasked_secrets(&self) -> Vec<String> {
        let mut names = self.redactor.borrow().unmasked();
        names.retain(|name| self.facts().secrets().contains(name));
        names
    }

    /// What the reader of this frame is to hide.
    pub fn stored_secrets_of_frame(&self, id: &str) -> Vec<String> {
        let frames = self.frames();
        frames
            .origin_of_frame(id)
            .map(|origin| self.redactor.borrow().stored().spellings_for(origin))
            .unwrap_or_default()
    }

    pub fn self_and_opener(&self) -> Vec<String> {
        [Some(self.name()), self.facts().opener()].into_iter().flatten().map(str::to_owned).collect()
    }

    /// The address by which it is judged who may use what a frame offers.
    pub fn address_of_frame(&self, id: &str) -> Option<Unredacted> {
        Some(self.address_of_origin(self.frames().origin_of_frame(id)?))
    }

    fn address_of_origin(&self, origin: &str) -> Unredacted {
        // A file's origin doesn't say which file it is.
        if origin.starts_with("file:") { self.navigation().url().clone() } else { Unredacted::new(origin) }
    }

    /// The tab has a new document. Agents are told its `address` unless the owner went there.
    pub fn start_logs_of_document(&self, address: Option<&Unredacted>) {
        let request_id = self.navigation().request_id().to_owned();
        self.network_mut().start_document(&request_id);
        let marker = address.map(|address| (address.clone(), self.redact(address)));
        self.console_mut().start_document(marker, self.chrome.now_ms());
    }

    pub fn activity(&self) -> Activity {
        let (navigation, attachment) = (self.navigation(), self.attachment());
        Activity {
            navigation: navigation.phase(),
            stage: navigation.stage(),
            commits: navigation.commits(),
            interrupted: self.effects().needs_attention() || attachment.is_closed() || !attachment.is_ready(),
            requests_ended: self.requests().ended(),
        }
    }

    /// What keeps the page from answering, if anything does.
    pub fn obstacle(&self) -> Option<Problem> {
        if self.attachment().is_closed() || self.id().is_none() {
            return Some(Problem::TabClosed { tab: self.name.clone() });
        }
        if self.facts().is_crashed() {
            return Some(Problem::Crashed);
        }
        self.effects().dialog().cloned().map(Problem::DialogOpen)
    }

    /// A gate has stopped something that the page set off. That fails the running action, or else the next reply tells.
    pub fn block(&self, problem: Problem, is_acting: bool) {
        if is_acting {
            self.effects_mut().block(problem);
        } else {
            self.add_notice(Notice::Blocked(problem));
        }
        self.changed.notify();
    }

    /// Leaves a line for the next reply about this tab.
    pub fn add_notice(&self, notice: Notice) {
        let mut notices = self.notices.borrow_mut();
        // A page can bring up any number of alerts, which must not crowd out a stopped write or a download.
        let is_alert = |notice: &Notice| matches!(notice, Notice::Alert { .. });
        let is_stop = |notice: &Notice| matches!(notice, Notice::Blocked(_));
        let is_alike = |other: &&Notice| is_alert(other) == is_alert(&notice) && is_stop(other) == is_stop(&notice);
        if notices.iter().filter(is_alike).count() < MAX_NOTICES && !notices.contains(&notice) {
            notices.push(notice);
        }
    }

    pub fn withdraw_notice(&self, notice: &Notice) {
        self.notices.borrow_mut().retain(|other| other != notice);
    }

    /// Whether something has happened that the next reply will tell of.
    pub fn has_effect_notices(&self) -> bool {
        self.has_notice(|notice| notice.is_effect() && *notice != Notice::ClickNotReported)
    }

    pub fn has_notice(&self, is_it: impl Fn(&Notice) -> bool) -> bool {
        self.notices.borrow().iter().any(is_it)
    }

    pub fn has_untold_download(&self) -> bool {
        self.has_notice(|notice| notice.download_asked_ms().is_some())
    }

    /// For a call that has no point without a write that was stopped between steps.
    pub fn take_stopped_write(&self) -> Option<Problem> {
        let is_it = |notice: &mut Notice| matches!(notice, Notice::Blocked(Problem::Write(_)));
        let Notice::Blocked(problem) = self.notices.borrow_mut().extract_if(.., is_it).next()? else { return None };
        Some(problem)
    }

    pub fn take_notices(&self) -> Vec<Notice> {
        self.notices.take()
    }

    pub fn seen_by(&self, agent: &str) -> RefMut<'_, Seen> {
        RefMut::map(self.seen.borrow_mut(), |seen| seen.of(agent))
    }

    pub fn forget_views(&self) {
        self.seen.borrow_mut().clear();
    }

    /// Drops what only held while the debugger was attached.
    pub fn forget_session(&self) {
        self.facts_mut().mark_detached();
        self.attachment_mut().end();
        self.frames.take();
        self.choosers.take();
        self.tools.take();
        self.navigation_mut().end_session();
        self.requests_mut().set_acting(false);
        self.network_mut().pause(self.chrome.now_ms());
        self.effects_mut().end_session();
        self.writes_mut().end_session();
        self.changed.notify();
    }

    /// Keeps the tab's name and address after its page is gone.
    pub fn forget_page(&self) {
        self.forget_session();
        self.facts_mut().lose_page();
        self.navigation.take();
        self.requests.take();
        self.effects.take();
        self.downloads.take();
        self.pdfs.take();
        self.network_mut().forget_requests();
        self.forget_views();
    }
}
