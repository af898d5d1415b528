//! Headers as they were on the wire, cookies included. Chrome tells of them from another process than of their request,
//! so they may come before it, or after its next hop has begun. They wait here until they fit a hop.

use std::collections::VecDeque;

use super::lists::{push_bounded, take};
use super::logged_request::{End, LoggedRequest, MAX_HEADER_BYTES, bounded};
use crate::chrome::cdp::events::{RawRequest, RawResponse};
use crate::view::request::Supplier;

pub const NOT_MODIFIED: u32 = 304;
/// Of each side. Some never fit, such as those of a request that the log has dropped.
const MAX_WAITING: usize = 32;

#[derive(Default)]
pub(super) struct RawHeaders {
    requests: VecDeque<RawRequest>,
    responses: VecDeque<RawResponse>,
}

impl RawHeaders {
    pub fn add_request(&mut self, raw: RawRequest) {
        push_bounded(&mut self.requests, RawRequest { headers: bounded(raw.headers), ..raw }, MAX_WAITING);
    }

    pub fn add_response(&mut self, mut raw: RawResponse) {
        let mut bytes = 0;
        raw.blocked_cookies.retain(|cookie| {
            bytes += cookie.cookie_line.real().len();
            bytes <= MAX_HEADER_BYTES
        });
        push_bounded(&mut self.responses, RawResponse { headers: bounded(raw.headers), ..raw }, MAX_WAITING);
    }

    pub fn has(&self, id: &str) -> bool {
        self.requests.iter().any(|raw| raw.request_id == id) || self.responses.iter().any(|raw| raw.request_id == id)
    }

    /// The hops of one request, in order, each take what fits them.
    pub fn hand_to<'a>(&mut self, hops: impl Iterator<Item = &'a mut LoggedRequest>) {
        for hop in hops.filter(|hop| !hop.is_off_the_wire) {
            self.hand_request_to(hop);
            self.hand_response_to(hop);
        }
    }

    /// A hop that was never on the wire gets none, and what it has taken is the next one's.
    pub fn take_back_from(&mut self, hop: &mut LoggedRequest) {
        hop.is_off_the_wire = true;
        if std::mem::take(&mut hop.has_raw_request) {
            let headers = std::mem::take(&mut hop.request_headers);
            self.requests.push_front(RawRequest { request_id: hop.id.clone(), headers });
        }
        if let Some(status_code) = hop.status.take().filter(|_| std::mem::take(&mut hop.has_raw_response)) {
            let headers = std::mem::take(&mut hop.response_headers);
            let blocked_cookies = std::mem::take(&mut hop.blocked_cookies);
            self.responses.push_front(RawResponse {
                request_id: hop.id.clone(),
                status_code,
                headers,
                blocked_cookies,
            });
        }
    }

    fn hand_request_to(&mut self, hop: &mut LoggedRequest) {
        if !hop.has_raw_request
            && let Some(raw) = take(&mut self.requests, |raw| raw.request_id == hop.id)
        {
            (hop.request_headers, hop.has_raw_request) = (raw.headers, true);
        }
    }

    /// It also gives the status of an answer that CORS keeps from the page.
    fn hand_response_to(&mut self, hop: &mut LoggedRequest) {
        let is_check = |raw: &RawResponse| raw.request_id == hop.id && raw.status_code == NOT_MODIFIED;
        if hop.status == Some(200) && take(&mut self.responses, is_check).is_some() {
            hop.timing.from = Some(Supplier::CheckedCache);
        }
        let fits = |raw: &RawResponse| raw.request_id == hop.id && hop.status.is_none_or(|it| it == raw.status_code);
        if !hop.has_raw_response
            && hop.end != End::Unseen
            && let Some(raw) = take(&mut self.responses, fits)
        {
            (hop.status, hop.response_headers, hop.has_raw_response) = (Some(raw.status_code), raw.headers, true);
            hop.blocked_cookies = raw.blocked_cookies;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chrome::cdp::network::Headers;
    use crate::rules::redaction::Unredacted;
    use crate::tab::network::NetworkLog;

    fn cookie(value: &str) -> Headers {
        Headers::from([("set-cookie".to_owned(), Unredacted::new(value))])
    }

    fn raw(status_code: u32, value: &str) -> RawResponse {
        RawResponse { request_id: "1".into(), status_code, headers: cookie(value), blocked_cookies: Vec::new() }
    }

    fn begin(log: &mut NetworkLog) {
        log.add(LoggedRequest { id: "1".into(), ..LoggedRequest::default() });
    }

    fn answers(log: &NetworkLog) -> Vec<(Option<u32>, Option<&str>)> {
        let hops = log.requests(false);
        hops.map(|hop| (hop.status, hop.response_headers.get("set-cookie").map(Unredacted::real))).collect()
    }

    #[test]
    fn each_hop_gets_its_own_cookie_whenever_chrome_tells_of_it() {
        let from_page: [fn(&mut NetworkLog); 3] = [
            begin,
            |log| {
                log.set_answer("1", 302, Headers::new());
                begin(log);
            },
            |log| log.set_answer("1", 422, Headers::new()),
        ];
        for first in 0..=from_page.len() {
            for second in first..=from_page.len() {
                let mut log = NetworkLog::default();
                for turn in 0..=from_page.len() {
                    if turn == first {
                        log.add_raw_response(raw(302, "a"));
                    }
                    if turn == second {
                        log.add_raw_response(raw(422, "b"));
                    }
                    from_page.get(turn).inspect(|event| event(&mut log));
                }
                assert_eq!(answers(&log), [(Some(302), Some("a")), (Some(422), Some("b"))], "at {first} and {second}");
            }
        }
    }

    #[test]
    fn a_304_that_the_page_gets_as_a_200_is_told_of_early_or_late() {
        for is_early in [true, false] {
            let mut log = NetworkLog::default();
            begin(&mut log);
            if is_early {
                log.add_raw_response(raw(304, "a"));
            }
            log.set_answer("1", 200, Headers::new());
            if !is_early {
                log.add_raw_response(raw(304, "a"));
            }
            let hop = log.requests(false).next().unwrap();
            assert!(hop.status == Some(200) && matches!(hop.timing.from, Some(Supplier::CheckedCache)));
        }
    }

    #[test]
    fn the_answer_after_a_login_replaces_the_challenge() {
        let mut log = NetworkLog::default();
        begin(&mut log);
        log.add_raw_response(raw(401, "challenge"));
        assert_eq!(answers(&log), [(Some(401), Some("challenge"))]);
        log.add_raw_response(raw(200, "welcome"));
        log.set_answer("1", 200, Headers::new());
        assert_eq!(answers(&log), [(Some(200), Some("welcome"))]);
    }

    #[test]
    fn each_hop_gets_its_own_request_headers_however_many_have_begun() {
        for begun in 0..=2 {
            let mut log = NetworkLog::default();
            (0..begun).for_each(|_| begin(&mut log));
            for value in ["a", "b"] {
                log.add_raw_request(RawRequest { request_id: "1".into(), headers: cookie(value) });
            }
            (begun..2).for_each(|_| begin(&mut log));
            assert!(log.requests(false).map(|hop| &hop.request_headers).eq([&cookie("a"), &cookie("b")]));
        }
    }

    #[test]
    fn a_redirect_from_the_cache_leaves_the_next_hop_its_headers() {
        let mut log = NetworkLog::default();
        begin(&mut log);
        log.add_raw_request(RawRequest { request_id: "1".into(), headers: cookie("sent") });
        log.add_raw_response(raw(301, "set"));
        log.expect_no_raw_headers("1");
        log.set_answer("1", 301, Headers::new());
        begin(&mut log);
        assert_eq!(answers(&log), [(Some(301), None), (Some(301), Some("set"))]);
        assert!(log.requests(false).map(|hop| &hop.request_headers).eq([&Headers::new(), &cookie("sent")]));
    }
}
