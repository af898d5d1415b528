//! Promises that the core is known to break, each in one narrow case. The exceptions are all here, with the facts
//! that only they need. When a fault is mended, delete it.

use std::collections::{BTreeMap, BTreeSet};

use protocol::fleet::Command;

use super::Counts;
use super::calls::Calls;
use super::confirmations::Submission;
use super::ownership::{OWNER_GRACE_MS, Ownership};
use crate::chrome::{Cause, Change, Input, Passage, Request};
use crate::web::{self, Mark};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KnownFault {
    /// As a tab becomes the owner's, the core ends interception without first failing the request that is paused.
    HoldReleasesPausedRequest,
    /// A new worker knows nothing of a paused request, and lets it go as it ends the old worker's interception.
    RestartReleasesPausedRequest,
    /// If an `open` ends before its request is paused, and the site is no longer allowed, the core takes the request
    /// for one from the address bar. It gives the tab to the owner, and lets the request go.
    EndedOpenPassesForOwners,
    /// A request that has waited for an answer is not judged again by what the owner has set meanwhile.
    PausedRequestKeepsOldVerdict,
    /// The site is not judged again between keys.
    TypingOutlastsItsSite,
    /// After a text's first character, a refusal by the gates is taken to mean that the rest needs keys.
    TypingIgnoresRefusal,
    /// That an answer is spent is not stored at once, so a worker that starts just afterwards has it again.
    RestartRevivesAllowOnce,
    /// A yes to a script's submission is not tied to the form's content, nor, after a restart, to its document.
    ScriptedYesFitsAnyForm,
    /// The form is not looked at again between the confirmation and the click or the Enter.
    FormChangesAfterLastLook,
}

impl KnownFault {
    pub fn tolerate(self, promise: &str, counts: &mut Counts) {
        let name = format!("{self:?}");
        let is_forbidden = std::env::var("SIMULATION_FORBID").is_ok_and(|forbidden| forbidden == name);
        assert!(!is_forbidden, "{promise} (the known fault {name})");
        counts.add(&format!("known fault {name}: {promise}"));
    }
}

/// What has happened since some moment.
#[derive(Clone, Copy, Default)]
struct Since {
    restart: bool,
    policy_change: bool,
    answer: bool,
}

#[derive(Default)]
pub struct Circumstances {
    /// For each tab.
    since_request: BTreeMap<String, Since>,
    since_read: BTreeMap<String, Since>,
    /// For each call that has inserted text.
    since_insertion: BTreeMap<Mark, Since>,
    /// The agent and host of each Allow once spent since the panel last changed, and of those that a restart cut off.
    just_spent: Vec<(String, String)>,
    revived: Vec<(String, String)>,
    /// The calls under which a page has changed its form, but not before their yes came.
    edited_under: BTreeSet<usize>,
    /// Tabs that were excused for becoming the owner's, which the panel has yet to show.
    due_to_be_held: Vec<String>,
    /// Until when the core may believe, wrongly, that the owner is using each tab.
    mistaken_until_ms: BTreeMap<String, u64>,
}

impl Circumstances {
    fn all(&mut self) -> impl Iterator<Item = &mut Since> {
        self.since_request.values_mut().chain(self.since_read.values_mut()).chain(self.since_insertion.values_mut())
    }

    pub fn see_once_spent(&mut self, agent: &str, host: &str) {
        self.just_spent.push((agent.into(), host.into()));
    }

    pub fn take_revived(&mut self, agent: &str, host: &str) -> bool {
        self.revived.extract_if(.., |revived| revived.0 == agent && revived.1 == host).next().is_some()
    }

    pub fn see_restart(&mut self) {
        self.revived.append(&mut self.just_spent);
        for since in self.all() {
            since.restart = true;
        }
    }

    pub fn see_command(&mut self, command: &Command) {
        for since in self.all() {
            match command {
                Command::Set { .. } | Command::Revoke { .. } => since.policy_change = true,
                Command::Answer { .. } => since.answer = true,
                _ => {}
            }
        }
    }

    /// For the call, if any, that has been waiting for this yes.
    pub fn see_yes(&mut self, agreed: &Submission, calls: &Calls) {
        self.edited_under.retain(|number| web::control_name(calls.get(*number).mark) != agreed.control_name);
    }

    pub fn see_change(&mut self, tab: &str, change: &Change, calls: &Calls) {
        match change {
            Change::RequestMade(_) => {
                self.since_request.insert(tab.to_owned(), Since::default());
            }
            Change::Read => {
                self.since_read.insert(tab.to_owned(), Since::default());
            }
            Change::Input { input: Input::InsertText { .. }, mark, .. } => {
                self.since_insertion.insert(*mark, Since::default());
            }
            Change::FormEdited { by_page: true, .. } => self.edited_under.extend(calls.running_in(tab)),
            _ => {}
        }
    }

    pub fn fault_of_input(&self, tab: &str, input: &Input, mark: Mark) -> Option<KnownFault> {
        let is_typing = !matches!(input, Input::MouseDown | Input::OtherMouse);
        if is_typing && self.since_read[tab].policy_change {
            return Some(KnownFault::TypingOutlastsItsSite);
        }
        let is_letter = matches!(input, Input::KeyDown { .. } | Input::OtherKey);
        if is_letter && self.since_insertion.get(&mark).is_some_and(|since| since.policy_change) {
            return Some(KnownFault::TypingIgnoresRefusal);
        }
        None
    }

    pub fn see_ended_open_abandoned(&mut self, tab: &str, now_ms: u64) {
        self.mistaken_until_ms.insert(tab.to_owned(), now_ms + OWNER_GRACE_MS);
    }

    pub fn fault_of_request(&self, tab: &str, passage: Passage, now_ms: u64) -> Option<KnownFault> {
        let since = self.since_request[tab];
        let is_mistaken = self.mistaken_until_ms.get(tab).is_some_and(|until_ms| now_ms < *until_ms);
        match passage {
            Passage::Abandoned if since.restart => Some(KnownFault::RestartReleasesPausedRequest),
            Passage::Abandoned | Passage::Unscreened if is_mistaken => Some(KnownFault::EndedOpenPassesForOwners),
            Passage::Abandoned => Some(KnownFault::HoldReleasesPausedRequest),
            Passage::Continued if since.policy_change && since.answer => Some(KnownFault::PausedRequestKeepsOldVerdict),
            _ => None,
        }
    }

    /// For a submission that used the yes given to `agreed`, a different one by the same control.
    pub fn fault_of_misfit(
        &self,
        request: &Request,
        call: usize,
        sent: &Submission,
        agreed: &Submission,
    ) -> Option<KnownFault> {
        if matches!(request.cause, Cause::Form { by_script: true, .. }) {
            return Some(KnownFault::ScriptedYesFitsAnyForm);
        }
        if sent.form.document == agreed.form.document && self.edited_under.contains(&call) {
            return Some(KnownFault::FormChangesAfterLastLook);
        }
        None
    }

    pub fn see_tolerated(&mut self, fault: KnownFault, tab: &str, ownership: &Ownership, now_ms: u64) {
        if fault == KnownFault::HoldReleasesPausedRequest && !ownership.is_owners(tab, now_ms) {
            self.due_to_be_held.push(tab.to_owned());
        }
    }

    pub fn see_panel(&mut self, ownership: &Ownership, now_ms: u64) {
        self.just_spent.clear();
        for tab in self.due_to_be_held.drain(..) {
            assert!(ownership.is_owners(&tab, now_ms), "no paused request is let go by ending interception");
        }
    }
}
