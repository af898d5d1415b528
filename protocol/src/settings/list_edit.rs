//! One change to a setting that is a list. It is made where the setting is kept, so two editors never undo each other.

use serde::{Deserialize, Serialize};

use super::setting::{Setting, Shape, folders, items};
use crate::shorten;
use crate::site::Site;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum ListEdit {
    /// A line as the owner typed or pasted it.
    Add(String),
    Remove(String),
}

impl ListEdit {
    /// Gives the setting's new value.
    pub fn apply(&self, setting: &Setting, old: &str) -> Result<String, String> {
        let mut entries: Vec<String> = match setting.shape {
            Shape::Hosts | Shape::TrustedHosts | Shape::Exemptions => items(old).map(str::to_owned).collect(),
            Shape::Folders => folders(old).into_iter().map(str::to_owned).collect(),
            _ => return Err(format!("`{}` is not a list", setting.key)),
        };
        match self {
            Self::Remove(entry) => entries.retain(|other| other != entry),
            Self::Add(line) => {
                let added = match setting.shape {
                    Shape::Hosts => sites_in(line)?,
                    Shape::TrustedHosts => setting.normalize(line).and_then(|_| sites_in(line))?,
                    _ => vec![setting.normalize(line.trim().trim_matches('"'))?],
                };
                entries.retain(|entry| !added.contains(entry));
                entries.extend(added);
            }
        }
        setting.normalize(&entries.join(","))
    }
}

fn sites_in(line: &str) -> Result<Vec<String>, String> {
    let refusal = || format!("{:?} is not a host or an address, such as example.com", shorten(line.trim(), 80));
    let mut sites = Vec::new();
    for word in line.split_whitespace() {
        let mut is_in_path = false;
        for piece in word.split([',', ';']).map(|piece| piece.trim_matches(['"', '\'', '<', '>'])) {
            // A path may have commas too.
            if piece.is_empty() || (is_in_path && !piece.contains("://") && !is_domain(piece)) {
                continue;
            }
            let site: Site = piece.parse().map_err(|_| refusal())?;
            // A bare word is far more often a site's name than a host on the local network.
            if !piece.contains(['.', ':']) && site.host != "localhost" {
                return Err(refusal());
            }
            is_in_path = piece.replace("://", "").contains(['/', '?', '#']);
            sites.push(site.to_string());
        }
    }
    if sites.is_empty() { Err(refusal()) } else { Ok(sites) }
}

fn is_domain(text: &str) -> bool {
    let host = text.split('/').next().unwrap_or_default();
    host.parse::<Site>().is_ok()
        && host.rsplit_once('.').is_some_and(|(_, end)| end.len() > 1 && end.chars().all(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::super::{DENY, DENY_EXCEPT, FOLDERS, MAX_TABS};
    use super::ListEdit::*;

    #[test]
    fn a_line_gives_its_hosts_or_is_refused_whole() {
        for (line, expected) in [
            (" WWW.Bank.test ", Some("a.test,bank.test")),
            ("https://maps.test/@40.7,-74.0,15z/data=!3m1", Some("a.test,maps.test")),
            ("b.test, c.test;https://d.test/x,e.test", Some("a.test,b.test,c.test,d.test,e.test")),
            ("\"a.test\", localhost:3000 http://intranet", Some("a.test,intranet,localhost:3000")),
            ("My Bank", None),
            ("b.test mybank", None),
            (" ", None),
        ] {
            let hosts = Add(line.into()).apply(&DENY, "a.test").ok().map(|value| {
                let mut hosts: Vec<_> = value.split(',').collect();
                hosts.sort_unstable();
                hosts.join(",")
            });
            assert_eq!(hosts.as_deref(), expected, "{line}");
        }
    }

    #[test]
    fn other_lists() {
        assert_eq!(Add("/b/Smith, John".into()).apply(&FOLDERS, "/a"), Ok("/a,/b/Smith, John".into()));
        assert_eq!(Remove("/b/Smith, John".into()).apply(&FOLDERS, "/a,/b/Smith, John"), Ok("/a".into()));
        assert_eq!(Remove("banks".into()).apply(&DENY_EXCEPT, "banks,health"), Ok("health".into()));
        assert!(Add("1".into()).apply(&MAX_TABS, "2").is_err());
    }
}
