//! Finds the tab that one of Chrome's downloads belongs to, and gives the file to its agent.

use std::rc::Rc;

use protocol::hub_request::KeepDownload;

use super::addresses;
use super::state::Profile;
use crate::rules::gates::Place;
use crate::rules::redaction::Unredacted;
use crate::step::notice::Notice;
use crate::tab::Tab;

/// Those of a popup that has no page yet do, as [`on_named`] finds them.
pub fn belong_to_opener(profile: &Profile, tab: &Tab) -> bool {
    profile.tabs.opener_of(tab).zip(tab.id()).is_some_and(|(opener, id)| opener.downloads().has_popup(id))
}

pub fn on_page(profile: &Profile, tab_id: i32) {
    profile.tabs.all().iter().for_each(|opener| opener.downloads_mut().note_page_in(tab_id));
}

/// `urls` are its first address and its last. No gate has seen a popup's, so they are judged here.
pub fn on_named(profile: &Profile, urls: &[Unredacted], name: &Unredacted) {
    let Some(first) = urls.first() else { return };
    let has_opened_it = |tab: &Rc<Tab>| tab.downloads_mut().take_popups_address(first);
    let Some(opener) = profile.tabs.all().into_iter().find(has_opened_it) else { return };
    let refusal = urls.iter().find_map(|url| addresses::judge(profile, &opener, url, Place::Tab).err());
    if refusal.is_some() {
        opener.add_notice(Notice::DownloadWithheld);
    } else {
        let name = opener.redact(name);
        opener.downloads_mut().begin(first.clone(), name, profile.now_ms());
    }
    opener.changed().notify();
}

/// With the file's path, or Chrome's word for why it failed.
pub fn on_end(profile: &Rc<Profile>, urls: &[Unredacted], ending: Result<Unredacted, String>) {
    let claim = |tab: Rc<Tab>| {
        let claimed = tab.downloads_mut().claim(urls)?;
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
