//! Judges a certificate's error in a managed browser that has `insecure-hosts`.

use protocol::site::Site;
use protocol::wire::ToHub;

use super::screening;
use super::state::Profile;
use crate::rules::redaction::Unredacted;
use crate::step::problem::Problem;
use crate::tab::logged_request::{End, LoggedRequest};

pub fn judge(profile: &Profile, id: i64, url: &Unredacted, error: &str) {
    let site = url.real().parse().ok().as_ref().and_then(Site::of);
    let accept = site.is_some_and(|site| profile.access().settings().accepts_certificate_of(&site));
    if !accept {
        note_refusal(profile, url, error);
    }
    profile.hub.post(&ToHub::CertificateVerdict { id, accept });
}

fn note_refusal(profile: &Profile, url: &Unredacted, error: &str) {
    for tab in &profile.tabs.all() {
        tab.network_mut().note_refused_certificate(url, error, profile.chrome.now_ms());
        let is_next_page = |request: &LoggedRequest| {
            request.end == End::NotYet && request.is_for(url) && tab.navigation().is_request_for_page(&request.id)
        };
        if tab.network().requests(false).any(is_next_page) {
            let problem = Problem::LoadFailed { url: tab.redact(url), error: error.to_owned(), posted: false };
            screening::block(profile, tab, problem);
        }
    }
}
