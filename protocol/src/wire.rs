//! The messages between client and hub, and between hub and extension. Each travels as JSON after its length.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::admin::AdminRequest;
use crate::approvals::Approvals;
use crate::audit::Record;
pub use crate::caller::Caller;
use crate::expectation::Expectation;
use crate::fleet::{Command, CommandOutput, ProfileView, Question, Stops, TabEntry, ViewerUpdate};
use crate::flow::FlowStep;
use crate::hub_request::HubRequest;
use crate::pass::PassRequest;
use crate::reply::OwnerWait;
use crate::settings::Policy;
use crate::{Action, Failure, Reply};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// Unique for ever: a call that is sent again is recognized by it.
    pub id: String,
    pub caller: Caller,
    pub tab: Option<String>,
    pub action: Action,
    /// Leave the page out of a successful reply.
    #[serde(default)]
    pub quiet: bool,
    #[serde(default, skip_serializing_if = "Detail::is_whole")]
    pub detail: Detail,
    /// It is a step of a chain, whose view shows the net change of all its steps.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_chain: bool,
    /// A step of `do`, which doesn't go on with a field that holds another value than was typed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub careful: bool,
    /// Each tab that earlier steps of its chain have used, with the [`Reply::page`] that they had.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub earlier_pages: BTreeMap<String, i32>,
    /// The caller understands [`Response::Waiting`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tell_waits: bool,
    pub budget_ms: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recording: Option<Recording>,
    /// List the call's exchanges with the browser in its reply.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub log_traffic: bool,
    #[serde(default, skip_serializing_if = "Expectation::is_empty")]
    pub expect: Expectation,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flow: Option<Box<FlowStep>>,
}

impl Call {
    /// One that is no part of anything, and shows the whole page.
    pub fn new(id: String, caller: Caller, tab: Option<String>, action: Action, budget_ms: u64) -> Self {
        Self {
            id,
            caller,
            tab,
            action,
            quiet: false,
            detail: Detail::Whole,
            in_chain: false,
            careful: false,
            earlier_pages: BTreeMap::new(),
            tell_waits: false,
            budget_ms,
            recording: None,
            log_traffic: false,
            expect: Expectation::default(),
            flow: None,
        }
    }
}

/// How much of the page a reply shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    #[default]
    Whole,
    Brief,
    /// Only dialogs, messages and changes. It ends a brief chain whose last step has shown what the agent asked for.
    Essentials,
}

impl Detail {
    pub fn is_whole(&self) -> bool {
        *self == Self::Whole
    }
}

/// How `task` follows a call: the reply gets a footprint of each step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recording {
    pub steps_left: u32,
    pub pictures: bool,
}

/// How the client that asks wants managed browsers started.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Launch {
    pub browser: Option<String>,
    pub args: Vec<String>,
    pub headed: bool,
    /// The client's `PATH` and display variables.
    pub env: Vec<(String, String)>,
}

/// The first message on the hub's socket. Its shape is the same in every version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Greeting {
    Client {
        version: String,
        #[serde(default)]
        launch: Launch,
        /// `TABWARDEN_PROFILE`.
        profile: Option<String>,
        process: Option<String>,
    },
    Relay {
        /// The secret that the hub gave the managed browser which started this relay.
        token: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    Call(Box<Call>),
    Cancel {
        id: String,
    },
    Admin {
        id: String,
        admin: AdminRequest,
        /// Who asks, for the record of a change.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        agent: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Response {
    /// The answer to a greeting. `retiring` means that this hub is making way for the newer caller.
    Hello {
        version: String,
        retiring: bool,
    },
    Reply {
        id: String,
        reply: Box<Reply>,
    },
    /// The call goes on, and has begun to wait for the owner.
    Waiting {
        id: String,
        wait: OwnerWait,
    },
    Admin {
        id: String,
        result: Result<Value, Failure>,
    },
}

/// What changed in a profile since its last report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Changes {
    /// `tabs` is the whole manifest.
    pub complete: bool,
    pub tabs: Vec<TabEntry>,
    pub gone: Vec<String>,
    pub stops: Option<Stops>,
    pub questions: Option<Vec<Question>>,
    pub pass_requests: Option<Vec<PassRequest>>,
    pub policy: Option<Policy>,
    pub approvals: Option<Approvals>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToHub {
    Hello {
        instance: String,
        version: String,
        browser: String,
    },
    /// The owner has changed something that binds other profiles. Even after `quit`, the relay starts a hub for it.
    Wake,
    Reply {
        id: String,
        reply: Box<Reply>,
        record: Box<Record>,
    },
    /// For a call with `tell_waits`.
    Waiting {
        id: String,
        wait: OwnerWait,
    },
    Changes(Box<Changes>),
    /// The agent's current tab.
    Current {
        agent: String,
        tab: String,
    },
    #[serde(rename = "ask")]
    Request {
        id: u64,
        #[serde(rename = "ask")]
        request: HubRequest,
    },
    /// The result of a command from another profile's panel.
    Done {
        id: u64,
        result: Result<CommandOutput, Failure>,
    },
    /// The tabs that this browser's panels show, and those that have a new viewer.
    Watching {
        tabs: BTreeSet<String>,
        fresh: BTreeSet<String>,
    },
    #[serde(rename = "sight")]
    ViewerUpdate {
        tab: String,
        #[serde(rename = "sight")]
        update: ViewerUpdate,
    },
    /// To [`ToBrowser::CertificateError`].
    CertificateVerdict {
        id: i64,
        accept: bool,
    },
    /// A warning for the hub's log. It holds no page text and no typed text.
    Log {
        message: String,
    },
    Panic {
        message: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Welcome {
    pub profile: String,
    pub managed: bool,
    pub version: String,
    /// The hub has put a newer extension in the installed folder.
    pub update: bool,
    /// The hub's copy of what the profile stored.
    pub tabs: Vec<TabEntry>,
    pub policy: Policy,
    #[serde(default)]
    pub approvals: Approvals,
    /// Those that bind every profile.
    pub stops: Stops,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToBrowser {
    Welcome(Box<Welcome>),
    Call(Box<Call>),
    Cancel {
        id: String,
    },
    /// An MCP or `task` process has ended.
    Left {
        process: String,
    },
    /// The agent has been told of the tabs that it was given.
    Told {
        agent: String,
    },
    /// To [`ToHub::Request`]. The value is the `Output` of its method.
    #[serde(rename = "answer")]
    Response {
        id: u64,
        result: Result<Value, Failure>,
    },
    Policy {
        policy: Policy,
    },
    Command {
        id: u64,
        command: Command,
    },
    Fleet {
        you: String,
        profiles: Vec<ProfileView>,
    },
    /// The tabs of this profile that other browsers' panels show, and those that have a new viewer.
    Watched {
        tabs: BTreeSet<String>,
        fresh: BTreeSet<String>,
    },
    #[serde(rename = "sight")]
    ViewerUpdate {
        tab: String,
        #[serde(rename = "sight")]
        update: ViewerUpdate,
    },
    OpenPanel,
    /// A request of a managed browser waits for a verdict. Chrome tells only the hub, which has its debugging pipe.
    CertificateError {
        id: i64,
        url: String,
        error: String,
    },
}
