//! What an action has made a page do out of sight: the writes, the failed requests and the uncaught errors.

use std::collections::HashMap;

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
}

struct CausedRequest {
    id: String,
    label: String,
    is_write: bool,
    result: Option<Result<u32, String>>,
}

impl Caused {
    pub fn begin_action(&mut self) {
        *self = Self { watching: true, usual_errors: std::mem::take(&mut self.usual_errors), ..Self::default() };
    }

    pub fn stop_watching(&mut self) {
        self.watching = false;
    }

    pub fn start_document(&mut self) {
        self.stop_watching();
        self.usual_errors.clear();
    }

    pub fn add_request(&mut self, id: &str, label: String, method: &str) {
        if self.watching && self.requests.len() < MOST_KEPT {
            let is_write = !matches!(method, "GET" | "HEAD" | "OPTIONS");
            self.requests.push(CausedRequest { id: id.to_owned(), label, is_write, result: None });
        }
    }

    /// A redirect goes on under the same id, as a request of its own.
    pub fn set_result(&mut self, id: &str, result: Result<u32, String>) {
        if let Some(request) = self.requests.iter_mut().rfind(|request| request.id == id) {
            request.result.get_or_insert(result);
        }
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

    pub fn notices(&self) -> Vec<Notice> {
        let finished = self.requests.iter().filter_map(|request| {
            let exchange = Exchange { label: request.label.clone(), result: request.result.clone()? };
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
    fn writes_and_failures_are_told_and_reads_that_worked_are_not() {
        let mut caused = Caused::default();
        caused.add_request("before", "POST /before".into(), "POST");
        caused.begin_action();
        for (id, method, status) in [("1", "POST", 302), ("1", "GET", 200), ("2", "GET", 404), ("before", "GET", 200)] {
            caused.add_request(id, format!("{method} /{id}"), method);
            caused.set_result(id, Ok(status));
        }
        let exchange = |label: &str, status| Exchange { label: label.into(), result: Ok(status) };
        assert_eq!(caused.notices(), [Notice::Exchanges(vec![exchange("POST /1", 302), exchange("GET /2", 404)])]);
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
