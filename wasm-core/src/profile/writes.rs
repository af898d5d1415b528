//! Decides what becomes of each held write, and keeps the tab's card in step with those that wait.

use std::rc::Rc;

use protocol::fleet::Confirmation;
use protocol::{CALL_BUDGET_MS, Code};

use super::audit::AuditLog;
use crate::rules::access::Access;
use crate::rules::gates::{GateError, Place};
use crate::rules::writes::label_of;
use crate::step::Outcome;
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::step::writes::{WriteNotice, WriteProblem};
use crate::tab::writes::{HeldWrite, MAX_HELD};
use crate::tab::{Tab, holding};

/// Time for the other requests of a step to come, and for Chrome to say what made each.
const GATHER_MS: u64 = 200;

/// `is_acting`: a step is under way, which ends the wait in its own time. Says when to look again.
pub fn review(tab: &Tab, access: &mut Access, audit: &Rc<AuditLog>, is_acting: bool, now_ms: u64) -> Option<u64> {
    let mut due_ms = None;
    if !tab.writes().held().is_empty() {
        let mut review = Review { tab, access, is_acting, now_ms };
        review.drop_what_is_given_up();
        review.send_what_may_go();
        due_ms = review.ask_about_the_rest();
    }
    access.consent_mut().set_writes_late(tab.name(), !tab.writes().is_holding());
    let records = tab.writes_mut().take_records();
    records.into_iter().for_each(|record| audit.add(record));
    due_ms
}

struct Review<'a> {
    tab: &'a Tab,
    access: &'a mut Access,
    is_acting: bool,
    now_ms: u64,
}

impl Review<'_> {
    /// If the page is left with nothing to send, the step has had no yes in time, and the card stays for a late one.
    fn drop_what_is_given_up(&self) {
        let all = self.tab.writes().held().to_vec();
        if all.iter().all(|held| held.is_given_up) && all.iter().any(|held| held.was_asked) {
            return self.give_up();
        }
        for held in all.iter().filter(|held| held.is_given_up) {
            holding::abort_write(self.tab, &held.request_id, Code::Pending);
        }
    }

    fn send_what_may_go(&mut self) {
        let (tab, settings) = (self.tab, self.access.settings());
        let agent = tab.facts().answerable().agent.clone();
        let is_stopped = self.access.ownership().check_not_stopped(&agent).is_err();
        if !settings.enabled || is_stopped || self.access.is_owners(tab.name(), self.now_ms) {
            self.access.consent_mut().withdraw_writes(tab.name());
            return holding::refuse_writes(tab, Code::Denied);
        }
        let barred = tab.writes().held().iter().find_map(|held| self.check_address(held).err());
        if let Some(problem) = barred {
            self.access.consent_mut().withdraw_writes(tab.name());
            holding::refuse_writes(tab, Code::Denied);
            return tab.block(problem, self.is_acting);
        }
        let (mut allowed, mut denied) = (Vec::new(), Vec::new());
        let all = tab.writes().held().to_vec();
        for held in &all {
            let needs_yes = if held.form_url.is_some() { settings.confirm } else { settings.confirm_writes };
            let is_free = !needs_yes
                || tab.writes().is_unprompted(held)
                || self.access.approvals().writes.contains(&held.write.kind);
            let answer = match is_free {
                true => Some(true),
                false if held.is_refused => None,
                false => self.access.consent_mut().take_answer_to_write(&agent, &held.write),
            };
            match answer {
                Some(true) => {
                    holding::send_write(tab, &held.request_id);
                    allowed.extend(Some(label_of(&held.write)).filter(|_| held.was_asked));
                }
                Some(false) => denied.push(label_of(&held.write)),
                None if held.is_refused && self.now_ms >= held.held_ms + GATHER_MS => {
                    holding::abort_write(tab, &held.request_id, Code::Denied);
                }
                None => {}
            }
        }
        if !denied.is_empty() {
            self.refuse(WriteProblem::Denied(denied));
        }
        if !allowed.is_empty() && !self.is_acting {
            tab.add_notice(Notice::Write(WriteNotice::Allowed(allowed)));
        }
        if !tab.writes().is_holding() && all.iter().any(|held| held.was_asked) {
            self.access.consent_mut().withdraw_writes(tab.name());
        }
    }

    /// The rules may have changed since it was held. A form is judged by where it goes, and any other by its page.
    fn check_address(&self, held: &HeldWrite) -> Outcome<()> {
        let facts = self.tab.facts();
        let address = held.form_url.as_ref().unwrap_or(facts.real_url()).real();
        match self.access.judge(facts.answerable(), Some(self.tab.name()), address, Place::Frame) {
            Err(GateError::Refused(problem)) if !self.tab.writes().is_unprompted(held) => Err(problem),
            Err(GateError::NeedsGrant(site)) if held.is_top => Err(Problem::LedToNewSite(site)),
            _ if held.form_url.is_some() && held.write.kind.method != "GET" => {
                self.access.check_may_act(facts.answerable(), address)
            }
            _ => Ok(()),
        }
    }

    fn ask_about_the_rest(&mut self) -> Option<u64> {
        let tab = self.tab;
        let held = tab.writes().held().to_vec();
        let give_up_ms = held.first()?.held_ms + CALL_BUDGET_MS;
        let gathered_ms = held.iter().find(|held| !held.was_asked).map(|held| held.held_ms + GATHER_MS);
        if held.len() > MAX_HELD && !tab.writes().is_holding() {
            holding::refuse_writes(tab, Code::Denied);
        } else if held.len() > MAX_HELD {
            self.access.consent_mut().withdraw_writes(tab.name());
            self.refuse(WriteProblem::TooMany { most: MAX_HELD });
        } else if gathered_ms.is_some_and(|at_ms| at_ms > self.now_ms) {
            return gathered_ms;
        } else if held.iter().any(|held| held.is_refused) {
            return Some(self.now_ms + GATHER_MS);
        } else if !self.is_acting && self.now_ms >= give_up_ms {
            self.give_up();
        } else {
            self.ask(&held);
            return Some(give_up_ms).filter(|at_ms| *at_ms > self.now_ms);
        }
        None
    }

    fn ask(&mut self, held: &[HeldWrite]) {
        let card = Confirmation {
            tab: self.tab.name().to_owned(),
            name: held.iter().find_map(|held| held.record.name.clone()).unwrap_or_default(),
            writes: held.iter().map(|held| held.write.clone()).collect(),
            ..Confirmation::default()
        };
        let caller = self.tab.facts().answerable().clone();
        match self.access.consent_mut().ask_about_writes(&caller, &card, self.now_ms) {
            Ok(()) => self.tab.writes_mut().mark_asked(),
            Err(problem) => {
                holding::refuse_writes(self.tab, problem.code());
                self.tab.block(problem, self.is_acting);
            }
        }
        self.tab.changed().notify();
    }

    fn give_up(&self) {
        let labels = self.tab.writes().labels();
        self.refuse(WriteProblem::Unanswered(labels));
    }

    fn refuse(&self, problem: WriteProblem) {
        holding::refuse_writes(self.tab, problem.code());
        self.tab.block(Problem::Write(problem), self.is_acting);
    }
}
