//! `console` and `network`.

use crate::page::Page;
use crate::rules::gates::Place;
use crate::step::StepResult;
use crate::step::done::Done;
use crate::tab::logs::LogLine;
use crate::view::excerpt::{Excerpt, ExcerptKind, PART_CHARS};
use crate::view::text::defuse;

pub fn console(page: &Page, find: Option<&str>) -> StepResult {
    let lines = newest(page, &page.tab().logs().messages(), find);
    listing(page, Done::ListedMessages { count: lines.len() }, &lines)
}

pub fn network(page: &Page, find: Option<&str>) -> StepResult {
    let lines = newest(page, &page.tab().logs().requests(), find);
    listing(page, Done::ListedRequests { count: lines.len() }, &lines)
}

/// As many as fit in a reply, of those that come from pages which the agent may read.
fn newest(page: &Page, log: &[LogLine], find: Option<&str>) -> Vec<String> {
    let wanted = find.unwrap_or_default().to_lowercase();
    let mut lines = Vec::new();
    let mut bytes = 0;
    for line in log.iter().rev().filter(|line| page.run().judge(&line.source, Place::Frame).is_ok()) {
        let text = defuse(&line.text);
        if !text.to_lowercase().contains(&wanted) {
            continue;
        }
        bytes += text.len() + 1;
        if bytes > PART_CHARS {
            break;
        }
        lines.push(text);
    }
    lines.reverse();
    lines
}

fn listing(page: &Page, done: Done, lines: &[String]) -> StepResult {
    let mut step = StepResult::from(done);
    if !lines.is_empty() {
        let title = page.tab().facts().title().to_owned();
        step.excerpts.push(Excerpt { title, kind: ExcerptKind::Whole, body: lines.join("\n") });
    }
    step
}
