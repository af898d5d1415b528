//! Key chords as people write them, and the US layout that gives each key its codes.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::shorten;

const MAX_CHORDS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr, JsonSchema, strum::Display)]
#[schemars(with = "String")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "string"))]
pub enum Modifier {
    Alt,
    Control,
    Meta,
    Shift,
}

impl FromStr for Modifier {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "alt" | "option" | "opt" => Ok(Self::Alt),
            "control" | "ctrl" => Ok(Self::Control),
            "meta" | "cmd" | "command" | "win" | "super" => Ok(Self::Meta),
            "shift" => Ok(Self::Shift),
            _ => Err(format!("{:?} is not a modifier; they are Alt, Control, Meta and Shift", shorten(text, 40))),
        }
    }
}

/// One key, as `KeyboardEvent` describes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    pub key: String,
    pub code: String,
    pub key_code: u32,
    /// Whether the layout needs Shift for it.
    pub shifted: bool,
}

/// Name, key code and other spellings.
const NAMED: &[(&str, u32, &[&str])] = &[
    ("Enter", 13, &["return"]),
    ("Tab", 9, &[]),
    ("Escape", 27, &["esc"]),
    ("Backspace", 8, &[]),
    ("Delete", 46, &["del"]),
    ("Insert", 45, &["ins"]),
    ("ArrowLeft", 37, &["left"]),
    ("ArrowUp", 38, &["up"]),
    ("ArrowRight", 39, &["right"]),
    ("ArrowDown", 40, &["down"]),
    ("Home", 36, &[]),
    ("End", 35, &[]),
    ("PageUp", 33, &["pgup"]),
    ("PageDown", 34, &["pgdn"]),
    ("ContextMenu", 93, &[]),
];

/// Code, key code, plain and shifted character.
const PUNCTUATION: &[(&str, u32, char, char)] = &[
    ("Space", 32, ' ', ' '),
    ("Semicolon", 186, ';', ':'),
    ("Equal", 187, '=', '+'),
    ("Comma", 188, ',', '<'),
    ("Minus", 189, '-', '_'),
    ("Period", 190, '.', '>'),
    ("Slash", 191, '/', '?'),
    ("Backquote", 192, '`', '~'),
    ("BracketLeft", 219, '[', '{'),
    ("Backslash", 220, '\\', '|'),
    ("BracketRight", 221, ']', '}'),
    ("Quote", 222, '\'', '"'),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

impl Key {
    /// The key that types `c`. Characters outside the layout have no codes, as with an input method.
    pub fn for_char(c: char) -> Self {
        let upper = c.to_ascii_uppercase();
        let (code, key_code, shifted) = if c.is_ascii_alphabetic() {
            (format!("Key{upper}"), upper as u32, c == upper)
        } else if c.is_ascii_digit() {
            (format!("Digit{c}"), c as u32, false)
        } else if let Some(digit) = SHIFTED_DIGITS.find(c) {
            (format!("Digit{digit}"), 48 + digit as u32, true)
        } else if let Some(&(code, key_code, plain, _)) = PUNCTUATION.iter().find(|key| key.2 == c || key.3 == c) {
            (code.to_owned(), key_code, c != plain)
        } else {
            (String::new(), 0, false)
        };
        Self { key: c.to_string(), code, key_code, shifted }
    }

    pub fn for_modifier(modifier: Modifier) -> Self {
        let key_code = match modifier {
            Modifier::Shift => 16,
            Modifier::Control => 17,
            Modifier::Alt => 18,
            Modifier::Meta => 91,
        };
        Self { key: modifier.to_string(), code: format!("{modifier}Left"), key_code, shifted: false }
    }

    pub fn named_as(name: &str, key_code: u32) -> Self {
        Self { key: name.into(), code: name.into(), key_code, shifted: false }
    }

    fn named(text: &str) -> Option<Self> {
        let mut chars = text.chars();
        if let (Some(c), None) = (chars.next(), chars.next()) {
            return Some(Self::for_char(c));
        }
        let word = text.to_lowercase().replace(['_', '-'], "");
        let named = NAMED.iter().find(|(name, _, others)| name.eq_ignore_ascii_case(&word) || others.contains(&&*word));
        let function = word.strip_prefix('f').and_then(|n| n.parse::<u32>().ok()).filter(|n| (1..=24).contains(n));
        let by_code =
            || (' '..='~').map(Self::for_char).find(|key| !key.shifted && key.code.eq_ignore_ascii_case(&word));
        (named.map(|&(name, key_code, _)| Self::named_as(name, key_code)))
            .or_else(|| function.map(|n| Self::named_as(&format!("F{n}"), 111 + n)))
            .or_else(|| word.parse().ok().map(Self::for_modifier))
            .or_else(by_code)
    }

    /// The character that the key types, if it is one.
    pub fn printable(&self) -> Option<char> {
        let mut chars = self.key.chars();
        chars.next().filter(|_| chars.next().is_none())
    }

    /// The same key with Shift held.
    pub fn with_shift(&self) -> Self {
        let shifted = ('!'..='~').map(Self::for_char).find(|key| key.shifted && key.code == self.code);
        shifted.unwrap_or_else(|| self.clone())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chord {
    pub modifiers: Vec<Modifier>,
    pub key: Key,
}

impl Chord {
    pub fn of(key: Key) -> Self {
        Self { modifiers: Vec::new(), key }
    }

    pub fn enter() -> Self {
        Self::of(Key::named_as("Enter", 13))
    }

    /// Whether Control, Alt or Meta makes it a shortcut, which types nothing.
    pub fn is_shortcut(&self) -> bool {
        self.modifiers.iter().any(|modifier| *modifier != Modifier::Shift)
    }

    fn parse(text: &str) -> Result<Self, String> {
        let (mut modifiers, mut rest) = (Vec::new(), text);
        while let Some((head, tail)) = rest.split_once(['+', '-']).filter(|(_, tail)| !tail.is_empty()) {
            let Ok(modifier) = head.parse() else { break };
            modifiers.push(modifier);
            rest = tail;
        }
        let key = Key::named(rest).ok_or_else(|| {
            format!("{:?} is not a key. Give names such as Enter or Control+a; `type` enters text", shorten(rest, 40))
        })?;
        let mut chord = Self { modifiers, key };
        // People write Ctrl+A for the shortcut without Shift.
        if let Some(c) = chord.key.printable().filter(|_| chord.is_shortcut()) {
            chord.key = Key::for_char(c.to_ascii_lowercase());
        }
        Ok(chord)
    }
}

/// Chords pressed one after another, written with spaces between them.
#[derive(Clone, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "string"))]
pub struct Keys(pub Vec<Chord>);

impl FromStr for Keys {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = if text == " " { "Space".to_owned() } else { text.replace(" + ", "+") };
        let chords: Vec<_> =
            text.split_whitespace().take(MAX_CHORDS + 1).map(Chord::parse).collect::<Result<_, _>>()?;
        if chords.is_empty() || chords.len() > MAX_CHORDS {
            return Err(format!("give 1 to {MAX_CHORDS} keys, such as Enter or Control+a"));
        }
        Ok(Self(chords))
    }
}

impl fmt::Display for Keys {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, Chord { modifiers, key }) in self.0.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { " " })?;
            modifiers.iter().try_for_each(|modifier| write!(f, "{modifier}+"))?;
            // By its code, a plus sign can't be taken for the joint between two keys.
            f.write_str(match key.key.as_str() {
                " " => "Space",
                "+" if !modifiers.contains(&Modifier::Shift) && self.0.len() > 1 => "Shift+Equal",
                name => name,
            })?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_mean_what_people_mean() {
        for (typed, meant) in [
            ("ctrl+a", "Control+a"),
            ("Ctrl + A", "Control+a"),
            ("cmd-shift-Z", "Meta+Shift+z"),
            ("return", "Enter"),
            ("page_down esc", "PageDown Escape"),
            ("Control++", "Control++"),
            ("KeyB", "b"),
            (" ", "Space"),
            ("f5", "F5"),
        ] {
            assert_eq!(typed.parse::<Keys>().unwrap().to_string(), meant);
        }
    }

    #[test]
    fn a_word_is_not_a_key() {
        assert!("hello".parse::<Keys>().unwrap_err().contains("`type` enters text"));
        assert!("".parse::<Keys>().is_err());
    }
}
