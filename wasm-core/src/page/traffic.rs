//! A tab's requests: the recent ones for `network`, and those that an action must wait for.

use std::collections::{HashMap, VecDeque};

use protocol::shorten;
use serde_json::Value;
use url::Url;

use crate::text;

const MAX_LOGGED: usize = 200;
const MAX_TRACKED: usize = 500;
const CREDENTIAL_WORDS: &[&str] =
    &["auth", "code", "cred", "csrf", "jwt", "key", "otp", "pass", "pwd", "secret", "sess", "sid", "sig", "token"];

#[derive(Default)]
pub struct Traffic {
    pub log: VecDeque<Logged>,
    /// When each request that the running action caused began, and what to call it.
    awaited: HashMap<String, (u64, String)>,
    /// How often each kind of request began with no action behind it.
    habits: HashMap<String, u8>,
    /// How often each kind has begun during this action, after an earlier one ended.
    repeats: HashMap<String, (u8, u64)>,
    acting: bool,
    /// Counts the awaited requests that have ended.
    pub ended: u64,
}

pub struct Logged {
    id: String,
    /// The page that made the request.
    pub document: String,
    pub request: String,
    pub result: Option<String>,
}

/// An address without user-info, fragment, or the values of parameters that look like credentials.
pub fn without_credentials(address: &str) -> String {
    let Some(mut url) = Url::parse(address).ok().filter(|url| url.has_host()) else { return shorten(address, 60) };
    let _ = (url.set_username(""), url.set_password(None), url.set_fragment(None));
    let mask = |pair: &str| match pair.split_once('=') {
        Some((name, _)) if CREDENTIAL_WORDS.iter().any(|word| name.to_lowercase().contains(word)) => {
            format!("{name}=***")
        }
        _ => pair.to_owned(),
    };
    let query = url.query().map(|query| query.split('&').map(mask).collect::<Vec<_>>().join("&"));
    url.set_query(query.as_deref());
    shorten(url.as_str(), 300)
}

impl Traffic {
    pub fn without_pending(self) -> Self {
        Self { log: self.log, habits: self.habits, ..Self::default() }
    }

    pub fn set_acting(&mut self, acting: bool) {
        self.acting = acting;
        self.awaited.clear();
        self.repeats.clear();
    }

    /// The old document's requests will never end, and its habits are not the new one's.
    pub fn start_document(&mut self) {
        self.habits.clear();
        self.set_acting(self.acting);
    }

    pub fn begin(&mut self, event: &Value, now_ms: u64) {
        let (id, kind, url) = (text(&event["requestId"]), text(&event["type"]), text(&event["request"]["url"]));
        if url.starts_with("data:") || url.starts_with("chrome") {
            return;
        }
        if let Some(status) = event["redirectResponse"]["status"].as_u64() {
            self.note_result(id, status.to_string());
        }
        let request = format!("{} {}", text(&event["request"]["method"]), without_credentials(url));
        let waited_for = matches!(kind, "XHR" | "Fetch" | "Script" | "Stylesheet" | "Document");
        if waited_for
            && !self.awaited.contains_key(id)
            && self.is_caused(event, &request)
            && self.awaited.len() < MAX_TRACKED
        {
            self.awaited.insert(id.to_owned(), (now_ms, request.clone()));
        }
        if self.log.len() == MAX_LOGGED {
            self.log.pop_front();
        }
        let (document, request) =
            (text(&event["documentURL"]).to_owned(), format!("{request} {}", kind.to_lowercase()));
        self.log.push_back(Logged { id: id.to_owned(), document, request, result: None });
    }

    /// A poll may go to the very address that a click fetches, so the code that asked is part of a request's kind.
    fn is_caused(&mut self, event: &Value, request: &str) -> bool {
        let frames = event["initiator"]["stack"]["callFrames"].as_array().map_or(&[][..], Vec::as_slice);
        let has_frame = |name: &str| frames.iter().any(|frame| frame["functionName"] == name);
        if has_frame("tabwardenBackgroundTimer") || has_frame("tabwardenTimer") {
            return self.acting && has_frame("tabwardenTimer");
        }
        let place = frames.last().map(|frame| format!("{}:{}", frame["lineNumber"], frame["columnNumber"]));
        let kind =
            format!("{} {} {}", request.split('?').next().unwrap_or_default(), frames.len(), place.unwrap_or_default());
        if self.habits.len() + self.repeats.len() > MAX_TRACKED {
            (self.habits, self.repeats) = Default::default();
        }
        let habit = self.habits.entry(kind.clone()).or_default();
        if !self.acting {
            *habit = habit.saturating_add(1);
            return false;
        }
        let (rounds, ended_before) = self.repeats.entry(kind).or_insert((0, self.ended));
        *rounds = rounds.saturating_add((std::mem::replace(ended_before, self.ended) != self.ended).into());
        *habit < 2 && (*rounds < 3 || !request.starts_with("GET") || self.awaited.is_empty() && *rounds < 6)
    }

    fn note_result(&mut self, id: &str, result: String) {
        if let Some(logged) = self.log.iter_mut().rfind(|logged| logged.id == id) {
            logged.result.get_or_insert(result);
        }
    }

    pub fn respond(&mut self, event: &Value) {
        let id = text(&event["requestId"]);
        self.note_result(id, event["response"]["status"].to_string());
        // A stream has no end to wait for; a document goes on in its own frame's session.
        if event["response"]["mimeType"] == "text/event-stream" || event["type"] == "Document" {
            self.end(event);
        }
    }

    pub fn end(&mut self, event: &Value) {
        let id = text(&event["requestId"]);
        self.note_result(
            id,
            event["errorText"].as_str().map_or_else(|| "done".into(), |error| format!("failed ({error})")),
        );
        self.ended += u64::from(self.awaited.remove(id).is_some());
    }

    /// When the youngest awaited request began.
    pub fn latest_start_ms(&self) -> Option<u64> {
        self.awaited.values().map(|(began_ms, _)| *began_ms).max()
    }

    pub fn pending(&self) -> Vec<&str> {
        let mut requests: Vec<_> = self.awaited.values().map(|(_, request)| request.as_str()).collect();
        requests.sort_unstable();
        requests
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_masked() {
        let shown = without_credentials("https://ann:pw@a.test/x?q=mug&access_token=abc&API_KEY=1#id_token=z");
        assert_eq!(shown, "https://a.test/x?q=mug&access_token=***&API_KEY=***");
    }
}
