//! Chooses what to show of a page that the agent has seen before.

use super::diff::Room;
use super::excerpt::{Excerpt, ExcerptKind, PART_CHARS};
use super::lines::{Line, View};
use super::{diff, runs};

/// A list of changes up to this size is shown even if the whole page would be as short.
const SHORT_LIST_BYTES: usize = 400;

#[derive(Debug, PartialEq)]
pub enum Comparison {
    /// The whole page says more than a list of changes would.
    WholePage,
    ModalOpened,
    Changes {
        excerpt: Option<Excerpt>,
        /// The action changed nothing, though the page may have changed before it.
        unchanged: bool,
    },
}

#[derive(Clone, Copy, Default)]
pub struct Style {
    /// What changed before the action is not told apart: it was the work of the chain's other steps.
    pub net: bool,
    pub brief: bool,
}

/// `last` is what the agent last saw, and `before` is the page just before its action.
pub fn compare(last: &View, before: &View, now: &View, style: Style) -> Comparison {
    if last.document != now.document {
        return Comparison::WholePage;
    }
    if now.has_modal() && !last.has_modal() {
        return Comparison::ModalOpened;
    }
    let changes = |old: &View, new: &View| match style.brief {
        true => diff::changes(&runs::shrink(&old.lines), &runs::shrink(&new.lines), Room::BRIEF),
        false => diff::changes(&old.lines, &new.lines, Room::USUAL),
    };
    let same_lines = before.lines.iter().map(Line::key).eq(now.lines.iter().map(Line::key));
    let unchanged = same_lines && before.url == now.url && before.title == now.title;
    let before = if style.net { last } else { before };
    let Some(earlier_changes) = changes(last, before) else { return Comparison::WholePage };
    let Some(own_changes) = changes(before, now) else { return Comparison::WholePage };

    let mut lines = Vec::new();
    if !earlier_changes.is_empty() {
        lines.push("(since the last reply)".to_owned());
        lines.extend(earlier_changes);
        if !own_changes.is_empty() {
            lines.push("(after this action)".to_owned());
        }
    }
    lines.extend(own_changes);
    let body = lines.join("\n");

    let whole_bytes: usize = now.lines.iter().map(|line| line.text.len() + 1).sum();
    if body.len() > PART_CHARS || (body.len() > SHORT_LIST_BYTES && body.len() > whole_bytes * 4 / 5) {
        return Comparison::WholePage;
    }
    if body.is_empty() && before.title == now.title {
        return Comparison::Changes { excerpt: None, unchanged };
    }
    let excerpt = Excerpt { title: now.title.clone(), kind: ExcerptKind::Changes, body };
    Comparison::Changes { excerpt: Some(excerpt), unchanged }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::lines::Zone;

    fn view(text: &str) -> View {
        View { lines: text.split('/').map(|line| Line::new(line, Zone::Text)).collect(), ..View::default() }
    }

    #[test]
    fn what_changed_before_the_action_is_told_apart_from_what_it_did() {
        for (last, before, now, shown, nothing_changed) in [
            ("a", "a", "a", "", true),
            ("a", "a", "a/b", "  a/+ b", false),
            ("a", "a/b", "a/b", "(since the last reply)/  a/+ b", true),
            ("a", "a/b", "a/b/c", "(since the last reply)/  a/+ b/(after this action)/  b/+ c", false),
        ] {
            let Comparison::Changes { excerpt, unchanged } =
                compare(&view(last), &view(before), &view(now), Style::default())
            else {
                panic!("{now} is not shown as changes");
            };
            let body = excerpt.map(|excerpt| excerpt.body).unwrap_or_default();
            assert_eq!((body.replace('\n', "/").as_str(), unchanged), (shown, nothing_changed));
        }
    }

    #[test]
    fn a_new_document_is_shown_whole() {
        let now = View { document: "another".into(), ..view("a") };
        assert_eq!(compare(&view("a"), &view("a"), &now, Style::default()), Comparison::WholePage);
    }

    #[test]
    fn a_menu_that_a_chain_opened_and_closed_is_not_shown() {
        let net = compare(&view("a"), &view("a/menu"), &view("a"), Style { net: true, brief: false });
        assert_eq!(net, Comparison::Changes { excerpt: None, unchanged: false });
    }
}
