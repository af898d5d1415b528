//! What Chrome would ask in a window of its own. A managed browser has none to show, so the panel asks in its place.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Chooser {
    /// A `<select>`.
    List {
        options: Vec<ListOption>,
    },
    /// An `<input>` for a date, a time or a colour, with its attributes.
    Value {
        input_type: String,
        value: String,
        min: String,
        max: String,
        step: String,
    },
    Files {
        multiple: bool,
    },
    /// HTTP authentication.
    SignIn {
        origin: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ListOption {
    /// Its place in the `<select>`, where hidden options count too.
    pub index: u32,
    pub label: String,
    pub selected: bool,
    pub disabled: bool,
}

/// The owner's answer to a [`Chooser`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Choice {
    Cancel,
    List { index: u32 },
    Value { value: String },
    Files { files: Vec<ChosenFile> },
    SignIn { user: String, password: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ChosenFile {
    pub name: String,
    pub media_type: String,
    pub base64: String,
}
