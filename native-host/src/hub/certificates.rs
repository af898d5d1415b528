//! Carries certificate errors from a managed browser to its core, and the verdicts back.

use protocol::wire::ToBrowser;

use super::state::Hub;
use crate::debugging_pipe::CertificateError;

impl Hub {
    /// A browser without `insecure-hosts` is left to show its own warning, which the owner can click through.
    pub(super) fn follow_insecure_hosts(&self) {
        let wish_of = |profile| !self.settings_of(profile).insecure_hosts.is_empty();
        let profiles = self.profiles.borrow();
        let wishes: Vec<_> = profiles.values().map(wish_of).collect();
        drop(profiles);
        for (profile, wanted) in self.profiles.borrow_mut().values_mut().zip(wishes) {
            if let Some(browser) = &mut profile.browser
                && let Some(commands) = &browser.commands
                && std::mem::replace(&mut browser.asks_about_certificates, wanted) != wanted
            {
                commands.ask_about_certificates(wanted);
            }
        }
    }

    pub(super) fn pass_on_certificate_error(&self, name: &str, error: CertificateError) {
        let CertificateError { event_id: id, request_url: url, error_type } = error;
        // As Chrome spells it elsewhere.
        let error = format!("net::{}", error_type.trim_start_matches("net::"));
        if self.with_profile(name, |profile| profile.send(&ToBrowser::CertificateError { id, url, error })) != Ok(true)
        {
            self.answer_certificate_error(name, id, false);
        }
    }

    pub(super) fn answer_certificate_error(&self, name: &str, id: i64, accept: bool) {
        if let Ok(Some(commands)) = self.with_profile(name, |profile| profile.browser.as_ref()?.commands.clone()) {
            commands.answer_certificate_error(id, accept);
        }
    }
}
