//! The words for `tool`.

use protocol::{counted, shorten};

use crate::step::tools::{CallEnd, InputFault, ToolDone, ToolNotice, ToolProblem};
use crate::view::text::quoted;

const MOST_NAMED: usize = 12;

pub fn done(done: &ToolDone) -> String {
    match done {
        ToolDone::Listed { count: 0 } => "the page offers no tools".into(),
        ToolDone::Listed { count } => {
            format!("the page offers {}; `tool NAME JSON` calls one", counted(*count, "tool"))
        }
        ToolDone::Called { name, end: CallEnd::Answered } => format!("called {}", named(name)),
        ToolDone::Called { name, end: CallEnd::Filled } => {
            format!("called {}, which fills in a form and leaves it for you to submit", named(name))
        }
        ToolDone::Called { name, end: CallEnd::Interrupted } => {
            format!("called {}, which has not answered", named(name))
        }
    }
}

pub fn notice(ToolNotice::Offered(names): &ToolNotice) -> String {
    if names.is_empty() {
        return "The page's tools are gone.".into();
    }
    format!("The page offers tools: {}. `tool` describes them.", listed(names))
}

pub fn problem(problem: &ToolProblem) -> String {
    match problem {
        ToolProblem::NoWebMcp => {
            "this browser has no WebMCP, or has it turned off, so no page can offer tools. Managed \
            profiles turn it on where they can. Use the other verbs."
                .into()
        }
        ToolProblem::BadInput(InputFault::Missing(name)) => {
            format!("the tool needs {} in its input. Nothing was done.", named(name))
        }
        ToolProblem::BadInput(InputFault::WrongType { name, wanted }) => {
            format!("{} must be {wanted}. Nothing was done.", named(name))
        }
        ToolProblem::InsecurePage => {
            "only a page on https or localhost can offer WebMCP tools. Use the other verbs.".into()
        }
        ToolProblem::NoSuchTool { name, offered } if offered.is_empty() => {
            format!("the page has no tool {}, nor any other.", named(name))
        }
        ToolProblem::NoSuchTool { name, offered } => {
            format!("the page has no tool {}. It has {}.", named(name), listed(offered))
        }
        ToolProblem::InSeveralFrames { name } => {
            format!("several frames offer a tool {}. Open the one that you mean in a tab of its own.", named(name))
        }
        ToolProblem::Replaced { name } => {
            format!("the page changed while the owner was asked, so {} was not called.", named(name))
        }
        ToolProblem::Failed { name } => format!("the tool {} failed. It may have done part of its work.", named(name)),
        ToolProblem::NoAnswer { name } => {
            format!(
                "the tool {} did not answer in time, and was cancelled. Look at the page before you repeat it.",
                named(name)
            )
        }
    }
}

fn named(name: &str) -> String {
    quoted(&shorten(name, 64))
}

fn listed(names: &[String]) -> String {
    let more = (names.len() > MOST_NAMED).then(|| format!("and {} more", names.len() - MOST_NAMED));
    names.iter().take(MOST_NAMED).map(|name| named(name)).chain(more).collect::<Vec<_>>().join(", ")
}
