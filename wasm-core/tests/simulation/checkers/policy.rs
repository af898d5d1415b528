//! What the owner has set and which sites they have allowed, kept from their own acts alone.

use std::collections::BTreeSet;

use super::{Counts, client_of};
use crate::web;

#[derive(Default)]
pub struct Policy {
    pub asks: bool,
    pub confirms: bool,
    pub holds_writes: bool,
    pub is_read_only: bool,
    denied: Vec<String>,
    /// Each Always allow, as a client and a host.
    grants: BTreeSet<(String, String)>,
    allowed_once: Vec<AllowOnce>,
}

struct AllowOnce {
    agent: String,
    host: String,
    /// The tab that it was first seen to be used in. The core may have tied it to that tab unseen, long before,
    /// so an unused one never lapses here.
    tab: Option<String>,
}

impl Policy {
    pub fn set(&mut self, key: &str, value: &str) {
        match key {
            "deny" => self.denied = value.split_terminator(',').map(str::to_owned).collect(),
            "mode" => self.asks = value == "ask",
            "confirm" => (self.confirms, self.holds_writes) = (value == "true", value == "writes"),
            "read-only" => self.is_read_only = value == "true",
            _ => panic!("no checker knows the setting {key}"),
        }
    }

    pub fn grant(&mut self, client: &str, host: &str) {
        self.grants.insert((client.into(), host.into()));
    }

    pub fn revoke(&mut self, client: &str, host: &str) {
        self.grants.remove(&(client.into(), host.into()));
    }

    pub fn allow_once(&mut self, agent: &str, host: &str) {
        self.allowed_once.push(AllowOnce { agent: agent.into(), host: host.into(), tab: None });
    }

    pub fn let_go(&mut self, agent: &str, tab: &str) {
        self.allowed_once.retain(|once| once.agent != agent || once.tab.as_deref() != Some(tab));
    }

    pub fn denies(&self, host: &str) -> bool {
        self.denied.iter().any(|rule| web::covers(rule, host))
    }

    /// Whether `mode` lets the agent use the site in this tab.
    pub fn allows(&self, agent: &str, host: &str, tab: &str) -> bool {
        !self.asks
            || self.is_granted(agent, host)
            || self.find_once(agent, host, Some(tab)).is_some()
            || self.find_once(agent, host, None).is_some()
    }

    /// If the use needs an unused Allow once, that is this tab's from now on.
    pub fn note_use(&mut self, agent: &str, host: &str, tab: &str, counts: &mut Counts) {
        if !self.asks {
            return;
        }
        if self.is_granted(agent, host) {
            counts.add("site used by a grant");
        } else if self.find_once(agent, host, Some(tab)).is_none()
            && let Some(unused) = self.find_once(agent, host, None)
        {
            self.allowed_once[unused].tab = Some(tab.into());
            counts.add("site used by an Allow once");
        }
    }

    fn is_granted(&self, agent: &str, host: &str) -> bool {
        self.grants.contains(&(client_of(agent).into(), host.into()))
    }

    fn find_once(&self, agent: &str, host: &str, tab: Option<&str>) -> Option<usize> {
        self.allowed_once.iter().position(|once| once.agent == agent && once.host == host && once.tab.as_deref() == tab)
    }
}
