//! Attaches the debugger to a tab, sets it up, and lets it go.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::{join, join_all};
use protocol::emulation::Emulation;

use super::{Tab, emulation, holding, remote};
use crate::chrome::Sent;
use crate::chrome::cdp::commands::*;
use crate::chrome::cdp::console::EnableLog;
use crate::chrome::cdp::network::EnableNetwork;
use crate::chrome::cdp::webmcp::EnableTools;
use crate::chrome::clock::race;
use crate::chrome::error::{ChromeError, ErrorKind};
use crate::chrome::method::Permitted;
use crate::chrome::reader;
use crate::chrome::worker::{AttachDebugger, BLANK, DetachDebugger, Picture, RemoveForeignFrames};
use crate::rules::gates::Permit;
use crate::rules::redaction::Unredacted;
use crate::rules::rest::Screencast;
use crate::rules::settling::LoadStage;
use crate::step::Outcome;
use crate::step::notice::Notice;
use crate::step::problem::Problem;

/// Another extension's frame may come back this often while the debugger is being set up.
const MOST_DETACHMENTS: usize = 3;
const ATTACH_RETRIES: usize = 10;
const ATTACH_RETRY_MS: u64 = 50;
const DRAIN_MS: u64 = 500;
const PICTURE_MS: u64 = 1500;
const PICTURE_QUALITY: u8 = 50;

/// Whether navigations and file choosers are to be intercepted, or why the debugger must stay away.
pub type ShouldIntercept<'a> = &'a dyn Fn() -> Outcome<bool>;

enum AttachError {
    Refused(ChromeError),
    SetupFailed(ChromeError),
    Other(Problem),
}

/// Makes the debugger ready, and says whether it had to attach. `should_intercept` is asked anew after each wait.
pub async fn attach(tab: &Tab, should_intercept: ShouldIntercept<'_>) -> Outcome<bool> {
    let _setup = tab.lock_setup().await;
    if tab.attachment().is_ready() {
        return Ok(false);
    }
    let mut detachments = 0;
    loop {
        match try_attach(tab, should_intercept).await {
            Ok(()) => return Ok(true),
            Err(AttachError::Refused(error) | AttachError::SetupFailed(error))
                if error.is_detachment() && detachments < MOST_DETACHMENTS =>
            {
                detachments += 1;
                remove_foreign_frames(tab).await;
                tab.forget_session();
            }
            Err(AttachError::Refused(error)) => {
                return Err(Problem::AttachRefused { by_policy: error.kind == ErrorKind::Policy, why: error.message });
            }
            Err(AttachError::SetupFailed(error)) => return Err(error.into()),
            Err(AttachError::Other(problem)) => return Err(problem),
        }
    }
}

async fn try_attach(tab: &Tab, should_intercept: ShouldIntercept<'_>) -> Result<(), AttachError> {
    should_intercept().map_err(AttachError::Other)?;
    tab.facts_mut().mark_attached(tab.chrome.now_ms());
    let was_attached =
        connect(tab).await.inspect_err(|_| tab.facts_mut().mark_detached()).map_err(AttachError::Refused)?;
    let intercepting = should_intercept().unwrap_or(true);
    if was_attached {
        take_over_session(tab, intercepting);
    }
    tab.attachment_mut().set_intercepting(intercepting);
    record_requests(tab, intercepting);
    tab.fire(EmulateFocus { enabled: true });
    tab.fire(EnableInspector {});
    let tree = set_up_session(tab, None);
    keep_frames_coming(tab);

    let crash = async {
        tab.changed.when(|| tab.facts().is_crashed()).await;
        None
    };
    let patience_ms = tab.attachment().patience_ms();
    match tab.chrome.clock().within(patience_ms, race(async { Some(tree.await) }, crash)).await.flatten() {
        Some(Ok(FrameTreeResult { frame_tree: FrameTree { frame } })) => {
            if frame.url.real() == BLANK {
                tab.network_mut().skip_gap();
            }
            tab.navigation_mut().begin_session(&frame.id, frame.url);
            tab.frames_mut().set_main_id(frame.id);
            tab.attachment_mut().mark_ready();
            Ok(())
        }
        _ if tab.facts().is_crashed() => Err(AttachError::Other(Problem::Crashed)),
        Some(Err(error)) => Err(AttachError::SetupFailed(error)),
        None => {
            tab.attachment_mut().set_hung(true);
            Err(AttachError::Other(Problem::Unresponsive))
        }
    }
}

/// Says whether a worker before this one had attached.
async fn connect(tab: &Tab) -> Result<bool, ChromeError> {
    let attach = || tab.call_worker(|tab_id| AttachDebugger { tab_id });
    let mut result = attach().await;
    // Chrome won't attach while the page holds another extension's frame, such as a password manager's.
    if result.as_ref().is_err_and(|error| error.kind == ErrorKind::ForeignFrame) {
        remove_foreign_frames(tab).await;
        for _ in 0..ATTACH_RETRIES {
            result = attach().await;
            if result.is_ok() {
                break;
            }
            tab.chrome.clock().sleep(ATTACH_RETRY_MS).await;
        }
    }
    match result {
        Err(error) if error.kind == ErrorKind::AlreadyAttached => Ok(true),
        result => result.map(|_| false),
    }
}

/// Turning things off makes Chrome report them anew.
fn take_over_session(tab: &Tab, intercepting: bool) {
    holding::abort_all(tab);
    tab.fire(DisableRuntime {});
    // Chrome would send what it has paused and not yet told of.
    if !intercepting {
        tab.fire(StopPausing {});
    }
    tab.fire(StopScreencast {});
    tab.fire(AutoAttach::OFF);
}

async fn remove_foreign_frames(tab: &Tab) {
    // If this fails, so will the next attempt to attach, which says why.
    if tab.call_worker(|tab_id| RemoveForeignFrames { tab_id }).await.unwrap_or(false) {
        tab.add_notice(Notice::ForeignFrameRemoved);
    }
}

/// Sets up the tab's own session, or that of a frame in another process.
pub(super) fn set_up_session(tab: &Tab, session: Option<&str>) -> Sent<FrameTreeResult> {
    tab.fire_to(session, EnablePage {});
    tab.fire_to(session, EnableRuntime {});
    tab.fire_to(session, EnableNetwork::KEEPING_BODIES);
    tab.fire_to(session, EnableLog {});
    tab.fire_to(session, EnableTools {});
    emulation::restore(tab, session);
    tab.fire_to(session, AutoAttach::to_frames_and_workers());
    if tab.attachment().is_intercepting() {
        intercept(tab, session, true);
    }
    if tab.attachment().bypasses_workers() {
        tab.fire_to(session, BypassServiceWorker { bypass: true });
    }
    if tab.choosers().is_relaying() {
        remote::relay(tab, session);
    }
    tab.send_to(session, GetFrameTree {})
}

/// They are recorded for as long as they are screened.
fn record_requests(tab: &Tab, on: bool) {
    let now_ms = tab.chrome.now_ms();
    if on { tab.network_mut().resume(now_ms) } else { tab.network_mut().pause(now_ms) }
}

fn pausing(tab: &Tab) -> PauseRequests {
    PauseRequests::before_they_are_sent(tab.attachment().pauses_scripts())
}

/// Under `confirm` at `writes`, what scripts send is screened too.
pub fn pause_scripts_requests(tab: &Tab, on: bool) {
    let is_change = tab.attachment().is_awake() && tab.attachment_mut().set_pausing_scripts(on);
    if is_change && tab.attachment().is_intercepting() {
        tab.fire(pausing(tab));
        for session in tab.frames().sessions() {
            tab.fire_to(Some(session), pausing(tab));
        }
    }
}

fn intercept(tab: &Tab, session: Option<&str>, on: bool) {
    if on {
        tab.fire_to(session, pausing(tab));
    }
    tab.fire_to(session, InterceptFileChooser { enabled: on });
    track(tab, session, on);
}

/// The tracker cancels Chrome's prompts from a document's first moment, so the owner's documents must not get it.
fn track(tab: &Tab, session: Option<&str>, on: bool) {
    let guards = Guards { location: tab.facts().emulation().location, ..tab.attachment().guards() };
    let environment = tab.chrome.environment();
    let mut added = None;
    if on {
        tab.fire_to(session, TrackThisDocument::new(environment, guards));
        added = Some(tab.send_to(session, TrackNewDocuments::new(environment, guards)));
    }
    let before = tab.frames_mut().replace_tracker(session, added);
    if let Some(Ok(AddedScript { identifier })) = before.and_then(FutureExt::now_or_never) {
        tab.fire_to(session, StopTracking { identifier });
    }
}

pub fn set_guards(tab: &Tab, guards: Guards) {
    if tab.attachment().is_awake() && tab.attachment_mut().set_guards(guards) {
        track_anew(tab);
    }
}

/// It takes effect whether or not the result is awaited.
pub fn emulate(tab: &Tab, state: Emulation) -> impl Future<Output = Result<(), ChromeError>> + use<> {
    let has_moved = tab.facts().emulation().location != state.location;
    let result = emulation::set(tab, state);
    if has_moved && tab.attachment().is_ready() {
        track_anew(tab);
    }
    result
}

fn track_anew(tab: &Tab) {
    if tab.attachment().is_intercepting() {
        track(tab, None, true);
        let sessions = tab.frames().sessions().to_vec();
        sessions.iter().for_each(|session| track(tab, Some(session), true));
    }
}

/// Suits an attached tab to its use.
pub fn adjust(tab: &Rc<Tab>, screencast: Screencast, intercepting: bool) {
    if !tab.attachment().is_awake() {
        return;
    }
    set_screencast(tab, screencast);
    let is_change = tab.attachment_mut().set_intercepting(intercepting);
    if is_change {
        holding::abort_all(tab);
        record_requests(tab, intercepting);
        tab.attachment_mut().set_draining(!intercepting);
        intercept(tab, None, intercepting);
        let sessions = tab.frames().sessions().to_vec();
        for session in &sessions {
            intercept(tab, Some(session), intercepting);
        }
        if !intercepting {
            tab.writes_mut().stop_listening();
            tab.tell_readers(reader::Rest {});
            tab.chrome.spawn(stop_pausing(tab.clone()));
        }
    }
}

/// Chrome sends a request that is still paused when the pausing ends. So first a command goes there and back, ahead of
/// whose answer comes word of every such request.
async fn stop_pausing(tab: Rc<Tab>) {
    tab.chrome.clock().within(DRAIN_MS, tab.send(pausing(&tab))).await;
    if tab.attachment_mut().set_draining(false) {
        holding::abort_all(&tab);
        end_pausing_or_relay(&tab);
    }
    tab.changed.notify();
}

/// Waits for word of every request that has been paused so far.
pub async fn await_paused(tab: &Tab) {
    let is_earlier_workers = tab.facts().is_attached() && !tab.attachment().is_ready();
    if tab.attachment().is_intercepting() || is_earlier_workers {
        tab.chrome.clock().within(DRAIN_MS, tab.send(pausing(tab))).await;
    }
}

/// Ends the page while its last requests can still be paused. No rule can trace one to a tab that has gone.
pub async fn end_page(tab: &Tab, permit: &Permit) {
    if !tab.attachment().is_ready() || tab.effects().dialog().is_some() {
        return;
    }
    let clock = tab.chrome.clock();
    let patience_ms = tab.attachment().patience_ms();
    // With its scripts off, the page can't ask the owner whether to leave.
    if clock.within(patience_ms, disable_scripts(tab, permit, true)).await.is_some() {
        let commits = tab.navigation().commits();
        tab.navigation_mut().begin_by_agent();
        tab.fire(Permitted::new(permit, Navigate::as_link(Unredacted::new(BLANK))));
        let is_blank = || tab.navigation().commits() != commits && tab.navigation().stage() == LoadStage::Loaded;
        clock.within(patience_ms, tab.changed.when(is_blank)).await;
    }
}

/// In every process of the page. It takes effect whether or not it is awaited.
pub fn disable_scripts(tab: &Tab, permit: &Permit, value: bool) -> impl Future + use<> {
    let frames = tab.frames().sessions().to_vec();
    let sessions = [None].into_iter().chain(frames.iter().map(|session| Some(session.as_str())));
    let sent: Vec<_> =
        sessions.map(|session| tab.send_to(session, Permitted::new(permit, DisableScripts { value }))).collect();
    join_all(sent)
}

/// For a tab that is not being screened.
fn end_pausing_or_relay(tab: &Tab) {
    let frames = tab.frames();
    for session in [None].into_iter().chain(frames.sessions().iter().map(|session| Some(session.as_str()))) {
        if tab.choosers().is_relaying() {
            remote::relay(tab, session);
        } else {
            tab.fire_to(session, StopPausing {});
        }
    }
}

/// Under `confirm`: a site's service worker would take a form's submission before any gate saw it.
pub fn bypass_workers(tab: &Tab, bypass: bool) {
    if tab.attachment().is_awake() && tab.attachment_mut().set_bypassing_workers(bypass) {
        tab.fire(BypassServiceWorker { bypass });
        for session in tab.frames().sessions() {
            tab.fire_to(Some(session), BypassServiceWorker { bypass });
        }
    }
}

/// Follows [`adjust`], whose interception it replaces while it is on. Says whether that is a change.
pub fn relay_choosers(tab: &Tab, on: bool) -> bool {
    if !tab.attachment().is_awake() || !tab.choosers_mut().set_relaying(on) {
        return false;
    }
    remote::dismiss(tab);
    // Screening has taken its place already, or has yet to end.
    if !tab.attachment().is_intercepting() && !tab.attachment().is_draining() {
        end_pausing_or_relay(tab);
    }
    true
}

/// Without a screencast, a background tab draws one frame a second.
pub fn keep_frames_coming(tab: &Tab) {
    if tab.attachment().screencast() == Screencast::Off {
        set_screencast(tab, Screencast::Tiny);
    }
}

fn set_screencast(tab: &Tab, screencast: Screencast) {
    let before = tab.attachment_mut().set_screencast(screencast);
    if before == screencast {
        return;
    }
    if before != Screencast::Off {
        tab.fire(StopScreencast {});
    }
    match screencast {
        Screencast::Off => {}
        Screencast::Tiny => tab.fire(StartScreencast::new(1, 16)),
        Screencast::Small => tab.fire(StartScreencast::new(55, 800)),
        Screencast::Large => tab.fire(StartScreencast::new(75, 1280)),
    }
}

/// The viewport as the owner would see it, and its size in CSS pixels.
pub async fn take_picture(tab: &Tab) -> Option<Picture> {
    keep_frames_coming(tab);
    let both = join(tab.send(GetLayoutMetrics {}), tab.send(CaptureScreenshot::new(PICTURE_QUALITY, None)));
    let (metrics, screenshot) = tab.chrome.clock().within(PICTURE_MS, both).await?;
    let viewport = metrics.ok()?.css_layout_viewport;
    Some(Picture { jpeg: screenshot.ok()?.data, width: viewport.client_width, height: viewport.client_height })
}

pub fn detach(tab: &Tab) {
    holding::abort_all(tab);
    tab.tell_readers(reader::Rest {});
    tab.console_mut().ignore_messages_before(tab.chrome.now_ms());
    tab.fire(EmulateFocus { enabled: false });
    tab.fire_worker(|tab_id| DetachDebugger { tab_id });
    tab.forget_session();
}
