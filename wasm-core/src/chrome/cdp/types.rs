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
    pub stack_trace: Option<Stack>,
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
#[serde(rename_all = "camelCase")]
struct ObjectPreview {
    properties: Vec<PropertyPreview>,
    overflow: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct PropertyPreview {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    subtype: Option<String>,
    value: Option<String>,
}

impl RemoteObject {
    pub fn is_undefined(&self) -> bool {
        self.kind == "undefined"
    }

    pub fn is_text(&self) -> bool {
        self.kind == "string"
    }

    pub(in crate::chrome) fn as_text(&self) -> Option<&str> {
        self.value.as_ref()?.as_str()
    }

    /// Whether there is more in it than [`Self::describe`] says.
    pub fn has_more(&self) -> bool {
        let is_cut =
            |preview: &ObjectPreview| preview.overflow || preview.properties.iter().any(PropertyPreview::has_more);
        match self.subtype.as_deref() {
            Some("map" | "set") => true,
            None | Some("array" | "typedarray") => self.kind == "object" && self.preview.as_ref().is_none_or(is_cut),
            Some("error") => self.preview.iter().flat_map(|preview| &preview.properties).any(PropertyPreview::is_cause),
            Some(_) => false,
        }
    }

    /// As a console shows it.
    pub fn describe(&self) -> Unredacted {
        let subtype = self.subtype.as_deref();
        Unredacted::new(match (&self.value, &self.preview) {
            (Some(Value::String(text)), _) => text.clone(),
            (Some(value), _) => value.to_string(),
            (None, Some(preview)) if matches!(subtype, None | Some("array" | "typedarray" | "promise" | "proxy")) => {
                preview.describe(subtype.is_some_and(|subtype| subtype.ends_with("array")))
            }
            (None, _) => self.description.as_ref().or(self.subtype.as_ref()).unwrap_or(&self.kind).clone(),
        })
    }
}

impl ObjectPreview {
    fn describe(&self, is_list: bool) -> String {
        let entry = |property: &PropertyPreview| match is_list {
            true => property.describe(),
            false => format!("{}: {}", property.name, property.describe()),
        };
        let entries: Vec<_> = self.properties.iter().map(entry).chain(self.overflow.then(|| "…".to_owned())).collect();
        if is_list { format!("[{}]", entries.join(", ")) } else { format!("{{{}}}", entries.join(", ")) }
    }
}

impl PropertyPreview {
    fn is_cause(&self) -> bool {
        matches!(self.name.as_str(), "cause" | "errors")
    }

    /// Chrome cuts the middle out of a long text.
    fn is_cut(&self) -> bool {
        self.value.as_ref().is_some_and(|value| value.contains('…'))
    }

    fn has_more(&self) -> bool {
        self.is_cut() || (self.kind == "object" && self.subtype.as_deref() != Some("null"))
    }

    fn describe(&self) -> String {
        match self.value.as_deref() {
            // What the cut has left of a secret could not be masked.
            _ if self.is_cut() => "…".into(),
            Some(text) if self.kind == "string" => Value::from(text).to_string(),
            Some("") | None => self.kind.clone(),
            Some(value) => value.to_owned(),
        }
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Stack {
    pub call_frames: Vec<CallFrame>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CallFrame {
    pub function_name: String,
    pub script_id: String,
    pub url: Unredacted,
    /// From 0, as is the column.
    pub line_number: i32,
    pub column_number: i32,
}
