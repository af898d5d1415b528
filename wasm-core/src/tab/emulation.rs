//! Tells Chrome what a tab emulates. Chrome forgets it when the debugger lets go, and the tab's facts remember.

use futures::future::{Either, try_join_all};
use protocol::emulation::Emulation;

use super::Tab;
use crate::chrome::Sent;
use crate::chrome::cdp::emulation::*;
use crate::chrome::error::ChromeError;
use crate::chrome::method::Unused;

/// For a new session.
pub(super) fn restore(tab: &Tab, session: Option<&str>) {
    if !tab.facts().emulation().is_empty() {
        drop(send(tab, session));
    }
}

/// The commands are sent at once. The future gives the first that Chrome refused for the tab's own session.
pub(super) fn set(tab: &Tab, state: Emulation) -> impl Future<Output = Result<(), ChromeError>> + use<> {
    if tab.facts().emulation().timezone != state.timezone && tab.attachment().is_ready() {
        // Chrome refuses an unknown zone only if none is in effect.
        tab.fire(SetTimezone::of(&Emulation::default()));
    }
    tab.facts_mut().set_emulation(state);
    // The pixels of an earlier screenshot are no longer those of the viewport.
    tab.seen.borrow_mut().forget_screenshots();
    if !tab.attachment().is_ready() {
        return Either::Left(std::future::ready(Ok(())));
    }
    let sent = send(tab, None);
    for session in tab.frames().sessions() {
        drop(send(tab, Some(session)));
    }
    Either::Right(async { try_join_all(sent).await.map(drop) })
}

fn send(tab: &Tab, session: Option<&str>) -> Vec<Sent<Unused>> {
    let state = tab.facts().emulation().clone();
    let mut sent = vec![
        tab.send_to(session, SetTimezone::of(&state)),
        tab.send_to(session, SetLocale::of(&state)),
        tab.send_to(session, SetUserAgent::of(&state, &tab.chrome.environment().version)),
        tab.send_to(session, SetMedia::of(&state)),
        tab.send_to(session, SetTouch::of(&state)),
        tab.send_to(session, SetConnection::of(&state)),
    ];
    if session.is_none() {
        sent.push(SetScreen::of(&state).map_or_else(|| tab.send(ClearScreen {}), |screen| tab.send(screen)));
    }
    sent
}
