//! The verbs and their arguments as data, derived from [`Action`]. The CLI, the MCP schemas, batch steps and the
//! manual all come from here.

use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::expectation::Expectation;
use crate::settings::Surface;
use crate::{Action, Failure, names, parse_flag, shorten};

#[derive(Debug)]
pub struct Verb {
    pub name: String,
    pub about: String,
    pub params: Vec<Param>,
    pub hint: Hint,
    /// Other names on the command line.
    pub aliases: Vec<String>,
    /// Arguments for its help to show.
    pub example: Map<String, Value>,
    /// It works as a tool, but is not among those listed.
    unlisted: bool,
    /// `None` if it is offered on both surfaces.
    only_on: Option<Surface>,
}

#[derive(Debug)]
pub struct Param {
    pub name: String,
    pub about: Option<String>,
    pub kind: Kind,
    pub choices: Vec<String>,
    pub required: bool,
    pub positional: bool,
    /// It has a flag, which may be left out.
    pub also_positional: bool,
    /// It is positional, and may be given after this flag too.
    pub also_flag: Option<String>,
    pub cli_only: bool,
    /// A flag that stays on after its call, so that leaving it out differs from `false`.
    pub is_lasting: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Flag,
    Integer,
    Number,
    Texts,
    /// One text, which may be given as a list of its lines.
    Lines,
    Objects,
    /// One text, which may be given as the object that it spells.
    Json,
}

/// What a client may assume about a verb before it calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hint {
    Reads,
    Lists,
    Additive,
    Arranges,
    Destructive,
}

/// An action with the arguments that every verb takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub action: Action,
    pub tab: Option<String>,
    pub agent: Option<String>,
    pub brief: Option<bool>,
    /// The file that its picture, rows or PDF go to. Only the command line can give one.
    pub out: Option<String>,
    /// Only a line can give one.
    pub expect: Expectation,
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { action, tab: None, agent: None, brief: None, out: None, expect: Expectation::default() }
    }
}

pub static VERBS: LazyLock<Vec<Verb>> = LazyLock::new(|| {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<Action>().to_value();
    schema["oneOf"].as_array().into_iter().flatten().map(Verb::from_schema).collect()
});

const TOOL_PREFIX: &str = "browser_";

/// The verbs that a model is offered: the page's own, or `code` in their place.
pub fn on_surface(surface: Surface) -> impl Iterator<Item = &'static Verb> {
    usable_on(surface).filter(|verb| !verb.unlisted)
}

/// The same, with those that work though they are not listed.
pub fn usable_on(surface: Surface) -> impl Iterator<Item = &'static Verb> {
    VERBS.iter().filter(move |verb| verb.only_on.is_none_or(|only| only == surface))
}

/// By its own name, or its tool's.
pub fn verb(name: &str) -> Result<&'static Verb, Failure> {
    let name = name.trim_start_matches(TOOL_PREFIX);
    VERBS.iter().find(|verb| verb.name == name).ok_or_else(|| {
        let known = VERBS.iter().map(|verb| verb.name.as_str()).collect::<Vec<_>>().join(", ");
        Failure::bad_request(format!("there is no verb {:?}. The verbs are {known}.", shorten(name, 40)))
    })
}

fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        other => other.as_str().map(str::to_owned).into_iter().collect(),
    }
}

impl Verb {
    fn from_schema(schema: &Value) -> Self {
        let (required, positional) = (strings(&schema["required"]), strings(&schema["positional"]));
        let properties = schema["properties"].as_object().into_iter().flatten();
        let params = properties.filter(|(name, _)| *name != "do").map(|(name, property)| Param {
            name: name.clone(),
            about: property["description"].as_str().map(str::to_owned),
            kind: match strings(&property["type"]).first().map(String::as_str) {
                _ if property["lines"] == true => Kind::Lines,
                _ if property["json"] == true => Kind::Json,
                Some("boolean") => Kind::Flag,
                Some("integer") => Kind::Integer,
                Some("number") => Kind::Number,
                Some("array") if property["items"]["type"] == "object" => Kind::Objects,
                Some("array") => Kind::Texts,
                _ => Kind::Text,
            },
            choices: strings(&property["enum"]),
            required: required.contains(name),
            positional: positional.contains(name),
            also_positional: property["also_positional"] == true,
            also_flag: property["also_flag"].as_str().map(str::to_owned),
            cli_only: property["cli_only"] == true,
            is_lasting: property["type"] == json!(["boolean", "null"]),
        });
        Self {
            name: strings(&schema["properties"]["do"]["const"]).concat(),
            about: strings(&schema["description"]).concat(),
            params: params.collect(),
            hint: serde_json::from_value(schema["hint"].clone()).unwrap_or(Hint::Destructive),
            aliases: strings(&schema["aliases"]),
            example: schema["example"].as_object().cloned().unwrap_or_default(),
            unlisted: schema["unlisted"] == true,
            only_on: match schema["surface"].as_str() {
                Some("both") => None,
                Some("code") => Some(Surface::Code),
                _ => Some(Surface::Tools),
            },
        }
    }

    pub fn tool_name(&self) -> String {
        format!("{TOOL_PREFIX}{}", self.name)
    }

    /// A flat JSON Schema of the arguments, which every model API accepts.
    pub fn input_schema(&self) -> Map<String, Value> {
        let shared = self.params.iter().filter(|param| !param.cli_only);
        let mut properties: Map<_, _> = shared.clone().map(|param| (param.name.clone(), param.schema())).collect();
        for (name, about) in [("tab", "Default: your current tab"), ("agent", "Your name, if a subagent")] {
            // Said once, on the verb that every agent calls first.
            let schema = match self.name.as_str() {
                "open" => json!({"type": "string", "description": about}),
                _ => json!({"type": "string"}),
            };
            properties.insert(name.into(), schema);
        }
        if self.name == "pass" {
            properties.shift_remove("tab");
        }
        // Every verb takes it, but an action's list of changes is short already.
        if matches!(self.name.as_str(), "open" | "batch") {
            properties.insert("brief".into(), json!({"type": "boolean"}));
        }
        let required: Vec<_> = shared.filter(|param| param.required).map(|param| &param.name).collect();
        let mut schema = Map::from_iter([("type".into(), "object".into()), ("properties".into(), properties.into())]);
        if !required.is_empty() {
            schema.insert("required".into(), json!(required));
        }
        schema
    }

    /// Reads arguments as models and shells really send them.
    pub fn parse(&self, arguments: Map<String, Value>) -> Result<Step, Failure> {
        self.try_parse(arguments).map_err(|why| Failure::bad_request(format!("{}: {why}.", self.name)))
    }

    /// As [`Self::parse`], where a reply of any length would not do.
    pub fn parse_for_model(&self, arguments: Map<String, Value>) -> Result<Step, Failure> {
        match self.parse(arguments)? {
            Step { action: Action::Snapshot { all: true, .. }, .. } => {
                Err(Failure::bad_request("`all` is for the command line's `snapshot`; use `part` or `find`."))
            }
            step => Ok(step),
        }
    }

    fn try_parse(&self, mut arguments: Map<String, Value>) -> Result<Step, String> {
        arguments.retain(|_, value| !value.is_null());
        let mut name_of = |what: &str| match arguments.shift_remove(what) {
            None => Ok(None),
            Some(Value::String(name)) if name.is_empty() => Ok(None),
            Some(Value::String(name)) => names::check(what, &name).map(|()| Some(name)),
            Some(_) => Err(format!("`{what}` must be a name")),
        };
        let (tab, agent) = (name_of("tab")?, name_of("agent")?);
        let brief = match arguments.shift_remove("brief").filter(|brief| brief != "") {
            Some(brief) => {
                Some(as_text(&brief).as_deref().and_then(parse_flag).ok_or("`brief` must be true or false")?)
            }
            None => None,
        };
        let mut fields = Map::from_iter([("do".to_owned(), Value::from(self.name.as_str()))]);
        for (name, value) in arguments {
            let Some(param) = self.params.iter().find(|param| param.name == name || param.flag() == name) else {
                let known: String = self.params.iter().map(|param| format!("{}, ", param.name)).collect();
                return Err(format!("unknown argument {:?}; it takes {known}brief, tab and agent", shorten(&name, 40)));
            };
            // Some models fill in every optional argument with an empty string.
            if param.required || value != "" || name == "text" && self.name != "wait" {
                fields.insert(param.name.clone(), param.coerce(value)?);
            }
        }
        if let Some(missing) = self.params.iter().find(|param| param.required && !fields.contains_key(&param.name)) {
            return Err(format!("`{}` is missing", missing.name));
        }
        let action: Action = serde_json::from_value(fields.into()).map_err(|error| error.to_string())?;
        action.validate()?;
        Ok(Step { tab, agent, brief, ..action.into() })
    }
}

impl Param {
    /// Its name on the command line. Some model APIs allow no hyphen in a schema.
    pub fn flag(&self) -> String {
        self.name.replace('_', "-")
    }

    fn schema(&self) -> Value {
        let mut schema = match self.kind {
            Kind::Text | Kind::Lines | Kind::Json => json!({"type": "string"}),
            Kind::Flag => json!({"type": "boolean"}),
            Kind::Integer => json!({"type": "integer"}),
            Kind::Number => json!({"type": "number"}),
            Kind::Texts => json!({"type": "array", "items": {"type": "string"}}),
            Kind::Objects => json!({"type": "array", "items": {"type": "object"}}),
        };
        if !self.choices.is_empty() {
            schema["enum"] = json!(self.choices);
        }
        if let Some(about) = &self.about {
            schema["description"] = json!(about);
        }
        schema
    }

    fn coerce(&self, value: Value) -> Result<Value, String> {
        let refuse =
            |wanted: &str| format!("`{}` must be {wanted}, not {}", self.name, shorten(&value.to_string(), 60));
        let text = as_text(&value);
        let word = text.as_deref().filter(|text| text.len() < 40).unwrap_or_default().trim().to_lowercase();
        match self.kind {
            Kind::Json => Ok(text.unwrap_or_else(|| value.to_string()).into()),
            Kind::Text if self.choices.is_empty() => text.map(Value::from).ok_or_else(|| refuse("text")),
            Kind::Text if self.choices.contains(&word) => Ok(word.into()),
            // As a script spells it.
            Kind::Text if word == "warn" && self.name == "level" => Ok("warning".into()),
            Kind::Text => Err(refuse(&format!("one of {}", self.choices.join(", ")))),
            Kind::Flag => parse_flag(&word).map(Value::from).ok_or_else(|| refuse("true or false")),
            Kind::Integer => {
                let whole = word.strip_suffix(".0").unwrap_or(&word);
                whole.parse::<u32>().map(Value::from).map_err(|_| refuse("a whole number"))
            }
            Kind::Number => {
                let number = word.trim_end_matches(['s', 'x']).parse::<f64>().ok().filter(|number| number.is_finite());
                let is_seconds = !matches!(self.name.as_str(), "scale" | "minutes");
                let number = number.filter(|_| self.name != "minutes" || !word.ends_with('s'));
                number
                    .map(Value::from)
                    .ok_or_else(|| refuse(if is_seconds { "a number of seconds" } else { "a number" }))
            }
            Kind::Texts if self.name == "params" && value.is_object() => {
                let pair = |(key, value): (&String, &Value)| Some(format!("{key}={}", as_text(value)?));
                let pairs: Option<Vec<_>> = value.as_object().into_iter().flatten().map(pair).collect();
                pairs.map(Value::from).ok_or_else(|| refuse("a list of KEY=VALUE"))
            }
            Kind::Texts => {
                let list = text.as_deref().and_then(|text| serde_json::from_str::<Vec<Value>>(text).ok());
                let items = list.or_else(|| value.as_array().cloned()).unwrap_or_else(|| vec![value.clone()]);
                let texts: Option<Vec<_>> = items.iter().map(as_text).collect();
                let texts = texts.ok_or_else(|| refuse("a list of texts"))?;
                Ok(match self.name.as_str() {
                    "modifiers" => texts.iter().flat_map(|text| text.split([',', '+'])).collect(),
                    _ => texts.into(),
                })
            }
            Kind::Lines => {
                let list = value.as_array().cloned().or_else(|| serde_json::from_str(text.as_deref()?).ok());
                let lines: Option<Vec<_>> = list.unwrap_or_else(|| vec![value.clone()]).iter().map(as_text).collect();
                lines.map(|lines| lines.join("\n").into()).ok_or_else(|| refuse("lines of text; JSON is for `batch`"))
            }
            Kind::Objects => match value {
                Value::String(text) => {
                    parse_objects(&text).map_err(|why| format!("`{}` is not JSON: {why}", self.name))
                }
                Value::Array(_) => Ok(value),
                Value::Object(_) => Ok(json!([value])),
                _ => Err(refuse("a list of objects")),
            },
        }
    }
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// A JSON array, one object on each line, or `{"steps": […]}`.
fn parse_objects(text: &str) -> serde_json::Result<Value> {
    let mut objects = Vec::new();
    for value in serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter::<Value>() {
        let mut value = value?;
        if value.get("do").is_none() && value["steps"].is_array() {
            value = value["steps"].take();
        }
        match value {
            Value::Array(items) => objects.extend(items),
            single => objects.push(single),
        }
    }
    Ok(objects.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(name: &str, arguments: Value) -> Result<Value, String> {
        let step = verb(name).and_then(|verb| verb.parse(arguments.as_object().unwrap().clone()));
        step.map(|step| json!(step.action)).map_err(|failure| failure.message)
    }

    #[test]
    fn numbers_booleans_and_arrays_may_come_as_strings() {
        let click = parse("click", json!({"target": "@e3", "count": "2", "modifiers": "[\"ctrl\"]"})).unwrap();
        assert_eq!([&click["target"], &click["count"]], [&json!("e3"), &json!(2)]);
        assert_eq!(click["modifiers"], json!(["Control"]));
        let typed = parse("type", json!({"target": "e1", "text": 42, "submit": "True"})).unwrap();
        assert_eq!([&typed["text"], &typed["submit"]], [&json!("42"), &json!(true)]);
        assert_eq!(parse("select", json!({"target": "e1", "values": "a, b"})).unwrap()["values"], json!(["a, b"]));
    }

    #[test]
    fn empty_optional_arguments_count_as_absent() {
        assert_eq!(parse("snapshot", json!({"within": "", "part": null, "tab": ""})).unwrap()["within"], Value::Null);
        assert_eq!(parse("type", json!({"target": "e1", "text": ""})).unwrap()["text"], "");
    }

    #[test]
    fn a_refusal_names_its_cause() {
        let refusal = |name, arguments| parse(name, arguments).unwrap_err();
        assert!(refusal("clik", json!({})).starts_with("there is no verb \"clik\""));
        assert!(refusal("click", json!({"ref": "e1"})).contains("unknown argument \"ref\"; it takes target,"));
        assert_eq!(refusal("click", json!({})), "click: `target` is missing.");
        assert!(refusal("scroll", json!({"direction": "sideways"})).contains("one of up, down"));
        assert!(refusal("wait", json!({"timeout": -1})).contains("from 0 to"));
    }

    #[test]
    fn the_code_surface_keeps_what_a_script_cannot_do() {
        let names = |surface| on_surface(surface).map(|verb| verb.name.as_str()).collect::<Vec<_>>();
        assert_eq!(
            names(Surface::Code),
            [
                "dialog",
                "screenshot",
                "flow",
                "code",
                "tabs",
                "acquire",
                "release",
                "handoff",
                "borrow",
                "pick",
                "pass",
                "close"
            ]
        );
        assert!(!names(Surface::Tools).contains(&"code") && names(Surface::Tools).contains(&"click"));
    }

    #[test]
    fn schemas_are_flat() {
        for verb in VERBS.iter() {
            let schema = Value::from(verb.input_schema()).to_string();
            assert!(!["$ref", "oneOf", "anyOf", "null"].iter().any(|word| schema.contains(word)), "{schema}");
        }
    }
}
