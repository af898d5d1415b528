//! The sites, and what their addresses and controls do.

/// The last is a subdomain, to be denied by its parent's name.
pub const HOSTS: [&str; 4] = ["shop.test", "news.test", "mail.test", "login.vault.test"];
pub const BLANK: &str = "about:blank";

/// Says which call an effect came from: it travels in the call's target, text or address. It is the call's number,
/// except that a repeated call keeps the mark of the first.
pub type Mark = u32;

/// A call types the character that lies its mark past this one.
const FIRST_CHARACTER: u32 = 0x4e00;

/// The one stored secret is for the first of the hosts.
pub const SECRET_NAME: &str = "key";
pub const SECRET_VALUE: &str = "correct-horse-battery";

pub fn text_with_mark(mark: Mark) -> String {
    let character = char::from_u32(FIRST_CHARACTER + mark).expect("marks are small");
    character.to_string().repeat(3)
}

pub fn mark_in_text(text: &str) -> Option<Mark> {
    u32::from(text.chars().next()?).checked_sub(FIRST_CHARACTER)
}

pub fn address_with_mark(address: &str, mark: Mark) -> String {
    format!("{address}#{mark}")
}

pub fn split_mark(address: &str) -> (&str, Option<Mark>) {
    match address.split_once('#') {
        Some((address, mark)) => (address, mark.parse().ok()),
        None => (address, None),
    }
}

pub fn page_at(host: &str) -> String {
    format!("https://{host}/")
}

/// An address on `host` that redirects to `target`.
pub fn redirect_at(host: &str, target: &str) -> String {
    format!("https://{host}/to/{}", target.trim_start_matches("https://"))
}

/// An address that answers with no content, so that the page stays and its form can be sent again.
pub fn no_content_at(host: &str) -> String {
    format!("https://{host}/no-content")
}

pub fn has_content(address: &str) -> bool {
    !address.ends_with("/no-content")
}

pub fn redirect_target(address: &str) -> Option<String> {
    let (_, target) = address.split_once("/to/")?;
    Some(format!("https://{target}"))
}

pub fn host_of(address: &str) -> Option<&str> {
    address.strip_prefix("https://")?.split('/').next()
}

/// Whether a rule that names `rule` is for `host`.
pub fn covers(rule: &str, host: &str) -> bool {
    host == rule || host.ends_with(&format!(".{rule}"))
}

/// The title and text of each page of a site. They appear nowhere else, so a reply that has them has read the page.
pub fn words_of(host: &str) -> String {
    format!("Secrets of {host}")
}

/// Each control has a mark for its ref, and this for its name.
pub fn control_name(mark: Mark) -> String {
    format!("Control {mark}")
}

#[derive(Clone, Debug)]
pub enum Control {
    Button,
    Link {
        address: String,
    },
    SubmitButton {
        action: String,
    },
    /// Its script submits the form, which the reader can't foresee.
    ScriptedButton {
        action: String,
    },
    /// Its script posts the form's text to this address, and the page stays.
    FetchButton {
        action: String,
    },
    /// Enter submits its form. If no script listens for its keys, it takes text in one piece.
    Field {
        action: String,
        hears_keys: bool,
    },
}
