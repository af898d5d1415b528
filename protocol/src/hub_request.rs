//! What the extension needs the hub to do.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Action;
use crate::audit::{CsvPiece, Filter, Record, Verification};
use crate::expectation::Expectation;
use crate::fleet::{Command, CommandOutput};
use crate::flow::{FlowStep, Trace};
use crate::flow_request::Values;
use crate::methods::methods;
use crate::pass::FlowOffer;
use crate::secret::{Secret, SecretValue};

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
        FindFiles = "find_files" -> Vec<FoundFile>,
        ReadFilePart = "read_file_part" -> String,
        KeepDownload = "keep_download" -> String,
        SaveDownload = "save_download" -> String,
        ExtractPdfText = "pdf_text" -> PdfText,
        MapPositions = "map_positions" -> Vec<Option<SourcePosition>>,
        ListSecrets = "list_secrets" -> Vec<Secret>,
        ReadSecret = "read_secret" -> SecretValue,
        DescribeFlow = "describe_flow" -> FlowOffer,
        CompareFlowStep = "compare_flow_step" -> FlowStepFacts,
        SaveFlow = "save_flow" -> String,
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

/// An extension that has not been updated yet asks for whole files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadFiles {
    #[serde(flatten)]
    pub files: FindFiles,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileContent {
    #[serde(flatten)]
    pub label: FileLabel,
    pub base64: String,
}

/// Finds files for an upload, under the same rule as [`CheckFile`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindFiles {
    /// Or `file:` addresses.
    pub paths: Vec<String>,
    pub folders: Vec<String>,
    pub agent: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoundFile {
    pub label: FileLabel,
    pub path: String,
    pub bytes: u64,
    /// When it was last changed, as far as the system tells.
    pub version: String,
}

impl FoundFile {
    /// A multiple of three, so that the parts can be joined in base64.
    pub const PART_BYTES: u64 = 3 << 17;

    pub fn part_count(&self) -> u64 {
        self.bytes.div_ceil(Self::PART_BYTES)
    }
}

/// Gives base64, under the same rule as [`CheckFile`]. Fails if the file has changed since it was found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadFilePart {
    pub file: FoundFile,
    pub part: u64,
    pub folders: Vec<String>,
    pub agent: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FileLabel {
    pub name: String,
    /// Empty if it is unknown.
    #[serde(rename = "type")]
    pub media_type: String,
}

/// Moves a finished download to the agent's folder, and gives its new path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeepDownload {
    pub path: String,
    pub agent: String,
}

/// Writes a file to the agent's downloads, and gives its path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SaveDownload {
    pub name: String,
    pub base64: String,
    pub agent: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExtractPdfText {
    /// From 1. One past the end stands for the last.
    pub first_page: u32,
    pub base64: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum PdfText {
    /// Some `pages` of `count`, each `None` if it is damaged.
    Pages {
        pages: Vec<Option<String>>,
        count: usize,
    },
    Encrypted,
    Broken,
    /// Not one page was read within the limits on time and memory.
    TooHard,
}

/// Finds lines and columns of a script in its source map. All count from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapPositions {
    pub map: String,
    pub positions: Vec<(u32, u32)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourcePosition {
    /// As the map names it.
    pub source: String,
    pub line: u32,
    pub column: u32,
    /// That line, if the map has the source's text.
    pub code: Option<String>,
}

/// Those of the profile that asks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListSecrets;

/// Gives a password, or the current code. It fails if the secret has changed since it was listed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadSecret {
    pub secret: Secret,
}

/// For a pass. It fails if the flow can't be in one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DescribeFlow {
    pub name: String,
}

/// Compares a call with the step that it claims to be, in the flow's file as it is now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompareFlowStep {
    pub step: FlowStep,
    pub action: Box<Action>,
    pub expect: Expectation,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlowStepFacts {
    /// Of the file's text.
    pub digest: String,
    pub is_same: bool,
    pub values_digest: String,
}

/// Writes what the owner has taught, and gives the flow's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SaveFlow {
    pub name: String,
    pub steps: Vec<Trace>,
    pub params: Values,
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
