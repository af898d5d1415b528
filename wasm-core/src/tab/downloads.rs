//! A tab's downloads, from the link that asks for one to its end. Chrome names no tab with a download, so they are
//! matched by address. They outlast the debugger's session.

use std::collections::VecDeque;

use crate::chrome::reader::DownloadRequest;
use crate::rules::redaction::Unredacted;

/// Of each list.
const MAX_KEPT: usize = 50;
/// The reader cuts an address here too, since one may hold a whole file.
const MAX_ADDRESS_BYTES: usize = 2000;

#[derive(Default)]
pub struct Downloads {
    /// What links with `download` have asked for.
    requests: VecDeque<DownloadRequest>,
    /// The address and time of each that has begun, whether or not it has ended.
    starts: VecDeque<(String, u64)>,
    running: VecDeque<Download>,
    popups: VecDeque<PopupWithoutPage>,
}

struct Download {
    url: Unredacted,
    name: String,
    began_ms: u64,
    /// Chrome has the file, and the hub is moving it.
    claimed: bool,
    /// Chrome won't let it end without the owner, so nothing waits for it.
    held_back: bool,
}

/// Chrome closes a popup whose first address is a download, often before a debugger can attach to it.
struct PopupWithoutPage {
    id: i32,
    /// Until its download begins.
    url: Option<Unredacted>,
    opened_ms: u64,
}

impl Downloads {
    pub fn add_request(&mut self, request: DownloadRequest) {
        push_bounded(&mut self.requests, request);
    }

    /// The page that asked has gone, perhaps to the address of one of them.
    pub(super) fn start_document(&mut self) {
        self.requests.clear();
    }

    /// Whether a link has asked for one since then that has not begun.
    pub fn is_one_due_since(&self, at_ms: u64) -> bool {
        // A redirected one begins at an address that no link has asked for.
        let is_redirected = |url: &str| self.requests.iter().all(|request| request.url.real() != url);
        let has_begun = |request: &DownloadRequest| {
            let mut later = self.starts.iter().filter(|(_, began_ms)| *began_ms >= request.at_ms);
            later.any(|(url, _)| url == request.url.real() || is_redirected(url))
        };
        self.requests.iter().any(|request| request.at_ms >= at_ms && !has_begun(request))
    }

    pub fn begin(&mut self, url: Unredacted, name: String, now_ms: u64) {
        let start = &url.real()[..url.real().floor_char_boundary(MAX_ADDRESS_BYTES)];
        push_bounded(&mut self.starts, (start.to_owned(), now_ms));
        push_bounded(&mut self.running, Download { url, name, began_ms: now_ms, claimed: false, held_back: false });
    }

    /// Gives the name of the download from one of these addresses, once, and when it was asked for.
    pub fn claim(&mut self, urls: &[Unredacted]) -> Option<(String, u64)> {
        let download = self.running.iter_mut().find(|download| !download.claimed && urls.contains(&download.url))?;
        download.claimed = true;
        let is_its = |request: &&DownloadRequest| urls.contains(&request.url) && request.at_ms <= download.began_ms;
        let request = self.requests.iter().rfind(is_its);
        Some((download.name.clone(), request.map_or(download.began_ms, |request| request.at_ms)))
    }

    /// Gives the name of the download from one of these addresses, once, which Chrome holds back.
    pub fn hold_back(&mut self, urls: &[Unredacted]) -> Option<String> {
        let is_it = |download: &&mut Download| !download.claimed && !download.held_back && urls.contains(&download.url);
        let download = self.running.iter_mut().find(is_it)?;
        download.held_back = true;
        Some(download.name.clone())
    }

    pub fn end(&mut self, name: &str) {
        self.running.retain(|download| !(download.claimed && download.name == name));
    }

    pub fn is_one_running_since(&self, at_ms: u64) -> bool {
        self.running.iter().any(|download| download.began_ms >= at_ms && !download.held_back)
    }

    /// Whether one is running, or has been asked for.
    pub fn is_one_pending(&self) -> bool {
        self.is_one_running_since(0) || self.is_one_due_since(0)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.running.iter().filter(|download| !download.held_back).map(|download| download.name.as_str())
    }

    /// From a popup that has closed.
    pub fn inherit(&mut self, of_popup: Self) {
        of_popup.running.into_iter().for_each(|download| push_bounded(&mut self.running, download));
    }
}

/// Its popups that have no page yet, by Chrome's ids.
impl Downloads {
    pub fn add_popup(&mut self, id: i32, url: Unredacted, now_ms: u64) {
        push_bounded(&mut self.popups, PopupWithoutPage { id, url: Some(url), opened_ms: now_ms });
    }

    pub fn note_page_in(&mut self, id: i32) {
        self.popups.retain(|popup| popup.id != id);
    }

    pub fn has_popup(&self, id: i32) -> bool {
        self.popups.iter().any(|popup| popup.id == id)
    }

    pub fn popups_since(&self, at_ms: u64) -> Vec<i32> {
        self.popups.iter().filter(|popup| popup.opened_ms >= at_ms).map(|popup| popup.id).collect()
    }

    pub fn is_one_due_from(&self, ids: &[i32]) -> bool {
        self.popups.iter().any(|popup| popup.url.is_some() && ids.contains(&popup.id))
    }

    /// Says whether a popup was opened at this address, once.
    pub fn take_popups_address(&mut self, url: &Unredacted) -> bool {
        let bare = |url: &Unredacted| url.real().split('#').next().map(str::to_owned);
        self.popups.iter_mut().any(|popup| popup.url.take_if(|first| bare(first) == bare(url)).is_some())
    }
}

fn push_bounded<T>(list: &mut VecDeque<T>, item: T) {
    if list.len() == MAX_KEPT {
        list.pop_front();
    }
    list.push_back(item);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asking_for(urls: &[&str]) -> Downloads {
        let mut downloads = Downloads::default();
        urls.iter().for_each(|url| downloads.add_request(DownloadRequest { url: Unredacted::new(*url), at_ms: 10 }));
        downloads
    }

    #[test]
    fn one_download_does_not_pass_for_another_even_once_it_has_ended() {
        let mut downloads = asking_for(&["a", "b"]);
        downloads.begin(Unredacted::new("a"), "a.csv".into(), 20);
        assert!(downloads.is_one_due_since(0));
        assert_eq!(downloads.claim(&[Unredacted::new("a")]), Some(("a.csv".into(), 10)));
        downloads.end("a.csv");
        assert!(downloads.is_one_due_since(0));
        downloads.begin(Unredacted::new("b"), "b.csv".into(), 30);
        assert!(!downloads.is_one_due_since(0));
    }

    #[test]
    fn a_redirected_one_has_begun() {
        let mut downloads = asking_for(&["a"]);
        downloads.begin(Unredacted::new("mirror"), "a.csv".into(), 20);
        assert!(!downloads.is_one_due_since(0));
    }
}
