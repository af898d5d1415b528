//! Keeps a tab's session up to date with what the debugger reports.

use std::rc::Rc;

use protocol::shorten;
use serde_json::{Value, json};

use super::session::{Cast, Chooser, Dialog, Download, FrameWorlds, Navigation, Session, Stage, World};
use super::{interception, wiring};
use crate::tab::Tab;
use crate::view::text::quoted;
use crate::{Warden, text};

const MAX_CONSOLE_LINES: usize = 200;
const MAX_DOWNLOADS: usize = 50;
/// The name of the world that is made where Chrome won't run a content script.
pub const FALLBACK_WORLD: &str = "tabwarden";

pub fn handle(warden: &Rc<Warden>, tab: &Rc<Tab>, from: Option<String>, method: &str, event: Value) {
    let answer = |method: &str, params: Value| drop(wiring::send(warden, tab, from.as_deref(), method, params));
    let owners = warden.is_owners(tab);
    match method {
        "Fetch.requestPaused" => interception::screen(warden, tab, from.as_deref(), &event),
        "Page.screencastFrame" => {
            // Frames of the tiny cast are never acknowledged, so Chrome encodes no more of them.
            if matches!(tab.session.borrow().cast, Cast::Live { .. }) {
                answer("Page.screencastFrameAck", json!({"sessionId": event["sessionId"]}));
                let size = [&event["metadata"]["deviceWidth"], &event["metadata"]["deviceHeight"]];
                warden.new_picture(tab, text(&event["data"]), size);
            }
        }
        "Target.attachedToTarget" => {
            let child = text(&event["sessionId"]);
            tab.session.borrow_mut().children.push(child.to_owned());
            drop(wiring::enable(warden, tab, Some(child)));
            drop(wiring::send(warden, tab, Some(child), "Runtime.runIfWaitingForDebugger", json!({})));
        }
        "Inspector.targetCrashed" | "Inspector.targetReloadedAfterCrash" if from.is_none() => {
            tab.facts.borrow_mut().crashed = method == "Inspector.targetCrashed";
            warden.refresh();
        }
        "Page.javascriptDialogOpening" => {
            let (kind, message) = (text(&event["type"]).to_owned(), shorten(text(&event["message"]), 500));
            let readable = warden.may_read(tab, text(&event["url"]));
            let message = if readable || owners { message } else { String::new() };
            if kind == "beforeunload" && !owners {
                warden.fire("windows.undoActivation", json!([tab.id()]));
            }
            if kind == "alert" && !owners {
                tab.notice(format!("The page showed an alert, now closed: {}", quoted(&message)));
                answer("Page.handleJavaScriptDialog", json!({"accept": true}));
            } else {
                tab.session.borrow_mut().dialog =
                    Some(Dialog { kind, message, default_text: text(&event["defaultPrompt"]).into() });
                warden.show_dialog(tab);
            }
        }
        "Page.javascriptDialogClosed" => {
            let closed = tab.session.borrow_mut().dialog.take();
            if closed.is_some_and(|dialog| dialog.kind == "beforeunload") && event["result"] == false {
                tab.session.borrow_mut().navigation = Navigation::None;
            }
            warden.show_dialog(tab);
            warden.refresh();
        }
        "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" => {
            // Chrome replays old messages to each new session, among them those from under a hold.
            let made_ms = event["timestamp"].as_f64().unwrap_or_default();
            if !owners && made_ms > tab.console_from_ms.get() {
                log_console(tab, from.as_deref(), &event);
            }
        }
        _ if owners && (method.starts_with("Network.") || method == "Page.downloadWillBegin") => {}
        _ => {
            let mut session = tab.session.borrow_mut();
            track_worlds(&mut session, &warden.startup.origin, from.as_deref(), method, &event);
            track_effects(&mut session, warden.now_ms(), method, &event);
            let frame = event["frameId"].as_str().or(event["frame"]["id"].as_str());
            if from.is_none() && frame.is_none_or(|frame| frame == session.main_frame) {
                track_navigation(&mut session, method, &event);
                if matches!(method, "Page.frameNavigated" | "Page.navigatedWithinDocument") {
                    warden.renew_picture(tab);
                }
            }
        }
    }
    tab.changed.notify();
}

fn track_worlds(session: &mut Session, extension: &str, from: Option<&str>, method: &str, event: &Value) {
    match method {
        "Runtime.executionContextCreated" => {
            let context = &event["context"];
            let (frame, id) =
                (text(&context["auxData"]["frameId"]).to_owned(), context["id"].as_i64().unwrap_or_default());
            let is_page = context["auxData"]["isDefault"] == true;
            if !is_page && context["origin"] != extension && context["name"] != FALLBACK_WORLD {
                return;
            }
            let worlds = session.frames.entry(frame).or_default();
            if worlds.session.as_deref() != from {
                *worlds = FrameWorlds { session: from.map(str::to_owned), ..FrameWorlds::default() };
            }
            if is_page {
                (worlds.origin, worlds.page_context) = (text(&context["origin"]).into(), id);
            } else {
                // One document has one reader, or its refs would be split between two.
                worlds.reader.get_or_insert(World { id, unique_id: text(&context["uniqueId"]).into() });
            }
        }
        "Runtime.executionContextDestroyed" => {
            for worlds in session.frames.values_mut() {
                worlds.reader.take_if(|world| event["executionContextUniqueId"] == world.unique_id);
            }
        }
        "Runtime.executionContextsCleared" => session.frames.retain(|_, worlds| worlds.session.as_deref() != from),
        "Page.frameDetached" if event["reason"] != "swap" => {
            session.frames.remove(text(&event["frameId"]));
            session.frame_by_ref.retain(|_, frame| event["frameId"] != *frame);
        }
        "Target.detachedFromTarget" => {
            let child = text(&event["sessionId"]);
            session.children.retain(|other| other != child);
            session.frames.retain(|_, worlds| worlds.session.as_deref() != Some(child));
        }
        _ => {}
    }
}

fn track_navigation(session: &mut Session, method: &str, event: &Value) {
    match method {
        "Page.frameRequestedNavigation" if event["disposition"] == "currentTab" => {
            session.page_asked = Some(text(&event["reason"]).starts_with("formSubmission"));
            if session.navigation == Navigation::None {
                session.navigation = Navigation::Requested;
            }
        }
        "Page.frameStartedNavigating" => {
            session.navigation = Navigation::Started;
            // A script's `history.back()` or `reload()` is announced by nothing else.
            if event["navigationType"] != "differentDocument" {
                session.page_asked.get_or_insert(false);
            }
        }
        "Page.frameNavigated" => {
            let frame = &event["frame"];
            session.url = frame["unreachableUrl"].as_str().unwrap_or(text(&frame["url"])).to_owned()
                + text(&frame["urlFragment"]);
            session.stage = if event["type"] == "BackForwardCacheRestore" { Stage::Loaded } else { Stage::Committed };
            (session.navigation, session.page_asked, session.hung) = (Navigation::None, None, false);
            session.load_error.take_if(|_| frame["unreachableUrl"].is_null());
            session.commits += 1;
            session.posted = std::mem::take(&mut session.posting);
            session.frame_by_ref.clear();
            session.traffic.start_document();
        }
        "Page.navigatedWithinDocument" => {
            session.url = text(&event["url"]).to_owned();
            (session.navigation, session.page_asked) = (Navigation::None, None);
        }
        "Page.domContentEventFired" => session.stage = Stage::Parsed,
        "Page.loadEventFired" => session.stage = Stage::Loaded,
        "Page.frameStoppedLoading" | "Page.downloadWillBegin" => {
            if session.navigation == Navigation::Started {
                (session.navigation, session.page_asked) = (Navigation::None, None);
            }
            session.stage = Stage::Loaded;
        }
        "Network.requestWillBeSent" if event["type"] == "Document" => {
            session.posting = event["request"]["method"] == "POST";
            (session.document_request, session.status) = (text(&event["requestId"]).to_owned(), None);
        }
        "Network.responseReceived" if event["type"] == "Document" => {
            session.status = event["response"]["status"].as_u64()
        }
        "Network.loadingFailed" if event["requestId"] == session.document_request && event["canceled"] != true => {
            session.load_error = Some(text(&event["errorText"]).to_owned());
        }
        _ => {}
    }
}

fn track_effects(session: &mut Session, now_ms: u64, method: &str, event: &Value) {
    match method {
        "Network.requestWillBeSent" => session.traffic.begin(event, now_ms),
        "Network.responseReceived" => session.traffic.respond(event),
        "Network.loadingFinished" | "Network.loadingFailed" => session.traffic.end(event),
        "Page.windowOpen" => session.popups_due += 1,
        "Input.dragIntercepted" => session.dragged = Some(event["data"].clone()),
        "Page.fileChooserOpened" => {
            session.chooser =
                Some(Chooser { frame: text(&event["frameId"]).into(), node: event["backendNodeId"].clone() });
        }
        "Page.downloadWillBegin" => {
            session.downloads.drain(..session.downloads.len().saturating_sub(MAX_DOWNLOADS));
            let (url, name) = (text(&event["url"]).into(), text(&event["suggestedFilename"]).into());
            session.downloads.push(Download { url, name, began_ms: now_ms, ended: false });
        }
        _ => {}
    }
}

/// A value as the debugger describes it, in words.
pub fn describe_value(value: &Value) -> String {
    let preview = &value["preview"];
    match (&value["value"], preview["properties"].as_array()) {
        (Value::String(text), _) => text.clone(),
        (Value::Null, Some(properties)) if value["subtype"] != "error" => {
            let pairs =
                properties.iter().map(|property| format!("{}: {}", text(&property["name"]), text(&property["value"])));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        (Value::Null, _) => [&value["description"], &value["subtype"], &value["type"]]
            .iter()
            .find_map(|word| word.as_str())
            .unwrap_or_default()
            .into(),
        (other, _) => other.to_string(),
    }
}

fn log_console(tab: &Tab, from: Option<&str>, event: &Value) {
    let thrown = &event["exceptionDetails"];
    let (context, line) = match event["args"].as_array() {
        Some(args) => {
            let words = args.iter().map(describe_value).collect::<Vec<_>>().join(" ");
            (&event["executionContextId"], format!("{}: {words}", text(&event["type"])))
        }
        None => (
            &thrown["executionContextId"],
            format!("error: {} {}", text(&thrown["text"]), describe_value(&thrown["exception"])),
        ),
    };
    let session = tab.session.borrow();
    let source =
        session.frames.values().find(|worlds| worlds.session.as_deref() == from && *context == worlds.page_context);
    let Some(source) = source else { return };
    let mut console = tab.console.borrow_mut();
    if console.len() == MAX_CONSOLE_LINES {
        console.pop_front();
    }
    // A file's origin doesn't say which file it is.
    let source = if source.origin.starts_with("file:") { &session.url } else { &source.origin };
    console.push_back((source.clone(), shorten(&line, 1000)));
}
