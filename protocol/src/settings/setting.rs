//! One setting as text: how it is spelled, what it is when unreadable, and which way is stricter.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::site::Site;
use crate::{deny_list, parse_flag, shorten};

/// The settings that differ from their defaults, as stored.
pub type Stored = BTreeMap<String, String>;

const MAX_VALUE_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Shape {
    Flag {
        strict: bool,
    },
    /// A flag that is strict when on, with a further value that is stricter still.
    RaisedFlag {
        strictest: &'static str,
    },
    Choice {
        strict: &'static str,
        loose: &'static str,
    },
    /// Less is stricter, unless the setting says otherwise.
    Number {
        min: u64,
        max: u64,
    },
    /// More is stricter.
    Hosts,
    /// Fewer is stricter.
    TrustedHosts,
    /// Categories and hosts of the built-in deny list. Fewer is stricter.
    Exemptions,
    /// Fewer is stricter.
    Folders,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Setting {
    pub key: &'static str,
    #[serde(flatten)]
    pub shape: Shape,
    default: &'static str,
    managed_default: &'static str,
    /// It is a count, and takes no fraction.
    whole: bool,
    #[serde(skip)]
    more_is_stricter: bool,
}

pub(super) fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', '\n']).map(str::trim).filter(|item| !item.is_empty())
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\', '~']) || path.get(1..2) == Some(":")
}

/// A comma ends a folder only where an absolute path follows, so a folder's name may have one.
pub(super) fn folders(text: &str) -> Vec<&str> {
    let mut folders = Vec::new();
    for line in text.lines() {
        let mut start = 0;
        for (comma, _) in line.match_indices(',').filter(|(at, _)| is_absolute(line[at + 1..].trim_start())) {
            folders.push(&line[start..comma]);
            start = comma + 1;
        }
        folders.push(&line[start..]);
    }
    let trimmed = folders.into_iter().map(|folder| folder.trim_matches(|c: char| c == ',' || c.is_whitespace()));
    trimmed.filter(|folder| !folder.is_empty()).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c == ',' || c == ';' || c.is_whitespace()).filter(|word| !word.is_empty())
}

impl Setting {
    pub(super) const fn new(key: &'static str, shape: Shape, default: &'static str) -> Self {
        Self { key, shape, default, managed_default: default, whole: false, more_is_stricter: false }
    }

    pub(super) const fn managed_default(self, managed_default: &'static str) -> Self {
        Self { managed_default, ..self }
    }

    pub(super) const fn whole(self) -> Self {
        Self { whole: true, ..self }
    }

    pub(super) const fn more_is_stricter(self) -> Self {
        Self { more_is_stricter: true, ..self }
    }

    /// Whether it has been given a value, which may equal its default.
    pub fn is_set(&self, stored: &Stored) -> bool {
        stored.contains_key(self.key)
    }

    pub fn default_value(&self, managed: bool) -> &'static str {
        if managed { self.managed_default } else { self.default }
    }

    /// The value in the one spelling that is stored.
    pub fn normalize(&self, text: &str) -> Result<String, String> {
        let refuse = |wanted: &str| format!("`{}` takes {wanted}, not {:?}", self.key, shorten(text, 60));
        if text.len() > MAX_VALUE_BYTES {
            return Err(refuse("at most 64 KiB"));
        }
        let word = text.trim().to_lowercase();
        match self.shape {
            Shape::Flag { .. } => parse_flag(text).map(|flag| flag.to_string()).ok_or_else(|| refuse("true or false")),
            Shape::RaisedFlag { strictest } if word == strictest => Ok(word),
            Shape::RaisedFlag { strictest } => parse_flag(text)
                .map(|flag| flag.to_string())
                .ok_or_else(|| refuse(&format!("true, false or {strictest}"))),
            Shape::Choice { strict, loose } if word == strict || word == loose => Ok(word),
            Shape::Choice { strict, loose } => Err(refuse(&format!("{strict} or {loose}"))),
            Shape::Number { min, max } => {
                let number = word.parse::<f64>().ok().filter(|n| *n > 0.0 && (min as f64..=max as f64).contains(n));
                let number = number.filter(|n| !self.whole || n.fract() == 0.0);
                let kind = if self.whole { "whole" } else { "positive" };
                number.map(|n| n.to_string()).ok_or_else(|| refuse(&format!("a {kind} number from {min} to {max}")))
            }
            Shape::TrustedHosts if text.contains('*') => Err(refuse("each host by its whole name")),
            Shape::Hosts | Shape::TrustedHosts => {
                let sites = words(text).map(|host| host.parse::<Site>().map(|site| site.to_string()));
                Ok(sites.collect::<Result<Vec<_>, _>>()?.join(","))
            }
            Shape::Exemptions => {
                let built_in =
                    |word| deny_list::categories().any(|(name, mut hosts)| name == word || hosts.any(|h| h == word));
                if !words(&word).all(built_in) {
                    return Err(refuse("categories or hosts of the built-in list"));
                }
                Ok(words(&word).collect::<Vec<_>>().join(","))
            }
            Shape::Folders => {
                if !folders(text).into_iter().all(is_absolute) {
                    return Err(refuse("absolute paths, comma-separated"));
                }
                Ok(folders(text).join(","))
            }
        }
    }

    /// The value in force, given what is stored.
    pub fn value(&self, stored: &Stored, managed: bool) -> String {
        let Some(text) = stored.get(self.key) else { return self.default_value(managed).to_owned() };
        // Earlier versions stored a count with its fraction, and read it without.
        let count = text.parse::<f64>().ok().filter(|_| self.whole).map(|count| count.trunc().to_string());
        self.normalize(count.as_ref().unwrap_or(text)).unwrap_or_else(|_| match self.shape {
            Shape::Flag { strict } => strict.to_string(),
            Shape::Choice { strict, .. } | Shape::RaisedFlag { strictest: strict } => strict.to_owned(),
            Shape::Number { .. } => self.default.to_owned(),
            Shape::Hosts => EVERY_SITE.to_owned(),
            Shape::TrustedHosts | Shape::Exemptions | Shape::Folders => String::new(),
        })
    }

    /// Whether going from `old` to `new` gives agents nothing more. Both are normalized.
    pub fn tightens(&self, old: &str, new: &str) -> bool {
        let set = |text| items(text).collect::<BTreeSet<_>>();
        let number = |text: &str| text.parse::<f64>().ok();
        match self.shape {
            _ if old == new => true,
            Shape::Flag { strict } => new == strict.to_string(),
            Shape::RaisedFlag { strictest } => old == "false" || new == strictest,
            Shape::Choice { strict, .. } => new == strict,
            Shape::Number { .. } if self.more_is_stricter => number(new) > number(old),
            Shape::Number { .. } => number(new) < number(old),
            Shape::Hosts => set(new).is_superset(&set(old)),
            Shape::TrustedHosts | Shape::Exemptions => set(new).is_subset(&set(old)),
            Shape::Folders => BTreeSet::from_iter(folders(new)).is_subset(&BTreeSet::from_iter(folders(old))),
        }
    }
}

/// What an unreadable `deny` stands for.
pub(super) const EVERY_SITE: &str = "*";
