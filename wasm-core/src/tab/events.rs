//! Keeps a tab up to date with what its debugger reports. Text from the page is redacted here, as it arrives.

use std::rc::Rc;

use protocol::reply::Channel;
use protocol::shorten;

use super::{Tab, console_events, debugger, network_events, remote};
use crate::chrome::cdp::commands::{AcknowledgeFrame, CloseAlert, ResumeTarget};
use crate::chrome::cdp::events::*;
use crate::chrome::cdp::network::{EnableNetwork, Request, ResourceKind};
use crate::chrome::cdp::webmcp::EnableTools;
use crate::chrome::worker::{Picture, UndoActivation};
use crate::rules::redaction::Unredacted;
use crate::rules::requests;
use crate::rules::rest::Screencast;
use crate::rules::screening::PDF_VIEWER;
use crate::rules::settling::LoadStage;
use crate::rules::writes::may_change_something;
use crate::step::notice::Notice;
use crate::step::problem::{Dialog, DialogKind};
use crate::view::address::{have_one_origin, is_within_site, without_credentials, without_query};

const UNREADABLE_FRAMES_REQUEST: &str = "a request of a frame that you may not read";
const MAX_DIALOG_CHARS: usize = 500;

/// Where an event comes from, and who may know of it.
pub struct Source<'a> {
    /// Set for a frame in another process.
    pub session: Option<&'a str>,
    /// The owner has the tab, so agents must learn nothing of what goes on in it.
    pub is_owners: bool,
    /// Whether the tab's agent may read what a document at this address says.
    pub may_read: &'a dyn Fn(&Unredacted) -> bool,
}

/// What an event means beyond its tab.
pub enum News {
    RequestPaused(RequestPaused),
    /// In a tab that the owner isn't driving from the panel.
    LoginRequired(LoginRequired),
    Picture(Picture),
    Moved,
    DialogOpened,
    DialogClosed,
    ChooserOpened,
    CrashedOrRecovered,
}

pub fn handle(tab: &Rc<Tab>, source: &Source, event: CdpEvent) -> Option<News> {
    tab.note_traffic(Channel::CdpEvent, (&event).into());
    let news = apply(tab, source, event);
    tab.changed.notify();
    news
}

fn apply(tab: &Rc<Tab>, source: &Source, event: CdpEvent) -> Option<News> {
    use CdpEvent as E;
    let session = source.session;
    let is_main = |frame_id: &str| is_main_frame(tab, session, Some(frame_id));
    match event {
        E::Crashed(_) | E::Recovered(_) if session.is_some() => {}
        E::Crashed(_) | E::Recovered(_) => {
            tab.facts_mut().set_crashed(matches!(event, E::Crashed(_)));
            return Some(News::CrashedOrRecovered);
        }
        E::SessionAttached(SessionAttached { session_id, target_info }) if !target_info.is_frame() => {
            tab.fire_to(Some(&session_id), EnableNetwork::KEEPING_BODIES);
            tab.fire_to(Some(&session_id), ResumeTarget {});
        }
        E::SessionAttached(SessionAttached { session_id, target_info }) => {
            if target_info.url.real().starts_with(PDF_VIEWER) {
                tab.frames_mut().note_pdf_viewer(&session_id);
            }
            // One that is found as the debugger attaches has been there for a while.
            let began_ms = if tab.attachment().is_ready() { tab.chrome.now_ms() } else { 0 };
            tab.frames_mut().add_session(&session_id, began_ms);
            drop(debugger::set_up_session(tab, Some(&session_id)));
            tab.fire_to(Some(&session_id), ResumeTarget {});
        }
        E::SessionDetached(event) => tab.frames_mut().remove_session(&event.session_id),
        E::ContextCreated(event) => {
            tab.frames_mut().add_context(session, event.context, &tab.chrome.environment().origin);
        }
        E::ContextDestroyed(event) => tab.frames_mut().remove_context(&event.execution_context_unique_id),
        E::ContextsCleared(_) => tab.frames_mut().clear_contexts(session),
        E::FrameDetached(event) if event.reason == DetachReason::Swap => {}
        E::FrameDetached(event) => {
            tab.frames_mut().remove_frame(&event.frame_id);
            tab.tools_mut().remove_of_frame(&event.frame_id);
        }
        E::ToolsAdded(event) => event.tools.into_iter().for_each(|tool| tab.tools_mut().add(tool)),
        E::ToolsRemoved(event) => event.tools.iter().for_each(|tool| tab.tools_mut().remove(tool)),

        E::NavigationRequested(event) if is_main(&event.frame_id) => tab.navigation_mut().requested(&event),
        E::NavigationRequested(event) => tab.frames_mut().note_request(&event),
        E::NavigationStarted(event) => {
            tab.frames_mut().note_start(&event);
            // Chrome tells of one that is under way as soon as the debugger listens.
            if session.is_none() && !tab.attachment().is_ready() {
                tab.navigation_mut().started_before_session(&event.frame_id);
            }
            if is_main(&event.frame_id) {
                tab.navigation_mut().started(&event);
            }
        }
        E::Navigated(event) if is_main(&event.frame.id) => {
            tab.tools_mut().clear();
            if event.kind == CommitKind::BackForwardCacheRestore {
                // Its scripts don't register them again.
                tab.fire(EnableTools {});
            }
            tab.navigation_mut().committed(event);
            let address = tab.navigation().url().clone();
            tab.start_logs_of_document(Some(&address).filter(|_| !source.is_owners));
            tab.attachment_mut().set_hung(false);
            tab.frames_mut().start_document();
            tab.requests_mut().start_document();
            tab.caused_mut().start_document();
            tab.writes_mut().start_document();
            tab.downloads_mut().start_document();
            return Some(News::Moved);
        }
        E::NavigatedWithinDocument(event) if is_main(&event.frame_id) => {
            tab.navigation_mut().moved_to(event.url);
            return Some(News::Moved);
        }
        E::Parsed(_) if session.is_none() => tab.navigation_mut().reached(LoadStage::Parsed),
        E::Loaded(_) if session.is_none() => tab.navigation_mut().reached(LoadStage::Loaded),
        E::StoppedLoading(event) if is_main(&event.frame_id) => tab.navigation_mut().stopped_loading(),
        // Of another frame.
        E::Navigated(event) => tab.tools_mut().remove_of_frame(&event.frame.id),
        E::NavigatedWithinDocument(_) => {}
        E::Parsed(_) | E::Loaded(_) | E::StoppedLoading(_) => {}

        E::RequestPaused(event) => return Some(News::RequestPaused(event)),
        E::DialogOpening(event) => return open_dialog(tab, source, event),
        E::DialogClosed(event) => {
            let closed = tab.effects_mut().close_dialog();
            if closed.is_some_and(|dialog| dialog.kind == DialogKind::BeforeUnload) && !event.accepted {
                tab.navigation_mut().give_up();
            }
            return Some(News::DialogClosed);
        }
        E::WindowOpening(_) => tab.effects_mut().expect_popup(),
        E::LoginRequired(event) if !tab.choosers().is_relaying() => return Some(News::LoginRequired(event)),
        E::LoginRequired(event) => {
            remote::open_for_login(tab, session, event);
            return Some(News::ChooserOpened);
        }
        E::FileChooserOpened(event) if tab.choosers().is_relaying() => {
            remote::open_for_files(tab, event);
            return Some(News::ChooserOpened);
        }
        E::FileChooserOpened(event) => tab.effects_mut().open_chooser(event),
        E::DragIntercepted(event) => tab.effects_mut().intercept_drag(event.data),
        E::ScreencastFrame(event) => return take_frame(tab, session, event),

        // The rest is for agents alone.
        _ if source.is_owners => {}
        E::RequestBegan(event) => begin_request(tab, source, event),
        E::RawRequest(event) => tab.network_mut().add_raw_request(event),
        E::RawResponse(event) => {
            if tab.navigation().is_request_for_page(&event.request_id) {
                expect_prompt(tab, &event);
            }
            tab.network_mut().add_raw_response(event);
        }
        E::ResponseReceived(event) => receive_response(tab, session, event),
        E::RequestFinished(event) => {
            tab.requests_mut().end(&event.request_id);
            network_events::finish(tab, &event);
        }
        E::RequestFailed(event) => {
            tab.requests_mut().end(&event.request_id);
            let error = network_events::fail(tab, &event);
            tab.writes_mut().note_end(&event.request_id, None);
            if let Some(error) = error {
                set_result(tab, &event.request_id, Err(error));
            }
            if session.is_none() {
                tab.navigation_mut().request_failed(&event);
            }
        }
        E::SocketCreated(event) => network_events::create_socket(tab, session, &address_in(tab, source), event),
        E::SocketOpening(SocketOpening { request_id, request }) => {
            tab.network_mut().add_raw_request(RawRequest { request_id, headers: request.headers });
        }
        E::SocketOpened(event) => network_events::open_socket(tab, event),
        E::SocketSent(event) => network_events::add_message(tab, &event.request_id, true, event.response.into_bytes()),
        E::SocketReceived(event) => {
            network_events::add_message(tab, &event.request_id, false, event.response.into_bytes())
        }
        E::SocketFailed(event) => network_events::close_socket(tab, &event.request_id, Some(&event.error_message)),
        E::SocketClosed(event) => network_events::close_socket(tab, &event.request_id, None),
        E::StreamReceived(StreamReceived { request_id, event_name, data }) => {
            network_events::add_message(tab, &request_id, false, format!("{event_name} {data}").into_bytes());
        }
        E::DownloadBegan(event) => {
            let name = tab.redact(&event.suggested_filename);
            tab.downloads_mut().begin(event.url, name, tab.chrome.now_ms());
            if is_main(&event.frame_id) {
                tab.navigation_mut().stopped_loading();
            }
        }
        E::ConsoleCalled(event) => {
            console_events::add_call(tab, session, address_of(tab, session, event.execution_context_id)?, event);
        }
        E::ExceptionThrown(ExceptionThrown { exception_details: details, timestamp }) => {
            let address = address_of(tab, session, details.execution_context_id?)?;
            if (source.may_read)(&address) {
                let error = tab.redact(&details.describe());
                let first_line = error.lines().next().unwrap_or_default();
                tab.caused_mut().add_error(shorten(first_line.trim_start_matches("Uncaught "), MAX_DIALOG_CHARS));
            }
            console_events::add_exception(tab, session, address, details, timestamp);
        }
        E::BrowserLogged(event) => console_events::add_browsers(tab, session, address_in(tab, source), event.entry),
        E::ToolResponded(event) => tab.tools_mut().add_answer(event),
        E::ScriptListed(event) => console_events::note_script(tab, event),
    }
    None
}

/// An event of the tab's own session that names no frame is the main frame's.
fn is_main_frame(tab: &Tab, session: Option<&str>, frame_id: Option<&str>) -> bool {
    session.is_none() && frame_id.is_none_or(|id| id == tab.frames().main_id())
}

fn open_dialog(tab: &Tab, source: &Source, event: DialogOpening) -> Option<News> {
    let mut message = String::new();
    if source.is_owners || (source.may_read)(&event.url) {
        message = shorten(&tab.redact(&event.message), MAX_DIALOG_CHARS);
    }
    if !source.is_owners {
        if let Some(close) = CloseAlert::of(&event) {
            tab.add_notice(Notice::Alert { message });
            tab.fire_to(source.session, close);
            return None;
        }
        if event.kind == DialogKind::BeforeUnload {
            tab.fire_worker(|tab_id| UndoActivation { tab_id });
        }
    }
    tab.effects_mut().open_dialog(Dialog { kind: event.kind, message }, event.default_prompt.unwrap_or_default());
    Some(News::DialogOpened)
}

fn take_frame(tab: &Tab, session: Option<&str>, event: ScreencastFrame) -> Option<News> {
    // Frames of the tiny screencast are never acknowledged, so Chrome encodes no more of them.
    if matches!(tab.attachment().screencast(), Screencast::Off | Screencast::Tiny) {
        return None;
    }
    tab.fire_to(session, AcknowledgeFrame { session_id: event.session_id });
    let FrameMetadata { device_width: width, device_height: height } = event.metadata;
    Some(News::Picture(Picture { jpeg: event.data, width, height }))
}

fn begin_request(tab: &Tab, source: &Source, event: RequestBegan) {
    let unknown = ResourceKind::default();
    let kind = event.kind.as_ref().unwrap_or(&unknown);
    let is_page = kind.is_document() && is_main_frame(tab, source.session, event.frame_id.as_deref());
    if is_page {
        tab.navigation_mut().request_began(&event);
    }
    let Request { url, method, .. } = &event.request;
    if url.real().starts_with("data:") || url.real().starts_with("chrome") {
        return;
    }
    if may_change_something(method) && event.is_unprompted() {
        tab.writes_mut().note_unprompted(&event.request_id);
    }
    if let Some(redirect) = &event.redirect_response {
        set_result(tab, &event.request_id, Ok(redirect.status));
    }
    let label = format!("{method} {}", without_credentials(&tab.redact(url)));
    let may_read = is_page || (source.may_read)(&event.document_url);
    if kind.is_worth_waiting_for() && !event.loader_id.is_empty() {
        let shown = if may_read { &label } else { UNREADABLE_FRAMES_REQUEST };
        let request =
            requests::Request { id: &event.request_id, label: shown, is_get: method == "GET", origin: event.origin() };
        tab.requests_mut().begin(&request, tab.chrome.now_ms());
    }
    let is_caused_beacon = kind.is_beacon() && !matches!(event.origin(), requests::Origin::BackgroundTimer);
    // How a page's own load went is told otherwise.
    let is_caused = is_caused_beacon || (tab.requests().is_awaited(&event.request_id) && !(is_page && method == "GET"));
    if (is_caused || method != "GET") && (source.may_read)(&event.document_url) {
        let is_near = have_one_origin(url.real(), tab.navigation().url().real());
        let label = format!("{method} {}", without_query(&tab.redact(url), is_near));
        if is_caused {
            let is_for_site = !kind.is_beacon() && is_within_site(url.real(), tab.navigation().url().real());
            tab.caused_mut().add_request(&event.request_id, label, method, is_for_site);
        } else if is_near {
            tab.caused_mut().add_own_request(&event.request_id, label, method);
        }
    }
    network_events::begin(tab, source.session, event, label);
}

fn set_result(tab: &Tab, request_id: &str, result: Result<u32, String>) {
    tab.writes_mut().note_end(request_id, result.clone().ok());
    let late = tab.caused_mut().set_result(request_id, result);
    late.into_iter().for_each(|notice| tab.add_notice(notice));
}

fn receive_response(tab: &Rc<Tab>, session: Option<&str>, event: ResponseReceived) {
    set_result(tab, &event.request_id, Ok(event.response.status));
    // A stream has no end to wait for; a document goes on in its own frame's session.
    if event.response.mime_type == "text/event-stream" || event.kind.is_document() {
        tab.requests_mut().end(&event.request_id);
    }
    if event.kind.is_document() && is_main_frame(tab, session, event.frame_id.as_deref()) {
        tab.navigation_mut().response_received(event.response.status);
    }
    network_events::respond(tab, &event.request_id, event.kind, event.response);
}

/// Chrome says nothing of its own prompts, but these answers bring one up.
fn expect_prompt(tab: &Tab, response: &RawResponse) {
    if response.asks_for_login() {
        tab.navigation_mut().note_challenge();
    } else if response.leads_to_other_app() {
        tab.effects_mut().set_has_prompt(true);
        tab.add_notice(Notice::SentToOtherApp);
    }
}

/// The address by which it is judged who may read what a script's context says.
fn address_of(tab: &Tab, session: Option<&str>, context: i64) -> Option<Unredacted> {
    Some(tab.address_of_origin(tab.frames().origin_of(session, context)?))
}

/// The same for what any of a session's pages may have caused: one that the agent may not read, if there is one.
fn address_in(tab: &Tab, source: &Source) -> Unredacted {
    let origins = tab.frames().origins_in(source.session);
    let addresses = origins.iter().map(|origin| tab.address_of_origin(origin));
    addresses.min_by_key(|address| (source.may_read)(address)).unwrap_or_default()
}
