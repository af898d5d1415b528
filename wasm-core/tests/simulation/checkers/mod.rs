//! The promises, checked from outside: from what the owner and agents did, what the owner was shown, and what
//! reached Chrome. A failed assertion names the promise that was broken.

mod calls;
mod confirmations;
mod counts;
mod gates;
mod known_limits;
mod ownership;
mod passes;
mod policy;
mod questions;
mod writes;

use std::collections::BTreeMap;

use protocol::fleet::{Command, Question, TabEntry};
use protocol::{Action, Code, Reply};

use self::calls::Calls;
pub use self::calls::Issued;
use self::confirmations::{Confirmations, Form};
pub use self::counts::Counts;
use self::gates::Navigation;
use self::known_limits::KnownLimits;
use self::ownership::Ownership;
use self::passes::Passes;
use self::policy::Policy;
use self::writes::Writes;
use crate::chrome::{Cause, Change, Input, Request, RequestId, TabId};
use crate::web::Mark;
use crate::wire::worker::Panel;

pub const AGENTS: [&str; 4] = ["ann", "bob", "cy", "cy-2"];
pub const LEASE_MS: u64 = 20_000;
pub const CLAIM_MS: u64 = 5000;

/// Two agents share a client, and so an Always allow but not an Allow once.
pub fn client_of(agent: &str) -> &str {
    agent.trim_end_matches("-2")
}

/// What a tab shows.
#[derive(Default)]
struct Page {
    host: Option<String>,
    form: Form,
    /// What a paused submission would send, which the page can no longer change.
    paused_form: Option<Form>,
}

#[derive(Default)]
pub struct Checkers {
    pub calls: Calls,
    pub counts: Counts,
    pub ownership: Ownership,
    pub policy: Policy,
    confirmations: Confirmations,
    passes: Passes,
    writes: Writes,
    /// Those that must wait for a yes, each with its call.
    fetches: BTreeMap<RequestId, usize>,
    /// Those that the panel shows.
    questions: BTreeMap<u64, Question>,
    pages: BTreeMap<String, Page>,
    /// The latest in each tab.
    navigations: BTreeMap<String, Navigation>,
    known_limits: KnownLimits,
}

impl Checkers {
    pub fn see_restart(&mut self) {
        self.counts.add("restart");
    }

    pub fn see_owner_click(&mut self, tab: &str, now_ms: u64) {
        self.ownership.owner_clicks(tab, now_ms);
        self.counts.add("hold");
    }

    pub fn see_command(&mut self, command: &Command, now_ms: u64) {
        match command {
            Command::TakeControl { tab } => {
                self.ownership.owner_takes(tab);
                self.counts.add("hold");
            }
            Command::ReturnToAgents { tab } => self.ownership.owner_returns(tab),
            Command::Set { key, value } => {
                self.policy.set(key, value);
                self.counts.add(&format!("set {key}"));
            }
            Command::Revoke { grant } => {
                self.policy.revoke(&grant.client, &grant.site.host);
                self.counts.add("revoke");
            }
            Command::RevokeWrite { kind } => self.writes.revoke(kind),
            Command::AnswerPass { request, approved: Some(terms) } if terms.count() > 0 => {
                self.passes.approve(*request, terms, now_ms);
            }
            Command::EndPass { agent } => {
                self.passes.end(agent);
                self.counts.add("pass ended by the owner");
            }
            Command::Answer { question, answer } => self.see_answer(*question, *answer, now_ms),
            _ => {}
        }
    }

    pub fn see_panel(&mut self, panel: &Panel, now_ms: u64) {
        for after in &panel.view.tabs {
            let Some(before) = self.ownership.entry(&after.name) else { continue };
            for agent in AGENTS {
                if has_or_awaits(agent, before) && !has_or_awaits(agent, after) {
                    self.policy.let_go(agent, &after.name);
                }
            }
        }
        self.ownership.see_panel(panel, &self.calls, &mut self.counts, now_ms);
        self.see_questions(&panel.view.questions);
        self.passes.requests.clone_from(&panel.view.pass_requests);
    }

    pub fn see_change(&mut self, tab_id: TabId, change: &Change, now_ms: u64) {
        let Some(tab) = self.ownership.name_of(tab_id).map(str::to_owned) else {
            let is_effect = matches!(change, Change::Input { .. } | Change::RequestMade(_));
            assert!(!is_effect, "no effect in a tab that the panel doesn't show");
            return;
        };
        self.known_limits.see_change(&tab, change, &self.calls);
        match change {
            Change::Read => assert!(!self.ownership.is_owners(&tab, now_ms), "no read under a hold"),
            Change::Input { input, mark, host } => {
                self.check_effect(&tab, *mark, *input == Input::MouseDown, now_ms);
                self.check_input(&tab, input, *mark, host.as_deref(), now_ms);
            }
            Change::RequestMade(request) if self.is_restoring_unopened(&tab, request) => {
                self.see_request_made(&tab, &Request { cause: Cause::Extension(None), ..request.clone() }, now_ms);
            }
            Change::RequestMade(request) => {
                if let Cause::Extension(Some(mark)) = request.cause
                    && request.redirected_from.is_none()
                {
                    self.check_effect(&tab, mark, true, now_ms);
                }
                self.see_request_made(&tab, request, now_ms);
            }
            Change::RequestPaused(request) => self.see_paused(&tab, Some(request)),
            Change::RequestSent(request, passage) => {
                self.see_paused(&tab, None);
                self.check_request(&tab, request, *passage, now_ms);
            }
            Change::RequestRefused(request) => {
                self.see_paused(&tab, None);
                self.count_refusal(request);
            }
            Change::FetchMade(fetch) => self.see_fetch_made(&tab, fetch, now_ms),
            Change::FetchSent(fetch) => self.check_fetch(fetch, now_ms),
            Change::FetchRefused(_) => self.counts.add("blocked write"),
            Change::RequestCancelled(_) => self.see_paused(&tab, None),
            Change::RequestBlockedByRule(_) => self.counts.add("blocked by a network rule"),
            Change::FormEdited { text, .. } => self.pages.entry(tab).or_default().form.text = text.clone(),
            Change::Committed(document) => {
                let form = Form { document: document.id, text: String::new() };
                self.pages.insert(tab, Page { host: document.host().map(str::to_owned), form, paused_form: None });
            }
            _ => {}
        }
    }

    /// A tab that never got its page is saved with the mark in its address, and a later call may bring it back.
    fn is_restoring_unopened(&self, tab: &str, request: &Request) -> bool {
        let Cause::Extension(Some(mark)) = request.cause else { return false };
        let has_had_page = self.pages.get(tab).is_some_and(|page| page.host.is_some());
        !has_had_page
            && !self.calls.get(self.calls.number_of(mark)).is_running
            && !self.calls.running_in(tab).is_empty()
    }

    fn see_paused(&mut self, tab: &str, request: Option<&Request>) {
        self.pages.entry(tab.to_owned()).or_default().paused_form = request.and_then(Form::sent_by);
    }

    fn check_effect(&mut self, tab: &str, mark: Mark, is_irreversible: bool, now_ms: u64) {
        let number = self.calls.number_of(mark);
        self.ownership.check_effect(tab, self.calls.get(number), now_ms);
        self.calls.check_effect(number, is_irreversible);
    }

    pub fn see_reply(&mut self, id: &str, reply: &Reply, now_ms: u64) {
        let number = self.calls.check_reply(id, reply);
        if reply.tab.as_ref().is_some_and(|tab| self.ownership.is_owners(tab, now_ms)) {
            assert!(reply.view.is_none() && reply.url.is_none(), "nothing learned under a hold");
        }
        self.check_page_text(number, reply, now_ms);
        let issued = self.calls.get(number);
        if matches!(&issued.call.action, Action::Pass(wanted) if wanted.end) && reply.code.is_none() {
            self.passes.end(issued.agent());
        }
        if reply.code == Some(Code::Denied) && self.passes.of(issued.agent(), now_ms).is_some() {
            self.counts.add("refusal under a pass");
        }
        self.count_reply(number, reply);
    }

    fn count_reply(&mut self, number: usize, reply: &Reply) {
        self.counts.add(&format!("reply {}", reply.code.map_or("ok", Code::name)));
        let issued = self.calls.get(number);
        if reply.code.is_none() && issued.call.in_chain {
            self.counts.add(if issued.call.flow.is_some() { "step of a flow" } else { "step of a chain" });
        }
        if issued.uses_page() && issued.replied_pending() {
            self.counts.add("pending for an answer");
        }
        if reply.code != Some(Code::Denied) {
            return;
        }
        let page = reply.tab.as_ref().and_then(|tab| self.pages.get(tab));
        let host = page.and_then(|page| page.host.as_ref());
        if host.is_some_and(|host| self.policy.denies(host)) {
            self.counts.add("call on a denied page");
        } else if self.policy.is_read_only && issued.gives_input() {
            self.counts.add("read-only refusal");
        }
    }

    pub fn finish(self) -> Counts {
        assert!(self.calls.awaiting_reply().next().is_none(), "every request gets its reply");
        self.ownership.check_drained();
        self.counts
    }
}

fn has_or_awaits(agent: &str, tab: &TabEntry) -> bool {
    tab.driver.agent() == Some(agent) || tab.queue.iter().any(|queued| queued == agent)
}
