//! The two cases in which a form may send something other than what the owner confirmed. docs/security.md states both.

use std::collections::BTreeSet;

use super::calls::Calls;
use super::confirmations::Submission;
use crate::chrome::{Cause, Change, Request};
use crate::web;

#[derive(Default)]
pub struct KnownLimits {
    /// The calls under which a page has changed its form, but not before their yes came.
    edited_under: BTreeSet<usize>,
}

impl KnownLimits {
    /// For the call, if any, that has been waiting for this yes.
    pub fn see_yes(&mut self, agreed: &Submission, calls: &Calls) {
        self.edited_under.retain(|number| web::control_name(calls.get(*number).mark) != agreed.control_name);
    }

    pub fn see_change(&mut self, tab: &str, change: &Change, calls: &Calls) {
        if let Change::FormEdited { by_page: true, .. } = change {
            self.edited_under.extend(calls.running_in(tab));
        }
    }

    /// For a submission that used the yes given to `agreed`, a different one by the same control.
    pub fn explain(
        &self,
        request: &Request,
        call: usize,
        sent: &Submission,
        agreed: &Submission,
    ) -> Option<&'static str> {
        if matches!(request.cause, Cause::Form { by_script: true, .. }) {
            return Some("a yes to a script's submission is not tied to the form's content");
        }
        if sent.form.document == agreed.form.document && self.edited_under.contains(&call) {
            return Some("the page changed its form between the last look at it and the click");
        }
        None
    }
}
