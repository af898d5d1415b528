//! `acquire`, `release`, `handoff`, `hold` and `close`: the verbs about who has a tab.

use std::rc::Rc;

use protocol::shorten;

use crate::rules::gates::{Admitted, Permit};
use crate::rules::tab_ownership::{MAX_QUEUE, TabEvent, TabOwnership};
use crate::run::Run;
use crate::step::done::Done;
use crate::step::problem::Problem;
use crate::step::{Outcome, StepResult};
use crate::tab::Tab;
use crate::view::text::defuse;

const MAX_REASON_CHARS: usize = 300;

/// A call about a tab that leaves its page alone, and so takes no turn.
pub struct TabCall {
    run: Rc<Run>,
    tab: Rc<Tab>,
    admitted: Admitted,
}

impl TabCall {
    pub fn new(run: Rc<Run>, tab: Rc<Tab>, admitted: Admitted) -> Self {
        Self { run, tab, admitted }
    }

    fn name(&self) -> String {
        self.tab.name().to_owned()
    }

    fn ownership(&self) -> Outcome<TabOwnership> {
        let access = self.run.access().current();
        let known = access.ownership().tab_known_to(self.tab.name(), self.run.agent());
        known.cloned().map_err(|_| Problem::TabClosed { tab: self.name() })
    }

    fn is_queued(&self) -> bool {
        self.ownership().is_ok_and(|ownership| ownership.place_of(self.run.agent()).is_some())
    }

    /// For a verb that needs the tab to be the agent's or free, both before its intent is stored and after.
    async fn commit_as_driver(&self) -> Outcome<Permit> {
        self.run.check_ownership()?;
        let permit = self.run.commit(&self.admitted).await?;
        self.run.check_ownership()?;
        Ok(permit)
    }
}

pub async fn acquire(call: TabCall, wait: bool, reclaim: bool) -> Outcome<StepResult> {
    let TabCall { run, tab, admitted } = &call;
    let is_newcomer = !call.is_queued() && call.ownership()?.driver().agent() != Some(run.agent());
    if is_newcomer && call.ownership()?.queue().len() >= MAX_QUEUE {
        return Err(Problem::QueueFull { tab: call.name(), most: MAX_QUEUE });
    }
    run.commit(admitted).await?;
    run.tell(tab, TabEvent::Acquire { agent: run.agent(), reclaim });
    if wait {
        let until_ms = run.call().action.timeout_ms().map_or(u64::MAX, |ms| run.started_ms() + ms);
        let out_of_queue = run.access().changed().when(|| !call.is_queued());
        run.chrome().clock().before(until_ms.min(run.last_moment_ms()), out_of_queue).await;
    }
    if call.ownership()?.is_driven_by(run.agent()) {
        run.take_tab(tab);
        return Ok(Done::Acquired.into());
    }
    let refusal = run.check_ownership().err().unwrap_or(Problem::NoLongerQueued);
    Err(if wait && call.is_queued() { Problem::StillQueued(Box::new(refusal)) } else { refusal })
}

/// Lasts until the tab is gone, or the call is cancelled. A lease never lapses during a call.
pub async fn hold(call: TabCall) -> Outcome<StepResult> {
    Err(call.run.access().changed().until(|| call.ownership().err()).await)
}

pub async fn release(call: TabCall, to: Option<&str>) -> Outcome<StepResult> {
    let TabCall { run, tab, admitted } = &call;
    let agent = run.agent();
    let was_queued = call.ownership()?.place_of(agent).is_some();
    if call.ownership()?.is_driven_by(agent) {
        run.finish_writes(tab).await?;
    }
    if to.is_some() {
        call.commit_as_driver().await?;
        // A free tab is taken first, so that there is something to pass on.
        run.tell(tab, TabEvent::Acquire { agent, reclaim: false });
    } else {
        if !was_queued {
            run.check_ownership()?;
        }
        run.commit(admitted).await?;
    }
    let was_driving = call.ownership()?.is_driven_by(agent);
    run.tell(tab, TabEvent::Release { agent, to });
    let done = if was_driving {
        Done::Released { heir: run.access().current().driver_of(tab.name()).agent().map(str::to_owned) }
    } else if was_queued {
        Done::LeftQueue
    } else {
        Done::WasFree
    };
    Ok(done.into())
}

/// An agent's reason, as the owner is shown it.
pub(super) fn for_owner(reason: &str) -> String {
    shorten(defuse(reason).trim(), MAX_REASON_CHARS)
}

/// Its result is a refusal, so that a batch or a script goes no further.
pub async fn handoff(call: TabCall, reason: &str) -> Outcome<StepResult> {
    let TabCall { run, tab, .. } = &call;
    // No gate screens a tab that the owner holds, so what another call has set off must be over by then.
    let _turn = run.take_turn(tab).await;
    call.commit_as_driver().await?;
    run.take_tab(tab);
    run.announce(tab);
    run.tell(tab, TabEvent::Handoff { agent: run.agent(), reason: &for_owner(reason) });
    Err(Problem::HandedOff { tab: call.name() })
}

pub async fn close(call: TabCall) -> Outcome<StepResult> {
    let TabCall { run, tab, .. } = &call;
    let is_shared = tab.facts().is_shared();
    run.check_ownership()?;
    // Someone else's work may be in it.
    if !is_shared && tab.id().is_some() {
        run.check_informed(tab)?;
    }
    run.finish_writes(tab).await?;
    let permit = call.commit_as_driver().await?;
    run.act(&permit)?;
    run.tabs().close(permit, tab).await;
    Ok(if is_shared { Done::Unshared } else { Done::Closed }.into())
}
