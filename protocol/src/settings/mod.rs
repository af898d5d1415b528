//! A profile's settings: stored as text, read into types, and strictest where the text is unreadable.

mod list_edit;
mod setting;

use std::collections::BTreeSet;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use self::list_edit::ListEdit;
use self::setting::{EVERY_SITE, folders, items};
pub use self::setting::{Setting, Shape, Stored};
use crate::site::Site;
use crate::{deny_list, shorten};

/// Makes a constant for each setting, the list [`SETTINGS`], and the struct [`Settings`].
/// A row is `CONSTANT = its key, kind and default => field: Type = the method of Source that reads it;`.
macro_rules! settings {
    ($($constant:ident = $setting:expr $(=> $field:ident: $type:ty = $read:ident)*;)+) => {
        $(pub const $constant: Setting = $setting;)+

        pub const SETTINGS: &[Setting] = &[$($constant),+];

        #[derive(Clone, Debug, PartialEq)]
        pub struct Settings {
            $($(pub $field: $type,)*)+
        }

        impl Settings {
            pub fn of(policy: &Policy, managed: bool) -> Self {
                let source = Source { policy, managed };
                Self { $($($field: source.$read(&$constant),)*)+ }
            }
        }
    };
}

settings! {
    ENABLED = Setting::new("enabled", Shape::Flag { strict: false }, "true")
        => enabled: bool = flag_in_all;
    MODE = Setting::new("mode", Shape::Choice { strict: "ask", loose: "auto" }, "ask").managed_default("auto")
        => mode: Mode = choice;
    READ_ONLY = Setting::new("read-only", Shape::Flag { strict: true }, "false")
        => read_only: bool = flag;
    CONFIRM = Setting::new("confirm", Shape::RaisedFlag { strictest: "writes" }, "false")
        => confirm: bool = flag
        => confirm_writes: bool = is_raised;
    DENY = Setting::new("deny", Shape::Hosts, "")
        => denied: BTreeSet<Site> = denied_sites
        => deny_all: bool = denies_every_site;
    DENY_EXCEPT = Setting::new("deny-except", Shape::Exemptions, "");
    FOLDERS = Setting::new("folders", Shape::Folders, "")
        => folders: Vec<String> = folders;
    EVAL = Setting::new("eval", Shape::Flag { strict: false }, "false")
        => eval: bool = flag;
    INSECURE_HOSTS = Setting::new("insecure-hosts", Shape::TrustedHosts, "")
        => insecure_hosts: Vec<Site> = sites_if_managed;
    CLIPBOARD = Setting::new("clipboard", Shape::Choice { strict: "private", loose: "shared" }, "private")
        => clipboard: Clipboard = choice;
    SURFACE = Setting::new("surface", Shape::Choice { strict: "tools", loose: "code" }, "tools")
        => surface: Surface = choice;
    LEASE_SECONDS = Setting::new("lease-seconds", Shape::Number { min: 1, max: 86_400 }, "180")
        => lease_ms: u64 = seconds;
    CLAIM_SECONDS = Setting::new("claim-seconds", Shape::Number { min: 1, max: 86_400 }, "60")
        => claim_ms: u64 = seconds;
    REST_SECONDS = Setting::new("rest-seconds", Shape::Number { min: 1, max: 86_400 }, "20")
        => rest_ms: u64 = seconds;
    CLOSE_MINUTES = Setting::new("close-minutes", Shape::Number { min: 0, max: 10_080 }, "10")
        => close_ms: u64 = minutes;
    MAX_TABS = Setting::new("max-tabs", Shape::Number { min: 1, max: 200 }, "16").whole()
        => max_tabs: usize = count;
    MAX_BROWSERS = Setting::new("max-browsers", Shape::Number { min: 1, max: 64 }, "4").whole()
        => max_browsers: usize = count;
    AUDIT_DAYS = Setting::new("audit-days", Shape::Number { min: 1, max: 36_500 }, "90").more_is_stricter()
        => audit_ms: u64 = days;
}

/// The settings of the owner's profiles that bind the managed ones too.
pub const BINDING: &[Setting] = &[ENABLED, DENY, DENY_EXCEPT];

/// Whether the owner is asked before an agent's first visit to a site.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Mode {
    #[default]
    Ask,
    Auto,
}

/// Where agents copy to and paste from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Clipboard {
    /// Each has one of its own.
    #[default]
    Private,
    /// The system's.
    Shared,
}

/// What a model is offered: the page's verbs as tools, or `code` in their place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Surface {
    #[default]
    Tools,
    Code,
}

impl Settings {
    pub fn denies(&self, site: &Site) -> bool {
        self.deny_all || self.denied.iter().any(|rule| rule.covers(site))
    }

    /// Unlike a denial, a rule here is for its own host alone, and not for those under it.
    pub fn accepts_certificate_of(&self, site: &Site) -> bool {
        self.insecure_hosts.iter().any(|rule| rule.host == site.host && rule.covers(site))
    }
}

/// The setting that a person or a message names.
pub fn find(key: &str) -> Result<&'static Setting, String> {
    let wanted = key.trim().to_lowercase().replace('_', "-");
    SETTINGS.iter().find(|setting| setting.key == wanted).ok_or_else(|| {
        let known = SETTINGS.iter().map(|setting| setting.key).collect::<Vec<_>>().join(", ");
        format!("there is no setting {:?}. The settings are {known}", shorten(key, 40))
    })
}

/// An Always allow.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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

/// Reads the fields of [`Settings`] from a policy.
struct Source<'a> {
    policy: &'a Policy,
    managed: bool,
}

impl Source<'_> {
    fn text(&self, setting: &Setting) -> String {
        setting.value(&self.policy.settings, self.managed)
    }

    /// The profile's own settings, and those that bind it.
    fn all(&self) -> impl Iterator<Item = &Stored> {
        std::iter::once(&self.policy.settings).chain(&self.policy.binding)
    }

    fn flag(&self, setting: &Setting) -> bool {
        self.text(setting) != "false"
    }

    fn is_raised(&self, setting: &Setting) -> bool {
        matches!(setting.shape, Shape::RaisedFlag { strictest } if self.text(setting) == strictest)
    }

    fn flag_in_all(&self, setting: &Setting) -> bool {
        self.all().all(|stored| setting.value(stored, self.managed) == "true")
    }

    fn choice<T: FromStr + Default>(&self, setting: &Setting) -> T {
        self.text(setting).parse().unwrap_or_default()
    }

    fn folders(&self, setting: &Setting) -> Vec<String> {
        folders(&self.text(setting)).into_iter().map(str::to_owned).collect()
    }

    fn sites_if_managed(&self, setting: &Setting) -> Vec<Site> {
        items(&self.text(setting)).filter(|_| self.managed).filter_map(|host| host.parse().ok()).collect()
    }

    fn number(&self, setting: &Setting) -> f64 {
        self.text(setting).parse().unwrap_or(1.0)
    }

    fn count(&self, setting: &Setting) -> usize {
        self.number(setting) as usize
    }

    fn seconds(&self, setting: &Setting) -> u64 {
        (self.number(setting) * 1e3) as u64
    }

    fn minutes(&self, setting: &Setting) -> u64 {
        (self.number(setting) * 60e3) as u64
    }

    fn days(&self, setting: &Setting) -> u64 {
        (self.number(setting) * 86_400e3) as u64
    }

    fn denied_sites(&self, setting: &Setting) -> BTreeSet<Site> {
        let mut denied = BTreeSet::new();
        for stored in self.all() {
            let except = DENY_EXCEPT.value(stored, self.managed);
            let kept = |name: &str| !items(&except).any(|item| item == name);
            let built_in = deny_list::categories().filter(|(name, _)| kept(name)).flat_map(|(_, hosts)| hosts);
            denied.extend(built_in.filter(|host| kept(host)).map(|host| Site { host: host.into(), port: None }));
            denied.extend(items(&setting.value(stored, self.managed)).filter_map(|host| host.parse().ok()));
        }
        denied
    }

    fn denies_every_site(&self, setting: &Setting) -> bool {
        self.all().any(|stored| setting.value(stored, self.managed) == EVERY_SITE)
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
        assert!(
            !settings.enabled && !settings.eval && settings.surface == Surface::Tools && settings.folders.is_empty()
        );
        assert!(settings.mode == Mode::Ask && settings.read_only && settings.confirm && settings.confirm_writes);
        assert!(settings.denies(&"example.com".parse().unwrap()));
    }

    #[test]
    fn a_count_is_whole_but_a_stored_fraction_keeps_its_meaning() {
        assert!(MAX_TABS.normalize("1.5").unwrap_err().contains("a whole number"));
        assert_eq!([MAX_TABS.normalize("2.0"), REST_SECONDS.normalize("1.5")], [Ok("2".into()), Ok("1.5".into())]);
        assert_eq!(read(&[("max-tabs", "1.5")]).max_tabs, 1);
    }

    #[test]
    fn a_folder_may_have_a_comma() {
        let stored = FOLDERS.normalize("/a/Smith, John, ~/b,,\nC:\\c,d,").unwrap();
        assert_eq!(read(&[("folders", &stored)]).folders, ["/a/Smith, John", "~/b", "C:\\c,d"]);
        assert!(FOLDERS.normalize("/a\nb").is_err());
        assert!(!FOLDERS.tightens("/a,b", "/a") && FOLDERS.tightens("/a,b,/c", "/a,b"));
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
    fn every_setting_changes_a_field() {
        for setting in SETTINGS {
            let (one, other) = match setting.shape {
                Shape::Flag { .. } => ("true", "false"),
                Shape::RaisedFlag { strictest } => (strictest, "true"),
                Shape::Choice { strict, loose } => (strict, loose),
                Shape::Number { .. } => ("2", "3"),
                Shape::Hosts | Shape::TrustedHosts => ("a.test", ""),
                Shape::Exemptions => ("banks", ""),
                Shape::Folders => ("/a", ""),
            };
            assert_ne!(read(&[(setting.key, one)]), read(&[(setting.key, other)]), "{}", setting.key);
        }
    }

    #[test]
    fn only_a_managed_profile_starts_without_asking() {
        assert_eq!(
            [false, true].map(|managed| Settings::of(&Policy::default(), managed).mode),
            [Mode::Ask, Mode::Auto]
        );
    }

    #[test]
    fn tightening() {
        let tightens = |key, old, new| find(key).unwrap().tightens(old, new);
        assert!(tightens("mode", "auto", "ask") && !tightens("mode", "ask", "auto"));
        assert!(tightens("confirm", "false", "true") && tightens("confirm", "true", "writes"));
        assert!(!tightens("confirm", "writes", "true") && !tightens("confirm", "true", "false"));
        assert!(tightens("deny", "a.test", "b.test,a.test") && !tightens("deny", "a.test", "b.test"));
        assert!(tightens("max-tabs", "16", "4") && !tightens("audit-days", "90", "1"));
    }
}
