//! A step of a flow, in the pieces that the panel makes a sentence of.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct StepView {
    /// A verb, or one of `double_click`, `password`, `secret`, `uncheck`, `accept`, `dismiss` and `line`.
    pub kind: String,
    /// The element's name, the address, or the whole line.
    pub subject: String,
    /// The texts by which its row is known.
    pub row: Vec<String>,
    /// What is typed, chosen or pressed.
    pub value: Option<String>,
    pub submits: bool,
    pub goes_by_place: bool,
    /// The texts that the owner may mark as parameters.
    pub variables: Vec<String>,
}
