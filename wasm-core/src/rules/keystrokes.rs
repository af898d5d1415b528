//! The key events that a keyboard would send for a chord.

use protocol::keys::{Chord, Key, Modifier};

#[derive(Debug, PartialEq)]
pub struct Keystroke {
    pub down: bool,
    pub key: Key,
    /// Those that are held at that moment.
    pub modifiers: Vec<Modifier>,
    pub typed: Option<char>,
    pub editing_command: Option<&'static str>,
}

impl Keystroke {
    fn new(down: bool, key: Key, held: &[Modifier]) -> Self {
        let mut modifiers = held.to_vec();
        if key.shifted && !held.contains(&Modifier::Shift) {
            modifiers.push(Modifier::Shift);
        }
        Self { down, key, modifiers, typed: None, editing_command: None }
    }
}

/// The modifiers go down in order, and come up in reverse.
pub fn of_chord(chord: &Chord) -> Vec<Keystroke> {
    let held = &chord.modifiers;
    let key = if held.contains(&Modifier::Shift) { chord.key.with_shift() } else { chord.key.clone() };
    let typed = match key.key.as_str() {
        _ if chord.is_shortcut() => None,
        "Enter" => Some('\r'),
        _ => key.printable(),
    };
    let mut strokes = Vec::new();
    for (index, modifier) in held.iter().enumerate() {
        strokes.push(Keystroke::new(true, Key::for_modifier(*modifier), &held[..=index]));
    }
    strokes.push(Keystroke {
        typed,
        editing_command: editing_command(chord),
        ..Keystroke::new(true, key.clone(), held)
    });
    strokes.push(Keystroke::new(false, key, held));
    for (index, modifier) in held.iter().enumerate().rev() {
        strokes.push(Keystroke::new(false, Key::for_modifier(*modifier), &held[..index]));
    }
    strokes
}

/// The same, but Chrome does nothing about the key: a command that changes nothing takes the place of its own.
pub fn of_chord_for_page_alone(chord: &Chord) -> Vec<Keystroke> {
    let mut strokes = of_chord(chord);
    strokes[chord.modifiers.len()].editing_command = Some("defaultParagraphSeparator");
    strokes
}

/// On macOS the system, not Chrome, turns shortcuts into editing commands, so they are named outright. On every system,
/// Control then does what it does on Windows, and Meta what it does on a Mac.
fn editing_command(chord: &Chord) -> Option<&'static str> {
    let holds = |modifier| chord.modifiers.contains(&modifier);
    let (meta, shift) = (holds(Modifier::Meta), holds(Modifier::Shift));
    if !meta && !holds(Modifier::Control) {
        return None;
    }
    let moving = |plain, selecting| Some(if shift { selecting } else { plain }).filter(|_| !holds(Modifier::Alt));
    match (chord.key.key.as_str(), meta) {
        ("Home", _) | ("ArrowUp", true) => {
            moving("moveToBeginningOfDocument", "moveToBeginningOfDocumentAndModifySelection")
        }
        ("End", _) | ("ArrowDown", true) => moving("moveToEndOfDocument", "moveToEndOfDocumentAndModifySelection"),
        ("ArrowLeft", true) => moving("moveToBeginningOfLine", "moveToBeginningOfLineAndModifySelection"),
        ("ArrowRight", true) => moving("moveToEndOfLine", "moveToEndOfLineAndModifySelection"),
        ("ArrowLeft", false) => moving("moveWordLeft", "moveWordLeftAndModifySelection"),
        ("ArrowRight", false) => moving("moveWordRight", "moveWordRightAndModifySelection"),
        ("ArrowUp", false) => moving("moveParagraphBackward", "moveParagraphBackwardAndModifySelection"),
        ("ArrowDown", false) => moving("moveParagraphForward", "moveParagraphForwardAndModifySelection"),
        ("z", _) if shift => Some("redo"),
        _ if shift => None,
        ("Backspace", true) => Some("deleteToBeginningOfLine"),
        ("Backspace", false) => Some("deleteWordBackward"),
        ("Delete", false) => Some("deleteWordForward"),
        ("z", _) => Some("undo"),
        ("y", false) => Some("redo"),
        ("a", _) => Some("selectAll"),
        ("c", _) => Some("copy"),
        ("x", _) => Some("cut"),
        ("v", _) => Some("paste"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use protocol::keys::Keys;

    use super::*;

    /// `+` is down and `-` is up. Then come the modifiers' initials, the text, and the command.
    fn described(stroke: &Keystroke) -> String {
        let held: String = stroke.modifiers.iter().map(|modifier| modifier.to_string().remove(0)).collect();
        let typed = stroke.typed.map(|typed| format!("{typed:?}")).unwrap_or_default();
        let sign = if stroke.down { '+' } else { '-' };
        format!("{sign}{}[{held}]{typed}{}", stroke.key.key, stroke.editing_command.unwrap_or_default())
    }

    #[test]
    fn chords() {
        for (keys, expected) in [
            ("a", "+a[]'a' -a[]"),
            ("?", "+?[S]'?' -?[S]"),
            ("Enter", r"+Enter[]'\r' -Enter[]"),
            ("Tab", "+Tab[] -Tab[]"),
            ("Shift+1", "+Shift[S] +![S]'!' -![S] -Shift[]"),
            ("Control+Enter", "+Control[C] +Enter[C] -Enter[C] -Control[]"),
            ("Meta+a", "+Meta[M] +a[M]selectAll -a[M] -Meta[]"),
            ("Control+Left", "+Control[C] +ArrowLeft[C]moveWordLeft -ArrowLeft[C] -Control[]"),
            ("Control+Backspace", "+Control[C] +Backspace[C]deleteWordBackward -Backspace[C] -Control[]"),
            ("Alt+a", "+Alt[A] +a[A] -a[A] -Alt[]"),
            ("Control+Shift+z", "+Control[C] +Shift[CS] +Z[CS]redo -Z[CS] -Shift[C] -Control[]"),
            ("Control+Shift+v", "+Control[C] +Shift[CS] +V[CS] -V[CS] -Shift[C] -Control[]"),
        ] {
            let strokes = of_chord(&keys.parse::<Keys>().unwrap().0[0]);
            assert_eq!(strokes.iter().map(described).collect::<Vec<_>>().join(" "), expected);
        }
    }
}
