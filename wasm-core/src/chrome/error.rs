//! Chrome's errors are only sentences. This is the one place that reads them.

use crate::step::problem::Problem;

#[derive(Clone, Debug, PartialEq)]
pub struct ChromeError {
    pub kind: ErrorKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ErrorKind {
    Detached,
    /// The page holds another extension's frame, which detaches the debugger and keeps it out.
    ForeignFrame,
    AlreadyAttached,
    /// An enterprise policy keeps the debugger out.
    Policy,
    TargetClosed,
    InvalidArgument,
    /// The result is not of the method's type.
    Malformed,
    UnknownTimezone,
    /// Another tab of the same process emulates a locale or a time zone.
    OverrideTaken,
    Other,
}

const KNOWN_WORDS: &[(&str, ErrorKind)] = &[
    ("different extension", ErrorKind::ForeignFrame),
    ("already attached", ErrorKind::AlreadyAttached),
    ("policy", ErrorKind::Policy),
    ("Detached", ErrorKind::Detached),
    ("not attached", ErrorKind::Detached),
    ("closed", ErrorKind::TargetClosed),
    ("Invalid timezone", ErrorKind::UnknownTimezone),
    ("already in effect", ErrorKind::OverrideTaken),
    ("invalid", ErrorKind::InvalidArgument),
];

impl ChromeError {
    pub(super) fn from_message(message: String) -> Self {
        let known = KNOWN_WORDS.iter().find(|(words, _)| message.contains(words));
        Self { kind: known.map_or(ErrorKind::Other, |(_, kind)| *kind), message }
    }

    /// The parser's own message is left out, since it may quote the page.
    pub fn malformed(method: &str) -> Self {
        Self { kind: ErrorKind::Malformed, message: format!("the result of {method} is not of the expected shape") }
    }

    pub(super) fn unanswered(method: &str) -> Self {
        Self { kind: ErrorKind::Other, message: format!("Chrome did not answer {method}") }
    }

    pub fn no_page() -> Self {
        Self { kind: ErrorKind::Other, message: "the tab has no page".into() }
    }

    /// Whether the debugger is no longer attached.
    pub fn is_detachment(&self) -> bool {
        matches!(self.kind, ErrorKind::Detached | ErrorKind::ForeignFrame)
    }
}

impl From<ChromeError> for Problem {
    fn from(error: ChromeError) -> Self {
        Self::ChromeRefused { why: error.message }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chromes_messages() {
        for (message, kind) in [
            ("Detached while handling command.", ErrorKind::Detached),
            ("Debugger is not attached to the tab with id: 7.", ErrorKind::Detached),
            ("Cannot access a chrome-extension:// URL of different extension", ErrorKind::ForeignFrame),
            ("Another debugger is already attached to the tab with id: 7.", ErrorKind::AlreadyAttached),
            (r#"{"code":-32000,"message":"Inspected target navigated or closed"}"#, ErrorKind::TargetClosed),
            (r#"{"code":-32000,"message":"Cannot navigate to invalid URL"}"#, ErrorKind::InvalidArgument),
            ("No tab with id: 7.", ErrorKind::Other),
        ] {
            assert_eq!(ChromeError::from_message(message.into()).kind, kind, "{message}");
        }
    }
}
