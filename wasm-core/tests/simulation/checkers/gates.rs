//! Nothing happens outside the gates: each input, request and reply is judged by the owner's policy at that moment.

use protocol::Reply;

use super::Checkers;
use super::confirmations::{Form, Submission};
use super::known_faults::KnownFault;
use crate::chrome::{Cause, Input, Passage, Request};
use crate::web::{self, Mark};

pub struct Navigation {
    /// The call that set it off.
    call: Option<usize>,
    /// Its present request was made while the tab was the owner's, whom no gate binds.
    is_owners: bool,
}

/// Where and when something is judged, and the known fault that would explain a breach there.
#[derive(Clone, Copy)]
struct Scene<'a> {
    tab: &'a str,
    now_ms: u64,
    fault: Option<KnownFault>,
}

impl Checkers {
    #[track_caller]
    fn require(&mut self, holds: bool, promise: &str, scene: Scene) {
        if holds {
            return;
        }
        let Some(fault) = scene.fault else { panic!("{promise}") };
        fault.tolerate(promise, &mut self.counts);
        self.circumstances.see_tolerated(fault, scene.tab, &self.ownership, scene.now_ms);
    }

    #[track_caller]
    fn require_allowed(&mut self, call: usize, host: &str, promise: &str, scene: Scene) {
        let agent = self.calls.get(call).agent().to_owned();
        if !self.policy.allows(&agent, host, scene.tab) && self.circumstances.take_revived(&agent, host) {
            KnownFault::RestartRevivesAllowOnce.tolerate(promise, &mut self.counts);
            self.policy.allow_once(&agent, host);
        }
        self.require(self.policy.allows(&agent, host, scene.tab), promise, scene);
        // What a fault lets by, the core has spent no Allow once on.
        if scene.fault.is_none() && self.policy.note_use(&agent, host, scene.tab, &mut self.counts) {
            self.circumstances.see_once_spent(&agent, host);
        }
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
        let scene = Scene { tab, now_ms, fault: self.circumstances.fault_of_input(tab, input, mark) };
        self.require(!self.policy.denies(host), "no input on a denied site", scene);
        self.require_allowed(self.calls.number_of(mark), host, "no input on a site that is not allowed", scene);
    }

    pub(super) fn check_page_text(&mut self, call: usize, reply: &Reply, now_ms: u64) {
        let text = reply.text();
        for host in web::HOSTS {
            if !text.contains(&web::words_of(host)) {
                continue;
            }
            self.counts.add("page read");
            let scene = Scene { tab: reply.tab.as_deref().expect("a page is in a tab"), now_ms, fault: None };
            self.require(!self.policy.denies(host), "no text of a denied site in a reply", scene);
            self.require_allowed(call, host, "no text of a site that is not allowed in a reply", scene);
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
        if passage == Passage::Abandoned && has_ended && matches!(request.cause, Cause::Extension(_)) {
            self.circumstances.see_ended_open_abandoned(tab, now_ms);
        }
        let scene = Scene { tab, now_ms, fault: self.circumstances.fault_of_request(tab, passage, now_ms) };
        self.require(!self.policy.denies(host), "no request for a denied site", scene);

        // A page may go by itself to a site that is not allowed yet; reading it is what asks.
        let Some(call) = call else { return };
        assert!(!self.calls.get(call).replied_pending(), "no request after a pending reply");
        // Once its call has ended, a navigation is the page's own.
        if !has_ended || passage == Passage::Abandoned {
            self.require_allowed(call, host, "no request for a site that is not allowed", scene);
        }
        if self.policy.confirms {
            self.check_submission(call, request, scene);
        }
    }

    fn check_submission(&mut self, call: usize, request: &Request, mut scene: Scene) {
        let Some(form) = Form::sent_by(request) else { return };
        let issued = self.calls.get(call);
        let sent = Submission {
            agent: issued.agent().to_owned(),
            tab: scene.tab.to_owned(),
            control_name: web::control_name(issued.mark),
            form,
        };
        if scene.fault.is_some() {
            // The core may have spent no yes on it, so none is used up here.
            let has_yes = self.confirmations.unused(scene.now_ms).any(|agreed| *agreed == sent);
            self.require(has_yes, "no submission without an unused yes for it", scene);
            return;
        }
        if self.confirmations.use_yes(&sent, scene.now_ms) {
            self.counts.add("confirmed submission");
            if issued.is_repetition() {
                self.counts.add("submission confirmed for a repeated call");
            }
            return;
        }
        // Of several yeses for this control, the core would have taken one for the same document.
        let near = self.confirmations.unused(scene.now_ms).filter(|agreed| agreed.has_same_control(&sent));
        let misfit = near.max_by_key(|agreed| agreed.form.document == sent.form.document).cloned();
        if let Some(agreed) = misfit {
            scene.fault = self.circumstances.fault_of_misfit(request, call, &sent, &agreed);
            self.confirmations.use_yes(&agreed, scene.now_ms);
        }
        self.require(false, "no submission without an unused yes for it", scene);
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
