//! Looks for a text in a view, for `wait`, and for `snapshot --find`, which shows each match with its row, card or section.

use std::ops::Range;

use super::lines::{Line, View, Zone};
use super::text::squeeze;

/// A larger block would bury the match, which then gets only its neighbours.
const BLOCK_BYTES: usize = 1500;

/// A text to look for: as a reply shows it, or as a person reads it, across links and cells.
pub struct Wanted {
    as_shown: String,
    as_read: String,
}

impl Wanted {
    pub fn new(text: &str) -> Self {
        Self { as_shown: squeeze(text).to_lowercase(), as_read: as_read(text) }
    }

    pub fn is_in(&self, lines: &[Line]) -> bool {
        let joined = |text_of: fn(&Line) -> String| lines.iter().map(text_of).collect::<Vec<_>>().join(" ");
        joined(|line| line.text.to_lowercase()).contains(&self.as_shown)
            || (!self.as_read.is_empty() && as_read(&joined(Line::words)).contains(&self.as_read))
    }
}

/// Without the marks that a snapshot adds to a page's text.
fn as_read(text: &str) -> String {
    let unmarked = ["~~", "^{", "_{", "}"].iter().fold(text.to_owned(), |text, mark| text.replace(mark, ""));
    squeeze(&unmarked.replace(['|', '¦'], " ")).to_lowercase()
}

/// The lines to show, and how many of them contain `wanted`.
pub fn find(view: &View, wanted: &str) -> (Vec<Line>, usize) {
    let wanted = Wanted::new(wanted);
    let blocks = smallest_blocks(view);
    let mut kept = vec![false; view.lines.len()];
    let mut heading = None;
    let mut count = 0;
    for (index, line) in view.lines.iter().enumerate() {
        if line.heading_level().is_some() {
            heading = Some(index);
        }
        if !wanted.is_in(std::slice::from_ref(line)) {
            continue;
        }
        count += 1;
        let neighbours = index.saturating_sub(1)..(index + 2).min(kept.len());
        let around = match &blocks[index] {
            Some(block) if block.len() > 1 || heading != Some(index) => block.clone(),
            _ if heading == Some(index) => section_under(&view.lines, index),
            _ => neighbours,
        };
        for near in around.chain(heading) {
            kept[near] = true;
        }
    }
    let mut lines = Vec::new();
    for (index, line) in view.lines.iter().enumerate().filter(|(index, _)| kept[*index]) {
        if index > 0 && !kept[index - 1] && !lines.is_empty() {
            lines.push(Line::new("…", Zone::Text));
        }
        lines.push(Line::new(line.text.clone(), Zone::Main));
    }
    (lines, count)
}

/// For each line, the smallest block that it is in, if that is short enough to show.
fn smallest_blocks(view: &View) -> Vec<Option<Range<usize>>> {
    let is_short = |block: &&Range<usize>| block.len() == 1 || fitting(&view.lines[(*block).clone()]) == block.len();
    let mut blocks: Vec<_> = view.blocks.iter().filter(is_short).collect();
    blocks.sort_by_key(|block| std::cmp::Reverse(block.len()));
    let mut smallest = vec![None; view.lines.len()];
    for block in blocks {
        smallest[block.clone()].fill(Some(block.clone()));
    }
    smallest
}

/// Up to the next heading of its level, as far as there is room.
fn section_under(lines: &[Line], heading: usize) -> Range<usize> {
    let level = lines[heading].heading_level();
    let rest = &lines[heading + 1..];
    let rest = &rest[..fitting(rest)];
    let end = rest.iter().position(|line| line.heading_level().is_some_and(|other| Some(other) <= level));
    heading..heading + 1 + end.unwrap_or(rest.len())
}

/// How many of the first lines there is room for.
fn fitting(lines: &[Line]) -> usize {
    let mut bytes = 0;
    let fits = |line: &&Line| {
        bytes += line.text.len();
        bytes <= BLOCK_BYTES
    };
    lines.iter().take_while(fits).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(lines: &str, blocks: &[Range<usize>], wanted: &str) -> String {
        let view = View { blocks: blocks.to_vec(), ..View::sketch(&lines.split('/').collect::<Vec<_>>(), 1) };
        find(&view, wanted).0.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("/")
    }

    #[test]
    fn a_match_comes_with_its_smallest_block_and_its_heading() {
        let cells = "# Notes/In 1/icons/In 2/sum(x)/icons/Out 42/In 3";
        assert_eq!(found(cells, &[1..3, 3..7, 0..8], "SUM"), "# Notes/…/In 2/sum(x)/icons/Out 42");
        assert_eq!(found("a | 1/b | 2/c | 3", &[0..1, 1..2, 2..3], "b"), "b | 2");
    }

    #[test]
    fn text_is_matched_as_it_reads_and_as_it_is_shown() {
        let view = View::sketch(&["Deleting {link report}. Ann | {button Edit}", "Done ~~$30~~ $24"], 1);
        for text in ["deleting report.", "Ann Edit", "Edit Done", "$30 $24", "button \"Edit\"", "Ann | "] {
            assert!(Wanted::new(text).is_in(&view.lines), "{text}");
        }
        assert!(!Wanted::new("Deleting Ann").is_in(&view.lines));
    }

    #[test]
    fn without_a_block_it_comes_with_its_section_or_its_neighbours() {
        assert_eq!(found("a/## Fees/b/### Late/c/## Other/d", &[], "fees"), "## Fees/b/### Late/c");
        let long = format!("a/b/c/d/{}/{}", "x".repeat(1000), "y".repeat(1000));
        assert_eq!(found(&long, &[0..6, 4..6], "b"), "a/b/c");
    }
}
