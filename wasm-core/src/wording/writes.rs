//! The words for requests that wait for the owner.

use crate::step::writes::{WriteNotice, WriteProblem};
use crate::view::text::defuse;

const MOST_NAMED: usize = 3;

fn named(labels: &[String]) -> String {
    let first = defuse(&labels[..labels.len().min(MOST_NAMED)].join(", "));
    match labels.len().saturating_sub(MOST_NAMED) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

pub fn problem(problem: &WriteProblem) -> String {
    match problem {
        WriteProblem::Unanswered(labels) => format!(
            "{} did not leave: the owner has been asked, in Tabwarden's side panel, and has not answered. Tell the \
             user, then repeat the step with the same values; a yes is good for that once.",
            named(labels)
        ),
        WriteProblem::Denied(labels) => {
            format!("the owner did not allow {}, which did not leave. Don't retry; tell the user.", named(labels))
        }
        WriteProblem::TooMany { most } => {
            format!("the page made over {most} requests that need the owner's yes, and none of those was sent.")
        }
    }
}

pub fn notice(notice: &WriteNotice) -> String {
    match notice {
        WriteNotice::Held(labels) => format!("Held for the owner's yes: {}.", named(labels)),
        WriteNotice::Dropped(labels) => format!("Never sent, since you left the page: {}.", named(labels)),
        WriteNotice::Allowed(labels) => format!("Meanwhile the owner has allowed {}.", named(labels)),
    }
}
