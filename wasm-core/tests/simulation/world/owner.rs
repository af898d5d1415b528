//! What the owner does. The checkers are told of each act before the core is.

use std::collections::BTreeSet;

use protocol::CALL_BUDGET_MS;
use protocol::fleet::{Answer, Command, Question};
use protocol::pass::PassRequest;
use protocol::settings::{Grant, Stored};

use super::World;
use crate::checkers::{AGENTS, CLAIM_MS, LEASE_MS, client_of};
use crate::web;
use crate::wire::worker::{self, Storage};

const LONG_ABSENCE_MS: u64 = 12 * 60_000;
const GATES: [&str; 4] = ["deny", "mode", "confirm", "read-only"];
const DENY_LISTS: [&str; 4] = ["vault.test", "vault.test,mail.test", "vault.test,shop.test", "news.test"];

/// They differ by seed, since an owner who did everything at once would leave few calls to run their course.
pub struct Habits {
    /// The gates that this owner ever turns on.
    gates: Vec<&'static str>,
    /// Of so many chances to answer a question, the owner takes one.
    slowness: u64,
    /// Of so many chances to take a tab or stop an agent, the owner takes one.
    restraint: u64,
    /// `confirm`, when on, is mostly at `writes`.
    pub holds_writes: bool,
    pub gives_passes: bool,
}

impl Habits {
    pub fn choose(random: &mut fastrand::Rng) -> Self {
        let gates = GATES.into_iter().filter(|_| random.u32(0..4) > 0).collect();
        let slowness = [1, 1, 4, 12][random.usize(0..4)];
        Self { gates, slowness, restraint: random.u64(1..5), holds_writes: random.bool(), gives_passes: random.bool() }
    }
}

impl World {
    pub(super) fn store_first_policy(&mut self) {
        let mut settings = Stored::from([
            ("mode".into(), "auto".into()),
            ("lease-seconds".into(), (LEASE_MS / 1000).to_string()),
            ("claim-seconds".into(), (CLAIM_MS / 1000).to_string()),
            ("rest-seconds".into(), "8".into()),
            ("close-minutes".into(), "1".into()),
            // No site here is on the built-in list, and its length slows a debug build.
            ("deny-except".into(), "banks,brokers,crypto,password-managers,health,government-identity".into()),
        ]);
        for gate in &self.habits.gates {
            let value = self.some_value(gate);
            self.shared().checkers.policy.set(gate, value);
            settings.insert((*gate).into(), value.into());
        }
        let mut grants = BTreeSet::new();
        for agent in AGENTS {
            let site = web::HOSTS[0].parse().expect("a host is a site");
            let grant = Grant { client: client_of(agent).into(), site };
            self.shared().checkers.policy.grant(&grant.client, web::HOSTS[0]);
            grants.insert(grant);
        }
        self.shared().storage = Storage::with_policy(&settings, &grants);
    }

    fn some_value(&self, gate: &str) -> &'static str {
        let is_usual = !self.one_in(5);
        match (gate, is_usual) {
            ("deny", true) => self.pick(&DENY_LISTS).expect("there are lists"),
            ("deny", false) => "",
            ("mode", true) => "ask",
            ("mode", false) => "auto",
            ("confirm", true) if self.habits.holds_writes && !self.one_in(8) => "writes",
            // Under read-only the other gates have little to do, so it is usually off.
            ("confirm", true) | ("read-only", false) => "true",
            _ => "false",
        }
    }

    pub(super) fn owner_changes_policy(&mut self) {
        let approvals = self.shared().panel.view.approvals.clone();
        if let Some(pass) = self.pick(&approvals.passes).filter(|_| self.one_in(3)) {
            self.owner_commands(Command::EndPass { agent: pass.agent });
        } else if let Some(kind) = self.pick(&Vec::from_iter(approvals.writes)).filter(|_| self.one_in(2)) {
            self.owner_commands(Command::RevokeWrite { kind });
        } else if self.one_in(3) {
            let grants: Vec<_> = self.shared().panel.view.grants.iter().cloned().collect();
            if let Some(grant) = self.pick(&grants) {
                self.owner_commands(Command::Revoke { grant });
            }
        } else if let Some(gate) = self.pick(&self.habits.gates) {
            self.owner_commands(Command::Set { key: gate.into(), value: self.some_value(gate).into() });
        }
    }

    pub(super) fn owner_answers(&mut self) {
        if !self.one_in(self.habits.slowness) {
            return;
        }
        let requests = self.shared().panel.view.pass_requests.clone();
        if let Some(request) = self.pick(&requests) {
            return self.answer_pass(request);
        }
        let questions = self.shared().panel.view.questions.clone();
        // The newest is the likeliest to have a call waiting.
        let question = if self.one_in(4) { self.pick(&questions) } else { questions.last().cloned() };
        if let Some(question) = question {
            self.answer(&question);
        }
    }

    /// For long enough that calls reply `pending`, or even that questions and answers lapse. The newest questions
    /// then get late answers.
    pub(super) fn owner_goes_away(&mut self) {
        self.run_for(if self.one_in(6) { LONG_ABSENCE_MS } else { CALL_BUDGET_MS });
        let questions = self.shared().panel.view.questions.clone();
        for question in questions.iter().rev().take(2) {
            self.answer(question);
        }
    }

    fn answer_pass(&mut self, PassRequest { id, mut terms, .. }: PassRequest) {
        terms.read.retain(|_| !self.one_in(4));
        terms.act.retain(|_| !self.one_in(6));
        let approved = Some(terms).filter(|_| !self.one_in(6));
        self.owner_commands(Command::AnswerPass { request: id, approved });
    }

    fn answer(&mut self, question: &Question) {
        // What was true when the question was put may not be when it is answered.
        match self.roll(0..6) {
            0 => self.owner_changes_policy(),
            1 => self.page_acts(),
            _ => {}
        }
        let answer = match self.roll(0..4) {
            0 => Answer::Deny,
            1 => Answer::Always,
            _ => Answer::Once,
        };
        if self.shared().panel.view.questions.iter().any(|shown| shown.id == question.id) {
            self.owner_commands(Command::Answer { question: question.id, answer });
        }
        for agent in question.askers.keys() {
            self.agent_repeats_pending(agent);
        }
    }

    pub(super) fn owner_steers(&mut self) {
        let Some(tab) = self.pick(&self.tab_names()) else { return };
        let agent = self.some_agent().to_owned();
        match self.roll(0..40) {
            0..12 if !self.one_in(self.habits.restraint) => {}
            0..4 => self.owner_commands(Command::TakeControl { tab }),
            4..8 => self.owner_clicks_in(&tab),
            8 => self.owner_closes(&tab),
            9 | 10 => self.owner_commands(Command::StopAgent { agent, process: None }),
            11 => self.owner_commands(Command::StopAll),
            12..16 => self.owner_commands(Command::ResumeAgent { agent }),
            16..21 => self.owner_commands(Command::ResumeAll),
            21..28 => self.owner_steps_back(),
            _ => self.owner_commands(Command::ReturnToAgents { tab }),
        }
    }

    pub(super) fn owner_steps_back(&mut self) {
        self.owner_commands(Command::ResumeAll);
        for tab in self.tab_names() {
            self.owner_commands(Command::ReturnToAgents { tab });
        }
    }

    fn owner_commands(&mut self, command: Command) {
        let now_ms = self.now_ms();
        self.shared().checkers.see_command(&command, now_ms);
        self.tell_core(worker::command_event(&command));
    }

    fn owner_clicks_in(&mut self, tab: &str) {
        let Some(tab_id) = self.shared().panel.ids.get(tab).copied() else { return };
        let now_ms = self.now_ms();
        self.shared().checkers.see_owner_click(tab, now_ms);
        // Pages here report no press of an agent's, so a time is given that none of theirs could excuse.
        self.tell_core(worker::mouse_press_event(tab_id, now_ms + 1_000_000));
    }

    fn owner_closes(&mut self, tab: &str) {
        let mut shared = self.shared();
        let Some(tab_id) = shared.panel.ids.get(tab).copied() else { return };
        shared.chrome.close_tab(tab_id);
        shared.publish_changes();
    }
}
