//! The gates, in their order. Only this module can make the values without which nothing touches a page.

use protocol::action::Effect;
use protocol::settings::Settings;
use protocol::site::Site;
use protocol::{Action, Code, Failure};
use url::Url;

use crate::Outcome;

/// The call has passed every gate that can be judged before its target is known. It may look at the page.
pub struct Admitted(());

/// The owner has confirmed the action if that was due, and its intent is stored. It may change the page.
pub struct Permit(());

/// What an address lacks.
#[derive(Clone, Debug, PartialEq)]
pub enum Lack {
    /// Nothing can be done about it.
    Refused(Failure),
    /// The owner's yes.
    Grant(Site),
    /// The hub's word that the file lies in an allowed folder.
    File(Url),
}

impl From<Failure> for Lack {
    fn from(failure: Failure) -> Self {
        Self::Refused(failure)
    }
}

/// What the caller has been allowed so far.
pub trait Allowance {
    fn has_site(&self, site: &Site) -> bool;
    fn has_file(&self, url: &Url) -> bool;
}

/// How a document came to be judged.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// An agent asks to go there, or a tab is there.
    Tab,
    /// A document says that it is there.
    Frame,
}

pub fn judge_address(settings: &Settings, allowance: &impl Allowance, address: &str, place: Place) -> Result<(), Lack> {
    let refuse = |why: String| Err(Lack::Refused(Code::Denied.because(why)));
    let Ok(url) = Url::parse(address) else {
        return refuse("the tab's address can't be checked. Use `open` to go elsewhere.".into());
    };
    let site = match (url.scheme(), Site::of(&url)) {
        ("http" | "https" | "blob", Some(site)) => site,
        ("about", _) if url.path() == "blank" => return Ok(()),
        ("about" | "data" | "blob" | "chrome-error", _) if place == Place::Frame => return Ok(()),
        ("file", _) if allowance.has_file(&url) => return Ok(()),
        ("file", _) => return Err(Lack::File(url)),
        (scheme, _) => return refuse(format!("agents can't use {scheme}: addresses. Open an http or https one.")),
    };
    if settings.denies(&site) {
        return refuse(format!("{site} is on the owner's deny list. Don't try another way there; tell the user."));
    }
    if settings.mode == protocol::settings::Mode::Ask && !allowance.has_site(&site) {
        Err(Lack::Grant(site))
    } else {
        Ok(())
    }
}

/// The gates that a call must keep passing for as long as it runs, apart from ownership.
pub fn check_switches(settings: &Settings, action: &Action) -> Outcome<()> {
    if !settings.enabled {
        return Err(Failure::switched_off());
    }
    if matches!(action, Action::Code { .. } | Action::Query { .. })
        && settings.surface != protocol::settings::Surface::Code
    {
        return Err(
            Code::Denied.because("the code surface is off. Use the other verbs, or ask the owner to turn it on.")
        );
    }
    if matches!(action, Action::Eval { .. }) && !settings.eval {
        return Err(Code::Denied.because("`eval` is off. Use the other verbs, or ask the owner to turn it on."));
    }
    Ok(())
}

pub fn check_read_only(settings: &Settings, action: &Action) -> Outcome<()> {
    if settings.read_only && action.effect() == Effect::Changes {
        let verb = action.verb();
        return Err(Code::Denied.because(format!(
            "this profile is read-only, so `{verb}` is refused. You can open, scroll and read pages."
        )));
    }
    Ok(())
}

pub fn admit(
    settings: &Settings,
    action: &Action,
    standing: Outcome<()>,
    address: Result<(), Lack>,
) -> Result<Admitted, Lack> {
    check_switches(settings, action)?;
    standing?;
    // The owner isn't asked about a site for an action that would be refused anyway.
    if let Err(Lack::Refused(failure)) = address {
        return Err(failure.into());
    }
    check_read_only(settings, action)?;
    address.map(|()| Admitted(()))
}

/// For a call about who has a tab, and for a script, whose own calls each meet every gate.
pub fn admit_without_page(settings: &Settings, action: &Action) -> Outcome<Admitted> {
    debug_assert_eq!(action.effect(), Effect::Arranges);
    check_switches(settings, action).map(|()| Admitted(()))
}

pub fn permit(_: &Admitted, confirmed: Outcome<()>, intent_stored: Outcome<()>) -> Outcome<Permit> {
    confirmed.and(intent_stored).map(|()| Permit(()))
}
