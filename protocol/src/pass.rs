//! A pass: the sites and secrets that one job needs, approved once, to which its agent is then confined.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::caller::Caller;
use crate::site::Site;
use crate::{names, shorten};

const DEFAULT_MINUTES: f64 = 60.0;
const MAX_MINUTES: f64 = 1440.0;
pub const MAX_ITEMS: usize = 50;

/// The arguments of `pass`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WantedPass {
    /// The job, for the owner
    pub reason: Option<String>,
    /// Sites only to read
    pub read: Vec<String>,
    /// Sites to click and type on
    pub act: Vec<String>,
    /// Stored secrets to use
    pub secrets: Vec<String>,
    /// Default 60
    pub minutes: Option<f64>,
    /// The job is done
    pub end: bool,
    pub profile: Option<String>,
}

impl WantedPass {
    pub fn terms(&self) -> Result<Terms, String> {
        let sites = |texts| names::listed(texts).into_iter().map(site_in).collect::<Result<_, _>>();
        let secrets: BTreeSet<_> = names::listed(&self.secrets).into_iter().map(str::to_owned).collect();
        secrets.iter().try_for_each(|name| names::check("secret", name))?;
        Ok(Terms::default().with(&Terms { read: sites(&self.read)?, act: sites(&self.act)?, secrets }))
    }

    pub fn duration_ms(&self) -> u64 {
        (self.minutes.unwrap_or(DEFAULT_MINUTES) * 60e3) as u64
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        self.profile.iter().try_for_each(|name| names::check("profile", name))?;
        let count = self.terms()?.count();
        let has_reason = self.reason.as_ref().is_some_and(|reason| !reason.trim().is_empty());
        let is_request = count > 0 || self.minutes.is_some();
        if self.end && is_request {
            Err("give `end` alone".into())
        } else if is_request && !has_reason {
            Err("`reason` should tell the owner what the job is".into())
        } else if has_reason && !is_request && !self.end {
            Err("name the sites that the job needs, in `read` or `act`".into())
        } else if count > MAX_ITEMS {
            Err(format!("a pass has up to {MAX_ITEMS} sites and secrets"))
        } else if self.minutes.is_some_and(|minutes| !(minutes > 0.0 && minutes <= MAX_MINUTES)) {
            Err(format!("`minutes` is more than 0, and at most {MAX_MINUTES}"))
        } else {
            Ok(())
        }
    }
}

/// `com` would stand for every site under it.
fn site_in(text: &str) -> Result<Site, String> {
    let site: Site = text.parse()?;
    if text.contains(['.', '[']) || text.contains("://") || site.host == "localhost" {
        return Ok(site);
    }
    Err(format!("{:?} is not a site, such as example.com. A name without a dot needs its scheme", shorten(text, 80)))
}

/// What a pass allows. A site stands for its subdomains too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Terms {
    pub read: BTreeSet<Site>,
    pub act: BTreeSet<Site>,
    pub secrets: BTreeSet<String>,
}

impl Terms {
    pub fn count(&self) -> usize {
        self.read.len() + self.act.len() + self.secrets.len()
    }

    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        self.read.iter().chain(&self.act)
    }

    pub fn may_read(&self, site: &Site) -> bool {
        self.sites().any(|rule| rule.covers(site))
    }

    pub fn may_act_on(&self, site: &Site) -> bool {
        self.act.iter().any(|rule| rule.covers(site))
    }

    /// These and `more`. A site to act on is not listed for reading too.
    pub fn with(&self, more: &Self) -> Self {
        let act = &self.act | &more.act;
        Self { read: &(&self.read | &more.read) - &act, act, secrets: &self.secrets | &more.secrets }
    }

    /// Those of these that `other` doesn't allow.
    pub fn beyond(&self, other: &Self) -> Self {
        Self {
            read: self.read.iter().filter(|site| !other.may_read(site)).cloned().collect(),
            act: self.act.iter().filter(|site| !other.may_act_on(site)).cloned().collect(),
            secrets: &self.secrets - &other.secrets,
        }
    }

    /// Those that both list.
    pub fn common_with(&self, other: &Self) -> Self {
        Self { read: &self.read & &other.read, act: &self.act & &other.act, secrets: &self.secrets & &other.secrets }
    }
}

/// It waits for the owner.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PassRequest {
    pub id: u64,
    pub agent: String,
    pub process: Option<String>,
    pub reason: String,
    pub terms: Terms,
    pub duration_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Pass {
    pub agent: String,
    /// The MCP or `task` process that asked. The pass binds it under any name.
    pub process: Option<String>,
    pub reason: String,
    pub terms: Terms,
    pub until_ms: u64,
}

impl Pass {
    pub fn binds(&self, caller: &Caller) -> bool {
        self.agent == caller.agent || (self.process.is_some() && self.process == caller.process)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(read: &str, act: &str) -> Terms {
        WantedPass { read: vec![read.into()], act: vec![act.into()], ..WantedPass::default() }.terms().unwrap()
    }

    #[test]
    fn sites_are_read_as_agents_list_them() {
        assert_eq!(terms("https://www.a.test/x, b.test a.test", "b.test"), terms("a.test", "b.test"));
        let is_site = ["com", "2", "localhost:3000", "http://intranet"].map(|text| site_in(text).is_ok());
        assert_eq!(is_site, [false, false, true, true]);
    }

    #[test]
    fn reading_a_site_is_not_acting_on_it() {
        let had = terms("a.test", "b.test");
        assert_eq!(terms("x.a.test b.test", "x.b.test").beyond(&had).count(), 0);
        assert_eq!(terms("c.test", "a.test").beyond(&had), terms("c.test", "a.test"));
        assert_eq!(had.with(&terms("", "a.test")), terms("", "a.test b.test"));
        assert_eq!(had.common_with(&terms("", "a.test b.test")), terms("", "b.test"));
    }
}
