//! The calls that are in progress in a profile.

use std::cell::RefCell;
use std::rc::Rc;

use protocol::Action;
use protocol::fleet::{Question, QuestionCause};

use crate::rules::tab_ownership::TabEvent;
use crate::run::Run;
use crate::run::phase::Phase;
use crate::step::problem::Problem;
use crate::tab::Tab;

const MAX_CALLS: usize = 512;

#[derive(Default)]
pub struct RunningCalls(RefCell<Vec<Rc<Run>>>);

impl RunningCalls {
    /// The call that is at work on the tab's page.
    pub fn on(&self, tab: &Tab) -> Option<Rc<Run>> {
        let is_here =
            |run: &&Rc<Run>| run.phase() >= Phase::HasTurn && run.tab().is_some_and(|its| its.name() == tab.name());
        self.0.borrow().iter().find(is_here).cloned()
    }

    /// The same, if it has given the page something to react to.
    pub fn acting_on(&self, tab: &Tab) -> Option<Rc<Run>> {
        let run = self.on(tab)?;
        if run.has_acted() { Some(run) } else { None }
    }

    /// What the call that has put the question is doing.
    pub fn cause_of(&self, question: &Question) -> Option<QuestionCause> {
        let runs = self.0.borrow();
        let mut askers = runs.iter().rev().filter(|run| question.askers.contains_key(run.agent()));
        askers.find_map(|run| run.target().cause_of_question(&run.call().action, &question.site))
    }

    /// Cuts off each call that may no longer go on.
    pub fn check_all(&self) {
        for run in self.0.borrow().iter() {
            if let Err(problem) = run.check() {
                run.cut_off(problem);
            }
        }
    }

    pub fn cut_off_all(&self, why: &Problem) {
        for run in self.0.borrow().iter() {
            run.cut_off(why.clone());
        }
    }

    /// A call that has ended meanwhile needs nothing.
    pub fn cancel(&self, id: &str) {
        let Some(run) = self.0.borrow().iter().find(|run| run.call().id == id).cloned() else { return };
        run.cut_off(Problem::Cancelled);
        let (Some(tab), agent) = (run.tab(), run.agent()) else { return };
        match run.call().action {
            Action::Acquire { .. } => run.tell(&tab, TabEvent::LeaveQueue(agent)),
            Action::Hold {} if !self.holds().contains(&(tab.name().to_owned(), agent.to_owned())) => {
                run.tell(&tab, TabEvent::Release { agent, to: None });
            }
            _ => {}
        }
    }

    /// The tab and the agent of each `hold` that goes on.
    pub fn holds(&self) -> Vec<(String, String)> {
        let runs = self.0.borrow();
        let holding = runs.iter().filter(|run| run.call().action == Action::Hold {} && run.why_cut_off().is_none());
        holding.filter_map(|run| Some((run.tab()?.name().to_owned(), run.agent().to_owned()))).collect()
    }

    pub(super) fn add(&self, run: &Rc<Run>) {
        if self.0.borrow().len() >= MAX_CALLS {
            run.cut_off(Problem::TooManyCalls);
        }
        self.0.borrow_mut().push(run.clone());
    }

    pub(super) fn remove(&self, run: &Rc<Run>) {
        self.0.borrow_mut().retain(|other| !Rc::ptr_eq(other, run));
    }
}
