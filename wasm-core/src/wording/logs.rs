//! The words for `console` and `network`.

use protocol::counted;

use crate::step::logs::{LogDone, LogNotice, LogProblem};

pub fn done(done: &LogDone) -> String {
    match done {
        LogDone::ListedMessages { count: 0 } => "no console messages to list".into(),
        LogDone::ListedRequests { count: 0 } => "no requests to list".into(),
        LogDone::ListedMessages { count } => {
            format!("the last {}; `find` narrows them", counted(*count, "console message"))
        }
        LogDone::ListedRequests { count } => {
            format!("the last {}; `find` narrows them, and an id shows one in full", counted(*count, "request"))
        }
        LogDone::ShowedRequest { number, found: None } => format!("request {number}"),
        LogDone::ShowedRequest { number, found: Some(count) } => {
            format!("found {} in request {number}", counted(*count, "line"))
        }
    }
}

pub fn notice(notice: &LogNotice) -> String {
    match notice {
        LogNotice::LeftOut { count } => format!("There is no room here for {}.", counted(*count, "earlier one")),
        LogNotice::SearchedLines => {
            "`find` has searched their addresses and results. With an id, it searches that one's bodies.".into()
        }
        LogNotice::Dropped => "Some older ones are no longer kept.".into(),
        LogNotice::NotRecorded => "There is a gap: requests are not recorded while a tab rests, or the owner has it. \
                                   To see one from then, make it happen again."
            .into(),
    }
}

pub fn problem(problem: &LogProblem) -> String {
    match problem {
        LogProblem::NoSuchRequest(number) => {
            format!("this tab has no request {number}, or no longer. `network` lists them.")
        }
    }
}
