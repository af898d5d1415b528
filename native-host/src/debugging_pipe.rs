//! The hub's line to a managed browser itself, for the few things that no extension may do.

use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Write};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

const LOAD_ID: u64 = 1;
/// For the commands whose answers don't matter.
const OTHER_ID: u64 = 2;
const MAX_WAITING: usize = 256;

pub struct Commands(PipeWriter);

pub enum Message {
    /// With Chrome's error, if it refused.
    ExtensionLoaded(Option<String>),
    CertificateError(CertificateError),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CertificateError {
    pub event_id: i64,
    pub error_type: String,
    #[serde(rename = "requestURL")]
    pub request_url: String,
}

/// The receiver closes with the pipe.
pub fn open(commands: PipeWriter, answers: PipeReader) -> (Commands, mpsc::Receiver<Message>) {
    let (sender, receiver) = mpsc::channel(MAX_WAITING);
    std::thread::spawn(move || {
        let messages = BufReader::new(answers).split(0).map_while(Result::ok).filter_map(|json| parse(&json));
        messages.take_while(|_| !sender.is_closed()).for_each(|message| drop(sender.blocking_send(message)));
    });
    (Commands(commands), receiver)
}

fn parse(json: &[u8]) -> Option<Message> {
    let mut message: Value = serde_json::from_slice(json).ok()?;
    if message["id"] == LOAD_ID {
        return Some(Message::ExtensionLoaded(message.get("error").map(|error| error["message"].to_string())));
    }
    if message["method"] != "Security.certificateError" {
        return None;
    }
    serde_json::from_value(message["params"].take()).ok().map(Message::CertificateError)
}

impl Commands {
    pub fn load_extension(&self, path: &std::path::Path) {
        self.send(LOAD_ID, "Extensions.loadUnpacked", json!({"path": path}));
    }

    /// While it is on, each request with a bad certificate waits for [`Self::answer_certificate_error`].
    pub fn ask_about_certificates(&self, on: bool) {
        self.send(OTHER_ID, if on { "Security.enable" } else { "Security.disable" }, json!({}));
        if on {
            self.send(OTHER_ID, "Security.setOverrideCertificateErrors", json!({"override": true}));
        }
    }

    /// Chrome remembers neither answer.
    pub fn answer_certificate_error(&self, id: i64, accept: bool) {
        let action = if accept { "continue" } else { "cancel" };
        self.send(OTHER_ID, "Security.handleCertificateError", json!({"eventId": id, "action": action}));
    }

    pub fn close_browser(&self) {
        self.send(OTHER_ID, "Browser.close", json!({}));
    }

    /// It fails only once the browser has ended, which its process tells better.
    fn send(&self, id: u64, method: &str, params: Value) {
        let _ = (&self.0).write_all(format!("{}\0", json!({"id": id, "method": method, "params": params})).as_bytes());
    }
}
