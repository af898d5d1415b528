//! Keeps a chain's closing view from repeating the look just before it.

use std::collections::HashSet;

/// The fenced `view` without the lines that `look` has. `None` if that leaves nothing.
pub fn without(view: String, look: &str) -> Option<String> {
    let shown: HashSet<_> = look.lines().collect();
    let lines: Vec<_> = view.lines().collect();
    let [opening, body @ .., closing] = &lines[..] else { return Some(view) };
    if body.is_empty() || body.contains(closing) {
        return Some(view);
    }
    // A list of changes stays whole or goes whole, since each line is placed by the one above it.
    if opening.ends_with(" changes>") {
        let is_shown = |line: &str| line.strip_prefix(['+', '~']).is_some_and(|rest| shown.contains(rest.trim_start()));
        return if body.iter().all(|line| line.starts_with("  ") || is_shown(line)) { None } else { Some(view) };
    }
    let left: Vec<_> = body.iter().copied().filter(|line| !shown.contains(line)).collect();
    if left.is_empty() { None } else { Some(format!("{opening}\n{}\n{closing}", left.join("\n"))) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_look_has_shown_is_dropped() {
        let fenced = |kind: &str, body: &str| format!("<page title=\"Shop\"{kind}>\n{body}\n</page>");
        for (kind, body, left) in [
            (" brief", "Saved", None),
            (" brief", "Saved\nCard declined", Some("Card declined")),
            (" changes", "  Cart\n+ Saved", None),
            (" changes", "+ Saved\n- Mug", Some("+ Saved\n- Mug")),
        ] {
            assert_eq!(without(fenced(kind, body), &fenced("", "Saved")), left.map(|left| fenced(kind, left)));
        }
    }
}
