//! The brief view: a page without what the agent has been shown before, in about 4,000 characters.

mod budget;

use std::collections::HashSet;

use protocol::{counted, shorten};

pub use self::budget::BRIEF_CHARS;
use self::budget::Item;
use super::excerpt::{Excerpt, ExcerptKind};
use super::lines::{Line, View, Zone};
use super::runs;
use super::shown::Shown;
use super::text::without_refs;

/// Less than this is no longer than the line that would stand for it.
const SHORTEST_SHRUNK_BYTES: usize = 90;
/// Outside menus and bars, fewer lines may be alike by chance.
const FEWEST_SHRUNK_LINES: usize = 3;
const NAME_CHARS: usize = 24;

/// `last` is what the agent last saw, and `shown` learns of what it is shown now.
pub fn page(view: &View, last: Option<&View>, shown: &mut Shown) -> Excerpt {
    let lines = runs::shrink(&view.lines);
    let is_change = change_test(view, last);
    let pinned: Vec<_> = lines.iter().map(|line| line.is_essential() || is_change(line)).collect();
    let items = without_seen(&lines, &pinned, new_refs_test(view, last), shown);
    let body = budget::fit(&items, shown).join("\n");
    let is_whole = body.lines().eq(view.lines.iter().map(|line| line.text.as_str()));
    Excerpt { title: view.title.clone(), kind: if is_whole { ExcerptKind::Whole } else { ExcerptKind::Brief }, body }
}

/// Only dialogs, messages and, given `last`, what has changed since. `None` if there are none.
pub fn essentials(view: &View, last: Option<&View>) -> Option<Excerpt> {
    let is_change = change_test(view, last);
    let lines = runs::shrink(&view.lines).into_iter().filter(|line| line.is_essential() || is_change(line));
    let items: Vec<_> = lines.map(|line| Item { line, pinned: true }).collect();
    let body = budget::fit(&items, &mut Shown::default()).join("\n");
    if body.is_empty() { None } else { Some(Excerpt { title: view.title.clone(), kind: ExcerptKind::Brief, body }) }
}

/// On another page, or another screen of an app, all is new and nothing is a change.
fn change_test(view: &View, last: Option<&View>) -> impl Fn(&Line) -> bool + use<> {
    let last = last.filter(|last| last.document == view.document && last.url == view.url);
    // Behind a modal dialog, controls are only text.
    let by_words = view.has_modal() || last.is_some_and(View::has_modal);
    let key_of = move |line: &Line| if by_words { line.words().replace(' ', "") } else { without_refs(line.key()) };
    let earlier: Option<HashSet<_>> = last.map(|last| runs::shrink(&last.lines).iter().map(key_of).collect());
    move |line| earlier.as_ref().is_some_and(|earlier| !earlier.contains(&key_of(line)))
}

/// Whether a line has refs that the agent lacks and is likely to want. On another page, a line of links or of controls
/// alone outside the main part is taken for a menu that isn't marked as one.
fn new_refs_test<'a>(view: &View, last: Option<&'a View>) -> impl Fn(&Line) -> bool + use<'a> {
    let is_same_address = last.is_some_and(|last| last.url == view.url);
    let known: HashSet<_> = last.iter().flat_map(|last| &last.lines).map(Line::key).collect();
    move |line| {
        let is_row = !line.has_only_controls() && line.controls().iter().any(|control| control.role != "link");
        let is_wanted = is_same_address || is_row || line.zone == Zone::Main;
        is_wanted && !line.controls().is_empty() && !known.contains(line.key())
    }
}

/// Puts one line in the place of each stretch that the agent has been shown.
fn without_seen(lines: &[Line], pinned: &[bool], has_new_refs: impl Fn(&Line) -> bool, shown: &Shown) -> Vec<Item> {
    // Rows and the main text are what the agent has come for, even if it has seen them in another list.
    let may_shrink = |index: usize| {
        let line = &lines[index];
        let is_content = line.has_cells()
            || has_new_refs(line)
            || line.heading_level().is_some()
            || (line.zone == Zone::Main && !line.has_only_controls());
        !pinned[index] && (line.is_furniture() || !is_content) && shown.has(line.key())
    };
    let seen: Vec<_> = (0..lines.len()).map(|index| (index, may_shrink(index))).collect();
    let goes_on = |&(one, is_seen): &(usize, bool), &(next, is_next_seen): &(usize, bool)| {
        let (one, next) = (&lines[one], &lines[next]);
        is_seen
            && is_next_seen
            && ((one.is_furniture() && next.is_furniture()) || shown.has_pair(one.key(), next.key()))
    };
    let mut items = Vec::new();
    for stretch in seen.chunk_by(goes_on) {
        let (start, is_seen) = stretch[0];
        let stretch = &lines[start..start + stretch.len()];
        let bytes: usize = stretch.iter().map(|line| line.text.len()).sum();
        let is_telling = stretch.len() >= FEWEST_SHRUNK_LINES
            || stretch.iter().any(|line| line.controls().len() > 2 || line.is_furniture());
        if is_seen && is_telling && bytes >= SHORTEST_SHRUNK_BYTES {
            items.push(Item { line: Line::new(as_before(stretch), Zone::Text), pinned: true });
        } else {
            items.extend(
                stretch.iter().zip(&pinned[start..]).map(|(line, &pinned)| Item { line: line.clone(), pinned }),
            );
        }
    }
    items
}

fn as_before(lines: &[Line]) -> String {
    let mut words = lines.iter().map(Line::words).filter(|words| !words.is_empty());
    let first = shorten(&words.next().unwrap_or_default(), NAME_CHARS);
    let last = words.next_back().map(|last| format!(" … {}", shorten(&last, NAME_CHARS))).unwrap_or_default();
    format!("({} as before: {first}{last})", counted(lines.len(), "line")).replace("… …", "…")
}

#[cfg(test)]
mod tests;
