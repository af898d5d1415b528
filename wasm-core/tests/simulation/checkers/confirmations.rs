//! Which submissions the owner has said yes to. A yes is for the form as Chrome had it when the question appeared;
//! the core's own fingerprint of it is not trusted.

use std::collections::BTreeMap;

use protocol::CALL_BUDGET_MS;

use crate::chrome::{Cause, DocumentId, Request};

/// Ten minutes, and the length of a call that takes up the yes at the last moment.
const YES_LASTS_MS: u64 = 600_000 + CALL_BUDGET_MS;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Form {
    pub document: DocumentId,
    pub text: String,
}

impl Form {
    pub fn sent_by(request: &Request) -> Option<Self> {
        match &request.cause {
            Cause::Form { document, text, .. } if request.is_submission() => {
                Some(Self { document: *document, text: text.clone() })
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Submission {
    pub agent: String,
    pub tab: String,
    pub control_name: String,
    pub form: Form,
}

impl Submission {
    pub fn has_same_control(&self, other: &Self) -> bool {
        self.agent == other.agent && self.tab == other.tab && self.control_name == other.control_name
    }
}

struct Yes {
    submission: Submission,
    until_ms: u64,
}

#[derive(Default)]
pub struct Confirmations {
    /// By the question's id.
    asked: BTreeMap<u64, Submission>,
    unused: Vec<Yes>,
}

impl Confirmations {
    pub fn ask(&mut self, question: u64, submission: Submission) {
        self.asked.insert(question, submission);
    }

    pub fn say_yes(&mut self, question: u64, now_ms: u64) -> Submission {
        let submission = self.asked.remove(&question).expect("the question was asked");
        self.unused.push(Yes { submission: submission.clone(), until_ms: now_ms + YES_LASTS_MS });
        submission
    }

    pub fn unused(&self, now_ms: u64) -> impl Iterator<Item = &Submission> {
        self.unused.iter().filter(move |yes| now_ms <= yes.until_ms).map(|yes| &yes.submission)
    }

    /// Uses up a yes for this very submission, and says whether there was one.
    pub fn use_yes(&mut self, submission: &Submission, now_ms: u64) -> bool {
        self.unused.retain(|yes| now_ms <= yes.until_ms);
        let Some(index) = self.unused.iter().position(|yes| yes.submission == *submission) else { return false };
        self.unused.remove(index);
        true
    }
}
