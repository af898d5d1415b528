//! Everything that can stand in a step's way, and the code that an agent gets for it.

use protocol::action::Go;
use protocol::site::Site;
use protocol::target::Target;
use protocol::{Code, Failure};

use super::done::{Done, FieldContent};
use super::emulation::EmulationProblem;
use super::logs::LogProblem;
use super::passes::PassProblem;
use super::pdf::PdfProblem;
use super::refusal::Refusal;
use super::secrets::SecretProblem;
use super::table::TableProblem;
use super::tools::ToolProblem;
use super::writes::WriteProblem;
use crate::view::control::Control;

#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    // The gates.
    SwitchedOff,
    CodeSurfaceOff,
    EvalOff,
    ReadOnly {
        verb: &'static str,
    },
    AddressUnreadable,
    SchemeDenied {
        scheme: String,
    },
    SiteDenied(Site),
    FrameNotAllowedYet(Subject),
    /// `acted`: the question came up for a navigation that the step had already set off.
    AwaitingOwner {
        permission: Permission,
        acted: bool,
    },
    OwnerRefused(Permission),
    TooManyQuestions,
    FormChanged,

    // What the gates stop a page from doing.
    LedToNewSite(Site),
    LedToFile,
    SubmittedUnconfirmed,
    PopupDenied(Box<Problem>),
    PopupWithoutRoom(Box<Problem>),
    /// The step did its part, and what it set off was stopped.
    Blocked {
        done: Box<Done>,
        cause: Box<Problem>,
    },

    // Who has the tab.
    Stopped {
        agent: String,
    },
    NoCurrentTab,
    NoSuchTab {
        tab: String,
    },
    TabClosed {
        tab: String,
    },
    TabTaken {
        tab: String,
        by: Holder,
        place: Option<usize>,
        waiting: usize,
    },
    StillQueued(Box<Problem>),
    NoLongerQueued,
    QueueFull {
        tab: String,
        most: usize,
    },
    ReleasedMeanwhile {
        tab: String,
    },
    HandedOff {
        tab: String,
    },
    ReadFirst {
        tab: String,
        dialog: Option<Dialog>,
    },
    TooManyTabs {
        tabs: Vec<String>,
    },

    // The target.
    RefGone(u32),
    RefUnknown(u32),
    PointOutside {
        x: f64,
        y: f64,
        width: f64,
        height: f64,
    },
    /// `total` match, and none of them is the `nth`.
    NoMatch {
        target: Target,
        usage: Usage,
        total: usize,
        nearest: Vec<Candidate>,
    },
    Ambiguous {
        target: Target,
        total: usize,
        first: Vec<Candidate>,
    },
    Refused {
        subject: Subject,
        refusal: Refusal,
    },
    DocumentGone(Subject),

    // The page.
    Crashed,
    /// Since an earlier step of the chain.
    PageLost,
    /// Since the last step of the flow.
    TabUsedMeanwhile,
    Unresponsive,
    SharedTabStuck,
    DialogOpen(Dialog),
    AwaitingNextPage,
    KeepsReloading,
    /// The input was sent, and the page heard nothing of it.
    InputLost,
    NavigationTimedOut,
    LoadFailed {
        url: String,
        error: String,
        posted: bool,
    },

    // Chrome, in its own words.
    ChromeRefused {
        why: String,
    },
    AttachRefused {
        by_policy: bool,
        why: String,
    },
    AddressRefused {
        why: String,
    },
    TabNotOpened {
        why: String,
    },

    // Single verbs.
    NoHistory(Go),
    WouldResubmit,
    MiddleClickOnFrame,
    NoSuchPart {
        count: usize,
    },
    WaitedInVain {
        ms: u64,
        unmet: Unmet,
    },
    /// The step did its part, and what was expected did not come of it.
    NotFollowedBy {
        done: Box<Done>,
        unmet: Unmet,
    },
    MovedDuringPicture,
    NotAList(Control),
    RadioStaysOn(Control),
    /// It was clicked, and is not as wanted.
    NotToggled {
        element: Control,
        on: bool,
    },
    NoFileChooser(Control),
    NoFocusForText(Control),
    NoFocusForKeys(Control),
    /// The page moved the focus before all of the text was in, and the rest was not typed.
    FocusTaken {
        element: Control,
        by: Control,
    },
    TextRejected {
        element: Control,
        holds: FieldContent,
    },
    TextAltered {
        element: Control,
        holds: FieldContent,
    },
    NotSubmitted(Box<Problem>),
    NoDialog,
    NothingToBorrow,
    AwaitingLoan,
    LoanDeclined,
    AwaitingPick,
    PickDeclined,
    PickedIsGone,
    EvalThrew {
        error: String,
    },

    // Scripts.
    ScriptThrew {
        error: String,
        line: Option<u32>,
    },
    ScriptTimedOut,
    ScriptEnded,
    SandboxDied,
    NotForScripts,
    TooManyScriptCalls {
        most: usize,
    },
    TooManyScriptSteps {
        most: usize,
    },
    OutOfSteps,
    QueryNeedsTarget,
    NotAppeared(Target),

    // The call.
    TooManyCalls,
    OutOfTime,
    Cancelled,
    HubAway,
    HubMisunderstood,
    OutcomeUnknown,
    NotForOneTab {
        verb: &'static str,
    },

    // The owner's commands.
    NotFromOwnPanel,
    CommandForHub,
    NotInControl,
    NotAWebAddress,
    NotAWebPage,
    DeniedSiteNotShared(Site),
    HubNotRunning,
    AnotherAgentsTab,
    NothingPointedAt,
    ChooserGone,
    NotOwnTab,
    TabIsTaught,
    HasLesson,
    NoLesson,

    // What belongs to one verb, or to one way of working.
    Table(TableProblem),
    Pdf(PdfProblem),
    Emulation(EmulationProblem),
    Tool(ToolProblem),
    Log(LogProblem),
    Pass(PassProblem),
    Secret(SecretProblem),
    Write(WriteProblem),

    /// From the hub or a parser, which word their own failures.
    Relayed(Failure),
}

/// What a step wants its target for, which decides what a plain name can stand for.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Usage {
    Point,
    Keys,
    /// To look at, or to scroll.
    Area,
    Type,
    Select,
    Check,
    Upload,
}

/// An element that a target may have meant, and the text of its row if that helps to tell.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Candidate {
    pub control: Control,
    pub row: String,
}

/// What a refusal is said of.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Element(Control),
    Target(Target),
    Point,
    Focus,
    Page,
    /// The tab that the reply has just named.
    ThatTab,
}

/// What the owner is asked for.
#[derive(Clone, Debug, PartialEq)]
pub enum Permission {
    Visit { agent: String, site: Site },
    Submit(Site),
    Upload(Site),
    Secret { name: String, site: Site },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Holder {
    Agent(String),
    Owner,
    /// The tab is free, but the owner has just used it.
    OwnerForNow,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dialog {
    pub kind: DialogKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, strum::Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    BeforeUnload,
}

/// The condition of a `wait`, or of a step, that does not hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Unmet {
    TextAbsent(String),
    TextPresent(String),
    AddressStill(String),
    AddressUnlike {
        url: String,
        pattern: String,
    },
    DownloadLost,
    /// With the request's method and address.
    WriteFailed(String),
}

impl Problem {
    pub fn bad_request(why: impl ToString) -> Self {
        Self::Relayed(Failure::bad_request(why.to_string()))
    }

    pub fn code(&self) -> Code {
        use Problem::*;
        match self {
            RefGone(_) | DocumentGone(_) | FormChanged | TabUsedMeanwhile => Code::StaleRef,
            RefUnknown(_) | PointOutside { .. } | NoMatch { .. } | NotFollowedBy { .. } | NoDialog => Code::NotFound,
            PickedIsGone | NothingPointedAt | ChooserGone => Code::NotFound,
            AwaitingLoan | AwaitingPick => Code::Pending,
            LoanDeclined | PickDeclined => Code::Denied,
            NothingToBorrow => Code::Unavailable,
            AnotherAgentsTab => Code::Busy,
            Ambiguous { .. } => Code::Ambiguous,
            ChromeRefused { .. } | AttachRefused { .. } | WouldResubmit | MovedDuringPicture => Code::NotActionable,
            NotAList(_) | NoFileChooser(_) | NoFocusForText(_) | NoFocusForKeys(_) => Code::NotActionable,
            InputLost | TextRejected { .. } | RadioStaysOn(_) | NotToggled { .. } => Code::NotActionable,
            MiddleClickOnFrame | FocusTaken { .. } | TextAltered { .. } => Code::NotActionable,
            DialogOpen(_) => Code::DialogOpen,
            KeepsReloading | LoadFailed { .. } | AddressRefused { .. } | NoHistory(_) => Code::NavigationFailed,
            NoCurrentTab | NoSuchTab { .. } | TabClosed { .. } => Code::NoTab,
            Crashed | PageLost => Code::Crashed,
            Unresponsive | SharedTabStuck => Code::Unresponsive,
            ReadFirst { .. } => Code::ReadFirst,
            EvalThrew { .. } | ScriptThrew { .. } | SandboxDied => Code::ScriptError,
            TooManyScriptCalls { .. } | TooManyScriptSteps { .. } => Code::ScriptError,
            OutcomeUnknown => Code::OutcomeUnknown,
            TabTaken { by: Holder::Owner, .. } | HandedOff { .. } => Code::HumanControl,
            Stopped { .. } => Code::Stopped,
            TabTaken { .. } | NoLongerQueued | ReleasedMeanwhile { .. } => Code::Busy,
            TooManyQuestions | QueueFull { .. } | TooManyTabs { .. } | TooManyCalls | PopupWithoutRoom(_) => Code::Full,
            AwaitingNextPage | NavigationTimedOut | WaitedInVain { .. } | OutOfTime | Cancelled => Code::Timeout,
            ScriptTimedOut | ScriptEnded | OutOfSteps | NotAppeared(_) => Code::Timeout,
            AwaitingOwner { .. } | StillQueued(_) => Code::Pending,
            CodeSurfaceOff | EvalOff | ReadOnly { .. } | OwnerRefused(_) | NotForScripts => Code::Denied,
            AddressUnreadable | SchemeDenied { .. } | SiteDenied(_) | FrameNotAllowedYet(_) => Code::Denied,
            LedToNewSite(_) | LedToFile | SubmittedUnconfirmed | PopupDenied(_) => Code::Denied,
            NotFromOwnPanel | NotInControl | DeniedSiteNotShared(_) => Code::Denied,
            SwitchedOff => Code::SwitchedOff,
            NoSuchPart { .. } | QueryNeedsTarget | NotForOneTab { .. } => Code::BadRequest,
            CommandForHub | NotAWebAddress | NotAWebPage | NotOwnTab | TabIsTaught | HasLesson | NoLesson => {
                Code::BadRequest
            }
            TabNotOpened { .. } | HubAway | HubMisunderstood | HubNotRunning => Code::Unavailable,
            Blocked { cause, .. } | NotSubmitted(cause) => cause.code(),
            Refused { refusal, .. } => refusal.code(),
            Table(problem) => problem.code(),
            Pdf(problem) => problem.code(),
            Emulation(problem) => problem.code(),
            Tool(problem) => problem.code(),
            Log(problem) => problem.code(),
            Pass(problem) => problem.code(),
            Secret(problem) => problem.code(),
            Write(problem) => problem.code(),
            Relayed(failure) => failure.code,
        }
    }
}
