//! `check`.

use protocol::Code;
use protocol::action::Button;
use protocol::target::Target;

use super::reading;
use crate::chrome::reader::{FindToggle, ReadToggleState};
use crate::page::Page;
use crate::rules::confirmation::Risk;
use crate::step::done::{Done, ToggleState};
use crate::step::problem::{Problem, Usage};
use crate::step::{Outcome, StepResult};

pub async fn check(page: &Page, target: &Target, on: bool) -> Outcome<StepResult> {
    let located = page.locate(target, Usage::Check).await?;
    let element = located.stand_in(page.read(&located, FindToggle {}).await?);
    let wanted = if on { ToggleState::On } else { ToggleState::Off };
    let toggled = |clicked, removed| Done::Toggled { element: element.control.clone(), on, clicked, removed };
    let mut state = page.read(&element, ReadToggleState {}).await?;
    if state == wanted {
        page.note_element(&element);
        return reading::changes(page, toggled(false, false)).await;
    }
    if !on && element.control.role.ends_with("radio") {
        return Err(Problem::RadioStaysOn(element.control));
    }

    let input = page.begin(Some(&element), Risk::CLICK).await?;
    // The page decides where a mixed state goes next, so that may take a second click.
    let mut clicks_left = if state == ToggleState::Mixed { 2 } else { 1 };
    loop {
        input.click(&element, Button::Left, 1, &[]).await?;
        clicks_left -= 1;
        let mut step = input.settle(toggled(true, false)).await?;
        if !input.page_remains() {
            return input.show(step).await;
        }
        let before = state;
        state = match page.read(&element, ReadToggleState {}).await {
            Err(problem) if problem.code() == Code::StaleRef => {
                step.outcome = Ok(toggled(true, true));
                return input.show(step).await;
            }
            result => result?,
        };
        if state != wanted {
            if clicks_left > 0 && state != before {
                continue;
            }
            step.outcome = Err(Problem::NotToggled { element: element.control.clone(), on });
        }
        return input.show(step).await;
    }
}
