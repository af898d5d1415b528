//! The live view of a tab.

use serde::{Deserialize, Serialize};

use crate::chooser::Chooser;

/// What a viewer of one tab is sent. None of it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum ViewerUpdate {
    /// A JPEG in base64, and the size of the viewport that it shows.
    Picture {
        jpeg: String,
        width: f64,
        height: f64,
    },
    /// Apart from the picture, since a page that comes back from the cache may draw no frame.
    Address {
        url: String,
    },
    /// Where the agent points, as fractions of the viewport.
    Cursor {
        x: f64,
        y: f64,
        click: bool,
    },
    Dialog {
        message: Option<String>,
        prompt: bool,
        /// What a prompt has in its field.
        #[serde(default)]
        answer: String,
        /// The page asks whether to leave it, which it does with no words of its own.
        #[serde(default)]
        leaving: bool,
    },
    Chooser {
        chooser: Option<Chooser>,
    },
}
