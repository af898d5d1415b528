//! Where a tab's main frame is, and where it is going.

use crate::chrome::cdp::events::{
    CommitKind, Disposition, Navigated, NavigationKind, NavigationReason, NavigationRequested, NavigationStarted,
    RequestBegan, RequestFailed,
};
use crate::rules::redaction::Unredacted;
use crate::rules::screening::Initiator;
use crate::rules::settling::{Load, LoadStage, NavigationPhase};

const TRAVERSAL_MS: u64 = 10_000;

#[derive(Default)]
pub struct Navigation {
    url: Unredacted,
    /// Counts the tab's documents.
    commits: u64,
    /// That count, when the garbage of the earlier ones was last collected.
    collected_commits: u64,
    stage: LoadStage,
    /// Whether the present document is the answer to a POST, if its request was seen.
    posted: Option<bool>,

    phase: NavigationPhase,
    /// Who asked for the navigation under way. It may outlast the call that did.
    initiator: Initiator,
    /// Its request was aborted, though Chrome may not have told of its end yet.
    aborted: bool,
    /// The frames whose navigations were told of before the main frame was known.
    early_frames: Vec<String>,
    /// It began before the debugger was there, which therefore sees none of its redirects.
    is_unscreened: bool,
    /// An agent's `open` or `history` is at work.
    by_agent: bool,
    /// When a script last asked to go back or forward.
    traversal_asked_ms: Option<u64>,

    /// The request for the newest document.
    request_id: String,
    is_posting: Option<bool>,
    status: Option<u32>,
    error: Option<String>,
    wants_login: bool,
}

impl Navigation {
    pub fn url(&self) -> &Unredacted {
        &self.url
    }

    pub fn commits(&self) -> u64 {
        self.commits
    }

    pub(super) fn uncollected_documents(&self) -> u64 {
        self.commits - self.collected_commits
    }

    /// Gives how many documents it is for.
    pub(super) fn begin_collection(&mut self) -> u64 {
        self.commits - std::mem::replace(&mut self.collected_commits, self.commits)
    }

    pub(super) fn leave_uncollected(&mut self, documents: u64) {
        self.collected_commits = self.collected_commits.saturating_sub(documents);
    }

    /// Of the request for the newest document that the debugger has seen.
    pub fn request_id(&self) -> &str {
        &self.request_id
    }

    pub fn stage(&self) -> LoadStage {
        self.stage
    }

    pub fn phase(&self) -> NavigationPhase {
        self.phase
    }

    pub fn was_posted(&self) -> bool {
        self.posted == Some(true)
    }

    pub fn may_have_been_posted(&self) -> bool {
        self.posted != Some(false)
    }

    /// The tab has a new document, which the debugger was not there to see.
    pub fn commit_unseen(&mut self) {
        (self.posted, self.wants_login) = (None, false);
        self.request_id.clear();
    }

    pub fn is_by_agent(&self) -> bool {
        self.by_agent
    }

    pub fn is_unscreened(&self) -> bool {
        self.is_unscreened
    }

    pub fn initiator(&self) -> Initiator {
        self.initiator
    }

    /// Whether Chrome is at work on one, or has been told to by an agent.
    pub fn is_under_way(&self) -> bool {
        match self.phase {
            NavigationPhase::None => false,
            NavigationPhase::Requested => self.initiator == Initiator::Agent,
            NavigationPhase::Started => !self.aborted,
        }
    }

    pub fn load(&self) -> Load {
        Load::of(self.status, self.error.as_deref())
    }

    pub fn wants_login(&self) -> bool {
        self.wants_login
    }

    /// Says whether the page is a server's request for a login, once.
    pub fn take_wants_login(&mut self) -> bool {
        std::mem::take(&mut self.wants_login)
    }

    pub fn begin_by_agent(&mut self) {
        self.by_agent = true;
        self.initiator = Initiator::Agent;
        self.expect();
    }

    pub fn end_by_agent(&mut self) {
        self.by_agent = false;
    }

    pub fn note_scripts_traversal(&mut self, now_ms: u64) {
        self.traversal_asked_ms = Some(now_ms);
    }

    /// Whether an agent or a script has asked for the step in history that has just been made.
    pub fn excuse_traversal(&mut self, now_ms: u64) -> bool {
        self.traversal_asked_ms.take().is_some_and(|asked_ms| now_ms < asked_ms + TRAVERSAL_MS) || self.by_agent
    }

    /// A navigation is about to start.
    pub fn expect(&mut self) {
        self.phase = NavigationPhase::Requested;
    }

    /// The navigation that was expected is not coming.
    pub fn give_up(&mut self) {
        self.phase = NavigationPhase::None;
        if self.initiator == Initiator::Agent {
            self.initiator = Initiator::Unknown;
        }
    }

    pub fn note_aborted(&mut self) {
        self.aborted = true;
    }

    pub(super) fn begin_session(&mut self, main_frame: &str, url: Unredacted) {
        self.url = url;
        self.is_unscreened = std::mem::take(&mut self.early_frames).iter().any(|frame| frame == main_frame);
    }

    pub(super) fn started_before_session(&mut self, frame_id: &str) {
        self.early_frames.push(frame_id.to_owned());
    }

    pub(super) fn end_session(&mut self) {
        let Self { commits, collected_commits, posted, wants_login, .. } = *self;
        *self = Self { commits, collected_commits, posted, wants_login, error: self.error.take(), ..Self::default() };
    }

    pub(super) fn requested(&mut self, event: &NavigationRequested) {
        if event.disposition != Disposition::CurrentTab {
            return;
        }
        self.initiator = match event.reason {
            NavigationReason::FormSubmissionGet | NavigationReason::FormSubmissionPost => Initiator::Form,
            NavigationReason::Other => Initiator::Page,
        };
        if self.phase == NavigationPhase::None {
            self.expect();
        }
    }

    pub(super) fn started(&mut self, event: &NavigationStarted) {
        (self.phase, self.aborted) = (NavigationPhase::Started, false);
        // A script's `history.back()` or `reload()` is announced by nothing else.
        if event.navigation_type != NavigationKind::DifferentDocument && self.initiator == Initiator::Unknown {
            self.initiator = Initiator::Page;
        }
    }

    pub(super) fn request_began(&mut self, event: &RequestBegan) {
        self.request_id.clone_from(&event.request_id);
        self.is_posting = Some(event.request.method == "POST");
        (self.status, self.wants_login) = (None, false);
    }

    pub(super) fn note_challenge(&mut self) {
        self.wants_login = true;
    }

    pub fn is_request_for_page(&self, request_id: &str) -> bool {
        request_id == self.request_id
    }

    pub(super) fn response_received(&mut self, status: u32) {
        self.status = Some(status);
    }

    pub(super) fn request_failed(&mut self, event: &RequestFailed) {
        if event.request_id == self.request_id && event.canceled != Some(true) {
            self.error = Some(event.error_text.clone());
        }
    }

    pub(super) fn committed(&mut self, Navigated { frame, kind }: Navigated) {
        if frame.unreachable_url.is_none() {
            self.error = None;
        }
        let url = frame.unreachable_url.unwrap_or(frame.url);
        self.moved_to(Unredacted::new(format!("{}{}", url.real(), frame.url_fragment.unwrap_or_default().real())));
        self.stage = if kind == CommitKind::BackForwardCacheRestore { LoadStage::Loaded } else { LoadStage::Committed };
        self.commits += 1;
        self.is_unscreened = false;
        self.posted = self.is_posting.take();
    }

    pub(super) fn moved_to(&mut self, url: Unredacted) {
        self.url = url;
        self.end();
    }

    pub(super) fn reached(&mut self, stage: LoadStage) {
        self.stage = stage;
    }

    /// Also how a navigation ends that brings no document, such as one to a download.
    pub(super) fn stopped_loading(&mut self) {
        if self.phase == NavigationPhase::Started {
            self.end();
        }
        (self.stage, self.is_unscreened) = (LoadStage::Loaded, false);
    }

    fn end(&mut self) {
        self.phase = NavigationPhase::None;
        self.initiator = Initiator::Unknown;
    }
}
