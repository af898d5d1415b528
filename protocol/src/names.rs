//! Names of tabs, agents, profiles, secrets and flows. Most of them go into paths, so all are kept plain.

use std::collections::BTreeSet;

use crate::shorten;

pub const MAX_NAME_CHARS: usize = 64;

/// What `tabs` shows as the driver while the owner holds a tab.
pub const OWNER: &str = "human";

/// The managed profile that serves when the owner's Chrome has never connected.
pub const DEFAULT_PROFILE: &str = "default";

/// The entries of a list, however commas and spaces part them, and each once.
pub fn listed(texts: &[String]) -> Vec<&str> {
    let mut seen = BTreeSet::new();
    let words = texts.iter().flat_map(|text| text.split(|c: char| c == ',' || c.is_whitespace()));
    words.filter(|word| !word.is_empty() && seen.insert(*word)).collect()
}

pub fn check(what: &str, name: &str) -> Result<(), String> {
    let plain = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        && !name.ends_with('.')
        && name.chars().count() <= MAX_NAME_CHARS;
    if !plain {
        return Err(format!(
            "{:?} is not a valid {what} name; use up to {MAX_NAME_CHARS} letters, digits, '-', '_' or '.', \
             starting with a letter or digit",
            shorten(name, 80)
        ));
    }
    if what == "agent" && name == OWNER {
        return Err(format!("the name {OWNER:?} stands for the owner; choose another"));
    }
    Ok(())
}

/// A valid name made from any label, such as an MCP client's: `Claude Code` gives `claude-code`.
pub fn slug(label: &str, fallback: &str) -> String {
    let lower: String = label.to_lowercase().chars().take(MAX_NAME_CHARS - 16).collect();
    let words: Vec<_> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    Some(words.join("-")).filter(|name| check("agent", name).is_ok()).unwrap_or_else(|| fallback.to_owned())
}

/// `base`, `base-2`, `base-3`, …: the first that isn't taken.
pub fn first_unused(base: &str, mut taken: impl FnMut(&str) -> bool) -> String {
    let mut name = base.to_owned();
    for number in 2.. {
        if !taken(&name) {
            break;
        }
        name = format!("{base}-{number}");
    }
    name
}
