//! The gates, in their order. Only this module can make the values without which nothing touches a page.

use protocol::Action;
use protocol::action::Effect;
use protocol::pass::Terms;
use protocol::settings::{Mode, Settings, Surface};
use protocol::site::Site;
use url::Url;

use super::tab_ownership::TabOwnership;
use crate::step::Outcome;
use crate::step::passes::PassProblem;
use crate::step::problem::{Problem, Subject};

/// The call has passed every gate that can be judged before its target is known. It may look at the page.
pub struct Admitted(());

/// The right to change a page. An agent has it once its call is admitted and its intent is stored.
#[derive(Clone)]
pub struct Permit(());

/// Why the gates are shut.
#[derive(Clone, Debug, PartialEq)]
pub enum GateError {
    /// Nothing can be done about it.
    Refused(Problem),
    /// They open if the owner says yes.
    NeedsGrant(Site),
    /// They open if the hub finds that the file lies in an allowed folder.
    NeedsFileCheck(Url),
}

impl GateError {
    /// For a step that can't wait for the gate to open.
    pub fn about(self, subject: Subject) -> Problem {
        match self {
            Self::Refused(problem) => problem,
            Self::NeedsGrant(_) | Self::NeedsFileCheck(_) => Problem::FrameNotAllowedYet(subject),
        }
    }
}

impl From<Problem> for GateError {
    fn from(problem: Problem) -> Self {
        Self::Refused(problem)
    }
}

/// What the caller has been allowed so far.
pub trait Allowance {
    fn has_site(&self, site: &Site) -> bool;
    fn has_file(&self, url: &Url) -> bool;
    fn pass(&self) -> Option<&Terms>;
}

/// How a document came to be judged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// An agent asks to go there, or a tab is there.
    Tab,
    /// A document says that it is there.
    Frame,
}

pub fn judge_address(
    settings: &Settings,
    allowance: &impl Allowance,
    address: &str,
    place: Place,
) -> Result<(), GateError> {
    let url = Url::parse(address).map_err(|_| Problem::AddressUnreadable)?;
    let site = match (url.scheme(), Site::of(&url)) {
        ("http" | "https" | "blob", Some(site)) => site,
        ("about", _) if url.path() == "blank" => return Ok(()),
        ("about" | "data" | "blob" | "chrome-error", _) if place == Place::Frame => return Ok(()),
        ("file", _) if allowance.pass().is_some() => return Err(Problem::Pass(PassProblem::Outside(None)).into()),
        ("file", _) if allowance.has_file(&url) => return Ok(()),
        ("file", _) => return Err(GateError::NeedsFileCheck(url)),
        (scheme, _) => return Err(Problem::SchemeDenied { scheme: scheme.to_owned() }.into()),
    };
    if settings.denies(&site) {
        return Err(Problem::SiteDenied(site).into());
    }
    match allowance.pass() {
        Some(terms) if terms.may_read(&site) => Ok(()),
        Some(_) => Err(Problem::Pass(PassProblem::Outside(Some(site))).into()),
        None if settings.mode == Mode::Ask && !allowance.has_site(&site) => Err(GateError::NeedsGrant(site)),
        None => Ok(()),
    }
}

/// For input to a document at this address, and for a form that is sent there.
pub fn check_may_act(pass: Option<&Terms>, address: &str) -> Outcome<()> {
    match (pass, Url::parse(address).ok().as_ref().and_then(Site::of)) {
        (Some(terms), Some(site)) if terms.may_read(&site) && !terms.may_act_on(&site) => {
            Err(Problem::Pass(PassProblem::OnlyToRead(site)))
        }
        _ => Ok(()),
    }
}

/// The gates that a call must keep passing for as long as it runs, apart from ownership.
pub fn check_switches(settings: &Settings, action: &Action) -> Outcome<()> {
    match action {
        _ if !settings.enabled => Err(Problem::SwitchedOff),
        Action::Code { .. } | Action::Query { .. } if settings.surface != Surface::Code => Err(Problem::CodeSurfaceOff),
        Action::Eval { .. } if !settings.eval => Err(Problem::EvalOff),
        _ => Ok(()),
    }
}

pub fn check_read_only(settings: &Settings, action: &Action) -> Outcome<()> {
    if settings.read_only && action.effect() == Effect::Changes {
        return Err(Problem::ReadOnly { verb: action.verb() });
    }
    Ok(())
}

pub fn admit(
    settings: &Settings,
    action: &Action,
    ownership: Outcome<()>,
    address: Result<(), GateError>,
) -> Result<Admitted, GateError> {
    check_switches(settings, action)?;
    ownership?;
    if let Err(GateError::Refused(problem)) = address {
        return Err(problem.into());
    }
    // The owner isn't asked about a site for an action that would be refused anyway.
    check_read_only(settings, action)?;
    address.map(|()| Admitted(()))
}

/// For a call about who has a tab, and for a script, whose own calls each meet every gate.
pub fn admit_without_page(settings: &Settings, action: &Action) -> Outcome<Admitted> {
    if action.effect() != Effect::Arranges {
        return Err(Problem::NotForOneTab { verb: action.verb() });
    }
    check_switches(settings, action).map(|()| Admitted(()))
}

/// `intent_stored` also says whether the call may still go on, now that the hub has answered.
pub fn permit(_: &Admitted, intent_stored: Outcome<()>) -> Outcome<Permit> {
    intent_stored.map(|()| Permit(()))
}

/// No gate binds the owner in a tab that is theirs.
pub fn permit_owner(tab: &TabOwnership, now_ms: u64) -> Outcome<Permit> {
    if tab.is_owners(now_ms) { Ok(Permit(())) } else { Err(Problem::NotInControl) }
}

#[cfg(test)]
mod tests {
    use protocol::settings::Policy;
    use serde_json::json;

    use super::*;

    /// `shop.test` and `/kept/a.html` have been allowed.
    struct Allowed;

    impl Allowance for Allowed {
        fn has_site(&self, site: &Site) -> bool {
            site.host == "shop.test"
        }

        fn has_file(&self, url: &Url) -> bool {
            url.path() == "/kept/a.html"
        }

        fn pass(&self) -> Option<&Terms> {
            None
        }
    }

    /// The same, with a pass.
    impl Allowance for Terms {
        fn has_site(&self, site: &Site) -> bool {
            Allowed.has_site(site)
        }

        fn has_file(&self, url: &Url) -> bool {
            Allowed.has_file(url)
        }

        fn pass(&self) -> Option<&Terms> {
            Some(self)
        }
    }

    #[test]
    fn a_pass_confines_in_either_mode_and_the_deny_list_wins() {
        let site = |host: &str| [host.parse().unwrap()].into();
        let terms = Terms { read: site("wiki.test"), act: site("mail.test"), ..Terms::default() };
        for (set, address, expected, may_act) in [
            ("mode=ask", "https://en.wiki.test/", "open", false),
            ("mode=ask", "https://mail.test/", "open", true),
            ("mode=ask", "https://shop.test/", "Pass", true),
            ("mode=auto", "https://new.test/", "Pass", true),
            ("", "file:///kept/a.html", "Pass", true),
            ("deny=mail.test", "https://mail.test/", "SiteDenied", true),
        ] {
            assert_eq!(verdict(judge_address(&settings(set), &terms, address, Place::Tab)), expected, "{address}");
            assert_eq!(check_may_act(Some(&terms), address).is_ok(), may_act, "{address}");
        }
    }

    fn settings(pairs: &str) -> Settings {
        let pairs = pairs.split_whitespace().map(|pair| pair.split_once('=').unwrap());
        let settings = pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        Settings::of(&Policy { settings, ..Policy::default() }, true)
    }

    fn verdict<T>(result: Result<T, GateError>) -> String {
        match result {
            Ok(_) => "open".into(),
            Err(GateError::NeedsGrant(site)) => format!("ask for {site}"),
            Err(GateError::NeedsFileCheck(_)) => "check the file".into(),
            Err(GateError::Refused(problem)) => format!("{problem:?}").split([' ', '(']).next().unwrap().into(),
        }
    }

    #[test]
    fn addresses() {
        use Place::*;
        for (set, address, place, expected) in [
            ("", "https://new.test/", Tab, "open"),
            ("mode=ask", "https://shop.test/", Tab, "open"),
            ("mode=ask", "https://www.new.test/", Frame, "ask for new.test"),
            ("mode=ask", "blob:https://new.test/1", Frame, "ask for new.test"),
            ("mode=ask deny=shop.test", "https://shop.test/", Tab, "SiteDenied"),
            ("deny=shop.test", "blob:https://pay.shop.test/1", Frame, "SiteDenied"),
            ("", "https://chase.com/", Tab, "SiteDenied"),
            ("mode=ask", "about:blank", Tab, "open"),
            ("", "about:srcdoc", Frame, "open"),
            ("", "data:text/html,a", Frame, "open"),
            ("", "data:text/html,a", Tab, "SchemeDenied"),
            ("", "chrome://settings", Frame, "SchemeDenied"),
            ("", "javascript:1", Tab, "SchemeDenied"),
            ("", "file:///kept/a.html", Tab, "open"),
            ("", "file:///etc/passwd", Frame, "check the file"),
            ("", "", Tab, "AddressUnreadable"),
        ] {
            assert_eq!(verdict(judge_address(&settings(set), &Allowed, address, place)), expected, "{set} {address}");
        }
    }

    #[test]
    fn the_first_gate_that_is_shut_answers() {
        let click = json!({"do": "click", "target": "e1"});
        let eval = json!({"do": "eval", "script": "1"});
        let dialog = |answer| json!({"do": "dialog", "answer": answer});
        for (set, action, has_tab, host, expected) in [
            ("", &click, true, "new.test", "open"),
            ("enabled=false", &click, false, "chase.com", "SwitchedOff"),
            ("", &eval, false, "chase.com", "EvalOff"),
            ("", &json!({"do": "query", "what": "url"}), true, "new.test", "CodeSurfaceOff"),
            ("read-only=true", &click, false, "chase.com", "Stopped"),
            ("read-only=true", &click, true, "chase.com", "SiteDenied"),
            ("read-only=true mode=ask", &click, true, "new.test", "ReadOnly"),
            ("read-only=true eval=true", &eval, true, "new.test", "ReadOnly"),
            ("read-only=true", &dialog("accept"), true, "new.test", "ReadOnly"),
            ("read-only=true", &dialog("dismiss"), true, "new.test", "open"),
            ("read-only=true mode=ask", &json!({"do": "snapshot"}), true, "new.test", "ask for new.test"),
        ] {
            let settings = settings(set);
            let ownership = if has_tab { Ok(()) } else { Err(Problem::Stopped { agent: "ann".into() }) };
            let address = judge_address(&settings, &Allowed, &format!("https://{host}/"), Place::Tab);
            let action = serde_json::from_value(action.clone()).unwrap();
            assert_eq!(verdict(admit(&settings, &action, ownership, address)), expected, "{set} {action:?}");
        }
    }

    #[test]
    fn a_verb_for_pages_cannot_skip_the_address_rules() {
        let admitted = |action| admit_without_page(&settings(""), &serde_json::from_value(action).unwrap()).is_ok();
        assert!(admitted(json!({"do": "release"})));
        assert!(!admitted(json!({"do": "snapshot"})));
    }

    #[test]
    fn the_owner_has_no_permit_in_a_tab_that_they_have_not_taken() {
        assert!(permit_owner(&TabOwnership::default(), 0).is_err());
    }
}
