//! What is known of each secret, but for its value.

use anyhow::Result;
use protocol::secret::Secret;

use super::database::Store;

impl Store {
    /// One that is unreadable is of no use to any agent.
    pub fn secrets(&self, profile: &str) -> Result<Vec<Secret>> {
        let sql = "SELECT secret FROM secrets WHERE profile = ? ORDER BY name";
        let rows = self.rows(sql, [profile], |row| row.get::<_, String>(0))?;
        Ok(rows.iter().filter_map(|json| serde_json::from_str(json).ok()).collect())
    }

    pub fn locator_of_secret(&self, profile: &str, name: &str) -> Result<String> {
        let sql = "SELECT locator FROM secrets WHERE profile = ? AND name = ?";
        Ok(self.db.query_row(sql, [profile, name], |row| row.get(0))?)
    }

    pub fn add_secret(&self, profile: &str, secret: &Secret, locator: &str) -> Result<()> {
        let json = serde_json::to_string(secret)?;
        self.execute("INSERT INTO secrets VALUES (?, ?, ?, ?)", [profile, &secret.name, &json, locator]).map(drop)
    }

    pub fn edit_secret(&self, profile: &str, secret: &Secret) -> Result<()> {
        let json = serde_json::to_string(secret)?;
        self.execute("UPDATE secrets SET secret = ? WHERE profile = ? AND name = ?", [&json, profile, &secret.name])
            .map(drop)
    }

    pub fn remove_secret(&self, profile: &str, name: &str) -> Result<()> {
        self.execute("DELETE FROM secrets WHERE profile = ? AND name = ?", [profile, name]).map(drop)
    }
}
