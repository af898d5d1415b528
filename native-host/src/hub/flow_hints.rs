//! The first reply from a site names its flows.

use std::collections::HashMap;
use std::time::Duration;

use protocol::Reply;
use protocol::flow::FlowSummary;
use protocol::site::Site;
use protocol::wire::Call;
use tokio::time::Instant;

use super::state::Hub;
use crate::flow;

/// An agent that comes back after this long has most likely begun a new conversation.
const MEMORY: Duration = Duration::from_mins(30);
const MAX_VISITS: usize = 1000;
const MOST_NAMED: usize = 6;

/// When each agent, in each process, last had a reply from each site.
#[derive(Default)]
pub struct Visits(HashMap<(String, Option<String>, String), Instant>);

impl Hub {
    pub(super) async fn hint_at_flows(&self, call: &Call, reply: &mut Reply) {
        let Some(site) = reply.url.as_ref().and_then(|url| Site::of(&url.parse().ok()?)) else { return };
        if !self.is_first_visit(call, &site) || call.flow.is_some() || !self.home.flows().exists() {
            return;
        }
        let flows = self.on_thread(|home, ()| Ok(flow::list(home)), ()).await.unwrap_or_default();
        let own: Vec<_> = flows.iter().filter(|flow| flow.sites.iter().any(|its| its.covers(&site))).collect();
        if !own.is_empty() {
            let named: Vec<_> = own.iter().copied().take(MOST_NAMED).map(FlowSummary::usage).collect();
            let more = if own.len() > MOST_NAMED { "; `flow ls` has more" } else { "" };
            reply.notices.insert(0, format!("Flows for this site, for `flow run`: {}{more}.", named.join("; ")));
        }
    }

    fn is_first_visit(&self, call: &Call, site: &Site) -> bool {
        let visits = &mut self.visits.borrow_mut().0;
        if visits.len() >= MAX_VISITS {
            visits.clear();
        }
        let visit = (call.caller.agent.clone(), call.caller.process.clone(), site.to_string());
        visits.insert(visit, Instant::now()).is_none_or(|last| last.elapsed() > MEMORY)
    }
}
