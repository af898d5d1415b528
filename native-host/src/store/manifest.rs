//! Profiles, with their settings, grants and tabs.

use std::collections::BTreeSet;

use anyhow::Result;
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

impl Store {
    pub(super) fn load_profiles(&self) -> Result<Vec<StoredProfile>> {
        let rows = self.rows("SELECT name, instance, is_default, stops FROM profiles", [], |row| {
            Ok((row.get::<_, String>(0)?, row.get::<_, Option<String>>(1)?, row.get(2)?, row.get::<_, String>(3)?))
        })?;
        let load = |(name, instance, is_default, stops): (String, Option<String>, bool, String)| {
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
                name,
                managed: instance.is_none(),
                is_default,
                tabs,
                stops: serde_json::from_str(&stops).unwrap_or(Stops { all: true, ..Stops::default() }),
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

    pub fn add_profile(&self, name: &str, instance: Option<&str>) -> Result<()> {
        self.execute("INSERT INTO profiles (name, instance) VALUES (?, ?)", params![name, instance]).map(drop)
    }

    pub fn remove_profile(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM profiles WHERE name = ?", [name]).map(drop)
    }

    pub fn rename_profile(&self, name: &str, to: &str) -> Result<()> {
        self.execute("UPDATE profiles SET name = ? WHERE name = ?", [to, name]).map(drop)
    }

    pub fn make_default(&self, name: &str) -> Result<()> {
        self.execute("UPDATE profiles SET is_default = (name = ?)", [name]).map(drop)
    }

    pub fn save_stops(&self, profile: &str, stops: &Stops) -> Result<()> {
        self.execute("UPDATE profiles SET stops = ? WHERE name = ?", [&serde_json::to_string(stops)?, profile])
            .map(drop)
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
