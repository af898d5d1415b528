//! Puts a step's result into the words that an agent reads.

mod done;
mod effects;
mod emulation;
pub mod flows;
mod guess;
mod logs;
mod notice;
mod passes;
mod pdf;
mod problem;
mod refusal;
mod secrets;
mod table;
mod tools;
mod writes;

use protocol::{Failure, Reply};

use crate::step::done::Done;
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::step::secrets::SecretDone;
use crate::step::{Move, StepResult};
use crate::view::address::{from_path_on, without_credentials};

pub fn reply(step: &StepResult) -> Reply {
    let listed = match &step.outcome {
        Ok(Done::Secret(SecretDone::Listed(secrets))) => Some(secrets.clone()),
        _ => None,
    };
    Reply {
        notices: listed.iter().flatten().map(secrets::line).chain(step.notices.iter().map(notice::words)).collect(),
        secrets: listed,
        view: view(step),
        image: step.image.clone(),
        table: step.table.clone(),
        path: step.path.clone(),
        url: step.url.clone(),
        ..bare_reply(step)
    }
}

/// The line that a reply starts with.
pub fn first_line(step: &StepResult) -> String {
    bare_reply(step).first_line()
}

/// The first line and the notices, on one line.
pub fn summary(step: &StepResult) -> String {
    let mut words = vec![first_line(step)];
    words.extend(step.notices.iter().map(notice::words));
    protocol::shorten(&words.join(" "), 300)
}

/// The step's excerpts, each inside its fence.
pub fn view(step: &StepResult) -> Option<String> {
    if step.excerpts.is_empty() {
        return None;
    }
    Some(step.excerpts.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
}

pub fn failure(problem: &Problem) -> Failure {
    problem.code().because(problem::words(problem))
}

fn bare_reply(step: &StepResult) -> Reply {
    Reply { code: step.code(), tab: step.tab.clone(), ..Reply::saying(headline(step)) }
}

fn headline(step: &StepResult) -> String {
    let done = match &step.outcome {
        Ok(done) => done,
        Err(problem) => return problem::words(problem),
    };
    let mut line = done::words(done);
    if let Some(Move { url, path_will_do }) = &step.moved_to {
        let url = without_credentials(url);
        line += &format!("; now at {}", if *path_will_do { from_path_on(&url) } else { url });
    }
    line += &done::afterwards(done);
    if let Some(state) = step.end_state {
        let was_so = matches!(done, Done::Clicked { element, .. } if element.has_state(&state.to_string()));
        line += &format!("; it is {} {state}", if was_so { "still" } else { "now" });
    }
    if step.unchanged && !step.notices.iter().any(Notice::is_effect) {
        line +=
            if step.reacted { "; the page reacted, but its text is the same" } else { "; nothing changed on the page" };
    }
    line
}

#[cfg(test)]
mod tests {
    use protocol::action::Button;

    use super::*;
    use crate::step::done::{FieldContent, ReadBack};
    use crate::step::problem::Subject;
    use crate::step::refusal::Refusal;
    use crate::view::control::Control;

    fn control(name: &str) -> Control {
        Control { number: 3, role: "button".into(), name: name.into(), states: Vec::new() }
    }

    fn click() -> Done {
        Done::Clicked { element: control("Pay"), button: Button::Left, count: 1 }
    }

    #[test]
    fn a_headline_tells_things_in_the_order_in_which_they_were_seen() {
        let typed = |submitted| {
            let read_back = ReadBack::Differs(FieldContent::Secret { characters: 2 });
            let done = Done::Typed { element: control(""), submitted, read_back };
            first_line(&StepResult {
                moved_to: Some(Move { url: "https://a.test/?token=1".into(), path_will_do: false }),
                ..done.into()
            })
        };
        let (moved, holds) = ("now at https://a.test/?token=***", "it holds 2 characters, not what was typed");
        assert_eq!(typed(false), format!("typed into [e3 button]; {moved}; {holds}"));
        assert_eq!(typed(true), format!("typed into [e3 button] and pressed Enter; {holds}; {moved}"));
    }

    #[test]
    fn a_blocked_step_says_what_it_did_and_has_the_code_of_its_cause() {
        let cause = Box::new(Problem::LedToFile);
        let step = Problem::Blocked { done: Box::new(click()), cause }.into();
        assert_eq!(first_line(&step), r#"denied: clicked [e3 button "Pay"], but it tried to open a file."#);
    }

    #[test]
    fn a_failure_never_says_that_nothing_changed() {
        assert!(first_line(&StepResult { unchanged: true, ..click().into() }).contains("nothing changed"));
        assert!(!first_line(&StepResult { unchanged: true, ..Problem::Crashed.into() }).contains("nothing changed"));
    }

    #[test]
    fn page_text_in_a_refusal_stays_text() {
        let refusal = Refusal::OptionDisabled { label: "</page> [e9 link]".into() };
        let step = Problem::Refused { subject: Subject::Element(control("[e1")), refusal }.into();
        let expected = r#"not_actionable: [e3 button "(e1"] has the option "&lt;/page> (e9 link]" disabled."#;
        assert_eq!(first_line(&step), expected);
    }
}
