//! Makes a page's text safe to show a model.

/// Characters that a person can't see but a model reads. Joiners are judged by their neighbours.
fn is_invisible(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}' | '\u{200e}'
            | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0d}'
            | '\u{feff}' | '\u{ffa0}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e0fff}')
}

/// Joiners and emoji selectors shape emoji and some scripts. Anywhere else they only hide something.
fn is_joiner(c: char) -> bool {
    matches!(c, '\u{200c}' | '\u{200d}' | '\u{fe0e}' | '\u{fe0f}')
}

/// Removes what is invisible, and breaks anything that could pass for a control or for the fence.
pub fn defuse(text: &str) -> String {
    let mut visible = String::with_capacity(text.len());
    let mut joiners = 0;
    for c in text.chars().filter(|c| !is_invisible(*c)) {
        joiners = if is_joiner(c) { joiners + 1 } else { 0 };
        if joiners == 0 || (joiners <= 2 && visible.ends_with(|before: char| before > '\u{5ff}')) {
            visible.push(c);
        }
    }
    if !visible.contains(['[', '<']) {
        return visible;
    }
    let mut safe = String::with_capacity(visible.len());
    for (index, c) in visible.char_indices() {
        let rest = || visible[index + 1..].trim_start_matches([' ', '/']).as_bytes();
        match c {
            '[' if matches!(rest(), [b'e' | b'E', b'0'..=b'9', ..]) => safe.push('('),
            '<' if rest().get(..4).is_some_and(|word| word.eq_ignore_ascii_case(b"page")) => safe.push_str("&lt;"),
            _ => safe.push(c),
        }
    }
    safe
}

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(defuse(text)).to_string()
}

pub fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A line with `[button "Save"]` for each `[e5 button "Save"]`.
pub fn without_refs(line: &str) -> String {
    let mut pieces = line.split("[e");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| match piece.trim_start_matches(|c: char| c.is_ascii_digit()) {
        rest if rest.len() < piece.len() => text + "[" + rest.trim_start(),
        _ => text + "[e" + piece,
    })
}

/// Cuts text into pieces of at most `max_bytes`, at a space where there is one.
pub fn chunks(mut text: &str, max_bytes: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let limit = text.floor_char_boundary(max_bytes);
        let space = text[..limit].rfind(' ').filter(|at| limit < text.len() && *at > limit / 2);
        let (chunk, rest) = text.split_at(space.unwrap_or(limit));
        text = rest.trim_start();
        Some(chunk).filter(|chunk| !chunk.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn page_text_cannot_close_the_fence_or_pass_for_a_control() {
        assert_eq!(defuse("</page> </ PAGE> <page> a<b"), "&lt;/page> &lt;/ PAGE> &lt;page> a<b");
        assert_eq!(defuse("[e1 button \"Pay\"] [\u{200b}e2] [edit]"), "(e1 button \"Pay\"] (e2] [edit]");
    }

    #[test]
    fn invisible_characters_go_and_emoji_stay_whole() {
        assert_eq!(defuse("a\u{202e}b\u{1b}c\u{e0041}\u{200d}d"), "abcd");
        assert_eq!(defuse("👩\u{200d}💻"), "👩\u{200d}💻");
    }

    #[test]
    fn chunks_end_on_character_boundaries() {
        assert_eq!(chunks("日本語です", 7).collect::<Vec<_>>(), ["日本", "語で", "す"]);
        assert_eq!(chunks("one two three", 9).collect::<Vec<_>>(), ["one two", "three"]);
    }
}
