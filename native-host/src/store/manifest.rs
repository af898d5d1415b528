//! Profiles, with their settings, grants, approvals and tabs.

use std::collections::BTreeSet;

use anyhow::Result;
use protocol::approvals::Approvals;
use protocol::fleet::{ProfileView, Stops, TabEntry};
use protocol::settings::{Grant, Stored};
use rusqlite::params;

use super::database::Store;

#[derive(Default)]
pub struct StoredProfile {
    pub view: ProfileView,
    pub instance: Option<String>,
    pub edited_by_owner: BTreeSet<String>,
}

/// Unreadable ones stop every agent.
fn read_stops(json: &str) -> Stops {
    serde_json::from_str(json).unwrap_or(Stops { all: true, ..Stops::default() })
}

impl Store {
    pub(super) fn load_profiles(&self) -> Result<Vec<StoredProfile>> {
        let rows = self.rows("SELECT name, instance, is_default, stops, approvals FROM profiles", [], |row| {
            Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?))
        })?;
        let load = |(name, instance, is_default, stops, approvals): (String, Option<String>, bool, String, String)| {
            let settings = self.rows(
                "SELECT key, CAST(value AS TEXT), by_owner FROM settings WHERE profile = ?",
                [&name],
                |row| {
                    Ok((
                        row.get::<_, String>(0)?,
                        row.get(1).unwrap_or_else(|_| "%".to_owned()),
                        row.get::<_, bool>(2)?,
                    ))
                },
            )?;
            let grants = self.rows("SELECT client, site FROM grants WHERE profile = ?", [&name], |row| {
                Ok((row.get(0)?, row.get::<_, String>(1)?))
            })?;
            let tabs = self.rows("SELECT entry FROM tabs WHERE profile = ?", [&name], |row| row.get::<_, String>(0))?;
            let mut tabs: Vec<TabEntry> = tabs.iter().filter_map(|entry| serde_json::from_str(entry).ok()).collect();
            tabs.sort_by_key(|tab| tab.opened_ms);
            let edited_by_owner =
                settings.iter().filter(|(.., by_owner)| *by_owner).map(|(key, ..)| key.clone()).collect();
            let view = ProfileView {
                approvals: serde_json::from_str(&approvals).unwrap_or_default(),
                secrets: self.secrets(&name)?,
                name,
                managed: instance.is_none(),
                is_default,
                tabs,
                stops: read_stops(&stops),
                settings: settings.into_iter().map(|(key, value, _)| (key, value)).collect(),
                grants: grants
                    .into_iter()
                    .filter_map(|(client, site)| Some(Grant { client, site: site.parse().ok()? }))
                    .collect(),
                ..ProfileView::default()
            };
            Ok(StoredProfile { view, instance, edited_by_owner })
        };
        rows.into_iter().map(load).collect()
    }

    pub fn add_owner_profile(&self, name: &str, instance: &str) -> Result<()> {
        self.execute("INSERT INTO profiles (name, instance) VALUES (?, ?)", [name, instance]).map(drop)
    }

    /// Gives the settings that it has inherited.
    pub fn add_managed_profile(&self, name: &str, stops: &Stops) -> Result<Stored> {
        let transaction = self.db.unchecked_transaction()?;
        self.execute("INSERT INTO profiles (name, stops) VALUES (?, ?)", [name, &serde_json::to_string(stops)?])?;
        let inherited = self.inherit_settings(name)?;
        transaction.commit()?;
        Ok(inherited)
    }

    /// With `keep_owners_settings`, the next managed profile of that name inherits them.
    pub fn remove_profile(&self, name: &str, keep_owners_settings: bool) -> Result<()> {
        let transaction = self.db.unchecked_transaction()?;
        if keep_owners_settings {
            let sql = "INSERT OR REPLACE INTO kept_settings
                       SELECT ?, key, value FROM settings WHERE profile = ? AND by_owner";
            self.execute(sql, [&name.to_lowercase(), name])?;
        }
        self.execute("DELETE FROM profiles WHERE name = ?", [name])?;
        Ok(transaction.commit()?)
    }

    /// Gives the settings that it has inherited with its new name.
    pub fn rename_profile(&self, name: &str, to: &str, managed: bool) -> Result<Stored> {
        let transaction = self.db.unchecked_transaction()?;
        self.execute("UPDATE profiles SET name = ? WHERE name = ?", [to, name])?;
        let inherited = if managed { self.inherit_settings(to)? } else { Stored::new() };
        transaction.commit()?;
        Ok(inherited)
    }

    /// What the owner has set in the profile itself stands.
    fn inherit_settings(&self, name: &str) -> Result<Stored> {
        let sql = "SELECT key, CAST(value AS TEXT) FROM kept_settings
                   WHERE profile = ? AND key NOT IN (SELECT key FROM settings WHERE profile = ? AND by_owner)";
        let kept = self.rows(sql, [&name.to_lowercase(), name], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let kept = Stored::from_iter(kept);
        kept.iter().try_for_each(|(key, value)| self.save_setting(name, key, value, true))?;
        self.execute("DELETE FROM kept_settings WHERE profile = ?", [name.to_lowercase()])?;
        Ok(kept)
    }

    /// Format 1 had only each profile's own, which the first hub to open it joins.
    pub fn shared_stops(&self, profiles: &[StoredProfile]) -> Result<Stops> {
        if let Some(stops) = self.rows("SELECT stops FROM shared_stops", [], |row| row.get::<_, String>(0))?.pop() {
            return Ok(read_stops(&stops));
        }
        let mut stops = Stops::default();
        profiles.iter().for_each(|profile| stops.cover(&profile.view.stops));
        self.save_shared_stops(&stops).map(|()| stops)
    }

    pub fn save_shared_stops(&self, stops: &Stops) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO shared_stops VALUES (1, ?)", [serde_json::to_string(stops)?]).map(drop)
    }

    pub fn make_default(&self, name: &str) -> Result<()> {
        self.execute("UPDATE profiles SET is_default = (name = ?)", [name]).map(drop)
    }

    pub fn save_stops(&self, profile: &str, stops: &Stops) -> Result<()> {
        self.execute("UPDATE profiles SET stops = ? WHERE name = ?", [&serde_json::to_string(stops)?, profile])
            .map(drop)
    }

    pub fn save_approvals(&self, profile: &str, approvals: &Approvals) -> Result<()> {
        let json = serde_json::to_string(approvals)?;
        self.execute("UPDATE profiles SET approvals = ? WHERE name = ?", [&json, profile]).map(drop)
    }

    pub fn save_setting(&self, profile: &str, key: &str, value: &str, by_owner: bool) -> Result<()> {
        let sql = "INSERT INTO settings VALUES (?, ?, ?, ?)
                   ON CONFLICT DO UPDATE SET value = excluded.value, by_owner = max(by_owner, excluded.by_owner)";
        self.execute(sql, params![profile, key, value, by_owner]).map(drop)
    }

    /// Replaces the copy of what a profile of the owner's keeps itself.
    pub fn copy_settings(&self, profile: &str, settings: &Stored) -> Result<()> {
        let transaction = self.db.unchecked_transaction()?;
        self.execute("DELETE FROM settings WHERE profile = ?", [profile])?;
        settings.iter().try_for_each(|(key, value)| self.save_setting(profile, key, value, true))?;
        Ok(transaction.commit()?)
    }

    pub fn save_grants(&self, profile: &str, grants: &BTreeSet<Grant>) -> Result<()> {
        let transaction = self.db.unchecked_transaction()?;
        self.execute("DELETE FROM grants WHERE profile = ?", [profile])?;
        for grant in grants {
            self.execute("INSERT INTO grants VALUES (?, ?, ?)", [profile, &grant.client, &grant.site.to_string()])?;
        }
        Ok(transaction.commit()?)
    }

    pub fn save_tab(&self, profile: &str, tab: &TabEntry) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO tabs VALUES (?, ?, ?)",
            [&tab.name, profile, &serde_json::to_string(&tab.stored())?],
        )
        .map(drop)
    }

    pub fn replace_tabs<'a>(&self, profile: &str, mut tabs: impl Iterator<Item = &'a TabEntry>) -> Result<()> {
        let transaction = self.db.unchecked_transaction()?;
        self.execute("DELETE FROM tabs WHERE profile = ?", [profile])?;
        tabs.try_for_each(|tab| self.save_tab(profile, tab))?;
        Ok(transaction.commit()?)
    }

    pub fn remove_tab(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM tabs WHERE name = ?", [name])?;
        self.execute("DELETE FROM current_tabs WHERE tab = ?", [name]).map(drop)
    }

    pub fn current_tab(&self, agent: &str) -> Result<Option<String>> {
        Ok(self.rows("SELECT tab FROM current_tabs WHERE agent = ?", [agent], |row| row.get(0))?.pop())
    }

    pub fn set_current_tab(&self, agent: &str, tab: &str) -> Result<()> {
        let sql = "INSERT INTO current_tabs VALUES (?1, ?2) ON CONFLICT DO UPDATE SET tab = ?2 WHERE tab != ?2";
        self.execute(sql, [agent, tab]).map(drop)
    }
}

/// A setting of the profile that a new tab would most likely go to, as far as the database alone can tell.
pub fn setting_of_default_profile(db: &rusqlite::Connection, named: Option<&str>, key: &str) -> Option<String> {
    let sql = "SELECT value FROM settings WHERE key = ?2 AND profile = coalesce(?1, (
                   SELECT name FROM profiles WHERE is_default OR instance IS NOT NULL OR name = ?3
                   ORDER BY is_default DESC, instance IS NULL, name LIMIT 1))";
    db.query_row(sql, params![named, key, protocol::names::DEFAULT_PROFILE], |row| row.get(0)).ok()
}
