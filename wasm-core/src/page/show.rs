//! Shows an agent the page or what changed in it, and remembers what it was shown.

use std::rc::Rc;

use protocol::wire::Detail;

use super::Page;
use crate::rules::tab_ownership::TabEvent;
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::step::{Outcome, StepResult};
use crate::view::brief::{self, BRIEF_CHARS};
use crate::view::comparison::{Comparison, Style, compare};
use crate::view::excerpt::{Excerpt, ExcerptKind};
use crate::view::lines::{View, Zone};
use crate::view::parts::Parts;
use crate::view::seen::Source;

impl Page {
    /// What the agent was last shown.
    pub fn last_view(&self) -> Option<Rc<View>> {
        self.tab.seen_by(self.run.agent()).view.clone()
    }

    /// The parts of the agent's last long reply, if they came from this source.
    pub fn last_parts(&self, source: &Source) -> Option<Rc<Parts>> {
        match &self.tab.seen_by(self.run.agent()).parts {
            Some((stored, parts)) if stored == source => Some(parts.clone()),
            _ => None,
        }
    }

    /// The agent knows enough of the page to act on it.
    pub fn mark_seen(&self) {
        self.run.tell(&self.tab, TabEvent::Saw(self.run.agent()));
    }

    /// Makes `view` what later changes are measured from.
    pub fn remember(&self, step: &mut StepResult, view: View) -> Rc<View> {
        let view = Rc::new(view);
        step.notices.extend(view.gaps.iter().copied().map(Notice::Gap));
        {
            let mut seen = self.tab.seen_by(self.run.agent());
            let last = seen.view.replace(view.clone()).filter(|last| last.document == view.document);
            seen.before_modal = match last {
                Some(last) if view.has_modal() && last.has_modal() => seen.before_modal.take(),
                Some(last) if view.has_modal() => Some(last),
                _ => None,
            };
            seen.parts = None;
        }
        self.mark_seen();
        view
    }

    /// Adds part `number` to the step, and keeps the others for later calls.
    pub fn show_part(&self, step: &mut StepResult, source: Source, parts: Rc<Parts>, number: usize) -> Outcome<()> {
        let (count, excerpt) = (parts.count(), parts.get(number));
        if number < count {
            let searchable = !matches!(source, Source::Markdown | Source::Table | Source::Tools);
            step.notices.push(Notice::MoreParts { number, count, verb: source.verb(), searchable });
        }
        let mut seen = self.tab.seen_by(self.run.agent());
        seen.parts = Some((source, parts));
        let excerpt = excerpt.ok_or(Problem::NoSuchPart { count })?;
        seen.shown.add(&excerpt.body.lines().collect::<Vec<_>>());
        step.excerpts.push(excerpt);
        Ok(())
    }

    pub fn is_brief(&self) -> bool {
        !self.run.call().detail.is_whole()
    }

    pub fn show_whole(&self, step: &mut StepResult, view: View) -> Outcome<()> {
        if self.is_brief() {
            self.show_briefly(step, self.last_view().as_deref(), view);
            return Ok(());
        }
        let view = self.remember(step, view);
        self.show_part(step, Source::WHOLE_PAGE, Rc::new(Parts::of_page(&view.title, &view.lines)), 1)
    }

    /// Shows what differs from what the agent last saw. `before` is the page just before the action, if it had
    /// changed by then.
    pub fn show_changes(&self, step: &mut StepResult, before: Option<&View>, view: View) -> Outcome<()> {
        let Some(last) = self.last_view() else { return self.show_whole(step, view) };
        if self.is_brief() {
            self.show_changes_briefly(step, last, before, view);
            return Ok(());
        }
        match compare(&last, before.unwrap_or(&last), &view, Style { net: self.run.call().in_chain, brief: false }) {
            Comparison::WholePage => self.show_whole(step, view),
            Comparison::ModalOpened => {
                let view = self.remember(step, view);
                let modal = view.lines.iter().filter(|line| line.zone == Zone::Modal).map(|line| line.text.as_str());
                step.notices.push(Notice::ModalOpened);
                self.show_part(step, Source::Modal, Rc::new(Parts::of_text(&view.title, modal)), 1)
            }
            Comparison::Changes { excerpt, unchanged } => {
                step.unchanged = unchanged;
                step.excerpts.extend(excerpt);
                self.remember(step, view);
                Ok(())
            }
        }
    }

    fn show_changes_briefly(&self, step: &mut StepResult, last: Rc<View>, before: Option<&View>, view: View) {
        let call = self.run.call();
        let has_closed_modal = last.has_modal() && !view.has_modal() && last.document == view.document;
        let before = before.unwrap_or(&last);
        let mut base = last.clone();
        if has_closed_modal {
            step.notices.push(Notice::ModalClosed);
            base = self.tab.seen_by(self.run.agent()).before_modal.clone().unwrap_or(base);
        }
        let is_too_long = |changes: &Excerpt| changes.body.len() > BRIEF_CHARS && base.url != view.url;
        match compare(&base, before, &view, Style { net: call.in_chain || has_closed_modal, brief: true }) {
            Comparison::Changes { excerpt, unchanged } if !excerpt.as_ref().is_some_and(is_too_long) => {
                step.unchanged = unchanged;
                step.excerpts.extend(excerpt);
                self.remember(step, view);
            }
            Comparison::ModalOpened if base.url == view.url => {
                step.notices.push(Notice::ModalOpened);
                step.excerpts.extend(brief::essentials(&view, Some(&base)));
                self.remember(step, view);
            }
            _ => self.show_briefly(step, Some(&base), view),
        }
    }

    fn show_briefly(&self, step: &mut StepResult, last: Option<&View>, view: View) {
        let is_same_page = last.is_some_and(|last| last.document == view.document && last.url == view.url);
        if self.run.call().detail == Detail::Essentials && !is_same_page {
            // The agent has not seen this page, so later changes are not measured from it.
            return step.excerpts.extend(brief::essentials(&view, None));
        }
        let excerpt = brief::page(&view, last, &mut self.tab.seen_by(self.run.agent()).shown);
        if excerpt.kind == ExcerptKind::Brief {
            step.notices.push(Notice::ShownBriefly);
        }
        step.excerpts.push(excerpt);
        self.remember(step, view);
    }
}
