//! What a profile keeps in Chrome's storage, and under which keys.
//!
//! `storage.session` has everything, and serves a restarted worker. It is in memory only. `storage.local` has what
//! must outlast the browser in a profile of the owner's; for a managed profile the hub's database has that.

use std::collections::BTreeMap;

use protocol::approvals::Approvals;
use protocol::audit::Record;
use protocol::fleet::{Stops, TabEntry};
use protocol::settings::{Policy, SETTINGS, Stored};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::chrome::Chrome;
use crate::chrome::worker::{StorageArea, Store};
use crate::rules::consent::Consent;
use crate::rules::lesson::Lesson;
use crate::rules::redaction::Redactor;
use crate::rules::tab_ownership::TabOwnership;
use crate::tab::facts::Facts;

// An update reads what the release before it stored, so no key may change.
const TAB: &str = "tab:";
const PROFILE: &str = "desk";
const OUTBOX: &str = "outbox";
const STOPS: &str = "stops";
const SETTINGS_KEY: &str = "settings";
const GRANTS: &str = "grants";
const APPROVALS: &str = "approvals";
const DELIVERED: &str = "delivered";
// An update carries the session over on disk, and leaves behind the keys that start with `secret:`.
const SECRETS: &str = "secret:typed";
const LESSON: &str = "secret:lesson";
const REAL_URL: &str = "secret:url:";

/// All of a profile's state that is not a tab's.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredProfile {
    /// The hub has welcomed it in this run of the browser, so it knows whether it is managed.
    pub adopted: bool,
    pub managed: bool,
    pub stops: Stops,
    pub processes: BTreeMap<String, String>,
    pub consent: Consent,
    pub policy: Policy,
    pub approvals: Approvals,
}

/// What a profile of the owner's has that binds other profiles too.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SharedRules {
    pub settings: Stored,
    pub stops: Stops,
}

pub struct StoredTab {
    pub name: String,
    pub facts: Facts,
    pub ownership: TabOwnership,
}

impl StoredTab {
    pub fn saved(entry: &TabEntry) -> Self {
        Self { name: entry.name.clone(), facts: Facts::saved(entry), ownership: TabOwnership::saved(entry) }
    }
}

#[derive(Default)]
pub struct Loaded {
    pub profile: StoredProfile,
    pub tabs: Vec<StoredTab>,
    pub redactor: Redactor,
    pub lesson: Option<Lesson>,
    pub outbox: Vec<Record>,
    /// As the hub last confirmed them.
    pub delivered: SharedRules,
    /// The keys whose values could not be read.
    pub unreadable: Vec<String>,
}

pub fn load(session: &Map<String, Value>, local: &Map<String, Value>) -> Loaded {
    let mut loaded = Loaded::default();
    loaded.outbox = loaded.read(local, OUTBOX).unwrap_or_default();
    loaded.delivered = loaded.read(local, DELIVERED).unwrap_or_default();
    loaded.redactor = loaded.read(session, SECRETS).unwrap_or_default();
    loaded.lesson = loaded.read(session, LESSON).flatten();
    match loaded.read(session, PROFILE) {
        Some(profile) => loaded.profile = profile,
        // The browser has just started.
        None => {
            loaded.profile.stops = loaded.read(local, STOPS).unwrap_or_default();
            loaded.profile.approvals = loaded.read(local, APPROVALS).unwrap_or_default();
            for name in tab_names(local) {
                let entry = loaded.read(local, &format!("{TAB}{name}"));
                loaded.tabs.extend(entry.as_ref().map(StoredTab::saved));
            }
        }
    }
    for name in tab_names(session) {
        if let Some((facts, ownership)) = loaded.read::<(Facts, _)>(session, &format!("{TAB}{name}")) {
            let facts = facts.restored(loaded.read(session, &format!("{REAL_URL}{name}")));
            loaded.tabs.push(StoredTab { name: name.to_owned(), facts, ownership });
        }
    }
    if !loaded.profile.managed {
        let grants = loaded.read(local, GRANTS).unwrap_or_default();
        loaded.profile.policy = Policy { settings: owners_settings(local), grants, binding: Vec::new() };
    }
    loaded
}

impl Loaded {
    fn read<T: DeserializeOwned>(&mut self, area: &Map<String, Value>, key: &str) -> Option<T> {
        let value = serde_json::from_value(area.get(key)?.clone());
        if value.is_err() {
            self.unreadable.push(key.to_owned());
        }
        value.ok()
    }
}

fn tab_names(area: &Map<String, Value>) -> impl Iterator<Item = &str> {
    area.keys().filter_map(|key| key.strip_prefix(TAB))
}

/// A stored value that isn't text is kept as something unreadable, which then takes its strictest meaning.
fn owners_settings(local: &Map<String, Value>) -> BTreeMap<String, String> {
    let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match local.get(SETTINGS_KEY) {
        None => BTreeMap::new(),
        Some(Value::Object(values)) => values.iter().map(|(key, value)| (key.clone(), as_text(value))).collect(),
        Some(other) => SETTINGS.iter().map(|setting| (setting.key.into(), format!("%{other}"))).collect(),
    }
}

pub fn save_outbox(chrome: &Chrome, records: &[Record]) {
    save(chrome, StorageArea::Local, OUTBOX, json!(records));
}

pub fn save_delivered(chrome: &Chrome, rules: &SharedRules) {
    save(chrome, StorageArea::Local, DELIVERED, json!(rules));
}

pub fn save_lesson(chrome: &Chrome, lesson: Option<&Lesson>) {
    save(chrome, StorageArea::Session, LESSON, json!(lesson));
}

fn save(chrome: &Chrome, area: StorageArea, key: &str, value: Value) {
    chrome.fire(Store { area, values: BTreeMap::from([(key.to_owned(), value)]), removed: Vec::new() });
}

/// Changes that go to storage together.
#[derive(Default)]
pub struct Writes {
    session: BTreeMap<String, Value>,
    local: BTreeMap<String, Value>,
    removed: Vec<String>,
}

impl Writes {
    pub fn put_tab(&mut self, name: &str, facts: &Facts, ownership: &TabOwnership, redactor: &Redactor) {
        self.session.insert(format!("{TAB}{name}"), json!([facts, ownership]));
        self.session.insert(format!("{REAL_URL}{name}"), json!(redactor.masks_of_stored().redact(facts.real_url())));
    }

    pub fn put_saved_tab(&mut self, entry: &TabEntry) {
        self.local.insert(format!("{TAB}{}", entry.name), json!(entry));
    }

    pub fn remove_tab(&mut self, name: &str) {
        self.removed.extend([format!("{TAB}{name}"), format!("{REAL_URL}{name}")]);
    }

    pub fn put_profile(&mut self, profile: &StoredProfile) {
        self.session.insert(PROFILE.into(), json!(profile));
    }

    pub fn put_secrets(&mut self, redactor: &Redactor) {
        self.session.insert(SECRETS.into(), json!(redactor));
    }

    pub fn put_stops(&mut self, stops: &Stops) {
        self.local.insert(STOPS.into(), json!(stops));
    }

    pub fn put_approvals(&mut self, approvals: &Approvals) {
        self.local.insert(APPROVALS.into(), json!(approvals));
    }

    pub fn put_policy(&mut self, policy: &Policy) {
        self.local.insert(SETTINGS_KEY.into(), json!(policy.settings));
        self.local.insert(GRANTS.into(), json!(policy.grants));
    }

    pub fn send(self, chrome: &Chrome, managed: bool) {
        let send = |area, values: BTreeMap<_, _>| {
            if !values.is_empty() || !self.removed.is_empty() {
                chrome.fire(Store { area, values, removed: self.removed.clone() });
            }
        };
        send(StorageArea::Session, self.session);
        if !managed {
            send(StorageArea::Local, self.local);
        }
    }
}

#[cfg(test)]
mod tests {
    use protocol::secret::SecretValue;
    use protocol::settings::Settings;

    use super::*;
    use crate::rules::redaction::Unredacted;

    #[test]
    fn a_secret_outlasts_the_worker_and_is_only_under_keys_that_never_reach_the_disk() {
        let mut redactor = Redactor::default();
        redactor.remember("hunter2-hunter2", "t");
        let real = Unredacted::new("https://a.test/?pw=hunter2-hunter2");
        let facts = Facts::opening("ann", redactor.masks_for(&[]).redact(&real), real.clone(), 0);
        let mut writes = Writes::default();
        writes.put_secrets(&redactor);
        writes.put_tab("t", &facts, &TabOwnership::default(), &redactor);
        writes.put_saved_tab(&facts.entry("t", &TabOwnership::default()));
        for (key, value) in writes.session.iter().chain(&writes.local) {
            assert_eq!(value.to_string().contains("hunter2"), key.starts_with("secret:"), "{key}");
        }

        let loaded = load(&writes.session.into_iter().collect(), &Map::new());
        assert_eq!(loaded.redactor.masks_for(&[]).redact(&real), "https://a.test/?pw=***");
        assert!(*loaded.tabs[0].facts.real_url() == real);
    }

    #[test]
    fn a_stored_secret_is_under_no_key() {
        let mut redactor = Redactor::default();
        redactor.remember_stored(&Default::default(), &SecretValue("hunter2-hunter2".into()));
        let facts = Facts::opening("ann", String::new(), Unredacted::new("https://a.test/?pw=hunter2-hunter2"), 0);
        let mut writes = Writes::default();
        writes.put_secrets(&redactor);
        writes.put_tab("t", &facts, &TabOwnership::default(), &redactor);
        assert!(!json!(writes.session).to_string().contains("hunter2"));
    }

    #[test]
    fn what_cannot_be_read_is_named_and_loosens_nothing() {
        let local = json!({"settings": 7, "grants": "all", "tab:t": []});
        let loaded = load(&Map::new(), local.as_object().unwrap());
        assert!(!Settings::of(&loaded.profile.policy, false).enabled && loaded.profile.policy.grants.is_empty());
        assert!(loaded.unreadable.contains(&"grants".to_owned()));
    }
}
