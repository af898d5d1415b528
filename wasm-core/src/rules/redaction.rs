//! Masks what agents have typed into secret fields, in case a page repeats it in its text, its address or its logs.
//!
//! Text is redacted where it enters the core. Once it had been cut or quoted, a secret in it would no longer match,
//! and a search of it would tell what the mask hides.

use std::collections::VecDeque;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::step::refusal::Refusal;
use crate::view::control::Control;
use crate::view::lines::{Piece, ReadLine};

const MASK: &str = "***";
const MAX_SPELLINGS: usize = 128;
const SHORTEST_SECRET_BYTES: usize = 3;
/// Of a longer secret, this much is masked.
const LONGEST_SECRET_BYTES: usize = 4096;
/// The reader cuts long names and values, none to fewer characters than this.
const SHORTEST_CUT_CHARS: usize = 30;
const SHORTEST_CUT_SECRET_BYTES: usize = 4;

/// Text as a page or Chrome gave it. It can't be printed: only [`Redactor::redact`] makes it fit to show.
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
    /// Each secret as it was typed and as an address spells it, the newest first.
    spellings: VecDeque<String>,
}

impl Redactor {
    pub fn remember(&mut self, secret: &str) {
        if secret.len() < SHORTEST_SECRET_BYTES {
            return;
        }
        let secret = &secret[..secret.floor_char_boundary(LONGEST_SECRET_BYTES)];
        let in_form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        for spelling in [in_form.replace('+', "%20"), in_form, secret.to_owned()] {
            self.spellings.retain(|known| *known != spelling);
            self.spellings.push_front(spelling);
        }
        self.spellings.truncate(MAX_SPELLINGS);
    }

    pub fn redact(&self, text: &Unredacted) -> String {
        let mut text = text.0.clone();
        text.redact(self);
        text
    }

    /// Where secrets are in `text`, in order. They may overlap.
    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for secret in &self.spellings {
            let distinctive = is_distinctive(secret);
            for (start, _) in text.match_indices(secret.as_str()) {
                let range = start..start + secret.len();
                if distinctive || is_parameter_value(text, &range) {
                    found.push(range);
                }
            }
            if distinctive {
                found.extend(start_before_cut(text, secret));
            }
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
    text[..range.start].ends_with('=') && !text[range.end..].starts_with(char::is_alphanumeric)
}

/// The start of a secret at the end of a text that the reader has cut.
fn start_before_cut(text: &str, secret: &str) -> Option<Range<usize>> {
    let kept = text.strip_suffix('…')?;
    if kept.encode_utf16().count() < SHORTEST_CUT_CHARS {
        return None;
    }
    let mut lengths = SHORTEST_CUT_SECRET_BYTES..secret.len();
    let length = lengths.rfind(|length| secret.get(..*length).is_some_and(|start| kept.ends_with(start)))?;
    Some(kept.len() - length..kept.len())
}

/// Data with a page's text in it. Every answer of the reader is such data, and is redacted as it arrives.
pub trait Redact {
    fn redact(&mut self, redactor: &Redactor);
}

impl Redact for String {
    fn redact(&mut self, redactor: &Redactor) {
        let found = redactor.find(self);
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
    fn redact(&mut self, redactor: &Redactor) {
        if let Some(value) = self {
            value.redact(redactor);
        }
    }
}

impl<T: Redact> Redact for Vec<T> {
    fn redact(&mut self, redactor: &Redactor) {
        for item in self {
            item.redact(redactor);
        }
    }
}

impl Redact for Control {
    fn redact(&mut self, redactor: &Redactor) {
        self.name.redact(redactor);
        for (_, value) in &mut self.states {
            value.redact(redactor);
        }
    }
}

impl Redact for ReadLine {
    fn redact(&mut self, redactor: &Redactor) {
        let Self(_, _, pieces) = self;
        for piece in pieces {
            match piece {
                Piece::Text(text) => text.redact(redactor),
                Piece::Control(control) => control.redact(redactor),
            }
        }
    }
}

impl Redact for Refusal {
    fn redact(&mut self, redactor: &Redactor) {
        use Refusal::*;
        match self {
            Covered { by } => by.redact(redactor),
            NoSuchOption { labels, .. } => labels.redact(redactor),
            OptionDisabled { label: text } | Threw { error: text } => text.redact(redactor),
            Removed | Renamed | RowChanged | NotVisible | Disabled | ReadOnly | Moving | OutsideViewport => {}
            FrameOutsideViewport | IgnoresPointer | TakesNoText { .. } | WrongFormat { .. } => {}
            OneOptionOnly | OneFileOnly | BadSelector => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(secrets: &[&str], text: &str) -> String {
        let mut redactor = Redactor::default();
        secrets.iter().for_each(|secret| redactor.remember(secret));
        redactor.redact(&Unredacted::new(text))
    }

    #[test]
    fn secrets_are_masked_and_other_text_is_left_alone() {
        for (secrets, text, expected) in [
            (&["hunter 2&go"][..], "it is hunter 2&go.", "it is ***."),
            (&["hunter 2&go"], "/a?p=hunter+2%26go&q=hunter%202%26go", "/a?p=***&q=***"),
            (&["sa\"y\\ñ-2025"], "sa\"y\\ñ-2025", "***"),
            (&["admin"], "admin at /admin?pw=admin&x=1", "admin at /admin?pw=***&x=1"),
            (&["123"], "?order=12345&cvc=123", "?order=12345&cvc=***"),
            (&["ab"], "?pw=ab", "?pw=ab"),
            (&["tr0ub4dor&3xyz", "tr0ub4dor"], "tr0ub4dor&3xyz", "***"),
            (&["first-1234", "1234-second"], "a first-1234-second b", "a *** b"),
        ] {
            assert_eq!(redacted(secrets, text), expected);
        }
    }

    #[test]
    fn the_start_of_a_secret_is_masked_where_the_reader_cut_it() {
        let long = "x".repeat(30);
        assert_eq!(redacted(&["password123"], &format!("{long} passwor…")), format!("{long} ***…"));
        assert_eq!(redacted(&["password123"], "Reset password…"), "Reset password…");
    }

    #[test]
    fn a_secret_that_is_typed_again_and_again_does_not_push_out_the_others() {
        let secrets: Vec<_> = ["first-secret"].into_iter().chain(["other-secret"; 500]).collect();
        assert_eq!(redacted(&secrets, "first-secret"), "***");
    }
}
