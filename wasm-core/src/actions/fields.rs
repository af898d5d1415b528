//! `select` and `upload`.

use protocol::action::Button;
use protocol::target::Target;

use crate::chrome::reader::*;
use crate::page::Page;
use crate::page::element::Element;
use crate::rules::confirmation::Risk;
use crate::step::done::Done;
use crate::step::problem::{Problem, Usage};
use crate::step::{Outcome, StepResult};

pub async fn select(page: &Page, target: &Target, values: &[String]) -> Outcome<StepResult> {
    let located = page.locate(target, Usage::Select).await?;
    let Some(control) = page.read(&located, FindNativeSelect {}).await? else {
        return Box::pin(select_in_widget(page, &located, values)).await;
    };
    let element = located.stand_in(control);
    let input = page.begin(Some(&element), Risk::None).await?;
    input.aim(&located, Purpose::Fill).await?;
    let labels = match input.apply(&element, ChooseOptions { values: values.to_vec() }).await {
        // The page has answered the change with a dialog.
        Err(Problem::DialogOpen(_)) => values.to_vec(),
        result => result?,
    };
    let selected = |changed_to| Done::Selected { element: element.control.clone(), labels: labels.clone(), changed_to };
    let mut step = input.settle(selected(None)).await?;
    if input.page_remains()
        && let Ok(chosen) = page.read(&element, ReadChosenLabels {}).await
        && chosen != labels
    {
        step.outcome = Ok(selected(Some(chosen)));
    }
    input.show(step).await
}

/// A list that the page draws itself is worked as a person would: open it, then click the option.
async fn select_in_widget(page: &Page, element: &Element, values: &[String]) -> Outcome<StepResult> {
    let role = element.control.role.as_str();
    let may_be_list = matches!(role, "combobox" | "listbox" | "button" | "clickable" | "generic");
    if !may_be_list || !page.read(element, OffersOptions {}).await? {
        return Err(Problem::NotAList(element.control.clone()));
    }
    let input = page.begin(Some(element), Risk::None).await?;
    let mut labels = Vec::new();
    for value in values {
        // Its name and its ref may change with each choice.
        let list = element.stand_in(page.read(element, Describe {}).await?);
        if role != "listbox" && !list.control.is_expanded() {
            input.click(&list, Button::Left, 1, &[]).await?;
        }
        let find = OnElement { number: list.number(), method: FindOption { label: value.clone() } };
        let option = page.patiently(&list, async || page.try_read(&list.frame, find.clone()).await).await?;
        labels.push(option.name.clone());
        input.click(&Element::new(list.frame, option), Button::Left, 1, &[]).await?;
    }
    input.finish(Done::Selected { element: element.control.clone(), labels, changed_to: None }).await
}

pub async fn upload(page: &Page, target: &Target, paths: &[String]) -> Outcome<StepResult> {
    let element = page.locate(target, Usage::Upload).await?;
    // A file that is refused goes on record with where it was to go.
    page.note_element(&element).await;
    let files = page.run().read_files(paths).await?;
    let names = files.iter().map(|file| file.name.clone()).collect();
    let file_input = page.read(&element, FindFileInput {}).await?;
    let input = page.begin(Some(&element), Risk::Upload(paths)).await?;
    if file_input.is_none() {
        input.open_file_chooser(&element).await?;
    }
    input.give_files(&element, file_input.map(|control| control.number), files).await?;
    input.finish(Done::Uploaded { element: element.control, names }).await
}
