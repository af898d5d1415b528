//! Applies `rules::screening` to each document that a tab is about to request.

use std::rc::Rc;

use super::state::Profile;
use super::{addresses, owner_input};
use crate::chrome::cdp::commands::{AbortRequest, ContinueRequest};
use crate::chrome::cdp::events::RequestPaused;
use crate::rules::gates::Place;
use crate::rules::redaction::Unredacted;
use crate::rules::screening::{self, Initiator, PDF_VIEWER, Request, Situation, Verdict};
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::tab::effects::HeldNavigation;
use crate::tab::{Tab, debugger};

pub fn screen(profile: &Rc<Profile>, tab: &Rc<Tab>, session: Option<&str>, event: RequestPaused) {
    let run = profile.calls.acting_on(tab);
    let request = describe(tab, session, &event);
    // A form that has had its yes may be on its way to a popup.
    let sender = run.clone().or_else(|| profile.calls.acting_on(&*profile.tabs.opener_of(tab)?));
    let is_idle_share = tab.facts().is_shared() && profile.driver_of(tab).agent().is_none();
    let situation = Situation {
        is_owners: (profile.is_owners(tab) && !tab.attachment().is_draining()) || is_idle_share,
        acting: run.is_some(),
        must_confirm: sender.map_or(profile.access().settings().confirm, |run| run.must_confirm()),
        has_address_bar: !profile.is_managed() && tab.facts().opener().is_none() && tab.attachment().is_ready(),
    };
    let (request_id, url) = (event.request_id, event.request.url);
    let address = match &run {
        _ if !request.top && url.real().starts_with(PDF_VIEWER) => Ok(()),
        Some(run) => run.judge(&url, Place::Tab),
        None => addresses::judge(profile, tab, &url, Place::Tab),
    };
    match screening::screen(request, situation, address) {
        Verdict::Continue => tab.fire_to(session, ContinueRequest { request_id }),
        // That ends the pausing, which lets the request go.
        Verdict::GiveTabToOwner => owner_input::touched(profile, tab),
        Verdict::Hold => {
            let (session, is_submission) = (session.map(str::to_owned), request.is_submission());
            debugger::hold_navigation(
                tab,
                HeldNavigation { request_id, session, url, is_submission, is_top: request.top },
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

/// Makes the running action fail, or else tells the next reply.
pub fn block(profile: &Profile, tab: &Tab, problem: Problem) {
    if profile.calls.acting_on(tab).is_some() {
        tab.effects_mut().block(problem);
    } else {
        tab.add_notice(Notice::NavigationBlocked(problem));
    }
    tab.changed().notify();
}
