//! `select` and `upload`.

use protocol::target::Target;

use super::dropdown;
use crate::chrome::reader::*;
use crate::page::Page;
use crate::page::element::Element;
use crate::page::input::Input;
use crate::rules::confirmation::Risk;
use crate::step::done::Done;
use crate::step::notice::Notice;
use crate::step::problem::{Problem, Usage};
use crate::step::{Outcome, StepResult};

pub async fn select(page: &Page, target: &Target, values: &[String]) -> Outcome<StepResult> {
    let located = page.locate(target, Usage::Select).await?;
    let Some(control) = page.read(&located, FindNativeSelect {}).await? else {
        return Box::pin(dropdown::select(page, &located, values)).await;
    };
    let element = located.stand_in(control);
    let input = page.begin(Some(&element), Risk::None).await?;
    input.aim(&located, Purpose::Fill).await?;
    let takes_several = element.control.role == "listbox";
    let mut dropped = if takes_several { page.read(&element, ReadChosenLabels {}).await? } else { Vec::new() };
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
    dropped.retain(|label| !labels.contains(label));
    if !dropped.is_empty() {
        step.notices.push(Notice::ChoicesDropped(dropped));
    }
    input.show(step).await
}

pub async fn upload(page: &Page, target: &Target, paths: &[String]) -> Outcome<StepResult> {
    let element = page.locate(target, Usage::Upload).await?;
    // A file that is refused goes on record with where it was to go.
    page.note_element(&element);
    let found = page.run().find_files(paths).await?;
    let files: Vec<_> = found.iter().map(|file| file.label.clone()).collect();
    let names = files.iter().map(|file| file.name.clone()).collect();
    let file_input = page.read(&element, FindFileInput {}).await?;
    let input = page.begin(Some(&element), Risk::Upload(paths)).await?;
    Box::pin(input.stage_files(&element, &found)).await?;
    let zone = if file_input.is_some() { DropZone::None } else { Box::pin(drop_zone(&input, &element)).await? };
    if zone != DropZone::None {
        input.apply(&element, DropFiles { files }).await?;
        let mut step = input.settle(Done::Dropped { element: element.control.clone(), names }).await?;
        if zone == DropZone::Perhaps && !step.reacted && step.notices.is_empty() && input.page_remains() {
            step.outcome = Err(Problem::NoFileChooser(element.control));
        }
        return input.show(step).await;
    }
    input.apply_near(&element, GiveFiles { input: file_input.map(|control| control.number), files }).await?;
    input.finish(Done::Uploaded { element: element.control, names }).await
}

/// Whether the element takes files only by a drop. If not, its chooser is open.
async fn drop_zone(input: &Input<'_>, element: &Element) -> Outcome<DropZone> {
    input.aim(element, Purpose::Fill).await?;
    let zone = input.apply(element, ProbeDropZone {}).await?;
    if zone == DropZone::Surely {
        return Ok(zone);
    }
    match input.open_file_chooser(element).await {
        Err(Problem::NoFileChooser(_)) if zone == DropZone::Perhaps && input.page_remains() => Ok(zone),
        opened => opened.map(|()| DropZone::None),
    }
}
