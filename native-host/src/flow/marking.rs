//! Turns the values that a step was given into parameters.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;
use protocol::flow_request::{Values, key_of};
use protocol::target::{Query, Target};

use super::placeholders::{Slot, escaped, placeholder};

/// A shorter value, such as a count, turns up by chance. It is taken only where it is all of a text.
const LEAST_TELLING_CHARS: usize = 3;

pub struct Marker<'a> {
    /// Keys and values, the longest value first.
    params: Vec<(&'a str, &'a str)>,
    /// All that the steps typed or chose.
    inputs: BTreeSet<String>,
    /// The names and rows' texts of the steps' targets.
    pub names: BTreeSet<String>,
}

impl<'a> Marker<'a> {
    pub fn new(values: &'a Values, inputs: BTreeSet<String>) -> Self {
        let mut params: Vec<_> = values.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
        params.retain(|(_, value)| !value.is_empty());
        params.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        Self { params, inputs, names: BTreeSet::new() }
    }

    /// Whether the text has a value or an input in it in any spelling, as a title's address does.
    pub fn varies(&self, text: &str) -> bool {
        let words = format!("_{}_", key_of(&percent_decode_str(text).decode_utf8_lossy()));
        self.given().any(|value| !key_of(value).is_empty() && words.contains(&format!("_{}_", key_of(value))))
    }

    /// The text with a placeholder for each value. It must not be a target.
    pub fn mark(&self, slot: Slot, text: &str) -> String {
        match slot {
            Slot::Script | Slot::Fixed => text.to_owned(),
            Slot::Address => self.mark_address(text),
            Slot::Path => self.key_of_path(text).map_or_else(|| self.mark_words(text), placeholder),
            Slot::Target if self.is_other_record(text) => escaped(text),
            _ => self.key_of_whole(slot, text).map_or_else(|| self.mark_words(text), placeholder),
        }
    }

    /// Where one step has `Mug`, the `Mug XL` of another is not that mug.
    fn is_other_record(&self, text: &str) -> bool {
        let goes_on = |value: &str| {
            text.strip_prefix(value)
                .and_then(|rest| rest.strip_prefix(' '))
                .is_some_and(|rest| rest.starts_with(char::is_alphabetic))
        };
        self.key_of_whole(Slot::Target, text).is_none()
            && self.params.iter().any(|(_, value)| self.names.contains(*value) && goes_on(value))
    }

    /// The one of these ways to find an element that follows the values best, with its placeholders.
    pub fn best_target(&self, ways: &[Target]) -> Option<Target> {
        let marked = ways.iter().cloned().map(|mut target| {
            let has_name = matches!(&target, Target::Locator { query, .. } if has_own_name(query));
            let mut texts = target.texts_mut();
            texts.iter_mut().for_each(|text| **text = self.mark(Slot::Target, text));
            // A count that was typed is no reason to choose a row by a cell that has the same.
            let telling = self.params.iter().filter(|(_, value)| !(is_short(value) && self.inputs.contains(*value)));
            let keys = telling.filter(|(key, _)| texts.iter().any(|text| text.contains(&placeholder(key)))).count();
            // The control's own name is the same in each row, unless it has a value in it.
            texts.pop_if(|name| has_name && !name.contains("${"));
            let fixed: usize = texts.iter().map(|text| self.without_placeholders(text).len()).sum();
            ((std::cmp::Reverse(keys.min(1)), if keys > 0 { fixed } else { 0 }, std::cmp::Reverse(keys)), target)
        });
        marked.min_by_key(|(cost, _)| *cost).map(|(_, target)| target)
    }

    /// The text with a line break for each value.
    pub fn without_values(&self, text: &str) -> String {
        let given = self.given().filter(|value| !value.is_empty());
        given.fold(text.to_owned(), |text, value| split_at_words(&text, value).join("\n"))
    }

    /// The parameters' values, and then the inputs.
    fn given(&self) -> impl Iterator<Item = &str> {
        self.params.iter().map(|(_, value)| *value).chain(self.inputs.iter().map(String::as_str))
    }

    fn without_placeholders(&self, text: &str) -> String {
        self.params.iter().fold(text.to_owned(), |text, (key, _)| text.replace(&placeholder(key), ""))
    }

    fn key_of_whole(&self, slot: Slot, text: &str) -> Option<&'a str> {
        let is_typed = matches!(slot, Slot::Input | Slot::Json);
        let in_any_case =
            || self.params.iter().find(|(_, value)| !is_typed && value.to_lowercase() == text.to_lowercase());
        self.params.iter().find(|(_, value)| *value == text).or_else(in_any_case).map(|(key, _)| *key)
    }

    /// A step has a file's whole path, however the agent gave it.
    fn key_of_path(&self, path: &str) -> Option<&'a str> {
        let is_it =
            |value: &str| std::path::Path::new(path).ends_with(value.trim_start_matches("./").trim_start_matches("~/"));
        self.params.iter().find(|(_, value)| is_it(value)).map(|(key, _)| *key)
    }

    fn mark_words(&self, text: &str) -> String {
        mark_among(text, &self.params)
    }

    /// The whole address, or else values in its path, query and fragment.
    fn mark_address(&self, address: &str) -> String {
        if let Some((key, _)) =
            self.params.iter().find(|(_, value)| value.trim_end_matches('/') == address.trim_end_matches('/'))
        {
            return placeholder(key);
        }
        let after_scheme = address.find("://").map_or(0, |at| at + 3);
        let (origin, rest) =
            address.split_at(address[after_scheme..].find('/').map_or(address.len(), |at| after_scheme + at));
        let mark_part = |part: &str| {
            let (text, separator) = part.split_at(part.trim_end_matches(SEPARATORS).len());
            let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
            let spellings = [decoded(text), decoded(&text.replace('+', " "))];
            let whole = spellings.iter().find_map(|text| self.key_of_whole(Slot::Address, text));
            match whole {
                // That is a field's name.
                _ if separator == "=" => escaped(part),
                Some(key) => placeholder(key) + separator,
                None => self.mark_words(text) + separator,
            }
        };
        origin.to_owned() + &rest.split_inclusive(SEPARATORS).map(mark_part).collect::<String>()
    }
}

const SEPARATORS: [char; 5] = ['/', '?', '&', '=', '#'];

pub fn is_short(value: &str) -> bool {
    value.chars().count() < LEAST_TELLING_CHARS
}

fn has_own_name(query: &Query) -> bool {
    !matches!(query.innermost(), Query::Css { .. } | Query::Role { name: None, .. })
}

/// One value at a time, so that none is looked for in another's placeholder.
fn mark_among(text: &str, params: &[(&str, &str)]) -> String {
    match params.split_first() {
        Some(((key, value), rest)) if !is_short(value) => {
            let pieces: Vec<_> = split_at_words(text, value).into_iter().map(|piece| mark_among(piece, rest)).collect();
            pieces.join(&placeholder(key))
        }
        Some((_, rest)) => mark_among(text, rest),
        None => escaped(text),
    }
}

/// As `split`, but not inside a word.
fn split_at_words<'t>(text: &'t str, words: &str) -> Vec<&'t str> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (at, _) in text.match_indices(words) {
        let end = at + words.len();
        if !text[..at].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric) {
            pieces.push(&text[start..at]);
            start = end;
        }
    }
    pieces.push(&text[start..]);
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values() -> Values {
        [("item", "Steel kettle"), ("count", "2"), ("id", "17"), ("word", "item")]
            .map(|(key, value)| (key.into(), value.into()))
            .into()
    }

    #[test]
    fn a_value_is_found_as_whole_words_and_a_short_one_only_alone() {
        let values = values();
        let marker = Marker::new(&values, ["2".to_owned()].into());
        for (slot, text, expected) in [
            (Slot::Input, "2", "${count}"),
            (Slot::Input, "2 of Steel kettle, Steel kettles, ${x}", "2 of ${item}, Steel kettles, ${$}{x}"),
            (Slot::Target, "2", "${count}"),
            (Slot::Target, "STEEL KETTLE", "${item}"),
            (
                Slot::Address,
                "http://17.test:17/v/2/17?item=Steel+kettle&b=Steel%20kettle#17",
                "http://17.test:17/v/${count}/${id}?item=${item}&b=${item}#${id}",
            ),
        ] {
            assert_eq!(marker.mark(slot, text), expected);
        }
    }

    #[test]
    fn the_target_that_follows_the_values_wins_and_else_the_first() {
        let values = values();
        let marker = Marker::new(&values, BTreeSet::new());
        let best = |ways: &[&str]| {
            marker.best_target(&ways.iter().map(|way| way.parse().unwrap()).collect::<Vec<_>>()).unwrap().to_string()
        };
        assert_eq!(
            best(&["in==Kitchen >> Add", "in==Kitchen >> in==17 >> Add", "in==17 >> Add"]),
            r#"in=="${id}" >> "Add""#
        );
        assert_eq!(best(&["name==Steel kettle, $20", "Steel kettle"]), r#""${item}""#);
        assert_eq!(best(&["in==Kitchenware >> Add", "in==Mug >> Add"]), r#"in=="Kitchenware" >> "Add""#);
    }
}
