//! Questions that wait for the owner, and the answers that are good for a while.

use std::collections::BTreeSet;

use protocol::fleet::{Answer, Confirmation, Question, QuestionCause};
use protocol::site::Site;
use protocol::wire::Caller;
use protocol::write::Write;
use serde::{Deserialize, Serialize};

use super::PATIENCE_MS;
use super::borrowing::Borrowing;
use super::flow_runs::FlowRuns;
use super::pass_requests::PassRequests;
use crate::step::Outcome;
use crate::step::problem::Problem;

const MAX_QUESTIONS: usize = 50;
const MAX_FILES: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Consent {
    questions: Vec<Question>,
    #[serde(rename = "passes")]
    visits: Vec<Visit>,
    answers: Vec<UnusedAnswer>,
    borrowing: Borrowing,
    pass_requests: PassRequests,
    flow_runs: FlowRuns,
    /// Agents and the `file:` paths that the hub has found within their reach.
    #[serde(skip)]
    files: BTreeSet<(String, String)>,
    last_id: u64,
}

/// An Allow once in use: good in one tab, until an agent lets go of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Visit {
    /// `None` for the site of a shared tab.
    agent: Option<String>,
    site: Site,
    tab: String,
    /// Set until the agent takes the tab, since a reader never lets go.
    until_ms: Option<u64>,
}

/// An answer that the agent has not come back for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct UnusedAnswer {
    agent: String,
    site: Site,
    control: Option<Confirmation>,
    yes: bool,
    until_ms: u64,
}

impl Consent {
    pub fn questions(&self) -> &[Question] {
        &self.questions
    }

    pub fn borrowing(&self) -> &Borrowing {
        &self.borrowing
    }

    pub fn borrowing_mut(&mut self) -> &mut Borrowing {
        &mut self.borrowing
    }

    pub fn pass_requests(&self) -> &PassRequests {
        &self.pass_requests
    }

    pub fn pass_requests_mut(&mut self) -> &mut PassRequests {
        &mut self.pass_requests
    }

    pub fn flow_runs_mut(&mut self) -> &mut FlowRuns {
        &mut self.flow_runs
    }

    pub fn is_open(&self, id: u64) -> bool {
        self.questions.iter().any(|question| question.id == id)
    }

    /// Adds a question, or joins the same one. Returns its id.
    pub fn add_question(
        &mut self,
        caller: &Caller,
        site: &Site,
        control: Option<&Confirmation>,
        now_ms: u64,
    ) -> Outcome<u64> {
        let same = |question: &Question| {
            question.site == *site
                && question.control.as_ref() == control
                && (control.is_none() || question.askers.contains_key(&caller.agent))
        };
        let index = match self.questions.iter().position(same) {
            Some(index) => index,
            None if self.questions.len() >= MAX_QUESTIONS => return Err(Problem::TooManyQuestions),
            None => {
                self.last_id = now_ms.max(self.last_id + 1);
                self.questions.push(Question {
                    id: self.last_id,
                    site: site.clone(),
                    askers: Default::default(),
                    control: control.cloned(),
                    until_ms: now_ms + PATIENCE_MS,
                    cause: None,
                    is_late: false,
                });
                self.questions.len() - 1
            }
        };
        self.questions[index].askers.insert(caller.agent.clone(), caller.client.clone());
        Ok(self.questions[index].id)
    }

    /// Gives each new question the step that it came up for.
    pub fn explain_questions(&mut self, cause_of: impl Fn(&Question) -> Option<QuestionCause>) {
        for question in self.questions.iter_mut().filter(|question| question.cause.is_none()) {
            question.cause = cause_of(question);
        }
    }

    pub fn answer(&mut self, id: u64, answer: Answer, now_ms: u64) -> Option<Question> {
        let question = self.questions.extract_if(.., |question| question.id == id).next()?;
        // Always allow is stored apart, and must leave no yes behind that would outlive a Revoke.
        let subjects = match &question.control {
            Some(control) if control.writes.is_empty() => vec![(question.site.clone(), Some(control.clone()))],
            _ if answer == Answer::Always => Vec::new(),
            Some(control) => control.writes.iter().map(|it| (it.kind.site.clone(), Some(same_again(it)))).collect(),
            None => vec![(question.site.clone(), None)],
        };
        for agent in question.askers.keys() {
            self.answers.extend(subjects.iter().cloned().map(|(site, control)| UnusedAnswer {
                agent: agent.clone(),
                site,
                control,
                yes: answer != Answer::Deny,
                until_ms: now_ms + PATIENCE_MS,
            }));
        }
        Some(question)
    }

    /// A tab has one card of writes. With another write it is another card, so a yes is only for what was shown.
    pub fn ask_about_writes(&mut self, caller: &Caller, card: &Confirmation, now_ms: u64) -> Outcome<()> {
        let Some(first) = card.writes.first() else { return Ok(()) };
        let id = self.add_question(caller, &first.kind.site, Some(card), now_ms)?;
        self.questions.retain(|question| question.id == id || !is_about_writes(question, &card.tab));
        Ok(())
    }

    pub fn set_writes_late(&mut self, tab: &str, is_late: bool) {
        for question in self.questions.iter_mut().filter(|question| is_about_writes(question, tab)) {
            question.is_late = is_late;
        }
    }

    pub fn withdraw_writes(&mut self, tab: &str) {
        self.questions.retain(|question| !is_about_writes(question, tab));
    }

    pub fn take_answer_to_write(&mut self, agent: &str, write: &Write) -> Option<bool> {
        self.take_answer(agent, &write.kind.site, Some(&same_again(write)))
    }

    /// Uses up the owner's answer to this very question, if there is one.
    pub fn take_answer(&mut self, agent: &str, site: &Site, control: Option<&Confirmation>) -> Option<bool> {
        let fits = |unused: &mut UnusedAnswer| {
            unused.agent == agent && unused.site == *site && unused.control.as_ref() == control
        };
        self.answers.extract_if(.., fits).next().map(|unused| unused.yes)
    }

    pub fn allow_visit(&mut self, agent: Option<&str>, site: Site, tab: &str, now_ms: u64) {
        let until_ms = agent.map(|_| now_ms + PATIENCE_MS);
        self.visits.push(Visit { agent: agent.map(str::to_owned), site, tab: tab.to_owned(), until_ms });
    }

    pub fn allows_visit(&self, agent: &str, site: &Site, tab: &str) -> bool {
        let fits = |visit: &Visit| visit.tab == tab && visit.site.covers(site);
        self.visits.iter().any(|visit| fits(visit) && visit.agent.as_deref().is_none_or(|holder| holder == agent))
    }

    pub fn share_visits(&mut self, opener: &str, popup: &str) {
        let inherited = self.visits.iter().filter(|visit| visit.tab == opener);
        let copies: Vec<_> = inherited.map(|visit| Visit { tab: popup.to_owned(), ..visit.clone() }).collect();
        self.visits.extend(copies);
    }

    /// The agent has let go of the tab; with no agent, the tab is gone.
    pub fn let_go(&mut self, tab: &str, agent: Option<&str>) {
        let ends = |visit: &Visit| match (visit.agent.as_deref(), agent) {
            (Some(holder), Some(agent)) => holder == agent,
            _ => true,
        };
        self.visits.retain(|visit| visit.tab != tab || !ends(visit));
    }

    /// Drops what has run out, and returns the questions that went unanswered.
    pub fn expire(&mut self, now_ms: u64, involved: impl Fn(&str, &str) -> bool) -> Vec<Question> {
        for visit in &mut self.visits {
            if visit.agent.as_deref().is_some_and(|agent| involved(&visit.tab, agent)) {
                visit.until_ms = None;
            }
        }
        self.visits.retain(|visit| visit.until_ms.is_none_or(|until_ms| until_ms > now_ms));
        self.answers.retain(|unused| unused.until_ms > now_ms);
        self.borrowing.expire(now_ms);
        self.pass_requests.expire(now_ms);
        self.questions.extract_if(.., |question| question.until_ms <= now_ms).collect()
    }

    pub fn next_deadline_ms(&self) -> Option<u64> {
        let questions = self.questions.iter().map(|question| question.until_ms);
        let answers = self.answers.iter().map(|unused| unused.until_ms);
        let visits = self.visits.iter().filter_map(|visit| visit.until_ms);
        questions
            .chain(answers)
            .chain(visits)
            .chain(self.borrowing.next_deadline_ms())
            .chain(self.pass_requests.next_deadline_ms())
            .min()
    }

    pub fn allow_file(&mut self, agent: &str, path: &str) {
        if self.files.len() >= MAX_FILES {
            self.forget_files();
        }
        self.files.insert((agent.to_owned(), path.to_owned()));
    }

    pub fn has_file(&self, agent: &str, path: &str) -> bool {
        self.files.contains(&(agent.to_owned(), path.to_owned()))
    }

    pub fn forget_files(&mut self) {
        self.files.clear();
    }
}

/// What an answer to one write is kept for: its fingerprint, in any tab.
fn same_again(write: &Write) -> Confirmation {
    Confirmation { fingerprint: write.fingerprint.clone(), ..Confirmation::default() }
}

fn is_about_writes(question: &Question, tab: &str) -> bool {
    question.control.as_ref().is_some_and(|control| control.tab == tab && !control.writes.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ask(consent: &mut Consent, agent: &str) -> (u64, Site) {
        let site: Site = "shop.test".parse().unwrap();
        let caller = Caller { agent: agent.into(), client: agent.into(), process: None, flow: None };
        (consent.add_question(&caller, &site, None, 0).unwrap(), site)
    }

    #[test]
    fn requests_for_one_site_merge_and_each_gets_the_answer_once() {
        let mut consent = Consent::default();
        let ((first, site), (second, _)) = (ask(&mut consent, "a"), ask(&mut consent, "b"));
        assert_eq!(first, second);
        consent.answer(first, Answer::Once, 1);
        assert_eq!(
            ["a", "a", "b", "c"].map(|agent| consent.take_answer(agent, &site, None)),
            [Some(true), None, Some(true), None]
        );
    }

    #[test]
    fn silence_is_never_a_yes() {
        let mut consent = Consent::default();
        let (id, site) = ask(&mut consent, "a");
        assert_eq!(consent.expire(PATIENCE_MS, |_, _| true).len(), 1);
        assert!(consent.answer(id, Answer::Once, PATIENCE_MS).is_none());
        assert_eq!(consent.take_answer("a", &site, None), None);
    }

    #[test]
    fn a_yes_runs_out_after_ten_minutes() {
        let mut consent = Consent::default();
        let (id, site) = ask(&mut consent, "a");
        consent.answer(id, Answer::Once, 0);
        consent.expire(PATIENCE_MS, |_, _| true);
        assert_eq!(consent.take_answer("a", &site, None), None);
    }
}
