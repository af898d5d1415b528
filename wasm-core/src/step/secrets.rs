//! What can come of using a stored secret.

use protocol::Code;
use protocol::secret::Secret;

use crate::view::control::Control;

#[derive(Clone, Debug, PartialEq)]
pub enum SecretDone {
    Listed(Vec<Secret>),
    Filled { name: String, element: Control, submitted: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub enum SecretNotice {
    LoggedIn { name: String },
    LoginRefused { name: String },
}

#[derive(Clone, Debug, PartialEq)]
pub enum SecretProblem {
    /// `known` are those that the agent may use.
    Unknown {
        name: String,
        known: Vec<String>,
    },
    OtherOrigin {
        name: String,
        origin: String,
        origins: Vec<String>,
    },
    NoPasswordField(Control),
    NoCodeField(Control),
    /// An agent's script has run in the page, and may be listening.
    Scripted,
    /// Between the checks and the write.
    FieldChanged(Control),
    NotTaken(Control),
    EvalRefused,
    CopyRefused,
    /// A restarted worker could not read it again, so it can't be masked.
    CannotMask {
        name: String,
    },
}

impl SecretProblem {
    pub fn code(&self) -> Code {
        use SecretProblem::*;
        match self {
            Unknown { .. } => Code::NotFound,
            OtherOrigin { .. } | NoPasswordField(_) | NoCodeField(_) | Scripted | FieldChanged(_) => Code::Denied,
            EvalRefused | CopyRefused => Code::Denied,
            NotTaken(_) => Code::NotActionable,
            CannotMask { .. } => Code::Unavailable,
        }
    }
}
