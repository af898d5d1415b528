//! What the owner is asked to confirm under `confirm`, and when their yes still holds.

use protocol::fleet::Confirmation;
use protocol::keys::Chord;
use protocol::shorten;
use protocol::site::Site;
use serde::Serialize;

use crate::step::Outcome;
use crate::step::problem::Problem;
use crate::view::control::Control;

/// What an action might set off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Risk<'a> {
    None,
    /// It submits a form if its element is one that does so.
    Submission(Gesture),
    /// With the files' paths.
    Upload(&'a [String]),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Gesture {
    Click,
    Enter,
}

impl Risk<'_> {
    pub const CLICK: Self = Self::Submission(Gesture::Click);
    pub const ENTER: Self = Self::Submission(Gesture::Enter);

    pub fn of_chord(chord: &Chord) -> Self {
        match chord.key.key.as_str() {
            "Enter" => Self::ENTER,
            " " => Self::CLICK,
            _ => Self::None,
        }
    }
}

/// `content` sums up what would be sent. The yes is for that, from this element of this document.
pub fn of_control(tab: &str, document: &str, control: &Control, risk: Risk, content: &str) -> Confirmation {
    Confirmation {
        tab: tab.to_owned(),
        upload: matches!(risk, Risk::Upload(_)),
        name: shorten(&control.name, 80),
        fingerprint: format!("{document} {} {content}", control.number),
        ..Confirmation::default()
    }
}

/// For a form that a script has submitted. `commits` tells the tab's documents apart.
pub fn of_navigation(tab: &str, commits: u64, control_name: String, address: &str) -> Confirmation {
    let (action, _query) = address.split_once('?').unwrap_or((address, ""));
    Confirmation {
        tab: tab.to_owned(),
        name: control_name,
        fingerprint: format!("{commits} {action}"),
        ..Confirmation::default()
    }
}

/// For a call of a page's tool, whatever the page says that it does.
pub fn of_tool(tab: &str, commits: u64, name: &str, input: &str) -> Confirmation {
    let fingerprint = format!("{commits} {name} {input}");
    Confirmation {
        tab: tab.to_owned(),
        name: shorten(name, 80),
        input: Some(input.to_owned()),
        fingerprint,
        ..Confirmation::default()
    }
}

/// For one use of a stored secret at this origin. `field` is empty for an HTTP login.
pub fn of_secret(tab: &str, secret: &str, origin: &str, field: &str) -> Confirmation {
    Confirmation {
        tab: tab.to_owned(),
        name: shorten(field, 80),
        secret: Some(secret.to_owned()),
        fingerprint: origin.to_owned(),
        ..Confirmation::default()
    }
}

/// The site that the question names. A file has none.
pub fn site_of(address: &str) -> Site {
    let site = address.parse().ok().and_then(|url| Site::of(&url));
    site.unwrap_or_else(|| Site { host: "localhost".into(), port: None })
}

/// Whether the owner has agreed to the control as it is now. If it has changed since, that fails the action.
pub fn is_agreed(agreed: Option<&Confirmation>, current: &Confirmation) -> Outcome<bool> {
    match agreed {
        None => Ok(false),
        Some(agreed) if agreed == current => Ok(true),
        Some(_) => Err(Problem::FormChanged),
    }
}

#[cfg(test)]
mod tests {
    use protocol::keys::Keys;

    use super::*;

    #[test]
    fn enter_and_space_may_submit() {
        for (keys, risk) in
            [("Enter", Risk::ENTER), ("Control+Enter", Risk::ENTER), ("Space", Risk::CLICK), ("Tab", Risk::None)]
        {
            assert_eq!(Risk::of_chord(&keys.parse::<Keys>().unwrap().0[0]), risk, "{keys}");
        }
    }

    #[test]
    fn a_yes_is_for_one_control_in_one_document_with_one_content() {
        let asked = |document, number, content| {
            of_control("t", document, &Control { number, ..Control::default() }, Risk::CLICK, content)
        };
        let agreed = asked("first", 1, "5 EUR");
        assert_eq!(is_agreed(None, &agreed), Ok(false));
        for (current, expected) in [
            (asked("first", 1, "5 EUR"), Ok(true)),
            (asked("first", 1, "500 EUR"), Err(Problem::FormChanged)),
            (asked("first", 2, "5 EUR"), Err(Problem::FormChanged)),
            (asked("second", 1, "5 EUR"), Err(Problem::FormChanged)),
        ] {
            assert_eq!(is_agreed(Some(&agreed), &current), expected);
        }
    }

    #[test]
    fn a_question_never_holds_a_forms_values() {
        assert_eq!(
            of_navigation("t", 2, "Pay".into(), "https://a.test/pay?card=4111").fingerprint,
            "2 https://a.test/pay"
        );
    }
}
