//! What several commands and events share. Each type has only the fields that are used.

use serde::Deserialize;
use serde_json::Value;

use crate::rules::redaction::Unredacted;

/// A JavaScript context that the reader can run in.
#[derive(Clone, PartialEq)]
pub struct World {
    pub id: i64,
    pub unique_id: String,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    pub id: String,
    /// Without its fragment.
    pub url: Unredacted,
    pub url_fragment: Option<Unredacted>,
    /// Set on an error page.
    pub unreachable_url: Option<Unredacted>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Evaluated {
    pub result: RemoteObject,
    pub exception_details: Option<ExceptionDetails>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ExceptionDetails {
    text: String,
    exception: Option<RemoteObject>,
    pub execution_context_id: Option<i64>,
}

impl ExceptionDetails {
    /// What was thrown.
    pub fn thrown(&self) -> Unredacted {
        self.exception.as_ref().map(RemoteObject::describe).unwrap_or_default()
    }

    /// As a console shows it: `Uncaught TypeError: …`.
    pub fn describe(&self) -> Unredacted {
        Unredacted::new(format!("{} {}", self.text, self.thrown().real()))
    }

    /// Whether the script has a `return` outside any function. V8 says so only in words.
    pub fn is_top_level_return(&self) -> bool {
        self.thrown().real().contains("Illegal return")
    }
}

/// A JavaScript value.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RemoteObject {
    #[serde(rename = "type")]
    kind: String,
    subtype: Option<String>,
    value: Option<Value>,
    description: Option<String>,
    preview: Option<ObjectPreview>,
    pub object_id: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct ObjectPreview {
    properties: Vec<PropertyPreview>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct PropertyPreview {
    name: String,
    value: Option<String>,
}

impl RemoteObject {
    pub fn is_undefined(&self) -> bool {
        self.kind == "undefined"
    }

    pub(in crate::chrome) fn as_text(&self) -> Option<&str> {
        self.value.as_ref()?.as_str()
    }

    /// As a console shows it.
    pub fn describe(&self) -> Unredacted {
        Unredacted::new(match (&self.value, &self.preview) {
            (Some(Value::String(text)), _) => text.clone(),
            (Some(value), _) => value.to_string(),
            (None, Some(preview)) if self.subtype.as_deref() != Some("error") => {
                let pair = |property: &PropertyPreview| {
                    format!("{}: {}", property.name, property.value.as_deref().unwrap_or_default())
                };
                format!("{{{}}}", preview.properties.iter().map(pair).collect::<Vec<_>>().join(", "))
            }
            (None, _) => self.description.as_ref().or(self.subtype.as_ref()).unwrap_or(&self.kind).clone(),
        })
    }
}
