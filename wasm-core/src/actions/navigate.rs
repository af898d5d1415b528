//! `open` and `history`.

use protocol::action::Go;
use protocol::address::Address;

use crate::page::Page;
use crate::rules::redaction::Unredacted;
use crate::step::done::Arrival;
use crate::step::problem::Problem;
use crate::step::{Outcome, StepResult};

pub async fn open(page: &Page, url: &Address) -> Outcome<StepResult> {
    page.go_to(Unredacted::new(url.to_string())).await?.arrive(Arrival::Opened).await
}

pub async fn history(page: &Page, go: Go) -> Outcome<StepResult> {
    if go == Go::Reload && !can_reload(page).await? {
        let url = page.tab().facts().real_url().clone();
        return page.go_to(url).await?.arrive(Arrival::LoadedAnew).await;
    }
    let was_hung = page.tab().attachment().is_hung();
    page.make_ready().await?;
    page.run().check_informed(page.tab())?;
    match page.go(go).await {
        // It is the page that is being left that doesn't answer.
        Err(Problem::NavigationTimedOut) if was_hung => {
            page.tab().attachment_mut().set_hung(true);
            Err(Problem::Unresponsive)
        }
        gone => gone?.arrive(Arrival::History(go)).await,
    }
}

/// Whether there is a living page to reload.
async fn can_reload(page: &Page) -> Outcome<bool> {
    let tab = page.tab();
    if tab.id().is_none() || tab.facts().is_crashed() {
        return Ok(false);
    }
    page.run().check_informed(tab)?;
    if tab.navigation().was_posted() {
        return Err(Problem::WouldResubmit);
    }
    page.unblock().await
}
