//! Turns what a page and the browser log into a tab's console messages.

use std::rc::Rc;

use protocol::action::Level;
use protocol::shorten;

use super::Tab;
use super::attachment::RESPONSE_MS;
use super::console::{Message, Script, StackOrigin};
use crate::chrome::cdp::console::{Inspect, LogEntry};
use crate::chrome::cdp::events::{ConsoleCalled, ScriptListed};
use crate::chrome::cdp::types::{CallFrame, ExceptionDetails, RemoteObject, Stack};
use crate::rules::redaction::Unredacted;
use crate::view::address::without_credentials;
use crate::view::console::{self, Place};
use crate::view::credentials::mask_text;

const MAX_MESSAGE_CHARS: usize = 3000;
const MOST_ARGUMENTS: usize = 20;

/// A message but for its text.
struct Setting {
    label: String,
    session: Option<String>,
    stack: Option<Stack>,
}

pub fn add_call(tab: &Rc<Tab>, session: Option<&str>, source: Unredacted, mut call: ConsoleCalled) {
    if !tab.console().is_news(call.timestamp) || matches!(call.level.as_str(), "endGroup" | "clear") {
        return;
    }
    call.args.truncate(MOST_ARGUMENTS);
    let setting = Setting { label: call.level, session: session.map(str::to_owned), stack: call.stack_trace };
    let starts_with_text = call.args.first().is_some_and(RemoteObject::is_text);
    let previews: Vec<_> = call.args.iter().map(|value| tab.redact(&value.describe())).collect();
    let message = setting.message(tab, &console::format(&previews, starts_with_text));
    let is_hot_reload = console::tells_of_hot_reload(&message.text);
    let is_draft = call.args.iter().any(RemoteObject::has_more) && tab.console_mut().begin_inspection();
    let at_ms = call.timestamp as u64;
    let serial = tab.console_mut().add_message(source.clone(), at_ms, Message { is_draft, ..message });
    if is_hot_reload {
        tab.console_mut().add_hot_reload(source, at_ms);
    }
    if is_draft {
        tab.chrome.spawn(inspect(tab.clone(), setting, call.args, serial));
    }
}

/// Reads the objects at once: they may change, and Chrome forgets them when the tab rests.
async fn inspect(tab: Rc<Tab>, setting: Setting, arguments: Vec<RemoteObject>, serial: u64) {
    let mut texts = Vec::new();
    for value in &arguments {
        let mut text = value.describe();
        if let Some(id) = value.object_id.clone().filter(|_| value.has_more()) {
            let sent = tab.send_to(setting.session.as_deref(), Inspect::new(id));
            let answer = tab.chrome.clock().within(RESPONSE_MS, sent).await.and_then(Result::ok);
            text = answer.filter(|answer| answer.result.is_text()).map_or(text, |answer| answer.result.describe());
        }
        texts.push(tab.redact(&text));
    }
    let text = console::format(&texts, arguments.first().is_some_and(RemoteObject::is_text));
    let message = setting.message(&tab, &text);
    tab.console_mut().end_inspection(serial, message.text);
    tab.changed.notify();
}

pub fn add_exception(tab: &Tab, session: Option<&str>, source: Unredacted, details: ExceptionDetails, at_ms: f64) {
    let text = tab.redact(&details.describe());
    let setting = Setting { label: "error".into(), session: session.map(str::to_owned), stack: details.stack_trace };
    add(tab, source, at_ms, setting.message(tab, &text));
}

pub fn add_browsers(tab: &Tab, session: Option<&str>, source: Unredacted, entry: LogEntry) {
    let url = entry.url.filter(|_| entry.source == "network").map(|url| without_credentials(&tab.redact(&url)));
    // The browser asks for that one by itself.
    if entry.level == "verbose" || url.as_ref().is_some_and(|url| url.ends_with("/favicon.ico")) {
        return;
    }
    let text = mask_text(&tab.redact(&entry.text)) + &url.map(|url| format!(" {url}")).unwrap_or_default();
    let setting = Setting { label: entry.level, session: session.map(str::to_owned), stack: entry.stack_trace };
    add(tab, source, entry.timestamp, setting.message(tab, &text));
}

fn add(tab: &Tab, source: Unredacted, at_ms: f64, message: Message) {
    if tab.console().is_news(at_ms) {
        tab.console_mut().add_message(source, at_ms as u64, message);
    }
}

/// A script within a page's HTML is left out, since its lines are counted from the page's start.
pub fn note_script(tab: &Tab, script: ScriptListed) {
    if let Some(map_url) = script.source_map_url.filter(|url| !url.real().is_empty() && script.start_line == 0) {
        let url = tab.redact(&script.url);
        tab.console_mut().note_script(Script { id: script.script_id, url, map_url });
    }
}

impl Setting {
    fn level(&self) -> Level {
        match self.label.as_str() {
            "debug" => Level::Debug,
            "warning" => Level::Warning,
            "error" | "assert" => Level::Error,
            _ => Level::Info,
        }
    }

    fn message(&self, tab: &Tab, text: &str) -> Message {
        let frames = self.stack.as_ref().map(|stack| stack.call_frames.as_slice()).unwrap_or_default();
        let mut text = text.to_owned();
        if !console::has_stack(&text) && (self.level() == Level::Error || self.label == "trace") {
            text.extend(frames.iter().filter_map(|frame| frame_line(tab, frame)));
        }
        let text = shorten(&console::with_short_stacks(&text), MAX_MESSAGE_CHARS);
        let unmapped = console::has_stack(&text).then(|| StackOrigin {
            session: self.session.clone(),
            script_ids: frames.iter().take(10).map(|frame| frame.script_id.clone()).collect(),
        });
        Message { level: self.level(), label: self.label.clone(), text, count: 1, is_draft: false, unmapped }
    }
}

fn frame_line(tab: &Tab, frame: &CallFrame) -> Option<String> {
    let url = Some(tab.redact(&frame.url)).filter(|url| !url.is_empty())?;
    let (line, column) = (u32::try_from(frame.line_number).ok()? + 1, u32::try_from(frame.column_number).ok()? + 1);
    Some(format!("\n{}", console::frame_line(&frame.function_name, &Place { url, line, column })))
}
