//! Keeps paused requests waiting, and lets them go or stops them. Chrome keeps them paused even if the worker ends, so
//! each is noted in the tab's facts for the next worker to stop.

use protocol::Code;

use super::Tab;
use super::effects::HeldNavigation;
use super::writes::HeldWrite;
use crate::chrome::cdp::commands::{AbortRequest, ContinueRequest};

/// Keeps a navigation waiting, in place of any that was held before.
pub fn hold_navigation(tab: &Tab, navigation: HeldNavigation) {
    abort_held_navigation(tab);
    tab.facts_mut().set_held_request(navigation.request_id.clone(), navigation.session.clone());
    tab.effects_mut().set_held(Some(navigation));
}

/// Unless another has taken its place meanwhile. As a `write`, it waits for that yes next.
pub fn continue_held_navigation(tab: &Tab, request_id: String, write: Option<HeldWrite>) {
    let is_held = tab.effects().held().is_some_and(|held| held.request_id == request_id);
    if is_held && let Some((request_id, session)) = stop_holding(tab) {
        match write {
            Some(write) => hold_write(tab, HeldWrite { held_ms: tab.chrome.now_ms(), ..write }),
            None => tab.fire_to(session.as_deref(), ContinueRequest { request_id }),
        }
    }
}

/// It may be one that an earlier worker held.
pub fn abort_held_navigation(tab: &Tab) {
    if let Some((request_id, session)) = stop_holding(tab) {
        tab.fire_to(session.as_deref(), AbortRequest::new(request_id));
    }
}

/// Gives the request's id and its session.
fn stop_holding(tab: &Tab) -> Option<(String, Option<String>)> {
    tab.effects_mut().set_held(None);
    tab.facts_mut().take_held_request()
}

pub fn hold_write(tab: &Tab, write: HeldWrite) {
    tab.facts_mut().add_held_write(write.request_id.clone(), write.session.clone());
    tab.writes_mut().hold(write);
    tab.changed.notify();
}

pub fn send_write(tab: &Tab, request_id: &str) {
    let Some(held) = stop_holding_write(tab, request_id) else { return };
    tab.fire_to(held.session.as_deref(), ContinueRequest { request_id: request_id.to_owned() });
    if let Some(id) = &held.network_id {
        tab.requests_mut().begin_anew(id, tab.chrome.now_ms());
    }
    tab.writes_mut().note_sent(held);
}

/// `why` goes on record.
pub fn abort_write(tab: &Tab, request_id: &str, why: Code) {
    let Some(held) = stop_holding_write(tab, request_id) else { return };
    tab.fire_to(held.session.as_deref(), AbortRequest::new(request_id.to_owned()));
    if held.is_top {
        tab.navigation_mut().note_aborted();
    }
    tab.writes_mut().note_stopped(held, why.name());
}

/// Stops those that are held, and all that the page tries until the next step.
pub fn refuse_writes(tab: &Tab, why: Code) {
    let ids: Vec<_> = tab.writes().held().iter().map(|held| held.request_id.clone()).collect();
    ids.iter().for_each(|id| abort_write(tab, id, why));
    tab.writes_mut().set_refusing(true);
}

fn stop_holding_write(tab: &Tab, request_id: &str) -> Option<HeldWrite> {
    tab.facts_mut().remove_held_write(request_id);
    tab.changed.notify();
    tab.writes_mut().take(request_id)
}

/// Those that an earlier worker held too.
pub fn abort_all(tab: &Tab) {
    abort_held_navigation(tab);
    if !tab.writes().held().is_empty() {
        refuse_writes(tab, Code::Pending);
    }
    let of_earlier_worker = tab.facts_mut().take_held_writes();
    for (request_id, session) in of_earlier_worker {
        tab.fire_to(session.as_deref(), AbortRequest::new(request_id));
        tab.writes_mut().set_refusing(true);
    }
}
