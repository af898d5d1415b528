//! The in-page reader: how it is called, and what it answers. Every page of a site has every control.

use serde_json::{Value, json};

use super::integer;
use crate::chrome::{Chrome, Document, TabId};
use crate::web::{self, Control, Mark};

struct StaleRef;

/// The address as the document's own scripts see it.
pub fn location(document: &Document) -> &str {
    if document.is_error_page { "chrome-error://chromewebdata/" } else { &document.address }
}

/// Gives the reader's envelope, or nothing for a call that wants no answer.
pub fn evaluate(chrome: &mut Chrome, tab_id: TabId, expression: &str) -> Option<String> {
    if expression.starts_with("void ") {
        return None;
    }
    let (method, argument) = parse(expression).unwrap_or_else(|| panic!("not a call of the reader: {expression}"));
    chrome.note_read(tab_id);
    let mut envelope = match answer(chrome, tab_id, method, &argument) {
        Ok(value) => json!({"value": value}),
        Err(StaleRef) => json!({"refusal": {"code": "stale_ref", "why": "is no longer on the page"}}),
    };
    envelope["next"] = json!(1);
    envelope["url"] = json!(location(&chrome.tab(tab_id).document));
    Some(envelope.to_string())
}

/// Reads `…call('METHOD', ARGUMENT, NEXT_REF)`.
fn parse(expression: &str) -> Option<(&str, Value)> {
    let (_, call) = expression.split_once("call('")?;
    let (method, rest) = call.split_once("', ")?;
    let (argument, _) = rest.rsplit_once(", ")?;
    Some((method, serde_json::from_str(argument).ok()?))
}

fn answer(chrome: &mut Chrome, tab_id: TabId, method: &str, argument: &Value) -> Result<Value, StaleRef> {
    let document = &mut chrome.tab(tab_id).document;
    match method {
        "identify" => Ok(identify(document)),
        "snapshot" => {
            let mut snapshot = identify(document);
            snapshot["lines"] = json!([["text", 0, document.words()], ["text", 0, document.form_text]]);
            Ok(snapshot)
        }
        "frames" => Ok(json!([])),
        "arm" | "landed" => Ok(json!(true)),
        "untilQuiet" | "nextFrame" => Ok(Value::Null),
        "resolve" if document.host().is_none() => Ok(Value::Null),
        "resolve" => {
            let mark = integer(argument) as Mark;
            document.refs.insert(mark);
            Ok(describe(mark, &chrome.controls[&mark]))
        }
        "textField" | "focus" | "value" => answer_about(chrome, tab_id, method, argument),
        "aim" | "submission" | "selectIfDeaf" | "tookPlainly" => answer_about(chrome, tab_id, method, &argument["ref"]),
        _ => panic!("the fake reader has no {method}"),
    }
}

fn answer_about(chrome: &mut Chrome, tab_id: TabId, method: &str, reference: &Value) -> Result<Value, StaleRef> {
    let mark = integer(reference) as Mark;
    let control = chrome.controls[&mark].clone();
    let tab = chrome.tab(tab_id);
    if !tab.document.refs.contains(&mark) {
        return Err(StaleRef);
    }
    let form_text = &tab.document.form_text;
    let value = match method {
        "aim" => json!({"x": mark, "y": 0, "scrolled": false, "view": [1280, 800]}),
        "textField" => {
            json!({"kind": "line", "secret": false, "value": form_text, "control": describe(mark, &control)})
        }
        "value" => json!(form_text),
        "tookPlainly" => json!(true),
        // Agents here click only on buttons and links, and press Enter only in fields.
        "submission" => match control {
            Control::SubmitButton { .. } | Control::Field { .. } => json!(form_text),
            _ => Value::Null,
        },
        "focus" => {
            tab.focus = mark;
            json!(true)
        }
        "selectIfDeaf" => {
            let is_deaf = matches!(control, Control::Field { hears_keys: false, .. });
            if is_deaf {
                tab.focus = mark;
                tab.document.is_text_selected = true;
            }
            json!(is_deaf)
        }
        _ => panic!("the fake reader has no {method}"),
    };
    Ok(value)
}

fn identify(document: &Document) -> Value {
    json!({
        "url": location(document),
        "title": document.words(),
        "document": document.id.to_string(),
        "type": "text/html",
    })
}

fn describe(mark: Mark, control: &Control) -> Value {
    let role = match control {
        Control::Link { .. } => "link",
        Control::Field { .. } => "textbox",
        _ => "button",
    };
    json!([mark, role, web::control_name(mark), {}])
}
