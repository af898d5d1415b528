//! A tab's recent requests, in bounded memory. Their text is kept whole or not at all, and is redacted as it is read.

use std::collections::VecDeque;

use protocol::request_number::RequestNumber;

use super::certificates::RefusedCertificates;
use super::logged_request::{Body, End, LoggedRequest, SocketMessage, bounded};
use super::raw_headers::{NOT_MODIFIED, RawHeaders};
use crate::chrome::cdp::events::{RawRequest, RawResponse};
use crate::chrome::cdp::network::Headers;
use crate::rules::redaction::Unredacted;
use crate::view::request::Supplier;

const MAX_REQUESTS: usize = 300;
/// A longer body is asked of Chrome when it is wanted.
pub const MAX_KEPT_BODY_BYTES: usize = 1 << 20;
/// For all of a tab's bodies and messages.
const MAX_KEPT_BYTES: usize = 4 << 20;
const MAX_MESSAGES: usize = 200;
const MAX_GAPS: usize = 20;
const MAX_COPIES: usize = 16;

pub struct NetworkLog {
    requests: VecDeque<LoggedRequest>,
    last_number: u32,
    /// The number of the last request from before the present document.
    before_document: u32,
    /// That of the last one that was dropped for room.
    last_dropped: Option<u32>,
    gaps: VecDeque<Gap>,
    raw_headers: RawHeaders,
    refused_certificates: RefusedCertificates,
    /// How many bodies are on their way from Chrome.
    copies: usize,
}

/// A time in which nothing was recorded.
#[derive(Clone, Copy)]
pub struct Gap {
    /// The number of the last request before it.
    pub after: u32,
    pub from_ms: Option<u64>,
    pub to_ms: Option<u64>,
}

impl Default for NetworkLog {
    fn default() -> Self {
        Self {
            requests: VecDeque::new(),
            last_number: 0,
            before_document: 0,
            last_dropped: None,
            gaps: VecDeque::from([Gap { after: 0, from_ms: None, to_ms: None }]),
            raw_headers: RawHeaders::default(),
            refused_certificates: RefusedCertificates::default(),
            copies: 0,
        }
    }
}

impl NetworkLog {
    pub fn requests(&self, of_this_document: bool) -> impl Iterator<Item = &LoggedRequest> {
        self.requests.iter().filter(move |request| !of_this_document || request.number > self.before_document)
    }

    pub fn last_number(&self) -> u32 {
        self.last_number
    }

    pub fn get(&self, RequestNumber(number): RequestNumber) -> Option<&LoggedRequest> {
        self.requests.iter().find(|request| request.number == number)
    }

    /// Whether the last document from this address was the answer to a POST.
    pub fn was_posted(&self, url: &Unredacted) -> bool {
        let is_it = |request: &&LoggedRequest| request.kind.is_document() && request.is_for(url);
        self.requests.iter().rfind(is_it).is_some_and(|request| request.is_post)
    }

    pub fn gaps(&self, of_this_document: bool) -> impl Iterator<Item = Gap> {
        let is_before_document = move |gap: &Gap| {
            let saw_it_load = self.get(RequestNumber(self.before_document + 1)).is_some_and(|it| it.kind.is_document());
            gap.after < self.before_document + u32::from(saw_it_load)
        };
        self.gaps.iter().copied().filter(move |gap| !of_this_document || !is_before_document(gap))
    }

    pub fn has_dropped(&self, of_this_document: bool) -> bool {
        self.last_dropped.is_some_and(|number| !of_this_document || number > self.before_document)
    }

    fn is_paused(&self) -> bool {
        self.gaps.back().is_some_and(|gap| gap.to_ms.is_none())
    }

    /// What arrives from now on may be the owner's, so a body that has not ended is never asked for.
    pub(super) fn pause(&mut self, now_ms: u64) {
        if self.is_paused() {
            return;
        }
        for request in self.requests.iter_mut().filter(|request| request.end == End::NotYet) {
            request.end = End::Unseen;
            if request.response_body == Body::NotCopied {
                request.response_body = Body::Gone;
            }
        }
        if self.gaps.len() == MAX_GAPS {
            self.gaps.pop_front();
        }
        self.gaps.push_back(Gap { after: self.last_number, from_ms: Some(now_ms), to_ms: None });
    }

    pub(super) fn resume(&mut self, now_ms: u64) {
        if let Some(gap) = self.gaps.back_mut() {
            gap.to_ms.get_or_insert(now_ms);
        }
    }

    /// A blank page has made no requests.
    pub(super) fn skip_gap(&mut self) {
        if !self.is_paused() {
            self.gaps.pop_back();
        }
    }

    pub(super) fn start_document(&mut self, request_id: &str) {
        let first_hop = self.requests.iter().find(|request| request.id == request_id);
        self.before_document = first_hop.map_or(self.last_number, |request| request.number - 1);
    }

    /// A page of many modules must not push out its calls, so routine loads go first, down to half of the room.
    pub(super) fn add(&mut self, request: LoggedRequest) {
        if self.requests.len() == MAX_REQUESTS {
            let older = || self.requests.iter().take(MAX_REQUESTS / 2);
            let oldest = older().position(LoggedRequest::is_routine);
            let oldest = oldest.or_else(|| older().position(|request| request.end != End::NotYet)).unwrap_or(0);
            self.last_dropped = self.last_dropped.max(self.requests.remove(oldest).map(|request| request.number));
        }
        self.last_number += 1;
        let (id, has_body) = (request.id.clone(), request.size() > 0);
        self.requests.push_back(LoggedRequest { number: self.last_number, ..request });
        self.hand_out_raw_headers(&id);
        if has_body {
            self.make_room();
        }
    }

    /// The last hop of the request with Chrome's id.
    pub(super) fn by_id(&mut self, id: &str) -> Option<&mut LoggedRequest> {
        self.requests.iter_mut().rfind(|request| request.id == id)
    }

    /// The answer to the last hop, as the page got it.
    pub(super) fn set_answer(&mut self, id: &str, status: u32, headers: Headers) {
        let Some(hop) = self.by_id(id) else { return };
        if hop.status == Some(NOT_MODIFIED) && status == 200 {
            hop.timing.from = Some(Supplier::CheckedCache);
        }
        // Raw headers with another status are those of a challenge, or of the cache's check.
        if !hop.has_raw_response || hop.status != Some(status) {
            (hop.status, hop.response_headers, hop.has_raw_response) = (Some(status), bounded(headers), false);
            hop.blocked_cookies.clear();
            self.hand_out_raw_headers(id);
        }
    }

    pub(super) fn add_raw_request(&mut self, raw: RawRequest) {
        let id = raw.request_id.clone();
        self.raw_headers.add_request(raw);
        self.hand_out_raw_headers(&id);
    }

    pub(super) fn add_raw_response(&mut self, raw: RawResponse) {
        let id = raw.request_id.clone();
        self.raw_headers.add_response(raw);
        self.hand_out_raw_headers(&id);
    }

    /// For the last hop.
    pub(super) fn expect_no_raw_headers(&mut self, id: &str) {
        if let Some(hop) = self.requests.iter_mut().rfind(|request| request.id == id) {
            self.raw_headers.take_back_from(hop);
        }
    }

    fn hand_out_raw_headers(&mut self, id: &str) {
        if self.raw_headers.has(id) {
            self.raw_headers.hand_to(self.requests.iter_mut().filter(|request| request.id == id));
        }
    }

    pub fn note_refused_certificate(&mut self, url: &Unredacted, error: &str, now_ms: u64) {
        self.refused_certificates.add(url, error, now_ms);
    }

    /// For a request that Chrome reports as cancelled.
    pub(super) fn take_certificate_error(&mut self, id: &str, now_ms: u64) -> Option<String> {
        self.refused_certificates.take_error_of(self.requests.iter().rfind(|request| request.id == id)?, now_ms)
    }

    pub(super) fn add_message(&mut self, id: &str, message: SocketMessage) {
        let Some(request) = self.by_id(id) else { return };
        if request.messages.len() == MAX_MESSAGES {
            request.messages.pop_front();
            request.dropped_messages += 1;
        }
        request.messages.push_back(message);
        self.make_room();
    }

    /// Says whether there is room for one more.
    pub(super) fn begin_copy(&mut self) -> bool {
        let has_room = self.copies < MAX_COPIES;
        self.copies += usize::from(has_room);
        has_room
    }

    pub(super) fn end_copy(&mut self, number: u32, body: Option<Body>) {
        self.copies = self.copies.saturating_sub(1);
        let request = self.requests.iter_mut().rfind(|request| request.number == number);
        if let (Some(request), Some(body)) = (request, body.filter(|body| body.size() <= MAX_KEPT_BODY_BYTES))
            && matches!(request.response_body, Body::NotCopied | Body::SoFar(_))
        {
            request.response_body = body;
            self.make_room();
        }
    }

    fn make_room(&mut self) {
        let mut bytes = 0;
        for request in self.requests.iter_mut().rev() {
            bytes += request.size();
            if bytes > MAX_KEPT_BYTES {
                bytes -= request.size();
                request.drop_content();
            }
        }
    }

    /// Numbers go on, so that an old one finds nothing.
    pub(super) fn forget_requests(&mut self) {
        *self = Self { last_number: self.last_number, before_document: self.last_number, ..Self::default() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recording() -> NetworkLog {
        let mut log = NetworkLog::default();
        log.resume(1);
        log.skip_gap();
        log
    }

    #[test]
    fn the_oldest_bodies_make_room() {
        let mut log = recording();
        for number in 1..=20 {
            log.add(LoggedRequest { response_body: Body::NotCopied, ..LoggedRequest::default() });
            log.end_copy(number, Some(Body::of(vec![b'a'; MAX_KEPT_BODY_BYTES])));
        }
        let kept: Vec<_> = log.requests(false).filter(|it| it.size() > 0).map(|it| it.number).collect();
        assert_eq!(kept, [17, 18, 19, 20]);
    }

    #[test]
    fn routine_loads_do_not_push_out_a_failure() {
        let mut log = recording();
        log.add(LoggedRequest { status: Some(422), ..LoggedRequest::default() });
        (0..1000).for_each(|_| log.add(LoggedRequest::default()));
        assert_eq!(log.requests(false).count(), MAX_REQUESTS);
        assert!(log.get(RequestNumber(1)).is_some() && log.has_dropped(false));
    }

    #[test]
    fn a_body_that_had_not_ended_at_a_pause_is_never_kept() {
        let mut log = recording();
        log.add(LoggedRequest { response_body: Body::NotCopied, ..LoggedRequest::default() });
        log.pause(2);
        log.end_copy(1, Some(Body::of(b"the owner's".into())));
        assert!(log.get(RequestNumber(1)).unwrap().response_body == Body::Gone);
        assert_eq!(log.gaps(false).map(|gap| (gap.after, gap.from_ms)).collect::<Vec<_>>(), [(1, Some(2))]);
    }
}
