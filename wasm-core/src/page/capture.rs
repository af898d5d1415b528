//! Takes a picture of the page, without what the agent must not see.

use super::Page;
use super::element::Element;
use crate::chrome::cdp::commands::{CaptureScreenshot, Clip, GetLayoutMetrics};
use crate::chrome::reader::{Alignment, Mask, Viewport};
use crate::chrome::worker::{FitImage, Picture};
use crate::step::Outcome;
use crate::step::notice::Notice;
use crate::step::problem::{Problem, Subject};

/// A picture's longer side, at most.
pub(super) const SCREENSHOT_SIDE: f64 = 1280.0;
const MAX_BYTES: u32 = 180_000;
const QUALITIES: [u8; 3] = [70, 50, 30];
/// Of a longer page, nothing could be made out at this size.
const TALLEST_PAGE: f64 = 8000.0;

impl Page {
    pub async fn capture_viewport(&self) -> Outcome<Picture> {
        self.capture(None, None).await
    }

    /// With a notice if the element doesn't fit in the viewport.
    pub async fn capture_element(&self, element: &Element, viewport: Viewport) -> Outcome<(Picture, Option<Notice>)> {
        let [left, top, right, bottom] = self.bounds(element, Alignment::Nearest).await?;
        let fractions =
            [left / viewport.width, top / viewport.height, right / viewport.width, bottom / viewport.height];
        let fits = fractions.iter().all(|fraction| (-0.01..=1.01).contains(fraction));
        let picture = self.capture(None, Some(fractions.map(|fraction| fraction.clamp(0.0, 1.0)))).await?;
        Ok((picture, if fits { None } else { Some(Notice::PictureCropped) }))
    }

    /// With a notice if the page is too long.
    pub async fn capture_whole_page(&self) -> Outcome<(Picture, Option<Notice>)> {
        let metrics = self.command(GetLayoutMetrics {}).await?;
        let size = metrics.css_content_size;
        let fits = size.width.max(size.height) <= TALLEST_PAGE;
        let zoom = metrics.css_visual_viewport.zoom.unwrap_or(1.0);
        let [width, height] = [size.width, size.height].map(|side| side.min(TALLEST_PAGE) * zoom);
        let scale = (SCREENSHOT_SIDE / width.max(height)).min(1.0);
        let picture = self.capture(Some(Clip { x: 0.0, y: 0.0, width, height, scale }), None).await?;
        Ok((picture, if fits { None } else { Some(Notice::PictureShortened { pixels: TALLEST_PAGE }) }))
    }

    async fn capture(&self, clip: Option<Clip>, crop: Option<[f64; 4]>) -> Outcome<Picture> {
        self.mask().await?;
        let commits = self.tab.navigation().commits();
        let jpeg = self.command(CaptureScreenshot::new(QUALITIES[0], clip)).await?.data;
        // The new document has no mask.
        if self.tab.navigation().commits() != commits {
            return Err(Problem::MovedDuringPicture);
        }
        let fit = FitImage { jpeg, crop, max_side: SCREENSHOT_SIDE, max_bytes: MAX_BYTES, qualities: QUALITIES.into() };
        Ok(self.run.chrome().call(fit).await?)
    }

    /// Hides the strip, revealed secrets, and the frames that the agent may not see, until the step ends.
    async fn mask(&self) -> Outcome<()> {
        let frames = self.frames().await?;
        for frame in &frames.usable {
            let id = self.frame_id(frame);
            let barred = frames.barred.iter().filter(|barred| self.frame_id(&barred.parent) == id);
            let mask = Mask { frames: barred.map(|barred| barred.holder).collect() };
            self.try_read(frame, mask).await.map_err(|error| error.about(Subject::Page))?;
        }
        Ok(())
    }
}
