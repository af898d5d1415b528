//! Cuts the text of a `do` or a flow into steps, and each step into words, as a shell would. Nothing is expanded.

pub struct Line {
    /// Where it starts, from 1.
    pub number: usize,
    /// Where it ends.
    pub last: usize,
    pub words: Vec<String>,
}

/// Leaves out blank lines and comments. An error names its line.
pub fn split(text: &str) -> impl Iterator<Item = Result<Line, String>> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let (mut start, mut next_number) = (0, 1);
    std::iter::from_fn(move || {
        while start < text.len() {
            let (rest, number) = (&text[start..], next_number);
            let length = step_length(rest);
            let step = &rest[..length.unwrap_or(rest.len())];
            start += step.len();
            next_number += step.matches('\n').count();
            match length.and_then(|_| shell_words::split(step).ok()) {
                Some(words) if words.is_empty() => {}
                Some(words) => {
                    return Some(Ok(Line { number, last: number + step.trim_end().matches('\n').count(), words }));
                }
                None => {
                    let advice = r#"Put text that has an apostrophe in double quotes: "it's"."#;
                    return Some(Err(format!("line {number}: a quote is never closed. {advice}")));
                }
            }
        }
        None
    })
}

/// Up to the first line break that is neither quoted nor escaped. `None` if a quote is left open.
fn step_length(text: &str) -> Option<usize> {
    let mut chars = text.char_indices();
    let mut before = ' ';
    while let Some((index, c)) = chars.next() {
        match c {
            '\n' => return Some(index + 1),
            '#' if before == ' ' || before == '\t' => {
                return Some(text[index..].find('\n').map_or(text.len(), |end| index + end + 1));
            }
            '\\' => drop(chars.next()),
            // A shell would join `don't` with the next line that has an apostrophe, and type the steps between them.
            '\'' | '"' => skip_quoted(&mut chars, c, !before.is_alphanumeric())?,
            _ => {}
        }
        before = c;
    }
    Some(text.len())
}

fn skip_quoted(chars: &mut std::str::CharIndices, quote: char, may_span_lines: bool) -> Option<()> {
    loop {
        match chars.next()?.1 {
            '\n' if !may_span_lines => return None,
            '\\' if quote == '"' => drop(chars.next()),
            c if c == quote => return Some(()),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines_of(text: &str) -> Result<Vec<String>, String> {
        split(text).map(|line| line.map(|Line { number, words, .. }| format!("{number} {}", words.join("|")))).collect()
    }

    #[test]
    fn text_as_people_save_it() {
        let text = "\u{feff}# Don't mind this\r\n\r\n  click 'Save all'  # nor \"this\r\nopen a.test/#b\rpress Tab";
        assert_eq!(lines_of(text).unwrap(), ["3 click|Save all", "4 open|a.test/#b", "5 press|Tab"]);
    }

    #[test]
    fn a_step_may_span_lines_and_nothing_is_expanded() {
        let text = "type Note \"it's $HOME\n# `id` \\\"x\\\"\" \\\n --submit\ntype a 'b'\\''c\nd' *";
        assert_eq!(lines_of(text).unwrap(), ["1 type|Note|it's $HOME\n# `id` \"x\"|--submit", "4 type|a|b'c\nd|*"]);
    }

    #[test]
    fn an_open_quote_swallows_no_other_step() {
        for text in ["click a\ntype A don't\ntype B isn't", "click a\ntype A \"open\nclick b"] {
            assert!(lines_of(text).unwrap_err().starts_with("line 2: a quote is never closed"), "{text}");
        }
    }
}
