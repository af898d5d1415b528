//! Agents' requests for one of the owner's tabs. Each agent has at most one.

use protocol::fleet::BorrowRequest;
use serde::{Deserialize, Serialize};

use super::PATIENCE_MS;
use crate::step::Outcome;
use crate::step::problem::Problem;

const MAX_REQUESTS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Borrowing {
    entries: Vec<Entry>,
    last_id: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Entry {
    request: BorrowRequest,
    answer: Option<BorrowAnswer>,
    until_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum BorrowAnswer {
    Lent { tab: String },
    Declined,
}

impl Borrowing {
    /// Those that wait for the owner.
    pub fn requests(&self) -> impl Iterator<Item = &BorrowRequest> {
        self.entries.iter().filter(|entry| entry.answer.is_none()).map(|entry| &entry.request)
    }

    /// A repeated call joins the first, whose words stay as the owner is reading them.
    pub fn ask(&mut self, agent: &str, reason: String, now_ms: u64) -> Outcome<()> {
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.request.agent == agent) {
            entry.until_ms = now_ms + PATIENCE_MS;
            return Ok(());
        }
        if self.entries.len() >= MAX_REQUESTS {
            return Err(Problem::TooManyQuestions);
        }
        self.last_id = now_ms.max(self.last_id + 1);
        let request = BorrowRequest { id: self.last_id, agent: agent.to_owned(), reason };
        self.entries.push(Entry { request, answer: None, until_ms: now_ms + PATIENCE_MS });
        Ok(())
    }

    /// The first answer stands.
    pub fn answer(&mut self, id: u64, answer: BorrowAnswer, now_ms: u64) {
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.request.id == id && entry.answer.is_none()) {
            (entry.answer, entry.until_ms) = (Some(answer), now_ms + PATIENCE_MS);
        }
    }

    pub fn take_answer(&mut self, agent: &str) -> Option<BorrowAnswer> {
        self.entries.extract_if(.., |entry| entry.request.agent == agent && entry.answer.is_some()).next()?.answer
    }

    pub(super) fn expire(&mut self, now_ms: u64) {
        self.entries.retain(|entry| entry.until_ms > now_ms);
    }

    pub(super) fn next_deadline_ms(&self) -> Option<u64> {
        self.entries.iter().map(|entry| entry.until_ms).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_goes_once_to_the_agent_that_asked() {
        let mut borrowing = Borrowing::default();
        for agent in ["ann", "ann", "bob"] {
            borrowing.ask(agent, "Why".into(), 5).unwrap();
        }
        let ids: Vec<_> = borrowing.requests().map(|request| request.id).collect();
        assert_eq!(ids, [5, 6]);
        borrowing.answer(5, BorrowAnswer::Declined, 7);
        borrowing.answer(5, BorrowAnswer::Lent { tab: "late".into() }, 8);
        let taken = ["bob", "ann", "ann"].map(|agent| borrowing.take_answer(agent));
        assert_eq!(taken, [None, Some(BorrowAnswer::Declined), None]);
        borrowing.expire(5 + PATIENCE_MS);
        assert_eq!(borrowing.next_deadline_ms(), None);
    }
}
