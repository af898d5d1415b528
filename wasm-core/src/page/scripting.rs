//! Talks to a page's own scripts: runs one, and answers a dialog.

use super::Page;
use super::input::Input;
use crate::chrome::cdp::commands::{AnswerDialog, Evaluate, ReleaseEvaluated, Stringify};
use crate::chrome::cdp::types::{Evaluated, ExceptionDetails};
use crate::chrome::method::{Cdp, Method};
use crate::rules::redaction::Unredacted;
use crate::step::Outcome;
use crate::step::problem::{DialogKind, Problem};
use crate::tab::debugger;

const EVAL_MS: u64 = 30_000;
const DIALOG_ANSWER_MS: u64 = 2000;
const DIALOG_CLOSE_MS: u64 = 200;

/// How a script ended, in redacted words.
pub enum Evaluation {
    Returned(String),
    Threw(String),
}

impl Page {
    /// A worker that has been restarted doesn't know of a dialog that the one before it saw.
    pub fn may_have_unknown_dialog(&self) -> bool {
        self.tab.facts().is_attached() && !self.tab.attachment().is_ready()
    }

    /// Without `text`, a prompt gets what it proposed.
    pub async fn answer_dialog(&self, accept: bool, text: Option<&str>) -> Outcome<Input<'_>> {
        let tab = &self.tab;
        let input = self.begin_unwatched().await?;
        input.act()?;
        debugger::keep_frames_coming(tab);
        if accept && tab.effects().dialog().is_some_and(|dialog| dialog.kind == DialogKind::BeforeUnload) {
            tab.navigation_mut().expect();
        }
        let prompt_text = text.map_or_else(|| tab.effects().default_answer().clone(), Unredacted::new);
        let sent = tab.send(input.permitted(AnswerDialog { accept, prompt_text }));
        if !matches!(self.clock().within(DIALOG_ANSWER_MS, sent).await, Some(Ok(_))) {
            return Err(Problem::NoDialog);
        }
        self.wait_until(self.now_ms() + DIALOG_CLOSE_MS, |tab| tab.effects().dialog().is_none()).await;
        Ok(input)
    }
}

impl Input<'_> {
    pub async fn evaluate(&self, script: &str) -> Outcome<Evaluation> {
        let tab = &self.page.tab;
        let mut evaluated = self.run_in_page(Evaluate::new(script.to_owned())).await?;
        if evaluated.exception_details.as_ref().is_some_and(ExceptionDetails::is_top_level_return) {
            evaluated = self.run_in_page(Evaluate::new(format!("await (async () => {{{script}\n}})()"))).await?;
        }
        if evaluated.exception_details.is_none()
            && let Some(object_id) = evaluated.result.object_id.take()
        {
            evaluated = self.run_in_page(Stringify::new(object_id)).await?;
        }
        tab.fire(ReleaseEvaluated::ALL);
        Ok(match evaluated.exception_details {
            Some(details) => Evaluation::Threw(tab.redact(&details.thrown())),
            None => Evaluation::Returned(tab.redact(&evaluated.result.describe())),
        })
    }

    async fn run_in_page(&self, command: impl Method<Receiver = Cdp, Output = Evaluated>) -> Outcome<Evaluated> {
        self.act()?;
        Ok(self.page.await_page_within(EVAL_MS, self.page.tab.send(self.permitted(command))).await??)
    }
}
