//! What becomes of a document that a tab is about to request, redirects included.

use super::gates::GateError;
use crate::step::problem::Problem;

/// Chrome's own PDF viewer, which is an extension in a frame of the PDF's page.
pub const PDF_VIEWER: &str = "chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai/";

#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    /// It is for the tab, not for a frame.
    pub top: bool,
    pub is_get: bool,
    pub is_reload: bool,
    pub redirected: bool,
    pub has_referrer: bool,
    pub initiator: Initiator,
}

impl Request {
    pub fn is_submission(self) -> bool {
        !self.redirected && (!self.is_get || self.initiator == Initiator::Form)
    }
}

/// Who is known to have asked for the navigation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Initiator {
    #[default]
    Unknown,
    Agent,
    Page,
    Form,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Situation {
    /// The owner holds the tab, or it is one of their own that no agent drives.
    pub is_owners: bool,
    /// An agent's action is under way, and can wait for an answer.
    pub acting: bool,
    /// `confirm` is on, and the action under way, if any, has had no yes.
    pub must_confirm: bool,
    /// Writes are held, which leaving the page would cancel.
    pub has_held_writes: bool,
    /// The owner could have asked for it in the address bar or with a bookmark.
    pub has_address_bar: bool,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Continue,
    /// The owner asked for it, which takes the tab for them.
    GiveTabToOwner,
    /// The action under way must get the owner's yes first: to the site, or to the form.
    Hold,
    Abort(Problem),
}

pub fn screen(request: Request, situation: Situation, address: Result<(), GateError>) -> Verdict {
    if situation.is_owners {
        return Verdict::Continue;
    }
    if request.is_reload && !request.is_get {
        return Verdict::Abort(Problem::WouldResubmit);
    }
    let needs_yes = request.is_submission() && situation.must_confirm;
    match address {
        Ok(()) if request.top && situation.acting && situation.has_held_writes => Verdict::Hold,
        Ok(()) if !needs_yes => Verdict::Continue,
        Err(_) if is_by_hand(request, situation) => Verdict::GiveTabToOwner,
        Err(GateError::Refused(problem)) => Verdict::Abort(problem),
        // A frame from a site that isn't allowed yet may load. Reading or using it is what asks.
        Err(_) if !request.top && !needs_yes => Verdict::Continue,
        _ if situation.acting => Verdict::Hold,
        Err(GateError::NeedsGrant(site)) => Verdict::Abort(Problem::LedToNewSite(site)),
        Err(GateError::NeedsFileCheck(_)) => Verdict::Abort(Problem::LedToFile),
        Ok(()) => Verdict::Abort(Problem::SubmittedUnconfirmed),
    }
}

/// Neither the page nor an agent asked, so it came from the address bar or a bookmark.
fn is_by_hand(request: Request, situation: Situation) -> bool {
    request.top
        && request.initiator == Initiator::Unknown
        && !request.has_referrer
        && !request.redirected
        && situation.has_address_bar
        && !situation.acting
}

#[cfg(test)]
mod tests {
    use protocol::site::Site;

    use super::Verdict::*;
    use super::*;

    fn site() -> Site {
        "a.test".parse().unwrap()
    }

    /// A link to an allowed site in a tab that no call is using, but for what the words say.
    fn screened(words: &str) -> Verdict {
        let has = |word| words.split(' ').any(|given| given == word);
        let initiator = match () {
            () if has("form") => Initiator::Form,
            () if has("unasked") => Initiator::Unknown,
            () if has("agent") => Initiator::Agent,
            () => Initiator::Page,
        };
        let request = Request {
            top: !has("frame"),
            is_get: !has("post"),
            is_reload: has("reload"),
            redirected: has("redirect"),
            has_referrer: has("referrer"),
            initiator,
        };
        let situation = Situation {
            is_owners: has("owners"),
            acting: has("acting"),
            must_confirm: has("confirm"),
            has_held_writes: has("writes"),
            has_address_bar: !has("managed"),
        };
        let address = match () {
            () if has("denied") => Err(Problem::SiteDenied(site()).into()),
            () if has("new") => Err(GateError::NeedsGrant(site())),
            () if has("file") => Err(GateError::NeedsFileCheck("file:///a".parse().unwrap())),
            () => Ok(()),
        };
        screen(request, situation, address)
    }

    #[test]
    fn verdicts() {
        let denied = || Abort(Problem::SiteDenied(site()));
        for (words, verdict) in [
            ("", Continue),
            ("owners denied post confirm", Continue),
            ("denied", denied()),
            ("denied acting", denied()),
            ("denied frame", denied()),
            ("new", Abort(Problem::LedToNewSite(site()))),
            ("file", Abort(Problem::LedToFile)),
            ("new frame", Continue),
            ("new acting", Hold),
            ("new acting redirect", Hold),
            ("writes acting", Hold),
            ("writes", Continue),
            ("post", Continue),
            ("confirm", Continue),
            ("confirm post", Abort(Problem::SubmittedUnconfirmed)),
            ("confirm form", Abort(Problem::SubmittedUnconfirmed)),
            ("confirm form acting", Hold),
            ("confirm post acting new", Hold),
            ("confirm post redirect", Continue),
            ("confirm post frame", Abort(Problem::SubmittedUnconfirmed)),
            ("confirm form frame acting", Hold),
            ("confirm post frame acting new", Hold),
            ("confirm frame new", Continue),
            ("reload", Continue),
            ("reload post acting", Abort(Problem::WouldResubmit)),
            ("reload post frame", Abort(Problem::WouldResubmit)),
            ("reload post owners", Continue),
            ("unasked", Continue),
            ("unasked denied", GiveTabToOwner),
            ("unasked new", GiveTabToOwner),
            ("unasked denied managed", denied()),
            ("unasked denied referrer", denied()),
            ("unasked denied redirect", denied()),
            ("unasked denied acting", denied()),
            ("unasked denied frame", denied()),
            ("agent denied", denied()),
        ] {
            assert_eq!(screened(words), verdict, "{words}");
        }
    }
}
