//! `type`, for fields that the page draws itself: code editors, sliders, spin buttons and segmented dates.

use protocol::keys::{Chord, Key};

use crate::chrome::reader::*;
use crate::page::Page;
use crate::page::element::Element;
use crate::page::input::Input;
use crate::rules::redaction::Unredacted;
use crate::rules::stepping::Stepping;
use crate::step::Outcome;
use crate::step::done::{FieldContent, ReadBack};

const STEPPING_MS: u64 = 20_000;
/// From this many arrow keys on, the page keys are worth a try.
const FAR_PRESSES: i32 = 20;

/// A key's name and code.
type NamedKey = (&'static str, u32);
const RIGHT: NamedKey = ("ArrowRight", 39);
const BACKSPACE: NamedKey = ("Backspace", 8);
/// Pairs of keys, of which the first usually adds.
const ARROWS: [[NamedKey; 2]; 2] = [[("ArrowUp", 38), ("ArrowDown", 40)], [RIGHT, ("ArrowLeft", 37)]];
const PAGES: [NamedKey; 2] = [("PageUp", 33), ("PageDown", 34)];

async fn press(input: &Input<'_>, (name, code): NamedKey) -> Outcome<()> {
    input.press(&Chord::of(Key::named_as(name, code))).await
}

/// Gives the text that the editor should now have.
pub async fn fill_editor(input: &Input<'_>, editor: &Element, text: String, append: bool) -> Outcome<String> {
    input.focus_for_text(editor).await?;
    input.apply(editor, GuardKeys { length: 0 }).await?;
    let mut wanted = String::new();
    if append {
        wanted.push_str(whole_text(input, editor).await?.real());
    } else {
        input.press(&input.shortcut(Key::for_char('a'))).await?;
        press(input, BACKSPACE).await?;
    }
    if !text.is_empty() && !input.apply(editor, Paste { text: text.clone() }).await? {
        input.insert(&text).await?;
    }
    Ok(wanted + &text)
}

/// Only the lines in view are drawn, and long ones may be wrapped, so a difference is checked by a copy.
pub async fn read_editor(input: &Input<'_>, editor: &Element, wanted: &str) -> Outcome<Unredacted> {
    let drawn = input.page().read(editor, ReadValue {}).await?;
    if drawn.real() == wanted || !input.apply(editor, Focus {}).await? {
        return Ok(drawn);
    }
    whole_text(input, editor).await
}

/// Leaves the caret at the end.
async fn whole_text(input: &Input<'_>, editor: &Element) -> Outcome<Unredacted> {
    let drawn = input.page().read(editor, ReadValue {}).await?;
    if drawn.real().is_empty() {
        return Ok(drawn);
    }
    input.press(&input.shortcut(Key::for_char('a'))).await?;
    let copied = input.apply(editor, CopySelection {}).await?;
    press(input, RIGHT).await?;
    Ok(copied.unwrap_or(drawn))
}

/// Gives the number that the text stands for.
pub async fn step_to(input: &Input<'_>, element: &Element, text: String) -> Outcome<String> {
    let state = input.page().read(element, PlanSteps { text }).await?;
    input.focus_for_text(element).await?;
    input.apply(element, GuardKeys { length: 0 }).await?;
    let mut stepper = Stepper { input, element, state, until_ms: input.page().run().time_limit(STEPPING_MS) };
    for arrows in ARROWS {
        let Some(step) = stepper.measure(arrows).await? else { continue };
        if stepper.state.presses(step).abs() >= FAR_PRESSES
            && let Some(leap) = stepper.measure(PAGES).await?
        {
            stepper.approach(PAGES, leap).await?;
        }
        stepper.approach(arrows, step).await?;
        break;
    }
    Ok(state.wanted.to_string())
}

struct Stepper<'a> {
    input: &'a Input<'a>,
    element: &'a Element,
    state: Stepping,
    until_ms: u64,
}

impl Stepper<'_> {
    /// Presses the first key `count` times, or the second if that is negative. Gives how far the value moved.
    async fn step(&mut self, keys: [NamedKey; 2], count: i32) -> Outcome<f64> {
        for _ in 0..count.abs() {
            if self.input.page_remains() {
                press(self.input, keys[usize::from(count < 0)]).await?;
            }
        }
        let before = self.state.now;
        if self.input.page_remains() {
            self.state.now = self.input.page().read(self.element, ValueAfterStep { before }).await?;
        }
        Ok(self.state.now - before)
    }

    /// What the first key adds, if the keys do anything and there is a way to go.
    async fn measure(&mut self, keys: [NamedKey; 2]) -> Outcome<Option<f64>> {
        if self.state.distance() == 0.0 {
            return Ok(None);
        }
        let toward = self.state.distance().signum();
        // A reversed slider at its end answers only the other key.
        for sign in [toward, -toward] {
            let moved = self.step(keys, sign as i32).await?;
            if moved != 0.0 {
                return Ok(Some(moved * sign));
            }
        }
        Ok(None)
    }

    /// Goes on for as long as that brings the value nearer.
    async fn approach(&mut self, keys: [NamedKey; 2], mut step: f64) -> Outcome<()> {
        let mut misses = 0;
        while misses < 2 && self.input.page().now_ms() < self.until_ms {
            let (count, distance) = (self.state.presses(step), self.state.distance().abs());
            let moved = if count == 0 { 0.0 } else { self.step(keys, count).await? };
            if moved == 0.0 {
                break;
            }
            step = moved / f64::from(count);
            misses += u32::from(self.state.distance().abs() >= distance);
        }
        Ok(())
    }
}

pub async fn fill_segments(input: &Input<'_>, first: &Element, text: String) -> Outcome<String> {
    for Segment { control, text } in input.page().read(first, PlanSegments { text: text.clone() }).await? {
        input.focus_for_text(&first.stand_in(control)).await?;
        // The page selects the segment's text once it has heard of the focus.
        input.page().read_frame(&first.frame, NextFrame {}).await.map_err(|error| error.about(first.subject()))?;
        for c in text.real().chars() {
            input.press(&Chord::of(Key::for_char(c))).await?;
        }
    }
    Ok(text)
}

pub async fn read_segments(page: &Page, first: &Element, wanted: &str) -> Outcome<ReadBack> {
    let plain = |text: &str| text.trim_matches(|c: char| !c.is_alphanumeric()).trim_start_matches('0').to_lowercase();
    let (mut same, mut parts) = (true, Vec::new());
    for Segment { control, text } in page.read(first, PlanSegments { text: wanted.to_owned() }).await? {
        let value = page.read(&first.stand_in(control), ReadValue {}).await?;
        same &= plain(value.real()) == plain(text.real());
        parts.push(page.tab().redact(&value));
    }
    Ok(if same { ReadBack::Same } else { ReadBack::Differs(FieldContent::Text(parts.join(" "))) })
}
