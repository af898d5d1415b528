//! What a step that succeeded has done.

use protocol::action::{Button, Direction, Go, Probe};
use protocol::keys::Keys;
use serde::Deserialize;
use serde_json::Value;

use super::emulation::EmulationDone;
use super::logs::LogDone;
use super::passes::PassDone;
use super::pdf::PdfDone;
use super::secrets::SecretDone;
use super::table::TableDone;
use super::tools::ToolDone;
use crate::view::control::Control;

#[derive(Clone, Debug, PartialEq)]
pub enum Done {
    Navigated {
        how: Arrival,
        url: String,
    },
    /// A navigation ended where it began, as one to a download does.
    Stayed {
        url: String,
    },

    Viewed {
        url: String,
    },
    Found {
        lines: usize,
        text: String,
        url: String,
    },
    LookedForChanges,
    Waited {
        ms: u64,
    },
    Table(TableDone),
    Pdf(PdfDone),
    Emulation(Box<EmulationDone>),
    Tool(ToolDone),
    Log(LogDone),
    Pass(Box<PassDone>),
    Secret(SecretDone),
    Pictured {
        area: Area,
        width: f64,
        height: f64,
        /// How many controls have a label, if labels were asked for.
        labels: Option<usize>,
    },
    Queried {
        what: Probe,
        answer: Value,
    },

    Clicked {
        element: Control,
        button: Button,
        count: u8,
    },
    Hovered {
        element: Control,
    },
    /// Without a position, nothing there scrolls.
    Scrolled {
        direction: Direction,
        position: Option<ScrollPosition>,
    },
    /// The page's own scripts had the wheel, so there is no position to give.
    Wheeled {
        direction: Direction,
        moved: bool,
    },
    Dragged {
        element: Control,
        onto: Control,
    },
    Typed {
        element: Control,
        submitted: bool,
        read_back: ReadBack,
    },
    Pressed(Keys),
    /// Keys that would spell out a secret are only counted.
    PressedSecretly {
        count: usize,
    },
    /// `changed_to` is what the list shows, where that is not what was chosen.
    Selected {
        element: Control,
        labels: Vec<String>,
        changed_to: Option<Vec<String>>,
    },
    /// `clicked` unless it was as wanted already. `removed`: the page then took it away, so it was not read back.
    Toggled {
        element: Control,
        on: bool,
        clicked: bool,
        removed: bool,
    },
    Uploaded {
        element: Control,
        names: Vec<String>,
    },
    Dropped {
        element: Control,
        names: Vec<String>,
    },
    AnsweredDialog {
        accepted: bool,
    },
    Evaluated,
    /// The script of an `eval` is waiting in a dialog.
    StartedEvaluating,
    RanScript {
        calls: usize,
    },

    Acquired,
    Released {
        heir: Option<String>,
    },
    LeftQueue,
    WasFree,
    Closed,
    Unshared,
    Borrowed,
    Picked {
        element: Control,
        note: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arrival {
    Opened,
    /// From its address, since the page that was there could not be reloaded.
    LoadedAnew,
    History(Go),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Area {
    Viewport,
    WholePage,
    /// Without what is scrolled out of sight in a box or frame.
    PartOfPage,
    Part {
        number: u32,
        count: u32,
    },
    Element(Control),
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ScrollPosition {
    pub moved: bool,
    pub percent: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ToggleState {
    On,
    Off,
    Mixed,
}

/// How a field compares with what was typed into it.
#[derive(Clone, Debug, PartialEq)]
pub enum ReadBack {
    /// The page moved on first.
    NotRead,
    Same,
    Differs(FieldContent),
    FieldRemoved,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FieldContent {
    Text(String),
    Secret { characters: usize },
}

impl Done {
    /// Whether the page has kept something else than it was given.
    pub fn is_altered(&self) -> bool {
        matches!(self, Self::Typed { read_back: ReadBack::Differs(_), .. } | Self::Selected { changed_to: Some(_), .. })
    }
}
