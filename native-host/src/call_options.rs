//! How a call is made, apart from what it asks for.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use protocol::catalog::Step;
use protocol::flow::FlowStep;
use protocol::reply::OwnerWait;
use protocol::wire::{Call, Caller, Detail, Recording};
use protocol::{Action, CALL_BUDGET_MS};

use crate::home;
use crate::util::random_id;

/// What a call with a `timeout` needs besides, to begin and to reply.
const TIMEOUT_MARGIN_MS: u64 = 3000;
/// For a `table` that scrolls or turns pages.
const COLLECTING_MS: u64 = 600_000;

pub type WaitListener = Arc<dyn Fn(&OwnerWait) + Send + Sync>;

#[derive(Clone)]
pub struct CallOptions {
    /// Leave the page out of a successful reply.
    pub quiet: bool,
    /// For a step that doesn't say whether it is brief.
    pub detail: Detail,
    pub in_chain: bool,
    pub careful: bool,
    pub earlier_pages: BTreeMap<String, i32>,
    /// Hears that the call waits for the owner. Without one, standard error does.
    pub on_wait: Option<WaitListener>,
    pub budget_ms: u64,
    pub recording: Option<Recording>,
    pub flow: Option<Box<FlowStep>>,
}

impl CallOptions {
    pub fn within(budget_ms: u64) -> Self {
        Self {
            quiet: false,
            detail: Detail::Whole,
            in_chain: false,
            careful: false,
            earlier_pages: BTreeMap::new(),
            on_wait: None,
            budget_ms,
            recording: None,
            flow: None,
        }
    }

    /// With an agent's choice, if it has made one.
    pub fn with_brief(self, brief: Option<bool>) -> Self {
        let detail = match brief {
            Some(true) => Detail::Brief,
            Some(false) => Detail::Whole,
            None => self.detail,
        };
        Self { detail, ..self }
    }

    pub fn into_call(self, caller: &Caller, mut step: Step) -> Call {
        if let Action::Upload { files, .. } = &mut step.action {
            files.iter_mut().for_each(|file| *file = home::absolute(Path::new(file)).to_string_lossy().into_owned());
        }
        let Self { quiet, detail, in_chain, careful, earlier_pages, budget_ms, recording, flow, on_wait: _ } =
            self.with_brief(step.brief);
        let caller = Caller { agent: step.agent.unwrap_or_else(|| caller.agent.clone()), ..caller.clone() };
        let call = Call::new(random_id(), caller, step.tab, step.action, budget_ms);
        Call { quiet, detail, in_chain, careful, earlier_pages, recording, flow, expect: step.expect, ..call }
    }
}

/// The budget of a CLI call, which a longer `timeout` extends.
pub fn budget_for(action: &Action) -> u64 {
    if let Action::Table { scroll: true, .. } | Action::Table { next: Some(_), .. } = action {
        return COLLECTING_MS;
    }
    action.timeout_ms().map_or(0, |timeout_ms| timeout_ms + TIMEOUT_MARGIN_MS).max(CALL_BUDGET_MS)
}
