//! The headline for a target that stands for no element, or for several: all that it takes to guess right next time.

use protocol::target::{Query, Target};

use crate::step::problem::{Candidate, Usage};
use crate::view::text::quoted;

pub fn no_match(target: &Target, usage: Usage, total: usize, nearest: &[Candidate]) -> String {
    let name = match target {
        Target::Locator { query, .. } => plain_name(query),
        _ => None,
    };
    let nothing = match usage {
        _ if name.is_none() => "nothing",
        Usage::Type => "no text field",
        Usage::Select => "no list of options",
        Usage::Check => "no checkbox, radio button or switch",
        Usage::Point | Usage::Keys | Usage::Area | Usage::Upload => "nothing",
    };
    let without_nth = if total > 0 { format!(" (without `nth`, {total} do)") } else { String::new() };
    let advice = match name {
        Some(name) if name.starts_with(['#', '.', '[']) => "A CSS selector starts with css=.".into(),
        _ if nearest.is_empty() => "Take a snapshot to see what is there.".into(),
        _ => format!("Nearest: {}.", listed(nearest)),
    };
    format!("{nothing} matches {target}{without_nth}. Nothing was done. {advice}")
}

pub fn ambiguous(target: &Target, total: usize, first: &[Candidate]) -> String {
    let more = if total > first.len() { "; …" } else { "" };
    let advice = "Use a ref, put `in=TEXT >> ` before it, or add ` >> nth=0`";
    format!("{target} matches {total} elements: {}{more}. Nothing was done. {advice}.", listed(first))
}

fn plain_name(query: &Query) -> Option<&str> {
    match query {
        Query::Plain { text, .. } => Some(text),
        Query::In { inner, .. } | Query::Inside { inner, .. } | Query::Frame { inner, .. } => plain_name(inner),
        _ => None,
    }
}

fn listed(candidates: &[Candidate]) -> String {
    let words = |Candidate { control, row }: &Candidate| match row.is_empty() {
        true => control.to_string(),
        false => format!("{control} in {}", quoted(row)),
    };
    candidates.iter().map(words).collect::<Vec<_>>().join("; ")
}
