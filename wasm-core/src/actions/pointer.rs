//! `click`, `hover`, `scroll` and `drag`.

use protocol::action::{Button, Direction};
use protocol::keys::Modifier;
use protocol::settings::Clipboard;
use protocol::target::Target;

use crate::page::Page;
use crate::rules::confirmation::Risk;
use crate::step::done::Done;
use crate::step::problem::{Problem, Usage};
use crate::step::{Outcome, StepResult};

/// Longer than the press that sortable lists wait for, and shorter than one that opens a menu.
const HOLD_MS: u64 = 350;

pub async fn click(
    page: &Page,
    target: &Target,
    button: Button,
    count: u8,
    modifiers: &[Modifier],
) -> Outcome<StepResult> {
    let element = page.locate(target, Usage::Point).await?;
    // The reader of the frame's own page is what keeps that button from pasting.
    if button == Button::Middle
        && element.control.holds_frame()
        && page.run().settings().clipboard == Clipboard::Private
    {
        return Err(Problem::MiddleClickOnFrame);
    }
    let input = page.begin(Some(&element), Risk::CLICK).await?;
    input.click(&element, button, count, modifiers).await?;
    input.finish(Done::Clicked { element: element.control, button, count }).await
}

pub async fn hover(page: &Page, target: &Target) -> Outcome<StepResult> {
    let element = page.locate(target, Usage::Point).await?;
    let input = page.begin(Some(&element), Risk::None).await?;
    input.hover(&element).await?;
    input.finish(Done::Hovered { element: element.control }).await
}

pub async fn scroll(page: &Page, direction: Direction, target: Option<&Target>) -> Outcome<StepResult> {
    let element = page.locate_if_any(target, Usage::Area).await?;
    let input = page.begin(element.as_ref(), Risk::None).await?;
    input.finish(input.scroll(element.as_ref(), direction).await?).await
}

pub async fn drag(page: &Page, from: &Target, to: &Target, hold: Option<f64>) -> Outcome<StepResult> {
    let source = page.locate(from, Usage::Point).await?;
    let destination = page.locate(to, Usage::Point).await?;
    page.check_may_act_on(&destination).await?;
    let input = page.begin(Some(&source), Risk::CLICK).await?;
    input.drag(&source, &destination, hold.map_or(HOLD_MS, |seconds| (seconds * 1000.0) as u64)).await?;
    input.finish(Done::Dragged { element: source.control, onto: destination.control }).await
}
