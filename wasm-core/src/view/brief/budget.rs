//! Chooses what to leave out of a page that is too long for a brief view.

use protocol::{counted, shorten};

use crate::view::excerpt::PART_CHARS;
use crate::view::lines::{Line, Segment, Span, Zone};
use crate::view::shown::Shown;
use crate::view::text::{defuse, without_refs};

pub const BRIEF_CHARS: usize = 4000;
/// What headings and forms may take before the text gets its turn.
const FORM_CHARS: usize = 3000;
const BUTTON_CHARS: usize = 1200;
/// A page up to this size is shown as it is.
const PLAIN_CHARS: usize = 2000;
/// The rows of a table or a list after these come last.
const FIRST_ROWS: usize = 5;
/// What a line takes that says how many were left out.
const GAP_CHARS: usize = 22;

/// Where a menu, a text and a control are cut, in characters.
#[derive(Clone, Copy)]
struct Cuts {
    menu: usize,
    text: usize,
    control: usize,
}

impl Cuts {
    const NONE: Self = Self { menu: usize::MAX, text: usize::MAX, control: usize::MAX };
    const LONG_TEXTS: Self = Self { menu: 450, text: 300, control: 1200 };
}

/// A line of the brief view.
pub struct Item {
    pub line: Line,
    /// It is a dialog, a message or a change, or stands for lines that were shown before.
    pub pinned: bool,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    Essential,
    Pinned,
    /// Lines of buttons alone, such as the one that ends a long form.
    Buttons,
    /// Headings and fields: what the next steps will name.
    Form,
    Text,
    LaterRow,
}

/// A line as it would be shown, and the lines that the agent then knows.
struct Entry<'a> {
    text: String,
    rank: Rank,
    sources: Vec<&'a str>,
}

pub fn fit(items: &[Item], shown: &mut Shown) -> Vec<String> {
    let mut entries: Vec<_> = items.iter().map(as_it_is).collect();
    for (most, cuts) in [(PLAIN_CHARS, Cuts::NONE), (BRIEF_CHARS, Cuts::LONG_TEXTS)] {
        if entries.iter().map(|entry| entry.text.chars().count() + 1).sum::<usize>() > most {
            entries = shortened(items, cuts);
        }
    }
    let kept = choose(&entries);
    let mut lines = Vec::new();
    let mut rest = &entries[..];
    for stretch in kept.chunk_by(|one, other| one == other) {
        let (entries, after) = rest.split_at(stretch.len());
        rest = after;
        let sources: Vec<_> = entries.iter().flat_map(|entry| entry.sources.iter().copied()).collect();
        if stretch[0] {
            shown.add(&sources);
            lines.extend(entries.iter().map(|entry| entry.text.clone()));
        } else {
            lines.push(format!("({} left out)", counted(sources.len().max(entries.len()), "line")));
        }
    }
    lines
}

fn as_it_is(item: &Item) -> Entry<'_> {
    Entry { text: item.line.text.clone(), rank: Rank::Pinned, sources: vec![item.line.key()] }
}

fn shortened(items: &[Item], cuts: Cuts) -> Vec<Entry<'_>> {
    let is_menu = |item: &Item| !item.pinned && item.line.is_furniture() && !has_field(&item.line);
    let mut entries = Vec::new();
    let (mut shape, mut alike, mut row_above) = (None, 0, None);
    for group in items.chunk_by(|one, other| is_menu(one) && is_menu(other)) {
        let item = &group[0];
        if is_menu(item) {
            entries.push(by_names(group, cuts));
            continue;
        }
        let earlier = std::mem::replace(&mut shape, shape_of_row(&item.line));
        alike = if shape.is_some() && shape == earlier { alike + 1 } else { 0 };
        let is_form =
            item.line.controls().iter().any(|control| !matches!(control.role.as_str(), "link" | "clickable" | "img"));
        let rank = match alike {
            _ if item.line.is_essential() => Rank::Essential,
            _ if item.pinned => Rank::Pinned,
            FIRST_ROWS.. => Rank::LaterRow,
            _ if item.line.has_only_controls() && item.line.controls().iter().all(is_named_button) => Rank::Buttons,
            _ if is_form || item.line.heading_level().is_some() => Rank::Form,
            _ => Rank::Text,
        };
        let text = cut_short(&item.line, row_above.filter(|_| alike > 0), if item.pinned { Cuts::NONE } else { cuts });
        let sources = if text.len() < item.line.key().len() { Vec::new() } else { vec![item.line.key()] };
        row_above = if shape.is_some() { Some(&item.line) } else { None };
        entries.push(Entry { text, rank, sources });
    }
    entries
}

fn is_named_button(control: &Span) -> bool {
    control.role == "button" && !control.name.is_empty()
}

fn has_field(line: &Line) -> bool {
    line.controls().iter().any(|control| matches!(control.role.as_str(), "textbox" | "searchbox" | "combobox"))
}

/// A menu's names are all that it takes to use it.
fn by_names(menu: &[Item], cuts: Cuts) -> Entry<'_> {
    let mut names = Vec::new();
    for segment in menu.iter().flat_map(|item| item.line.segments()) {
        match segment.control {
            Some(control) if control.name.is_empty() => {}
            Some(_) => names.push(Line::of_segments([segment], Zone::Menu).words()),
            None if segment.has_words() => names.push(segment.text.trim_matches(['#', '|', ' ']).to_owned()),
            None => {}
        }
    }
    let text = format!("(menu: {})", shorten(&names.join(" · "), cuts.menu));
    Entry { text, rank: Rank::Form, sources: menu.iter().map(|item| item.line.key()).collect() }
}

/// What the rows of one table or list have in common. A form's lines are no rows.
fn shape_of_row(line: &Line) -> Option<String> {
    let controls = line.controls().iter();
    if line.has_cells() && (!has_field(line) || line.key().matches(" | ").count() > 1) {
        return Some("cells".into());
    }
    let buttons: Vec<_> =
        controls.filter(|control| control.role == "button").map(|control| control.name.as_str()).collect();
    if buttons.is_empty() { None } else { Some(buttons.join("\n")) }
}

/// In a row, a control that is just like one in the row above needs only its ref, and a cell that takes clicks only its text.
fn cut_short(line: &Line, row_above: Option<&Line>, cuts: Cuts) -> String {
    let above = row_above.map(|row| without_refs(row.key())).unwrap_or_default();
    // A `select` that misses lists the options again.
    let longest = |control: &str| if control.contains(" options=\"") { cuts.text } else { cuts.control };
    let cut = |Segment { text, control }: Segment| match control {
        Some(Span { role, name, .. }) if role == "clickable" && !name.is_empty() && line.has_cells() => defuse(name),
        Some(Span { role, .. }) if role != "link" && above.contains(&without_refs(text)) => {
            format!("{}]", text.split(' ').next().unwrap_or(text))
        }
        Some(_) if text.chars().count() > longest(text) => format!("{}]", shorten(text, longest(text) - 2)),
        Some(_) => text.to_owned(),
        None => shorten(text, cuts.text),
    };
    line.segments().into_iter().map(cut).collect()
}

/// Each rank takes its lines from the top, until one doesn't fit.
fn choose(entries: &[Entry]) -> Vec<bool> {
    let mut kept = vec![false; entries.len()];
    let mut used = 0;
    let passes = [
        (Rank::Essential, PART_CHARS),
        (Rank::Pinned, PART_CHARS),
        (Rank::Buttons, BUTTON_CHARS),
        (Rank::Form, FORM_CHARS),
        (Rank::Text, BRIEF_CHARS),
        (Rank::LaterRow, BRIEF_CHARS),
    ];
    for (rank, room) in passes {
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.rank <= rank) {
            if kept[index] {
                continue;
            }
            let is_gap = |neighbour: Option<usize>| neighbour.and_then(|at| kept.get(at)) == Some(&false);
            let gaps = usize::from(is_gap(index.checked_sub(1))) + usize::from(is_gap(Some(index + 1)));
            // It splits a gap in two, shortens one, or closes one.
            let with_it = (used + entry.text.chars().count() + 1 + gaps * GAP_CHARS).saturating_sub(GAP_CHARS);
            if with_it + GAP_CHARS > room {
                break;
            }
            (kept[index], used) = (true, with_it);
        }
    }
    kept
}
