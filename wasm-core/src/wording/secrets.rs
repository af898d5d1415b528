//! The words of `secrets`, and of using one.

use protocol::counted;
use protocol::secret::Secret;

use crate::step::secrets::{SecretDone, SecretNotice, SecretProblem};
use crate::view::text::quoted;

pub fn done(done: &SecretDone) -> String {
    match done {
        SecretDone::Listed(secrets) if secrets.is_empty() => {
            "there is no secret for you in this profile. The owner adds them in the options page".into()
        }
        SecretDone::Listed(secrets) => {
            format!("{}; `type` takes a name as `secret`", counted(secrets.len(), "secret"))
        }
        SecretDone::Filled { name, element, submitted } => {
            format!("filled {element} with the secret {name}{}", if *submitted { " and pressed Enter" } else { "" })
        }
    }
}

pub fn line(secret: &Secret) -> String {
    let user = secret.user.as_ref().map(|user| format!(", user {}", quoted(user))).unwrap_or_default();
    let asks = if secret.asks { "; asks the owner" } else { "" };
    format!("{} ({}{user}) for {}{asks}.", secret.name, <&str>::from(secret.kind), secret.origins.join(", "))
}

pub fn notice(notice: &SecretNotice) -> String {
    match notice {
        SecretNotice::LoggedIn { name } => format!("The server asked for a login, and was given the secret {name}."),
        SecretNotice::LoginRefused { name } => format!("The server refused the secret {name}. Tell the user."),
    }
}

pub fn problem(problem: &SecretProblem) -> String {
    use SecretProblem::*;
    match problem {
        Unknown { name, known } if known.is_empty() => {
            format!("there is no secret {name}, nor any other for you here. Ask the user to add it, or use `handoff`.")
        }
        Unknown { name, known } => format!("there is no secret {name} for you. There are: {}.", known.join(", ")),
        OtherOrigin { name, origin, origins } => format!(
            "the secret {name} is only for {}, and the field is in a page of {origin}. Nothing was typed. The page may \
             be a fake; tell the user.",
            origins.join(", ")
        ),
        NoPasswordField(element) => {
            format!(
                "{element} is not a password field, and a password goes into no other. Nothing was typed. If \
                 the page is set to show the password, turn that off first."
            )
        }
        NoCodeField(element) => format!("{element} is not a field for a one-time code. Nothing was typed."),
        Scripted => "`eval` has run in this page, so it gets no secret. Nothing was typed. Reload it first.".into(),
        FieldChanged(element) => {
            format!("the page changed {element}, or moved the focus, as the secret was due. It was not filled in.")
        }
        NotTaken(element) => format!("{element} did not keep the secret as it was given. Tell the user."),
        EvalRefused => {
            "`eval` is refused while this page, or one that it can reach, has a secret. Use the other verbs.".into()
        }
        CopyRefused => "this page has a secret, so nothing can be copied from it.".into(),
        CannotMask { name } => format!(
            "this tab has had the secret {name}, which can't be read now to keep it masked. Ask the user to unlock its \
             store, or `close` the tab."
        ),
    }
}
