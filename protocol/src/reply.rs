//! What a call gives back.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Action;
use crate::fleet::TabState;

macro_rules! codes {
    ($($exit:literal => $($variant:ident $name:literal),+;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Code { $($(#[serde(rename = $name)] $variant,)+)+ }

        impl Code {
            pub const ALL: &[Self] = &[$($(Self::$variant,)+)+];

            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)+)+ }
            }

            pub fn exit_status(self) -> u8 {
                match self { $($(Self::$variant)|+ => $exit,)+ }
            }
        }
    };
}

codes! {
    1 => StaleRef "stale_ref", NotFound "not_found", Ambiguous "ambiguous", Covered "covered",
        NotActionable "not_actionable", DialogOpen "dialog_open", NavigationFailed "navigation_failed",
        NoTab "no_tab", Crashed "crashed", Unresponsive "unresponsive", ReadFirst "read_first",
        ScriptError "script_error", OutcomeUnknown "outcome_unknown";
    2 => HumanControl "human_control", Stopped "stopped";
    3 => Busy "busy", Starting "starting", Full "full";
    4 => Timeout "timeout", Pending "pending";
    5 => Denied "denied", SwitchedOff "switched_off";
    64 => BadRequest "bad_request";
    69 => Unavailable "unavailable";
}

impl Code {
    /// A failure with this code. The message says what happened and what to do next.
    pub fn because(self, message: impl Into<String>) -> Failure {
        Failure { code: self, message: message.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub code: Code,
    pub message: String,
}

impl Failure {
    pub fn bad_request(message: impl Into<String>) -> Self {
        Code::BadRequest.because(message)
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        Code::Unavailable.because(message)
    }

    /// The same words serve for a private tab, so that its existence stays hidden.
    pub fn no_such_tab(name: &str) -> Self {
        Code::NoTab.because(format!("there is no tab {name}. `tabs` lists them, and `open` makes one."))
    }

    pub fn outcome_unknown() -> Self {
        Code::OutcomeUnknown.because(
            "contact with the browser was lost after the action began, and it was not repeated. \
             Take a snapshot to see whether it happened.",
        )
    }

    pub fn stopped(agent: &str) -> Self {
        Code::Stopped
            .because(format!("the owner has stopped {agent}. Don't retry: tell the user, who can press Resume agent."))
    }

    pub fn out_of_steps() -> Self {
        Code::Timeout.because("the task has no steps left, so this one was not run.")
    }

    pub fn switched_off() -> Self {
        Code::SwitchedOff.because("agents are switched off for this browser. Ask the owner to switch them on.")
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.code.name(), self.message)
    }
}

impl std::error::Error for Failure {}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub code: Option<Code>,
    pub tab: Option<String>,
    pub url: Option<String>,
    /// One line on what happened.
    pub headline: String,
    pub notices: Vec<String>,
    /// The page, inside its fence.
    pub view: Option<String>,
    /// A JPEG in base64.
    pub image: Option<String>,
    pub tabs: Option<Vec<TabSummary>>,
    /// What a traced script did.
    pub footprints: Vec<Footprint>,
    /// The answer to a script's question. It stays in the core.
    #[serde(skip)]
    pub value: Option<serde_json::Value>,
}

/// One step of a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    pub action: Action,
    pub line: String,
    pub code: Option<Code>,
    pub url: Option<String>,
    /// The viewport after it, as a JPEG in base64.
    pub image: Option<String>,
}

impl Footprint {
    pub fn of(action: Action, reply: &Reply) -> Self {
        Self { action, line: reply.first_line(), code: reply.code, url: reply.url.clone(), image: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TabSummary {
    pub name: String,
    pub profile: String,
    pub url: String,
    pub state: TabState,
    pub driver: Option<String>,
    pub queue: Vec<String>,
}

impl Reply {
    pub fn saying(headline: impl Into<String>) -> Self {
        Self { headline: headline.into(), ..Self::default() }
    }

    /// The first line of the text: a failure starts with its code, a success with its tab.
    pub fn first_line(&self) -> String {
        match self.code.map(Code::name).or(self.tab.as_deref()) {
            Some(lead) => format!("{lead}: {}", self.headline),
            None => self.headline.clone(),
        }
    }

    pub fn text(&self) -> String {
        let rest = self.notices.iter().chain(&self.view);
        rest.fold(self.first_line(), |text, line| text + "\n" + line)
    }
}

impl From<Failure> for Reply {
    fn from(failure: Failure) -> Self {
        Self { code: Some(failure.code), ..Self::saying(failure.message) }
    }
}
