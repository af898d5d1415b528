//! Which lines an agent has been shown in a tab, on any of its pages.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::text::without_refs;

/// Past this, all is forgotten, and is shown once more.
const MOST_REMEMBERED: usize = 20_000;

#[derive(Default)]
pub struct Shown(HashSet<u64>);

/// A new document has new refs, and the focus elsewhere.
fn digest(lines: &[&str]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for line in lines {
        without_refs(line).replace(" focused]", "]").hash(&mut hasher);
    }
    hasher.finish()
}

impl Shown {
    /// The lines were shown one after the other.
    pub fn add(&mut self, lines: &[&str]) {
        if self.0.len() > MOST_REMEMBERED {
            self.0.clear();
        }
        self.0.extend(lines.windows(1).chain(lines.windows(2)).map(digest));
    }

    pub fn has(&self, line: &str) -> bool {
        self.0.contains(&digest(&[line]))
    }

    pub fn has_pair(&self, line: &str, next: &str) -> bool {
        self.0.contains(&digest(&[line, next]))
    }
}
