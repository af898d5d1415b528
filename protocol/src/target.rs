//! The one string that says which element an action is for.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::shorten;

const MAX_TARGET_BYTES: usize = 4096;
const MAX_SCOPES: usize = 4;

/// What starts with one of these and `=` is a locator or a mistake, and never a name.
const LOCATOR_KINDS: [&str; 8] = ["css", "text", "label", "role", "in", "frame", "ref", "xpath"];

#[derive(Clone, Debug, PartialEq, SerializeDisplay, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "string"))]
pub enum Target {
    Ref(u32),
    /// In the pixels of the last viewport screenshot.
    Point(f64, f64),
    Locator {
        query: Query,
        nth: Option<i32>,
    },
}

/// An `exact` name or row text, written with `==`, must match whole. If it ends in ` …`, it must match the start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "by", rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Query {
    Css {
        selector: String,
    },
    Text {
        text: String,
        exact: bool,
    },
    Label {
        text: String,
        exact: bool,
    },
    Role {
        role: String,
        name: Option<String>,
        exact: bool,
    },
    /// A name alone. What it finds depends on the verb.
    Plain {
        text: String,
        exact: bool,
    },
    /// In the smallest row, card, section or dialog that also has the text.
    In {
        text: String,
        /// In a table, the text must be under this header.
        column: Option<String>,
        exact: bool,
        #[cfg_attr(feature = "typescript", ts(type = "Query"))]
        inner: Box<Query>,
    },
    /// Inside an element that `outer` matches.
    Inside {
        #[cfg_attr(feature = "typescript", ts(type = "Query"))]
        outer: Box<Query>,
        #[cfg_attr(feature = "typescript", ts(type = "Query"))]
        inner: Box<Query>,
    },
    /// In the frame that has this title or address. It can only come first.
    Frame {
        text: String,
        #[cfg_attr(feature = "typescript", ts(type = "Query"))]
        inner: Box<Query>,
    },
}

impl Query {
    pub fn plain(text: impl Into<String>) -> Self {
        Self::Plain { text: text.into(), exact: false }
    }

    /// The query that finds the element itself, without its scopes.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::In { inner, .. } | Self::Inside { inner, .. } | Self::Frame { inner, .. } => inner.innermost(),
            own => own,
        }
    }

    /// Such a query enters no frame that it doesn't name.
    pub fn is_exact(&self) -> bool {
        match self {
            Self::Role { exact, .. } | Self::Plain { exact, .. } => *exact,
            Self::In { exact, inner, .. } => *exact || inner.is_exact(),
            Self::Inside { outer, inner } => outer.is_exact() || inner.is_exact(),
            Self::Css { .. } | Self::Text { .. } | Self::Label { .. } | Self::Frame { .. } => false,
        }
    }

    /// Its names and row texts, the outermost first. A selector is neither, nor is a frame's title.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Css { .. } => Vec::new(),
            Self::Text { text, .. } | Self::Label { text, .. } | Self::Plain { text, .. } => vec![text],
            Self::Role { name, .. } => name.iter_mut().collect(),
            Self::In { text, inner, .. } => [text].into_iter().chain(inner.texts_mut()).collect(),
            Self::Inside { outer, inner } => outer.texts_mut().into_iter().chain(inner.texts_mut()).collect(),
            Self::Frame { inner, .. } => inner.texts_mut(),
        }
    }
}

impl Target {
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Locator { query, .. } => query.texts_mut(),
            Self::Ref(_) | Self::Point(..) => Vec::new(),
        }
    }

    /// Whether it would mean another element once the page has more of them, or another order.
    pub fn goes_by_place(&self) -> bool {
        match self {
            Self::Locator { query, nth: None } => query.to_string().contains(":nth-"),
            _ => true,
        }
    }

    /// Whether it is read back as itself once it has been written. One that was not parsed may not be.
    pub fn can_be_written(&self) -> bool {
        self.to_string().parse().as_ref() == Ok(self)
    }
}

impl From<Query> for Target {
    fn from(query: Query) -> Self {
        Self::Locator { query, nth: None }
    }
}

impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let parsed = if text.len() > MAX_TARGET_BYTES {
            None
        } else {
            parse_ref(text).or_else(|| parse_point(text)).or_else(|| parse_locator(text))
        };
        parsed.ok_or_else(|| {
            format!(
                "{:?} is not a target. Give a name (Save), in=TEXT >> NAME, a ref (e12), a point (310,240), css=…, \
                 text=… or role=button[name=\"Save\"]",
                shorten(text, 80)
            )
        })
    }
}

/// `e12`, `@e12`, `ref=e12`, or a whole `[e12 button "Save"]` pasted from a snapshot.
fn parse_ref(text: &str) -> Option<Target> {
    let bare = match text.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')) {
        Some(inner) => inner.split(' ').next()?,
        None => text,
    };
    let bare = ["@", "ref=", "ref:"].iter().find_map(|prefix| bare.strip_prefix(prefix)).unwrap_or(bare);
    let digits = bare.strip_prefix(['e', 'E']).filter(|digits| !digits.starts_with('+'))?;
    digits.parse().ok().map(Target::Ref)
}

fn parse_point(text: &str) -> Option<Target> {
    let (x, y) = text.trim_start_matches('(').trim_end_matches(')').split_once(',')?;
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    Some(Target::Point(number(x)?, number(y)?))
}

fn parse_locator(text: &str) -> Option<Target> {
    let suffix = text.rsplit_once(">>").and_then(|(head, tail)| Some((head, tail.trim().strip_prefix("nth=")?)));
    let (text, nth) = match suffix {
        Some((head, number)) if !number.ends_with(['"', ']']) => (head.trim_end(), Some(number.parse().ok()?)),
        _ => (text, None),
    };
    Some(Target::Locator { query: parse_query(text, MAX_SCOPES)?, nth })
}

fn parse_query(text: &str, scopes_left: usize) -> Option<Query> {
    if let Some(name) = text.strip_prefix("name==") {
        return words_of(name.trim()).map(|text| Query::Plain { text, exact: true });
    }
    if let Some((column, body)) = text.strip_prefix("in[").and_then(|rest| rest.split_once("]==")) {
        let (text, inner) = parse_scope(body, scopes_left.checked_sub(1)?)?;
        return Some(Query::In { text, column: Some(column.to_owned()), exact: true, inner });
    }
    let Some((kind, body)) = text.split_once('=').filter(|(kind, _)| LOCATOR_KINDS.contains(kind)) else {
        return words_of(text).map(Query::plain);
    };
    if let ("css" | "role", Some((outer, inner))) = (kind, split_outside_quotes(text)) {
        let scopes_left = scopes_left.checked_sub(1)?;
        let [outer, inner] = [outer, inner].map(|part| parse_inner(part, scopes_left));
        return Some(Query::Inside { outer: outer?, inner: inner? });
    }
    let body = body.trim();
    if body.is_empty() {
        return None;
    }
    let (words, exact) = unquote(body).map_or((body.to_owned(), false), |words| (words, true));
    match kind {
        "css" => Some(Query::Css { selector: body.to_owned() }),
        "text" => Some(Query::Text { text: words, exact }),
        "label" => Some(Query::Label { text: words, exact }),
        "role" => parse_role(body),
        "in" => {
            let (body, exact) = without_second_sign(body);
            let (text, inner) = parse_scope(body, scopes_left.checked_sub(1)?)?;
            Some(Query::In { text, column: None, exact, inner })
        }
        "frame" if scopes_left == MAX_SCOPES => {
            parse_scope(body, scopes_left - 1).map(|(text, inner)| Query::Frame { text, inner })
        }
        _ => None,
    }
}

/// What follows a `=`, and whether that was the first of two.
fn without_second_sign(body: &str) -> (&str, bool) {
    body.strip_prefix('=').map_or((body, false), |rest| (rest.trim_start(), true))
}

/// `TEXT >> TARGET`. In quotes, the text may have `>>` in it.
fn parse_scope(body: &str, scopes_left: usize) -> Option<(String, Box<Query>)> {
    let mut splits = body.match_indices(">>").map(|(at, _)| (body[..at].trim(), body[at + 2..].trim()));
    let (text, inner) = splits.clone().find(|(text, _)| unquote(text).is_some()).or_else(|| splits.next())?;
    Some((words_of(text)?, parse_inner(inner, scopes_left)?))
}

/// A ref says by itself where it is.
fn parse_inner(text: &str, scopes_left: usize) -> Option<Box<Query>> {
    if parse_ref(text).is_some() { None } else { parse_query(text, scopes_left).map(Box::new) }
}

/// At the first `>>` that is not part of a name or an attribute's value.
fn split_outside_quotes(text: &str) -> Option<(&str, &str)> {
    let (mut quote, mut depth, mut escaped) = (None, 0_usize, false);
    for (at, c) in text.char_indices() {
        match c {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = true,
            _ if quote == Some(c) => quote = None,
            _ if quote.is_some() => {}
            '"' | '\'' => quote = Some(c),
            '[' => depth += 1,
            ']' => depth = depth.saturating_sub(1),
            '>' if depth == 0 && text[at..].starts_with(">>") => {
                return Some((text[..at].trim(), text[at + 2..].trim()));
            }
            _ => {}
        }
    }
    None
}

/// Without the quotes that keep a name such as `e5` from being read as something else.
fn words_of(text: &str) -> Option<String> {
    let words = unquote(text).unwrap_or_else(|| text.to_owned());
    if words.trim().is_empty() { None } else { Some(words) }
}

fn parse_role(body: &str) -> Option<Query> {
    let (role, name, exact) = match body.split_once('[') {
        None => (body, None, false),
        Some((role, rest)) => {
            let name = rest.strip_suffix(']')?.trim().strip_prefix("name")?.trim_start().strip_prefix('=')?.trim();
            let (name, exact) = without_second_sign(name);
            (role.trim(), Some(unquote(name).unwrap_or_else(|| name.to_owned())), exact)
        }
    };
    let is_word = !role.is_empty() && role.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
    is_word.then(|| Query::Role { role: role.to_ascii_lowercase(), name, exact })
}

fn unquote(text: &str) -> Option<String> {
    let single = || text.strip_prefix('\'')?.strip_suffix('\'').map(str::to_owned);
    serde_json::from_str(text).ok().or_else(single)
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Ref(number) => write!(f, "e{number}"),
            Self::Point(x, y) => write!(f, "{x},{y}"),
            Self::Locator { query, nth: None } => write!(f, "{query}"),
            Self::Locator { query, nth: Some(nth) } => write!(f, "{query} >> nth={nth}"),
        }
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let quoted =
            |text: &str, quote: bool| if quote { serde_json::json!(text).to_string() } else { text.to_owned() };
        let sign = |exact: &bool| if *exact { "==" } else { "=" };
        match self {
            Self::Css { selector } => write!(f, "css={selector}"),
            Self::Text { text, exact } => write!(f, "text={}", quoted(text, *exact)),
            Self::Label { text, exact } => write!(f, "label={}", quoted(text, *exact)),
            Self::Role { role, name: None, .. } => write!(f, "role={role}"),
            Self::Role { role, name: Some(name), exact } => {
                write!(f, "role={role}[name{}{}]", sign(exact), quoted(name, true))
            }
            Self::Plain { text, exact: false } => f.write_str(&quoted(text, true)),
            Self::Plain { text, exact: true } => write!(f, "name=={}", quoted(text, true)),
            Self::Inside { outer, inner } => write!(f, "{outer} >> {inner}"),
            Self::In { text, column: Some(column), inner, .. } => {
                write!(f, "in[{column}]=={} >> {inner}", quoted(text, true))
            }
            Self::In { text, exact, inner, .. } => write!(f, "in{}{} >> {inner}", sign(exact), quoted(text, true)),
            Self::Frame { text, inner } => write!(f, "frame={} >> {inner}", quoted(text, true)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_target() {
        for (typed, meant) in [
            ("@e12", "e12"),
            ("ref=e12", "e12"),
            ("[ref=e12]", "e12"),
            ("[e12 button \"Save\"]", "e12"),
            ("310, 240", "310,240"),
            ("text='Save'", "text=\"Save\""),
            ("role=Button[name=Save]>>nth=2", "role=button[name=\"Save\"] >> nth=2"),
            ("css=a > b[c=\"d\"]", "css=a > b[c=\"d\"]"),
            (" Save all ", "\"Save all\""),
            ("\"e12\"", "\"e12\""),
            (
                "frame=Pay >> in==Mug >> role=link[name==Edit]",
                "frame=\"Pay\" >> in==\"Mug\" >> role=link[name==\"Edit\"]",
            ),
            ("in[First name]==Ann >> Edit", "in[First name]==\"Ann\" >> \"Edit\""),
            ("name==Save all", "name==\"Save all\""),
            ("E=mc2", "\"E=mc2\""),
            ("role=dialog>>role=button[name=a >> b]", "role=dialog >> role=button[name=\"a >> b\"]"),
            ("css=p[title='>>'] >> OK >> nth=1", "css=p[title='>>'] >> \"OK\" >> nth=1"),
            ("Next >>", "\"Next >>\""),
            ("Add >> nth=-1", "\"Add\" >> nth=-1"),
            ("in=Steel kettle>>Add", "in=\"Steel kettle\" >> \"Add\""),
            ("in='a >> b' >> in=c >> css=d", "in=\"a >> b\" >> in=\"c\" >> css=d"),
        ] {
            assert_eq!(typed.parse::<Target>().unwrap().to_string(), meant);
        }
    }

    #[test]
    fn what_is_no_target_is_refused() {
        let too_deep = format!("{}Add", "in=a >> ".repeat(MAX_SCOPES + 1));
        let scopes = ["in=a", "in=a >>", "in= >> b", "in=a >> e5", "in=a >> frame=b >> c", &too_deep];
        for typed in ["", "''", "css=", "xpath=//a", "text=a >> nth=x", "role=a[b=c]"].into_iter().chain(scopes) {
            assert!(typed.parse::<Target>().is_err(), "{typed}");
        }
    }
}
