//! What can come of a request that waits for the owner. Each is named by its method, site and path.

use protocol::Code;

#[derive(Clone, Debug, PartialEq)]
pub enum WriteProblem {
    Unanswered(Vec<String>),
    Denied(Vec<String>),
    TooMany { most: usize },
}

impl WriteProblem {
    pub fn code(&self) -> Code {
        match self {
            Self::Unanswered(_) => Code::Pending,
            Self::Denied(_) => Code::Denied,
            Self::TooMany { .. } => Code::Full,
        }
    }
}

/// Of requests that came up when no step was there to wait for them.
#[derive(Clone, Debug, PartialEq)]
pub enum WriteNotice {
    Held(Vec<String>),
    Allowed(Vec<String>),
    Dropped(Vec<String>),
}
