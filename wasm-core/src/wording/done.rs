//! The headline of a step that succeeded.

use protocol::action::{Button, Direction, Go};
use protocol::{counted, shorten};

use crate::step::done::{Area, Arrival, Done, FieldContent, ReadBack, ScrollPosition};
use crate::view::address::without_credentials;
use crate::view::text::quoted;

pub fn words(done: &Done) -> String {
    use Done::*;
    match done {
        Navigated { how, url } => format!("{} {}", arrival(*how), without_credentials(url)),
        Stayed { url } => format!("stayed at {}", without_credentials(url)),

        Viewed { url } => without_credentials(url),
        Found { lines, text, url } => {
            format!("{} with {} at {}", counted(*lines, "line"), quoted(text), without_credentials(url))
        }
        LookedForChanges => "looked".into(),
        Waited { ms } => waited(*ms),
        Table(done) => super::table::done(done),
        Pdf(done) => super::pdf::done(done),
        Emulation(done) => super::emulation::done(done),
        Tool(done) => super::tools::done(done),
        Pass(done) => super::passes::done(done),
        Secret(done) => super::secrets::done(done),
        Log(done) => super::logs::done(done),
        Pictured { area, width, height, labels } => {
            let labels =
                labels.map(|count| format!(", with {} labelled", counted(count, "control"))).unwrap_or_default();
            format!("screenshot of {}, {width} by {height}{labels}", pictured(area))
        }
        Queried { what, .. } => format!("looked up {}", <&str>::from(what)),

        Clicked { element, button, count } => format!("{} {element}", clicked(*button, *count)),
        Hovered { element } => format!("hovered over {element}"),
        Scrolled { direction, position } => scrolled(*direction, *position),
        Wheeled { direction, moved: true } => format!("scrolled {}, with the wheel", way(*direction)),
        Wheeled { direction, moved: false } => format!("could not scroll {}: the wheel moved nothing", way(*direction)),
        Dragged { element, onto } => format!("dragged {element} to {onto}"),
        Typed { element, submitted: false, .. } => format!("typed into {element}"),
        Typed { element, submitted: true, read_back } => {
            format!("typed into {element} and pressed Enter{}", difference(read_back))
        }
        Pressed(keys) => format!("pressed {keys}"),
        PressedSecretly { count } => format!("pressed {}", counted(*count, "key")),
        Selected { element, labels, .. } => format!("selected {} in {element}", listed(labels)),
        Toggled { element, on, clicked: true, .. } => format!("{} {element}", checked(*on)),
        Toggled { element, on, .. } => format!("{element} was {} already", checked(*on)),
        Uploaded { element, names } => format!("gave {} to {element}", listed(names)),
        Dropped { element, names } => format!("dropped {} on {element}", listed(names)),
        AnsweredDialog { accepted: true } => "accepted the dialog".into(),
        AnsweredDialog { accepted: false } => "dismissed the dialog".into(),
        Evaluated => "ran the script".into(),
        StartedEvaluating => "started the script".into(),
        RanScript { calls } => format!("ran the script, which made {}", counted(*calls, "call")),

        Acquired => "it is yours".into(),
        Released { heir: Some(heir) } => format!("released; {heir} has it now"),
        Released { heir: None } => "released".into(),
        LeftQueue => "you have left its queue".into(),
        WasFree => "it was free already".into(),
        Closed => "closed".into(),
        Unshared => "no longer shared; the owner's tab stays open".into(),
        Borrowed => "the owner has shared this tab with you; `close` gives it back".into(),
        Picked { element, note } if note.is_empty() => format!("the owner pointed at {element}"),
        Picked { element, note } => format!("the owner pointed at {element}, and says {}", quoted(note)),
    }
}

/// What was read back once the page had settled.
pub fn afterwards(done: &Done) -> String {
    match done {
        Done::Typed { submitted: false, read_back, .. } => difference(read_back),
        Done::Selected { changed_to: Some(labels), .. } => format!(", but the page changed it to {}", listed(labels)),
        Done::Toggled { removed: true, .. } => "; the page then removed it".into(),
        _ => String::new(),
    }
}

pub fn checked(on: bool) -> &'static str {
    if on { "checked" } else { "unchecked" }
}

pub fn waited(ms: u64) -> String {
    format!("waited {:.1} s", ms as f64 / 1000.0)
}

pub fn field_content(content: &FieldContent) -> String {
    match content {
        FieldContent::Text(text) => quoted(&shorten(text, 300)),
        FieldContent::Secret { characters } => counted(*characters, "character"),
    }
}

fn arrival(how: Arrival) -> &'static str {
    match how {
        Arrival::Opened => "opened",
        Arrival::LoadedAnew => "loaded anew",
        Arrival::History(Go::Reload) => "reloaded",
        Arrival::History(Go::Back) => "went back to",
        Arrival::History(Go::Forward) => "went forward to",
    }
}

fn pictured(area: &Area) -> String {
    match area {
        Area::Viewport => "the viewport".into(),
        Area::WholePage => "the whole page".into(),
        Area::PartOfPage => "part of the page".into(),
        Area::Part { number, count } => format!("part {number} of {count} of the page"),
        Area::Element(element) => element.to_string(),
    }
}

fn clicked(button: Button, count: u8) -> &'static str {
    match (button, count) {
        (Button::Right, _) => "right-clicked",
        (Button::Middle, _) => "middle-clicked",
        (Button::Left, 2) => "double-clicked",
        (Button::Left, 3) => "triple-clicked",
        (Button::Left, _) => "clicked",
    }
}

fn way(direction: Direction) -> &'static str {
    match direction {
        Direction::Top => "to the top",
        Direction::Bottom => "to the bottom",
        other => other.into(),
    }
}

fn scrolled(direction: Direction, position: Option<ScrollPosition>) -> String {
    let way = way(direction);
    match position {
        Some(ScrollPosition { moved: true, percent }) => format!("scrolled {way}, to {percent}%"),
        Some(ScrollPosition { moved: false, percent }) => format!("could not scroll {way}: already at {percent}%"),
        None => format!("could not scroll {way}: all of it is in view"),
    }
}

fn difference(read_back: &ReadBack) -> String {
    match read_back {
        ReadBack::NotRead | ReadBack::Same => String::new(),
        ReadBack::Differs(content) => format!("; it holds {}, not what was typed", field_content(content)),
        ReadBack::FieldRemoved => "; the page then removed the field".into(),
    }
}

pub fn listed(labels: &[String]) -> String {
    if labels.is_empty() {
        return "nothing".into();
    }
    labels.iter().map(|label| quoted(label)).collect::<Vec<_>>().join(", ")
}
