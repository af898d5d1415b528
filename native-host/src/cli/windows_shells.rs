//! Undoes what two shells on Windows do to a program's arguments.

use std::ffi::OsString;

use serde_json::{Map, Value};

use crate::environment::env_text;

/// The arguments that are files, for which Git Bash's paths are right.
const FILE_ARGUMENTS: [&str; 3] = ["out", "files", "each"];

/// This process's arguments, with the quotes that PowerShell 5.1 has failed to escape.
pub fn arguments() -> Vec<OsString> {
    #[cfg(windows)]
    if let Some(words) = crate::windows::command_line().as_deref().and_then(split_unescaped) {
        return words.into_iter().map(OsString::from).collect();
    }
    std::env::args_os().collect()
}

/// PowerShell 5.1 puts quotes around an argument that has spaces, and leaves those within it bare. `None` for a line
/// that has no such argument, or that was written in any other way.
#[cfg(any(windows, test))]
fn split_unescaped(line: &str) -> Option<Vec<String>> {
    let has_doubled = line.split("\"\"").skip(1).any(|after| after.starts_with(char::is_alphanumeric));
    if has_doubled || line.contains("\\\"") {
        return None;
    }
    let (mut words, mut rest) = (Vec::new(), line.trim_start());
    while !rest.is_empty() {
        let (word, after) = match rest.strip_prefix('"') {
            Some(inside) => inside.split_at(closing_quote(inside)?),
            None => rest.split_at(end_of_bare_word(rest)),
        };
        let keeps_quotes = rest.starts_with(['"', '{', '[']);
        words.push(if keeps_quotes { word.to_owned() } else { word.replace('"', "") });
        rest = after.strip_prefix('"').unwrap_or(after).trim_start();
    }
    words.iter().any(|word| word.contains('"')).then_some(words)
}

#[cfg(any(windows, test))]
fn closing_quote(text: &str) -> Option<usize> {
    // The others close a quotation within it.
    for (at, _) in text.match_indices('"').step_by(2) {
        if text[at + 1..].chars().next().is_none_or(char::is_whitespace) {
            return Some(at);
        }
        if !text[..at].ends_with([' ', '\n', '=', ':', ',', '(', '[', '{']) {
            return None;
        }
    }
    None
}

#[cfg(any(windows, test))]
fn end_of_bare_word(text: &str) -> usize {
    let mut is_quoted = false;
    let ends = |c: char| {
        is_quoted ^= c == '"';
        !is_quoted && c.is_ascii_whitespace()
    };
    text.find(ends).unwrap_or(text.len())
}

/// Git Bash takes `/thanks` for a file, and passes on `C:/Program Files/Git/thanks`.
pub fn restore_slashes(arguments: &mut Map<String, Value>) {
    let Some(root) = git_bash_root() else { return };
    for (_, value) in arguments.iter_mut().filter(|(name, _)| !FILE_ARGUMENTS.contains(&name.as_str())) {
        let values = match value {
            Value::Array(values) => values.as_mut_slice(),
            value => std::slice::from_mut(value),
        };
        for value in values {
            if let Value::String(text) = value {
                *text = without_root(text, &root);
            }
        }
    }
}

fn git_bash_root() -> Option<String> {
    env_text("MSYSTEM").filter(|_| cfg!(windows) && env_text("MSYS_NO_PATHCONV").is_none())?;
    // It is in `usr/bin`.
    let root = which::which("cygpath").ok()?.ancestors().nth(3)?.to_str()?.replace('\\', "/");
    Some(format!("{}/", root.trim_end_matches('/')))
}

fn without_root(text: &str, root: &str) -> String {
    text.strip_prefix(root).map_or_else(|| text.replacen(&format!("={root}"), "=/", 1), |rest| format!("/{rest}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powershells_bare_quotes_are_kept() {
        for (line, words) in [
            (
                r#""C:\a b\t.exe"  do "click "Place order"" back"#,
                &[r"C:\a b\t.exe", "do", r#"click "Place order""#, "back"][..],
            ),
            (
                r#"t "type "First name" Ada" "type Note """ """#,
                &["t", r#"type "First name" Ada"#, r#"type Note """#, ""],
            ),
            (r#"t "{"item": "7", "note": "a b"}" a="b c""#, &["t", r#"{"item": "7", "note": "a b"}"#, "a=b c"]),
            (r#"t [{"do":"type","text":"a b"}]"#, &["t", r#"[{"do":"type","text":"a b"}]"#]),
        ] {
            assert_eq!(split_unescaped(line).unwrap(), words);
        }
    }

    #[test]
    fn other_shells_lines_are_left_to_the_usual_rules() {
        for line in [
            r#"t do "click \"Place order\"""#,
            r#"t do "click ""Place order""""#,
            r#"t upload "C:\My files"\a.txt "b c""#,
            r#"t flow run x item="Steel kettle" "a b""#,
            r#"t "never closed"#,
        ] {
            assert_eq!(split_unescaped(line), None, "{line}");
        }
    }

    #[test]
    fn git_bashs_root_is_taken_off() {
        for (sent, typed) in [("C:/Git/thanks", "/thanks"), ("to=C:/Git/", "to=/"), ("see C:/Git/x", "see C:/Git/x")] {
            assert_eq!(without_root(sent, "C:/Git/"), typed);
        }
    }
}
