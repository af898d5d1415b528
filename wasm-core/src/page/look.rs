//! Puts the frames' snapshots together into one view.

use super::Page;
use super::element::{Element, Frame};
use super::read_error::ReadError;
use super::reading::MAX_FRAMES;
use crate::chrome::reader::{Identify, Snapshot, TakeSnapshot};
use crate::rules::gates::GateError;
use crate::step::Outcome;
use crate::view::lines::{FrameGap, Gap, Line, View, Zone};

const SEARCH_MS: u64 = 20_000;

/// A view on its way through the frames.
struct Walk {
    view: View,
    look: Look,
    frames_left: usize,
}

#[derive(Clone, Copy)]
struct Look {
    /// The agent will see all of it.
    shown: bool,
    /// The reader uses none of the lines that it has kept of a large page.
    anew: bool,
}

impl Look {
    fn method(self, within: Option<u32>, limit_ms: Option<u64>) -> TakeSnapshot {
        TakeSnapshot { within, shown: self.shown, anew: self.anew, limit_ms }
    }
}

impl Page {
    /// Reads the whole page, for an agent that will be shown it.
    pub async fn view(&self) -> Outcome<View> {
        Box::pin(self.read_view(None, Look { shown: true, anew: false })).await
    }

    /// As [`Self::view`], for an agent that has asked to look again.
    pub async fn view_anew(&self) -> Outcome<View> {
        Box::pin(self.read_view(None, Look { shown: true, anew: true })).await
    }

    /// Reads the page, or what is in one element, for an agent that may see only some of it.
    pub async fn peek(&self, within: Option<&Element>) -> Outcome<View> {
        Box::pin(self.read_view(within, Look { shown: false, anew: false })).await
    }

    /// As [`Self::peek`], with the time to reach the end of a very long page.
    pub async fn peek_patiently(&self, within: Option<&Element>) -> Outcome<View> {
        // A page that has hung gets no more time than usual.
        self.read_main(Identify {}).await?;
        self.with_time_to_search(self.peek(within)).await
    }

    /// For a page that has just answered, so that a silence is the reader's own work.
    pub(super) async fn with_time_to_search<T>(&self, search: impl Future<Output = T>) -> T {
        self.reading_ms.set(Some(SEARCH_MS.min(self.run.last_moment_ms().saturating_sub(self.now_ms()) / 2)));
        let found = search.await;
        self.reading_ms.set(None);
        found
    }

    async fn read_view(&self, within: Option<&Element>, look: Look) -> Outcome<View> {
        let method = look.method(within.map(Element::number), self.reading_ms.get());
        let snapshot = match within {
            Some(element) => self.read_near(element, method).await?,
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
        let mut walk = Walk { view, look, frames_left: MAX_FRAMES };
        self.add_frame(&mut walk, &frame, snapshot).await?;
        self.run.check()?;
        Ok(walk.view)
    }

    async fn add_frame(&self, walk: &mut Walk, frame: &Frame, snapshot: Snapshot) -> Outcome<()> {
        walk.view.gaps.extend(snapshot.cut);
        if snapshot.identity.is_pdf {
            let pdf = Box::pin(self.pdf_view(frame, &snapshot.identity)).await?;
            walk.view.lines.extend(pdf.lines.iter().map(|line| Line::new(line, Zone::Main)));
            walk.view.gaps.extend(pdf.gaps.iter().copied().map(Gap::Pdf));
            return Ok(());
        }
        // Where each of the reader's lines starts in the view, which wraps some and adds those of frames.
        let mut starts = Vec::with_capacity(snapshot.lines.len() + 1);
        for line in snapshot.lines {
            starts.push(walk.view.lines.len());
            for holder in walk.view.add_line(line) {
                let start = walk.view.lines.len();
                let added = Box::pin(self.add_inner_frame(walk, frame, holder)).await;
                walk.view.end_frame(holder, start, added.err());
            }
        }
        starts.push(walk.view.lines.len());
        let blocks = snapshot.blocks.iter().filter_map(|[start, end]| Some(*starts.get(*start)?..*starts.get(*end)?));
        walk.view.blocks.extend(blocks.filter(|block| !block.is_empty()));
        Ok(())
    }

    async fn add_inner_frame(&self, walk: &mut Walk, parent: &Frame, holder: u32) -> Result<(), FrameGap> {
        walk.frames_left = walk.frames_left.checked_sub(1).ok_or(FrameGap::OneTooMany)?;
        let frame = self.frame_in(parent, holder).await.map_err(gap_of)?;
        let snapshot = self.try_read(&frame, walk.look.method(None, None)).await.map_err(gap_of)?;
        if snapshot.identity.is_error_page() {
            return Err(FrameGap::NotLoaded);
        }
        let is_loading = snapshot.identity.is_loading;
        self.add_frame(walk, &frame, snapshot).await.map_err(|_| FrameGap::Unreadable)?;
        if is_loading { Err(FrameGap::StillLoading) } else { Ok(()) }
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
