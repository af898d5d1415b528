//! What `console` and `network` share: a list that keeps its newest lines.

use crate::page::Page;
use crate::step::StepResult;
use crate::step::done::Done;
use crate::step::logs::{LogDone, LogNotice};
use crate::step::notice::Notice;
use crate::view::excerpt::{Excerpt, ExcerptKind, PART_CHARS};

pub struct Line {
    /// It has been defused.
    pub text: String,
    /// It says when something happened, and is not counted.
    pub is_marker: bool,
}

/// `done` gets the number of lines that are shown, without the markers.
pub fn show(page: &Page, lines: &[Line], done: impl FnOnce(usize) -> LogDone) -> StepResult {
    let mut bytes = 0;
    let overflows = |line: &Line| {
        bytes += line.text.len() + 1;
        bytes > PART_CHARS
    };
    let (left_out, shown) = lines.split_at(lines.iter().rposition(overflows).map_or(0, |index| index + 1));
    let count_of = |lines: &[Line]| lines.iter().filter(|line| !line.is_marker).count();
    let mut step = StepResult::from(Done::Log(done(count_of(shown))));
    if count_of(left_out) > 0 {
        step.notices.push(Notice::Log(LogNotice::LeftOut { count: count_of(left_out) }));
    }
    if count_of(shown) > 0 {
        let body = shown.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n");
        step.excerpts.push(Excerpt { title: page.tab().facts().title().to_owned(), kind: ExcerptKind::Whole, body });
    }
    step
}

pub fn has_text(line: &str, wanted: Option<&str>) -> bool {
    wanted.is_none_or(|wanted| line.to_lowercase().contains(&wanted.to_lowercase()))
}
