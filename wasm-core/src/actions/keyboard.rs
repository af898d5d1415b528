//! `press`.

use protocol::keys::Keys;
use protocol::target::Target;

use crate::chrome::reader::{Focus, Purpose};
use crate::page::Page;
use crate::page::input::Input;
use crate::rules::confirmation::Risk;
use crate::step::done::Done;
use crate::step::notice::Notice;
use crate::step::problem::{Problem, Usage};
use crate::step::{Outcome, StepResult};
use crate::view::control::Control;

pub async fn press(page: &Page, keys: &Keys, target: Option<&Target>) -> Outcome<StepResult> {
    let element = match target {
        Some(target) => Some(page.locate(target, Usage::Keys).await?),
        None => page.focused().await?,
    };
    let input = page.begin(element.as_ref(), keys.0.first().map_or(Risk::None, Risk::of_chord)).await?;
    if let (Some(_), Some(element)) = (target, &element) {
        input.aim(element, Purpose::Fill).await?;
        if !input.apply(element, Focus {}).await? {
            return Err(Problem::NoFocusForKeys(element.control.clone()));
        }
    }
    let count = press_while_page_remains(&input, keys).await?;

    let is_secret = element.is_some_and(|element| element.control.is_secret());
    let types_text = keys.0.iter().any(|chord| chord.key.printable().is_some() && !chord.is_shortcut());
    let done = if is_secret && types_text {
        Done::PressedSecretly { count }
    } else {
        Done::Pressed(Keys(keys.0[..count].to_vec()))
    };
    let focus_before = shown_focus(page).map(|control| control.number);
    let mut step = input.finish(done).await?;
    if let Some(focus) = shown_focus(page)
        && Some(focus.number) != focus_before
    {
        step.notices.push(Notice::FocusMoved(focus));
    }
    Ok(step)
}

/// Says how many of the keys were pressed.
async fn press_while_page_remains(input: &Input<'_>, keys: &Keys) -> Outcome<usize> {
    for (index, chord) in keys.0.iter().enumerate() {
        if index > 0 {
            // A key may have moved the focus into another frame, or onto a submit button.
            if input.page_remains()
                && let Some(focused) = input.page().focused().await?
            {
                input.page().confirm(&focused, Risk::of_chord(chord)).await?;
            }
            if !input.page_remains() {
                return Ok(index);
            }
        }
        input.press(chord).await?;
    }
    Ok(keys.0.len())
}

/// Where the focus was in the agent's last view.
fn shown_focus(page: &Page) -> Option<Control> {
    page.last_view()?.focus.clone()
}
