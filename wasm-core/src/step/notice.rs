//! What was seen besides a step's own result.

use super::problem::{Dialog, Problem};
use crate::view::control::Control;
use crate::view::lines::Gap;

#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    // What the page did.
    HttpStatus(u32),
    Alert {
        message: String,
    },
    DialogOpened(Dialog),
    ModalOpened,
    ModalClosed,
    FileChooserOpened,
    FocusMoved(Control),
    NavigationBlocked(Problem),
    PopupOpened {
        popup: String,
    },
    PopupFollowed {
        popup: String,
        opener: String,
    },
    PopupClosed {
        popup: String,
        opener: String,
    },
    PopupNeverCame,
    Downloaded {
        name: String,
        path: String,
    },
    DownloadFailed {
        name: String,
    },

    // What had not ended when the wait did.
    PendingRequests(Vec<String>),
    PendingLoad,
    PendingInPage(Busy),
    PendingDownload {
        name: String,
    },

    // What became of the input.
    ClickNotReported,
    InputMayBeLost,
    TypingInterrupted,
    EnterNotPressed,
    CutOff {
        verb: &'static str,
    },

    // What Tabwarden did to be able to go on.
    DialogDismissed,
    ForeignFrameRemoved,
    TabRestored,

    // What the reply leaves out.
    Gap(Gap),
    ShownBriefly,
    MoreParts {
        number: usize,
        count: usize,
        of_markdown: bool,
    },
    FramesNotInText,
    PictureCropped,
    PictureShortened {
        pixels: f64,
    },
    PageObstructed(Problem),
    PageNotShown(Problem),

    /// One of a script's calls, as the script was told of it.
    ScriptCall {
        number: usize,
        summary: String,
    },
}

/// What keeps a page from being quiet.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Busy {
    Timer,
    Animation,
    Changes,
}
