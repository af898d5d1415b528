//! `dialog` and `eval`: the verbs that talk to a page's scripts.

use protocol::action::DialogAnswer;
use protocol::flow::Withheld;

use crate::page::Page;
use crate::page::scripting::Evaluation;
use crate::rules::confirmation::Risk;
use crate::rules::secrets::asks_for_secret;
use crate::step::done::Done;
use crate::step::problem::Problem;
use crate::step::{Outcome, StepResult};
use crate::view::excerpt::{Excerpt, ExcerptKind};

pub async fn dialog(page: &Page, answer: DialogAnswer, text: Option<&str>) -> Outcome<StepResult> {
    let dialog = page.tab().effects().dialog().cloned();
    if dialog.as_ref().is_some_and(|dialog| asks_for_secret(&dialog.message)) {
        page.run().target_mut().withheld = Some(Withheld::Other);
    }
    match dialog {
        None if !page.may_have_unknown_dialog() => return Err(Problem::NoDialog),
        None => {}
        // While it is open, the dialog is all of the page that can be shown.
        Some(_) => match page.run().check_informed(page.tab()) {
            Err(Problem::ReadFirst { tab, .. }) => return Err(Problem::ReadFirst { tab, dialog }),
            informed => informed?,
        },
    }
    let accepted = answer == DialogAnswer::Accept;
    page.answer_dialog(accepted, text).await?.finish(Done::AnsweredDialog { accepted }).await
}

pub async fn eval(page: &Page, script: &str) -> Outcome<StepResult> {
    page.admit_script().await?;
    let input = page.begin(None, Risk::None).await?;
    let value = match input.evaluate(script).await {
        Ok(Evaluation::Returned(value)) => value,
        Ok(Evaluation::Threw(error)) => return Err(Problem::EvalThrew { error }),
        Err(Problem::DialogOpen(_)) => return input.finish(Done::StartedEvaluating).await,
        Err(problem) => return Err(problem),
    };
    let mut step = input.finish(Done::Evaluated).await?;
    step.excerpts.insert(0, Excerpt::of_output(page.tab().facts().title(), ExcerptKind::Result, &value));
    Ok(step)
}
