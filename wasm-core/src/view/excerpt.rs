//! Text from a page, and the fence that marks it as untrusted.

use std::fmt;

use protocol::shorten;

use super::text::{defuse, quoted};

/// With the headline, notices and fence, a reply stays under 16,000 characters.
pub const PART_CHARS: usize = 15_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    pub title: String,
    pub kind: ExcerptKind,
    pub body: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExcerptKind {
    Whole,
    Part {
        number: usize,
        count: usize,
    },
    Changes,
    /// Without what the agent has seen, and what there is no room for.
    Brief,
    /// What a script returned.
    Result,
    /// What a script printed.
    Console,
}

impl Excerpt {
    /// Text of any length and origin, made safe to show.
    pub fn of_output(title: &str, kind: ExcerptKind, text: &str) -> Self {
        Self { title: title.to_owned(), kind, body: defuse(&shorten(text, PART_CHARS)) }
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "<page title={}", quoted(&shorten(&self.title, 120)))?;
        match self.kind {
            ExcerptKind::Whole => {}
            ExcerptKind::Part { number, count } => write!(f, " part=\"{number} of {count}\"")?,
            ExcerptKind::Changes => f.write_str(" changes")?,
            ExcerptKind::Brief => f.write_str(" brief")?,
            ExcerptKind::Result => f.write_str(" result")?,
            ExcerptKind::Console => f.write_str(" console")?,
        }
        writeln!(f, ">")?;
        if !self.body.is_empty() {
            writeln!(f, "{}", self.body)?;
        }
        f.write_str("</page>")
    }
}
