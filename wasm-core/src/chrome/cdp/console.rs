//! What `console` needs besides the page's own messages: the browser's, objects in depth, and source maps.

use serde::Deserialize;

use super::types::{Evaluated, Stack};
use crate::chrome::method::{Cdp, Unused, methods};
use crate::rules::redaction::Unredacted;

methods! {
    receiver: Cdp;
    checked_as: Schema, by schemars::JsonSchema;

    free "Log.enable" EnableLog {} -> Unused;
    /// Gives a logged object as text. It calls none of its getters.
    free "Runtime.callFunctionOn" Inspect { object_id: String, function_declaration: &'static str, silent: bool } -> Evaluated;
    /// Chrome reports each script before it answers.
    free "Debugger.enable" BeginListingScripts {} -> Unused;
    free "Debugger.disable" EndListingScripts {} -> Unused;
}

impl Inspect {
    pub fn new(object_id: String) -> Self {
        let source = include_str!("../../../../extension/tracker/inspect.js");
        let function = source.split_once("export ").map_or(source, |(_, function)| function);
        Self { object_id, function_declaration: function, silent: true }
    }
}

/// What the browser itself has to say, such as why CORS blocked a request.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LogEntry {
    pub source: String,
    pub level: String,
    pub text: Unredacted,
    pub url: Option<Unredacted>,
    pub timestamp: f64,
    pub stack_trace: Option<Stack>,
}
