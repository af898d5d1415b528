//! Completes a step with the page that its agent needs next: the one that a refusal refers to, or the one that the
//! step has led to.

use std::rc::Rc;

use protocol::Code;

use super::entry::try_gates;
use crate::chrome::worker::GetTab;
use crate::page::Page;
use crate::page::cleanup::clean_up;
use crate::rules::tab_ownership::TabEvent;
use crate::run::Run;
use crate::run::phase::Phase;
use crate::step::done::Done;
use crate::step::notice::Notice;
use crate::step::problem::{Problem, Subject};
use crate::step::refusal::Refusal;
use crate::step::{Outcome, StepResult};
use crate::tab::Tab;
use crate::tab::attachment::RESPONSE_MS;

/// After a verb that had a page.
pub async fn on_page(run: &Rc<Run>, page: &Page, result: Outcome<StepResult>) -> Outcome<StepResult> {
    let mut step = match result {
        Ok(step) => step,
        Err(problem) if matches!(problem.code(), Code::StaleRef | Code::ReadFirst | Code::Covered) => {
            return with_page(page, problem).await;
        }
        Err(problem) => return Err(problem),
    };
    page.trace_targets().await;
    let has_followed_popup = follow_popup(run, page.tab(), &mut step);
    // The call has gone on to a popup, or back from one that has closed.
    if let Some(tab) = run.tab()
        && !Rc::ptr_eq(&tab, page.tab())
    {
        clean_up(run, page.tab());
        page.tab().forget_views();
        step.unchanged = false;
        step.excerpts.clear();
        show_arrival(run, &tab, &mut step).await;
        if !(has_followed_popup && has_closed_unseen(page, &tab, &step).await) {
            return Ok(step);
        }
        Box::pin(come_back(page, &mut step)).await;
    } else {
        Box::pin(add_downloads_of_popups(page, &mut step)).await;
    }
    if page.tab().obstacle().is_none() {
        Box::pin(page.await_expected(&mut step)).await?;
    }
    Ok(step)
}

async fn has_closed_unseen(opener: &Page, popup: &Tab, step: &StepResult) -> bool {
    // Chrome stops answering for a tab before it says that the tab has closed.
    let is_unseen = matches!(step.notices.last(), Some(Notice::PageNotShown(_)));
    if !is_unseen || popup.call_worker(|tab_id| GetTab { tab_id }).await.is_ok() {
        return false;
    }
    let closed = popup.changed().when(|| popup.attachment().is_closed());
    opener.clock().before(opener.run().time_limit(RESPONSE_MS), closed).await.is_some()
}

/// The agent has never left the opener, as far as it knows.
async fn come_back(opener: &Page, step: &mut StepResult) {
    let started_ms = opener.run().started_ms();
    step.notices.extend(opener.tab().take_notices().into_iter().map(|notice| notice.in_step_from(started_ms)));
    let is_of_the_trip = |notice: &Notice| {
        matches!(notice, Notice::PopupFollowed { .. } | Notice::PopupClosed { .. } | Notice::PageNotShown(_))
    };
    step.notices.retain(|notice| !is_of_the_trip(notice));
    // A chain's next step may be meant for a popup that had a page, and so must be refused.
    if !add_downloads_of_popups(opener, step).await {
        step.notices.push(Notice::PopupCameAndWent);
    }
    if !opener.run().call().quiet {
        let shown = opener.view().await.and_then(|view| opener.show_whole(step, view));
        step.notices.extend(shown.err().map(Notice::PageNotShown));
    }
}

/// Says whether the step had popups that were nothing but downloads.
async fn add_downloads_of_popups(opener: &Page, step: &mut StepResult) -> bool {
    if !opener.await_downloads_of_popups().await {
        return false;
    }
    opener.renew_pending_downloads(step);
    step.unchanged = false;
    opener.mark_seen();
    true
}

/// After a verb that had none.
pub async fn on_tab(run: &Rc<Run>, result: Outcome<StepResult>) -> Outcome<StepResult> {
    let Some(tab) = run.tab() else { return result };
    match result {
        Ok(mut step) if matches!(step.outcome, Ok(Done::Acquired | Done::Borrowed)) && !run.call().quiet => {
            show_arrival(run, &tab, &mut step).await;
            Ok(step)
        }
        Err(problem @ Problem::ReadFirst { .. }) => {
            let mut step = StepResult::from(problem);
            show_arrival(run, &tab, &mut step).await;
            // Even if the page could not be shown, or the agent would be refused for ever.
            run.tell(&tab, TabEvent::Saw(run.agent()));
            Ok(step)
        }
        result => result,
    }
}

async fn with_page(page: &Page, problem: Problem) -> Outcome<StepResult> {
    // The first line has all that it takes to go on.
    let is_renamed = matches!(problem, Problem::Refused { refusal: Refusal::Renamed { .. }, .. });
    let changes_will_do = problem.code() == Code::Covered || (is_renamed && page.is_brief());
    let mut step = StepResult::from(problem);
    match page.view().await {
        Ok(view) if changes_will_do => page.show_changes(&mut step, None, view)?,
        Ok(view) => page.show_whole(&mut step, view)?,
        Err(_) => page.mark_seen(),
    }
    Ok(step)
}

/// Takes the call to the last popup that its action opened, and tells of any others. Says whether there was one.
fn follow_popup(run: &Run, opener: &Tab, step: &mut StepResult) -> bool {
    let names = opener.effects_mut().take_popups();
    let mut popups: Vec<_> = names.iter().filter_map(|name| run.tabs().get(name)).collect();
    let followed = if run.has_acted() { popups.pop() } else { None };
    for popup in popups {
        opener.add_notice(Notice::PopupOpened { popup: popup.name().to_owned() });
    }
    if let Some(popup) = &followed {
        step.notices.splice(..0, opener.take_notices().into_iter().map(|it| it.in_step_from(run.started_ms())));
        step.notices.push(Notice::PopupFollowed { popup: popup.name().to_owned(), opener: opener.name().to_owned() });
        run.set_tab(Some(popup));
        run.take_tab(popup);
    }
    followed.is_some()
}

/// Adds the page of a tab that the agent has just come to, if the gates let it through without a wait.
async fn show_arrival(run: &Rc<Run>, tab: &Rc<Tab>, step: &mut StepResult) {
    if let Err(problem) = Box::pin(try_show_arrival(run, tab, step)).await {
        step.notices.push(Notice::PageNotShown(problem));
    }
}

async fn try_show_arrival(run: &Rc<Run>, tab: &Rc<Tab>, step: &mut StepResult) -> Outcome<()> {
    run.check_ownership()?;
    run.reach(Phase::WantsPage);
    run.recall_secrets(tab).await?;
    let turn = run.take_turn(tab).await;
    if run.has_acted() {
        Page::await_first_page(run, tab).await;
    }
    let admitted = try_gates(run).await.map_err(|error| error.about(Subject::ThatTab))?;
    let page = Page::new(run, turn, admitted);
    page.make_ready().await?;
    if run.has_acted() {
        step.notices.extend(page.settle_on_arrival().await?);
    }
    page.show_whole(step, page.view().await?)?;
    page.await_expected(step).await
}
