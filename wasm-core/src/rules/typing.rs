//! How text gets into each kind of field, and what to make of the value that is read back.

use serde::Deserialize;

/// Of a longer text, only the end is typed key by key.
const MOST_KEYSTROKES: usize = 3000;
const KEYED_TAIL: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    Line,
    Lines,
    Editor,
    /// A date, time, colour or range.
    Formatted,
    /// An editor that draws its own lines, and takes keys through an input that nobody sees.
    Drawn,
    /// A slider or spin button that takes only arrow keys.
    Stepped,
    /// A date or time with a spin button for each part.
    Segments,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Same,
    Differs,
    /// The field took nothing.
    Rejected,
}

/// Whether a field that listens to no keys may get this in one piece. Those for tags act on each separator.
pub fn may_enter_at_once(text: &str) -> bool {
    !text.is_empty() && !text.contains(|c: char| c.is_control() || ",;".contains(c))
}

/// Splits text into what is inserted in one piece and what follows key by key.
pub fn split_for_keys(kind: FieldKind, text: &str) -> (&str, &str) {
    let length = text.chars().count();
    let keyed = match kind {
        // Editors answer keys with indents and closing brackets, so they get a key only for a last, harmless letter.
        FieldKind::Editor if text.ends_with(char::is_alphanumeric) && !text.contains('\n') => 1,
        FieldKind::Editor => 0,
        _ if length > MOST_KEYSTROKES => KEYED_TAIL,
        _ => length,
    };
    text.split_at(text.char_indices().nth(length - keyed).map_or(text.len(), |(index, _)| index))
}

pub fn judge(kind: FieldKind, before: &str, wanted: &str, now: &str) -> Verdict {
    if now == wanted || (matches!(kind, FieldKind::Editor | FieldKind::Drawn) && now.trim_end() == wanted.trim_end()) {
        return Verdict::Same;
    }
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    // A mask may spell the same value another way, and a field for tags empties itself after a separator.
    if now == before && letters(now) != letters(wanted) && !wanted.ends_with([',', '\n']) {
        return Verdict::Rejected;
    }
    Verdict::Differs
}

#[cfg(test)]
mod tests {
    use super::FieldKind::*;
    use super::*;

    #[test]
    fn which_characters_get_keys() {
        let long = "é".repeat(MOST_KEYSTROKES + 1);
        for (kind, text, keyed) in
            [(Line, "añb", 3), (Lines, &long, KEYED_TAIL), (Editor, "añb", 1), (Editor, "f(", 0), (Editor, "a\nb", 0)]
        {
            let (head, tail) = split_for_keys(kind, text);
            assert_eq!((format!("{head}{tail}").as_str(), tail.chars().count()), (text, keyed));
        }
    }

    #[test]
    fn what_a_value_means() {
        for (kind, before, wanted, now, verdict) in [
            (Line, "", "abc", "abc", Verdict::Same),
            (Editor, "", "abc", "abc\n", Verdict::Same),
            (Lines, "", "abc", "abc\n", Verdict::Differs),
            (Line, "", "abcdef", "abc", Verdict::Differs),
            (Line, "", "abc", "", Verdict::Rejected),
            (Line, "(555) 12", "55512", "(555) 12", Verdict::Differs),
            (Line, "", "tag,", "", Verdict::Differs),
        ] {
            assert_eq!(judge(kind, before, wanted, now), verdict, "{wanted:?} became {now:?}");
        }
    }
}
