//! `open` and `history`, and bringing back a tab that is saved, discarded, crashed or hung.

use std::rc::Rc;

use protocol::action::Go;
use protocol::{Action, Code, Failure, Reply};
use serde_json::{Value, json};

use super::check_informed;
use crate::page::hands::Hands;
use crate::page::session::Navigation;
use crate::page::traffic::without_credentials;
use crate::page::{Page, wiring};
use crate::rules::gates::{Admitted, Place};
use crate::rules::ownership::Seat;
use crate::run::Run;
use crate::tab::{Facts, Tab};
use crate::warden::arrivals::BLANK;
use crate::{Outcome, text};

const PROBE_MS: u64 = 1500;
const BLANKING_MS: u64 = 3000;
const LOAD_MS: u64 = 10_000;
const POLL_MS: u64 = 20;

pub async fn open_in_new_tab(run: &Rc<Run>, admitted: Admitted) -> Outcome<Reply> {
    let (warden, agent) = (&run.warden, run.agent());
    let Action::Open { url, name, private, .. } = &run.call.action else {
        return Err(Failure::bad_request("only `open` makes a tab."));
    };
    warden.check_room(agent)?;
    let name = warden.new_tab_name(name.clone()).await?;
    run.record.borrow_mut().tab = Some(name.clone());
    let _permit = run.commit(&admitted, Ok(())).await?;
    warden.check_room(agent)?;
    let facts = Facts {
        url: without_credentials(url.0.as_str()),
        opened_by: Some(agent.into()),
        starting: true,
        ..Facts::default()
    };
    let tab = warden.add_tab(&name, facts, Seat { private_to: private.then(|| agent.into()), ..Seat::default() });
    run.bind(Some(&tab));
    run.on_page.set(true);
    run.had_turn.set(true);
    warden.take_tab(run, &tab);
    run.driving.set(true);
    let _turn = tab.turn.lock().await;
    let page = Page::new(run, &tab, admitted);
    super::explain(&page, open(&page, url.0.as_str()).await).await
}

pub async fn open(page: &Page, url: &str) -> Outcome<Reply> {
    let hands = go_to(page, url).await?;
    arrive(&hands, "opened").await
}

/// Starts the navigation, from whatever state the tab is in.
async fn go_to<'a>(page: &'a Page, url: &str) -> Outcome<Hands<'a>> {
    let (warden, tab) = (&page.warden, &page.tab);
    let asked = page.begin_blind(Ok(())).await?;
    asked.touch()?;
    if tab.id().is_none() {
        if !tab.facts.borrow().starting {
            warden.check_room(tab.facts.borrow().opened_by.as_deref().unwrap_or_default())?;
        }
        warden.create_in_chrome(tab).await?;
    } else if !responds(page).await {
        blank(page).await?;
    }
    wiring::wake(warden, tab).await?;
    let hands = page.begin_blind(Ok(())).await?;
    start(&hands, "Page.navigate", json!({"url": url, "transitionType": "link"})).await?;
    Ok(hands)
}

async fn start(hands: &Hands<'_>, method: &str, params: Value) -> Outcome<()> {
    hands.touch()?;
    {
        let mut session = hands.tab.session.borrow_mut();
        (session.agent_navigating, session.navigation) = (true, Navigation::Requested);
    }
    let refused = async {
        match hands.send(None, method, params).await {
            Err(why) if why.contains("invalid") => {
                Err(Code::NavigationFailed.because(format!("Chrome refused the address: {why}.")))
            }
            _ => std::future::pending().await,
        }
    };
    crate::clock::race(hands.see_navigation_through(), refused).await
}

async fn arrive(hands: &Hands<'_>, verb: &str) -> Outcome<Reply> {
    let settled = hands.settled(String::new()).await;
    let url = hands.tab.session.borrow().url.clone();
    if hands.tab.facts.borrow().starting && url != BLANK {
        // Back from a tab's first page leads nowhere, not to the blank one that it began with.
        drop(hands.send(None, "Page.resetNavigationHistory", json!({})));
    }
    hands.warden.learn_address(&hands.tab, &url, None);
    let mut reply = settled?;
    reply.headline = match hands.has_moved() {
        true => format!("{verb} {}", without_credentials(&url)),
        false => format!("stayed at {}", without_credentials(&url)),
    };
    hands.mark_seen();
    if !hands.run.call.quiet {
        hands.tab.with_seen(hands.run.agent(), |seen| seen.view = None);
    }
    hands.show(reply).await
}

async fn responds(page: &Page) -> bool {
    let tab = &page.tab;
    if tab.session.borrow().dialog.is_some() {
        tab.notice("The dialog that was open has been dismissed.");
        drop(page.send(None, "Page.handleJavaScriptDialog", json!({"accept": false})));
        page.wait_until(page.now_ms() + PROBE_MS, |session| session.dialog.is_none()).await;
    }
    if tab.facts.borrow().crashed || tab.session.borrow().discarded {
        return false;
    }
    if tab.session.borrow().navigation == Navigation::Started {
        drop(page.send(None, "Page.stopLoading", json!({})));
    }
    let probe = async {
        wiring::wake(&page.warden, tab).await.is_ok() && page.send(None, "Page.getFrameTree", json!({})).await.is_ok()
    };
    page.warden.clock.within(PROBE_MS, probe).await == Some(true)
}

/// A reload doesn't end an endless loop; leaving for a blank page does. If even that fails, the tab is replaced.
async fn blank(page: &Page) -> Outcome<()> {
    let (warden, tab) = (&page.warden, &page.tab);
    tab.facts.borrow_mut().starting = true;
    wiring::detach(warden, tab);
    warden.fire("tabs.update", json!([tab.id(), {"url": BLANK}]));
    let blanked =
        poll_tab(&page.run, tab, BLANKING_MS, |found| found["url"] == BLANK && found["status"] == "complete").await;
    tab.facts.borrow_mut().crashed = false;
    if blanked {
        return Ok(());
    }
    if tab.facts.borrow().opened_by.is_none() {
        return Err(Code::Unresponsive.because("the owner's tab could not be recovered. Use `open` with `new`."));
    }
    let stuck = tab.facts.borrow_mut().id.take();
    warden.fire("windows.closeTab", json!([stuck]));
    warden.create_in_chrome(tab).await
}

/// For the times when no debugger is attached to report a load.
async fn poll_tab(run: &Run, tab: &Tab, patience_ms: u64, holds: impl Fn(&Value) -> bool) -> bool {
    let give_up_ms = run.warden.now_ms() + patience_ms;
    while run.warden.now_ms() < give_up_ms {
        match run.warden.chrome("tabs.get", json!([tab.id()])).await {
            Ok(found) if holds(&found) => return true,
            Ok(_) => run.warden.clock.sleep(POLL_MS).await,
            Err(_) => break,
        }
    }
    false
}

/// Waits for a popup's first page.
pub async fn await_load(run: &Run, tab: &Tab) {
    if run.acted.get() {
        poll_tab(run, tab, LOAD_MS, |found| found["status"] == "complete" && found["pendingUrl"].is_null()).await;
    }
}

/// Makes the tab fit for a look or an action.
pub async fn make_ready(page: &Page) -> Outcome<()> {
    let tab = &page.tab;
    if tab.id().is_none() || tab.session.borrow().discarded {
        let url = tab.facts.borrow().url.clone();
        let hands = go_to(page, &url).await?;
        hands.settled(String::new()).await?;
        drop(page.send(None, "Page.resetNavigationHistory", json!({})));
        tab.facts.borrow_mut().starting = false;
        tab.session.borrow_mut().agent_navigating = false;
        page.run.acted.set(false);
        tab.notice("The tab had been closed to save resources, so its page was loaded anew: form entries and old refs are gone.");
    }
    page.obstacle().map_or(Ok(()), Err)?;
    wiring::wake(&page.warden, tab).await?;
    wiring::keep_frames_coming(&page.warden, tab);
    Ok(())
}

pub async fn history(page: &Page, go: Go) -> Outcome<Reply> {
    if go == Go::Reload && page.tab.id().is_some() && !page.tab.facts.borrow().crashed {
        check_informed(&page.run, &page.tab)?;
        if page.tab.session.borrow().posted {
            return Err(Code::NotActionable.because(
                "this page is a form's result, and a reload would submit the form again. `open` its address to load it without that.",
            ));
        }
        // Finding out whether it responds may dismiss a dialog.
        page.run.commit(&page.admitted, Ok(())).await?;
    }
    if go == Go::Reload && (page.tab.id().is_none() || !responds(page).await) {
        let url = page.tab.facts.borrow().url.clone();
        return arrive(&go_to(page, &url).await?, "loaded anew").await;
    }
    make_ready(page).await?;
    check_informed(&page.run, &page.tab)?;
    if go == Go::Reload {
        let hands = page.begin_blind(Ok(())).await?;
        start(&hands, "Page.reload", json!({})).await?;
        return arrive(&hands, "reloaded").await;
    }
    let history = page.cdp("Page.getNavigationHistory", json!({})).await?;
    let (step, word) = if go == Go::Back { (-1, "back") } else { (1, "forward") };
    let index = history["currentIndex"].as_u64().and_then(|index| index.checked_add_signed(step));
    let entry = index.and_then(|index| history["entries"].get(index as usize));
    let entry = entry
        .ok_or_else(|| Code::NavigationFailed.because(format!("this tab has no page to go {word} to. Use `open`.")))?;
    // A page from the back-forward cache makes no request for the gates to see.
    page.run.note_address(text(&entry["url"]));
    page.run.clear(text(&entry["url"]), Place::Tab).await?;
    let hands = page.begin_blind(Ok(())).await?;
    start(&hands, "Page.navigateToHistoryEntry", json!({"entryId": entry["id"]})).await?;
    arrive(&hands, &format!("went {word} to")).await
}
