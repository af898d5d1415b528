//! A profile's settings: stored as text, read into types, and strictest where the text is unreadable.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::catalog::parse_flag;
use crate::site::Site;
use crate::{deny_list, shorten};

/// The settings that differ from their defaults, as stored.
pub type Stored = BTreeMap<String, String>;

const MAX_VALUE_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Shape {
    Flag {
        strict: bool,
    },
    Choice {
        strict: &'static str,
        loose: &'static str,
    },
    /// Less is stricter.
    Number {
        min: u64,
        max: u64,
    },
    /// More is stricter.
    Hosts,
    /// Categories and hosts of the built-in deny list. Fewer is stricter.
    Exemptions,
    /// Fewer is stricter.
    Folders,
}

#[derive(Debug, Serialize)]
pub struct Setting {
    pub key: &'static str,
    #[serde(flatten)]
    pub shape: Shape,
    default: &'static str,
}

const fn setting(key: &'static str, shape: Shape, default: &'static str) -> Setting {
    Setting { key, shape, default }
}

pub const SETTINGS: &[Setting] = &[
    setting("enabled", Shape::Flag { strict: false }, "true"),
    setting("mode", Shape::Choice { strict: "ask", loose: "auto" }, "ask"),
    setting("read-only", Shape::Flag { strict: true }, "false"),
    setting("confirm", Shape::Flag { strict: true }, "false"),
    setting("deny", Shape::Hosts, ""),
    setting("deny-except", Shape::Exemptions, ""),
    setting("folders", Shape::Folders, ""),
    setting("eval", Shape::Flag { strict: false }, "false"),
    setting("surface", Shape::Choice { strict: "tools", loose: "code" }, "tools"),
    setting("lease-seconds", Shape::Number { min: 1, max: 86_400 }, "180"),
    setting("claim-seconds", Shape::Number { min: 1, max: 86_400 }, "60"),
    setting("rest-seconds", Shape::Number { min: 1, max: 86_400 }, "20"),
    setting("close-minutes", Shape::Number { min: 0, max: 10_080 }, "10"),
    setting("max-tabs", Shape::Number { min: 1, max: 200 }, "16"),
    setting("max-browsers", Shape::Number { min: 1, max: 64 }, "4"),
    setting("audit-days", Shape::Number { min: 1, max: 36_500 }, "90"),
];

pub fn find(key: &str) -> Result<&'static Setting, String> {
    let wanted = key.trim().to_lowercase().replace('_', "-");
    SETTINGS.iter().find(|setting| setting.key == wanted).ok_or_else(|| {
        let known = SETTINGS.iter().map(|setting| setting.key).collect::<Vec<_>>().join(", ");
        format!("there is no setting {:?}. The settings are {known}", shorten(key, 40))
    })
}

fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', '\n']).map(str::trim).filter(|item| !item.is_empty())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c == ',' || c == ';' || c.is_whitespace()).filter(|word| !word.is_empty())
}

impl Setting {
    pub fn default_value(&self, managed: bool) -> &'static str {
        if managed && self.key == "mode" { "auto" } else { self.default }
    }

    /// The value in the one spelling that is stored.
    pub fn normalize(&self, text: &str) -> Result<String, String> {
        let refuse = |wanted: &str| format!("`{}` takes {wanted}, not {:?}", self.key, shorten(text, 60));
        let list = |items: Result<Vec<String>, String>| items.map(|items| items.join(","));
        if text.len() > MAX_VALUE_BYTES {
            return Err(refuse("at most 64 KiB"));
        }
        let word = text.trim().to_lowercase();
        match self.shape {
            Shape::Flag { .. } => parse_flag(text).map(|flag| flag.to_string()).ok_or_else(|| refuse("true or false")),
            Shape::Choice { strict, loose } if word == strict || word == loose => Ok(word),
            Shape::Choice { strict, loose } => Err(refuse(&format!("{strict} or {loose}"))),
            Shape::Number { min, max } => {
                let number = word.parse::<f64>().ok().filter(|n| *n > 0.0 && (min as f64..=max as f64).contains(n));
                number.map(|n| n.to_string()).ok_or_else(|| refuse(&format!("a positive number from {min} to {max}")))
            }
            Shape::Hosts => list(words(text).map(|host| host.parse::<Site>().map(|site| site.to_string())).collect()),
            Shape::Exemptions => {
                let built_in =
                    |word| deny_list::categories().any(|(name, mut hosts)| name == word || hosts.any(|h| h == word));
                let checked = words(&word).map(|word| built_in(word).then(|| word.to_owned()));
                list(checked.collect::<Option<_>>().ok_or_else(|| refuse("categories or hosts of the built-in list")))
            }
            Shape::Folders => {
                let absolute = |path: &str| path.starts_with(['/', '\\', '~']) || path.get(1..2) == Some(":");
                let checked = items(text).map(|path| absolute(path).then(|| path.to_owned()));
                list(checked.collect::<Option<_>>().ok_or_else(|| refuse("absolute paths, comma-separated")))
            }
        }
    }

    /// The value in force, given what is stored.
    pub fn value(&self, stored: &Stored, managed: bool) -> String {
        let Some(text) = stored.get(self.key) else { return self.default_value(managed).to_owned() };
        self.normalize(text).unwrap_or_else(|_| match self.shape {
            Shape::Flag { strict } => strict.to_string(),
            Shape::Choice { strict, .. } => strict.to_owned(),
            Shape::Number { .. } => self.default.to_owned(),
            Shape::Hosts => EVERY_SITE.to_owned(),
            Shape::Exemptions | Shape::Folders => String::new(),
        })
    }

    /// Whether going from `old` to `new` gives agents nothing more. Both are normalized.
    pub fn tightens(&self, old: &str, new: &str) -> bool {
        let set = |text| items(text).collect::<BTreeSet<_>>();
        let number = |text: &str| text.parse::<f64>().ok();
        match self.shape {
            _ if old == new => true,
            Shape::Flag { strict } => new == strict.to_string(),
            Shape::Choice { strict, .. } => new == strict,
            Shape::Number { .. } if self.key == "audit-days" => number(new) > number(old),
            Shape::Number { .. } => number(new) < number(old),
            Shape::Hosts => set(new).is_superset(&set(old)),
            Shape::Exemptions | Shape::Folders => set(new).is_subset(&set(old)),
        }
    }
}

/// What an unreadable `deny` stands for.
const EVERY_SITE: &str = "*";

/// An Always allow.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Grant {
    pub client: String,
    pub site: Site,
}

/// Everything stored that decides what agents may do in one profile.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Policy {
    pub settings: Stored,
    pub grants: BTreeSet<Grant>,
    /// For a managed profile: the settings of the owner's profiles, whose switch and deny list bind it too.
    pub binding: Vec<Stored>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub enabled: bool,
    pub ask: bool,
    pub read_only: bool,
    pub confirm: bool,
    pub denied: BTreeSet<Site>,
    pub deny_all: bool,
    pub folders: Vec<String>,
    pub eval: bool,
    pub code_surface: bool,
    pub lease_ms: u64,
    pub claim_ms: u64,
    pub rest_ms: u64,
    pub close_ms: u64,
    pub max_tabs: usize,
    pub max_browsers: usize,
    pub audit_ms: u64,
}

impl Settings {
    pub fn of(policy: &Policy, managed: bool) -> Self {
        let read = |stored, key| find(key).map(|setting| setting.value(stored, managed)).unwrap_or_default();
        let own = |key| read(&policy.settings, key);
        let scaled = |key, unit: f64| (own(key).parse::<f64>().unwrap_or(1.0) * unit) as u64;
        let all = || std::iter::once(&policy.settings).chain(&policy.binding);
        let mut denied = BTreeSet::new();
        for stored in all() {
            let except = read(stored, "deny-except");
            let kept = |name: &str| !items(&except).any(|item| item == name);
            let built_in = deny_list::categories().filter(|(name, _)| kept(name)).flat_map(|(_, hosts)| hosts);
            denied.extend(built_in.filter(|host| kept(host)).map(|host| Site { host: host.into(), port: None }));
            denied.extend(items(&read(stored, "deny")).filter_map(|host| host.parse().ok()));
        }
        Self {
            enabled: all().all(|stored| read(stored, "enabled") == "true"),
            ask: own("mode") == "ask",
            read_only: own("read-only") == "true",
            confirm: own("confirm") == "true",
            denied,
            deny_all: all().any(|stored| read(stored, "deny") == EVERY_SITE),
            folders: items(&own("folders")).map(str::to_owned).collect(),
            eval: own("eval") == "true",
            code_surface: own("surface") == "code",
            lease_ms: scaled("lease-seconds", 1e3),
            claim_ms: scaled("claim-seconds", 1e3),
            rest_ms: scaled("rest-seconds", 1e3),
            close_ms: scaled("close-minutes", 60e3),
            max_tabs: scaled("max-tabs", 1.0) as usize,
            max_browsers: scaled("max-browsers", 1.0) as usize,
            audit_ms: scaled("audit-days", 86_400e3),
        }
    }

    pub fn denies(&self, site: &Site) -> bool {
        self.deny_all || self.denied.iter().any(|rule| rule.covers(site))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(pairs: &[(&str, &str)]) -> Stored {
        pairs.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect()
    }

    fn read(pairs: &[(&str, &str)]) -> Settings {
        Settings::of(&Policy { settings: stored(pairs), ..Policy::default() }, true)
    }

    #[test]
    fn an_unreadable_setting_takes_its_strictest_value() {
        let keys = ["enabled", "mode", "read-only", "confirm", "deny", "folders", "eval", "surface"];
        let settings = read(&keys.map(|key| (key, "%%")));
        assert!(!settings.enabled && !settings.eval && !settings.code_surface && settings.folders.is_empty());
        assert!(settings.ask && settings.read_only && settings.confirm);
        assert!(settings.denies(&"example.com".parse().unwrap()));
    }

    #[test]
    fn the_built_in_list_can_be_edited() {
        let denies = |except, host: &str| read(&[("deny-except", except)]).denies(&host.parse().unwrap());
        assert!(denies("", "secure.chase.com"));
        assert!(!denies("banks", "chase.com") && denies("banks", "kraken.com"));
        assert!(!denies("chase.com", "chase.com") && denies("chase.com", "citi.com"));
    }

    #[test]
    fn the_owners_switch_and_list_bind_a_managed_profile() {
        let binding = vec![stored(&[("enabled", "false"), ("deny", "a.test"), ("read-only", "true")])];
        let settings = Settings::of(&Policy { binding, ..Policy::default() }, true);
        assert!(!settings.enabled && settings.denies(&"a.test".parse().unwrap()) && !settings.read_only);
    }

    #[test]
    fn tightening() {
        let tightens = |key, old, new| find(key).unwrap().tightens(old, new);
        assert!(tightens("mode", "auto", "ask") && !tightens("mode", "ask", "auto"));
        assert!(tightens("deny", "a.test", "b.test,a.test") && !tightens("deny", "a.test", "b.test"));
        assert!(tightens("max-tabs", "16", "4") && !tightens("audit-days", "90", "1"));
    }
}
