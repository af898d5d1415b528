//! The stored secrets that have been given to a site, for as long as this worker lives. They are never written down.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use protocol::secret::{Secret, SecretValue};

use super::spellings;

const MAX_VALUES: usize = 200;
/// Or one-time codes would push out the passwords.
const MAX_VALUES_OF_ONE_SECRET: usize = 3;
/// A shorter spelling turns up inside other words, so it counts only as a word of its own.
const SHORTEST_PART_BYTES: usize = 6;

/// The newest first.
#[derive(Clone, Default, PartialEq)]
pub struct StoredSecrets(VecDeque<Given>);

#[derive(Clone, PartialEq)]
struct Given {
    name: String,
    origins: Vec<String>,
    plain: BTreeSet<String>,
    in_base64: BTreeSet<String>,
}

impl StoredSecrets {
    pub fn remember(&mut self, secret: &Secret, SecretValue(value): &SecretValue) {
        let plain = spellings::of_text(value).into_iter().chain(spellings::of_servers(value));
        // Chrome's parser of addresses may keep little of it, such as what follows a `/../`.
        let plain = plain.filter(|text| !text.is_empty() && text.len() >= value.trim().len().min(SHORTEST_PART_BYTES));
        let in_base64 = [value.clone(), serde_json::Value::from(value.as_str()).to_string()]
            .into_iter()
            .flat_map(|text| spellings::in_base64(&text))
            .filter(|text| text.len() >= SHORTEST_PART_BYTES);
        let (name, origins) = (secret.name.clone(), secret.origins.clone());
        let given = Given { name, origins, plain: plain.collect(), in_base64: in_base64.collect() };
        let mut of_its_name = 1;
        self.0.retain(|known| {
            of_its_name += usize::from(known.name == given.name && *known != given);
            *known != given && (known.name != given.name || of_its_name <= MAX_VALUES_OF_ONE_SECRET)
        });
        self.0.push_front(given);
        self.0.truncate(MAX_VALUES);
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|given| given.name == name)
    }

    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(Given::spellings)
    }

    /// Those that a document of this origin may be told, since it may be given the secret itself.
    pub fn spellings_for(&self, origin: &str) -> Vec<String> {
        let its_own = self.0.iter().filter(|given| given.origins.iter().any(|own| own == origin));
        its_own.flat_map(Given::spellings).map(str::to_owned).collect()
    }

    /// Where they are in `text`.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let places = |spelling| text.match_indices(spelling).map(|(start, found)| start..start + found.len());
        let is_word = |at: &Range<usize>| {
            !text[..at.start].ends_with(char::is_alphanumeric) && !text[at.end..].starts_with(char::is_alphanumeric)
        };
        let mut found = Vec::new();
        for given in &self.0 {
            let plain = given.plain.iter().flat_map(places);
            found.extend(plain.filter(|at| at.len() >= SHORTEST_PART_BYTES || is_word(at)));
            found.extend(given.in_base64.iter().flat_map(places).map(|at| with_shared_letters(text, at)));
        }
        found
    }
}

impl Given {
    fn spellings(&self) -> impl Iterator<Item = &str> {
        self.plain.iter().chain(&self.in_base64).map(String::as_str)
    }
}

/// In base64, the letter on each side has some of the secret's bits.
fn with_shared_letters(text: &str, at: Range<usize>) -> Range<usize> {
    let is_letter = |c: char| c.is_ascii_alphanumeric() || "+/-_".contains(c);
    at.start - usize::from(text[..at.start].ends_with(is_letter))
        ..at.end + usize::from(text[at.end..].starts_with(is_letter))
}

#[cfg(test)]
mod tests {
    use base64::prelude::*;

    use super::*;

    fn knowing(values: &[(&str, &str)]) -> StoredSecrets {
        let mut stored = StoredSecrets::default();
        for (name, value) in values {
            let secret =
                Secret { name: name.to_string(), origins: vec![format!("https://{name}")], ..Secret::default() };
            stored.remember(&secret, &SecretValue(value.to_string()));
        }
        stored
    }

    #[test]
    fn every_usual_encoding_is_found() {
        let value = "ñ/a&\"b'>>>?? 1";
        let stored = knowing(&[("shop", value)]);
        let mut texts: Vec<_> = [
            "%C3%B1%2Fa%26%22b%27%3E%3E%3E%3F%3F+1",
            r#"\u00f1\/a&\"b'>>>?? 1"#,
            r#"ñ/a\u0026\"b'\u003e\u003e\u003e?? 1"#,
            "ñ/a&amp;&quot;b&#x27;&gt;&gt;&gt;?? 1",
        ]
        .map(String::from)
        .into();
        for before in ["", "a", "a:", "ann:"] {
            texts.extend([BASE64_STANDARD, BASE64_URL_SAFE].map(|code| code.encode(format!("{before}{value}, so"))));
        }
        texts.push(BASE64_STANDARD.encode(serde_json::json!({"pw": value}).to_string()));
        for text in texts {
            assert!(!stored.find(&text).is_empty(), "{text}");
        }
    }

    #[test]
    fn a_short_one_is_found_as_a_word_only() {
        let found = knowing(&[("pin", "4711")]).find("It is 4711, not 147112.");
        assert!(found.len() == 1 && found[0] == (6..10));
    }

    #[test]
    fn codes_do_not_push_out_a_password_and_an_origin_is_told_its_own_alone() {
        let codes: Vec<_> = (100_000..100_500).map(|code| code.to_string()).collect();
        let values: Vec<_> =
            [("shop", "hunter22")].into_iter().chain(codes.iter().map(|code| ("otp", &**code))).collect();
        let stored = knowing(&values);
        let is_found = ["hunter22", "100499", "100497", "100496"].map(|text| !stored.find(text).is_empty());
        assert_eq!(is_found, [true, true, true, false]);
        assert!(stored.spellings_for("https://otp").iter().all(|text| !text.contains("hunter")));
    }
}
