//! What a call gives back.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_with::{DefaultOnError, serde_as};

use crate::Action;
use crate::fleet::TabState;
use crate::flow::{FlowStepEnd, Trace};
use crate::secret::Secret;
use crate::site::Site;
use crate::table::Table;
use crate::target::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Code {
    StaleRef,
    NotFound,
    Ambiguous,
    Covered,
    NotActionable,
    DialogOpen,
    NavigationFailed,
    NoTab,
    Crashed,
    Unresponsive,
    ReadFirst,
    ScriptError,
    OutcomeUnknown,
    HumanControl,
    Stopped,
    Busy,
    Starting,
    Full,
    Timeout,
    Pending,
    Denied,
    SwitchedOff,
    BadRequest,
    Unavailable,
}

impl Code {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn exit_status(self) -> u8 {
        match self {
            Self::StaleRef
            | Self::NotFound
            | Self::Ambiguous
            | Self::Covered
            | Self::NotActionable
            | Self::DialogOpen
            | Self::NavigationFailed
            | Self::NoTab
            | Self::Crashed
            | Self::Unresponsive
            | Self::ReadFirst
            | Self::ScriptError
            | Self::OutcomeUnknown => 1,
            Self::HumanControl | Self::Stopped => 2,
            Self::Busy | Self::Starting | Self::Full => 3,
            Self::Timeout | Self::Pending => 4,
            Self::Denied | Self::SwitchedOff => 5,
            Self::BadRequest => 64,
            Self::Unavailable => 69,
        }
    }

    /// A failure with this code. The message says what happened and what to do next.
    pub fn because(self, message: impl Into<String>) -> Failure {
        Failure { code: self, message: message.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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

#[serde_as]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub code: Option<Code>,
    pub tab: Option<String>,
    pub url: Option<String>,
    /// Stands for the tab's page, across navigations. It differs once that has been lost and loaded anew.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<i32>,
    /// One line on what happened.
    pub headline: String,
    pub notices: Vec<String>,
    /// The page, inside its fence.
    pub view: Option<String>,
    /// A JPEG in base64.
    pub image: Option<String>,
    pub tabs: Option<Vec<TabSummary>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<Table>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secrets: Option<Vec<Secret>>,
    /// The file that the step has saved in the agent's downloads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// For a chain: each step that was begun.
    #[serde(skip)]
    pub steps: Option<Vec<StepSummary>>,
    /// For `flow`: further fields of the command line's JSON.
    #[serde(skip)]
    pub more: serde_json::Map<String, serde_json::Value>,
    /// For a call with `recording`: one for the call itself, or one for each step of its script.
    pub footprints: Vec<Footprint>,
    /// For a call with `log_traffic`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub traffic: Vec<Exchange>,
    /// For the hub's journal, and no client. Like a footprint's locator, it must not cost the whole reply.
    #[serde_as(deserialize_as = "DefaultOnError")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Box<Trace>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flow: Option<FlowStepEnd>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct StepSummary {
    pub ok: bool,
    pub code: Option<Code>,
    pub text: String,
}

/// What a running call needs from the owner.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "for", rename_all = "snake_case")]
pub enum OwnerWait {
    Visit { site: Site },
    Submit { site: Site },
    Upload { site: Site },
    Return { tab: String },
    Send { site: Site },
    Secret { name: String, site: Site },
    Pass,
    Loan,
    Pick { tab: String },
}

impl fmt::Display for OwnerWait {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let what = match self {
            Self::Visit { site } => format!("allow a visit to {site}"),
            Self::Submit { site } => format!("allow a submission on {site}"),
            Self::Upload { site } => format!("allow an upload on {site}"),
            Self::Return { tab } => format!("return the tab {tab}"),
            Self::Send { site } => format!("send a request to {site}"),
            Self::Secret { name, site } => format!("allow the secret {name} on {site}"),
            Self::Pass => "approve a pass".into(),
            Self::Loan => "choose a tab to share".into(),
            Self::Pick { tab } => format!("point at an element in {tab}"),
        };
        write!(
            f,
            "Waiting for the owner to {what}, in Tabwarden's side panel. Its button in Chrome's toolbar opens that, \
             and so does `tabwarden watch`."
        )
    }
}

/// One step of a task.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    pub action: Action,
    pub line: String,
    pub code: Option<Code>,
    pub url: Option<String>,
    /// Finds the step's element again in a new document. It is made of the page's words, and one that can't be read
    /// back must not cost the whole reply.
    #[serde_as(deserialize_as = "DefaultOnError")]
    #[serde(default)]
    pub locator: Option<Target>,
    /// The viewport after it, as a JPEG in base64.
    pub image: Option<String>,
}

/// One message between the core and the browser during a call. It holds no parameters and no results.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exchange {
    /// Since the call began.
    pub at_ms: u64,
    pub channel: Channel,
    pub name: String,
    /// `None` for an event, and for a command whose answer was not awaited.
    pub took_ms: Option<u64>,
    pub failed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Channel {
    Cdp,
    CdpEvent,
    Reader,
    Worker,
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
