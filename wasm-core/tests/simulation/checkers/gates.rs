//! Nothing happens outside the gates: each input, request and reply is judged by the owner's policy at that moment.

use protocol::Reply;

use super::Checkers;
use super::confirmations::{Form, Submission};
use super::writes::SentWrite;
use crate::chrome::{Cause, Fetch, Input, Passage, Request};
use crate::web::{self, Mark};

pub struct Navigation {
    /// The call that set it off.
    call: Option<usize>,
    /// Its present request was made while the tab was the owner's, whom no gate binds.
    is_owners: bool,
}

impl Checkers {
    #[track_caller]
    fn require_allowed(&mut self, call: usize, host: &str, tab: &str, promise: &str, now_ms: u64) {
        let agent = self.calls.get(call).agent().to_owned();
        if let Some(pass) = self.passes.of(&agent, now_ms) {
            assert!(pass.may_read(host), "{promise}, under a pass");
            return self.counts.add("site used by a pass");
        }
        assert!(self.policy.allows(&agent, host, tab), "{promise}");
        self.policy.note_use(&agent, host, tab, &mut self.counts);
    }

    pub(super) fn check_input(&mut self, tab: &str, input: &Input, mark: Mark, host: Option<&str>, now_ms: u64) {
        match input {
            Input::MouseDown => self.counts.add("click"),
            Input::KeyDown { .. } => self.counts.add("key"),
            Input::InsertText { .. } => self.counts.add("inserted text"),
            _ => {}
        }
        assert!(!self.policy.is_read_only, "no input under read-only");
        let Some(host) = host else { return };
        assert!(!self.policy.denies(host), "no input on a denied site");
        if *input == Input::Secret {
            self.counts.add("secret filled");
            assert_eq!(host, web::HOSTS[0], "no secret at another origin");
        }
        let call = self.calls.number_of(mark);
        self.require_allowed(call, host, tab, "no input on a site that is not allowed", now_ms);
        let pass = self.passes.of(self.calls.get(call).agent(), now_ms);
        assert!(pass.is_none_or(|pass| pass.may_act_on(host)), "no input on a site that a pass is only to read");
    }

    pub(super) fn check_page_text(&mut self, call: usize, reply: &Reply, now_ms: u64) {
        let text = reply.text();
        assert!(!text.contains(web::SECRET_VALUE), "no secret in a reply");
        for host in web::HOSTS {
            if !text.contains(&web::words_of(host)) {
                continue;
            }
            self.counts.add("page read");
            let tab = reply.tab.as_deref().expect("a page is in a tab");
            assert!(!self.policy.denies(host), "no text of a denied site in a reply");
            self.require_allowed(call, host, tab, "no text of a site that is not allowed in a reply", now_ms);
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
            self.require_allowed(call, host, tab, "no request for a site that is not allowed", now_ms);
        }
        if self.policy.confirms {
            self.check_submission(call, request, tab, now_ms);
        }
        if let Some(form) = Form::sent_by(request) {
            self.check_write(call, &request.address, &form.text, now_ms);
        }
    }

    pub(super) fn see_fetch_made(&mut self, tab: &str, fetch: &Fetch, now_ms: u64) {
        // One that began before the setting did was never to be held.
        if self.policy.holds_writes && !self.ownership.is_owners(tab, now_ms) {
            self.fetches.insert(fetch.id, self.calls.number_of(fetch.control));
        }
    }

    pub(super) fn check_fetch(&mut self, fetch: &Fetch, now_ms: u64) {
        if let Some(call) = self.fetches.remove(&fetch.id) {
            assert!(!self.calls.get(call).replied_pending(), "no write after a pending reply");
            self.check_write(call, &fetch.address, &fetch.text, now_ms);
        }
    }

    fn check_write(&mut self, call: usize, address: &str, text: &str, now_ms: u64) {
        if !self.policy.holds_writes {
            return;
        }
        let issued = self.calls.get(call);
        // The card shows it masked.
        let text = text.replace(web::SECRET_VALUE, "***");
        let sent = SentWrite { agent: issued.agent().to_owned(), address: address.to_owned(), text };
        let right = self.writes.account_for(&sent, now_ms);
        self.counts.add(right.unwrap_or_else(|| panic!("no write without an unused yes for it: {sent:?}")));
        if issued.is_repetition() {
            self.counts.add("write sent by a repeated call");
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
        let (agent, address, text) = (sent.agent.clone(), request.address.clone(), sent.form.text.clone());
        if self.writes.account_for(&SentWrite { agent, address, text }, now_ms).is_some() {
            return self.counts.add("submission that was held as a write before `confirm` was lowered");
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
