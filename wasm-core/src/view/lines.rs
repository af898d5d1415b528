//! Turns what the reader found into the lines of a snapshot.

use protocol::site::Site;
use serde::Deserialize;

use super::control::Control;
use super::text::{self, defuse, squeeze};

/// A longer line is wrapped, so that one change doesn't repeat a whole essay.
const WRAP_BYTES: usize = 1500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Zone {
    Text,
    Menu,
    Main,
    Modal,
}

/// A line on its way from the reader: its zone, its heading level or 0, and what is in it.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ReadLine(pub Zone, pub u8, pub Vec<Piece>);

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Piece {
    Text(String),
    Control(Control),
}

/// Something that a view lacks.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Gap {
    TooDeep { levels: u32 },
    TooLarge,
    Pdf,
}

/// Why a frame's content is not in a view.
pub enum FrameGap {
    OneTooMany,
    NotLoaded,
    NotAllowedYet(Site),
    File,
    Denied,
    Unreadable,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    pub zone: Zone,
    /// The text without `focused`, where that differs.
    unfocused: Option<String>,
}

impl Line {
    pub fn new(text: impl Into<String>, zone: Zone) -> Self {
        Self { text: text.into(), zone, unfocused: None }
    }

    /// The text by which lines are compared: a move of the focus alone is not a change.
    pub fn key(&self) -> &str {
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
    pub gaps: Vec<Gap>,
}

/// The line that is being put together.
struct Draft {
    text: String,
    zone: Zone,
    /// Where in the text the state `focused` belongs.
    focus_at: Option<usize>,
}

impl Draft {
    fn add_space(&mut self) {
        if !self.text.is_empty() {
            self.text.push(' ');
        }
    }
}

impl View {
    /// Adds one of the reader's lines, and returns the refs of the frames that are in it.
    pub fn add_line(&mut self, ReadLine(zone, level, pieces): ReadLine) -> Vec<u32> {
        let mut draft = Draft { text: "#".repeat(level.into()), zone, focus_at: None };
        let mut frames = Vec::new();
        // Text and controls touch only where they do on the page.
        let mut spaced = true;
        for piece in pieces {
            match piece {
                Piece::Text(words) => {
                    self.add_text(&mut draft, &words, spaced || words.starts_with(char::is_whitespace));
                    spaced = words.ends_with(char::is_whitespace);
                }
                Piece::Control(control) => {
                    if control.holds_frame() {
                        frames.push(control.number);
                    }
                    self.add_control(&mut draft, control, spaced);
                    spaced = false;
                }
            }
        }
        self.end_line(&mut draft);
        frames
    }

    fn add_text(&mut self, draft: &mut Draft, words: &str, spaced: bool) {
        for (index, chunk) in text::chunks(&squeeze(&defuse(words)), WRAP_BYTES).enumerate() {
            if index > 0 {
                self.end_line(draft);
            }
            if spaced {
                draft.add_space();
            }
            draft.text.push_str(chunk);
        }
    }

    fn add_control(&mut self, draft: &mut Draft, control: Control, spaced: bool) {
        if draft.text.len() > WRAP_BYTES {
            self.end_line(draft);
        }
        if spaced || draft.text.ends_with(']') {
            draft.add_space();
        }
        // Writing to a string can't fail.
        let _ = control.write_with_states(&mut draft.text);
        if control.is_focused() {
            draft.focus_at = Some(draft.text.len() - 1);
            self.focus = Some(control);
        }
    }

    fn end_line(&mut self, draft: &mut Draft) {
        let mut line = Line::new(std::mem::take(&mut draft.text), draft.zone);
        if let Some(at) = draft.focus_at.take() {
            line.unfocused = Some(line.text.clone());
            line.text.insert_str(at, " focused");
        }
        if !line.text.trim_start_matches('#').trim_matches(['|', ' ']).is_empty() {
            self.lines.push(line);
        }
    }

    /// Ends the frame with ref `holder`, whose lines began at `start`. They take the zone of the line before them.
    pub fn end_frame(&mut self, holder: u32, start: usize, gap: Option<FrameGap>) {
        let how = format!("`snapshot` with within=e{holder}");
        let ending = match gap {
            None => format!("(end of e{holder})"),
            Some(FrameGap::OneTooMany) => format!("(e{holder} is one frame too many; {how} reads it)"),
            Some(FrameGap::NotLoaded) => format!("(e{holder} was blocked or failed to load)"),
            Some(FrameGap::NotAllowedYet(site)) => {
                format!("(e{holder} is from {site}, which is not allowed yet; {how} asks the owner)")
            }
            Some(FrameGap::File) => format!("(e{holder} shows a file; {how} reads it)"),
            Some(FrameGap::Denied) => format!("(e{holder} is from a denied site, and is left out)"),
            Some(FrameGap::Unreadable) => format!("(e{holder} could not be read)"),
        };
        let zone = self.lines[..start].last().map_or(Zone::Text, |line| line.zone);
        self.lines.push(Line::new(ending, zone));
        for line in &mut self.lines[start..] {
            line.zone = zone;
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
        let mut kept = vec![false; self.lines.len()];
        let mut heading = None;
        let mut count = 0;
        for (index, line) in self.lines.iter().enumerate() {
            if line.text.starts_with('#') {
                heading = Some(index);
            }
            if line.text.to_lowercase().contains(&wanted) {
                count += 1;
                let around = index.saturating_sub(1)..(index + 2).min(kept.len());
                for near in around.chain(heading) {
                    kept[near] = true;
                }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn line_of(json: &str) -> Line {
        let mut view = View::default();
        view.add_line(serde_json::from_str(json).unwrap());
        view.lines.remove(0)
    }

    #[test]
    fn text_and_controls_touch_only_where_they_do_on_the_page() {
        let line = line_of(r#"["text", 2, ["See (", [1, "link", "a", {}], [2, "link", "b", {}], "), or ", "not"]]"#);
        assert_eq!(line.text, r#"## See ([e1 link "a"] [e2 link "b"]), or not"#);
    }

    #[test]
    fn the_focus_is_shown_but_not_compared() {
        let line = line_of(r#"["text", 0, [[1, "textbox", "Name", {"value": "Ann", "focused": true}]]]"#);
        assert_eq!(line.text, r#"[e1 textbox "Name" value="Ann" focused]"#);
        assert_eq!(line.key(), r#"[e1 textbox "Name" value="Ann"]"#);
    }
}
