//! The arguments of `flow`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{names, shorten};

/// A value for each parameter, by its key.
pub type Values = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlowRequest {
    pub command: FlowCommand,
    pub name: Option<String>,
    /// KEY=VALUE. Save makes VALUE a parameter
    #[serde(default)]
    #[schemars(extend("also_flag" = "param"))]
    pub params: Vec<String>,
    /// Save the last N steps
    pub last: Option<u32>,
    /// Run from this step
    pub from: Option<u32>,
    /// CSV file: one run for each row
    pub each: Option<String>,
    /// What to rerun after an interruption
    pub again: Option<Again>,
    /// That of the CSV file, such as windows-1252 [default: UTF-8]
    #[schemars(extend("cli_only" = true))]
    pub encoding: Option<String>,
    /// The browser profile to run it in
    #[schemars(extend("cli_only" = true))]
    pub profile: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FlowCommand {
    Save,
    Run,
    Ls,
    Show,
    Rm,
    Repair,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Again {
    Failed,
    Unknown,
    All,
}

/// A parameter's key, as it is compared: the column `First name` gives `first_name`.
pub fn key_of(label: &str) -> String {
    let lower = label.to_lowercase();
    lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

impl FlowRequest {
    pub fn values(&self) -> Result<Values, String> {
        let mut values = Values::new();
        for param in &self.params {
            let pair = param.split_once('=').map(|(key, value)| (key_of(key), value));
            let Some((key, value)) = pair.filter(|(key, _)| !key.is_empty()) else {
                return Err(format!("{:?} is not KEY=VALUE. Quote a value that has spaces", shorten(param, 40)));
            };
            if values.insert(key.clone(), value.to_owned()).is_some() {
                return Err(format!("the parameter {key} is given twice"));
            }
        }
        Ok(values)
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        use FlowCommand::*;
        let command = self.command;
        let given = [
            ("params", !self.params.is_empty(), matches!(command, Save | Run)),
            ("last", self.last.is_some(), command == Save),
            ("from", self.from.is_some(), command == Run),
            ("each", self.each.is_some(), command == Run),
            ("again", self.again.is_some(), command == Run),
            ("profile", self.profile.is_some(), command == Run),
            ("name", self.name.is_some(), command != Ls),
        ];
        if let Some((name, ..)) = given.iter().find(|(_, is_given, fits)| *is_given && !fits) {
            return Err(format!("`{name}` is not for `{command}`"));
        }
        match self {
            Self { name: None, .. } if command != Ls => Err(format!("`{command}` needs the `name` of a flow")),
            Self { last: Some(0), .. } | Self { from: Some(0), .. } => Err("steps count from 1".into()),
            Self { from: Some(_), each: Some(_), .. } => Err("give `from` or `each`, not both".into()),
            Self { encoding: Some(_), each: None, .. } => Err("`encoding` is for the file of `each`".into()),
            _ => self.profile.iter().try_for_each(|name| names::check("profile", name)).and(self.values().map(drop)),
        }
    }
}
