//! Each agent's own clipboard, and the keys that would reach the system's.

use std::collections::{BTreeMap, VecDeque};

use protocol::keys::{Chord, Modifier};
use serde::{Deserialize, Serialize};

use super::redaction::{Masks, Redact, Unredacted};

const MOST_CLIPBOARDS: usize = 32;
const MOST_CLIP_BYTES: usize = 1 << 20;

/// What has been copied.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Clip {
    /// Of the page that it came from, whose scripts may read it back.
    origin: Unredacted,
    /// By media type.
    texts: BTreeMap<String, Unredacted>,
}

impl Clip {
    pub fn characters(&self) -> usize {
        self.texts.get("text/plain").map_or(0, |text| text.real().chars().count())
    }
}

/// It goes back to pages as it is, and into no reply.
impl Redact for Clip {
    fn redact(&mut self, _: &Masks) {}
}

/// Those of the agents that have copied last.
#[derive(Default)]
pub struct Clipboards(VecDeque<(String, Clip)>);

impl Clipboards {
    pub fn of(&self, agent: &str) -> Option<&Clip> {
        self.0.iter().find(|(owner, _)| owner == agent).map(|(_, clip)| clip)
    }

    /// Says whether it fits. If not, the clipboard is empty, so that no older text is pasted in its place.
    pub fn keep(&mut self, agent: &str, clip: Clip) -> bool {
        self.0.retain(|(owner, _)| owner != agent);
        let fits =
            clip.texts.iter().map(|(kind, text)| kind.len() + text.real().len()).sum::<usize>() <= MOST_CLIP_BYTES;
        if fits {
            self.0.push_front((agent.to_owned(), clip));
            self.0.truncate(MOST_CLIPBOARDS);
        }
        fits
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ClipboardUse {
    Copy,
    Cut,
    Paste,
}

impl ClipboardUse {
    pub fn of_chord(chord: &Chord) -> Option<Self> {
        let has = |modifier| chord.modifiers.contains(&modifier);
        let (command, shift) =
            (has(Modifier::Control) || has(Modifier::Meta), has(Modifier::Shift) || chord.key.shifted);
        match (chord.key.key.to_lowercase().as_str(), command, shift) {
            ("c" | "insert", true, false) => Some(Self::Copy),
            ("x", true, false) | ("delete", false, true) => Some(Self::Cut),
            ("v", true, _) | ("insert", false, true) => Some(Self::Paste),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use protocol::keys::Keys;

    use super::ClipboardUse::*;
    use super::*;

    #[test]
    fn every_key_for_the_clipboard_is_known() {
        for (keys, expected) in [
            ("Control+c Meta+c Control+Insert", Some(Copy)),
            ("Control+x Meta+x Shift+Delete", Some(Cut)),
            ("Control+v Control+V Meta+v Control+Shift+v Meta+Alt+Shift+v Shift+Insert", Some(Paste)),
            ("v Shift+v Insert Delete Control+Delete Control+a", None),
        ] {
            for chord in keys.parse::<Keys>().unwrap().0 {
                assert_eq!(ClipboardUse::of_chord(&chord), expected, "{keys}");
            }
        }
    }

    #[test]
    fn a_clip_is_its_agents_alone_and_one_too_large_empties_the_clipboard() {
        let clip = |text: String| Clip {
            origin: Unredacted::default(),
            texts: [("text/plain".to_owned(), Unredacted::new(text))].into(),
        };
        let mut clipboards = Clipboards::default();
        assert!(clipboards.keep("ann", clip("añb".into())));
        assert_eq!(
            [clipboards.of("ann"), clipboards.of("bob")].map(|clip| clip.map(Clip::characters)),
            [Some(3), None]
        );
        assert!(!clipboards.keep("ann", clip("x".repeat(MOST_CLIP_BYTES))));
        assert!(clipboards.of("ann").is_none());
    }
}
