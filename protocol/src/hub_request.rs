//! What the extension needs the hub to do.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::audit::{CsvPiece, Filter, Record, Verification};
use crate::fleet::{Command, CommandOutput};
use crate::methods::methods;

pub trait HubMethod: Into<HubRequest> {
    type Output: Serialize + DeserializeOwned;
}

methods! {
    #[serde(tag = "for")]
    pub enum HubRequest: HubMethod {
        StoreRecords = "store" -> (),
        NewTabName = "tab_name" -> String,
        CheckFile = "check_file" -> (),
        ReadFiles = "read_files" -> Vec<FileContent>,
        KeepDownload = "keep_download" -> String,
        ForwardCommand = "command" -> CommandOutput,
        SpreadStop = "spread" -> (),
        ConfirmRules = "confirm_rules" -> (),
        VerifyLog = "verify_log" -> Verification,
        ExportLog = "export_log" -> CsvPiece,
    }
}

/// Appends to the audit log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoreRecords {
    pub records: Vec<Record>,
}

/// Reserves `wanted`, or else a name that no tab has had.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewTabName {
    pub wanted: Option<String>,
}

/// Fails unless the `file:` address lies in `folders` or the agent's downloads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckFile {
    pub url: String,
    pub folders: Vec<String>,
    pub agent: String,
}

/// Reads files for an upload, under the same rule as [`CheckFile`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadFiles {
    pub paths: Vec<String>,
    pub folders: Vec<String>,
    pub agent: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FileContent {
    pub name: String,
    /// Empty if it is unknown.
    #[serde(rename = "type")]
    pub media_type: String,
    pub base64: String,
}

/// Moves a finished download to the agent's folder, and gives its new path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeepDownload {
    pub path: String,
    pub agent: String,
}

/// A panel's command for another profile, or for the hub itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForwardCommand {
    pub profile: String,
    pub command: Command,
}

/// A stop or resume that this profile has applied, for all the others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpreadStop {
    pub command: Command,
}

/// Succeeds once the settings and stops that this profile has told of are stored, and so bind the other profiles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConfirmRules;

/// Checks the audit log's chain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VerifyLog;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportLog {
    pub filter: Filter,
}
