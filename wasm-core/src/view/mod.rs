//! The page as text: its lines, what changed in them, and their parts.

pub mod diff;
pub mod parts;
pub mod text;

use std::fmt::{self, Write};

use serde::Deserialize;
use serde_json::{Map, Value};

use self::text::{defuse, quoted, squeeze};

/// A longer line is wrapped, so that one change doesn't repeat a whole essay.
const WRAP_BYTES: usize = 1500;

/// An element with a ref, as the reader describes it.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Control {
    pub number: u32,
    pub role: String,
    pub name: String,
    pub states: Map<String, Value>,
}

impl Control {
    fn write(&self, out: &mut impl Write, shows: impl Fn(&str) -> bool) -> fmt::Result {
        write!(out, "[e{} {}", self.number, self.role)?;
        if !self.name.is_empty() {
            write!(out, " {}", quoted(&self.name))?;
        }
        for (state, value) in self.states.iter().filter(|(state, _)| shows(state)) {
            write!(out, " {state}")?;
            value.as_str().map_or(Ok(()), |value| write!(out, "={}", quoted(value)))?;
        }
        out.write_char(']')
    }
}

/// Without its states, which an action is about to change.
impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write(f, |_| false)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Zone {
    Text,
    Menu,
    Main,
    Modal,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    pub zone: Zone,
    /// The text without `focused`, where that differs: a move of the focus alone is not a change.
    unfocused: Option<String>,
}

impl Line {
    pub fn new(text: impl Into<String>, zone: Zone) -> Self {
        Self { text: text.into(), zone, unfocused: None }
    }

    fn key(&self) -> &str {
        self.unfocused.as_deref().unwrap_or(&self.text)
    }
}

#[derive(Clone, Debug, Default)]
pub struct View {
    pub title: String,
    pub url: String,
    /// Differs for each document that the tab loads.
    pub document: String,
    pub lines: Vec<Line>,
    pub focus: Option<Control>,
    /// What the view lacks, and why.
    pub notes: Vec<String>,
}

impl View {
    /// Adds one of the reader's lines, `[zone, heading level, …pieces]`, and returns the frames that are in it.
    pub fn add_line(&mut self, line: Vec<Value>) -> Vec<u32> {
        let mut pieces = line.into_iter();
        let zone = pieces.next().and_then(|zone| Zone::deserialize(zone).ok()).unwrap_or(Zone::Text);
        let level = pieces.next().and_then(|level| level.as_u64()).unwrap_or(0).min(6);
        let (mut text, mut focus, mut frames) = ("#".repeat(level as usize), None, Vec::new());
        // Text and controls touch only where they do on the page.
        let mut spaced = true;
        for piece in pieces {
            if let Value::String(words) = &piece {
                spaced |= words.starts_with(char::is_whitespace);
                for (index, chunk) in text::chunks(&squeeze(&defuse(words)), WRAP_BYTES).enumerate() {
                    if index > 0 {
                        self.end_line(&mut text, zone, &mut focus);
                    }
                    text.push_str(if text.is_empty() || !spaced { "" } else { " " });
                    text.push_str(chunk);
                }
                spaced = words.ends_with(char::is_whitespace);
            } else if let Ok(control) = Control::deserialize(piece) {
                if text.len() > WRAP_BYTES {
                    self.end_line(&mut text, zone, &mut focus);
                }
                let touches = !std::mem::take(&mut spaced) && !text.ends_with(']');
                text.push_str(if text.is_empty() || touches { "" } else { " " });
                let _ = control.write(&mut text, |state| state != "focused");
                frames.extend((control.role == "document").then_some(control.number));
                if control.states.contains_key("focused") {
                    focus = Some(text.len() - 1);
                    self.focus = Some(control);
                }
            }
        }
        self.end_line(&mut text, zone, &mut focus);
        frames
    }

    fn end_line(&mut self, text: &mut String, zone: Zone, focus: &mut Option<usize>) {
        let mut line = Line::new(std::mem::take(text), zone);
        if let Some(at) = focus.take() {
            line.unfocused = Some(line.text.clone());
            line.text.insert_str(at, " focused");
        }
        if !line.text.trim_start_matches('#').trim_matches(['|', ' ']).is_empty() {
            self.lines.push(line);
        }
    }

    pub fn has_modal(&self) -> bool {
        self.lines.first().is_some_and(|line| line.zone == Zone::Modal)
    }

    /// All the text, in lower case and on one line.
    pub fn words(&self) -> String {
        self.lines.iter().map(Line::key).collect::<Vec<_>>().join(" ").to_lowercase()
    }

    /// The lines that contain `wanted`, each with its neighbours and its heading, and how many they are.
    pub fn find(&self, wanted: &str) -> (Vec<Line>, usize) {
        let wanted = squeeze(wanted).to_lowercase();
        let (mut kept, mut heading, mut count) = (vec![false; self.lines.len()], None, 0);
        for (index, line) in self.lines.iter().enumerate() {
            heading = if line.text.starts_with('#') { Some(index) } else { heading };
            if line.text.to_lowercase().contains(&wanted) {
                count += 1;
                let around = index.saturating_sub(1)..(index + 2).min(kept.len());
                around.chain(heading).for_each(|near| kept[near] = true);
            }
        }
        let mut lines = Vec::new();
        for (index, line) in self.lines.iter().enumerate().filter(|(index, _)| kept[*index]) {
            if index > 0 && !kept[index - 1] && !lines.is_empty() {
                lines.push(Line::new("…", Zone::Text));
            }
            lines.push(Line::new(line.text.clone(), Zone::Main));
        }
        (lines, count)
    }
}

/// Marks text from a page as untrusted.
pub fn fence(title: &str, attributes: &str, body: &str) -> String {
    let title = quoted(&protocol::shorten(title, 120));
    format!("<page title={title}{attributes}>\n{body}{}</page>", if body.is_empty() { "" } else { "\n" })
}
