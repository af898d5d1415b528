//! What a client asks of the hub itself, as opposed to a browser.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::fleet::ProfileView;
use crate::flow::JournalEntry;
use crate::methods::methods;
use crate::secret::{Secret, SecretChange};

pub trait AdminMethod: Into<AdminRequest> {
    type Output: Serialize + DeserializeOwned;
}

methods! {
    #[serde(tag = "do")]
    pub enum AdminRequest: AdminMethod {
        AgentName = "agent_name" -> String,
        GetStatus = "status" -> Status,
        Quit = "quit" -> (),
        SetSetting = "set" -> String,
        ChangeSecrets = "change_secrets" -> (),
        NewProfile = "new_profile" -> String,
        StartProfile = "start_profile" -> (),
        StopProfile = "stop_profile" -> (),
        RemoveProfile = "remove_profile" -> (),
        RenameProfile = "rename_profile" -> (),
        MakeDefault = "make_default" -> (),
        LendProfile = "lend" -> (),
        OpenPanel = "watch" -> String,
        GetJournal = "journal" -> Journal,
        CheckReadable = "check_readable" -> (),
    }
}

/// The name of this process's agent: `wanted`, with a suffix if another process has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentName {
    pub wanted: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GetStatus;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub version: String,
    pub pid: u32,
    pub profiles: Vec<ProfileView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quit;

/// Gives the value as it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetSetting {
    pub profile: String,
    pub key: String,
    pub value: String,
}

/// Those of a managed profile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangeSecrets {
    pub profile: String,
    pub change: SecretChange,
}

/// Gives the profile's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewProfile {
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StartProfile {
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StopProfile {
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoveProfile {
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RenameProfile {
    pub name: String,
    pub to: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MakeDefault {
    pub name: String,
}

/// Stops a managed profile, and keeps it stopped for as long as this client is connected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LendProfile {
    pub name: String,
}

/// Says where the panel has opened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenPanel;

/// That of the agent that asks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GetJournal;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Journal {
    /// The oldest first.
    pub entries: Vec<JournalEntry>,
    /// Those of the profile that the agent last worked in.
    pub secrets: Vec<Secret>,
}

/// Fails unless the file lies in some profile's `folders`, or in the downloads of the agent that asks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckReadable {
    pub path: String,
}
