//! A page's own tools.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::chrome::method::{Cdp, Unused, methods};
use crate::rules::redaction::Unredacted;

methods! {
    receiver: Cdp;
    checked_as: Schema, by schemars::JsonSchema;

    /// Chrome then reports the tools that are there already.
    free "WebMCP.enable" EnableTools {} -> Unused;
    free "WebMCP.cancelInvocation" CancelTool { pub invocation_id: String } -> Unused;
    permit "WebMCP.invokeTool" CallTool {
        frame_id: String,
        tool_name: Unredacted,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, schemars(skip))]
        tool_id: Option<Value>,
        input: Map<String, Value>,
    } -> Invocation;
}

impl CallTool {
    pub fn new(tool: &Tool, input: Map<String, Value>) -> Self {
        Self { frame_id: tool.frame_id.clone(), tool_name: tool.name.clone(), tool_id: tool.tool_id.clone(), input }
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Invocation {
    pub invocation_id: String,
}

#[derive(Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    pub name: Unredacted,
    pub description: Unredacted,
    pub input_schema: Option<Value>,
    pub frame_id: String,
    /// Later versions of Chrome call it by this.
    #[cfg_attr(test, schemars(skip))]
    tool_id: Option<Value>,
    /// Set if it is a form.
    backend_node_id: Option<i64>,
    annotations: Option<Annotations>,
}

#[derive(Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Annotations {
    autosubmit: Option<bool>,
}

impl Tool {
    /// Whether it is a form that a call fills in and leaves unsent.
    pub fn only_fills(&self) -> bool {
        self.backend_node_id.is_some() && self.annotations.as_ref().is_none_or(|hints| hints.autosubmit != Some(true))
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RemovedTool {
    pub name: Unredacted,
    pub frame_id: String,
}

#[derive(PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum ToolStatus {
    Completed,
    #[serde(other)]
    Other,
}
