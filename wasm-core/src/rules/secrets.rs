//! Who may use a stored secret, and where it may go.

use protocol::pass::Terms;
use protocol::secret::{Secret, SecretKind};
use protocol::wire::Caller;
use serde::{Deserialize, Serialize};

use crate::step::Outcome;
use crate::step::passes::PassProblem;
use crate::step::problem::Problem;
use crate::step::secrets::SecretProblem;
use crate::view::control::Control;

/// A field, as far as it matters to a secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SecretPlace {
    /// That of the field's own document. A sandboxed one has `null`.
    pub origin: String,
    pub field: SecretField,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum SecretField {
    Password,
    /// One line of plain text or digits, that is not for searching.
    Line,
    Other,
}

/// One that is for other agents is as good as unknown.
pub fn find<'a>(secrets: &'a [Secret], caller: &Caller, name: &str) -> Outcome<&'a Secret> {
    let usable = secrets.iter().filter(|secret| secret.is_for_agent(caller));
    usable.clone().find(|secret| secret.name == name).ok_or_else(|| {
        let known = usable.map(|secret| secret.name.clone()).collect();
        Problem::Secret(SecretProblem::Unknown { name: name.to_owned(), known })
    })
}

/// The one that answers HTTP Basic for this origin.
pub fn find_login<'a>(
    secrets: &'a [Secret],
    caller: &Caller,
    pass: Option<&Terms>,
    origin: &str,
) -> Option<&'a Secret> {
    let is_login = |secret: &&Secret| secret.kind == SecretKind::Password && secret.user.is_some();
    let fitting = secrets.iter().filter(is_login).filter(|it| it.is_for_agent(caller) && it.is_for_origin(origin));
    fitting.min_by_key(|secret| needs_yes(secret, pass).is_err())
}

/// By the words of a page's `prompt`.
pub fn asks_for_secret(message: &str) -> bool {
    const WORDS: &str = "password passphrase passcode pin otp code token secret key contraseña senha passwort passe";
    let message = message.to_lowercase();
    message.split(|c: char| !c.is_alphabetic()).any(|word| WORDS.split(' ').any(|known| known == word))
}

/// Whether the owner must be asked. An agent with a pass is confined to its secrets.
pub fn needs_yes(secret: &Secret, pass: Option<&Terms>) -> Outcome<bool> {
    match pass {
        None => Ok(secret.asks),
        Some(pass) if pass.secrets.contains(&secret.name) => Ok(false),
        Some(_) => Err(Problem::Pass(PassProblem::LacksSecret(secret.name.clone()))),
    }
}

pub fn check_place(secret: &Secret, place: &SecretPlace, element: &Control) -> Result<(), SecretProblem> {
    if !secret.is_for_origin(&place.origin) {
        let (name, origins) = (secret.name.clone(), secret.origins.clone());
        return Err(SecretProblem::OtherOrigin { name, origin: place.origin.clone(), origins });
    }
    match (secret.kind, place.field) {
        (_, SecretField::Password) | (SecretKind::Totp, SecretField::Line) => Ok(()),
        (SecretKind::Password, _) => Err(SecretProblem::NoPasswordField(element.clone())),
        (SecretKind::Totp, SecretField::Other) => Err(SecretProblem::NoCodeField(element.clone())),
    }
}

#[cfg(test)]
mod tests {
    use super::SecretField::*;
    use super::*;

    #[test]
    fn a_secret_goes_to_its_very_origin_and_its_kind_of_field() {
        for (kind, origin, field, fits) in [
            (SecretKind::Password, "https://shop.test", Password, true),
            (SecretKind::Password, "https://shop.test", Line, false),
            (SecretKind::Password, "http://shop.test", Password, false),
            (SecretKind::Password, "https://shop.test:8443", Password, false),
            (SecretKind::Password, "https://www.shop.test", Password, false),
            (SecretKind::Password, "https://shop.test.evil.test", Password, false),
            (SecretKind::Password, "null", Password, false),
            (SecretKind::Totp, "https://shop.test", Line, true),
            (SecretKind::Totp, "https://shop.test", Other, false),
            (SecretKind::Totp, "https://evil.test", Line, false),
        ] {
            let secret = Secret { kind, origins: vec!["https://shop.test".into()], ..Secret::default() };
            let place = SecretPlace { origin: origin.into(), field };
            assert_eq!(check_place(&secret, &place, &Control::default()).is_ok(), fits, "{kind:?} {place:?}");
        }
    }

    #[test]
    fn a_secret_that_names_agents_is_unknown_to_the_others() {
        let secrets = [Secret { name: "shop".into(), agents: vec!["claude".into()], ..Secret::default() }];
        let found = |agent: &str, client: &str| {
            find(&secrets, &Caller { agent: agent.into(), client: client.into(), process: None, flow: None }, "shop")
        };
        assert!(found("claude-2", "claude").is_ok());
        assert_eq!(
            found("cli", "cli"),
            Err(Problem::Secret(SecretProblem::Unknown { name: "shop".into(), known: vec![] }))
        );
    }
}
