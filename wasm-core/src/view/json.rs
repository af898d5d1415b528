//! A body of JSON, masked and searched. Its numbers and the order of its fields stay as they were sent.

use std::fmt;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use serde_with::serde_as;

use super::credentials::{MASK, Secrecy, mask_text};

const DEEPEST: usize = 32;
/// A record that has a match is shown whole up to this length.
const LONGEST_RECORD: usize = 400;

pub enum Json {
    /// As it is written.
    Scalar(String),
    List(Vec<Json>),
    Record(Vec<(String, Json)>),
}

#[serde_as]
#[derive(Deserialize)]
struct Fields<'a>(
    #[serde(borrow)]
    #[serde_as(as = "serde_with::Map<_, _>")]
    Vec<(String, &'a RawValue)>,
);

impl Json {
    /// `None` unless the text is an object or a list. In a refusal, a sentence under `password` is the reason.
    /// `redact` gets each string once its escapes are undone.
    pub fn masked(text: &str, is_refusal: bool, redact: &dyn Fn(&str) -> String) -> Option<Self> {
        let raw: &RawValue = serde_json::from_str(text).ok()?;
        Self::read(raw.get(), Secrecy::None, is_refusal, redact, 0).filter(|json| !matches!(json, Self::Scalar(_)))
    }

    fn read(
        raw: &str,
        secrecy: Secrecy,
        is_refusal: bool,
        redact: &dyn Fn(&str) -> String,
        depth: usize,
    ) -> Option<Self> {
        let inner = |raw: &RawValue, secrecy| Self::read(raw.get(), secrecy, is_refusal, redact, depth + 1);
        let text = |text: &str| Self::Scalar(Value::from(text).to_string());
        Some(match raw.as_bytes().first()? {
            _ if depth > DEEPEST => return None,
            b'[' => {
                let items: Vec<&RawValue> = serde_json::from_str(raw).ok()?;
                Self::List(items.into_iter().map(|item| inner(item, secrecy)).collect::<Option<_>>()?)
            }
            b'{' => {
                let Fields(fields) = serde_json::from_str(raw).ok()?;
                let of_value = secrecy_of_value(&fields, secrecy);
                let field = |(name, value): (String, &RawValue)| {
                    let secrecy = match name.as_str() {
                        "value" => of_value,
                        "id" => secrecy,
                        name => match Secrecy::of_name(name) {
                            Secrecy::None if secrecy != Secrecy::None => Secrecy::IfRandom,
                            own => own,
                        },
                    };
                    Some((mask_text(&name), inner(value, secrecy)?))
                };
                Self::Record(fields.into_iter().map(field).collect::<Option<_>>()?)
            }
            b'"' => {
                let value: String = serde_json::from_str(raw).ok()?;
                let is_reason = is_refusal && is_reason(&value);
                if secrecy.hides(&value) && !is_reason { text(MASK) } else { text(&mask_text(&redact(&value))) }
            }
            _ if secrecy.hides(raw) => text(MASK),
            _ => Self::Scalar(raw.to_owned()),
        })
    }

    /// Each value of an object or a list, with the way to it. Nothing is masked.
    pub fn leaves_of(text: &str) -> Option<Vec<(String, String)>> {
        let raw = serde_json::from_str::<&RawValue>(text).ok()?.get();
        let mut leaves = Vec::new();
        if raw.starts_with(['{', '[']) { add_leaves(raw, "", 0, &mut leaves).map(|()| leaves) } else { None }
    }

    /// A line for each place whose name or value has the text, with the way to it. `wanted` is in lower case.
    pub fn find(&self, wanted: &str) -> Vec<String> {
        let mut lines = Vec::new();
        self.search("", wanted, &mut lines);
        lines
    }

    fn search(&self, path: &str, wanted: &str, lines: &mut Vec<String>) {
        let text = self.to_string();
        let is_named = path.to_lowercase().contains(wanted);
        let has_text = text.to_lowercase().contains(wanted);
        let is_small_item = path.ends_with(']') && text.len() <= LONGEST_RECORD;
        match self {
            _ if is_named || (has_text && is_small_item) => lines.push(format!("{path}: {text}")),
            Self::Scalar(_) if has_text => lines.push(format!("{path}: {text}")),
            Self::Scalar(_) => {}
            Self::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    item.search(&format!("{path}[{index}]"), wanted, lines);
                }
            }
            Self::Record(fields) => {
                for (name, value) in fields {
                    value.search(format!("{path}.{name}").trim_start_matches('.'), wanted, lines);
                }
            }
        }
    }
}

fn add_leaves(raw: &str, path: &str, depth: usize, leaves: &mut Vec<(String, String)>) -> Option<()> {
    let inner: Vec<(String, &RawValue)> = match raw.as_bytes().first()? {
        _ if depth > DEEPEST || path.len() > LONGEST_RECORD => Vec::new(),
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(raw).ok()?;
            items.into_iter().enumerate().map(|(index, item)| (format!("{path}[{index}]"), item)).collect()
        }
        b'{' => {
            let Fields(fields) = serde_json::from_str(raw).ok()?;
            let dot = if path.is_empty() { "" } else { "." };
            fields.into_iter().map(|(name, value)| (format!("{path}{dot}{name}"), value)).collect()
        }
        _ => Vec::new(),
    };
    if inner.is_empty() {
        leaves.push((path.to_owned(), serde_json::from_str(raw).unwrap_or_else(|_| raw.to_owned())));
    }
    inner.iter().try_for_each(|(path, value)| add_leaves(value.get(), path, depth + 1, leaves))
}

/// In `{"name": "password", "value": …}`, one field says what the other is.
fn secrecy_of_value(fields: &[(String, &RawValue)], around: Secrecy) -> Secrecy {
    let label = fields.iter().find(|(name, _)| matches!(name.as_str(), "name" | "key" | "field"));
    label.map(|(_, label)| Secrecy::of_name(label.get())).filter(|own| *own != Secrecy::None).unwrap_or(around)
}

/// Such as `is too short` or `required`.
fn is_reason(value: &str) -> bool {
    value.contains(' ') || matches!(value.to_lowercase().as_str(), "required" | "invalid" | "expired" | "missing")
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let comma = |index: usize| if index > 0 { "," } else { "" };
        match self {
            Self::Scalar(text) => f.write_str(text),
            Self::List(items) => {
                f.write_str("[")?;
                items.iter().enumerate().try_for_each(|(index, item)| write!(f, "{}{item}", comma(index)))?;
                f.write_str("]")
            }
            Self::Record(fields) => {
                f.write_str("{")?;
                for (index, (name, value)) in fields.iter().enumerate() {
                    write!(f, "{}{}:{value}", comma(index), Value::from(name.as_str()))?;
                }
                f.write_str("}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str, is_refusal: bool) -> String {
        Json::masked(text, is_refusal, &str::to_owned).unwrap().to_string()
    }

    #[test]
    fn numbers_and_order_stay_and_credentials_go() {
        let sent = r#"{"z": 1.10, "id": 123456789012345678901, "tokens": ["a"], "session": {"id": "s", "user": "ann"},
            "form": [{"name": "password", "value": "p"}], "hasPassword": true, "code": "too_long", "name": "\u00f1"}"#;
        let shown = r#"{"z":1.10,"id":123456789012345678901,"tokens":["***"],"session":{"id":"***","user":"ann"},"form":[{"name":"password","value":"***"}],"hasPassword":true,"code":"too_long","name":"ñ"}"#;
        assert_eq!(masked(sent, false), shown);
    }

    #[test]
    fn what_looks_random_under_a_secret_name_goes() {
        let sent = r#"{"token":{"access":"a8f3k2j9d0s7h6g5","scope":"read"}}"#;
        assert_eq!(masked(sent, false), r#"{"token":{"access":"***","scope":"read"}}"#);
    }

    #[test]
    fn a_refusal_keeps_its_reasons() {
        let sent = r#"{"password":["is too short"],"token":"abc"}"#;
        assert_eq!(masked(sent, true), r#"{"password":["is too short"],"token":"***"}"#);
        assert_eq!(masked(sent, false), r#"{"password":["***"],"token":"***"}"#);
    }

    #[test]
    fn a_search_gives_the_way_to_each_match_and_never_finds_what_is_masked() {
        let json = Json::masked(
            r#"{"items":[{"n":1,"sku":"A"},{"n":2,"sku":"Blue"}],"page":{"total":2},"pin":"77"}"#,
            false,
            &str::to_owned,
        );
        let json = json.unwrap();
        assert_eq!(json.find("blue"), [r#"items[1]: {"n":2,"sku":"Blue"}"#]);
        assert_eq!(json.find("page.total"), ["page.total: 2"]);
        assert!(json.find("77").is_empty());
    }

    #[test]
    fn deep_nesting_is_not_read() {
        assert!(Json::masked(&("[".repeat(100_000) + &"]".repeat(100_000)), false, &str::to_owned).is_none());
    }
}
