//! Chrome reports a request whose certificate the core has refused as cancelled, and shows no warning. The refusal may
//! come before a busy page has told of the request, so it waits here for that report.

use std::collections::VecDeque;

use super::lists::{push_bounded, take};
use super::logged_request::LoggedRequest;
use crate::rules::redaction::Unredacted;

/// Chrome names no tab with a refusal, so most are never asked for.
const MAX_KEPT: usize = 100;
/// Later, a request for that address may really have been cancelled.
const KEPT_MS: u64 = 30_000;

#[derive(Default)]
pub struct RefusedCertificates(VecDeque<Refusal>);

struct Refusal {
    url: Unredacted,
    error: String,
    at_ms: u64,
}

impl RefusedCertificates {
    pub fn add(&mut self, url: &Unredacted, error: &str, now_ms: u64) {
        let refusal = Refusal { url: LoggedRequest::kept_part_of(url), error: error.to_owned(), at_ms: now_ms };
        push_bounded(&mut self.0, refusal, MAX_KEPT);
    }

    pub fn take_error_of(&mut self, request: &LoggedRequest, now_ms: u64) -> Option<String> {
        self.0.retain(|refusal| now_ms < refusal.at_ms + KEPT_MS);
        let is_its = |refusal: &Refusal| request.status.is_none() && request.is_for(&refusal.url);
        take(&mut self.0, is_its).map(|refusal| refusal.error)
    }
}
