//! Who makes a call.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caller {
    pub agent: String,
    /// The name that site grants follow.
    pub client: String,
    /// The instance id of an MCP or `task` process.
    pub process: Option<String>,
    /// The flow of its pass that it is running. Only the core sets it, whatever a call says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flow: Option<String>,
}
