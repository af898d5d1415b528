//! What can come of `tool`.

use protocol::Code;

#[derive(Clone, Debug, PartialEq)]
pub enum ToolDone {
    Listed { count: usize },
    Called { name: String, end: CallEnd },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CallEnd {
    Answered,
    /// It is a form, which now waits to be submitted.
    Filled,
    /// A new page or a dialog came first.
    Interrupted,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ToolNotice {
    /// Empty once they are gone.
    Offered(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ToolSupport {
    Present,
    Absent,
    /// The page is on plain HTTP, where no browser has it.
    Insecure,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ToolProblem {
    NoWebMcp,
    InsecurePage,
    BadInput(InputFault),
    NoSuchTool {
        name: String,
        offered: Vec<String>,
    },
    InSeveralFrames {
        name: String,
    },
    /// While the owner was asked.
    Replaced {
        name: String,
    },
    Failed {
        name: String,
    },
    NoAnswer {
        name: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum InputFault {
    Missing(String),
    WrongType { name: String, wanted: &'static str },
}

impl ToolProblem {
    pub fn code(&self) -> Code {
        match self {
            Self::NoWebMcp | Self::InsecurePage => Code::Unavailable,
            Self::BadInput(_) => Code::BadRequest,
            Self::NoSuchTool { .. } => Code::NotFound,
            Self::InSeveralFrames { .. } => Code::Ambiguous,
            Self::Replaced { .. } => Code::StaleRef,
            Self::Failed { .. } => Code::ScriptError,
            Self::NoAnswer { .. } => Code::Timeout,
        }
    }
}
