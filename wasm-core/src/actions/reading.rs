//! `snapshot`, `read`, `wait`, `console` and `network`.

use std::rc::Rc;

use protocol::target::Target;
use protocol::{Code, Failure, Reply, counted};
use serde_json::Value;

use crate::page::Page;
use crate::page::look::WHOLE_PAGE;
use crate::page::traffic::without_credentials;
use crate::rules::gates::Place;
use crate::view::parts::{PART_CHARS, Parts};
use crate::view::text::{defuse, quoted, squeeze};
use crate::view::{View, fence};
use crate::{Outcome, text};

const DEFAULT_WAIT_MS: u64 = 30_000;
const WAIT_POLL_MS: u64 = 50;

fn address(page: &Page) -> String {
    without_credentials(&page.tab.facts.borrow().url)
}

/// The stored parts, if a later one of them is what is asked for.
fn stored_parts(page: &Page, key: &str, part: Option<u32>) -> Option<Rc<Parts>> {
    let stored = page.tab.with_seen(page.run.agent(), |seen| seen.parts.clone());
    stored.filter(|(stored_key, _)| stored_key == key && part > Some(1)).map(|(_, parts)| parts)
}

fn with_part(page: &Page, mut reply: Reply, key: &str, parts: Rc<Parts>, part: Option<u32>) -> Outcome<Reply> {
    let count = parts.count();
    page.show_part(&mut reply, key, parts, part.unwrap_or(1) as usize);
    match reply.view {
        Some(_) => Ok(reply),
        None => Err(Failure::bad_request(format!(
            "there is only {}. Ask for one from 1 to {count}.",
            counted(count, "part")
        ))),
    }
}

pub async fn snapshot(
    page: &Page,
    find: Option<&str>,
    within: Option<&Target>,
    part: Option<u32>,
    all: bool,
) -> Outcome<Reply> {
    let whole = find.is_none() && within.is_none();
    let key = if whole { WHOLE_PAGE.to_owned() } else { format!("{find:?} {within:?}") };
    if let Some(parts) = stored_parts(page, &key, part) {
        return with_part(page, Reply::saying(address(page)), &key, parts, part);
    }
    let scope = match within {
        Some(target) => Some(page.locate(target).await?),
        None => None,
    };
    let view = page.view(scope.as_ref(), whole).await?;
    let mut reply = Reply::saying(address(page));
    let view = if whole {
        page.remember(&mut reply, view)
    } else {
        page.mark_seen();
        reply.notices.extend(view.notes.iter().cloned());
        Rc::new(view)
    };
    let found = find.map(|wanted| {
        let (lines, count) = view.find(wanted);
        reply.headline = format!("{} with {} at {}", counted(count, "line"), quoted(wanted), reply.headline);
        lines
    });
    let lines = found.as_ref().unwrap_or(&view.lines);
    if all {
        reply.view =
            Some(fence(&view.title, "", &lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n")));
        return Ok(reply);
    }
    with_part(page, reply, &key, Rc::new(Parts::of_page(&view.title, lines)), part)
}

pub async fn changes(page: &Page, headline: String) -> Outcome<Reply> {
    let mut reply = Reply::saying(headline);
    if !page.run.call.quiet {
        page.show_changes(&mut reply, None, page.view(None, true).await?);
    }
    Ok(reply)
}

pub async fn read(page: &Page, part: Option<u32>) -> Outcome<Reply> {
    let mut reply = Reply::saying(address(page));
    let parts = match stored_parts(page, "read", part) {
        Some(parts) => parts,
        None => {
            let content: Value = page.ask_main("markdown", Value::Null).await?;
            page.mark_seen();
            let (usable, barred) = page.frames().await?;
            if usable.len() + barred.len() > 1 || content["type"] == "application/pdf" {
                reply.notices.push("Frames and PDFs are not in this text; see `snapshot`.".into());
            }
            Rc::new(Parts::of_text(text(&content["title"]), defuse(text(&content["text"])).lines()))
        }
    };
    with_part(page, reply, "read", parts, part)
}

/// Whether `url` has the pieces of `pattern` between its stars, in order.
fn fits(url: &str, pattern: &str) -> bool {
    pattern.split('*').try_fold(url, |rest, piece| rest.split_once(piece).map(|(_, after)| after)).is_some()
}

pub async fn wait(page: &Page, text: Option<&str>, gone: Option<&str>, url: Option<&str>) -> Outcome<Reply> {
    let started_ms = page.now_ms();
    let give_up_ms =
        (started_ms + page.run.call.action.timeout_ms().unwrap_or(DEFAULT_WAIT_MS)).min(page.run.last_moment_ms());
    let waited = || format!("waited {:.1} s", page.now_ms().saturating_sub(started_ms) as f64 / 1000.0);
    if text.or(gone).or(url).is_none() {
        page.warden.clock.sleep_until(give_up_ms).await;
        return changes(page, waited()).await;
    }
    let missing = |view: &View| {
        let words = view.words();
        let has = |wanted: &&str| words.contains(&squeeze(wanted).to_lowercase());
        (text.filter(|text| !has(text)).map(|text| format!("{} has not appeared", quoted(text))))
            .or(gone.filter(has).map(|gone| format!("{} is still there", quoted(gone))))
            .or(url.filter(|url| !fits(&view.url, url)).map(|_| format!("the address is still {}", address(page))))
    };
    loop {
        let asked_ms = page.now_ms();
        let Some(why) = missing(&page.view(None, false).await?) else {
            let commits = page.tab.session.borrow().commits;
            page.wait_until(give_up_ms, |session| session.is_parsed() || session.is_moving_on(commits)).await;
            return changes(page, waited()).await;
        };
        if page.now_ms() >= give_up_ms {
            return Err(Code::Timeout.because(format!("{}, and {why}. Take a snapshot, or wait again.", waited())));
        }
        // A large page gets as long to itself as it took to read.
        let pause_ms = WAIT_POLL_MS.max(page.now_ms().saturating_sub(asked_ms));
        page.warden.clock.sleep_until((page.now_ms() + pause_ms).min(give_up_ms)).await;
    }
}

/// The newest entries that fit in a reply, of those that come from pages which the agent may read.
fn log(
    page: &Page,
    noun: &str,
    find: Option<&str>,
    entries: impl DoubleEndedIterator<Item = (String, String)>,
) -> Reply {
    let wanted = find.unwrap_or_default().to_lowercase();
    let readable = entries.rev().filter(|(source, _)| page.run.judge(source, Place::Frame).is_ok());
    let lines =
        readable.map(|(_, line)| page.tab.scrub(&defuse(&line))).filter(|line| line.to_lowercase().contains(&wanted));
    let mut room = PART_CHARS;
    let mut lines: Vec<_> =
        lines.take_while(|line| room.checked_sub(line.len() + 1).inspect(|left| room = *left).is_some()).collect();
    lines.reverse();
    let view = (!lines.is_empty()).then(|| fence(&page.tab.facts.borrow().title, "", &lines.join("\n")));
    Reply { view, ..Reply::saying(format!("the last {}; `find` narrows them", counted(lines.len(), noun))) }
}

pub fn console(page: &Page, find: Option<&str>) -> Reply {
    log(page, "console message", find, page.tab.console.borrow().iter().cloned())
}

pub fn network(page: &Page, find: Option<&str>) -> Reply {
    let session = page.tab.session.borrow();
    let entries = session.traffic.log.iter().map(|logged| {
        (logged.document.clone(), format!("{} {}", logged.request, logged.result.as_deref().unwrap_or("pending")))
    });
    log(page, "request", find, entries)
}
