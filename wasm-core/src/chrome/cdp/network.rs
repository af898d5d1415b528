//! Requests and their bodies.

use std::collections::BTreeMap;

use base64::prelude::*;
use serde::Deserialize;

use super::types::Stack;
use crate::chrome::method::{Cdp, Unused, methods};
use crate::rules::redaction::Unredacted;
use crate::view::fields::Body;

/// Chrome keeps a body of up to this size, until the page is left or the debugger lets go.
pub const MAX_BODY_BYTES: u32 = 8 << 20;

methods! {
    receiver: Cdp;
    checked_as: Schema, by schemars::JsonSchema;

    free "Network.enable" EnableNetwork {
        max_total_buffer_size: u32,
        max_resource_buffer_size: u32,
        max_post_data_size: u32,
    } -> Unused;
    free "Network.getResponseBody" GetResponseBody { pub request_id: String } -> Content;
    /// What has arrived of a body that has not ended, or that the page has not read.
    free "Network.streamResourceContent" GetBodySoFar { pub request_id: String } -> BodySoFar;
    free "Network.getRequestPostData" GetRequestBody { pub request_id: String } -> Content;
}

impl EnableNetwork {
    pub const KEEPING_BODIES: Self = Self {
        max_total_buffer_size: 2 * MAX_BODY_BYTES,
        max_resource_buffer_size: MAX_BODY_BYTES,
        max_post_data_size: 64 << 10,
    };
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Content {
    #[serde(alias = "postData")]
    #[cfg_attr(test, schemars(skip))]
    body: String,
    #[serde(default)]
    base64_encoded: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct BodySoFar {
    buffered_data: String,
}

fn bytes_of(data: String, is_base64: bool) -> Vec<u8> {
    if is_base64 { BASE64_STANDARD.decode(data).unwrap_or_default() } else { data.into_bytes() }
}

impl Content {
    pub fn into_bytes(self) -> Vec<u8> {
        bytes_of(self.body, self.base64_encoded)
    }
}

impl BodySoFar {
    pub fn into_bytes(self) -> Vec<u8> {
        bytes_of(self.buffered_data, true)
    }
}

/// Their names are as the sender spells them.
pub type Headers = BTreeMap<String, Unredacted>;

/// `Document`, `XHR`, `Image` and so on.
#[derive(Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ResourceKind(String);

impl ResourceKind {
    pub fn is_document(&self) -> bool {
        self.0 == "Document"
    }

    /// A write whose answer the page never sees.
    pub fn is_beacon(&self) -> bool {
        self.0 == "Ping"
    }

    /// Chrome's own question to a server about CORS. It reads no body of the answer.
    pub fn is_preflight(&self) -> bool {
        self.0 == "Preflight"
    }

    /// Whether what a page shows may depend on it.
    pub fn is_worth_waiting_for(&self) -> bool {
        matches!(self.0.as_str(), "XHR" | "Fetch" | "Script" | "Stylesheet" | "Document")
    }

    /// Whether a page's script asked for it, and so may have more to say of it than that it loaded.
    pub fn is_data(&self) -> bool {
        matches!(self.0.as_str(), "XHR" | "Fetch" | "EventSource" | "WebSocket")
    }

    /// A script's request that has one answer.
    pub fn is_fetch(&self) -> bool {
        matches!(self.0.as_str(), "XHR" | "Fetch")
    }

    pub fn socket() -> Self {
        Self("WebSocket".into())
    }

    pub fn label(&self) -> String {
        self.0.to_lowercase()
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub url: Unredacted,
    pub method: String,
    pub headers: Headers,
    pub has_post_data: Option<bool>,
    /// Left out if it is long, or has a file in it.
    pub post_data: Option<Unredacted>,
    post_data_entries: Option<Vec<BodyPart>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct BodyPart {
    /// In base64. A file's are left out.
    bytes: Option<String>,
}

impl Request {
    pub fn has_referrer(&self) -> bool {
        self.headers.contains_key("Referer")
    }

    /// Of one that is paused.
    pub fn body(&self) -> Body {
        let parts = self.post_data_entries.as_deref().unwrap_or_default();
        let bytes: Vec<_> =
            parts.iter().flat_map(|part| bytes_of(part.bytes.clone().unwrap_or_default(), true)).collect();
        let has_all =
            parts.iter().all(|part| part.bytes.is_some()) && (self.has_post_data != Some(true) || !parts.is_empty());
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let content_type = self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
        let content_type = content_type.map(|(_, value)| value.real().to_owned()).unwrap_or_default();
        Body { content_type, is_whole: has_all && text.as_bytes() == bytes, text }
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Response {
    pub status: u32,
    pub mime_type: String,
    pub headers: Headers,
    pub from_disk_cache: Option<bool>,
    pub from_service_worker: Option<bool>,
    pub timing: Option<Timing>,
}

/// In milliseconds since the request began, or -1 for a stage that was skipped.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Timing {
    pub dns_start: f64,
    pub dns_end: f64,
    pub connect_start: f64,
    pub connect_end: f64,
    pub send_end: f64,
    pub receive_headers_end: f64,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CorsError {
    pub cors_error: String,
}

/// One that a response has set, and Chrome has not stored.
#[derive(Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct BlockedCookie {
    pub blocked_reasons: Vec<String>,
    /// The value of its `Set-Cookie`.
    pub cookie_line: Unredacted,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(super) struct Initiator {
    pub stack: Option<Stack>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SocketRequest {
    pub headers: Headers,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SocketResponse {
    pub status: u32,
    pub headers: Headers,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SocketFrame {
    opcode: f64,
    payload_data: String,
}

impl SocketFrame {
    pub fn into_bytes(self) -> Vec<u8> {
        const TEXT: f64 = 1.0;
        bytes_of(self.payload_data, self.opcode != TEXT)
    }
}
