//! Finds the tab that one of Chrome's downloads belongs to, and gives the file to its agent.

use std::rc::Rc;

use protocol::hub_request::KeepDownload;

use super::addresses;
use super::state::Profile;
use crate::chrome::events::DownloadAddresses;
use crate::rules::gates::{GateError, Place};
use crate::rules::redaction::Unredacted;
use crate::step::notice::Notice;
use crate::tab::Tab;

pub fn on_page(profile: &Profile, tab_id: i32) {
    profile.tabs.all().iter().for_each(|opener| opener.downloads_mut().note_page_in(tab_id));
}

pub fn on_closing(profile: &Profile, tab_id: i32) {
    profile.tabs.all().iter().for_each(|opener| opener.downloads_mut().note_closing_of(tab_id, profile.now_ms()));
}

/// Chrome has chosen a download's file. No gate has seen one that is a popup's first address, so that is judged here.
pub fn on_named(profile: &Profile, addresses: &DownloadAddresses, name: &Unredacted) {
    let (tabs, now_ms) = (profile.tabs.all(), profile.now_ms());
    let announcer = tabs.iter().find(|tab| tab.downloads_mut().note_named(addresses));
    let may_be_its_opener = |tab: &&Rc<Tab>| {
        let is_its = |other: &Rc<Tab>| other.name() == tab.name() || other.facts().opener() == Some(tab.name());
        !profile.is_owners(tab) && announcer.is_none_or(is_its)
    };
    let opening = tabs.iter().filter(may_be_its_opener).find_map(|tab| {
        tab.downloads_mut().take_popup_at(&addresses.first, now_ms).map(|popup| (tab, popup.id, popup.opened_ms))
    });
    let Some((opener, popup_id, opened_ms)) = opening else { return };
    let holder = announcer.or_else(|| tabs.iter().find(|tab| tab.id() == Some(popup_id))).unwrap_or(opener);
    if announcer.is_none() {
        holder.downloads_mut().adopt(addresses.last.clone(), opener.redact(name), opened_ms, now_ms);
    }
    let judge = |url| Some((url, addresses::judge(profile, opener, url, Place::Tab).err()?));
    if profile.is_owners(holder) {
        holder.downloads_mut().disown(&addresses.last);
    } else if let Some((url, error)) = [&addresses.first, &addresses.last].into_iter().find_map(judge) {
        holder.downloads_mut().disown(&addresses.last);
        withhold(profile, opener, url, error);
    }
    opener.changed().notify();
    holder.changed().notify();
}

fn withhold(profile: &Profile, opener: &Tab, url: &Unredacted, error: GateError) {
    let may_ask = !matches!(error, GateError::Refused(_));
    profile.audit.add_refusal(opener, url);
    opener.add_notice(Notice::DownloadWithheld { may_ask });
}

/// `url` is its last address. With the file's path, or Chrome's word for why it failed.
pub fn on_end(profile: &Rc<Profile>, url: &Unredacted, ending: Result<Unredacted, String>) {
    let claim = |tab: Rc<Tab>| {
        let claimed = tab.downloads_mut().claim(url)?;
        Some((tab, claimed))
    };
    let Some((tab, (name, asked_ms))) = profile.tabs.all().into_iter().find_map(claim) else { return };
    let task_profile = profile.clone();
    profile.chrome.spawn(async move {
        let notice = match ending {
            Err(cause) => Notice::DownloadFailed { name: name.clone(), cause, asked_ms },
            Ok(path) => {
                let agent = tab.facts().answerable().agent.clone();
                // If the hub can't move it, it stays where Chrome put it.
                let kept = task_profile.hub.request(KeepDownload { path: path.real().to_owned(), agent }).await;
                let path = tab.redact(&kept.map_or(path, Unredacted::new));
                Notice::Downloaded { name: name.clone(), path, asked_ms }
            }
        };
        let heir =
            task_profile.tabs.opener_of(&tab).filter(|opener| tab.attachment().is_closed() && is_heir(opener, &tab));
        let tab = heir.unwrap_or(tab);
        tab.add_notice(notice);
        tab.downloads_mut().end(&name);
        tab.changed().notify();
    });
}

/// The opener tells of the downloads of a popup that has closed.
pub fn pass_to_opener(popup: &Tab, opener: &Tab) {
    if is_heir(opener, popup) {
        opener.downloads_mut().inherit(std::mem::take(&mut popup.downloads_mut()));
        let endings = popup.take_notices().into_iter().filter(|notice| notice.download_asked_ms().is_some());
        endings.for_each(|notice| opener.add_notice(notice));
    }
}

fn is_heir(opener: &Tab, popup: &Tab) -> bool {
    opener.facts().answerable().agent == popup.facts().answerable().agent
}
