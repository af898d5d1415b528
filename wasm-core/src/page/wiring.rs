//! Attaches the debugger to a tab, sets it up, and lets it go.

use std::rc::Rc;

use futures::FutureExt;
use protocol::{Code, Failure};
use serde_json::{Value, json};

use super::session::{Cast, Session};
use crate::clock::race;
use crate::rules::ledger::IN_FLIGHT_MS;
use crate::tab::Tab;
use crate::{Outcome, Pending, Warden, text};

/// How long a page may leave a command unanswered.
pub const RESPONSE_MS: u64 = 8000;

pub type Sent = Pending<Result<Value, String>>;

pub fn send(warden: &Warden, tab: &Tab, session: Option<&str>, method: &str, params: Value) -> Sent {
    let target = match session {
        Some(session) => json!({"tabId": tab.id(), "sessionId": session}),
        None => json!({"tabId": tab.id()}),
    };
    warden.start_call("debugger.sendCommand", json!([target, method, params]))
}

/// Sends a key or button press, and writes it in the ledger.
pub fn send_press(warden: &Rc<Warden>, tab: &Rc<Tab>, key: bool, method: &str, params: Value) -> Sent {
    let entry = tab.ledger.borrow_mut().write(key, warden.now_ms());
    let sent = send(warden, tab, None, method, params).shared();
    let (acknowledged, clock_owner, tab) = (sent.clone(), warden.clone(), tab.clone());
    warden.spawn(async move {
        clock_owner.clock.within(IN_FLIGHT_MS, acknowledged).await;
        tab.ledger.borrow_mut().acknowledge(entry, clock_owner.now_ms());
    });
    sent.boxed_local()
}

/// Whether Chrome's error means that the debugger is no longer attached.
pub fn is_detachment(error: &str) -> bool {
    ["Detached", "not attached", "different extension"].iter().any(|words| error.contains(words))
}

pub fn unresponsive() -> Failure {
    Code::Unresponsive
        .because("the page does not answer; it may be in an endless loop. `history reload` or `open` recovers it.")
}

pub fn crashed() -> Failure {
    Code::Crashed.because("the page has crashed. `history reload` or `open` recovers it.")
}

/// Sets up the tab's own session, or that of a frame in another process.
pub fn enable(warden: &Warden, tab: &Tab, session: Option<&str>) -> Sent {
    let tracker = &warden.startup.tracker_source;
    let auto_attach =
        json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{"type": "iframe"}]});
    for (method, params) in [
        ("Page.enable", json!({})),
        ("Runtime.enable", json!({})),
        ("Network.enable", json!({"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1})),
        ("Page.addScriptToEvaluateOnNewDocument", json!({"source": tracker})),
        ("Target.setAutoAttach", auto_attach),
        ("Runtime.evaluate", json!({"expression": tracker, "includeCommandLineAPI": true})),
    ] {
        drop(send(warden, tab, session, method, params));
    }
    if tab.session.borrow().guarded {
        guard(warden, tab, session, true);
    }
    send(warden, tab, session, "Page.getFrameTree", json!({}))
}

fn guard(warden: &Warden, tab: &Tab, session: Option<&str>, on: bool) {
    let documents = json!({"patterns": [{"resourceType": "Document", "requestStage": "Request"}]});
    drop(if on {
        send(warden, tab, session, "Fetch.enable", documents)
    } else {
        send(warden, tab, session, "Fetch.disable", json!({}))
    });
    // A site's service worker would answer a navigation before any gate saw it.
    drop(send(warden, tab, session, "Network.setBypassServiceWorker", json!({"bypass": on})));
    drop(send(warden, tab, session, "Page.setInterceptFileChooserDialog", json!({"enabled": on})));
}

async fn clear_foreign_frames(warden: &Warden, tab: &Tab) {
    let _ = warden.chrome("reader.clearForeignFrames", json!([tab.id()])).await;
    tab.notice("Another extension's frame was removed from the page, since Chrome bars agents while it is there.");
}

async fn attach(warden: &Rc<Warden>, tab: &Tab) -> Outcome<()> {
    let attach = || warden.chrome("debugger.attach", json!([{"tabId": tab.id()}, "1.3"]));
    let mut result = attach().await;
    // Chrome won't attach while the page holds another extension's frame, such as a password manager's.
    if result.as_ref().is_err_and(|why| why.contains("different extension")) {
        clear_foreign_frames(warden, tab).await;
        for _ in 0..10 {
            result = attach().await;
            if result.is_ok() {
                break;
            }
            warden.clock.sleep(50).await;
        }
    }
    match result {
        Err(why) if why.contains("already attached") => {
            // A worker before this one attached. Turning things off makes Chrome report them anew.
            for method in ["Runtime.disable", "Fetch.disable", "Page.stopScreencast"] {
                drop(send(warden, tab, None, method, json!({})));
            }
            drop(send(
                warden,
                tab,
                None,
                "Target.setAutoAttach",
                json!({"autoAttach": false, "waitForDebuggerOnStart": false}),
            ));
            Ok(())
        }
        Err(why) => {
            tab.facts.borrow_mut().attached = false;
            Err(Code::NotActionable
                .because(format!("Chrome won't let agents use this page ({why}). Use `open` to go elsewhere.")))
        }
        Ok(_) => Ok(()),
    }
}

pub async fn wake(warden: &Rc<Warden>, tab: &Rc<Tab>) -> Outcome<()> {
    let _wiring = tab.wiring.lock().await;
    for _ in 0..3 {
        match try_wake(warden, tab).await {
            Err(failure) if is_detachment(&failure.message) => {
                clear_foreign_frames(warden, tab).await;
                forget(tab);
            }
            result => return result,
        }
    }
    try_wake(warden, tab).await
}

async fn try_wake(warden: &Rc<Warden>, tab: &Rc<Tab>) -> Outcome<()> {
    if tab.session.borrow().ready {
        return Ok(());
    }
    if !warden.settings().enabled && !warden.is_owners(tab) {
        return Err(Failure::switched_off());
    }
    {
        let mut facts = tab.facts.borrow_mut();
        (facts.attached, facts.used_ms, facts.dismissed) = (true, warden.now_ms(), false);
    }
    attach(warden, tab).await?;
    tab.session.borrow_mut().guarded = !warden.is_owners(tab);
    // Without it, a background tab loses clicks and keys.
    drop(send(warden, tab, None, "Emulation.setFocusEmulationEnabled", json!({"enabled": true})));
    drop(send(warden, tab, None, "Inspector.enable", json!({})));
    let tree = enable(warden, tab, None);
    keep_frames_coming(warden, tab);
    let crash = tab.changed.until(|| tab.facts.borrow().crashed.then(|| Err(String::new())));
    let patience_ms = if tab.session.borrow().hung { RESPONSE_MS / 4 } else { RESPONSE_MS };
    let tree = warden.clock.within(patience_ms, race(tree, crash)).await;
    let mut session = tab.session.borrow_mut();
    match tree {
        Some(Ok(tree)) => {
            let frame = &tree["frameTree"]["frame"];
            (session.main_frame, session.url, session.ready) =
                (text(&frame["id"]).into(), text(&frame["url"]).into(), true);
            session.attachments += 1;
            drop(session);
            warden.refresh();
            Ok(())
        }
        _ if tab.facts.borrow().crashed => Err(crashed()),
        Some(Err(why)) => Err(super::chrome_refused(why)),
        None => {
            session.hung = true;
            Err(unresponsive())
        }
    }
}

pub fn keep_frames_coming(warden: &Warden, tab: &Tab) {
    if tab.session.borrow().cast == Cast::Off {
        set_cast(warden, tab, Cast::Tiny);
    }
}

fn set_cast(warden: &Warden, tab: &Tab, cast: Cast) {
    let before = std::mem::replace(&mut tab.session.borrow_mut().cast, cast);
    if before == cast {
        return;
    }
    if before != Cast::Off {
        drop(send(warden, tab, None, "Page.stopScreencast", json!({})));
    }
    let (quality, side) = match cast {
        Cast::Off => return,
        Cast::Tiny => (1, 16),
        Cast::Live { large: false } => (55, 800),
        Cast::Live { large: true } => (75, 1280),
    };
    drop(send(
        warden,
        tab,
        None,
        "Page.startScreencast",
        json!({"format": "jpeg", "quality": quality, "maxWidth": side, "maxHeight": side}),
    ));
}

pub fn tune(warden: &Warden, tab: &Tab, cast: Cast, guarded: bool) {
    if !tab.session.borrow().ready || tab.session.borrow().drowsy {
        return;
    }
    set_cast(warden, tab, cast);
    if std::mem::replace(&mut tab.session.borrow_mut().guarded, guarded) != guarded {
        guard(warden, tab, None, guarded);
        tab.session.borrow().children.iter().for_each(|child| guard(warden, tab, Some(child), guarded));
    }
}

pub fn detach(warden: &Warden, tab: &Tab) {
    super::reader::tell_all(warden, tab, "rest");
    tab.console_from_ms.set(warden.now_ms() as f64);
    drop(send(warden, tab, None, "Emulation.setFocusEmulationEnabled", json!({"enabled": false})));
    warden.fire("debugger.detach", json!([{"tabId": tab.id()}]));
    forget(tab);
}

/// Drops what only held while the debugger was attached.
pub fn forget(tab: &Tab) {
    tab.facts.borrow_mut().attached = false;
    tab.session.replace_with(|old| Session {
        closed: old.closed,
        attachments: old.attachments,
        commits: old.commits,
        posted: old.posted,
        traffic: std::mem::take(&mut old.traffic).without_pending(),
        downloads: std::mem::take(&mut old.downloads),
        ..Session::default()
    });
    tab.changed.notify();
}
