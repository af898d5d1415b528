//! `screenshot`.

use protocol::target::Target;

use crate::chrome::reader::MeasureViewport;
use crate::page::Page;
use crate::run::Audience;
use crate::step::done::{Area, Done};
use crate::step::problem::Usage;
use crate::step::{Outcome, StepResult};

pub async fn screenshot(page: &Page, target: Option<&Target>, full: bool) -> Outcome<StepResult> {
    let viewport = page.read_main(MeasureViewport {}).await?;
    let (area, (picture, notice)) = match page.locate_if_any(target, Usage::Area).await? {
        Some(element) => {
            page.note_element(&element).await;
            (Area::Element(element.control.clone()), page.capture_element(&element, viewport).await?)
        }
        None if full => (Area::WholePage, page.capture_whole_page().await?),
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
