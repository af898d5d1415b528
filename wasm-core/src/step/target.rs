//! What a step is aimed at, as far as it may go on record.

use protocol::audit::Record;
use protocol::fleet::{LastAction, QuestionCause};
use protocol::flow::{TracedTarget, Withheld};
use protocol::site::Site;
use protocol::wire::Call;
use protocol::{Action, shorten};
use url::Url;

use crate::view::control::Control;
use crate::view::text::defuse;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepTarget {
    /// The tab that the call named, or the one that it makes.
    pub tab: Option<String>,
    pub element: Option<Control>,
    /// The name of the page's tool that it calls.
    pub tool: Option<String>,

    // The rest of what a trace needs.
    pub traced: Vec<TracedTarget>,
    /// Set if the element is for a password, whatever the step does to it.
    pub withheld: Option<Withheld>,
    pub frame_sites: Vec<Site>,
    pub began_at: Option<String>,

    site: Option<String>,
    path: Option<String>,
}

impl StepTarget {
    pub fn of(call: &Call) -> Self {
        Self { tab: call.tab.clone(), ..Self::default() }
    }

    /// Keeps the site and the path, and nothing after them.
    pub fn set_address(&mut self, redacted: &str) {
        let Ok(url) = Url::parse(redacted) else { return };
        self.site = Some(match Site::of(&url) {
            Some(site) => site.to_string(),
            None => format!("{}:", url.scheme()),
        });
        self.path = match url.scheme() {
            // A session id may follow a semicolon.
            "http" | "https" | "file" => url.path().split(';').next().map(|path| shorten(path, 500)),
            _ => None,
        };
    }

    pub fn element_name(&self) -> Option<String> {
        let name = shorten(&defuse(self.element.as_ref().map(|element| &element.name).or(self.tool.as_ref())?), 80);
        if name.is_empty() { None } else { Some(name) }
    }

    /// What a call's intent and its outcome have in common.
    pub fn audit_record(&self, call: &Call) -> Record {
        Record {
            agent: Some(call.caller.agent.clone()),
            verb: call.action.verb().to_owned(),
            tab: self.tab.clone(),
            site: self.site.clone(),
            path: self.path.clone(),
            role: self.element.as_ref().map(|element| element.role.clone()),
            name: self.element_name(),
            ..Record::default()
        }
    }

    /// What the owner is told of the step when asked about `site`, unless the step is aimed elsewhere.
    pub fn cause_of_question(&self, action: &Action, site: &Site) -> Option<QuestionCause> {
        if self.site != Some(site.to_string()) {
            return None;
        }
        let (element, path, tab) = (self.element_name(), self.path.clone(), self.tab.clone());
        Some(QuestionCause { verb: action.verb().to_owned(), element, path, tab })
    }

    /// What the owner is shown, from the moment that the step begins to act.
    pub fn last_action(&self, action: &Action, at_ms: u64) -> LastAction {
        let target = match action {
            Action::Open { .. } => self.site.clone(),
            _ => self.element_name(),
        };
        LastAction { verb: action.verb().to_owned(), target, at_ms }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_site_and_path_of_an_address_are_kept() {
        for (address, site, path) in [
            ("https://ann:pw@www.shop.test/cart;jsessionid=1?q=2#3", "shop.test", Some("/cart")),
            ("file:///tmp/a.html", "file:", Some("/tmp/a.html")),
            ("data:text/html,secret", "data:", None),
        ] {
            let mut target = StepTarget::default();
            target.set_address(address);
            assert_eq!((target.site.as_deref(), target.path.as_deref()), (Some(site), path));
        }
    }
}
