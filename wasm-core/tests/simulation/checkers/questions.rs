//! Follows the questions that the owner is shown, and turns each answer into what it allows.

use protocol::fleet::{Answer, Question};

use super::confirmations::Submission;
use super::{Checkers, client_of};

fn kind_of(question: &Question) -> &'static str {
    match &question.control {
        Some(control) if !control.writes.is_empty() => "write",
        Some(_) => "confirmation",
        None => "site",
    }
}

impl Checkers {
    pub(super) fn see_questions(&mut self, shown: &[Question]) {
        let mut earlier = std::mem::take(&mut self.questions);
        for question in shown {
            if earlier.remove(&question.id).is_none() {
                self.see_new_question(question);
            }
            self.questions.insert(question.id, question.clone());
        }
        for _ in earlier {
            self.counts.add("unanswered question");
        }
    }

    fn see_new_question(&mut self, question: &Question) {
        self.counts.add(&format!("{} question", kind_of(question)));
        let Some(control) = question.control.as_ref().filter(|control| control.writes.is_empty()) else { return };
        let page = &self.pages[&control.tab];
        let submission = Submission {
            agent: question.askers.keys().next().expect("someone asks").clone(),
            tab: control.tab.clone(),
            control_name: control.name.clone(),
            form: page.paused_form.as_ref().unwrap_or(&page.form).clone(),
        };
        self.confirmations.ask(question.id, submission);
    }

    pub(super) fn see_answer(&mut self, id: u64, answer: Answer, now_ms: u64) {
        let question = self.questions.remove(&id).expect("the owner answers what is shown");
        self.counts.add(&format!("{} answer {answer:?}", kind_of(&question)));
        if let Some(card) = question.control.as_ref().filter(|control| !control.writes.is_empty()) {
            let agent = question.askers.keys().next().expect("someone asks");
            return self.writes.answer(agent, &card.writes, answer, now_ms);
        }
        if answer == Answer::Deny {
            return;
        }
        // To a confirmation, Always is a yes for this once too.
        if question.control.is_some() {
            let agreed = self.confirmations.say_yes(id, now_ms);
            self.known_limits.see_yes(&agreed, &self.calls);
            return;
        }
        for agent in question.askers.keys() {
            if answer == Answer::Always {
                self.policy.grant(client_of(agent), &question.site.host);
            } else {
                self.policy.allow_once(agent, &question.site.host);
            }
        }
    }
}
