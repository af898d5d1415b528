//! Which agent has a pass, for what and until when. It is kept from the owner's and the agents' own acts alone.

use std::collections::BTreeMap;

use protocol::pass::{PassRequest, Terms};

use crate::web;

pub struct Pass {
    read: Vec<String>,
    act: Vec<String>,
    until_ms: u64,
}

impl Pass {
    pub fn may_act_on(&self, host: &str) -> bool {
        self.act.iter().any(|rule| web::covers(rule, host))
    }

    pub fn may_read(&self, host: &str) -> bool {
        self.may_act_on(host) || self.read.iter().any(|rule| web::covers(rule, host))
    }
}

#[derive(Default)]
pub struct Passes {
    /// Those that the panel shows.
    pub requests: Vec<PassRequest>,
    by_agent: BTreeMap<String, Pass>,
}

impl Passes {
    pub fn approve(&mut self, request: u64, terms: &Terms, now_ms: u64) {
        let request = self.requests.iter().find(|shown| shown.id == request).expect("the owner answers what is shown");
        let [read, act] = [&terms.read, &terms.act].map(|sites| sites.iter().map(|site| site.host.clone()).collect());
        self.by_agent.insert(request.agent.clone(), Pass { read, act, until_ms: now_ms + request.duration_ms });
    }

    pub fn end(&mut self, agent: &str) {
        self.by_agent.remove(agent);
    }

    pub fn of(&self, agent: &str, now_ms: u64) -> Option<&Pass> {
        self.by_agent.get(agent).filter(|pass| now_ms < pass.until_ms)
    }
}
