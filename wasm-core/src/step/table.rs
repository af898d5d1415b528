//! What can come of `table`.

use protocol::Code;

use super::problem::Problem;
use crate::view::control::Control;

#[derive(Clone, Debug, PartialEq)]
pub enum TableDone {
    Listed {
        count: usize,
    },
    /// `shortfall` is why it is not complete. `resumed`: the rows follow those of an earlier call.
    Collected {
        rows: usize,
        columns: usize,
        pages: usize,
        resumed: bool,
        shortfall: Option<Shortfall>,
    },
    ShowedPart,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shortfall {
    // The call did not ask for more.
    Undrawn,
    MorePages(Control),
    EarlierPages,
    FewerThanStated(usize),

    // A limit, after which it can be resumed.
    RowLimit,
    SizeLimit,
    OutOfTime,

    // The page.
    Unloaded,
    LostTrack,
    /// With the request's method and address.
    RequestFailed(String),
    NextDidNothing,
    TableGone,
    Stopped(Box<Problem>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum TableNotice {
    ShowsFirst { rows: usize },
    LongRowsCut,
    NoNextControl,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TableProblem {
    NoTable,
    NotATable(Control),
    NothingToResume,
    NoParts,
}

impl TableProblem {
    pub fn code(&self) -> Code {
        match self {
            Self::NoTable | Self::NotATable(_) => Code::NotFound,
            Self::NothingToResume | Self::NoParts => Code::StaleRef,
        }
    }
}
