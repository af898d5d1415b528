//! How text gets into each kind of field, and what to make of the value that is read back.

use serde::Deserialize;

/// Of a longer text, only the end is typed key by key.
const MOST_KEYSTROKES: usize = 3000;
const KEYED_TAIL: usize = 20;
/// Keys that have been sent still arrive after the owner has taken the tab, so there are few.
const KEYS_AT_ONCE: usize = 4;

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
    /// It means something else: another number, or only the start of the text.
    Altered,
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

/// The start of the text whose keys may be sent without waiting for each. Digits and marks are what masks rewrite.
pub fn keys_at_once(text: &str) -> &str {
    let is_plain = |c: &char| (c.is_alphabetic() || *c == ' ') && c.len_utf16() == 1;
    &text[..text.chars().take_while(is_plain).take(KEYS_AT_ONCE).map(char::len_utf8).sum()]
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
    let is_altered = match (readings(wanted), readings(now)) {
        (typed, held) if !typed.is_empty() && !held.is_empty() => !typed.iter().any(|number| held.contains(number)),
        _ => !now.is_empty() && letters(wanted).strip_prefix(&letters(now)).is_some_and(|rest| !rest.is_empty()),
    };
    if is_altered && matches!(kind, FieldKind::Line | FieldKind::Lines) { Verdict::Altered } else { Verdict::Differs }
}

/// The numbers that an amount may stand for, since a point or a comma may set off the decimals or the thousands.
fn readings(text: &str) -> Vec<f64> {
    let figures = text.replace(|c: char| c.is_whitespace() || "$€£¥%".contains(c), "");
    let reading = |(decimals, thousands): (char, char)| {
        let (whole, fraction) = figures.split_once(decimals).unwrap_or((&figures, ""));
        let is_grouped = whole.split(thousands).skip(1).all(|group| group.len() == 3);
        format!("{}.{fraction}", whole.replace(thousands, "")).parse().ok().filter(|_| is_grouped)
    };
    [('.', ','), (',', '.')].into_iter().filter_map(reading).collect()
}

#[cfg(test)]
mod tests {
    use super::FieldKind::*;
    use super::*;

    #[test]
    fn only_a_few_letters_go_at_once() {
        assert_eq!(["Zoë Smith", "ab12", "1a", "a\nb"].map(keys_at_once), ["Zoë ", "ab", "", "a"]);
    }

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
            (Line, "", "abcdef", "abc", Verdict::Altered),
            (Line, "", "12,50", "1250", Verdict::Altered),
            (Line, "", "20", "8", Verdict::Altered),
            (Line, "", "1,250", "1250", Verdict::Differs),
            (Line, "", "1250.50", "€ 1.250,5", Verdict::Differs),
            (Line, "", "5551234", "+1 555-1234", Verdict::Differs),
            (Line, "", "2025-01-05", "1/5/2025", Verdict::Differs),
            (Stepped, "", "47", "45", Verdict::Differs),
            (Line, "", "abc", "", Verdict::Rejected),
            (Line, "(555) 12", "55512", "(555) 12", Verdict::Differs),
            (Line, "", "tag,", "", Verdict::Differs),
        ] {
            assert_eq!(judge(kind, before, wanted, now), verdict, "{wanted:?} became {now:?}");
        }
    }
}
