//! Records a tab's requests, and copies the bodies that are likely to be asked for: Chrome forgets them as soon as the
//! page is left or the tab rests.

use std::rc::Rc;

use protocol::shorten;

use super::Tab;
use super::logged_request::{Body, End, LoggedRequest, SocketMessage, bounded};
use super::network::{MAX_KEPT_BODY_BYTES, NetworkLog};
use crate::chrome::cdp::events::*;
use crate::chrome::cdp::network::{GetBodySoFar, GetRequestBody, GetResponseBody, ResourceKind, Response};
use crate::rules::redaction::Unredacted;
use crate::view::address::without_credentials;
use crate::view::credentials::mask_text;
use crate::view::request::{Supplier, Timing};

const MAX_MESSAGE_CHARS: usize = 4000;
const BODY_MS: u64 = 3000;
/// A refusal that the page has not read by then, it never will. Chrome then reports no end of it.
const UNREAD_MS: u64 = 200;

/// `label` is its method and address, fit to show.
pub(super) fn begin(tab: &Tab, session: Option<&str>, event: RequestBegan, label: String) {
    if event.redirect_response.is_some() && event.redirect_has_raw_headers == Some(false) {
        tab.network_mut().expect_no_raw_headers(&event.request_id);
    }
    if let Some(redirect) = event.redirect_response
        && let Some(hop) = note_response(&mut tab.network_mut(), &event.request_id, redirect)
    {
        hop.response_body = Body::None;
        end(hop, End::Finished, event.timestamp);
    }
    let request_body = match event.request.post_data {
        Some(text) if text.real().len() <= MAX_KEPT_BODY_BYTES => Body::Text(text),
        _ if event.request.has_post_data == Some(true) => Body::NotCopied,
        _ => Body::None,
    };
    tab.network_mut().add(LoggedRequest {
        kind: event.kind.unwrap_or_default(),
        began_s: event.timestamp,
        request_headers: bounded(event.request.headers),
        request_body,
        is_post: event.request.method == "POST",
        ..new_request(tab, session, event.request_id, &event.document_url, &event.request.url, label)
    });
}

fn new_request(
    tab: &Tab,
    session: Option<&str>,
    id: String,
    source: &Unredacted,
    url: &Unredacted,
    label: String,
) -> LoggedRequest {
    LoggedRequest {
        id,
        session: session.map(str::to_owned),
        source: LoggedRequest::kept_part_of(source),
        url: LoggedRequest::kept_part_of(url),
        label,
        is_post: false,
        timing: Timing { began_ms: tab.chrome.now_ms(), ..Timing::default() },
        ..LoggedRequest::default()
    }
}

pub(super) fn respond(tab: &Rc<Tab>, id: &str, kind: ResourceKind, response: Response) {
    let mut log = tab.network_mut();
    let Some(request) = log.by_id(id).filter(|request| request.end == End::NotYet) else { return };
    // Chrome calls it so only once it is answered.
    if kind.is_preflight() {
        request.kind = kind;
    }
    if note_response(&mut log, id, response).is_some_and(|request| request.kind.is_data() && request.has_failed()) {
        let (tab, id) = (tab.clone(), id.to_owned());
        tab.clone().chrome.spawn(async move {
            tab.chrome.clock().sleep(UNREAD_MS).await;
            if tab.network_mut().by_id(&id).is_some_and(|request| request.end == End::NotYet) {
                copy_body(&tab, &id);
                tab.requests_mut().end(&id);
                tab.changed.notify();
            }
        });
    }
}

fn note_response<'a>(log: &'a mut NetworkLog, id: &str, response: Response) -> Option<&'a mut LoggedRequest> {
    log.set_answer(id, response.status, response.headers);
    let request = log.by_id(id)?;
    let has_no_body = response.status == 204 || request.kind.is_preflight();
    request.response_body = if has_no_body { Body::None } else { Body::NotCopied };
    let timing = &mut request.timing;
    if response.from_service_worker == Some(true) {
        timing.from = Some(Supplier::ServiceWorker);
    } else if response.from_disk_cache == Some(true) {
        timing.from = Some(Supplier::Cache);
    } else if let Some(stages) = response.timing {
        let between = |start: f64, end: f64| if start >= 0.0 { Some(end - start) } else { None };
        timing.dns_ms = between(stages.dns_start, stages.dns_end);
        timing.connect_ms = between(stages.connect_start, stages.connect_end);
        timing.wait_ms = between(stages.send_end, stages.receive_headers_end);
    }
    Some(request)
}

pub(super) fn finish(tab: &Rc<Tab>, event: &RequestFinished) {
    let mut log = tab.network_mut();
    let Some(request) = log.by_id(&event.request_id).filter(|request| request.end == End::NotYet) else { return };
    end(request, End::Finished, event.timestamp);
    let bytes = event.encoded_data_length as usize;
    request.timing.received_bytes = Some(bytes as u64);
    let is_telling = request.kind.is_data() || (request.kind.is_document() && request.has_failed());
    drop(log);
    if is_telling && bytes <= MAX_KEPT_BODY_BYTES {
        copy_body(tab, &event.request_id);
    }
}

/// Gives its error, unless it was only cancelled.
pub(super) fn fail(tab: &Tab, event: &RequestFailed) -> Option<String> {
    let mut log = tab.network_mut();
    let is_cancelled = event.canceled == Some(true);
    let error = if is_cancelled {
        log.take_certificate_error(&event.request_id, tab.chrome.now_ms())
    } else {
        Some(event.describe())
    };
    if let Some(request) = log.by_id(&event.request_id).filter(|it| !matches!(it.end, End::Failed { .. })) {
        let failure =
            End::Failed { error: error.clone().unwrap_or_else(|| event.describe()), cancelled: error.is_none() };
        end(request, failure, event.timestamp);
    }
    error
}

fn end(request: &mut LoggedRequest, end: End, at_s: f64) {
    request.end = end;
    request.timing.total_ms = Some((at_s - request.began_s).max(0.0) * 1000.0);
}

fn copy_body(tab: &Rc<Tab>, id: &str) {
    let request = tab.network_mut().by_id(id).filter(|request| request.response_body != Body::None).cloned();
    if let Some(request) = request.filter(|_| tab.network_mut().begin_copy()) {
        let copying = tab.clone();
        tab.chrome.spawn(async move {
            let body = ask_for_response_body(&copying, &request).await;
            copying.network_mut().end_copy(request.number, body);
        });
    }
}

pub async fn ask_for_response_body(tab: &Tab, request: &LoggedRequest) -> Option<Body> {
    let (session, request_id, clock) = (request.session.as_deref(), request.id.clone(), tab.chrome.clock());
    if request.end != End::NotYet {
        let content = clock.within(BODY_MS, tab.send_to(session, GetResponseBody { request_id })).await?.ok()?;
        return Some(Body::of(content.into_bytes()));
    }
    let content = clock.within(BODY_MS, tab.send_to(session, GetBodySoFar { request_id })).await?.ok()?;
    Some(match Body::of(content.into_bytes()) {
        Body::Text(text) => Body::SoFar(text),
        other => other,
    })
}

pub async fn ask_for_request_body(tab: &Tab, request: &LoggedRequest) -> Option<Body> {
    let sent = tab.send_to(request.session.as_deref(), GetRequestBody { request_id: request.id.clone() });
    let bytes = tab.chrome.clock().within(BODY_MS, sent).await?.ok()?.into_bytes();
    Some(if bytes.len() > MAX_KEPT_BODY_BYTES { Body::Gone } else { Body::of(bytes) })
}

pub(super) fn create_socket(tab: &Tab, session: Option<&str>, source: &Unredacted, event: SocketCreated) {
    let label = format!("GET {}", without_credentials(&tab.redact(&event.url)));
    // The address rules know a site by its web address.
    let url = Unredacted::new(event.url.real().replacen("ws", "http", 1));
    let request = new_request(tab, session, event.request_id, source, &url, label);
    tab.network_mut().add(LoggedRequest { kind: ResourceKind::socket(), ..request });
}

pub(super) fn open_socket(tab: &Tab, event: SocketOpened) {
    if let Some(socket) = tab.network_mut().by_id(&event.request_id) {
        (socket.status, socket.response_headers) = (Some(event.response.status), bounded(event.response.headers));
    }
}

/// With the `error` that Chrome gave, if it gave one.
pub(super) fn close_socket(tab: &Tab, id: &str, error: Option<&Unredacted>) {
    let error = error.map(|error| shorten(&mask_text(&tab.redact(error)), 200));
    if let Some(socket) = tab.network_mut().by_id(id).filter(|socket| !matches!(socket.end, End::Failed { .. })) {
        socket.end = error.map_or(End::Finished, |error| End::Failed { error, cancelled: false });
    }
}

/// Of a socket, or of a stream of events.
pub(super) fn add_message(tab: &Tab, id: &str, sent: bool, bytes: Vec<u8>) {
    let body = match Body::of(bytes) {
        Body::Text(text) if text.real().len() > MAX_MESSAGE_CHARS => {
            Body::Text(Unredacted::new(shorten(&tab.redact(&text), MAX_MESSAGE_CHARS)))
        }
        body => body,
    };
    tab.network_mut().add_message(id, SocketMessage { at_ms: tab.chrome.now_ms(), sent, body });
}
