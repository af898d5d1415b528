//! Masks stored secrets, and what agents have typed into secret fields, in case a page repeats it in its text, its
//! address or its logs.
//!
//! Text is redacted where it enters the core. Once it had been cut or quoted, a secret in it would no longer match,
//! and a search of it would tell what the mask hides.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use protocol::secret::{Secret, SecretKind, SecretValue};
use serde::{Deserialize, Serialize};

use super::spellings;
use super::stored_secrets::StoredSecrets;
use crate::step::refusal::Refusal;
use crate::view::control::Control;
use crate::view::credentials::MASK;
use crate::view::lines::{Piece, ReadLine};

/// Enough for 40 secrets.
const MAX_SPELLINGS: usize = 360;
const SHORTEST_SECRET_BYTES: usize = 3;
/// Of a longer secret, this much is masked.
const LONGEST_SECRET_BYTES: usize = 4096;
/// A cut that leaves less of a secret than this leaves what may as well be other text.
const SHORTEST_CUT_SECRET_BYTES: usize = 4;

/// Text as a page or Chrome gave it. It can't be printed: only [`Masks::redact`] makes it fit to show.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS, schemars::JsonSchema))]
pub struct Unredacted(String);

impl Unredacted {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// For gates, comparisons and Chrome, and never for an agent.
    pub fn real(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Redactor {
    /// The newest first.
    spellings: VecDeque<Spelling>,
    #[serde(skip)]
    stored: StoredSecrets,
    /// The names of the stored passwords that have been given to a site, for a restarted worker to read again.
    #[serde(default)]
    given_passwords: BTreeSet<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Spelling {
    text: String,
    /// The tab that a secret which is not distinctive was typed in. Elsewhere, `?id=123` is no card's code.
    only_in: Option<String>,
}

/// The text on each side of a place where the reader has cut a name or a value.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Cut(Unredacted, Unredacted);

/// What to mask in one tab's text.
pub struct Masks<'a> {
    secrets: Vec<&'a str>,
    stored: &'a StoredSecrets,
    /// What the reader's cuts have left of secrets.
    cut_secrets: Vec<&'a str>,
}

impl Redactor {
    pub fn remember(&mut self, secret: &str, tab: &str) {
        if secret.len() < SHORTEST_SECRET_BYTES {
            return;
        }
        let secret = &secret[..secret.floor_char_boundary(LONGEST_SECRET_BYTES)];
        for text in spellings::of_text(secret).into_iter().filter(|text| text.len() >= SHORTEST_SECRET_BYTES) {
            let only_in = if is_distinctive(&text) { None } else { Some(tab.to_owned()) };
            let spelling = Spelling { text, only_in };
            self.spellings.retain(|known| *known != spelling);
            self.spellings.push_front(spelling);
        }
        self.spellings.truncate(MAX_SPELLINGS);
    }

    /// `tabs`: the one that the text is from, and its opener.
    pub fn masks_for(&self, tabs: &[String]) -> Masks<'_> {
        let applies = |spelling: &&Spelling| spelling.only_in.as_ref().is_none_or(|tab| tabs.contains(tab));
        let secrets = self.spellings.iter().filter(applies).map(|spelling| spelling.text.as_str()).collect();
        Masks { secrets, ..self.masks_of_stored() }
    }

    /// For what may have typed secrets in it, such as the extension's own memory of an address.
    pub fn masks_of_stored(&self) -> Masks<'_> {
        Masks { secrets: Vec::new(), stored: &self.stored, cut_secrets: Vec::new() }
    }

    pub fn stored(&self) -> &StoredSecrets {
        &self.stored
    }

    pub fn remember_stored(&mut self, secret: &Secret, value: &SecretValue) {
        self.stored.remember(secret, value);
        // A code is worthless by the time that a worker has restarted.
        if secret.kind == SecretKind::Password {
            self.given_passwords.insert(secret.name.clone());
        }
    }

    /// The names of the passwords that an earlier worker gave out, and that this one can't mask yet.
    pub fn unmasked(&self) -> Vec<String> {
        self.given_passwords.iter().filter(|name| !self.stored.has(name)).cloned().collect()
    }

    /// How much a [`Cut`] needs on each side to show a secret whole.
    pub fn cut_margin(&self) -> usize {
        self.spellings
            .iter()
            .map(|spelling| spelling.text.as_str())
            .chain(self.stored.spellings())
            .map(str::len)
            .max()
            .unwrap_or(0)
    }
}

impl Masks<'_> {
    /// The start of a secret is masked only where the rest did follow, or guesses would spell it out letter by letter.
    pub fn with_cuts(mut self, cuts: &[Cut]) -> Self {
        for Cut(Unredacted(before), Unredacted(after)) in cuts {
            let uncut = format!("{before}{after}");
            for secret in
                self.secrets.iter().copied().filter(|secret| is_distinctive(secret)).chain(self.stored.spellings())
            {
                for (start, _) in uncut.match_indices(secret) {
                    let kept_bytes = before.len().saturating_sub(start);
                    if (SHORTEST_CUT_SECRET_BYTES..secret.len()).contains(&kept_bytes) {
                        self.cut_secrets.push(&secret[..kept_bytes]);
                    }
                }
            }
        }
        self.cut_secrets.sort_unstable();
        self.cut_secrets.dedup();
        self
    }

    pub fn redact(&self, text: &Unredacted) -> String {
        let mut text = text.0.clone();
        text.redact(self);
        text
    }

    /// Where secrets are in `text`, in order. They may overlap.
    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = self.stored.find(text);
        for secret in &self.secrets {
            let distinctive = is_distinctive(secret);
            for (start, _) in text.match_indices(secret) {
                let range = start..start + secret.len();
                if distinctive || is_parameter_value(text, &range) {
                    found.push(range);
                }
            }
        }
        if let Some(kept) = text.strip_suffix('…') {
            let cut_secrets = self.cut_secrets.iter().filter(|start| kept.ends_with(*start));
            found.extend(cut_secrets.map(|start| kept.len() - start.len()..kept.len()));
        }
        found.sort_by_key(|range| range.start);
        found
    }
}

/// A PIN or `admin` may well be other text too, so such a secret is masked only as a parameter's whole value.
fn is_distinctive(secret: &str) -> bool {
    secret.len() >= 12 || (secret.len() >= 8 && !secret.chars().all(char::is_alphabetic))
}

fn is_parameter_value(text: &str, range: &Range<usize>) -> bool {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let is_in_json =
        before.strip_suffix('"').is_some_and(|key| key.trim_end().ends_with(':')) && after.starts_with('"');
    is_in_json || (before.ends_with('=') && !after.starts_with(char::is_alphanumeric))
}

/// Data with a page's text in it. Every answer of the reader is such data, and is redacted as it arrives.
pub trait Redact {
    fn redact(&mut self, masks: &Masks);
}

impl Masks<'_> {
    pub fn has_no_secret(&self, text: &str) -> bool {
        self.redact(&Unredacted::new(text)) == text
    }
}

impl Redact for String {
    fn redact(&mut self, masks: &Masks) {
        let found = masks.find(self);
        if found.is_empty() {
            return;
        }
        let mut masked = String::with_capacity(self.len());
        let mut copied = 0;
        for range in found {
            if range.start >= copied {
                masked.push_str(&self[copied..range.start]);
                masked.push_str(MASK);
            }
            copied = copied.max(range.end);
        }
        masked.push_str(&self[copied..]);
        *self = masked;
    }
}

impl<T: Redact> Redact for Option<T> {
    fn redact(&mut self, masks: &Masks) {
        if let Some(value) = self {
            value.redact(masks);
        }
    }
}

impl<T: Redact> Redact for Vec<T> {
    fn redact(&mut self, masks: &Masks) {
        for item in self {
            item.redact(masks);
        }
    }
}

impl Redact for Control {
    fn redact(&mut self, masks: &Masks) {
        self.name.redact(masks);
        for (_, value) in &mut self.states {
            value.redact(masks);
        }
    }
}

impl Redact for ReadLine {
    fn redact(&mut self, masks: &Masks) {
        let Self(_, _, pieces) = self;
        for piece in pieces {
            match piece {
                Piece::Text(text) => text.redact(masks),
                Piece::Control(control) => control.redact(masks),
            }
        }
    }
}

impl Redact for Refusal {
    fn redact(&mut self, masks: &Masks) {
        use Refusal::*;
        match self {
            Renamed { now } => now.redact(masks),
            Covered { by, text, buttons } => {
                by.redact(masks);
                text.redact(masks);
                buttons.redact(masks);
            }
            NoSuchOption { labels, .. } => labels.redact(masks),
            OptionDisabled { label: text } | Threw { error: text } => text.redact(masks),
            Removed | RowChanged | NotVisible | Disabled | ReadOnly | Moving | OutsideViewport => {}
            FrameOutsideViewport | IgnoresPointer | TakesNoText { .. } | WrongFormat { .. } => {}
            NotAToggle | OneOptionOnly | OneFileOnly | BadSelector | ProbingSelector => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn knowing(secrets: &[&str]) -> Redactor {
        let mut redactor = Redactor::default();
        secrets.iter().for_each(|secret| redactor.remember(secret, "login"));
        redactor
    }

    fn redacted(secrets: &[&str], text: &str) -> String {
        knowing(secrets).masks_for(&["login".into()]).redact(&Unredacted::new(text))
    }

    #[test]
    fn secrets_are_masked_and_other_text_is_left_alone() {
        for (secrets, text, expected) in [
            (&["hunter 2&go"][..], "it is hunter 2&go.", "it is ***."),
            (&["hunter 2&go"], "/a?p=hunter+2%26go&q=hunter%202%26go", "/a?p=***&q=***"),
            (&["Tr0ub4dor&3 it's"], "/Tr0ub4dor&3%20it's?p=Tr0ub4dor&3%20it%27s", "/***?p=***"),
            (&[" my  p@ssword "], "It is my p@ssword.", "It is ***."),
            (&["P@ssw0rd!"], "/a?p=P%40ssw0rd!&q=P%40ssw0rd%21", "/a?p=***&q=***"),
            (&["sa\"y\\ñ-2025"], "sa\"y\\ñ-2025", "***"),
            (&["admin"], "admin at /admin?pw=admin&x=1", "admin at /admin?pw=***&x=1"),
            (&["123"], "?order=12345&cvc=123", "?order=12345&cvc=***"),
            (&["123"], r#"{"n":"1234","c": "123"}"#, r#"{"n":"1234","c": "***"}"#),
            (&["say \"hi\" 2025"], r#"["say \"hi\" 2025"]"#, r#"["***"]"#),
            (&["ab"], "?pw=ab", "?pw=ab"),
            (&["tr0ub4dor&3xyz", "tr0ub4dor"], "tr0ub4dor&3xyz", "***"),
            (&["first-1234", "1234-second"], "a first-1234-second b", "a *** b"),
        ] {
            assert_eq!(redacted(secrets, text), expected);
        }
    }

    #[test]
    fn only_a_distinctive_secret_is_masked_in_other_tabs() {
        let text = Unredacted::new("?id=123&p=password123");
        assert_eq!(knowing(&["123", "password123"]).masks_for(&["shop".into()]).redact(&text), "?id=123&p=***");
    }

    #[test]
    fn the_start_of_a_secret_is_masked_only_where_a_cut_took_the_rest() {
        let redactor = knowing(&["password123"]);
        for (before, after, expected) in [
            ("It is passwor", "d123.", "It is ***…"),
            ("It is pas", "sword123", "It is pas…"),
            ("It is password123", ", so", "It is ***…"),
            ("A guess: passwor", "?????", "A guess: passwor…"),
        ] {
            let masks = redactor.masks_for(&[]).with_cuts(&[Cut(Unredacted::new(before), Unredacted::new(after))]);
            assert_eq!(masks.redact(&Unredacted::new(format!("{before}…"))), expected);
        }
    }

    #[test]
    fn a_secret_that_is_typed_again_and_again_does_not_push_out_the_others() {
        let secrets: Vec<_> = ["first-secret"].into_iter().chain(["other-secret"; 500]).collect();
        assert_eq!(redacted(&secrets, "first-secret"), "***");
    }
}
