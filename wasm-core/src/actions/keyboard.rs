//! `type` and `press`.

use protocol::action::Button;
use protocol::keys::{Chord, Key, Keys, Modifier};
use protocol::target::Target;
use protocol::{Code, Reply, counted, shorten};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Outcome;
use crate::page::Page;
use crate::page::hands::{Hands, Risk};
use crate::page::locate::{Element, Purpose};
use crate::view::Control;
use crate::view::text::quoted;

/// Of a longer text, only the end is typed key by key.
const MOST_KEYSTROKES: usize = 3000;
const KEYED_TAIL: usize = 20;

#[derive(Deserialize)]
struct Field {
    kind: Kind,
    secret: bool,
    value: String,
    control: Control,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Line,
    Lines,
    Editor,
    /// A date, time, colour or range.
    Formatted,
}

pub async fn type_text(page: &Page, target: &Target, text: &str, submit: bool, append: bool) -> Outcome<Reply> {
    let located = page.locate(target).await?;
    let located = match page.inside(&located).await? {
        // An editor that lives in a frame of its own.
        Some(frame) => {
            let control = page.try_ask(&frame, "body", Value::Null).await.map_err(|miss| miss.about(&located))?;
            Element { frame, control, pinned: None }
        }
        None => located,
    };
    let field: Field = page.ask(&located, "textField", json!(located.number())).await?;
    let element = located.sibling(field.control.clone());
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if field.secret {
        page.tab.keep_secret(&text);
    }
    let hands = page.begin(Some(&element), Risk::None).await?;
    hands.aim(if located.pinned.is_some() { &element } else { &located }, Purpose::Fill).await?;
    hands.touch()?;
    let wanted = match field.kind {
        Kind::Formatted => hands.ask(&element, "setFormatted", json!({"ref": element.number(), "text": text})).await?,
        _ => {
            let attachment = hands.stay_attached().await?;
            enter_text(&hands, &element, &field, &text, append).await?;
            // Keys are lost while Chrome lets go of the tab, as it does when a password manager shows its menu.
            if !append && hands.page_holds() && hands.stay_attached().await? != attachment {
                enter_text(&hands, &element, &field, &text, append).await?;
            }
            format!("{}{text}", if append { &field.value } else { "" })
        }
    };

    let mut headline = format!("typed into {element}");
    if submit && hands.page_holds() {
        hands.ask::<Value>(&element, "nextFrame", Value::Null).await?;
        let difference = read_back(&hands, &element, &field, &wanted).await?;
        let confirmed = hands.confirm(&element, Risk::Enter).await;
        confirmed.map_err(|failure| {
            failure.code.because(format!("the text was typed, but not submitted: {}", failure.message))
        })?;
        hands.press(&Chord::enter()).await?;
        headline = format!("{headline} and pressed Enter{difference}");
        return hands.finish(headline).await;
    }
    let mut reply = hands.settled(headline).await?;
    if hands.page_holds() {
        reply.headline += &read_back(&hands, &element, &field, &wanted).await?;
    } else if submit {
        reply.notices.push("Enter was not pressed, since the page had moved on.".into());
    }
    hands.show(reply).await
}

async fn focus(hands: &Hands<'_>, element: &Element) -> Outcome<()> {
    let focus = || hands.ask::<bool>(element, "focus", json!(element.number()));
    if !focus().await? {
        hands.click(element, Button::Left, 1, &[]).await?;
        if !focus().await? {
            return Err(Code::NotActionable
                .because(format!("{element} would not take the focus, so nothing was typed. Take a snapshot.")));
        }
    }
    Ok(())
}

/// A key takes milliseconds, so a page that listens to none gets the text in one piece. The first character goes
/// ahead, in case the field answers it by passing the focus on. Gives what is still to be typed, if it began at all.
async fn enter_at_once<'a>(hands: &Hands<'_>, element: &Element, text: &'a str) -> Outcome<Option<&'a str>> {
    // Fields for tags and recipients act on each separator.
    let has_separator = text.contains(|c: char| c.is_control() || ",;".contains(c));
    let field = json!({"ref": element.number(), "length": text.encode_utf16().count()});
    if text.is_empty() || has_separator || !hands.ask::<bool>(element, "selectIfDeaf", field).await? {
        return Ok(None);
    }
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    hands.insert(first).await?;
    let took = || hands.ask::<bool>(element, "tookPlainly", json!({"ref": element.number(), "text": first}));
    if rest.is_empty() || !hands.page_holds() || !took().await.unwrap_or(false) {
        return Ok(Some(rest));
    }
    hands.insert(rest).await.map(|()| Some(""))
}

async fn enter_text(hands: &Hands<'_>, element: &Element, field: &Field, text: &str, append: bool) -> Outcome<()> {
    if !append && let Some(rest) = enter_at_once(hands, element, text).await? {
        return press_each(hands, field, rest).await;
    }
    focus(hands, element).await?;
    let next_frame = || hands.ask::<Value>(element, "nextFrame", Value::Null);
    let is_editor = field.kind == Kind::Editor;
    if is_editor {
        next_frame().await?;
    }
    // A mask fills in its template as it gets the focus.
    if !hands.ask::<String>(element, "value", json!(element.number())).await?.is_empty() {
        let modifiers = vec![if hands.warden.startup.mac { Modifier::Meta } else { Modifier::Control }];
        let key = if append { Key::named_as("End", 35) } else { Key::for_char('a') };
        hands.press(&Chord { modifiers, key }).await?;
        if is_editor {
            // Editors learn of a new selection by an event of their own.
            next_frame().await?;
        }
        if !append && (text.is_empty() || is_editor) {
            hands.press(&Chord::of(Key::named_as("Backspace", 8))).await?;
        }
    }

    // Editors answer keys with indents and closing brackets, so they get a key only for a last, harmless letter.
    let length = text.chars().count();
    let keyed = match field.kind {
        Kind::Editor => usize::from(text.ends_with(char::is_alphanumeric) && !text.contains('\n')),
        _ if length > MOST_KEYSTROKES => KEYED_TAIL,
        _ => length,
    };
    let (head, tail) = text.split_at(text.char_indices().nth(length - keyed).map_or(text.len(), |(index, _)| index));
    if !head.is_empty() {
        hands.insert(head).await?;
    }
    press_each(hands, field, tail).await
}

async fn press_each(hands: &Hands<'_>, field: &Field, text: &str) -> Outcome<()> {
    for c in text.chars() {
        if !hands.page_holds() {
            hands.tab.notice("The page moved on before all of the text was typed.");
            break;
        }
        match c {
            // Enter would submit, and Tab would leave the field.
            '\n' if field.kind == Kind::Line => {}
            c if c.is_control() || c.len_utf16() > 1 => hands.insert(&c.to_string()).await?,
            c => hands.press(&Chord::of(Key::for_char(c))).await?,
        }
    }
    Ok(())
}

/// Words for how the field differs from what was wanted. A field that took nothing is a failure.
async fn read_back(page: &Page, element: &Element, field: &Field, wanted: &str) -> Outcome<String> {
    let value: String = match page.ask(element, "value", json!(element.number())).await {
        Err(failure) if failure.code == Code::StaleRef => return Ok("; the page then removed the field".into()),
        result => result?,
    };
    let same =
        |one: &str, other: &str| one == other || (field.kind == Kind::Editor && one.trim_end() == other.trim_end());
    let shown = match field.secret {
        true => counted(value.chars().count(), "character"),
        false => quoted(&shorten(&value, 300)),
    };
    if same(&value, wanted) {
        return Ok(String::new());
    }
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    if value == field.value && letters(&value) != letters(wanted) && !wanted.ends_with([',', '\n']) {
        return Err(Code::NotActionable
            .because(format!("{element} did not take the text, and holds {shown}. Check what it accepts.")));
    }
    Ok(format!("; it holds {shown}, not what was typed"))
}

pub async fn press(page: &Page, keys: &Keys, target: Option<&Target>) -> Outcome<Reply> {
    let element = match target {
        Some(target) => Some(page.locate(target).await?),
        None => page.focused().await?,
    };
    let risk = |chord: &Chord| match chord.key.key.as_str() {
        "Enter" => Risk::Enter,
        " " => Risk::Click,
        _ => Risk::None,
    };
    let hands = page.begin(element.as_ref(), keys.0.first().map_or(Risk::None, risk)).await?;
    if let Some(element) = element.as_ref().filter(|_| target.is_some()) {
        hands.aim(element, Purpose::Fill).await?;
        hands.touch()?;
        if !hands.ask::<bool>(element, "focus", json!(element.number())).await? {
            return Err(Code::NotActionable
                .because(format!("{element} can't take the focus. Click it, then `press` without a target.")));
        }
    }
    let mut pressed = 0;
    for chord in &keys.0 {
        // A key may have moved the focus into another frame, or onto a submit button.
        if pressed > 0
            && hands.page_holds()
            && let Some(focused) = page.focused().await?
        {
            hands.confirm(&focused, risk(chord)).await?;
        }
        if !hands.page_holds() && pressed > 0 {
            break;
        }
        hands.press(chord).await?;
        pressed += 1;
    }
    let secret = element.is_some_and(|element| element.control.states.contains_key("secret"));
    let typed = keys.0.iter().any(|chord| chord.key.printable().is_some() && !chord.is_shortcut());
    let what = if secret && typed { counted(pressed, "key") } else { Keys(keys.0[..pressed].to_vec()).to_string() };
    let focus_before = page.last_view().and_then(|view| view.focus.as_ref().map(|control| control.number));
    let mut reply = hands.finish(format!("pressed {what}")).await?;
    let focus =
        page.last_view().and_then(|view| view.focus.clone()).filter(|control| Some(control.number) != focus_before);
    reply.notices.extend(focus.map(|control| format!("The focus is on {control}.")));
    Ok(reply)
}
