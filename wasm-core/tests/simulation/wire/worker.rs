//! The service worker's side: the calls that the core makes, the events that it gets, and its storage.

use std::collections::{BTreeMap, BTreeSet};

use protocol::fleet::{Command, ProfileView};
use protocol::settings::{Grant, Stored};
use protocol::wire::ToBrowser;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tabwarden_core::{Environment, Startup};

use super::{EXTENSION_ORIGIN, cdp, integer, list, text};
use crate::chrome::{Blocked, Cause, Change, Chrome, NetworkRule, Tab, TabId};
use crate::schedule::CallResult;
use crate::shared::Shared;
use crate::web;

#[derive(Default)]
pub struct Storage {
    session: Map<String, Value>,
    local: Map<String, Value>,
}

impl Storage {
    /// As the owner left it in an earlier run of the browser.
    pub fn with_policy(settings: &Stored, grants: &BTreeSet<Grant>) -> Self {
        let mut storage = Self::default();
        storage.local.insert("settings".into(), json!(settings));
        storage.local.insert("grants".into(), json!(grants));
        storage
    }

    fn id_of_tab(&self, name: &str) -> Option<TabId> {
        let stored = self.session.get(&format!("tab:{name}"))?;
        Some(stored[0]["id"].as_i64()? as TabId)
    }
}

#[derive(Default)]
pub struct Panel {
    pub view: ProfileView,
    /// Chrome's id for each tab that has a page.
    pub ids: BTreeMap<String, TabId>,
}

pub fn startup(shared: &Shared, boot: u64) -> Startup {
    Startup {
        environment: Environment { origin: EXTENSION_ORIGIN.into(), boot: boot.to_string(), ..Environment::default() },
        open_tab_ids: shared.chrome.tabs.keys().copied().collect(),
        session: shared.storage.session.clone(),
        local: shared.storage.local.clone(),
    }
}

/// Whether the call's result comes later, in order with events, and may be lost.
pub fn takes_time(name: &str) -> bool {
    name.ends_with("Debugger")
        || ["sendCommand", "getTab", "openBlankTab", "navigateTab", "leavePage", "closeTab", "ensureReader"]
            .contains(&name)
}

pub fn answer(shared: &mut Shared, name: &str, params: &Value) -> CallResult {
    let chrome = &mut shared.chrome;
    let id = &params["tabId"];
    match name {
        "store" => store(&mut shared.storage, params),
        "showOwnProfile" => shared.show_panel(read_panel(&params["profile"], &shared.storage)),
        "replaceBlockRules" => chrome.rules = list(&params["conditions"]).iter().filter_map(read_rule).collect(),
        "openBlankTab" => return Ok(json!(chrome.open_tab())),
        "closeTab" => chrome.close_tab(open_tab(chrome, id)?),
        "getTab" => return Ok(describe_tab(chrome.tab(open_tab(chrome, id)?))),
        "navigateTab" => chrome.navigate(open_tab(chrome, id)?, text(&params["url"]), Cause::Extension(None)),
        "leavePage" => chrome.navigate(open_tab(chrome, id)?, web::BLANK, Cause::Extension(None)),
        "attachDebugger" => {
            let tab = chrome.tab(open_tab(chrome, id)?);
            if tab.is_attached {
                return Err("Another debugger is already attached to the tab".into());
            }
            tab.is_attached = true;
        }
        "detachDebugger" => chrome.detach(attached_tab(chrome, id)?),
        "sendCommand" => {
            let tab_id = attached_tab(chrome, &params["target"]["tabId"])?;
            return cdp::answer(chrome, tab_id, text(&params["method"]), &params["params"], shared.schedule.now_ms());
        }
        // Every document here has its reader from the start.
        "injectReader" | "ensureReader" => return Ok(json!(true)),
        "awaitBlockRules" | "showStrip" | "groupTab" | "finishCommand" | "showToViewers" | "relayPickers" => {}
        _ => panic!("the fake worker has no {name}"),
    }
    Ok(Value::Null)
}

fn open_tab(chrome: &Chrome, id: &Value) -> Result<TabId, String> {
    match id.as_i64() {
        Some(id) if chrome.tabs.contains_key(&(id as TabId)) => Ok(id as TabId),
        _ => Err(format!("No tab with id: {id}.")),
    }
}

fn attached_tab(chrome: &Chrome, id: &Value) -> Result<TabId, String> {
    let tab_id = open_tab(chrome, id)?;
    if !chrome.tabs[&tab_id].is_attached {
        return Err(format!("Debugger is not attached to the tab with id: {id}."));
    }
    Ok(tab_id)
}

fn store(storage: &mut Storage, change: &Value) {
    let area = if change["area"] == "local" { &mut storage.local } else { &mut storage.session };
    area.extend(change["values"].as_object().expect("stored values have keys").clone());
    for key in list(&change["removed"]) {
        area.remove(text(key));
    }
}

fn read_panel(view: &Value, storage: &Storage) -> Panel {
    let view = ProfileView::deserialize(view).expect("the panel can read its view");
    let mut ids = BTreeMap::new();
    for tab in &view.tabs {
        if let Some(id) = storage.id_of_tab(&tab.name) {
            ids.insert(tab.name.clone(), id);
        }
    }
    Panel { view, ids }
}

/// No page here has frames, and none sends a form by itself.
fn read_rule(condition: &Value) -> Option<NetworkRule> {
    let hosts = |key: &str| condition[key].as_array().into_iter().flatten().map(|host| text(host).to_owned()).collect();
    let blocks = match text(&condition["resourceTypes"][0]) {
        "xmlhttprequest" => Blocked::Fetches,
        "main_frame" if condition["requestDomains"].is_array() => Blocked::PagesOf(hosts("requestDomains")),
        "main_frame" if condition["requestMethods"].is_null() => Blocked::PagesOutside(hosts("excludedRequestDomains")),
        _ => return None,
    };
    Some(NetworkRule { tabs: list(&condition["tabIds"]).iter().map(|id| integer(id) as TabId).collect(), blocks })
}

fn describe_tab(tab: &Tab) -> Value {
    let navigating = tab.pending_address().is_some();
    json!({
        "url": tab.document.address,
        "title": tab.document.words(),
        "loaded": !navigating,
        "navigating": navigating,
        "discarded": false,
        "active": false,
    })
}

/// What the core hears of a change in Chrome.
pub fn events_for(tab_id: TabId, change: &Change, is_attached: bool, now_ms: u64) -> Vec<Value> {
    let mut events = Vec::new();
    if is_attached {
        for (method, params) in cdp::events_for(change, now_ms) {
            events.push(json!({"type": "cdp", "tab_id": tab_id, "event": {"method": method, "params": params}}));
        }
    }
    match change {
        Change::Committed(document) => {
            let url = &document.address;
            events.push(json!({"type": "committed", "tab_id": tab_id, "frame_id": 0, "url": url, "typed": false, "failed": document.is_error_page}));
            events.push(json!({"type": "tab_updated", "tab_id": tab_id, "url": url, "title": document.words()}));
        }
        Change::Closed => events.push(json!({"type": "tab_removed", "tab_id": tab_id, "window_closing": false})),
        _ => {}
    }
    events
}

pub fn tick_event() -> Value {
    json!({"type": "tick"})
}

pub fn port_closed_event() -> Value {
    json!({"type": "port_closed"})
}

pub fn hub_event(message: &ToBrowser) -> Value {
    json!({"type": "hub", "message": message})
}

pub fn command_event(command: &Command) -> Value {
    json!({"type": "command", "id": 0, "command": command})
}

pub fn mouse_press_event(tab_id: TabId, at_ms: u64) -> Value {
    json!({"type": "press", "tab_id": tab_id, "key": false, "at_ms": at_ms})
}
