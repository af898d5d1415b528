//! What was seen besides a step's own result.

use super::effects::{Exchange, Message, Prompt};
use super::emulation::EmulationNotice;
use super::logs::LogNotice;
use super::problem::{Dialog, Problem};
use super::secrets::SecretNotice;
use super::table::TableNotice;
use super::tools::ToolNotice;
use super::writes::WriteNotice;
use crate::view::control::Control;
use crate::view::lines::Gap;

#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    // What the page did.
    HttpStatus(u32),
    Alert {
        message: String,
    },
    Messages(Vec<Message>),
    Exchanges(Vec<Exchange>),
    /// A request that is not this step's.
    EndedMeanwhile(Exchange),
    /// The first of `count` uncaught errors and rejections.
    Threw {
        error: String,
        count: usize,
    },
    SentToSocket {
        answered: bool,
    },
    Prompted(Prompt),
    /// By a redirect, which can't be kept from bringing up Chrome's prompt.
    SentToOtherApp,
    /// By HTTP's own means, and not by a form.
    LoginWanted,
    DialogOpened(Dialog),
    ModalOpened,
    ModalClosed,
    FileChooserOpened,
    FocusMoved(Control),
    Blocked(Problem),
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
    PopupCameAndWent,
    Downloaded {
        name: String,
        path: String,
        asked_ms: u64,
    },
    DownloadFailed {
        name: String,
        cause: String,
        asked_ms: u64,
    },
    /// The end of a download that was asked for before this step.
    EarlierDownload(Box<Notice>),
    /// A popup's, from a site that the agent may not use.
    DownloadWithheld {
        may_ask: bool,
    },
    DownloadHeldBack {
        name: String,
        insecure: bool,
        asked_ms: u64,
    },
    LeftDeniedPage,

    // What had not ended when the wait did.
    PendingRequests(Vec<String>),
    PendingLoad,
    PendingInPage(Busy),
    /// The page has asked for one, and Chrome has not begun it.
    PendingDownloadStart,
    PendingDownload {
        name: String,
    },

    // What became of the input.
    ClickNotReported,
    InputMayBeLost,
    TypingInterrupted,
    LastKeysMayBeLost,
    EnterNotPressed,
    MenuLeftOpen,
    ChoiceNotMarked,
    Copied {
        characters: usize,
    },
    CopyTooLarge,
    ClipboardEmpty,
    /// The options of a list that takes several, which were chosen before.
    ChoicesDropped(Vec<String>),
    CutOff {
        verb: &'static str,
    },

    // What Tabwarden did to be able to go on.
    DialogDismissed,
    ForeignFrameRemoved,
    TabRestored,
    HistoryLost,

    // What the reply leaves out.
    Gap(Gap),
    ShownBriefly,
    MoreParts {
        number: usize,
        count: usize,
        verb: &'static str,
        searchable: bool,
    },
    FramesNotInText,
    PictureCropped,
    PictureLacksInside(Control),
    PictureShortened {
        pixels: f64,
    },
    PictureHasParts {
        count: u32,
    },
    LabelsLeftOut {
        count: usize,
    },
    PageObstructed(Problem),
    PageNotShown(Problem),

    // What belongs to one verb.
    Table(TableNotice),
    PagingStopped(Problem),
    Emulation(EmulationNotice),
    Tool(ToolNotice),
    Log(LogNotice),
    PassEnded {
        by_owner: bool,
    },
    Secret(SecretNotice),
    Write(WriteNotice),

    /// One of a script's calls, as the script was told of it.
    ScriptCall {
        number: usize,
        summary: String,
    },
}

impl Notice {
    /// If it tells of a download's end, when that was asked for.
    pub fn download_asked_ms(&self) -> Option<u64> {
        match self {
            Self::Downloaded { asked_ms, .. } | Self::DownloadFailed { asked_ms, .. } => Some(*asked_ms),
            _ => None,
        }
    }

    /// As it is told in a step that began then.
    pub fn in_step_from(self, started_ms: u64) -> Self {
        let is_earlier = self.download_asked_ms().is_some_and(|asked_ms| asked_ms < started_ms);
        if is_earlier { Self::EarlierDownload(Box::new(self)) } else { self }
    }

    /// Whether it tells of something that happened or is happening, rather than of the reply itself.
    pub fn is_effect(&self) -> bool {
        use Notice::*;
        let is_about_reply = matches!(self, Gap(_) | MoreParts { .. } | ShownBriefly);
        let is_about_reply = is_about_reply || matches!(self, Emulation(_) | Tool(_) | PassEnded { .. });
        !is_about_reply
            && !matches!(
                self,
                ForeignFrameRemoved | TabRestored | FocusMoved(_) | EndedMeanwhile(_) | EarlierDownload(_)
            )
    }
}

/// What keeps a page from being quiet.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Busy {
    Timer,
    Animation,
    Changes,
    Socket,
    /// A timer, whose end the reader has not waited for, so that a message is told before the page can leave.
    Message,
}
