//! Why the reader gave no answer.

use crate::rules::gates::GateError;
use crate::rules::redaction::Unredacted;
use crate::step::problem::{Problem, Subject};
use crate::step::refusal::Refusal;

pub enum ReadError {
    Refused(Refusal),
    /// The frame's document is not one that the agent may use, or not yet.
    Barred {
        url: Unredacted,
        gate: GateError,
    },
    DocumentGone,
    Failed(Problem),
}

impl From<Problem> for ReadError {
    fn from(problem: Problem) -> Self {
        Self::Failed(problem)
    }
}

impl ReadError {
    pub fn about(self, subject: Subject) -> Problem {
        match self {
            Self::Refused(refusal) => Problem::Refused { subject, refusal },
            Self::Barred { gate, .. } => gate.about(subject),
            Self::DocumentGone => Problem::DocumentGone(subject),
            Self::Failed(problem) => problem,
        }
    }
}
