//! Puts the frames' snapshots together, and shows an agent the page or what changed in it.

use std::rc::Rc;

use super::Page;
use super::element::{Element, Frame};
use super::read_error::ReadError;
use super::reading::MAX_FRAMES;
use crate::chrome::reader::{Snapshot, TakeSnapshot};
use crate::rules::gates::GateError;
use crate::rules::tab_ownership::TabEvent;
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::step::{Outcome, StepResult};
use crate::view::comparison::{Comparison, compare};
use crate::view::lines::{FrameGap, Gap, View, Zone};
use crate::view::parts::Parts;
use crate::view::seen::Source;

/// A view on its way through the frames.
struct Walk {
    view: View,
    shown: bool,
    frames_left: usize,
}

impl Page {
    /// Reads the whole page, for an agent that will be shown it.
    pub async fn view(&self) -> Outcome<View> {
        Box::pin(self.read_view(None, true)).await
    }

    /// Reads the page, or what is in one element, for an agent that may see only some of it.
    pub async fn peek(&self, within: Option<&Element>) -> Outcome<View> {
        Box::pin(self.read_view(within, false)).await
    }

    async fn read_view(&self, within: Option<&Element>, shown: bool) -> Outcome<View> {
        let method = TakeSnapshot { within: within.map(Element::number), shown };
        let snapshot = match within {
            Some(element) => {
                self.read_frame(&element.frame, method).await.map_err(|error| error.about(element.subject()))?
            }
            None => self.read_main(method).await?,
        };
        let frame = within.map_or(Frame::Main, |element| element.frame.clone());
        let identity = &snapshot.identity;
        if frame.is_main() && !identity.is_error_page() {
            self.run.tabs().learn_address(&self.tab, &identity.url, Some(&identity.title));
        }
        let view = View {
            title: identity.title.clone(),
            url: self.tab.redact(&identity.url),
            document: identity.document.clone(),
            ..View::default()
        };
        let mut walk = Walk { view, shown, frames_left: MAX_FRAMES };
        self.add_frame(&mut walk, &frame, snapshot).await;
        self.run.check()?;
        Ok(walk.view)
    }

    async fn add_frame(&self, walk: &mut Walk, frame: &Frame, snapshot: Snapshot) {
        walk.view.gaps.extend(snapshot.cut);
        if snapshot.identity.is_pdf {
            return walk.view.gaps.push(Gap::Pdf);
        }
        for line in snapshot.lines {
            for holder in walk.view.add_line(line) {
                let start = walk.view.lines.len();
                let added = Box::pin(self.add_inner_frame(walk, frame, holder)).await;
                walk.view.end_frame(holder, start, added.err());
            }
        }
    }

    async fn add_inner_frame(&self, walk: &mut Walk, parent: &Frame, holder: u32) -> Result<(), FrameGap> {
        walk.frames_left = walk.frames_left.checked_sub(1).ok_or(FrameGap::OneTooMany)?;
        let frame = self.frame_in(parent, holder).await.map_err(gap_of)?;
        let snapshot = self.try_read(&frame, TakeSnapshot { within: None, shown: walk.shown }).await.map_err(gap_of)?;
        if snapshot.identity.is_error_page() {
            return Err(FrameGap::NotLoaded);
        }
        self.add_frame(walk, &frame, snapshot).await;
        Ok(())
    }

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
            seen.view = Some(view.clone());
            seen.parts = None;
        }
        self.mark_seen();
        view
    }

    /// Adds part `number` to the step, and keeps the others for later calls.
    pub fn show_part(&self, step: &mut StepResult, source: Source, parts: Rc<Parts>, number: usize) -> Outcome<()> {
        let (count, excerpt) = (parts.count(), parts.get(number));
        if number < count {
            step.notices.push(Notice::MoreParts { number, count, of_markdown: source == Source::Markdown });
        }
        self.tab.seen_by(self.run.agent()).parts = Some((source, parts));
        step.excerpts.push(excerpt.ok_or(Problem::NoSuchPart { count })?);
        Ok(())
    }

    pub fn show_whole(&self, step: &mut StepResult, view: View) -> Outcome<()> {
        let view = self.remember(step, view);
        self.show_part(step, Source::WHOLE_PAGE, Rc::new(Parts::of_page(&view.title, &view.lines)), 1)
    }

    /// Shows what differs from what the agent last saw. `before` is the page just before the action, if it had
    /// changed by then.
    pub fn show_changes(&self, step: &mut StepResult, before: Option<&View>, view: View) -> Outcome<()> {
        let Some(last) = self.last_view() else { return self.show_whole(step, view) };
        match compare(&last, before.unwrap_or(&last), &view) {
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
}

fn gap_of(error: ReadError) -> FrameGap {
    match error {
        ReadError::Barred { gate: GateError::NeedsGrant(site), .. } => FrameGap::NotAllowedYet(site),
        ReadError::Barred { gate: GateError::NeedsFileCheck(_), .. } => FrameGap::File,
        ReadError::Barred { gate: GateError::Refused(_), .. } => FrameGap::Denied,
        ReadError::Refused(_) | ReadError::DocumentGone | ReadError::Failed(_) => FrameGap::Unreadable,
    }
}
