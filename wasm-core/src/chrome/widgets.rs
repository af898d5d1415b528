//! What the reader says of widgets that the page draws itself.

use serde::{Deserialize, Serialize};

use crate::rules::redaction::{Masks, Redact, Unredacted};
use crate::view::control::Control;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Menu {
    pub open: bool,
    /// A list box is always open.
    pub closes: bool,
    pub has_options: bool,
    /// It can be scrolled further down.
    pub has_more: bool,
    pub option: Option<MenuOption>,
    /// The field that filters the options.
    pub search: Option<Control>,
    /// Escape would close the menu, and no dialog around it.
    pub takes_escape: bool,
    pub multiple: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct MenuOption {
    pub control: Control,
    pub label: String,
    /// It is marked as selected, which in some menus means no more than highlighted.
    pub chosen: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Sweep {
    Found,
    Ended,
    Unfinished,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "by", rename_all = "snake_case")]
pub enum ScrollPlan {
    Script,
    Frame {
        holder: Control,
    },
    /// `pixels` is a screenful. `clipped`: the box may have more than it shows.
    Wheel {
        #[serde(rename = "box")]
        over: Control,
        pixels: f64,
        clipped: bool,
    },
}

/// Whether an element takes dropped files.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum DropZone {
    None,
    /// It lets them be dropped, but may be meant to be clicked.
    Perhaps,
    Surely,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct GuardedField {
    pub value: Unredacted,
    /// The text may run on into other boxes, or the focus may go where keys can't be swallowed.
    pub check_each_key: bool,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum AfterTyping {
    /// The page gets its `change` event.
    Commit,
    /// The field must have the focus.
    Enter,
    Nothing,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TypingEnd {
    /// What took the focus.
    pub thief: Option<Control>,
    /// The value before the `change` event.
    pub held: Option<Unredacted>,
}

/// One part of a date or time, and the agent's text for it.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Segment {
    pub control: Control,
    pub text: Unredacted,
}

impl Redact for Menu {
    fn redact(&mut self, masks: &Masks) {
        self.search.redact(masks);
        if let Some(option) = &mut self.option {
            option.control.redact(masks);
            option.label.redact(masks);
        }
    }
}

impl Redact for ScrollPlan {
    fn redact(&mut self, masks: &Masks) {
        match self {
            Self::Script => {}
            Self::Frame { holder: control } | Self::Wheel { over: control, .. } => control.redact(masks),
        }
    }
}

impl Redact for TypingEnd {
    fn redact(&mut self, masks: &Masks) {
        self.thief.redact(masks);
    }
}

impl Redact for Segment {
    fn redact(&mut self, masks: &Masks) {
        self.control.redact(masks);
    }
}
