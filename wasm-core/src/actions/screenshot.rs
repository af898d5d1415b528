//! `screenshot`.

use protocol::target::Target;

use crate::chrome::reader::{FindInnerScroller, MeasureViewport};
use crate::page::Page;
use crate::run::Audience;
use crate::step::done::{Area, Done};
use crate::step::notice::Notice;
use crate::step::problem::Usage;
use crate::step::{Outcome, StepResult};

pub async fn screenshot(page: &Page, target: Option<&Target>, full: bool) -> Outcome<StepResult> {
    let viewport = page.read_main(MeasureViewport {}).await?;
    let (area, (picture, notice)) = match page.locate_if_any(target, Usage::Area).await? {
        Some(element) => {
            page.note_element(&element).await;
            (Area::Element(element.control.clone()), page.capture_element(&element, viewport).await?)
        }
        None if full => {
            let (picture, too_long) = page.capture_whole_page().await?;
            match page.read_main(FindInnerScroller {}).await? {
                Some(inner) if too_long.is_none() => {
                    (Area::PartOfPage, (picture, Some(Notice::PictureLacksInside(inner))))
                }
                _ => (Area::WholePage, (picture, too_long)),
            }
        }
        None => (Area::Viewport, (page.capture_viewport().await?, None)),
    };
    if page.run().audience() == Audience::Agent {
        page.mark_seen();
        if area == Area::Viewport {
            page.tab().seen_by(page.run().agent()).screenshot_scale = Some(viewport.width / picture.width);
        }
    }
    let done = Done::Pictured { area, width: picture.width, height: picture.height };
    Ok(StepResult { image: Some(picture.jpeg), notices: notice.into_iter().collect(), ..done.into() })
}
