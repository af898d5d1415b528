//! What an action has made a page do out of sight: the writes, the failed requests and the uncaught errors.

use std::collections::{HashMap, HashSet, VecDeque};

use super::writes::may_change_something;
use crate::step::effects::Exchange;
use crate::step::notice::Notice;

const MOST_KEPT: usize = 100;
/// An error that has been thrown this often with no action behind it is not an action's doing.
const USUAL_COUNT: u8 = 2;

#[derive(Default)]
pub struct Caused {
    /// An action is under way in the document that it began in. What the next one does as it loads is its own affair.
    watching: bool,
    requests: Vec<CausedRequest>,
    errors: Vec<String>,
    /// How often this document has thrown each with no action behind it.
    usual_errors: HashMap<String, u8>,
    /// Those that no step's result will tell of: they have outlasted theirs, or are the page's own writes.
    loose: VecDeque<LooseRequest>,
    /// The page's own writes that a reply has called failed, which is said once for each document.
    told: HashSet<String>,
}

struct LooseRequest {
    id: String,
    label: String,
    /// An agent has been told that it is pending.
    was_caused: bool,
}

struct CausedRequest {
    id: String,
    label: String,
    is_write: bool,
    /// It went to the page's own site, and is no beacon.
    is_for_site: bool,
    result: Option<Result<u32, String>>,
}

impl CausedRequest {
    /// `None` until it has ended.
    fn exchange(&self) -> Option<Exchange> {
        Some(Exchange { label: self.label.clone(), result: self.result.clone()? })
    }
}

impl Caused {
    pub fn begin_action(&mut self) {
        self.end_action();
        self.watching = true;
    }

    pub fn end_action(&mut self) {
        self.watching = false;
        self.errors.clear();
        for CausedRequest { id, label, result, .. } in std::mem::take(&mut self.requests) {
            if result.is_none() {
                self.add_loose(LooseRequest { id, label, was_caused: true });
            }
        }
    }

    pub fn start_document(&mut self) {
        self.watching = false;
        self.usual_errors.clear();
        self.told.clear();
    }

    /// One that no action is waiting for, such as an autosave.
    pub fn add_own_request(&mut self, id: &str, label: String, method: &str) {
        if may_change_something(method) && !self.told.contains(&label) && self.told.len() < MOST_KEPT {
            self.add_loose(LooseRequest { id: id.to_owned(), label, was_caused: false });
        }
    }

    fn add_loose(&mut self, request: LooseRequest) {
        if self.loose.len() == MOST_KEPT {
            self.loose.pop_front();
        }
        self.loose.push_back(request);
    }

    pub fn add_request(&mut self, id: &str, label: String, method: &str, is_for_site: bool) {
        if self.watching && self.requests.len() < MOST_KEPT {
            let is_write = may_change_something(method);
            self.requests.push(CausedRequest { id: id.to_owned(), label, is_write, is_for_site, result: None });
        }
    }

    /// Gives what the next reply should say of it. A redirect goes on under the same id, as a request of its own.
    pub fn set_result(&mut self, id: &str, result: Result<u32, String>) -> Option<Notice> {
        if let Some(request) = self.requests.iter_mut().rfind(|request| request.id == id) {
            request.result.get_or_insert(result);
            return None;
        }
        let request = self.loose.remove(self.loose.iter().position(|request| request.id == id)?)?;
        let exchange = Exchange { label: request.label, result };
        let is_news = request.was_caused || (exchange.has_failed() && self.told.insert(exchange.label.clone()));
        is_news.then_some(Notice::EndedMeanwhile(exchange))
    }

    pub fn add_error(&mut self, error: String) {
        if !self.watching {
            if self.usual_errors.len() == MOST_KEPT {
                self.usual_errors.clear();
            }
            let count = self.usual_errors.entry(error).or_default();
            *count = count.saturating_add(1);
        } else if self.errors.len() < MOST_KEPT && self.usual_errors.get(&error) < Some(&USUAL_COUNT) {
            self.errors.push(error);
        }
    }

    pub fn has_any(&self) -> bool {
        !self.requests.is_empty() || !self.errors.is_empty()
    }

    pub fn has_write(&self) -> bool {
        self.requests.iter().any(|request| request.is_write && matches!(request.result, Some(Ok(_))))
    }

    /// The last write to the page's own site, if each one has failed.
    pub fn refused_write(&self) -> Option<Exchange> {
        let writes = self.requests.iter().filter(|request| request.is_write && request.is_for_site);
        let mut ended: Vec<_> = writes.map(CausedRequest::exchange).collect::<Option<_>>()?;
        if ended.iter().all(Exchange::has_failed) { ended.pop() } else { None }
    }

    pub fn notices(&self) -> Vec<Notice> {
        let finished = self.requests.iter().filter_map(|request| {
            let exchange = request.exchange()?;
            if request.is_write || exchange.has_failed() { Some(exchange) } else { None }
        });
        let exchanges: Vec<_> = finished.collect();
        let threw = self.errors.first().map(|error| Notice::Threw { error: error.clone(), count: self.errors.len() });
        let exchanged = if exchanges.is_empty() { None } else { Some(Notice::Exchanges(exchanges)) };
        threw.into_iter().chain(exchanged).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_that_outlasts_its_step_is_told_later_and_a_failed_autosave_once() {
        let ended =
            |label: &str, status| Some(Notice::EndedMeanwhile(Exchange { label: label.into(), result: Ok(status) }));
        let mut caused = Caused::default();
        caused.begin_action();
        caused.add_request("1", "POST /export".into(), "POST", true);
        caused.begin_action();
        assert_eq!(caused.set_result("1", Ok(200)), ended("POST /export", 200));
        for (status, notice) in [(200, None), (500, ended("PUT /draft", 500)), (500, None)] {
            caused.add_own_request("2", "PUT /draft".into(), "PUT");
            assert_eq!(caused.set_result("2", Ok(status)), notice);
        }
        assert!(!caused.has_any());
    }

    #[test]
    fn writes_and_failures_are_told_and_reads_that_worked_are_not() {
        let mut caused = Caused::default();
        caused.add_request("before", "POST /before".into(), "POST", true);
        caused.begin_action();
        for (id, method, status) in [("1", "POST", 302), ("1", "GET", 200), ("2", "GET", 404), ("before", "GET", 200)] {
            caused.add_request(id, format!("{method} /{id}"), method, true);
            caused.set_result(id, Ok(status));
        }
        let exchange = |label: &str, status| Exchange { label: label.into(), result: Ok(status) };
        assert_eq!(caused.notices(), [Notice::Exchanges(vec![exchange("POST /1", 302), exchange("GET /2", 404)])]);
    }

    #[test]
    fn a_write_is_refused_only_if_none_to_the_site_has_worked() {
        for (writes, is_refused) in
            [(&[(true, 500), (false, 200)][..], true), (&[(true, 401), (true, 200)], false), (&[(false, 429)], false)]
        {
            let mut caused = Caused::default();
            caused.begin_action();
            for (id, (is_for_site, status)) in writes.iter().enumerate() {
                caused.add_request(&id.to_string(), "POST /".into(), "POST", *is_for_site);
                caused.set_result(&id.to_string(), Ok(*status));
            }
            assert_eq!(caused.refused_write().is_some(), is_refused, "{writes:?}");
        }
    }

    #[test]
    fn an_error_that_the_page_throws_anyway_is_not_the_actions() {
        let mut caused = Caused::default();
        ["click", "click"].into_iter().for_each(|error| caused.add_error(error.into()));
        caused.start_document();
        ["tick", "tick", "click"].into_iter().for_each(|error| caused.add_error(error.into()));
        caused.begin_action();
        ["tick", "click"].into_iter().for_each(|error| caused.add_error(error.into()));
        assert_eq!(caused.notices(), [Notice::Threw { error: "click".into(), count: 1 }]);
    }
}
