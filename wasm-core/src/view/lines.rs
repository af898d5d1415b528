//! Turns what the reader found into the lines of a snapshot.

use std::ops::Range;

use protocol::site::Site;
use serde::{Deserialize, Deserializer};
use serde_untagged::UntaggedEnumVisitor;

use super::control::Control;
use super::pdf::PdfGap;
use super::text::{self, defuse, squeeze};

/// A longer line is wrapped, so that one change doesn't repeat a whole essay.
const WRAP_BYTES: usize = 1500;
const MOST_INDENTATION: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Zone {
    Text,
    Menu,
    /// A header, a footer or a toolbar.
    Bar,
    Main,
    /// An alert, a status, or a dialog that is not modal.
    Message,
    Modal,
}

/// A line on its way from the reader: its zone, its heading level or 0, and what is in it.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ReadLine(pub Zone, pub u8, pub Vec<Piece>);

#[cfg_attr(test, derive(ts_rs::TS), ts(untagged))]
pub enum Piece {
    Text(String),
    Control(Control),
}

/// `serde(untagged)` would copy each piece and word an error for each control, of which a page may have 100,000.
impl<'de> Deserialize<'de> for Piece {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .string(|text| Ok(Self::Text(text.to_owned())))
            .seq(|control| control.deserialize().map(Self::Control))
            .deserialize(deserializer)
    }
}

/// Something that a view lacks.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Gap {
    TooDeep {
        levels: u32,
    },
    TooLarge,
    #[serde(skip)]
    Pdf(PdfGap),
}

/// Why a frame's content, or the rest of it, is not in a view.
pub enum FrameGap {
    OneTooMany,
    NotLoaded,
    StillLoading,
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
    controls: Vec<Span>,
}

/// A control in a line.
#[derive(Clone, Debug)]
pub struct Span {
    pub role: String,
    pub name: String,
    /// What a list shows as its choice.
    choice: Option<String>,
    /// Where it is in the line's key.
    at: Range<usize>,
}

/// A stretch of a line: text, or one control with its brackets.
#[derive(Clone, Copy)]
pub struct Segment<'a> {
    pub text: &'a str,
    pub control: Option<&'a Span>,
}

impl Segment<'_> {
    /// Whether it is text that says something, unlike a space or the bar between two cells.
    pub fn has_words(&self) -> bool {
        self.control.is_none() && self.text.contains(char::is_alphanumeric)
    }
}

impl Line {
    pub fn new(text: impl Into<String>, zone: Zone) -> Self {
        Self { text: text.into(), zone, unfocused: None, controls: Vec::new() }
    }

    pub fn of_segments<'a>(segments: impl IntoIterator<Item = Segment<'a>>, zone: Zone) -> Self {
        let mut line = Self::new("", zone);
        for Segment { text, control } in segments {
            let at = line.text.len()..line.text.len() + text.len();
            line.controls.extend(control.map(|control| Span { at, ..control.clone() }));
            line.text.push_str(text);
        }
        line
    }

    pub fn controls(&self) -> &[Span] {
        &self.controls
    }

    pub fn segments(&self) -> Vec<Segment<'_>> {
        let (key, mut end) = (self.key(), 0);
        let mut segments = Vec::new();
        for control in &self.controls {
            segments.push(Segment { text: &key[end..control.at.start], control: None });
            segments.push(Segment { text: &key[control.at.clone()], control: Some(control) });
            end = control.at.end;
        }
        segments.push(Segment { text: &key[end..], control: None });
        segments.retain(|segment| !segment.text.is_empty());
        segments
    }

    /// As a person would read it, with each control by its name.
    pub fn words(&self) -> String {
        let words_of = |Segment { text, control }| match control {
            Some(Span { name, choice: Some(choice), .. }) => format!("{name} {choice}"),
            Some(Span { name, .. }) => name.clone(),
            None => text.to_owned(),
        };
        squeeze(&defuse(&self.segments().into_iter().map(words_of).collect::<String>()))
    }

    /// Whether it is in a menu, a header, a footer or a toolbar.
    pub fn is_furniture(&self) -> bool {
        matches!(self.zone, Zone::Menu | Zone::Bar)
    }

    /// Whether it is in a dialog or a message, which no view leaves out.
    pub fn is_essential(&self) -> bool {
        matches!(self.zone, Zone::Modal | Zone::Message)
    }

    pub fn has_only_controls(&self) -> bool {
        !self.controls.is_empty() && !self.segments().iter().any(Segment::has_words)
    }

    /// From 1 to 6.
    pub fn heading_level(&self) -> Option<usize> {
        self.text.find(|c| c != '#').filter(|level| *level > 0 && self.text[*level..].starts_with(' '))
    }

    pub fn has_cells(&self) -> bool {
        self.segments().iter().any(|segment| segment.control.is_none() && segment.text.contains('|'))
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
    /// The lines of each row, card and section.
    pub blocks: Vec<Range<usize>>,
    pub focus: Option<Control>,
    pub gaps: Vec<Gap>,
}

/// The line that is being put together.
struct Draft {
    text: String,
    zone: Zone,
    /// Where in the text the state `focused` belongs.
    focus_at: Option<usize>,
    controls: Vec<Span>,
}

impl Draft {
    fn add_space(&mut self) {
        if !self.text.trim_start().is_empty() {
            self.text.push(' ');
        }
    }
}

impl View {
    /// Adds one of the reader's lines, and returns the refs of the frames that are in it.
    pub fn add_line(&mut self, ReadLine(zone, level, pieces): ReadLine) -> Vec<u32> {
        let mut draft = Draft { text: "#".repeat(level.into()), zone, focus_at: None, controls: Vec::new() };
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
        // The reader starts a line with spaces only where they are code's indentation.
        if draft.text.is_empty() {
            draft.text.extend(words.chars().take_while(|c| matches!(c, ' ' | '\t')).take(MOST_INDENTATION));
        }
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
        let start = draft.text.len();
        // Writing to a string can't fail.
        let _ = control.write_with_states(&mut draft.text);
        if control.is_focused() {
            draft.focus_at = Some(draft.text.len() - 1);
            self.focus = Some(control.clone());
        }
        let Control { role, name, states, .. } = control;
        let choice =
            states.into_iter().find(|(state, _)| role == "combobox" && state == "value").and_then(|(_, value)| value);
        draft.controls.push(Span { role, name, choice, at: start..draft.text.len() });
    }

    fn end_line(&mut self, draft: &mut Draft) {
        let mut line = Line::new(std::mem::take(&mut draft.text), draft.zone);
        line.controls = std::mem::take(&mut draft.controls);
        if let Some(at) = draft.focus_at.take() {
            line.unfocused = Some(line.text.clone());
            line.text.insert_str(at, " focused");
        }
        if !line.text.trim_start_matches('#').trim_matches(['|', ' ', '\t']).is_empty() {
            self.lines.push(line);
        }
    }

    /// Ends the frame with ref `holder`, whose lines began at `start`. But for messages, they take the zone of
    /// the line before them.
    pub fn end_frame(&mut self, holder: u32, start: usize, gap: Option<FrameGap>) {
        let how = format!("`snapshot` with within=e{holder}");
        let ending = match gap {
            None => format!("(end of e{holder})"),
            Some(FrameGap::OneTooMany) => format!("(e{holder} is one frame too many; {how} reads it)"),
            Some(FrameGap::NotLoaded) => format!("(e{holder} was blocked or failed to load)"),
            // With the word "loading", it would hold up a `wait` for that to go.
            Some(FrameGap::StillLoading) => format!("(end of e{holder} so far; more of it may arrive)"),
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
            let is_message = line.is_essential() && zone != Zone::Modal;
            line.zone = if is_message { Zone::Message } else { zone };
        }
    }

    pub fn has_modal(&self) -> bool {
        self.lines.first().is_some_and(|line| line.zone == Zone::Modal)
    }
}

#[cfg(test)]
impl View {
    /// A line is `ZONE: text {role name} text`, where the zone may be left out. Refs count from `first_ref`.
    pub fn sketch(lines: &[impl AsRef<str>], first_ref: u32) -> Self {
        let (mut view, mut refs) = (Self::default(), first_ref..);
        for line in lines.iter().map(AsRef::as_ref) {
            let zoned =
                line.split_once(": ").and_then(|(zone, rest)| Some((serde_json::from_value(zone.into()).ok()?, rest)));
            let (zone, line) = zoned.unwrap_or((Zone::Main, line));
            let piece = |(index, words): (usize, &str)| {
                let (role, name) = words.split_once(' ').unwrap_or((words, ""));
                match index % 2 {
                    0 => Piece::Text(words.into()),
                    _ => Piece::Control(Control {
                        number: refs.next().unwrap(),
                        role: role.into(),
                        name: name.into(),
                        states: Vec::new(),
                    }),
                }
            };
            view.add_line(ReadLine(zone, 0, line.split(['{', '}']).enumerate().map(piece).collect()));
        }
        view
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
    fn code_keeps_its_indentation() {
        assert_eq!(line_of(r#"["text", 0, ["    let  x"]]"#).text, "    let x");
        assert_eq!(line_of(r#"["text", 0, ["  ", [1, "link", "a", {}]]]"#).text, r#"  [e1 link "a"]"#);
    }

    #[test]
    fn the_focus_is_shown_but_not_compared() {
        let line = line_of(r#"["text", 0, [[1, "textbox", "Name", {"value": "Ann", "focused": true}]]]"#);
        assert_eq!(line.text, r#"[e1 textbox "Name" value="Ann" focused]"#);
        assert_eq!(line.key(), r#"[e1 textbox "Name" value="Ann"]"#);
    }
}
