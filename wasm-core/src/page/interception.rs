//! Applies the address rules to each document that an agent's tab is about to request, redirects included.

use std::rc::Rc;

use protocol::{Code, Failure};
use serde_json::{Value, json};

use super::session::Paused;
use super::wiring;
use crate::rules::gates::{Lack, Place};
use crate::tab::Tab;
use crate::{Warden, text};

pub fn screen(warden: &Rc<Warden>, tab: &Rc<Tab>, from: Option<&str>, event: &Value) {
    let (request, url) = (text(&event["requestId"]), text(&event["request"]["url"]));
    let session = tab.session.borrow();
    let top = from.is_none() && (session.main_frame.is_empty() || event["frameId"] == session.main_frame);
    let run = warden.run_on(tab).filter(|run| run.acted.get());
    let is_form = event["request"]["method"] != "GET" || (top && session.page_asked == Some(true));
    let confirmed = run.as_ref().is_some_and(|run| run.confirmed.get());
    let submits = top && is_form && warden.settings().confirm && !confirmed && event["redirectedRequestId"].is_null();
    // Neither the page nor an agent asked, so it came from the address bar or a bookmark.
    let by_hand = top
        && session.ready
        && !session.agent_navigating
        && session.page_asked.is_none()
        && run.is_none()
        && event["request"]["headers"]["Referer"].is_null()
        && event["redirectedRequestId"].is_null()
        && tab.facts.borrow().opener.is_none()
        && !warden.managed.get();
    drop(session);

    let answerable = tab.facts.borrow().answerable.clone();
    let shared_and_free = tab.facts.borrow().opened_by.is_none() && warden.driver_of(tab).agent().is_none();
    let verdict = match &run {
        _ if warden.is_owners(tab) || shared_and_free => return release(warden, tab, from, request, true),
        Some(run) => run.judge(url, Place::Tab),
        None => warden.judge(&answerable, Some(tab), url, Place::Tab),
    };
    let refusal = match verdict {
        Ok(()) if !submits => None,
        Err(_) if by_hand => {
            warden.owner_touched(tab);
            return;
        }
        // A frame from a site that isn't allowed yet may load. Reading or using it is what asks.
        Err(Lack::Grant(_) | Lack::File(_)) if !top => None,
        Err(Lack::Refused(failure)) => Some(failure),
        _ if run.is_some() => {
            abort_paused(warden, tab);
            tab.session.borrow_mut().paused =
                Some(Paused { request: request.to_owned(), url: url.to_owned(), submits });
            return;
        }
        Err(Lack::Grant(site)) => Some(not_yet(&format!("{site} is not allowed yet; `open` it to ask the owner"))),
        Err(Lack::File(_)) => Some(not_yet("it tried to open a file")),
        Ok(()) => Some(not_yet("it tried to submit a form that the owner has not confirmed")),
    };
    release(warden, tab, from, request, refusal.is_none());
    if let Some(failure) = refusal.filter(|_| top) {
        run.inspect(|run| run.note_address(url));
        warden.record_refusal(tab, url);
        warden.block(tab, failure);
    }
}

fn not_yet(why: &str) -> Failure {
    Code::Denied.because(format!("{why}."))
}

/// Aborting, unlike failing, leaves the page where it is.
pub fn release(warden: &Warden, tab: &Tab, session: Option<&str>, request: &str, allowed: bool) {
    drop(match allowed {
        true => wiring::send(warden, tab, session, "Fetch.continueRequest", json!({"requestId": request})),
        false => wiring::send(
            warden,
            tab,
            session,
            "Fetch.failRequest",
            json!({"requestId": request, "errorReason": "Aborted"}),
        ),
    });
}

pub fn abort_paused(warden: &Warden, tab: &Tab) {
    let paused = tab.session.borrow_mut().paused.take();
    paused.inspect(|paused| release(warden, tab, None, &paused.request, false));
}
