//! What can come of `pass`, and of having one.

use protocol::Code;
use protocol::pass::Terms;
use protocol::site::Site;

#[derive(Clone, Debug, PartialEq)]
pub enum PassDone {
    /// `struck` was asked for, and the owner left it out.
    Has {
        terms: Terms,
        left_ms: u64,
        struck: Box<Terms>,
        holds_writes: bool,
    },
    HasNone,
    Ended,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PassProblem {
    Awaiting,
    Declined,
    /// It was approved, and was over by the time that the agent came back for it.
    Over,
    TooLarge,
    SecretWithoutSite {
        name: String,
        origins: Vec<String>,
    },
    /// Without a site, it is a file.
    Outside(Option<Site>),
    OnlyToRead(Site),
    LacksSecret(String),
    FlowEdited(String),
    FlowLeftPass(String),
    /// The call is not the next step of the flow that it names.
    OutOfOrder(String),
    /// A flow of the pass has opened the tab.
    Sealed,
}

impl PassProblem {
    pub fn code(&self) -> Code {
        match self {
            Self::Awaiting => Code::Pending,
            Self::SecretWithoutSite { .. } => Code::BadRequest,
            Self::TooLarge => Code::Full,
            Self::Declined | Self::Over | Self::Outside(_) | Self::OnlyToRead(_) | Self::LacksSecret(_) => Code::Denied,
            Self::FlowEdited(_) | Self::FlowLeftPass(_) | Self::OutOfOrder(_) | Self::Sealed => Code::Denied,
        }
    }
}
