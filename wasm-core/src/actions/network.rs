//! `network`.

use std::rc::Rc;

use protocol::request_number::RequestNumber;

use super::listing::{self, Line};
use crate::page::Page;
use crate::rules::gates::Place;
use crate::rules::redaction::Unredacted;
use crate::step::done::Done;
use crate::step::logs::{LogDone, LogNotice, LogProblem};
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::step::{Outcome, StepResult};
use crate::tab::Tab;
use crate::tab::logged_request::{Body, End, LoggedRequest, SocketMessage};
use crate::tab::network_events::{ask_for_request_body, ask_for_response_body};
use crate::view::credentials::{mask_header, mask_text};
use crate::view::json::Json;
use crate::view::parts::Parts;
use crate::view::request::{self, Ending, RequestDetail, ShownBody, ShownMessage};
use crate::view::seen::Source;
use crate::view::text::defuse;

pub async fn list(page: &Page, find: Option<&str>, failed: bool, of_page: bool) -> Outcome<StepResult> {
    page.wake_if_possible().await;
    page.run().check()?;
    let log = page.tab().network();
    let requests =
        log.requests(of_page).filter(|request| page.may_know_of(&request.source) && (!failed || request.has_failed()));
    let requests = requests.map(|request| (request.number, Line { text: line_of(request), is_marker: false }));
    let mut lines: Vec<_> = requests.filter(|(_, line)| listing::has_text(&line.text, find)).collect();
    let found_nothing = find.is_some() && lines.is_empty();
    let gaps: Vec<_> = log.gaps(of_page).collect();
    for gap in &gaps {
        lines.push((gap.after, Line { text: request::gap_line(gap.from_ms, gap.to_ms), is_marker: true }));
    }
    lines.sort_by_key(|(number, _)| *number);
    let lines: Vec<_> = lines.into_iter().map(|(_, line)| line).collect();
    let mut step = listing::show(page, &lines, |count| LogDone::ListedRequests { count });
    if found_nothing {
        step.notices.push(Notice::Log(LogNotice::SearchedLines));
    }
    if !gaps.is_empty() {
        step.notices.push(Notice::Log(LogNotice::NotRecorded));
    }
    if log.has_dropped(of_page) {
        step.notices.push(Notice::Log(LogNotice::Dropped));
    }
    Ok(step)
}

pub async fn show(page: &Page, number: RequestNumber, find: Option<&str>, part: Option<u32>) -> Outcome<StepResult> {
    let request = page.tab().network().get(number).filter(|request| page.may_know_of(&request.source)).cloned();
    let request = request.ok_or(Problem::Log(LogProblem::NoSuchRequest(number)))?;
    // A page can make the browser fetch what it may not read itself.
    page.run().get_permission_for(&request.url, Place::Frame).await?;
    let source = Source::Request { number, find: find.map(str::to_owned) };
    let (parts, found) = match page.last_parts(&source).filter(|_| part > Some(1)) {
        Some(parts) => (parts, None),
        None => {
            let (lines, count) = detail_of(page.tab(), with_bodies(page, request).await).lines(find);
            let text = defuse(&lines.join("\n"));
            (Rc::new(Parts::of_text(page.tab().facts().title(), text.lines())), find.map(|_| count))
        }
    };
    page.run().check()?;
    let mut step = StepResult::from(Done::Log(LogDone::ShowedRequest { number, found }));
    page.show_part(&mut step, source, parts, part.unwrap_or(1) as usize)?;
    Ok(step)
}

fn line_of(request: &LoggedRequest) -> String {
    let ending = match &request.end {
        End::NotYet => Ending::NotYet,
        End::Finished => Ending::Finished,
        End::Failed { cancelled: true, .. } if request.status.is_some() => Ending::Finished,
        End::Failed { error, .. } => Ending::Failed(error),
        End::Unseen => Ending::Unseen,
    };
    defuse(&request::line(RequestNumber(request.number), &request.label, &request.kind.label(), request.status, ending))
}

/// Asks Chrome for those that were not copied.
async fn with_bodies(page: &Page, mut request: LoggedRequest) -> LoggedRequest {
    let tab = page.tab();
    if !tab.attachment().is_ready() || tab.obstacle().is_some() {
        return request;
    }
    if request.request_body == Body::NotCopied {
        request.request_body = ask_for_request_body(tab, &request).await.unwrap_or(Body::Gone);
    }
    if !request.messages.is_empty() {
        request.response_body = Body::None;
    }
    let may_grow = request.end == End::NotYet && matches!(request.response_body, Body::SoFar(_));
    if may_grow || request.response_body == Body::NotCopied {
        request.response_body = ask_for_response_body(tab, &request).await.unwrap_or(request.response_body.clone());
    }
    request
}

fn detail_of(tab: &Tab, request: LoggedRequest) -> RequestDetail {
    // Chrome joins a header that came several times with line breaks.
    let header = |(name, value): (&String, &Unredacted)| {
        tab.redact(value).split('\n').map(|value| (name.clone(), mask_header(name, value))).collect::<Vec<_>>()
    };
    let blocked_cookies = request
        .blocked_cookies
        .iter()
        .map(|cookie| (mask_header("set-cookie", &tab.redact(&cookie.cookie_line)), cookie.blocked_reasons.join(", ")));
    let message = |SocketMessage { at_ms, sent, body }: &SocketMessage| {
        Some(ShownMessage { at_ms: *at_ms, sent: *sent, body: shown(tab, body, false)? })
    };
    RequestDetail {
        line: line_of(&request),
        timing: request.timing,
        request_headers: request.request_headers.iter().flat_map(header).collect(),
        request_body: shown(tab, &request.request_body, false),
        response_headers: request.response_headers.iter().flat_map(header).collect(),
        blocked_cookies: blocked_cookies.collect(),
        response_body: shown(tab, &request.response_body, request.has_failed()),
        messages: request.messages.iter().filter_map(message).collect(),
        dropped_messages: request.dropped_messages,
    }
}

fn shown(tab: &Tab, body: &Body, is_refusal: bool) -> Option<ShownBody> {
    let masked = |text: &Unredacted| {
        let text = tab.redact(text);
        let redact = |value: &str| tab.redact(&Unredacted::new(value));
        Json::masked(&text, is_refusal, &redact).map_or_else(|| ShownBody::Text(mask_text(&text)), ShownBody::Json)
    };
    match body {
        Body::None => None,
        Body::Text(text) => Some(masked(text)),
        Body::SoFar(text) => Some(ShownBody::SoFar(Box::new(masked(text)))),
        Body::Binary { bytes } => Some(ShownBody::Binary { bytes: *bytes }),
        Body::NotCopied | Body::Gone => Some(ShownBody::Gone),
    }
}
