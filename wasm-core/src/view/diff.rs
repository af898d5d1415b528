//! The lines that changed between two views: `+` is new, `~` has changed, `-` is gone.

use protocol::{counted, shorten};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::lines::Line;
use super::text;

/// Past this many changed lines the whole page says more, and finding the least diff would take quadratic time.
const MOST_CHANGED_LINES: usize = 1500;
/// A run names the lines that went for as long as they fit in this, and at least `Room::gone_lines` of them.
const GONE_CHARS: usize = 300;

/// How much is said of the lines that are not on the page as new or changed ones.
#[derive(Clone, Copy)]
pub struct Room {
    line_chars: usize,
    gone_lines: usize,
}

impl Room {
    pub const USUAL: Self = Self { line_chars: 80, gone_lines: 6 };
    pub const BRIEF: Self = Self { line_chars: 50, gone_lines: 2 };
}

/// `None` if too much has changed for a list of changes to help.
pub fn changes(old: &[Line], new: &[Line], room: Room) -> Option<Vec<String>> {
    let [old_keys, new_keys] = [old, new].map(|lines| lines.iter().map(Line::key).collect::<Vec<_>>());
    if old_keys == new_keys {
        return Some(Vec::new());
    }
    if unmatched(&old_keys, &new_keys) > MOST_CHANGED_LINES {
        return None;
    }
    let mut out = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
        let (tag, gone, came) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        if let Some(before) = came.start.checked_sub(1) {
            out.push(format!("  {}", context(&new[before].text, room)));
        }
        let (gone, came) = (&old[gone], &new[came]);
        let mark = |index| if index < gone.len() { '~' } else { '+' };
        out.extend(came.iter().enumerate().map(|(index, line)| format!("{} {}", mark(index), line.text)));
        out.extend(name_gone(&not_replaced(gone, came), room));
    }
    Some(out)
}

/// Those of the `gone` lines that are left when each line that came has taken the place of the one most like it.
/// They must not offer their refs.
fn not_replaced(gone: &[Line], came: &[Line]) -> Vec<String> {
    if gone.len() <= came.len() {
        return Vec::new();
    }
    let [mut gone, mut came] =
        [gone, came].map(|lines| lines.iter().map(|line| text::without_refs(line.key())).collect::<Vec<_>>());
    // A line that only has new refs is still there, so it chooses first.
    came.retain(|line| gone.iter().position(|old| old == line).map(|index| gone.remove(index)).is_none());
    for line in came {
        let shared_start = |index: &usize| gone[*index].bytes().zip(line.bytes()).take_while(|(a, b)| a == b).count();
        if let Some(index) = (0..gone.len()).rev().max_by_key(shared_start) {
            gone.remove(index);
        }
    }
    gone
}

fn name_gone(gone: &[String], room: Room) -> Vec<String> {
    let (mut named, mut chars) = (Vec::new(), 0);
    for line in gone.iter().map(|line| shorten(line, room.line_chars)) {
        chars += line.chars().count();
        if chars > GONE_CHARS && named.len() >= room.gone_lines {
            named.push(format!("- ({} more)", counted(gone.len() - named.len(), "line")));
            break;
        }
        named.push(format!("- {line}"));
    }
    named
}

/// How many lines have no twin, or a different neighbour, on the other side: a cheap measure of the diff's size.
fn unmatched(old: &[&str], new: &[&str]) -> usize {
    let mut balance = std::collections::HashMap::<&[&str], isize>::new();
    for (lines, weight) in [(old, 1), (new, -1)] {
        lines.windows(2).for_each(|pair| *balance.entry(pair).or_default() += weight);
    }
    balance.values().map(|count| count.unsigned_abs()).sum()
}

/// The start of a line, cut so that no control is left half open.
fn context(line: &str, room: Room) -> String {
    let short = shorten(line, room.line_chars);
    match short.rfind("[e").filter(|at| short.len() != line.len() && !short[*at..].contains(']')) {
        Some(0) => shorten(&text::without_refs(line), room.line_chars),
        Some(at) => format!("{}…", &short[..at]),
        None => short,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::lines::Zone;

    fn check(old: &str, new: &str, expected: &str) {
        let lines = |text: &str| text.split('/').map(|line| Line::new(line, Zone::Text)).collect::<Vec<_>>();
        assert_eq!(changes(&lines(old), &lines(new), Room::USUAL).unwrap().join("/"), expected);
    }

    #[test]
    fn only_changed_lines_are_shown_each_run_after_its_neighbour() {
        check("a/b/c", "a/b/c", "");
        check("a/b/c", "a/b/x/c", "  b/+ x");
        check("a/b/c", "a/x/c", "  a/~ x");
        check("a/b/c/d", "a/x/d", "  a/~ x/- c");
    }

    #[test]
    fn lines_that_went_are_named_while_they_are_short() {
        let gone = |count: usize, width: usize| {
            let old: Vec<_> = (0..count).map(|number| Line::new(format!("{number:width$}"), Zone::Text)).collect();
            changes(&old, &[], Room::BRIEF).unwrap()
        };
        assert_eq!(gone(4, 1), ["- 0", "- 1", "- 2", "- 3"]);
        assert_eq!(gone(20, 30)[10..], ["- (10 lines more)"]);
    }

    #[test]
    fn a_line_that_only_has_new_refs_is_not_named_as_gone() {
        check("9:00 [e1 link]/9:30 [e2 link]", "9:30 [e3 link]", "~ 9:30 [e3 link]/- 9:00 [link]");
        check("Mug 1/Total 2", "Total 1", "~ Total 1/- Mug 1");
    }

    #[test]
    fn a_line_that_is_gone_loses_its_refs() {
        check("a/Bob [e7 button \"Delete\"]", "a", "  a/- Bob [button \"Delete\"]");
    }
}
