//! Applies `rules::screening` to each document that a tab is about to request, and holds its writes.

use std::rc::Rc;

use protocol::audit::{Kind, Record};
use protocol::site::Site;

use super::state::Profile;
use super::{addresses, owner_input};
use crate::chrome::cdp::commands::{AbortRequest, ContinueRequest};
use crate::chrome::cdp::events::RequestPaused;
use crate::rules::gates::Place;
use crate::rules::redaction::Unredacted;
use crate::rules::screening::{self, Initiator, PDF_VIEWER, Request, Situation, Verdict};
use crate::rules::writes::{self, OutgoingRequest};
use crate::run::Run;
use crate::step::problem::Problem;
use crate::tab::effects::HeldNavigation;
use crate::tab::writes::HeldWrite;
use crate::tab::{Tab, holding};

pub fn screen(profile: &Rc<Profile>, tab: &Rc<Tab>, session: Option<&str>, event: RequestPaused) {
    if event.resource_type.is_document() {
        return screen_document(profile, tab, session, event);
    }
    let is_write = writes::may_change_something(&event.request.method) && event.redirected_request_id.is_none();
    let is_held = is_write && profile.access().settings().confirm_writes && !is_owners(profile, tab);
    match if is_held { as_write(profile, tab, session, &event) } else { None } {
        Some(write) => hold(profile, tab, write),
        None => tab.fire_to(session, ContinueRequest { request_id: event.request_id }),
    }
}

fn is_owners(profile: &Profile, tab: &Tab) -> bool {
    (profile.is_owners(tab) && !tab.attachment().is_draining()) || profile.is_idle_share(tab)
}

fn hold(profile: &Rc<Profile>, tab: &Tab, write: HeldWrite) {
    holding::hold_write(tab, write);
    profile.refresh();
}

/// `None` if it needs no yes as one, whatever `confirm` is.
fn as_write(profile: &Profile, tab: &Tab, session: Option<&str>, event: &RequestPaused) -> Option<HeldWrite> {
    let url = event.request.url.real().parse().ok()?;
    let site = Site::of(&url)?;
    let request =
        OutgoingRequest { id: &event.request_id, method: &event.request.method, url, body: event.request.body() };
    if !event.resource_type.is_document() && writes::is_graphql_query(&request) {
        return None;
    }
    let redactor = profile.redactor.borrow();
    let mut write =
        writes::describe(&request, site, &redactor.masks_for(&tab.self_and_opener()), &redactor.masks_of_stored());
    let control = control_of(tab, profile.calls.acting_on(tab).as_deref());
    // A late yes is for the step that was asked about, not for the page's own retry during another.
    write.fingerprint.extend(control.clone());
    let record = Record {
        kind: Kind::Write,
        agent: Some(tab.facts().answerable().agent.clone()),
        tab: Some(tab.name().to_owned()),
        verb: write.kind.method.clone(),
        site: Some(write.kind.site.to_string()),
        path: Some(write.path.clone()),
        name: control,
        ..Record::default()
    };
    Some(HeldWrite {
        request_id: event.request_id.clone(),
        network_id: event.network_id.clone(),
        session: session.map(str::to_owned),
        form_url: event.resource_type.is_document().then(|| event.request.url.clone()),
        is_top: false,
        held_ms: profile.now_ms(),
        was_asked: false,
        is_refused: false,
        is_given_up: false,
        write,
        record,
    })
}

/// The name of what the running step, or else the last one, was aimed at.
fn control_of(tab: &Tab, run: Option<&Run>) -> Option<String> {
    match run {
        Some(run) => run.target().element_name(),
        None => tab.facts().last_step()?.action.target.clone(),
    }
}

fn screen_document(profile: &Rc<Profile>, tab: &Rc<Tab>, session: Option<&str>, event: RequestPaused) {
    let run = profile.calls.acting_on(tab);
    let request = describe(tab, session, &event);
    // A form that has had its yes may be on its way to a popup.
    let sender = run.clone().or_else(|| profile.calls.acting_on(&*profile.tabs.opener_of(tab)?));
    let situation = Situation {
        is_owners: is_owners(profile, tab),
        has_held_writes: tab.writes().is_holding(),
        acting: run.is_some(),
        must_confirm: sender.map_or(profile.access().settings().confirm, |run| run.must_confirm()),
        has_address_bar: !profile.is_managed() && tab.facts().opener().is_none() && tab.attachment().is_ready(),
    };
    let write =
        if request.is_submission() && !situation.is_owners { as_write(profile, tab, session, &event) } else { None };
    let write = write.map(|write| HeldWrite { is_top: request.top, ..write });
    let (request_id, url) = (event.request_id, event.request.url);
    let mut address = match &run {
        _ if !request.top && url.real().starts_with(PDF_VIEWER) => Ok(()),
        Some(run) => run.judge(&url, Place::Tab),
        None => addresses::judge(profile, tab, &url, Place::Tab),
    };
    if address.is_ok() && !request.is_get {
        address = profile.access().check_may_act(tab.facts().answerable(), url.real()).map_err(Into::into);
    }
    match screening::screen(request, situation, address) {
        Verdict::Continue => match write.filter(|_| profile.access().settings().confirm_writes) {
            Some(write) => hold(profile, tab, write),
            None => tab.fire_to(session, ContinueRequest { request_id }),
        },
        // That ends the pausing, which lets the request go.
        Verdict::GiveTabToOwner => owner_input::touched(profile, tab),
        Verdict::Hold => {
            let (session, is_submission) = (session.map(str::to_owned), request.is_submission());
            holding::hold_navigation(
                tab,
                HeldNavigation { request_id, session, url, is_submission, is_top: request.top, write },
            );
            profile.refresh();
        }
        Verdict::Abort(problem) => {
            tab.fire_to(session, AbortRequest::new(request_id));
            if request.top {
                tab.navigation_mut().note_aborted();
            }
            if request.top || request.is_submission() {
                run.inspect(|run| run.note_address(&url));
                refuse(profile, tab, &url, problem);
            }
        }
    }
}

fn describe(tab: &Tab, session: Option<&str>, event: &RequestPaused) -> Request {
    let frames = tab.frames();
    // Until the session is ready, the main frame is not known.
    let top = session.is_none() && ["", event.frame_id.as_str()].contains(&frames.main_id());
    let of_frame = if frames.is_submitting(&event.frame_id) { Initiator::Form } else { Initiator::Page };
    Request {
        top,
        is_get: event.request.method == "GET",
        is_reload: frames.is_reloading(&event.frame_id),
        redirected: event.redirected_request_id.is_some(),
        has_referrer: event.request.has_referrer(),
        initiator: if top { tab.navigation().initiator() } else { of_frame },
    }
}

/// The page began to go to `url`, and the gates stopped it.
pub fn refuse(profile: &Profile, tab: &Tab, url: &Unredacted, problem: Problem) {
    profile.audit.add_refusal(tab, url);
    block(profile, tab, problem);
}

pub fn block(profile: &Profile, tab: &Tab, problem: Problem) {
    tab.block(problem, profile.calls.acting_on(tab).is_some());
}
