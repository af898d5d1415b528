//! The DevTools protocol. Each result and event has all the fields that the protocol requires.

use base64::prelude::*;
use serde_json::{Value, json};

use super::{EXTENSION_ORIGIN, integer, list, reader, text};
use crate::chrome::{Cause, Change, Chrome, Document, Fetch, Input, Request, RequestId, TabId};
use crate::schedule::CallResult;
use crate::web::{self, Mark};

const FRAME: &str = "main";

/// They have empty results, and change nothing that the model has.
const IGNORED: &[&str] = &[
    "Emulation.setFocusEmulationEnabled",
    "Emulation.setScriptExecutionDisabled",
    "Inspector.enable",
    "Log.enable",
    "Network.enable",
    "Network.setBypassServiceWorker",
    "Page.enable",
    "Page.removeScriptToEvaluateOnNewDocument",
    "Page.resetNavigationHistory",
    "Page.setInterceptFileChooserDialog",
    "Page.startScreencast",
    "Page.stopScreencast",
    "Target.setAutoAttach",
    "WebMCP.enable",
];

pub fn answer(chrome: &mut Chrome, tab_id: TabId, method: &str, params: &Value, now_ms: u64) -> CallResult {
    match method {
        "Fetch.enable" => {
            let fetches_too = list(&params["patterns"]).iter().any(|pattern| pattern["resourceType"] == "XHR");
            chrome.intercept(tab_id, true, fetches_too);
        }
        "Fetch.disable" => chrome.intercept(tab_id, false, false),
        "Fetch.continueRequest" if chrome.end_paused_fetch(tab_id, request_id(params), Change::FetchSent) => {}
        "Fetch.failRequest" if chrome.end_paused_fetch(tab_id, request_id(params), Change::FetchRefused) => {}
        "Fetch.continueRequest" => {
            check_paused(chrome, tab_id, params)?;
            chrome.continue_paused(tab_id);
        }
        "Fetch.failRequest" => {
            check_paused(chrome, tab_id, params)?;
            chrome.refuse_paused(tab_id);
        }
        "Input.dispatchMouseEvent" => {
            let input = if params["type"] == "mousePressed" { Input::MouseDown } else { Input::OtherMouse };
            // The reader puts each control at the x that is its mark.
            chrome.take_input(tab_id, input, integer(&params["x"]) as Mark, now_ms);
        }
        "Input.dispatchKeyEvent" => {
            let mark = web::mark_in_text(text(&params["key"])).unwrap_or(chrome.tab(tab_id).focus);
            chrome.take_input(tab_id, read_key(params), mark, now_ms);
        }
        "Input.insertText" => {
            let inserted = text(&params["text"]);
            let mark = web::mark_in_text(inserted).expect("an agent's text has a mark");
            chrome.take_input(tab_id, Input::InsertText { text: inserted.into() }, mark, now_ms);
        }
        "Page.navigate" => {
            let (address, mark) = web::split_mark(text(&params["url"]));
            chrome.navigate(tab_id, address, Cause::Extension(mark));
            return Ok(json!({"frameId": FRAME}));
        }
        "Network.getResponseBody" => return Ok(json!({"body": "", "base64Encoded": false})),
        "Page.stopLoading" => chrome.stop_loading(tab_id),
        "Page.getFrameTree" => return Ok(json!({"frameTree": {"frame": frame(&chrome.tab(tab_id).document)}})),
        "Page.addScriptToEvaluateOnNewDocument" => return Ok(json!({"identifier": "1"})),
        "Page.captureScreenshot" => return Ok(json!({"data": ""})),
        "Page.getLayoutMetrics" => return Ok(layout_metrics()),
        // The core falls back on it when a document goes away as it waits for the reader.
        "Page.createIsolatedWorld" => return Err("No frame for given id found".into()),
        "Runtime.enable" => chrome.report_worlds(tab_id, true),
        "Runtime.disable" => chrome.report_worlds(tab_id, false),
        "Runtime.evaluate" => return evaluate(chrome, tab_id, params),
        _ => assert!(IGNORED.contains(&method), "the fake debugger has no {method}"),
    }
    Ok(json!({}))
}

fn request_id(params: &Value) -> RequestId {
    text(&params["requestId"]).parse().expect("the id is one that Chrome gave")
}

fn check_paused(chrome: &Chrome, tab_id: TabId, params: &Value) -> Result<(), String> {
    if chrome.is_paused(tab_id, request_id(params)) { Ok(()) } else { Err("Invalid InterceptionId.".into()) }
}

fn read_key(params: &Value) -> Input {
    if params["type"] == "keyUp" {
        return Input::OtherKey;
    }
    if params["key"] == "Enter" {
        return Input::Enter;
    }
    if params["commands"][0] == "selectAll" {
        return Input::SelectAll;
    }
    match text(&params["text"]) {
        "" => Input::OtherKey,
        text => Input::KeyDown { text: text.into() },
    }
}

fn evaluate(chrome: &mut Chrome, tab_id: TabId, params: &Value) -> CallResult {
    // Only the timer tracker runs outside the reader's world.
    let Some(world) = params["uniqueContextId"].as_str() else { return Ok(json!({"result": {"type": "undefined"}})) };
    if world != reader_world(&chrome.tab(tab_id).document) {
        return Err("uniqueContextId not found".into());
    }
    let answer = reader::evaluate(chrome, tab_id, text(&params["expression"]));
    Ok(json!({"result": {"type": "string", "value": answer}}))
}

fn reader_world(document: &Document) -> String {
    format!("reader-{}", document.id)
}

fn origin(document: &Document) -> String {
    match document.host() {
        Some(host) => format!("https://{host}"),
        None => "://".into(),
    }
}

fn frame(document: &Document) -> Value {
    let mut frame = json!({
        "id": FRAME,
        "loaderId": document.id.to_string(),
        "url": reader::location(document),
        "domainAndRegistry": "",
        "securityOrigin": origin(document),
        "mimeType": "text/html",
        "secureContextType": "Secure",
        "crossOriginIsolatedContextType": "NotIsolated",
        "gatedAPIFeatures": [],
    });
    if document.is_error_page {
        frame["unreachableUrl"] = json!(document.address);
    }
    frame
}

fn layout_metrics() -> Value {
    let layout = json!({"pageX": 0, "pageY": 0, "clientWidth": 1280, "clientHeight": 800});
    let visual = json!({
        "offsetX": 0, "offsetY": 0, "pageX": 0, "pageY": 0, "clientWidth": 1280, "clientHeight": 800, "scale": 1,
    });
    let content = json!({"x": 0, "y": 0, "width": 1280, "height": 800});
    json!({
        "layoutViewport": layout, "visualViewport": visual, "contentSize": content,
        "cssLayoutViewport": layout, "cssVisualViewport": visual, "cssContentSize": content,
    })
}

type Event = (&'static str, Value);

pub fn events_for(change: &Change, now_ms: u64) -> Vec<Event> {
    let timestamp = now_ms as f64 / 1000.0;
    match change {
        Change::WorldsReported(document) => worlds_created(document),
        Change::RequestMade(request) => request_made(request, timestamp),
        Change::RequestPaused(request) => vec![request_paused(request)],
        Change::RequestRefused(request) | Change::RequestCancelled(request) => {
            vec![loading_failed(request.navigation, "net::ERR_ABORTED", timestamp)]
        }
        Change::RequestBlockedByRule(request) => {
            vec![loading_failed(request.navigation, "net::ERR_BLOCKED_BY_CLIENT", timestamp)]
        }
        Change::ResponseReceived(request) => {
            response_received(request.navigation, &request.address, "Document", timestamp)
        }
        Change::FetchMade(fetch) => vec![fetch_made(fetch, timestamp)],
        Change::FetchPaused(fetch) => {
            let (id, request) = (fetch.id.to_string(), describe_post(&fetch.address, &fetch.referrer, &fetch.text));
            let paused =
                json!({"requestId": id, "request": request, "frameId": FRAME, "resourceType": "XHR", "networkId": id});
            vec![("Fetch.requestPaused", paused)]
        }
        Change::FetchSent(fetch) => response_received(fetch.id, &fetch.address, "Fetch", timestamp),
        Change::FetchRefused(fetch) => vec![loading_failed(fetch.id, "net::ERR_ABORTED", timestamp)],
        Change::Committed(document) => vec![
            ("Runtime.executionContextsCleared", json!({})),
            ("Page.frameNavigated", json!({"frame": frame(document), "type": "Navigation"})),
        ],
        Change::Loaded => vec![
            ("Page.domContentEventFired", json!({"timestamp": timestamp})),
            ("Page.loadEventFired", json!({"timestamp": timestamp})),
        ],
        Change::StoppedLoading => vec![("Page.frameStoppedLoading", json!({"frameId": FRAME}))],
        Change::Input { .. } | Change::FormEdited { .. } | Change::Read | Change::RequestSent(..) | Change::Closed => {
            Vec::new()
        }
    }
}

fn worlds_created(document: &Document) -> Vec<Event> {
    let page = json!({
        "id": 2 * document.id,
        "uniqueId": format!("page-{}", document.id),
        "origin": origin(document),
        "name": "",
        "auxData": {"isDefault": true, "type": "default", "frameId": FRAME},
    });
    let reader = json!({
        "id": 2 * document.id + 1,
        "uniqueId": reader_world(document),
        "origin": EXTENSION_ORIGIN,
        "name": "Tabwarden",
        "auxData": {"isDefault": false, "type": "isolated", "frameId": FRAME},
    });
    vec![
        ("Runtime.executionContextCreated", json!({"context": page})),
        ("Runtime.executionContextCreated", json!({"context": reader})),
    ]
}

fn request_made(request: &Request, timestamp: f64) -> Vec<Event> {
    let loader = request.navigation.to_string();
    let mut sent = json!({
        "requestId": loader,
        "loaderId": loader,
        "documentURL": request.address,
        "request": describe_request(request),
        "timestamp": timestamp,
        "wallTime": timestamp,
        "initiator": {"type": "other"},
        "redirectHasExtraInfo": false,
        "type": "Document",
        "frameId": FRAME,
    });
    let mut events = Vec::new();
    if let Some((_, address)) = &request.redirected_from {
        sent["redirectResponse"] = describe_response(address, 303);
    } else {
        let url = &request.address;
        if let Some(reason) = reason_of_page(&request.cause) {
            let asked = json!({"frameId": FRAME, "reason": reason, "url": url, "disposition": "currentTab"});
            events.push(("Page.frameRequestedNavigation", asked));
        }
        let started = json!({"frameId": FRAME, "url": url, "loaderId": loader, "navigationType": "differentDocument"});
        events.push(("Page.frameStartedNavigating", started));
    }
    events.push(("Network.requestWillBeSent", sent));
    events
}

fn reason_of_page(cause: &Cause) -> Option<&'static str> {
    match cause {
        Cause::Extension(_) => None,
        Cause::Link(_) => Some("anchorClick"),
        Cause::Form { .. } => Some("formSubmissionPost"),
        Cause::Page => Some("scriptInitiated"),
    }
}

fn request_paused(request: &Request) -> Event {
    let mut paused = json!({
        "requestId": request.id.to_string(),
        "request": describe_request(request),
        "frameId": FRAME,
        "resourceType": "Document",
        "networkId": request.navigation.to_string(),
    });
    if let Some((id, _)) = &request.redirected_from {
        paused["redirectedRequestId"] = json!(id.to_string());
    }
    ("Fetch.requestPaused", paused)
}

fn fetch_made(fetch: &Fetch, timestamp: f64) -> Event {
    let sent = json!({
        "requestId": fetch.id.to_string(),
        "loaderId": "page",
        "documentURL": fetch.referrer,
        "request": describe_post(&fetch.address, &fetch.referrer, &fetch.text),
        "timestamp": timestamp,
        "wallTime": timestamp,
        "initiator": {"type": "script"},
        "redirectHasExtraInfo": false,
        "type": "Fetch",
        "frameId": FRAME,
    });
    ("Network.requestWillBeSent", sent)
}

fn loading_failed(id: RequestId, error: &str, timestamp: f64) -> Event {
    let failed = json!({
        "requestId": id.to_string(),
        "timestamp": timestamp,
        "type": "Document",
        "errorText": error,
        "canceled": error == "net::ERR_ABORTED",
    });
    ("Network.loadingFailed", failed)
}

fn response_received(id: RequestId, address: &str, kind: &str, timestamp: f64) -> Vec<Event> {
    let loader = id.to_string();
    let received = json!({
        "requestId": loader,
        "loaderId": loader,
        "timestamp": timestamp,
        "type": kind,
        "response": describe_response(address, 200),
        "hasExtraInfo": false,
        "frameId": FRAME,
    });
    let finished = json!({"requestId": loader, "timestamp": timestamp, "encodedDataLength": 0});
    vec![("Network.responseReceived", received), ("Network.loadingFinished", finished)]
}

fn describe_request(request: &Request) -> Value {
    match &request.cause {
        Cause::Form { text, .. } if request.is_submission() => describe_post(&request.address, &request.referrer, text),
        Cause::Extension(_) => describe_get(&request.address, json!({})),
        _ => describe_get(&request.address, json!({"Referer": request.referrer})),
    }
}

fn describe_get(address: &str, headers: Value) -> Value {
    json!({"url": address, "method": "GET", "headers": headers, "initialPriority": "VeryHigh", "referrerPolicy": "unsafe-url"})
}

fn describe_post(address: &str, referrer: &str, text: &str) -> Value {
    let body = format!("text={text}");
    let headers = json!({"Referer": referrer, "Content-Type": "application/x-www-form-urlencoded"});
    let mut described = describe_get(address, headers);
    described["method"] = json!("POST");
    described["hasPostData"] = json!(true);
    described["postDataEntries"] = json!([{"bytes": BASE64_STANDARD.encode(&body)}]);
    described["postData"] = json!(body);
    described
}

fn describe_response(address: &str, status: u16) -> Value {
    json!({
        "url": address,
        "status": status,
        "statusText": "",
        "headers": {},
        "mimeType": "text/html",
        "charset": "utf-8",
        "connectionReused": false,
        "connectionId": 0,
        "encodedDataLength": 0,
        "securityState": "secure",
    })
}
