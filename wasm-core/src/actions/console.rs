//! `console`.

use protocol::action::Level;

use super::listing::{self, Line};
use crate::page::Page;
use crate::step::logs::{LogDone, LogNotice};
use crate::step::notice::Notice;
use crate::step::{Outcome, StepResult};
use crate::tab::Tab;
use crate::tab::console::{Content, Entry};
use crate::view::console::{hot_reload_line, load_line, message_line};
use crate::view::text::defuse;

pub async fn console(page: &Page, find: Option<&str>, level: Option<Level>, of_page: bool) -> Outcome<StepResult> {
    page.wake_if_possible().await;
    let patience_ms = page.tab().attachment().patience_ms();
    // A page may never stop logging.
    let last = page.tab().console().last_serial();
    let is_final = |tab: &Tab| !tab.console().has_drafts_up_to(last) || tab.obstacle().is_some();
    page.wait_until(page.run().time_limit(patience_ms), is_final).await;
    Box::pin(page.map_stacks()).await;
    page.run().check()?;

    let log = page.tab().console();
    let is_wanted = |entry: &&Entry| match &entry.content {
        _ if !page.may_know_of(&entry.source) => false,
        Content::Message(message) => {
            Some(message.level) >= level
                && listing::has_text(&defuse(&format!("{}: {}", message.label, message.text)), find)
        }
        Content::Loaded { .. } | Content::HotReload => true,
    };
    let mut entries: Vec<_> = log.entries(of_page).filter(is_wanted).cloned().collect();
    entries.dedup_by(merge);
    // A search ends with its last match.
    while find.is_some() && entries.pop_if(|entry| !matches!(entry.content, Content::Message(_))).is_some() {}
    let lines: Vec<_> = entries.iter().map(line_of).collect();
    let mut step = listing::show(page, &lines, |count| LogDone::ListedMessages { count });
    if log.has_dropped(of_page) {
        step.notices.push(Notice::Log(LogNotice::Dropped));
    }
    Ok(step)
}

/// Counts a repeat, and keeps only the last of several markers of one kind. Says whether `later` is now in `earlier`.
fn merge(later: &mut Entry, earlier: &mut Entry) -> bool {
    match (&mut earlier.content, &later.content) {
        (Content::Message(earlier), Content::Message(later)) => earlier.absorb(later),
        (Content::Loaded { .. } | Content::HotReload, Content::Loaded { .. })
        | (Content::HotReload, Content::HotReload) => {
            std::mem::swap(earlier, later);
            true
        }
        _ => false,
    }
}

fn line_of(entry: &Entry) -> Line {
    let text = match &entry.content {
        Content::Message(message) => message_line(entry.at_ms, &message.label, &message.text, message.count),
        Content::Loaded { address } => load_line(entry.at_ms, address),
        Content::HotReload => hot_reload_line(entry.at_ms),
    };
    Line { text: defuse(&text), is_marker: !matches!(entry.content, Content::Message(_)) }
}
