//! Why the reader would not do something with an element.

use protocol::Code;
use serde::Deserialize;

use crate::view::control::Control;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "RefusalReason"))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Refusal {
    Removed,
    Renamed {
        now: Control,
    },
    RowChanged,

    NotVisible,
    Disabled,
    ReadOnly,
    Moving,
    OutsideViewport,
    FrameOutsideViewport,
    IgnoresPointer,
    /// `text` is the cover's, unless its name says as much.
    Covered {
        by: Box<Control>,
        text: String,
        buttons: Vec<Control>,
    },

    TakesNoText {
        instead: OtherVerb,
    },
    WrongFormat {
        example: String,
    },
    /// `labels` are the options that there are; the nearest ones, if `partial`.
    NoSuchOption {
        wanted: String,
        labels: Vec<String>,
        partial: bool,
    },
    OptionDisabled {
        label: String,
    },
    NotAToggle,
    OneOptionOnly,
    OneFileOnly,

    BadSelector,
    /// It tests a part of an attribute, in a page that has a stored secret.
    ProbingSelector,
    /// The reader itself failed.
    Threw {
        error: String,
    },
}

/// The verb that suits an element which takes no text.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum OtherVerb {
    Select,
    Upload,
    Click,
}

impl Refusal {
    pub fn code(&self) -> Code {
        use Refusal::*;
        match self {
            Removed | Renamed { .. } | RowChanged => Code::StaleRef,
            NotVisible | Disabled | ReadOnly | Moving | OutsideViewport | FrameOutsideViewport | IgnoresPointer => {
                Code::NotActionable
            }
            TakesNoText { .. } | WrongFormat { .. } | OptionDisabled { .. } | OneOptionOnly | OneFileOnly => {
                Code::NotActionable
            }
            NotAToggle => Code::NotActionable,
            Covered { .. } => Code::Covered,
            NoSuchOption { .. } => Code::NotFound,
            BadSelector => Code::BadRequest,
            ProbingSelector => Code::Denied,
            Threw { .. } => Code::ScriptError,
        }
    }

    /// Whether it may end if the page is given time.
    pub fn may_pass(&self) -> bool {
        use Refusal::*;
        match self {
            NotVisible | Disabled | Moving | OutsideViewport | FrameOutsideViewport | IgnoresPointer => true,
            Covered { .. } => true,
            NoSuchOption { labels, .. } => labels.is_empty(),
            _ => false,
        }
    }
}
