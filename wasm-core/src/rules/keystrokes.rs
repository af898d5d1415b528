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

/// On macOS the system, not Chrome, turns shortcuts into editing commands, so they are named outright.
fn editing_command(chord: &Chord) -> Option<&'static str> {
    if !chord.modifiers.iter().any(|modifier| matches!(modifier, Modifier::Control | Modifier::Meta)) {
        return None;
    }
    match (chord.key.key.as_str(), chord.modifiers.contains(&Modifier::Shift)) {
        ("z", true) => Some("redo"),
        ("z", false) => Some("undo"),
        ("a", false) => Some("selectAll"),
        ("c", false) => Some("copy"),
        ("x", false) => Some("cut"),
        ("v", false) => Some("paste"),
        ("End", false) => Some("moveToEndOfDocument"),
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
            ("Alt+a", "+Alt[A] +a[A] -a[A] -Alt[]"),
            ("Control+Shift+z", "+Control[C] +Shift[CS] +Z[CS]redo -Z[CS] -Shift[C] -Control[]"),
            ("Control+Shift+v", "+Control[C] +Shift[CS] +V[CS] -V[CS] -Shift[C] -Control[]"),
        ] {
            let strokes = of_chord(&keys.parse::<Keys>().unwrap().0[0]);
            assert_eq!(strokes.iter().map(described).collect::<Vec<_>>().join(" "), expected);
        }
    }
}
