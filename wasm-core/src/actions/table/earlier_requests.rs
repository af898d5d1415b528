//! The requests that a page began before `table`, which may be bringing its rows.

use crate::page::Page;
use crate::rules::settling::REQUEST_MS;
use crate::step::Outcome;
use crate::step::effects::Exchange;
use crate::step::notice::Notice;
use crate::step::table::Shortfall;
use crate::tab::Tab;
use crate::tab::logged_request::{End, LoggedRequest};
use crate::view::address::have_one_origin;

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

/// Why a table without rows can't be called complete: they may have been asked for, and not have come.
pub fn doubt_about_empty_table(page: &Page) -> Option<Shortfall> {
    let (log, navigation) = (page.tab().network(), page.tab().navigation());
    let may_be_for_rows = |request: &&LoggedRequest| {
        let is_wanted = !matches!(request.end, End::Failed { cancelled: true, .. }) || request.has_failed();
        request.kind.is_fetch()
            && is_wanted
            && is_of_the_site(request, navigation.url().real())
            && page.may_know_of(&request.source)
    };
    let requests: Vec<_> = log.requests(true).filter(may_be_for_rows).collect();
    let has_never_answered = |request: &&&LoggedRequest| {
        requests.iter().filter(|other| other.label == request.label).all(|it| it.has_failed() || it.status.is_none())
    };
    let request = requests.iter().rfind(has_never_answered)?;
    let label = request.label.clone();
    Some(if is_open(request) { Shortfall::EmptyWhilePending(label) } else { Shortfall::EmptyAfterFailure(label) })
}

/// Elsewhere, one that got no answer is more likely a tracker that is blocked.
pub fn is_of_the_site(request: &LoggedRequest, page_url: &str) -> bool {
    request.status.is_some() || have_one_origin(request.url.real(), page_url)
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
