//! What flows take from a reply, and add to it: its trace for the journal, and the names of a site's flows.

use std::time::Duration;

use protocol::admin::Journal;
use protocol::flow::{FlowStep, FlowSummary, JournalEntry, Progress};
use protocol::site::Site;
use protocol::wire::Call;
use protocol::{Action, Code, Reply};
use serde_json::json;
use tokio::time::Instant;

use super::state::Hub;
use crate::flow;

/// An agent that comes back after this long has most likely begun a new conversation.
const MEMORY: Duration = Duration::from_mins(30);
const MAX_VISITS: usize = 1000;
const MOST_NAMED: usize = 6;

impl Hub {
    /// Takes the trace out of the reply.
    pub(super) fn keep_in_journal(&self, call: &Call, profile: &str, reply: &mut Reply) {
        let has_missed =
            matches!(reply.code, Some(Code::NotFound | Code::Ambiguous | Code::NotActionable | Code::Covered))
                && reply.flow.as_ref().is_some_and(|end| end.progress == Progress::NotDone && !end.is_sealed);
        let entry = match (reply.trace.take(), call.flow.as_deref()) {
            (Some(trace), step) => {
                JournalEntry::Worked { trace, of_flow: step.map(|step| (step.name.clone(), step.number)) }
            }
            (None, Some(step)) if has_missed => JournalEntry::Missed { step: with_own_values(step, &call.action) },
            (None, _) => return,
        };
        self.journals.borrow_mut().add(&call.caller, profile, &entry);
    }

    pub(super) fn journal_of(&self, agent: &str) -> Journal {
        let journals = self.journals.borrow();
        let Some((entries, caller, profile)) = journals.of(agent) else { return Journal::default() };
        let mut secrets = self.secrets_of(profile).unwrap_or_default();
        secrets.retain(|secret| secret.is_for_agent(caller));
        Journal { entries, secrets }
    }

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
        let visits = &mut *self.visits.borrow_mut();
        if visits.len() >= MAX_VISITS {
            visits.clear();
        }
        let visit = json!([call.caller.agent, call.caller.process, site]).to_string();
        visits.insert(visit, Instant::now()).is_none_or(|last| last.elapsed() > MEMORY)
    }
}

/// Only those by which it names a target or an option. What a flow types may be a password.
fn with_own_values(step: &FlowStep, action: &Action) -> FlowStep {
    let texts = match action {
        Action::Type { target, .. } => json!(target),
        _ => json!(action),
    };
    // A target has its texts in quotes, within the JSON's own.
    let texts = texts.to_string().replace('\\', "");
    let mut step = step.clone();
    step.values.retain(|_, value| texts.contains(&value.replace('\\', "")));
    step
}
