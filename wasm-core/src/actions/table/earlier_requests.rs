//! Waits for the requests that a page began just before `table`, since they may be bringing its rows.

use crate::page::Page;
use crate::rules::settling::REQUEST_MS;
use crate::step::Outcome;
use crate::step::effects::Exchange;
use crate::step::notice::Notice;
use crate::tab::Tab;
use crate::tab::logged_request::{End, LoggedRequest};

/// Tells of those that fail or don't end.
pub async fn await_them(page: &Page) -> Outcome<()> {
    // An older one is more likely a long poll.
    let give_up_ms = |request: &LoggedRequest| request.timing.began_ms + REQUEST_MS;
    let is_awaited = |request: &&LoggedRequest| {
        let is_young_fetch = request.kind.is_fetch() && give_up_ms(request) > page.now_ms();
        is_young_fetch && is_open(request) && page.may_know_of(&request.source)
    };
    let awaited: Vec<_> =
        page.tab().network().requests(true).filter(is_awaited).map(|it| (it.number, give_up_ms(it))).collect();
    let Some(&(_, at_ms)) = awaited.last() else { return Ok(()) };
    let is_one_of_them = |request: &&LoggedRequest| awaited.iter().any(|(number, _)| *number == request.number);
    page.wait_until(at_ms, |tab: &Tab| !tab.network().requests(true).filter(is_one_of_them).any(is_open)).await;
    page.settle_on_arrival().await?;
    let log = page.tab().network();
    log.requests(true).filter(is_one_of_them).filter_map(notice_of).for_each(|notice| page.tab().add_notice(notice));
    Ok(())
}

/// Chrome reports no end of a refusal that the page doesn't read.
fn is_open(request: &LoggedRequest) -> bool {
    request.end == End::NotYet && !request.has_failed()
}

fn notice_of(request: &LoggedRequest) -> Option<Notice> {
    let label = request.label.clone();
    let result = match (&request.end, request.status) {
        (End::Failed { error, cancelled: false }, _) => Err(error.clone()),
        (_, Some(status @ 400..)) => Ok(status),
        _ => return is_open(request).then(|| Notice::PendingRequests(vec![label])),
    };
    Some(Notice::EndedMeanwhile(Exchange { label, result }))
}
