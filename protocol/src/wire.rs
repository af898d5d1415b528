//! The messages between client and hub, and between hub and extension. Each travels as JSON after its length.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::audit::Record;
use crate::fleet::{Command, ProfileView, Question, Sight, Stops, TabEntry};
use crate::settings::Policy;
use crate::{Action, Failure, Reply};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caller {
    pub agent: String,
    /// The name that site grants follow.
    pub client: String,
    /// The instance id of an MCP, `hold` or `task` process.
    pub process: Option<String>,
}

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
    pub budget_ms: u64,
}

impl Call {
    /// A screenshot for a task's trace, whose reply the agent never sees.
    pub fn is_for_trace(&self) -> bool {
        self.quiet && matches!(self.action, Action::Screenshot { .. })
    }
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
    Cancel { id: String },
    Admin { id: String, admin: Admin },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Admin {
    /// The name of this process's agent: `wanted`, with a suffix if another process has it.
    AgentName {
        wanted: String,
    },
    Status,
    Quit,
    Set {
        profile: String,
        key: String,
        value: String,
    },
    NewProfile {
        name: Option<String>,
    },
    StartProfile {
        name: String,
    },
    StopProfile {
        name: String,
    },
    RemoveProfile {
        name: String,
    },
    RenameProfile {
        name: String,
        to: String,
    },
    MakeDefault {
        name: String,
    },
    /// Stops a managed profile, and keeps it stopped for as long as this client is connected.
    Lend {
        name: String,
    },
    Watch,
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
    Admin {
        id: String,
        result: Result<Value, Failure>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub version: String,
    pub pid: u32,
    pub profiles: Vec<ProfileView>,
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
    pub policy: Option<Policy>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToHub {
    Hello {
        instance: String,
        version: String,
        browser: String,
    },
    Reply {
        id: String,
        reply: Box<Reply>,
        record: Box<Record>,
    },
    Changes(Box<Changes>),
    /// The agent's current tab.
    Current {
        agent: String,
        tab: String,
    },
    Ask {
        id: u64,
        ask: Ask,
    },
    /// The result of a command from another profile's panel.
    Done {
        id: u64,
        result: Result<Value, Failure>,
    },
    /// The tabs that this browser's panels show, and those that have a new viewer.
    Watching {
        tabs: BTreeSet<String>,
        fresh: BTreeSet<String>,
    },
    Sight {
        tab: String,
        sight: Sight,
    },
    Panic {
        message: String,
    },
}

/// What the extension needs the hub to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "for", rename_all = "snake_case")]
pub enum Ask {
    Store {
        records: Vec<Record>,
    },
    TabName {
        wanted: Option<String>,
    },
    /// Whether a `file:` address lies in `folders` or the agent's downloads.
    CheckFile {
        url: String,
        folders: Vec<String>,
        agent: String,
    },
    ReadFiles {
        paths: Vec<String>,
        folders: Vec<String>,
        agent: String,
    },
    KeepDownload {
        path: String,
        agent: String,
    },
    Command {
        profile: String,
        command: Command,
    },
    /// A stop or resume that this profile has applied, for all the others.
    Spread {
        command: Command,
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
    pub stops: Stops,
    pub policy: Policy,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToBrowser {
    Welcome(Box<Welcome>),
    Call(Box<Call>),
    Cancel {
        id: String,
    },
    /// An MCP, `hold` or `task` process has ended.
    Left {
        process: String,
    },
    /// The agent has been told of the tabs that it was given.
    Told {
        agent: String,
    },
    Answer {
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
    Sight {
        tab: String,
        sight: Sight,
    },
    OpenPanel,
}
