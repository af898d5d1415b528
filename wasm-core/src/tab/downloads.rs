//! A tab's downloads, from the link that asks for one to its end. Chrome names no tab with a download, so they are
//! matched by address. They outlast the debugger's session.

use std::collections::VecDeque;

use super::lists::{push_bounded, take};
use crate::chrome::events::DownloadAddresses;
use crate::chrome::reader::DownloadRequest;
use crate::rules::redaction::Unredacted;

/// Of each list.
const MAX_KEPT: usize = 50;
/// The reader cuts an address here too, since one may hold a whole file.
const MAX_ADDRESS_BYTES: usize = 2000;
/// How long Chrome may take to name a file once its server has answered.
pub const NAMING_MS: u64 = 3000;
/// After this, a download from a popup's address may well be the owner's own.
const POPUP_EXPORT_MS: u64 = 120_000;

#[derive(Default)]
pub struct Downloads {
    /// What links with `download` have asked for, until it begins.
    requests: VecDeque<DownloadRequest>,
    /// The address and time of each start that has met no request: that is yet to be reported, or was redirected.
    spare_starts: VecDeque<(String, u64)>,
    running: VecDeque<Download>,
    popups: VecDeque<PopupWithoutPage>,
}

struct Download {
    /// Its last.
    url: Unredacted,
    name: String,
    asked_ms: u64,
    began_ms: u64,
    /// Chrome has chosen its file.
    named: bool,
    /// Chrome has the file, and the hub is moving it.
    claimed: bool,
    /// Chrome won't let it end without the owner, so nothing waits for it.
    held_back: bool,
}

/// Chrome closes a popup whose first address is a download, often before a debugger can attach to it.
pub struct PopupWithoutPage {
    pub id: i32,
    pub opened_ms: u64,
    /// Until its download is named.
    url: Option<Unredacted>,
    expires_ms: u64,
}

impl Downloads {
    pub fn add_request(&mut self, request: DownloadRequest) {
        let is_its = |(url, began_ms): &(String, u64)| url == request.url.real() && *began_ms >= request.at_ms;
        if take(&mut self.spare_starts, is_its).is_none() {
            push_bounded(&mut self.requests, request, MAX_KEPT);
        }
    }

    /// The page that asked has gone, perhaps to the address of one of them.
    pub(super) fn start_document(&mut self) {
        self.requests.clear();
    }

    /// Whether a link has asked for one since then that has not begun.
    pub fn is_one_due_since(&self, at_ms: u64) -> bool {
        let requests = self.requests.iter().filter(|request| request.at_ms >= at_ms);
        requests.count() > self.spare_starts.iter().filter(|(_, began_ms)| *began_ms >= at_ms).count()
    }

    pub fn begin(&mut self, url: Unredacted, name: String, now_ms: u64) {
        let request = take(&mut self.requests, |request| request.url.real() == start_of(&url));
        if request.is_none() {
            push_bounded(&mut self.spare_starts, (start_of(&url).to_owned(), now_ms), MAX_KEPT);
        }
        let asked_ms = request.map_or(now_ms, |request| request.at_ms);
        let download =
            Download { url, name, asked_ms, began_ms: now_ms, named: false, claimed: false, held_back: false };
        push_bounded(&mut self.running, download, MAX_KEPT);
    }

    /// Says whether the tab has announced a download that Chrome had yet to name.
    pub fn note_named(&mut self, addresses: &DownloadAddresses) -> bool {
        let Some(download) = self.running.iter_mut().find(|it| !it.named && it.url == addresses.last) else {
            return false;
        };
        download.named = true;
        if addresses.first != addresses.last
            && let Some(request) = take(&mut self.requests, |request| request.url.real() == start_of(&addresses.first))
        {
            download.asked_ms = request.at_ms;
            take(&mut self.spare_starts, |(url, began_ms)| {
                url == start_of(&download.url) && *began_ms == download.began_ms
            });
        }
        true
    }

    /// The newest from this address is not the agent's.
    pub fn disown(&mut self, url: &Unredacted) {
        let place = self.running.iter().rposition(|download| download.url == *url);
        place.and_then(|place| self.running.remove(place));
    }

    /// Gives the name of the download that has ended at this address, once, and when it was asked for.
    pub fn claim(&mut self, url: &Unredacted) -> Option<(String, u64)> {
        let download = self.running.iter_mut().find(|download| !download.claimed && download.url == *url)?;
        download.claimed = true;
        Some((download.name.clone(), download.asked_ms))
    }

    /// As [`Self::claim`], for the download from one of these addresses that Chrome holds back.
    pub fn hold_back(&mut self, urls: &[Unredacted]) -> Option<(String, u64)> {
        let is_it = |download: &&mut Download| !download.claimed && !download.held_back && urls.contains(&download.url);
        let download = self.running.iter_mut().find(is_it)?;
        download.held_back = true;
        Some((download.name.clone(), download.asked_ms))
    }

    pub fn end(&mut self, name: &str) {
        self.running.retain(|download| !(download.claimed && download.name == name));
    }

    pub fn is_one_running_since(&self, at_ms: u64) -> bool {
        self.running.iter().any(|download| download.began_ms >= at_ms && !download.held_back)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.running.iter().filter(|download| !download.held_back).map(|download| download.name.as_str())
    }

    /// From a popup that has closed.
    pub fn inherit(&mut self, of_popup: Self) {
        of_popup.running.into_iter().for_each(|download| push_bounded(&mut self.running, download, MAX_KEPT));
    }
}

/// Its popups that have no page yet, by Chrome's ids.
impl Downloads {
    pub fn add_popup(&mut self, id: i32, url: Unredacted, now_ms: u64) {
        let popup = PopupWithoutPage { id, opened_ms: now_ms, url: Some(url), expires_ms: now_ms + POPUP_EXPORT_MS };
        push_bounded(&mut self.popups, popup, MAX_KEPT);
    }

    pub fn note_page_in(&mut self, id: i32) {
        self.popups.retain(|popup| popup.id != id);
    }

    pub fn note_closing_of(&mut self, id: i32, now_ms: u64) {
        for popup in self.popups.iter_mut().filter(|popup| popup.id == id) {
            popup.expires_ms = popup.expires_ms.min(now_ms + NAMING_MS);
        }
    }

    pub fn popups_since(&self, at_ms: u64) -> Vec<i32> {
        self.popups.iter().filter(|popup| popup.opened_ms >= at_ms).map(|popup| popup.id).collect()
    }

    pub fn is_one_due_from(&self, ids: &[i32]) -> bool {
        self.popups.iter().any(|popup| popup.url.is_some() && ids.contains(&popup.id))
    }

    /// The popup that was opened at this address, once.
    pub fn take_popup_at(&mut self, url: &Unredacted, now_ms: u64) -> Option<&PopupWithoutPage> {
        let is_there = |first: &Unredacted| first.real().split('#').next() == url.real().split('#').next();
        let is_it =
            |popup: &&mut PopupWithoutPage| now_ms < popup.expires_ms && popup.url.as_ref().is_some_and(is_there);
        let popup = self.popups.iter_mut().find(is_it)?;
        popup.url = None;
        Some(popup)
    }

    /// One of a popup, of which no debugger has told.
    pub fn adopt(&mut self, url: Unredacted, name: String, asked_ms: u64, now_ms: u64) {
        let download =
            Download { url, name, asked_ms, began_ms: now_ms, named: true, claimed: false, held_back: false };
        push_bounded(&mut self.running, download, MAX_KEPT);
    }
}

fn start_of(url: &Unredacted) -> &str {
    &url.real()[..url.real().floor_char_boundary(MAX_ADDRESS_BYTES)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Unredacted {
        Unredacted::new(text)
    }

    fn asking_for(urls: &[&str]) -> Downloads {
        let mut downloads = Downloads::default();
        urls.iter().for_each(|text| downloads.add_request(DownloadRequest { url: url(text), at_ms: 10 }));
        downloads
    }

    #[test]
    fn each_request_needs_a_start_of_its_own_redirected_or_not() {
        for (asked, begun) in [(["a", "b"], ["b", "a"]), (["a", "a"], ["a", "a"]), (["a", "b"], ["x", "y"])] {
            let mut downloads = asking_for(&asked);
            for text in begun {
                assert!(downloads.is_one_due_since(0), "{asked:?}");
                downloads.begin(url(text), "file".into(), 20);
            }
            assert!(!downloads.is_one_due_since(0), "{asked:?}");
        }
    }

    #[test]
    fn a_download_is_dated_by_its_own_request() {
        let mut downloads = asking_for(&["a", "b"]);
        for (first, last, asked_ms) in [("a", "a", 10), ("a", "a", 20), ("b", "mirror", 10)] {
            downloads.begin(url(last), "file".into(), 20);
            assert!(downloads.note_named(&DownloadAddresses { first: url(first), last: url(last) }));
            assert_eq!(downloads.claim(&url(last)), Some(("file".into(), asked_ms)));
        }
    }

    #[test]
    fn a_later_download_from_a_closed_popups_address_is_not_the_agents() {
        let mut downloads = Downloads::default();
        downloads.add_popup(7, url("a"), 0);
        downloads.note_closing_of(7, 100);
        assert!(downloads.take_popup_at(&url("a"), 100 + NAMING_MS).is_none());
        assert!(downloads.take_popup_at(&url("a"), 200).is_some());
    }
}
