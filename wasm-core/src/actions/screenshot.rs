//! `screenshot`.

use protocol::target::Target;
use protocol::{Code, Reply};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Outcome;
use crate::page::locate::{SCREENSHOT_SIDE, Viewport};
use crate::page::{Page, chrome_refused};

const MAX_BYTES: u32 = 180_000;
const QUALITIES: [u8; 3] = [70, 50, 30];
/// Of a longer page, nothing could be made out at this size.
const TALLEST_PAGE: f64 = 8000.0;

#[derive(Deserialize)]
struct Picture {
    jpeg: String,
    width: f64,
    height: f64,
}

pub async fn take(page: &Page, target: Option<&Target>, full: bool) -> Outcome<Reply> {
    let mut reply = Reply::default();
    let viewport: Viewport = page.ask_main("viewport", Value::Null).await?;
    let (mut subject, mut crop) = (if full { "the whole page" } else { "the viewport" }.to_owned(), None);
    if let Some(target) = target {
        let element = page.locate(target).await?;
        page.run.note_target(&element.control);
        let edges = page.bounds(&element, "nearest").await?;
        let fractions: [f64; 4] =
            std::array::from_fn(|side| edges[side] / if side % 2 == 0 { viewport.width } else { viewport.height });
        if fractions.iter().any(|fraction| !(-0.01..=1.01).contains(fraction)) {
            reply.notices.push("Only its part within the viewport is shown.".into());
        }
        (subject, crop) = (element.to_string(), Some(fractions.map(|fraction| fraction.clamp(0.0, 1.0))));
    }
    let mut capture = json!({"format": "jpeg", "quality": QUALITIES[0]});
    if full {
        let metrics = page.cdp("Page.getLayoutMetrics", json!({})).await?;
        let zoom = metrics["cssVisualViewport"]["zoom"].as_f64().unwrap_or(1.0);
        let [width, height] = ["width", "height"].map(|side| metrics["cssContentSize"][side].as_f64().unwrap_or(1.0));
        if width.max(height) > TALLEST_PAGE {
            reply.notices.push(format!("Only the first {TALLEST_PAGE} pixels are shown. Scroll for the rest."));
        }
        let [width, height] = [width, height].map(|side| side.min(TALLEST_PAGE) * zoom);
        let scale = (SCREENSHOT_SIDE / width.max(height)).min(1.0);
        capture["clip"] = json!({"x": 0, "y": 0, "width": width, "height": height, "scale": scale});
        capture["captureBeyondViewport"] = json!(true);
    }

    draw_curtains(page).await?;
    let commits = page.tab.session.borrow().commits;
    let shot = page.cdp("Page.captureScreenshot", capture).await?;
    if page.tab.session.borrow().commits != commits {
        return Err(Code::NotActionable.because("the page moved on while its picture was taken. Try again."));
    }
    let limits = json!({"crop": crop, "side": SCREENSHOT_SIDE, "bytes": MAX_BYTES, "qualities": QUALITIES});
    let fitted = page.warden.chrome("image.fit", json!([shot["data"], limits])).await.map_err(chrome_refused)?;
    let Picture { jpeg, width, height } =
        Picture::deserialize(fitted).map_err(|error| chrome_refused(error.to_string()))?;
    if !page.run.is_for_trace() {
        page.mark_seen();
        if target.is_none() && !full {
            page.tab.with_seen(page.run.agent(), |seen| seen.screenshot_scale = Some(viewport.width / width));
        }
    }
    (reply.headline, reply.image) = (format!("screenshot of {subject}, {width} by {height}"), Some(jpeg));
    Ok(reply)
}

/// Hides the strip, revealed secrets, and the frames that the agent may not see. `tidy_up` shows them again.
async fn draw_curtains(page: &Page) -> Outcome<()> {
    let (usable, barred) = page.frames().await?;
    for frame in usable {
        let inners = barred.iter().filter_map(|barred| barred.inner.as_ref());
        let holders =
            inners.filter(|inner| page.frame_id(&inner.parent) == page.frame_id(&frame)).map(|inner| inner.holder);
        page.try_ask::<Value>(&frame, "curtain", holders.collect()).await.map_err(|miss| miss.about("the page"))?;
    }
    Ok(())
}
