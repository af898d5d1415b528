//! Chrome reports a request whose certificate the core has refused as cancelled, and shows no warning. The refusal may
//! come before a busy page has told of the request, so it waits here for that report.

use std::collections::VecDeque;

use super::lists::{push_bounded, take};
use super::logged_request::LoggedRequest;
use crate::rules::redaction::Unredacted;

/// Chrome names no tab with a refusal, so most are never asked for.
const MAX_KEPT: usize = 100;

/// Each address, with Chrome's error.
#[derive(Default)]
pub struct RefusedCertificates(VecDeque<(Unredacted, String)>);

impl RefusedCertificates {
    pub fn add(&mut self, url: &Unredacted, error: &str) {
        push_bounded(&mut self.0, (LoggedRequest::kept_part_of(url), error.to_owned()), MAX_KEPT);
    }

    pub fn take_error_of(&mut self, request: &LoggedRequest) -> Option<String> {
        take(&mut self.0, |(url, _)| request.status.is_none() && request.is_for(url)).map(|(_, error)| error)
    }
}
