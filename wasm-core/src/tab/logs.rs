//! A tab's recent console messages and requests.

use std::collections::VecDeque;

use protocol::shorten;

use crate::rules::redaction::Unredacted;

const MAX_ENTRIES: usize = 200;
const MAX_MESSAGE_CHARS: usize = 1000;

#[derive(Default)]
pub struct Logs {
    messages: VecDeque<LogLine>,
    /// Messages from before this time are known already, or are not for agents.
    messages_from_ms: u64,
    requests: VecDeque<LoggedRequest>,
}

#[derive(Clone)]
pub struct LogLine {
    /// The address of the page that it came from, which decides who may read it.
    pub source: Unredacted,
    pub text: String,
}

struct LoggedRequest {
    id: String,
    line: LogLine,
    result: Option<String>,
}

fn push<T>(entries: &mut VecDeque<T>, entry: T) {
    if entries.len() == MAX_ENTRIES {
        entries.pop_front();
    }
    entries.push_back(entry);
}

impl Logs {
    pub fn messages(&self) -> Vec<LogLine> {
        self.messages.iter().cloned().collect()
    }

    pub fn requests(&self) -> Vec<LogLine> {
        let with_result = |request: &LoggedRequest| LogLine {
            source: request.line.source.clone(),
            text: format!("{} {}", request.line.text, request.result.as_deref().unwrap_or("pending")),
        };
        self.requests.iter().map(with_result).collect()
    }

    /// Chrome replays old messages to each new session, among them those from under a hold.
    pub fn ignore_messages_before(&mut self, at_ms: u64) {
        self.messages_from_ms = at_ms;
    }

    pub(super) fn add_message(&mut self, source: Unredacted, text: &str, made_ms: f64) {
        if made_ms > self.messages_from_ms as f64 {
            push(&mut self.messages, LogLine { source, text: shorten(text, MAX_MESSAGE_CHARS) });
        }
    }

    pub(super) fn add_request(&mut self, id: String, line: LogLine) {
        push(&mut self.requests, LoggedRequest { id, line, result: None });
    }

    /// The first result stays: a status says more than that the body has arrived.
    pub(super) fn set_result(&mut self, id: &str, result: String) {
        if let Some(request) = self.requests.iter_mut().rfind(|request| request.id == id) {
            request.result.get_or_insert(result);
        }
    }

    pub(super) fn forget_requests(&mut self) {
        self.requests.clear();
    }
}
