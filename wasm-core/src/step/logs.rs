//! What can come of `console` and `network`.

use protocol::Code;
use protocol::request_number::RequestNumber;

#[derive(Clone, Debug, PartialEq)]
pub enum LogDone {
    ListedMessages {
        count: usize,
    },
    ListedRequests {
        count: usize,
    },
    /// `found`: how many lines a search gave.
    ShowedRequest {
        number: RequestNumber,
        found: Option<usize>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum LogNotice {
    /// Older lines that did not fit in the reply.
    LeftOut {
        count: usize,
    },
    /// Older ones that did not fit in the log.
    Dropped,
    NotRecorded,
    /// And has found nothing.
    SearchedLines,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LogProblem {
    NoSuchRequest(RequestNumber),
}

impl LogProblem {
    pub fn code(&self) -> Code {
        match self {
            Self::NoSuchRequest(_) => Code::NotFound,
        }
    }
}
