//! A console message as text: its format string filled in, and its stack.

use std::ops::Range;

use super::address::without_credentials;
use super::clock::time_of_day;

const FRAME_START: &str = "    at ";
const MOST_FRAMES: usize = 6;

/// Where a frame of a stack is. Both numbers count from 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub url: String,
    pub line: u32,
    pub column: u32,
}

/// Joins a call's arguments. Chrome has already turned those of `%d` and `%s` into numbers and text.
pub fn format(arguments: &[String], starts_with_text: bool) -> String {
    let (Some((template, rest)), true) = (arguments.split_first(), starts_with_text && arguments.len() > 1) else {
        return arguments.join(" ");
    };
    let (mut text, mut rest) = (String::new(), rest.iter().peekable());
    let mut chars = template.chars().peekable();
    while let Some(c) = chars.next() {
        let is_specifier =
            |next: &char| c == '%' && (*next == '%' || ("sdifoOc".contains(*next) && rest.peek().is_some()));
        match chars.next_if(is_specifier) {
            None | Some('%') => text.push(c),
            Some('c') => drop(rest.next()),
            Some(_) => text.extend(rest.next().map(String::as_str)),
        }
    }
    rest.fold(text, |text, argument| text + " " + argument)
}

pub fn has_stack(text: &str) -> bool {
    text.lines().any(|line| line.starts_with(FRAME_START))
}

/// As V8 writes it.
pub fn frame_line(function: &str, Place { url, line, column }: &Place) -> String {
    match function {
        "" => format!("{FRAME_START}{url}:{line}:{column}"),
        _ => format!("{FRAME_START}{function} ({url}:{line}:{column})"),
    }
}

/// Keeps the first frames of each stack, and none of Tabwarden's own, which have no address.
pub fn with_short_stacks(text: &str) -> String {
    let mut frames = 0;
    let keeps = |line: &&str| {
        let is_frame = line.starts_with(FRAME_START);
        let has_place = place_in(line).is_some();
        frames = if is_frame { frames + usize::from(has_place) } else { 0 };
        !is_frame || (has_place && frames <= MOST_FRAMES)
    };
    text.lines().filter(keeps).collect::<Vec<_>>().join("\n")
}

/// The place that a line of a stack names, and where in the line it does.
pub fn place_in(line: &str) -> Option<(Place, Range<usize>)> {
    let frame = line.strip_prefix(FRAME_START)?;
    let (written, end) = match frame.strip_suffix(')') {
        Some(open) => (open.split_once(" (")?.1, line.len() - 1),
        None => (frame.trim_start_matches("async "), line.len()),
    };
    let mut parts = written.rsplitn(3, ':');
    let (column, number, url) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?, parts.next()?);
    let place = Place { url: url.to_owned(), line: number, column };
    if url.starts_with('<') { None } else { Some((place, end - written.len()..end)) }
}

/// Puts each frame at its place in the source. The first one that has its line of code gets that beneath it.
pub fn with_sources(text: &str, source_of: impl Fn(&Place) -> Option<(Place, Option<String>)>) -> String {
    let mut has_code = false;
    let map = |line: &str| {
        let mapped = place_in(line).and_then(|(place, at)| Some((source_of(&place)?, at)));
        let Some(((Place { url, line: number, column }, code), at)) = mapped else { return line.to_owned() };
        let line = format!("{}{url}:{number}:{column}{}", &line[..at.start], &line[at.end..]);
        match code.filter(|_| !has_code && !url.contains("node_modules")) {
            Some(code) => {
                has_code = true;
                format!("{line}\n      {number} | {code}")
            }
            None => line,
        }
    };
    let mut lines: Vec<_> = text.lines().map(map).collect();
    // Where the page's code called into a library says enough about that library.
    let is_librarys = |line: &String| line.starts_with(FRAME_START) && line.contains("/node_modules/");
    lines.dedup_by(|later, earlier| is_librarys(later) && is_librarys(earlier));
    lines.join("\n")
}

/// Development servers say so under a tag, in words such as `[vite] hot updated` or `[HMR] Updated modules`.
pub fn tells_of_hot_reload(text: &str) -> bool {
    let first_line = text.lines().next().unwrap_or_default().to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| first_line.contains(word));
    first_line.starts_with('[') && has(&["hot ", "hmr", "fast refresh"]) && has(&["updated", "reloaded", "done"])
}

pub fn message_line(at_ms: u64, label: &str, text: &str, count: u32) -> String {
    let (first, stack) = text.split_at(text.find('\n').unwrap_or(text.len()));
    let repeats = if count > 1 { format!(" ({count} times)") } else { String::new() };
    format!("{} {label}: {first}{repeats}{stack}", time_of_day(at_ms))
}

pub fn load_line(at_ms: u64, address: &str) -> String {
    format!("{} --- loaded {} ---", time_of_day(at_ms), without_credentials(address))
}

pub fn hot_reload_line(at_ms: u64) -> String {
    format!("{} --- hot reload ---", time_of_day(at_ms))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_strings() {
        for (arguments, expected) in [
            (&["%s has %d, %o", "Ann", "3", "{a: 1}", "more"][..], "Ann has 3, {a: 1} more"),
            (&["%cRed%c text", "color: red", ""], "Red text"),
            (&["100%% of %s and %s", "a"], "100% of a and %s"),
            (&["50% off", "today"], "50% off today"),
            (&["100%%"], "100%%"),
        ] {
            assert_eq!(format(&arguments.iter().map(ToString::to_string).collect::<Vec<_>>(), true), expected);
        }
    }

    #[test]
    fn a_stack_loses_frames_without_an_address_and_gains_its_sources() {
        let stack = "Oops\n    at f (http://a.test/(x)/b.js:1:20)\n    at tabwardenTimer (<anonymous>:9:9)\n    at async http://a.test/c.js:2:3";
        let source_of = |place: &Place| {
            let source = Place { url: "src/b.ts".into(), line: 7, column: 3 };
            (place.url == "http://a.test/(x)/b.js").then(|| (source, Some("throw oops;".into())))
        };
        assert_eq!(
            with_sources(&with_short_stacks(stack), source_of),
            "Oops\n    at f (src/b.ts:7:3)\n      7 | throw oops;\n    at async http://a.test/c.js:2:3"
        );
    }

    #[test]
    fn hot_reloads() {
        let told = [
            "[vite] hot updated: /App.jsx",
            "[vite] css hot updated: /a.css",
            "[HMR] Updated modules:",
            "[Fast Refresh] done in 9ms",
        ];
        assert!(told.into_iter().all(tells_of_hot_reload));
        assert!(
            !["[vite] connected.", "[HMR] Waiting for update signal", "hot deals updated"]
                .into_iter()
                .any(tells_of_hot_reload)
        );
    }
}
