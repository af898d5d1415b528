//! What can come of `table`.

use protocol::Code;

use crate::view::control::Control;

#[derive(Clone, Debug, PartialEq)]
pub enum TableDone {
    Listed {
        count: usize,
    },
    /// `shortfall` is why it is not complete. `resumed`: the rows follow those of an earlier call.
    Collected {
        title: String,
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
    SaysMoreFollow,

    // A limit, after which it can be resumed.
    RowLimit,
    SizeLimit,
    OutOfTime,

    // The page.
    Unloaded,
    LostTrack,
    /// These three with the request's method and address.
    RequestFailed(String),
    EmptyAfterFailure(String),
    EmptyWhilePending(String),
    NextStillAtWork,
    /// Notices give what the page has said or thrown.
    NextFailed,
    PagesRepeat,
    TableGone,
    /// A notice gives the problem.
    Stopped,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TableNotice {
    ShowsFirst { rows: usize },
    LongRowsCut,
    NoNextControl,
    NextDidNothing,
    EqualPages,
    UnevenCards,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TableProblem {
    NoTable,
    InPdf,
    Several { count: usize },
    NotATable(Control),
    NothingToResume,
    NoParts,
}

impl TableProblem {
    pub fn code(&self) -> Code {
        match self {
            Self::Several { .. } => Code::Ambiguous,
            Self::NoTable | Self::InPdf | Self::NotATable(_) => Code::NotFound,
            Self::NothingToResume | Self::NoParts => Code::StaleRef,
        }
    }
}
