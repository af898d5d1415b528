//! `do` and `batch`: chains of steps. Each step is an ordinary call, so it meets every gate and is recorded on its own.

mod plan;
mod repeats;
mod summary;

use std::collections::BTreeMap;

use protocol::action::Effect;
use protocol::catalog::Step;
use protocol::wire::Detail;
use protocol::{Action, Code, Reply};
use tokio::time::Instant;

pub use self::plan::{Author, Plan};
use crate::call_options::{CallOptions, budget_for};

/// A step isn't begun with less time than this left.
const LEAST_STEP_MS: u64 = 2000;

/// How much the replies so far have shown of what the steps did to the page.
#[derive(Clone, Copy, PartialEq)]
enum Shown {
    All,
    /// A look at part of the page has followed the last change.
    Part,
    Nothing,
}

/// `options` are those of the whole chain, and `call` runs one step.
pub async fn run<Call: Future<Output = Reply>>(
    call: impl Fn(Step, CallOptions) -> Call,
    chain: &Step,
    plan: &Plan,
    options: CallOptions,
) -> Reply {
    let is_do = matches!(chain.action, Action::Do { .. });
    let brief = chain.brief.or(is_do.then_some(true));
    let options = CallOptions { in_chain: true, careful: is_do, ..options.with_brief(brief) };
    let started = Instant::now();
    let left_ms = || options.budget_ms.saturating_sub(started.elapsed().as_millis() as u64);
    let mut replies = Vec::new();
    let mut pages = BTreeMap::new();
    let mut tab = chain.tab.clone();
    let mut agent = chain.agent.clone();
    let mut shown = Shown::All;
    for (index, planned) in plan.steps().iter().enumerate() {
        if left_ms() < LEAST_STEP_MS {
            replies
                .push(Code::Timeout.because("the call ran out of time before this step. Send the rest again.").into());
            break;
        }
        let quiet = !planned.shows_its_result() && index + 1 < plan.steps().len();
        let step = planned.step.clone();
        let budget_ms = left_ms().min(budget_for(&step.action));
        let uses_chain_tab = step.tab.is_none() && tab.is_some();
        agent = step.agent.clone().or(chain.agent.clone());
        let step = Step { tab: step.tab.or(tab.clone()), agent: agent.clone(), ..step };

        let reply = call(step, CallOptions { quiet, budget_ms, earlier_pages: pages.clone(), ..options.clone() }).await;
        if let (Some(tab), Some(page)) = (&reply.tab, reply.page) {
            pages.insert(tab.clone(), page);
        }
        // The chain follows its agent into a new tab or a popup.
        if uses_chain_tab {
            tab = if planned.step.action == (Action::Close {}) { None } else { reply.tab.clone().or(tab) };
        }
        shown = shown.after(&planned.step.action, quiet, &reply);
        let failed = reply.code.is_some();
        replies.push(reply);
        if failed {
            break;
        }
    }
    if let (Some(detail), Some(last)) = (shown.closing_view(options.detail), replies.last_mut()) {
        let look = Step { tab: last.tab.clone().or(tab), agent, ..Action::Changes {}.into() };
        let budget_ms = left_ms().clamp(LEAST_STEP_MS / 2, budget_for(&look.action));
        let closing = call(look, CallOptions { detail, budget_ms, ..options.clone() }).await;
        last.notices.extend(closing.notices);
        let added = match &last.view {
            Some(own) if detail == Detail::Essentials => closing.view.and_then(|view| repeats::without(view, own)),
            _ => closing.view,
        };
        last.view = last.view.take().into_iter().chain(added).reduce(|own, added| own + "\n" + &added);
    }
    summary::summarize(replies, plan)
}

impl Shown {
    fn after(self, action: &Action, quiet: bool, reply: &Reply) -> Self {
        let is_whole_page = matches!(action, Action::Snapshot { find: None, within: None, .. });
        match &reply.view {
            _ if action.effect() == Effect::Arranges => Self::All,
            Some(_) if action.is_look() && !is_whole_page && self != Self::All => Self::Part,
            Some(_) => Self::All,
            None if quiet => Self::Nothing,
            // It was free to show changes, so there are none.
            None if !action.is_look() && reply.code.is_none() => Self::All,
            None => self,
        }
    }

    fn closing_view(self, detail: Detail) -> Option<Detail> {
        match (self, detail) {
            (Self::Nothing, _) => Some(detail),
            (Self::Part, Detail::Brief) => Some(Detail::Essentials),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests;
