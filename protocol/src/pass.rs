//! A pass: the sites, secrets and flows that one job needs, approved once, to which its agent is then confined.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::caller::Caller;
use crate::site::Site;
use crate::step_view::StepView;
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
    /// Sites to act on
    pub act: Vec<String>,
    /// Stored secrets
    pub secrets: Vec<String>,
    /// Flows, in place of their sites
    pub flows: Vec<String>,
    /// Default 60
    pub minutes: Option<f64>,
    /// The job is done
    pub end: bool,
    pub profile: Option<String>,
}

impl WantedPass {
    pub fn terms(&self) -> Result<Terms, String> {
        let sites = |texts| names::listed(texts).into_iter().map(site_in).collect::<Result<_, _>>();
        let named = |what, texts| {
            let checked = |name: &str| names::check(what, name).map(|()| name.to_owned());
            names::listed(texts).into_iter().map(checked).collect::<Result<_, _>>()
        };
        let (secrets, flows) = (named("secret", &self.secrets)?, named("flow", &self.flows)?);
        Ok(Terms::default().with(&Terms { read: sites(&self.read)?, act: sites(&self.act)?, secrets, flows }))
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
            Err("name the sites that the job needs, in `read` or `act`, or its `flows`".into())
        } else if count > MAX_ITEMS {
            Err(format!("a pass has up to {MAX_ITEMS} sites, secrets and flows"))
        } else if self.minutes.is_some_and(|minutes| !(minutes > 0.0 && minutes <= MAX_MINUTES)) {
            Err(format!("`minutes` is more than 0, and at most {MAX_MINUTES}"))
        } else {
            Ok(())
        }
    }
}

/// `com` would stand for every site under it.
pub fn site_in(text: &str) -> Result<Site, String> {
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
    #[serde(default)]
    pub flows: BTreeSet<String>,
}

impl Terms {
    pub fn count(&self) -> usize {
        self.read.len() + self.act.len() + self.secrets.len() + self.flows.len()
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
        Self {
            read: &(&self.read | &more.read) - &act,
            act,
            secrets: &self.secrets | &more.secrets,
            flows: &self.flows | &more.flows,
        }
    }

    /// Those of these that `other` doesn't allow.
    pub fn beyond(&self, other: &Self) -> Self {
        Self {
            read: self.read.iter().filter(|site| !other.may_read(site)).cloned().collect(),
            act: self.act.iter().filter(|site| !other.may_act_on(site)).cloned().collect(),
            secrets: &self.secrets - &other.secrets,
            flows: &self.flows - &other.flows,
        }
    }

    /// Those that both list.
    pub fn common_with(&self, other: &Self) -> Self {
        Self {
            read: &self.read & &other.read,
            act: &self.act & &other.act,
            secrets: &self.secrets & &other.secrets,
            flows: &self.flows & &other.flows,
        }
    }
}

/// One text of a flow, and what its steps may use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FlowTerms {
    pub digest: String,
    pub terms: Terms,
}

/// The same, with the text for the owner to read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FlowOffer {
    pub flow: FlowTerms,
    pub text: String,
    pub steps: Vec<StepView>,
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
    /// One for each flow of the terms.
    #[serde(default)]
    pub flows: BTreeMap<String, FlowOffer>,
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
    /// One for each flow of the terms.
    #[serde(default)]
    pub flows: BTreeMap<String, FlowTerms>,
    pub until_ms: u64,
}

impl Pass {
    /// While the caller runs one of its flows, it is confined to what that flow uses.
    pub fn terms_for(&self, caller: &Caller) -> &Terms {
        caller.flow.as_ref().and_then(|name| self.flows.get(name)).map_or(&self.terms, |flow| &flow.terms)
    }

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
