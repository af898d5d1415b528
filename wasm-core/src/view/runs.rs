//! Shrinks a run of nameless or alike controls, such as the squares of a calendar, to its first and its last.

use super::lines::{Line, Segment};

const SHORTEST_RUN: usize = 8;

pub fn shrink(lines: &[Line]) -> Vec<Line> {
    let looks: Vec<_> = lines.iter().map(look_of_line).collect();
    let mut start = 0;
    let mut shrunk = Vec::new();
    for group in looks.chunk_by(|one, other| one.is_some() && one == other) {
        let group = &lines[start..start + group.len()];
        start += group.len();
        let space = Segment { text: " ", control: None };
        let segments: Vec<_> = group.iter().map(Line::segments).collect::<Vec<_>>().join(&space);
        match shrink_segments(&segments, &group[0]) {
            Some(line) => shrunk.push(line),
            None => shrunk.extend_from_slice(group),
        }
    }
    shrunk
}

/// What alike controls share: all but their figures and their hint. One that holds a value is like no other.
fn look_of(segment: &Segment) -> Option<String> {
    if segment.control.is_none() || segment.text.contains(" value=\"") {
        return None;
    }
    let (shown, hint) = segment.text.split_once(" hint=\"").unwrap_or((segment.text, ""));
    let after_hint = hint.rsplit_once('"').map_or("", |(_, rest)| rest);
    Some(format!("{shown}{after_hint}").replace(|c: char| c.is_ascii_digit() || c == ']', ""))
}

/// Whether the second has the name of the first, or counts on from it. Any other figures would be lost in a run.
fn goes_on(one: &Segment, next: &Segment) -> bool {
    let figures = |segment: &Segment| -> Vec<Option<u64>> {
        let name = segment.control.map_or("", |control| control.name.as_str());
        name.split(|c: char| !c.is_ascii_digit())
            .filter(|digits| !digits.is_empty())
            .map(|digits| digits.parse().ok())
            .collect()
    };
    let (mut ones, nexts) = (figures(one), figures(next));
    let is_same = ones == nexts;
    if let Some(Some(last)) = ones.last_mut() {
        *last = last.saturating_add(1);
    }
    look_of(one).is_some() && look_of(one) == look_of(next) && (is_same || ones == nexts)
}

/// For a line of nothing but alike controls.
fn look_of_line(line: &Line) -> Option<String> {
    if !line.has_only_controls() {
        return None;
    }
    let segments = line.segments();
    let mut looks = segments.iter().filter(|segment| segment.control.is_some()).map(look_of);
    let first = looks.next()??;
    if looks.all(|look| look.as_ref() == Some(&first)) { Some(first) } else { None }
}

/// `None` if there is no run.
fn shrink_segments(segments: &[Segment], like: &Line) -> Option<Line> {
    let telling = segments.iter().enumerate().filter(|(_, segment)| segment.control.is_some() || segment.has_words());
    let telling: Vec<_> = telling.collect();
    let runs = telling.chunk_by(|(_, one), (_, next)| goes_on(one, next)).filter(|run| run.len() >= SHORTEST_RUN);
    let gaps: Vec<_> =
        runs.map(|run| (run[0].0, run[run.len() - 1].0, format!(" ({} more like these) ", run.len() - 2))).collect();
    if gaps.is_empty() {
        return None;
    }
    let (mut kept, mut from) = (Vec::new(), 0);
    for (first, last, words) in &gaps {
        kept.extend_from_slice(&segments[from..=*first]);
        kept.push(Segment { text: words, control: None });
        from = *last;
    }
    kept.extend_from_slice(&segments[from..]);
    Some(Line::of_segments(kept, like.zone))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::lines::View;

    fn shrunk(lines: &[String]) -> Vec<String> {
        shrink(&View::sketch(lines, 1).lines).into_iter().map(|line| line.text).collect()
    }

    #[test]
    fn nameless_squares_become_one_line_however_they_are_laid_out() {
        for lines in
            [vec!["{clickable}".to_owned(); 335], vec!["{clickable} | ".repeat(5); 67], vec!["{clickable}".repeat(335)]]
        {
            let shrunk = shrunk(&lines);
            assert_eq!(shrunk.len(), 1);
            assert!(shrunk[0].starts_with("[e1 clickable] (333 more like these) [e335 clickable]"), "{shrunk:?}");
        }
    }

    #[test]
    fn names_that_count_on_are_alike_and_other_figures_are_kept() {
        let prices: String = (1..=10).map(|step| format!("{{button ${}}}", 35 * step)).collect();
        assert!(!shrunk(&[prices])[0].contains("more"));
        let days: String = (1..=30).map(|day| format!("{{button {day}}}")).collect();
        let expected = r#"May [e1 button "1"] (28 more like these) [e30 button "30"] [e31 link "Next"]"#;
        assert_eq!(shrunk(&[format!("May {days} {{link Next}}")]), [expected]);
    }

    #[test]
    fn words_between_controls_are_kept() {
        let rows: Vec<_> = (0..20).map(|row| format!("Row {row} {{button Add}}")).collect();
        assert_eq!(shrunk(&rows).len(), 20);
        assert!(!shrunk(&[rows.concat()])[0].contains("more"));
    }
}
