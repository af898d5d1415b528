//! Nothing happens outside the gates: each input, request and reply is judged by the owner's policy at that moment.

use protocol::Reply;

use super::Checkers;
use super::confirmations::{Form, Submission};
use crate::chrome::{Cause, Input, Passage, Request};
use crate::web::{self, Mark};

pub struct Navigation {
    /// The call that set it off.
    call: Option<usize>,
    /// Its present request was made while the tab was the owner's, whom no gate binds.
    is_owners: bool,
}

impl Checkers {
    #[track_caller]
    fn require_allowed(&mut self, call: usize, host: &str, tab: &str, promise: &str) {
        let agent = self.calls.get(call).agent().to_owned();
        assert!(self.policy.allows(&agent, host, tab), "{promise}");
        self.policy.note_use(&agent, host, tab, &mut self.counts);
    }

    pub(super) fn check_input(&mut self, tab: &str, input: &Input, mark: Mark, host: Option<&str>) {
        match input {
            Input::MouseDown => self.counts.add("click"),
            Input::KeyDown { .. } => self.counts.add("key"),
            Input::InsertText { .. } => self.counts.add("inserted text"),
            _ => {}
        }
        assert!(!self.policy.is_read_only, "no input under read-only");
        let Some(host) = host else { return };
        assert!(!self.policy.denies(host), "no input on a denied site");
        self.require_allowed(self.calls.number_of(mark), host, tab, "no input on a site that is not allowed");
    }

    pub(super) fn check_page_text(&mut self, call: usize, reply: &Reply) {
        let text = reply.text();
        for host in web::HOSTS {
            if !text.contains(&web::words_of(host)) {
                continue;
            }
            self.counts.add("page read");
            let tab = reply.tab.as_deref().expect("a page is in a tab");
            assert!(!self.policy.denies(host), "no text of a denied site in a reply");
            self.require_allowed(call, host, tab, "no text of a site that is not allowed in a reply");
        }
    }

    pub(super) fn see_request_made(&mut self, tab: &str, request: &Request, now_ms: u64) {
        let call = match request.cause {
            _ if request.redirected_from.is_some() => self.navigations[tab].call,
            Cause::Extension(Some(mark)) | Cause::Link(mark) | Cause::Form { control: mark, .. } => {
                Some(self.calls.number_of(mark))
            }
            Cause::Extension(None) | Cause::Page => None,
        };
        let is_owners = self.ownership.is_owners(tab, now_ms);
        self.navigations.insert(tab.to_owned(), Navigation { call, is_owners });
    }

    pub(super) fn check_request(&mut self, tab: &str, request: &Request, passage: Passage, now_ms: u64) {
        let Navigation { call, is_owners } = self.navigations[tab];
        if is_owners {
            return;
        }
        let host = web::host_of(&request.address).expect("a request is for a site");
        let has_ended = call.is_some_and(|call| !self.calls.get(call).is_running);
        assert!(!self.policy.denies(host), "no request for a denied site");

        // A page may go by itself to a site that is not allowed yet; reading it is what asks.
        let Some(call) = call else { return };
        assert!(!self.calls.get(call).replied_pending(), "no request after a pending reply");
        // Once its call has ended, a navigation is the page's own.
        if !has_ended || passage == Passage::Abandoned {
            self.require_allowed(call, host, tab, "no request for a site that is not allowed");
        }
        if self.policy.confirms {
            self.check_submission(call, request, tab, now_ms);
        }
    }

    fn check_submission(&mut self, call: usize, request: &Request, tab: &str, now_ms: u64) {
        let Some(form) = Form::sent_by(request) else { return };
        let issued = self.calls.get(call);
        let sent = Submission {
            agent: issued.agent().to_owned(),
            tab: tab.to_owned(),
            control_name: web::control_name(issued.mark),
            form,
        };
        if self.confirmations.use_yes(&sent, now_ms) {
            self.counts.add("confirmed submission");
            if issued.is_repetition() {
                self.counts.add("submission confirmed for a repeated call");
            }
            return;
        }
        // Of several yeses for this control, the core would have taken one for the same document.
        let near = self.confirmations.unused(now_ms).filter(|agreed| agreed.has_same_control(&sent));
        let misfit = near.max_by_key(|agreed| agreed.form.document == sent.form.document).cloned();
        let promise = "no submission without an unused yes for it";
        let agreed = misfit.expect(promise);
        let limit = self.known_limits.explain(request, call, &sent, &agreed).expect(promise);
        self.confirmations.use_yes(&agreed, now_ms);
        self.counts.add(limit);
    }

    pub(super) fn count_refusal(&mut self, request: &Request) {
        if request.redirected_from.is_some() {
            self.counts.add("blocked redirect");
        } else if request.is_submission() {
            self.counts.add("blocked submission");
        } else if matches!(request.cause, Cause::Link(_)) {
            self.counts.add("blocked link");
        }
    }
}
