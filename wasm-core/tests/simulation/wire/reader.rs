//! The in-page reader: how it is called, and what it answers. Every page of a site has every control.

use serde_json::{Value, json};

use super::integer;
use crate::chrome::{Chrome, Document, Input, TabId};
use crate::web::{self, Control, Mark};

struct StaleRef;

/// The address as the document's own scripts see it.
pub fn location(document: &Document) -> &str {
    if document.is_error_page { "chrome-error://chromewebdata/" } else { &document.address }
}

/// Gives the reader's answer, as JSON.
pub fn evaluate(chrome: &mut Chrome, tab_id: TabId, expression: &str) -> String {
    let (method, params) = parse(expression).unwrap_or_else(|| panic!("not a call of the reader: {expression}"));
    // Nothing awaits these two, so they read nothing.
    if !matches!(method, "endStep" | "rest") {
        chrome.note_read(tab_id);
    }
    let result = match answer(chrome, tab_id, method, &params) {
        Ok(value) => json!({"Ok": value}),
        Err(StaleRef) => json!({"Err": {"kind": "removed"}}),
    };
    json!({"result": result, "nextRef": 1, "cuts": [], "url": location(&chrome.tab(tab_id).document)}).to_string()
}

/// Reads `…answer?.('METHOD', PARAMS, NEXT_REF, CUT_MARGIN)`.
fn parse(expression: &str) -> Option<(&str, Value)> {
    let (_, call) = expression.split_once("answer?.('")?;
    let (method, rest) = call.split_once("', ")?;
    let params = rest.rsplitn(3, ", ").nth(2)?;
    Some((method, serde_json::from_str(params).ok()?))
}

fn answer(chrome: &mut Chrome, tab_id: TabId, method: &str, params: &Value) -> Result<Value, StaleRef> {
    let document = &mut chrome.tab(tab_id).document;
    match method {
        "identify" => Ok(identify(document)),
        "snapshot" => {
            let lines = json!([["text", 0, [document.words()]], ["text", 0, [document.form_text]]]);
            Ok(json!({"identity": identify(document), "lines": lines, "blocks": []}))
        }
        "frames" => Ok(json!([])),
        "startWatching" | "clickLanded" | "seal" | "isSealed" => Ok(json!(true)),
        "hasSetTimers" => Ok(json!(false)),
        "hideSecrets" => Ok(Value::Null),
        "secretPlace" => Ok(secret_place(document)),
        "fillSecret" if params["place"] != secret_place(document) => Ok(json!("field_changed")),
        "fillSecret" => {
            let mark = integer(&params["number"]) as Mark;
            document.refs.get(&mark).ok_or(StaleRef)?;
            chrome.tab(tab_id).focus = mark;
            // A script needs no drawn frame.
            chrome.take_input(tab_id, Input::Secret, mark, u64::MAX);
            Ok(json!("filled"))
        }
        "untilQuiet" => {
            Ok(json!({"heardInput": true, "reacted": false, "messages": [], "prompts": [], "downloadRequests": []}))
        }
        "nextFrame" | "endStep" | "rest" | "prepareForKey" | "expectConfirmedForm" => Ok(Value::Null),
        "endTyping" => Ok(json!({})),
        "resolve" if document.host().is_none() => Ok(Value::Null),
        "resolve" => {
            let mark = integer(&params["number"]) as Mark;
            document.refs.insert(mark);
            Ok(describe(mark, &chrome.controls[&mark]))
        }
        _ => answer_about(chrome, tab_id, method, &params["ref"]),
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
        "aim" => {
            json!({"x": mark, "y": 0, "scrolled": false, "viewport": {"width": 1280, "height": 800, "density": 1}})
        }
        "textField" => {
            json!({"kind": "line", "secret": false, "value": form_text, "control": describe(mark, &control)})
        }
        "durable" => json!({"queries": [], "isPassword": false}),
        "value" => json!(form_text),
        "guardKeys" => json!({"checkEachKey": false, "value": form_text}),
        "ensureSelection" => json!(false),
        "holdsOnly" => json!(true),
        // Agents here click only on buttons and links, and press Enter only in fields.
        "submission" => match control {
            Control::SubmitButton { .. } | Control::Field { .. } => json!(form_text),
            _ => Value::Null,
        },
        "focus" => {
            tab.focus = mark;
            json!(true)
        }
        "selectIfKeysAreIgnored" => {
            let ignores_keys = matches!(control, Control::Field { hears_keys: false, .. });
            if ignores_keys {
                tab.focus = mark;
                tab.document.is_text_selected = true;
            }
            json!(ignores_keys)
        }
        _ => panic!("the fake reader has no {method}"),
    };
    Ok(value)
}

fn secret_place(document: &Document) -> Value {
    json!({"origin": format!("https://{}", document.host().unwrap_or_default()), "field": "password"})
}

fn identify(document: &Document) -> Value {
    json!({
        "url": location(document),
        "title": document.words(),
        "document": document.id.to_string(),
        "isPdf": false,
        "isLoading": false,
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
