//! What the processes tell each other of flows: the steps that may become one, and a step of one that runs.

use serde::{Deserialize, Serialize};

use crate::Action;
use crate::action::DialogAnswer;
use crate::flow_request::Values;
use crate::site::Site;
use crate::step_view::StepView;
use crate::target::{Query, Target};

pub const MAX_FLOW_STEPS: usize = 1000;

/// A step that has worked, with all that it takes to do it again in a new document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// Without any password.
    pub action: Action,
    pub targets: Vec<TracedTarget>,
    pub withheld: Option<Withheld>,
    /// The tab's address before the step, and after it.
    pub began_at: Option<String>,
    pub ended_at: Option<String>,
    /// What the page said to it.
    pub message: Option<String>,
    /// Its writes have all failed, which would stop a flow.
    pub has_failed_write: bool,
    /// Those of the frames that it used.
    pub frame_sites: Vec<Site>,
    pub tab: String,
    /// Another tab than `tab` if it led to a popup, or back from one.
    pub ended_in: String,
    /// The tab whose popup `tab` is, or else `tab`.
    pub first_tab: String,
}

/// Why a trace lacks what was typed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Withheld {
    /// It was the password of a login at this origin.
    Password { origin: String },
    /// It was a code, a card's number, a new password, or a text that had a password in it.
    Other,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TracedTarget {
    /// As the action has it.
    pub given: Target,
    /// Each finds that element and no other. The first is the best, unless a later one has a parameter's value.
    pub durable: Vec<Target>,
}

impl Trace {
    pub fn new(action: Action, tab: &str) -> Self {
        Self {
            action,
            targets: Vec::new(),
            withheld: None,
            began_at: None,
            ended_at: None,
            message: None,
            has_failed_write: false,
            frame_sites: Vec::new(),
            tab: tab.to_owned(),
            ended_in: tab.to_owned(),
            first_tab: tab.to_owned(),
        }
    }
}

/// Which step of which flow a call claims to be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlowStep {
    /// Or a file's path.
    pub name: String,
    /// Of the flow's text.
    pub digest: String,
    pub number: usize,
    pub values: Values,
    /// What the step before it in this tab has given as `actions`.
    pub after: Option<u64>,
}

/// What the reply to a step of a flow says besides.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FlowStepEnd {
    pub progress: Progress,
    /// Those of its notices that the flow's own reply must not lose: downloads, failed requests, and what is pending.
    pub highlights: Vec<String>,
    /// It ran under a pass, in a tab that the agent can't use otherwise.
    pub is_sealed: bool,
    /// It has sent a request that may change something.
    pub has_written: bool,
    /// How many actions its tab has had.
    pub actions: u64,
}

/// How far a step got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    #[default]
    NotDone,
    /// It did its part, though what should have followed may not have.
    Done,
    Unknown,
}

/// One entry of the hub's memory of an agent's steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum JournalEntry {
    /// `of_flow` has the name of the flow that took the step, and its number there.
    Worked { trace: Box<Trace>, of_flow: Option<(String, usize)> },
    /// A flow's step could not use its target.
    Missed { step: FlowStep },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FlowSummary {
    pub name: String,
    /// Its first comment.
    pub about: Option<String>,
    pub steps: usize,
    pub params: Vec<String>,
    pub sites: Vec<Site>,
    /// Why it can't be run.
    pub problem: Option<String>,
}

impl FlowSummary {
    /// What `flow run` takes to run it.
    pub fn usage(&self) -> String {
        self.params.iter().fold(self.name.clone(), |usage, key| format!("{usage} {key}=…"))
    }
}

/// `None` for a step that no short sentence says truly. `address` stands for that of an `open`.
pub fn view_of(action: &Action, address: Option<String>) -> Option<StepView> {
    use Action::{Check, Click, Dialog, Drag, Hover, Open, Press, Select, Type, Upload};
    let (kind, target, values) = match action {
        Open { url, .. } => {
            return Some(StepView {
                kind: "open".into(),
                subject: address.unwrap_or_else(|| url.to_string()),
                ..StepView::default()
            });
        }
        Click { target, count, button: None, modifiers } if modifiers.is_empty() => {
            (if *count > Some(1) { "double_click" } else { "click" }, Some(target), Vec::new())
        }
        Type { target, secret: Some(name), .. } => ("secret", Some(target), vec![name.clone()]),
        Type { target, text, .. } => {
            (if text.is_some() { "type" } else { "password" }, Some(target), Vec::from_iter(text.clone()))
        }
        Select { target, values } | Upload { target, files: values } => (action.verb(), Some(target), values.clone()),
        Press { keys, target } => ("press", target.as_ref(), vec![keys.to_string()]),
        Check { target, off } => (if *off { "uncheck" } else { "check" }, Some(target), Vec::new()),
        Hover { target } | Drag { from: target, .. } => (action.verb(), Some(target), Vec::new()),
        Dialog { answer, text } => {
            (if *answer == DialogAnswer::Accept { "accept" } else { "dismiss" }, None, Vec::from_iter(text.clone()))
        }
        _ => return None,
    };
    let mut row: Vec<_> =
        target.cloned().iter_mut().flat_map(|target| target.texts_mut()).map(|text| text.clone()).collect();
    let own = target
        .and_then(|target| if let Target::Locator { query, .. } = target { Some(query.innermost()) } else { None });
    let subject = match own {
        Some(Query::Role { role, name: None, .. }) => role.clone(),
        Some(Query::Css { .. }) | None => target.map(Target::to_string).unwrap_or_default(),
        Some(_) => row.pop().unwrap_or_default(),
    };
    // A button is the same on each run, while a link or an option may be a record's.
    let is_choice = matches!(own, Some(Query::Role { role, name: Some(_), .. }) if ["link", "option", "radio", "treeitem"].contains(&role.as_str()));
    let mut variables = if matches!(kind, "press" | "upload") { Vec::new() } else { values.clone() };
    variables.extend(row.iter().cloned());
    if is_choice {
        variables.push(subject.clone());
    }
    variables.retain(|text| !text.is_empty());
    Some(StepView {
        kind: kind.into(),
        subject,
        row,
        value: if values.is_empty() { None } else { Some(values.join(", ")) },
        submits: matches!(action, Type { submit: true, .. }),
        goes_by_place: target.is_some_and(Target::goes_by_place),
        variables,
    })
}
