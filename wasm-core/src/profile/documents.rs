//! What happens in a tab's pages, as its debugger and Chrome report it.

use std::rc::Rc;

use super::state::Profile;
use super::{addresses, lifecycle, logins, owner_input, screening};
use crate::chrome::cdp::events::CdpEvent;
use crate::chrome::worker::{CloseTab, InjectReader, LeavePage, RelayPickers};
use crate::rules::gates::{GateError, Place};
use crate::rules::redaction::Unredacted;
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::tab::Tab;
use crate::tab::events::{self, News, Source};

/// Chrome's id for a tab's main frame.
pub const MAIN_FRAME: i64 = 0;

pub fn on_cdp_event(profile: &Rc<Profile>, tab: &Rc<Tab>, session: Option<&str>, event: CdpEvent) {
    let may_read = |address: &Unredacted| {
        matches!(addresses::judge(profile, tab, address, Place::Frame), Ok(()) | Err(GateError::NeedsFileCheck(_)))
    };
    let source = Source { session, is_owners: profile.is_owners(tab), may_read: &may_read };
    let viewers = &profile.viewers;
    match events::handle(tab, &source, event) {
        Some(News::RequestPaused(event)) => screening::screen(profile, tab, session, event),
        Some(News::LoginRequired(event)) => logins::on_challenge(profile, tab, session, event),
        Some(News::Picture(picture)) => viewers.add_picture(tab, picture),
        Some(News::Moved) if viewers.is_watched(tab) => {
            let (viewers, tab) = (viewers.clone(), tab.clone());
            profile.chrome.spawn(async move { viewers.take_picture(&tab).await });
        }
        None | Some(News::Moved) => {}
        Some(News::DialogOpened) => viewers.show_dialog(tab),
        Some(News::DialogClosed) => {
            viewers.show_dialog(tab);
            profile.refresh();
        }
        Some(News::ChooserOpened) => viewers.show_chooser(tab),
        Some(News::CrashedOrRecovered) => profile.refresh(),
    }
    if tab.writes().has_news() {
        profile.refresh();
    }
}

/// A frame has a new document. `typed` means that it came from the address bar or a bookmark.
pub fn on_commit(profile: &Rc<Profile>, tab: &Rc<Tab>, frame_id: i64, url: &Unredacted, typed: bool) {
    // The reader also reports the owner's presses, so it must be there while the debugger is not.
    if !profile.is_managed() || frame_id == MAIN_FRAME {
        tab.fire_worker(|tab_id| InjectReader { tab_id, frame_id: Some(frame_id) });
    }
    if profile.is_managed() && profile.driver_of(tab).is_owner() {
        tab.fire_worker(|tab_id| RelayPickers { tab_id, frame_id: Some(frame_id), on: true });
    }
    if frame_id != MAIN_FRAME {
        return;
    }
    tab.facts_mut().set_crashed(false);
    if typed {
        owner_input::touched(profile, tab);
    }
    if let (Some(opener), Some(id)) = (profile.tabs.opener_of(tab), tab.id())
        && !profile.is_owners(tab)
        && close_if_denied(profile, &opener, id, url)
    {
        return lifecycle::remove(profile, tab);
    }
    profile.forget_document(tab);
    addresses::learn(profile, tab, url, None);
    profile.refresh();
}

/// A site's service worker can answer a navigation with no request that the gates could have stopped.
pub fn leave_if_denied(profile: &Profile, tab: &Tab, url: &Unredacted) {
    if profile.is_owners(tab) || profile.is_idle_share(tab) || tab.attachment().is_closed() {
        return;
    }
    if let Err(GateError::Refused(problem @ Problem::SiteDenied(_))) = addresses::judge(profile, tab, url, Place::Tab) {
        tab.fire_worker(|tab_id| LeavePage { tab_id });
        tab.add_notice(Notice::LeftDeniedPage);
        screening::refuse(profile, tab, url, problem);
    }
}

/// Closes a popup unread if it is at an address that the opener's agent may never see, and says whether it did.
pub fn close_if_denied(profile: &Profile, opener: &Tab, popup_id: i32, url: &Unredacted) -> bool {
    match addresses::judge(profile, opener, url, Place::Tab) {
        // A popup may have no address yet.
        Err(GateError::Refused(problem)) if !url.real().is_empty() => {
            profile.chrome.fire(CloseTab { tab_id: popup_id });
            screening::refuse(profile, opener, url, Problem::PopupDenied(Box::new(problem)));
            true
        }
        _ => false,
    }
}
