//! Takes a picture of the page, without what the agent must not see.

use super::Page;
use super::element::Element;
use crate::chrome::cdp::commands::{CaptureScreenshot, Clip, GetLayoutMetrics};
use crate::chrome::reader::{Alignment, ControlBox, Mask, Viewport};
use crate::chrome::worker::{FitImage, Picture, PictureLabel};
use crate::step::Outcome;
use crate::step::notice::Notice;
use crate::step::problem::{Problem, Subject};
use crate::view::control::Control;

/// A picture's longer side, at most.
pub(super) const SCREENSHOT_SIDE: f64 = 1280.0;
const MAX_BYTES: u32 = 180_000;
const QUALITIES: [u8; 3] = [70, 50, 30];
/// Of a longer page, nothing could be made out at this size.
const TALLEST_PAGE: f64 = 8000.0;

/// More would hide the page.
const MOST_LABELS: usize = 200;
/// A page's text can't be read once it is shrunk by more than this.
const LEGIBLE_SHRINKING: f64 = 1.6;
const VIEWER_MS: u64 = 6000;
/// Until then a viewer that holds still may only be blank.
const VIEWER_START_MS: u64 = 2000;
const VIEWER_POLL_MS: u64 = 250;

/// A picture, and what is to be said of it.
pub struct Shot {
    pub picture: Picture,
    /// The controls that it labels.
    pub labelled: Vec<Control>,
    pub notices: Vec<Notice>,
}

/// What to take. Edges are in CSS pixels from the viewport's corner.
struct Framing {
    /// Of what Chrome is to capture.
    captured: [f64; 4],
    /// Of what is kept of that.
    kept: [f64; 4],
    clip: Option<Clip>,
}

impl Framing {
    fn in_viewport(viewport: Viewport, kept: Option<[f64; 4]>) -> Self {
        let captured = [0.0, 0.0, viewport.width, viewport.height];
        Self { captured, kept: kept.unwrap_or(captured), clip: None }
    }

    fn fractions_of(&self, edges: [f64; 4]) -> [f64; 4] {
        let [left, top, right, bottom] = self.captured;
        let (across, down) = (|x| (x - left) / (right - left), |y| (y - top) / (bottom - top));
        [across(edges[0]), down(edges[1]), across(edges[2]), down(edges[3])]
    }
}

impl Page {
    pub async fn capture_viewport(&self, viewport: Viewport, with_refs: bool) -> Outcome<Shot> {
        self.capture(Framing::in_viewport(viewport, None), with_refs).await
    }

    pub async fn capture_element(&self, element: &Element, viewport: Viewport, with_refs: bool) -> Outcome<Shot> {
        let framing = Framing::in_viewport(viewport, Some(self.bounds(element, Alignment::Nearest).await?));
        let fits = framing.fractions_of(framing.kept).iter().all(|fraction| (-0.01..=1.01).contains(fraction));
        let mut shot = self.capture(framing, with_refs).await?;
        if !fits {
            shot.notices.push(Notice::PictureCropped);
        }
        Ok(shot)
    }

    /// The whole page, or one `part` of it at a size that can be read. Also gives the number of parts.
    pub async fn capture_page(&self, part: Option<u32>, with_refs: bool) -> Outcome<(Shot, u32)> {
        let metrics = self.command(GetLayoutMetrics {}).await?;
        let (size, view) = (metrics.css_content_size, metrics.css_visual_viewport);
        let width = size.width.min(TALLEST_PAGE);
        let part_height = width.max(SCREENSHOT_SIDE);
        let count = (size.height / part_height).ceil().max(1.0) as u32;
        let (top, height) = match part {
            Some(number) if number > count => return Err(Problem::NoSuchPart { count: count as usize }),
            Some(number) => (f64::from(number - 1) * part_height, part_height),
            None => (0.0, TALLEST_PAGE),
        };
        let height = height.min(size.height - top);
        let zoom = view.zoom.unwrap_or(1.0);
        let scale = (SCREENSHOT_SIDE / (width.max(height) * zoom)).min(1.0);
        let clip = Clip { x: 0.0, y: top * zoom, width: width * zoom, height: height * zoom, scale };
        let captured = [-view.left, top - view.top, width - view.left, top + height - view.top];
        let mut shot = self.capture(Framing { captured, kept: captured, clip: Some(clip) }, with_refs).await?;
        if size.width > width || (part.is_none() && size.height > height) {
            shot.notices.push(Notice::PictureShortened { pixels: TALLEST_PAGE });
        }
        if height > LEGIBLE_SHRINKING * part_height {
            shot.notices.push(Notice::PictureHasParts { count });
        }
        Ok((shot, count))
    }

    async fn capture(&self, framing: Framing, with_refs: bool) -> Outcome<Shot> {
        let has_pdf = self.mask().await?;
        let commits = self.tab.navigation().commits();
        let mut controls =
            if with_refs { self.controls_in(framing.kept, framing.clip.is_some()).await? } else { Vec::new() };
        let mut notices = Vec::new();
        if controls.len() > MOST_LABELS {
            notices.push(Notice::LabelsLeftOut { count: controls.split_off(MOST_LABELS).len() });
        }
        let command = CaptureScreenshot::new(QUALITIES[0], framing.clip.clone());
        let jpeg = if has_pdf { self.capture_once_drawn(command).await? } else { self.command(command).await?.data };
        // The new document has no mask.
        if self.tab.navigation().commits() != commits {
            return Err(Problem::MovedDuringPicture);
        }
        let crop = framing.fractions_of(framing.kept).map(|fraction| fraction.clamp(0.0, 1.0));
        let label = |it: &ControlBox| PictureLabel {
            text: format!("e{}", it.control.number),
            edges: framing.fractions_of(it.edges),
        };
        let fit = FitImage {
            jpeg,
            crop: if framing.kept == framing.captured { None } else { Some(crop) },
            labels: controls.iter().map(label).collect(),
            max_side: SCREENSHOT_SIDE,
            max_bytes: MAX_BYTES,
            qualities: QUALITIES.into(),
        };
        let picture = self.run.chrome().call(fit).await?;
        Ok(Shot { picture, labelled: controls.into_iter().map(|it| it.control).collect(), notices })
    }

    /// Chrome's PDF viewer says nothing of when it has drawn, so this waits for its frames, and then for it to hold still.
    async fn capture_once_drawn(&self, command: CaptureScreenshot) -> Outcome<String> {
        let give_up_ms = self.run.time_limit(VIEWER_MS);
        self.wait_until(give_up_ms, |tab| tab.frames().pdf_viewer_since_ms().is_some()).await;
        let drawn_ms = self.tab.frames().pdf_viewer_since_ms().unwrap_or_default() + VIEWER_START_MS;
        self.clock().sleep(drawn_ms.min(give_up_ms).saturating_sub(self.now_ms())).await;
        let mut last = None;
        loop {
            self.stay_attached().await?;
            let jpeg = self.command(command.clone()).await?.data;
            if last.as_ref() == Some(&jpeg) || self.now_ms() >= give_up_ms {
                return Ok(jpeg);
            }
            last = Some(jpeg);
            self.clock().sleep(VIEWER_POLL_MS).await;
        }
    }

    /// Hides the strip, revealed secrets, and the frames that the agent may not see, until the step ends. Says
    /// whether a PDF is to be seen.
    pub(super) async fn mask(&self) -> Outcome<bool> {
        let mut has_pdf = false;
        let frames = self.frames().await?;
        for frame in &frames.usable {
            let id = self.frame_id(frame);
            let barred = frames.barred.iter().filter(|barred| self.frame_id(&barred.parent) == id);
            let mask = Mask { frames: barred.map(|barred| barred.holder).collect() };
            has_pdf |= self.try_read(frame, mask).await.map_err(|error| error.about(Subject::Page))?;
        }
        Ok(has_pdf)
    }
}
