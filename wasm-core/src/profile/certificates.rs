//! Judges a certificate's error in a managed browser that has `insecure-hosts`.

use protocol::site::Site;
use protocol::wire::ToHub;

use super::screening;
use super::state::Profile;
use crate::rules::redaction::Unredacted;
use crate::step::problem::Problem;
use crate::tab::network_events;

pub fn judge(profile: &Profile, id: i64, url: &Unredacted, error: &str) {
    let site = url.real().parse().ok().as_ref().and_then(Site::of);
    let accept = site.is_some_and(|site| profile.access().settings().accepts_certificate_of(&site));
    if !accept {
        note_refusal(profile, url, error);
    }
    profile.hub.post(&ToHub::CertificateVerdict { id, accept });
}

/// Chrome will report a refused request as cancelled, and show no warning, so its cause is noted first.
fn note_refusal(profile: &Profile, url: &Unredacted, error: &str) {
    for tab in &profile.tabs.all() {
        let failed = network_events::fail_at(tab, url, error);
        if failed.iter().any(|id| tab.navigation().is_request_for_page(id)) {
            let problem = Problem::LoadFailed { url: tab.redact(url), error: error.to_owned(), posted: false };
            screening::block(profile, tab, problem);
        }
    }
}
