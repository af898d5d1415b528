//! `borrow` and `pick`: the verbs that ask the owner to choose.

use protocol::reply::OwnerWait;

use super::sharing::for_owner;
use crate::page::Page;
use crate::rules::borrowing::BorrowAnswer;
use crate::rules::picking::PickAnswer;
use crate::rules::tab_ownership::TabEvent;
use crate::run::Run;
use crate::step::done::Done;
use crate::step::problem::Problem;
use crate::step::{Outcome, StepResult};

/// The page is added afterwards, through the gates, as for `acquire`.
pub async fn borrow(run: &Run, reason: &str) -> Outcome<StepResult> {
    let access = run.access();
    // The tab that the agent had is no part of this.
    run.set_tab(None);
    run.target_mut().tab = None;
    if access.current().is_managed() {
        return Err(Problem::NothingToBorrow);
    }
    access.consent_mut().borrowing_mut().ask(run.agent(), for_owner(reason), run.now_ms())?;
    access.refresh();
    run.tell_of_wait(OwnerWait::Loan);
    let answered = access.changed().until(|| access.consent_mut().borrowing_mut().take_answer(run.agent()));
    let answer = run.chrome().clock().before(run.last_moment_ms(), answered).await.ok_or(Problem::AwaitingLoan)?;
    // Or a restarted worker would find the answer unspent.
    access.refresh();
    let BorrowAnswer::Lent { tab: name } = answer else { return Err(Problem::LoanDeclined) };
    let tab = run.tabs().get(&name).ok_or_else(|| Problem::TabClosed { tab: name.clone() })?;
    run.set_tab(Some(&tab));
    run.target_mut().tab = Some(name);
    // If someone else has it, the agent joins its queue.
    run.tell(&tab, TabEvent::Acquire { agent: run.agent(), reclaim: false });
    run.check_ownership()?;
    run.take_tab(&tab);
    Ok(Done::Borrowed.into())
}

pub async fn pick(page: &Page, reason: &str) -> Outcome<StepResult> {
    let (run, tab) = (page.run(), page.tab());
    page.make_ready().await?;
    tab.facts_mut().picking_mut().ask(run.agent(), for_owner(reason));
    run.access().refresh();
    run.tell_of_wait(OwnerWait::Pick { tab: tab.name().to_owned() });
    let answered = run.access().changed().until(|| tab.facts_mut().picking_mut().take_answer());
    let answer = page.clock().before(run.last_moment_ms(), answered).await.ok_or(Problem::AwaitingPick)?;
    let PickAnswer::Sent { note } = answer else { return Err(Problem::PickDeclined) };
    let element = page.picked().await?;
    page.note_element(&element);
    let mut step = StepResult::from(Done::Picked { element: element.control, note });
    // Or its next action would be refused until it had looked.
    if run.check_informed(tab).is_err() {
        page.show_whole(&mut step, page.view().await?)?;
    }
    Ok(step)
}
