//! `screenshot`.

use protocol::target::Target;

use crate::chrome::reader::{FindInnerScroller, MeasureViewport};
use crate::page::Page;
use crate::page::capture::Shot;
use crate::run::Audience;
use crate::step::done::{Area, Done};
use crate::step::notice::Notice;
use crate::step::problem::Usage;
use crate::step::{Outcome, StepResult};
use crate::view::excerpt::{Excerpt, ExcerptKind, PART_CHARS};

pub async fn screenshot(
    page: &Page,
    target: Option<&Target>,
    full: bool,
    refs: bool,
    part: Option<u32>,
) -> Outcome<StepResult> {
    let viewport = page.read_main(MeasureViewport {}).await?;
    let (area, Shot { picture, labelled, notices }) = match page.locate_if_any(target, Usage::Area).await? {
        Some(element) => {
            page.note_element(&element);
            (Area::Element(element.control.clone()), page.capture_element(&element, viewport, refs).await?)
        }
        None if full || part.is_some() => of_page(page, part, refs).await?,
        None => (Area::Viewport, page.capture_viewport(viewport, refs).await?),
    };
    if page.run().audience() == Audience::Agent {
        page.mark_seen();
        if area == Area::Viewport {
            page.tab().seen_by(page.run().agent()).screenshot_scale = Some(viewport.width / picture.width);
        }
    }
    let labels = refs.then_some(labelled.len());
    let done = Done::Pictured { area, width: picture.width, height: picture.height, labels };
    let mut step = StepResult { image: Some(picture.jpeg), notices, ..done.into() };
    if !labelled.is_empty() {
        let body = labelled.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
        let body = protocol::shorten(&body, PART_CHARS);
        step.excerpts.push(Excerpt { title: page.tab().facts().title().to_owned(), kind: ExcerptKind::Whole, body });
    }
    Ok(step)
}

async fn of_page(page: &Page, part: Option<u32>, refs: bool) -> Outcome<(Area, Shot)> {
    let (mut shot, count) = page.capture_page(part, refs).await?;
    let is_shortened = shot.notices.iter().any(|notice| matches!(notice, Notice::PictureShortened { .. }));
    let inner = page.read_main(FindInnerScroller {}).await?.filter(|_| !is_shortened);
    let area = match part {
        Some(number) => Area::Part { number, count },
        None if inner.is_some() => Area::PartOfPage,
        None => Area::WholePage,
    };
    shot.notices.extend(inner.map(Notice::PictureLacksInside));
    Ok((area, shot))
}
