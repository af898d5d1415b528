//! `${KEY}` in the arguments of a flow's steps. A value is put into one argument that has been read already, in the way
//! that suits it, so it can never add a step or change what a target or an address means.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use protocol::flow_request::key_of;
use protocol::shorten;
use protocol::target::Target;
use serde_json::json;

use crate::verb_syntax::{EXPECT_TEXT, EXPECT_URL};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// What an argument is, as far as parameters go.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    /// What is given to the page, which may be empty.
    Input,
    /// What is looked for, which would be anything if it were empty.
    Sought,
    Target,
    Address,
    Path,
    Json,
    /// `${` is the script's own.
    Script,
    Fixed,
}

impl Slot {
    pub fn of(verb: &str, argument: &str) -> Self {
        match (verb, argument) {
            (_, "target" | "within" | "next") | ("drag", "from" | "to") => Self::Target,
            ("type" | "dialog", "text") | ("select", "values") | ("handoff", "reason") => Self::Input,
            ("wait", "text" | "gone") | (_, "find" | EXPECT_TEXT) => Self::Sought,
            (_, "url" | EXPECT_URL) => Self::Address,
            (_, "files" | "out") => Self::Path,
            ("tool", "input") => Self::Json,
            (_, "script") => Self::Script,
            _ => Self::Fixed,
        }
    }
}

pub fn placeholder(key: &str) -> String {
    format!("${{{key}}}")
}

/// So that the text stands for itself.
pub fn escaped(text: &str) -> String {
    text.replace("${", "${$}{")
}

/// The argument with the value of each of its keys.
pub fn fill(
    slot: Slot,
    template: &str,
    value_of: &mut impl FnMut(&str) -> Result<String, String>,
) -> Result<String, String> {
    if slot == Slot::Script || !template.contains("${") {
        return Ok(template.to_owned());
    }
    let is_alone = template.starts_with("${") && template.find('}') == Some(template.len() - 1);
    let mut encoded =
        |key: &str| encode(slot, value_of(key)?, is_alone).map_err(|why| format!("the value of {key} {why}"));
    if slot == Slot::Address && !is_alone {
        return fill_address(template, &mut encoded);
    }
    if slot != Slot::Target {
        return replace(template, &mut encoded);
    }
    let mut target: Target = template.parse()?;
    let mut outside_texts = target.clone();
    outside_texts.texts_mut().into_iter().for_each(String::clear);
    if outside_texts.to_string().contains("${") {
        return Err("a parameter can be a name or a row's text, and no part of a selector or a frame".into());
    }
    for text in target.texts_mut() {
        *text = replace(text, &mut encoded)?;
    }
    if target.can_be_written() { Ok(target.to_string()) } else { Err("a value is too long for a target".into()) }
}

/// Before the query, an empty value would mean another page. No value decides how the host ends.
fn fill_address(template: &str, encoded: &mut impl FnMut(&str) -> Result<String, String>) -> Result<String, String> {
    let (page, query) = template.split_at(template.find('?').unwrap_or(template.len()));
    let host = page.split_once("://").map_or(page, |(_, rest)| rest).split(['/', '#', ':']).next().unwrap_or_default();
    if host.rsplit('.').take(2).any(|label| label.contains("${")) {
        return Err("a parameter can be a whole address or a subdomain, and no other part of a host".into());
    }
    let mut filled = |key: &str| {
        encoded(key)
            .and_then(|value| if value.is_empty() { Err(format!("the value of {key} is empty")) } else { Ok(value) })
    };
    Ok(replace(page, &mut filled)? + &replace(query, encoded)?)
}

fn encode(slot: Slot, value: String, is_alone: bool) -> Result<String, &'static str> {
    let is_dots = matches!(value.trim(), "." | "..");
    match slot {
        Slot::Fixed | Slot::Script => {
            Err("can't be used there: a parameter is a text, a name, a path or part of an address")
        }
        Slot::Sought | Slot::Target | Slot::Path if value.trim().is_empty() => Err("is empty"),
        Slot::Target if value.trim_end().trim_end_matches(')').ends_with('…') => {
            Err("ends in `…`, which in a target would mean any text")
        }
        Slot::Address | Slot::Path if is_alone => Ok(value),
        Slot::Address | Slot::Path if is_dots => Err("would lead to another folder"),
        Slot::Path if value.contains(['/', '\\']) => Err("would lead to another folder"),
        Slot::Address => Ok(utf8_percent_encode(&value, RESERVED).to_string()),
        Slot::Json => {
            let quoted = json!(value).to_string();
            Ok(quoted[1..quoted.len() - 1].to_owned())
        }
        Slot::Input | Slot::Sought | Slot::Target | Slot::Path => Ok(value),
    }
}

fn replace(template: &str, value_of: &mut impl FnMut(&str) -> Result<String, String>) -> Result<String, String> {
    let mut pieces = template.split("${");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('}') {
            Some(("$", rest)) => text.extend(["$", rest]),
            Some((label, rest)) if !key_of(label).is_empty() => text.extend([&value_of(&key_of(label))?, rest]),
            _ => {
                let start = shorten(piece, 20);
                return Err(format!(
                    "`${{{start}` is no parameter, such as ${{item}}. For the text `${{`, write `${{$}}{{`"
                ));
            }
        }
    }
    Ok(text)
}

/// Whether each parameter of a JSON text is inside a string, where no value can add a field.
pub fn are_in_strings(json: &str) -> bool {
    fill(Slot::Json, json, &mut |_| Ok("x".into()))
        .is_ok_and(|text| serde_json::from_str::<serde_json::Value>(&text).is_ok())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use protocol::target::Query;

    use super::*;

    fn filled(slot: Slot, template: &str, value: &str) -> Result<String, String> {
        fill(slot, template, &mut |_| Ok(value.to_owned()))
    }

    #[test]
    fn a_value_is_written_as_its_place_needs() {
        for (slot, template, value, expected) in [
            (Slot::Input, "Dear ${First name}, ${$}{a}", "${b}", "Dear ${b}, ${a}"),
            (Slot::Address, "shop.test/${a}?q=${a}", "../x?y#z&", "shop.test/..%2Fx%3Fy%23z%26?q=..%2Fx%3Fy%23z%26"),
            (Slot::Address, "${a}", "https://shop.test/?q=1", "https://shop.test/?q=1"),
            (Slot::Target, "${a}", "css=body", "\"css=body\""),
            (Slot::Target, "${a}", "e5", "\"e5\""),
            (Slot::Json, r#"{"a": "${a}"}"#, r#"", "b": ""#, r#"{"a": "\", \"b\": \""}"#),
            (Slot::Script, "`${a}`", "x", "`${a}`"),
        ] {
            assert_eq!(filled(slot, template, value).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn a_value_that_would_change_the_meaning_is_refused() {
        for (slot, template, value) in [
            (Slot::Address, "shop.test/a/${a}/b", ".."),
            (Slot::Address, "shop.test/users/${a}", ""),
            (Slot::Address, "shop.test${a}/", ".other.test"),
            (Slot::Path, "/invoices/${a}.pdf", "../keys"),
            (Slot::Target, "in==${a} >> Delete", " "),
            (Slot::Target, "in==${a} >> Delete", "Steel …"),
            (Slot::Target, "css=#${a}", "x"),
            (Slot::Sought, "${a}", ""),
            (Slot::Fixed, "${a}", "Enter"),
            (Slot::Input, "${", "x"),
        ] {
            assert!(filled(slot, template, value).is_err(), "{template} {value}");
        }
    }

    proptest! {
        #[test]
        fn any_value_stays_a_rows_text(value in r#"x(.|"| >> |nth=1|\$\{a\}|\\){0,8}x"#) {
            let target = filled(Slot::Target, "in==${a} >> Delete", &value).unwrap().parse::<Target>();
            let inner = Box::new(Query::plain("Delete"));
            prop_assert_eq!(target, Ok(Query::In { text: value, column: None, exact: true, inner }.into()));
        }
    }
}
