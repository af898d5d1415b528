//! A model of Chrome's tabs, documents and navigations. It enforces nothing that the core hasn't asked for, and
//! tells all that happens as a [`Change`], for the core's events and for the checkers alike.

use std::collections::{BTreeMap, BTreeSet};

use crate::web::{self, Control, Mark};

pub type TabId = i32;
pub type DocumentId = u64;
pub type RequestId = u64;

#[derive(Clone, Debug, Default)]
pub struct Document {
    pub id: DocumentId,
    pub address: String,
    /// Chrome's own page, shown in place of the one at `address`.
    pub is_error_page: bool,
    /// What its one form holds.
    pub form_text: String,
    pub is_text_selected: bool,
    /// The controls that the reader has found here. Any other ref is stale.
    pub refs: BTreeSet<Mark>,
}

impl Document {
    /// The site whose content this is.
    pub fn host(&self) -> Option<&str> {
        if self.is_error_page { None } else { web::host_of(&self.address) }
    }

    pub fn words(&self) -> String {
        self.host().map(web::words_of).unwrap_or_default()
    }
}

/// What set a navigation off.
#[derive(Clone, Debug)]
pub enum Cause {
    /// The extension. There is no mark if it is bringing back a saved tab.
    Extension(Option<Mark>),
    Link(Mark),
    Form {
        control: Mark,
        document: DocumentId,
        text: String,
        by_script: bool,
    },
    /// The page itself, or the owner's use of it.
    Page,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub id: RequestId,
    /// The id of the navigation's first request.
    pub navigation: RequestId,
    pub address: String,
    pub cause: Cause,
    /// The page that the tab was at.
    pub referrer: String,
    pub redirected_from: Option<(RequestId, String)>,
}

impl Request {
    pub fn is_submission(&self) -> bool {
        matches!(self.cause, Cause::Form { .. }) && self.redirected_from.is_none()
    }
}

/// A script's POST.
#[derive(Clone, Debug)]
pub struct Fetch {
    pub id: RequestId,
    pub address: String,
    pub control: Mark,
    pub text: String,
    /// The page that made it.
    pub referrer: String,
}

/// How a request got past the debugger.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passage {
    Continued,
    /// Interception was off.
    Unscreened,
    /// It was paused when interception ended, and Chrome then lets it go.
    Abandoned,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    MouseDown,
    KeyDown {
        text: String,
    },
    Enter,
    SelectAll,
    InsertText {
        text: String,
    },
    Secret,
    /// A move or a release, which no page here reacts to.
    OtherMouse,
    /// A release or a modifier, likewise.
    OtherKey,
}

#[derive(Clone, Debug)]
pub enum Change {
    /// `host` is the site that took it, if any did.
    Input {
        input: Input,
        mark: Mark,
        host: Option<String>,
    },
    FormEdited {
        text: String,
        by_page: bool,
    },
    Read,
    /// The debugger is told of the document's JavaScript worlds.
    WorldsReported(Document),
    RequestMade(Request),
    RequestPaused(Request),
    /// It has left for its site.
    RequestSent(Request, Passage),
    /// The debugger has failed it.
    RequestRefused(Request),
    RequestBlockedByRule(Request),
    RequestCancelled(Request),
    ResponseReceived(Request),
    FetchMade(Fetch),
    FetchPaused(Fetch),
    /// It has left for its site, which answers at once.
    FetchSent(Fetch),
    FetchRefused(Fetch),
    Committed(Document),
    Loaded,
    StoppedLoading,
    Closed,
}

pub struct NetworkRule {
    pub tabs: Vec<TabId>,
    pub blocks: Blocked,
}

pub enum Blocked {
    PagesOf(Vec<String>),
    PagesOutside(Vec<String>),
    Fetches,
}

#[derive(Default)]
pub struct Tab {
    pub document: Document,
    pub is_attached: bool,
    /// A new document drops input until it has been drawn.
    pub drawn_ms: u64,
    /// The control that was last given the focus.
    pub focus: Mark,
    reports_worlds: bool,
    intercepts: bool,
    intercepts_fetches: bool,
    paused_fetches: Vec<Fetch>,
    request: Option<Request>,
    is_paused: bool,
}

impl Tab {
    pub fn pending_address(&self) -> Option<&str> {
        Some(&self.request.as_ref()?.address)
    }
}

#[derive(Default)]
pub struct Chrome {
    pub tabs: BTreeMap<TabId, Tab>,
    pub controls: BTreeMap<Mark, Control>,
    pub rules: Vec<NetworkRule>,
    changes: Vec<(TabId, Change)>,
    last_id: u64,
}

impl Chrome {
    pub fn take_changes(&mut self) -> Vec<(TabId, Change)> {
        std::mem::take(&mut self.changes)
    }

    pub fn tab(&mut self, tab_id: TabId) -> &mut Tab {
        self.tabs.get_mut(&tab_id).expect("the tab is open")
    }

    fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    fn note(&mut self, tab_id: TabId, change: Change) {
        self.changes.push((tab_id, change));
    }

    pub fn open_tab(&mut self) -> TabId {
        let id = self.new_id();
        let document = Document { id, address: web::BLANK.into(), ..Document::default() };
        self.tabs.insert(id as TabId, Tab { document, ..Tab::default() });
        id as TabId
    }

    pub fn close_tab(&mut self, tab_id: TabId) {
        if self.tabs.remove(&tab_id).is_some() {
            self.note(tab_id, Change::Closed);
        }
    }

    pub fn detach(&mut self, tab_id: TabId) {
        self.tab(tab_id).is_attached = false;
        self.report_worlds(tab_id, false);
        self.intercept(tab_id, false, false);
    }

    pub fn report_worlds(&mut self, tab_id: TabId, on: bool) {
        let tab = self.tab(tab_id);
        let was_on = std::mem::replace(&mut tab.reports_worlds, on);
        if on && !was_on {
            let document = tab.document.clone();
            self.note(tab_id, Change::WorldsReported(document));
        }
    }

    pub fn intercept(&mut self, tab_id: TabId, on: bool, fetches_too: bool) {
        let tab = self.tab(tab_id);
        (tab.intercepts, tab.intercepts_fetches) = (on, fetches_too);
        if on {
            return;
        }
        if tab.is_paused {
            self.send_request(tab_id, Passage::Abandoned);
        }
        for fetch in std::mem::take(&mut self.tab(tab_id).paused_fetches) {
            self.note(tab_id, Change::FetchSent(fetch));
        }
    }

    pub fn note_read(&mut self, tab_id: TabId) {
        self.note(tab_id, Change::Read);
    }

    pub fn take_input(&mut self, tab_id: TabId, input: Input, mark: Mark, now_ms: u64) {
        let tab = self.tab(tab_id);
        if now_ms <= tab.drawn_ms {
            self.note(tab_id, Change::Input { input, mark, host: None });
            return;
        }
        let host = tab.document.host().map(str::to_owned);
        let hits_control = tab.document.refs.contains(&mark);
        self.note(tab_id, Change::Input { input: input.clone(), mark, host });
        if hits_control {
            self.use_control(tab_id, input, mark);
        }
    }

    fn use_control(&mut self, tab_id: TabId, input: Input, mark: Mark) {
        match (input, self.controls[&mark].clone()) {
            (Input::MouseDown, Control::Link { address }) => self.navigate(tab_id, &address, Cause::Link(mark)),
            (Input::MouseDown, Control::SubmitButton { action }) => self.submit(tab_id, &action, mark, false),
            (Input::MouseDown, Control::ScriptedButton { action }) => self.submit(tab_id, &action, mark, true),
            (Input::MouseDown, Control::FetchButton { action }) => self.fetch(tab_id, action, mark),
            (Input::Enter, Control::Field { action, .. }) => self.submit(tab_id, &action, mark, false),
            (Input::SelectAll, Control::Field { .. }) => self.tab(tab_id).document.is_text_selected = true,
            (Input::Secret, Control::Field { .. }) => self.edit(tab_id, web::SECRET_VALUE, false),
            (Input::KeyDown { text } | Input::InsertText { text }, Control::Field { .. }) => {
                self.edit(tab_id, &text, false)
            }
            _ => {}
        }
    }

    /// Adds to the document's form, in place of what is selected.
    pub fn edit(&mut self, tab_id: TabId, text: &str, by_page: bool) {
        let document = &mut self.tab(tab_id).document;
        if document.is_text_selected {
            document.form_text.clear();
            document.is_text_selected = false;
        }
        document.form_text.push_str(text);
        let text = document.form_text.clone();
        self.note(tab_id, Change::FormEdited { text, by_page });
    }

    fn submit(&mut self, tab_id: TabId, action: &str, control: Mark, by_script: bool) {
        let document = &self.tab(tab_id).document;
        let cause = Cause::Form { control, document: document.id, text: document.form_text.clone(), by_script };
        self.navigate(tab_id, action, cause);
    }

    fn fetch(&mut self, tab_id: TabId, address: String, control: Mark) {
        let id = self.new_id();
        let Document { form_text: text, address: referrer, .. } = self.tab(tab_id).document.clone();
        let fetch = Fetch { id, address, control, text, referrer };
        self.note(tab_id, Change::FetchMade(fetch.clone()));
        if self.rules.iter().any(|rule| rule.tabs.contains(&tab_id) && matches!(rule.blocks, Blocked::Fetches)) {
            self.note(tab_id, Change::FetchRefused(fetch));
        } else if self.tab(tab_id).intercepts_fetches {
            self.tab(tab_id).paused_fetches.push(fetch.clone());
            self.note(tab_id, Change::FetchPaused(fetch));
        } else {
            self.note(tab_id, Change::FetchSent(fetch));
        }
    }

    /// Says whether it was a fetch that is paused.
    pub fn end_paused_fetch(&mut self, tab_id: TabId, id: RequestId, ending: fn(Fetch) -> Change) -> bool {
        let fetch = self.tab(tab_id).paused_fetches.extract_if(.., |fetch| fetch.id == id).next();
        fetch.map(|fetch| self.note(tab_id, ending(fetch))).is_some()
    }

    pub fn navigate(&mut self, tab_id: TabId, address: &str, cause: Cause) {
        if let Some(replaced) = self.end_request(tab_id) {
            self.note(tab_id, Change::RequestCancelled(replaced));
        }
        if address == web::BLANK {
            self.commit(tab_id, address, false);
            return;
        }
        let id = self.new_id();
        let referrer = self.tab(tab_id).document.address.clone();
        let request = Request { id, navigation: id, address: address.into(), cause, referrer, redirected_from: None };
        self.make_request(tab_id, request);
    }

    /// Network rules come before the debugger.
    fn make_request(&mut self, tab_id: TabId, request: Request) {
        self.note(tab_id, Change::RequestMade(request.clone()));
        if self.is_blocked_by_rule(tab_id, &request.address) {
            self.note(tab_id, Change::RequestBlockedByRule(request.clone()));
            self.commit(tab_id, &request.address, true);
            return;
        }
        let tab = self.tab(tab_id);
        tab.request = Some(request.clone());
        if tab.intercepts {
            tab.is_paused = true;
            self.note(tab_id, Change::RequestPaused(request));
        } else {
            self.send_request(tab_id, Passage::Unscreened);
        }
    }

    fn is_blocked_by_rule(&self, tab_id: TabId, address: &str) -> bool {
        let Some(host) = web::host_of(address) else { return false };
        let mut rules = self.rules.iter().filter(|rule| rule.tabs.contains(&tab_id));
        let is_among = |hosts: &[String]| hosts.iter().any(|listed| web::covers(listed, host));
        rules.any(|rule| match &rule.blocks {
            Blocked::PagesOf(hosts) => is_among(hosts),
            Blocked::PagesOutside(hosts) => !is_among(hosts),
            Blocked::Fetches => false,
        })
    }

    fn send_request(&mut self, tab_id: TabId, passage: Passage) {
        let tab = self.tab(tab_id);
        tab.is_paused = false;
        let request = tab.request.clone().expect("a request is under way");
        self.note(tab_id, Change::RequestSent(request, passage));
    }

    fn end_request(&mut self, tab_id: TabId) -> Option<Request> {
        let tab = self.tab(tab_id);
        tab.is_paused = false;
        tab.request.take()
    }

    fn is_under_way(&self, tab_id: TabId, request_id: RequestId) -> bool {
        let Some(tab) = self.tabs.get(&tab_id) else { return false };
        tab.request.as_ref().is_some_and(|request| request.id == request_id)
    }

    pub fn is_paused(&self, tab_id: TabId, request_id: RequestId) -> bool {
        self.is_under_way(tab_id, request_id) && self.tabs[&tab_id].is_paused
    }

    pub fn continue_paused(&mut self, tab_id: TabId) {
        self.send_request(tab_id, Passage::Continued);
    }

    pub fn refuse_paused(&mut self, tab_id: TabId) {
        let request = self.end_request(tab_id).expect("a request is paused");
        self.note(tab_id, Change::RequestRefused(request));
        self.note(tab_id, Change::StoppedLoading);
    }

    pub fn stop_loading(&mut self, tab_id: TabId) {
        if let Some(request) = self.end_request(tab_id) {
            self.note(tab_id, Change::RequestCancelled(request));
            self.note(tab_id, Change::StoppedLoading);
        }
    }

    pub fn receive_response(&mut self, tab_id: TabId, request_id: RequestId) {
        if !self.is_under_way(tab_id, request_id) {
            return;
        }
        let request = self.end_request(tab_id).expect("a request is under way");
        if let Some(address) = web::redirect_target(&request.address) {
            let redirected_from = Some((request.id, request.address.clone()));
            let id = self.new_id();
            self.make_request(tab_id, Request { id, address, redirected_from, ..request });
        } else if web::has_content(&request.address) {
            self.note(tab_id, Change::ResponseReceived(request.clone()));
            self.commit(tab_id, &request.address, false);
        } else {
            self.note(tab_id, Change::RequestCancelled(request));
            self.note(tab_id, Change::StoppedLoading);
        }
    }

    fn commit(&mut self, tab_id: TabId, address: &str, is_error_page: bool) {
        let document = Document { id: self.new_id(), address: address.into(), is_error_page, ..Document::default() };
        self.tab(tab_id).document = document.clone();
        self.tab(tab_id).paused_fetches.clear();
        self.note(tab_id, Change::Committed(document.clone()));
        if self.tab(tab_id).reports_worlds {
            self.note(tab_id, Change::WorldsReported(document));
        }
        self.note(tab_id, Change::Loaded);
        self.note(tab_id, Change::StoppedLoading);
    }
}
