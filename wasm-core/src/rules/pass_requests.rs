//! Agents' requests for a pass. Each agent has at most one.

use protocol::pass::{PassRequest, Terms};
use serde::{Deserialize, Serialize};

use super::PATIENCE_MS;
use crate::step::Outcome;
use crate::step::problem::Problem;

const MAX_REQUESTS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PassRequests {
    entries: Vec<Entry>,
    last_id: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Entry {
    request: PassRequest,
    /// What the agent's call named, by which its repetition is known. The request has what its pass had too.
    named: Terms,
    approved: Option<bool>,
    until_ms: u64,
}

impl PassRequests {
    /// Those that wait for the owner.
    pub fn waiting(&self) -> impl Iterator<Item = &PassRequest> {
        self.entries.iter().filter(|entry| entry.approved.is_none()).map(|entry| &entry.request)
    }

    /// A repeated call joins the first. Any other takes its place under a new id, so that a click on the card that
    /// the owner has read approves nothing else.
    pub fn ask(&mut self, request: PassRequest, named: &Terms, now_ms: u64) -> Outcome<()> {
        let is_same = |entry: &&mut Entry| {
            let (old, new) = (&entry.request, &request);
            entry.approved.is_none()
                && old.agent == new.agent
                && (&old.terms, &old.flows, old.duration_ms) == (&new.terms, &new.flows, new.duration_ms)
        };
        if let Some(entry) = self.entries.iter_mut().find(is_same) {
            (entry.named, entry.until_ms) = (named.clone(), now_ms + PATIENCE_MS);
            return Ok(());
        }
        self.withdraw(&request.agent);
        if self.entries.len() >= MAX_REQUESTS {
            return Err(Problem::TooManyQuestions);
        }
        self.last_id = now_ms.max(self.last_id + 1);
        let request = PassRequest { id: self.last_id, ..request };
        self.entries.push(Entry { request, named: named.clone(), approved: None, until_ms: now_ms + PATIENCE_MS });
        Ok(())
    }

    pub fn withdraw(&mut self, agent: &str) {
        self.entries.retain(|entry| entry.request.agent != agent);
    }

    /// The first answer stands.
    pub fn answer(&mut self, id: u64, approved: bool, now_ms: u64) -> Option<PassRequest> {
        let entry = self.entries.iter_mut().find(|entry| entry.request.id == id && entry.approved.is_none())?;
        (entry.approved, entry.until_ms) = (Some(approved), now_ms + PATIENCE_MS);
        Some(entry.request.clone())
    }

    /// Gives all that the owner was asked, and whether they approved any of it.
    pub fn take_answer(&mut self, agent: &str, named: &Terms) -> Option<(Terms, bool)> {
        let is_it =
            |entry: &mut Entry| entry.request.agent == agent && entry.named == *named && entry.approved.is_some();
        let entry = self.entries.extract_if(.., is_it).next()?;
        Some((entry.request.terms, entry.approved?))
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

    fn ask(requests: &mut PassRequests, site: &str) -> (u64, Terms) {
        let terms = Terms { act: [site.parse().unwrap()].into(), ..Terms::default() };
        let (agent, reason) = ("ann".into(), "Why".into());
        let request =
            PassRequest { id: 0, agent, process: None, reason, terms: terms.clone(), flows: [].into(), duration_ms: 1 };
        requests.ask(request, &terms, 5).unwrap();
        (requests.waiting().last().unwrap().id, terms)
    }

    #[test]
    fn a_yes_to_one_card_is_no_yes_to_the_card_that_replaced_it() {
        let mut requests = PassRequests::default();
        let (first, old_terms) = ask(&mut requests, "shop.test");
        assert_eq!(ask(&mut requests, "shop.test").0, first);
        let (second, terms) = ask(&mut requests, "evil.test");
        assert_eq!(requests.answer(first, true, 6), None);
        requests.answer(second, false, 6).unwrap();
        assert_eq!(requests.answer(second, true, 7), None);
        let taken = [&old_terms, &terms, &terms].map(|named| requests.take_answer("ann", named));
        assert_eq!(taken, [None, Some((terms, false)), None]);
    }
}
