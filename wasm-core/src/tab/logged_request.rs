//! What is kept of one request, or of one hop of a redirect.

use std::collections::VecDeque;

use crate::chrome::cdp::network::{BlockedCookie, Headers, ResourceKind};
use crate::rules::redaction::Unredacted;
use crate::view::request::Timing;

pub(super) const MAX_HEADER_BYTES: usize = 16 << 10;
const MAX_ADDRESS_BYTES: usize = 8192;

#[derive(Clone, Default)]
pub struct LoggedRequest {
    pub number: u32,
    /// Chrome's, which the hops of a redirect share.
    pub id: String,
    pub session: Option<String>,
    /// The address of the page that it came from, which decides who may know of it.
    pub source: Unredacted,
    /// Its own, which decides who may see more than its line.
    pub url: Unredacted,
    /// Its method and address, fit to show.
    pub label: String,
    pub is_post: bool,
    pub kind: ResourceKind,
    /// By Chrome's clock, in seconds.
    pub began_s: f64,
    pub timing: Timing,
    pub request_headers: Headers,
    pub request_body: Body,
    pub status: Option<u32>,
    pub response_headers: Headers,
    pub blocked_cookies: Vec<BlockedCookie>,
    pub response_body: Body,
    /// Whether each side's headers are those on the wire, cookies included.
    pub has_raw_request: bool,
    pub has_raw_response: bool,
    /// It is a redirect that Chrome has made itself or had in its cache, so it gets no raw headers.
    pub is_off_the_wire: bool,
    pub end: End,
    pub messages: VecDeque<SocketMessage>,
    pub dropped_messages: usize,
}

#[derive(Clone, Default, PartialEq)]
pub enum Body {
    #[default]
    None,
    /// Chrome may have it.
    NotCopied,
    Text(Unredacted),
    SoFar(Unredacted),
    Binary {
        bytes: usize,
    },
    Gone,
}

#[derive(Clone, Default, PartialEq)]
pub enum End {
    #[default]
    NotYet,
    Finished,
    Failed {
        error: String,
        cancelled: bool,
    },
    /// The recording paused first.
    Unseen,
}

#[derive(Clone)]
pub struct SocketMessage {
    pub at_ms: u64,
    pub sent: bool,
    pub body: Body,
}

impl Body {
    pub fn of(bytes: Vec<u8>) -> Self {
        let length = bytes.len();
        match String::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => Self::Text(Unredacted::new(text)),
            _ => Self::Binary { bytes: length },
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Text(text) | Self::SoFar(text) => text.real().len(),
            Self::None | Self::NotCopied | Self::Binary { .. } | Self::Gone => 0,
        }
    }
}

impl LoggedRequest {
    /// An address is only judged and compared, which takes no more than its start.
    pub(super) fn kept_part_of(url: &Unredacted) -> Unredacted {
        Unredacted::new(&url.real()[..url.real().floor_char_boundary(MAX_ADDRESS_BYTES)])
    }

    pub fn is_for(&self, url: &Unredacted) -> bool {
        Self::kept_part_of(url).real().split('#').next() == Some(self.url.real())
    }

    pub fn has_failed(&self) -> bool {
        self.status >= Some(400) || matches!(self.end, End::Failed { cancelled: false, .. })
    }

    /// A script, a style or a picture that loaded.
    pub(super) fn is_routine(&self) -> bool {
        !self.kind.is_data() && !self.kind.is_document() && !self.has_failed()
    }

    pub(super) fn size(&self) -> usize {
        let messages = self.messages.iter().map(|message| message.body.size());
        self.request_body.size() + self.response_body.size() + messages.sum::<usize>()
    }

    pub(super) fn drop_content(&mut self) {
        for body in [&mut self.request_body, &mut self.response_body].into_iter().filter(|body| body.size() > 0) {
            *body = Body::NotCopied;
        }
        self.dropped_messages += std::mem::take(&mut self.messages).len();
    }
}

/// Once they are too long in all, a header keeps its name alone.
pub fn bounded(mut headers: Headers) -> Headers {
    let mut bytes = 0;
    headers.retain(|name, value| {
        bytes += name.len();
        if bytes + value.real().len() > MAX_HEADER_BYTES {
            *value = Unredacted::new("…");
        }
        bytes += value.real().len();
        bytes <= 2 * MAX_HEADER_BYTES
    });
    headers
}
