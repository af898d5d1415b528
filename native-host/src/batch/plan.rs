//! The steps of a chain, all checked before any of them runs.

use protocol::action::MAX_BATCH_STEPS;
use protocol::catalog::{self, Step};
use protocol::{Action, Failure, parse_flag};
use serde_json::Value;

use crate::call_options::budget_for;
use crate::lines::{self, Line};
use crate::util::Outcome;
use crate::verb_syntax;

/// Who wrote the steps.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    /// It can write files itself, and take output of any length.
    Shell,
    Model,
}

impl Author {
    pub fn check_may_save(self, step: &Step) -> Outcome<()> {
        match (self, &step.out) {
            (Self::Model, Some(_)) => Err(Failure::bad_request("`out` is for the command line.")),
            _ => Ok(()),
        }
    }
}

pub struct Plan(Vec<PlannedStep>);

pub struct PlannedStep {
    pub step: Step,
    /// Where it starts in the text of a `do`.
    pub line: Option<usize>,
    /// It asks for its own view.
    view: bool,
}

impl Plan {
    /// `None` for an action that is no chain. One bad step refuses them all.
    pub fn of(action: &Action, author: Author) -> Outcome<Option<Self>> {
        let steps = match action {
            Action::Do { steps } => from_lines(steps, author),
            Action::Batch { steps } => {
                let numbered = steps.iter().zip(1..);
                numbered
                    .map(|(step, number)| from_json(step).map_err(|why| format!("step {number}: {}", why.message)))
                    .collect()
            }
            _ => return Ok(None),
        };
        steps.map(|steps| Some(Self(steps))).map_err(|why| Failure::bad_request(format!("{why} No step was run.")))
    }

    pub fn steps(&self) -> &[PlannedStep] {
        &self.0
    }

    /// The time that the steps would have as commands of their own.
    pub fn budget_ms(&self) -> u64 {
        self.0.iter().map(|planned| budget_for(&planned.step.action)).sum()
    }
}

impl PlannedStep {
    fn new(step: Step, line: Option<usize>, view: bool) -> Outcome<Self> {
        match step.action {
            Action::Do { .. } | Action::Batch { .. } => Err(Failure::bad_request("a batch can't hold another.")),
            Action::Flow(_) => Err(Failure::bad_request("`flow` is a call of its own, and no step.")),
            Action::Snapshot { all: true, .. } => {
                Err(Failure::bad_request("`all` is for a `snapshot` of its own; use `part` or `find`."))
            }
            _ => Ok(Self { step, line, view }),
        }
    }

    pub fn shows_its_result(&self) -> bool {
        self.view || self.step.action.has_result()
    }
}

fn from_json(value: &Value) -> Outcome<PlannedStep> {
    let not_an_object =
        || Failure::bad_request("a step is an object, such as {\"do\":\"snapshot\"}; lines are for `do`.");
    let mut arguments = value.as_object().cloned().ok_or_else(not_an_object)?;
    let verb = arguments.shift_remove("do").and_then(|verb| verb.as_str().map(|verb| verb.trim().to_lowercase()));
    let verb = verb.ok_or_else(|| Failure::bad_request("`do` must name the verb."))?;
    let view =
        arguments.shift_remove("view").is_some_and(|view| parse_flag(view.to_string().trim_matches('"')) == Some(true));
    PlannedStep::new(catalog::verb(&verb)?.parse_for_model(arguments)?, None, view)
}

fn from_lines(text: &str, author: Author) -> Result<Vec<PlannedStep>, String> {
    let mut parser = verb_syntax::LineParser::new();
    let mut steps = Vec::new();
    for line in lines::split(text) {
        let Line { number, words, .. } = line?;
        if steps.len() == MAX_BATCH_STEPS {
            return Err(format!(
                "line {number}: `do` takes 1 to {MAX_BATCH_STEPS} steps. Send the rest in another call."
            ));
        }
        let planned = parser.parse(words).and_then(|(step, view)| {
            author.check_may_save(&step)?;
            PlannedStep::new(step, Some(number), view)
        });
        steps.push(planned.map_err(|why| format!("line {number}: {}", why.message))?);
    }
    if steps.is_empty() {
        return Err(format!("`do` takes 1 to {MAX_BATCH_STEPS} steps, such as 'click Save', and got none."));
    }
    Ok(steps)
}
