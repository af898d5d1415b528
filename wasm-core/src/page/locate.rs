//! From a target to an element, and from an element to a point.

use std::fmt;

use protocol::target::{Query, Target};
use protocol::{Code, Failure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Page;
use super::reader::{Frame, Miss};
use crate::Outcome;
use crate::view::Control;

/// How long a target is given to appear, and then to become usable.
const PATIENCE_MS: u64 = 2000;
const RETRY_MS: u64 = 40;
const MOST_CANDIDATES: usize = 8;
pub const SCREENSHOT_SIDE: f64 = 1280.0;

#[derive(Clone)]
pub struct Element {
    pub frame: Frame,
    pub control: Control,
    /// Where in the viewport the caller pointed, if it gave a point.
    pub pinned: Option<Point>,
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.control.fmt(f)
    }
}

impl Element {
    pub fn number(&self) -> u32 {
        self.control.number
    }

    /// Another element of the same frame.
    pub fn sibling(&self, control: Control) -> Self {
        Self { frame: self.frame.clone(), control, pinned: None }
    }
}

/// In CSS pixels.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub scrolled: bool,
    /// The size of the viewport that it is in.
    pub view: [f64; 2],
}

#[derive(Deserialize)]
pub struct Viewport {
    pub width: f64,
    pub height: f64,
    pub density: f64,
}

#[derive(Deserialize)]
struct Origin {
    x: f64,
    y: f64,
    scale: f64,
}

#[derive(Deserialize)]
struct Found {
    count: usize,
    controls: Vec<Control>,
}

/// What an element must be like to be aimed at.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Click,
    Point,
    /// It will get the focus, so a placeholder or a skin that lies over it is no obstacle.
    Fill,
}

impl Page {
    /// Asks about an element, and words a refusal with it.
    pub async fn ask<T: DeserializeOwned>(&self, element: &Element, method: &str, argument: Value) -> Outcome<T> {
        self.ask_using(&element.frame, method, argument).await.map_err(|miss| miss.about(element))
    }

    pub async fn locate(&self, target: &Target) -> Outcome<Element> {
        let element = match target {
            Target::Ref(number) => self.resolve(*number).await?,
            Target::Point(x, y) => self.element_at(*x, *y).await?,
            Target::Locator { query, nth } => self.search(target, query, *nth).await?,
        };
        // Input for a frame's element goes to the frame's site.
        self.inside(&element).await?;
        Ok(element)
    }

    /// The frame that the element holds, if it is an `<iframe>` and the agent may use it.
    pub async fn inside(&self, element: &Element) -> Outcome<Option<Frame>> {
        if element.control.role != "document" {
            return Ok(None);
        }
        let frame = self.frame_in(&element.frame, element.number()).await.map_err(|miss| miss.about(element))?;
        self.ask_using::<Value>(&frame, "identify", Value::Null).await.map_err(|miss| miss.about(element))?;
        Ok(Some(frame))
    }

    async fn resolve(&self, number: u32) -> Outcome<Element> {
        let resolve_in = async |frame: Frame| {
            let control: Option<Control> = self
                .ask_using(&frame, "resolve", json!(number))
                .await
                .map_err(|miss| miss.about(format!("e{number}")))?;
            Ok::<_, Failure>(control.map(|control| Element { frame, control, pinned: None }))
        };
        if let Some(element) = resolve_in(Frame::default()).await? {
            return Ok(element);
        }
        for frame in self.frames().await?.0.into_iter().skip(1) {
            if let Some(element) = resolve_in(frame).await? {
                return Ok(element);
            }
        }
        Err(match number < self.tab.facts.borrow().next_ref {
            true => Code::StaleRef.because(format!(
                "e{number} is no longer on the page. Nothing was done. Use a ref from the page below."
            )),
            false => Code::NotFound
                .because(format!("this tab has never had a ref e{number}. Take a snapshot to see its refs.")),
        })
    }

    async fn element_at(&self, x: f64, y: f64) -> Outcome<Element> {
        let Viewport { width, height, density } = self.ask_main("viewport", Value::Null).await?;
        let unshot = (width.max(height) / SCREENSHOT_SIDE).max(1.0 / density);
        let scale = self.tab.with_seen(self.run.agent(), |seen| seen.screenshot_scale).unwrap_or(unshot);
        let top = Point { x: x * scale, y: y * scale, scrolled: false, view: [width, height] };
        let (mut frame, mut point) = (Frame::default(), top);
        loop {
            let found = self.ask_using(&frame, "at", json!({"x": point.x, "y": point.y})).await;
            let control: Option<Control> = found.map_err(|miss| miss.about("the point"))?;
            let outside = || {
                let (width, height) = ((width / scale).round(), (height / scale).round());
                Code::NotFound.because(format!(
                    "{x},{y} is outside the viewport, which is {width} by {height}. Take a screenshot."
                ))
            };
            let element = Element { frame, control: control.ok_or_else(outside)?, pinned: Some(top) };
            let Some(inner) = self.inside(&element).await? else { return Ok(element) };
            let origin: Origin = self.ask(&element, "frameOrigin", json!(element.number())).await?;
            (point.x, point.y) = ((point.x - origin.x) / origin.scale, (point.y - origin.y) / origin.scale);
            frame = inner;
        }
    }

    /// How many elements match in each frame that has any, with the first few of them.
    pub async fn matches(&self, target: &Target, query: &Query) -> Outcome<Vec<(Frame, usize, Vec<Control>)>> {
        let mut all = Vec::new();
        for frame in self.frames().await?.0 {
            match self.try_ask::<Found>(&frame, "find", json!({"query": query, "most": MOST_CANDIDATES})).await {
                Ok(found) => all.extend((found.count > 0).then_some((frame, found.count, found.controls))),
                Err(Miss::Gone) => {}
                Err(miss) if frame.inner.is_none() => return Err(miss.about(target)),
                Err(_) => {}
            }
        }
        Ok(all)
    }

    async fn search(&self, target: &Target, query: &Query, nth: Option<i32>) -> Outcome<Element> {
        let give_up_ms = self.now_ms() + PATIENCE_MS;
        loop {
            let found = self.matches(target, query).await?;
            let total: usize = found.iter().map(|(_, count, _)| count).sum();
            if nth.is_none() && total > 1 {
                let some =
                    found.iter().flat_map(|(.., controls)| controls).take(MOST_CANDIDATES).map(ToString::to_string);
                let some = some.collect::<Vec<_>>().join(" ");
                return Err(Code::Ambiguous
                    .because(format!("{target} matches {total} elements: {some}. Use a ref, or add ` >> nth=0`.")));
            }
            let nth = nth.unwrap_or(0) as isize;
            let mut index = if nth < 0 { total.checked_add_signed(nth).unwrap_or(total) } else { nth as usize };
            for (frame, count, controls) in found {
                if index >= count {
                    index -= count;
                    continue;
                }
                let control = match controls.into_iter().nth(index) {
                    Some(control) => Some(control),
                    None => self
                        .try_ask(&frame, "pick", json!({"query": query, "index": index}))
                        .await
                        .map_err(|miss| miss.about(target))?,
                };
                if let Some(control) = control {
                    return Ok(Element { frame, control, pinned: None });
                }
                break;
            }
            if self.now_ms() >= give_up_ms {
                let some = if total > 0 { format!(" (without `nth`, {total} do)") } else { String::new() };
                return Err(Code::NotFound
                    .because(format!("nothing matches {target}{some}. Take a snapshot to see what is there.")));
            }
            self.warden.clock.sleep(RETRY_MS).await;
        }
    }

    /// The element that keys would go to, in whichever frame.
    pub async fn focused(&self) -> Outcome<Option<Element>> {
        let mut frame = Frame::default();
        loop {
            let control: Option<Control> =
                self.ask_using(&frame, "focused", Value::Null).await.map_err(|miss| miss.about("the focus"))?;
            let Some(element) = control.map(|control| Element { frame, control, pinned: None }) else {
                return Ok(None);
            };
            match self.inside(&element).await? {
                Some(inner) => frame = inner,
                None => return Ok(Some(element)),
            }
        }
    }

    /// The one retry loop: repeats `attempt` for as long as the reader says that waiting may help.
    pub async fn patiently<T>(&self, element: &Element, attempt: impl AsyncFn() -> Result<T, Miss>) -> Outcome<T> {
        let give_up_ms = self.now_ms() + PATIENCE_MS;
        loop {
            match attempt().await {
                Err(Miss::Refused(refusal)) if refusal.retry && self.now_ms() < give_up_ms => {
                    self.warden.clock.sleep(RETRY_MS).await
                }
                result => return result.map_err(|miss| miss.about(element)),
            }
        }
    }

    /// Scrolls the element into view, and finds a point of the top viewport at which nothing covers it.
    pub async fn try_aim(&self, element: &Element, purpose: Purpose) -> Result<Point, Miss> {
        if let Some(point) = element.pinned {
            return Ok(point);
        }
        let needs = json!({
            "ref": element.number(),
            "enabled": purpose != Purpose::Point,
            "click": purpose == Purpose::Click,
            "skinned": purpose == Purpose::Fill,
        });
        let mut point: Point = self.try_ask(&element.frame, "aim", needs.clone()).await?;
        let (mut frame, mut scrolled) = (&element.frame, point.scrolled);
        while let Some(inner) = &frame.inner {
            point = self
                .try_ask(
                    &inner.parent,
                    "aimThrough",
                    json!({"ref": inner.holder, "point": {"x": point.x, "y": point.y}}),
                )
                .await?;
            (frame, scrolled) = (&inner.parent, scrolled || point.scrolled);
        }
        if scrolled && element.frame.inner.is_some() {
            // Chrome routes input between processes by the last frame that it drew.
            for _ in 0..3 {
                self.try_ask::<Value>(frame, "nextFrame", Value::Null).await?;
            }
            let why = "keeps moving".to_owned();
            return Err(Miss::Refused(super::reader::Refusal {
                code: Code::NotActionable,
                why,
                retry: true,
                culprit: None,
            }));
        }
        Ok(Point { scrolled, ..point })
    }

    pub async fn aim(&self, element: &Element, purpose: Purpose) -> Outcome<Point> {
        self.patiently(element, async || self.try_aim(element, purpose).await).await
    }

    /// Scrolls the element into view, and gives its left, top, right and bottom in the top viewport.
    pub async fn bounds(&self, element: &Element, align: &str) -> Outcome<[f64; 4]> {
        let mut edges: [f64; 4] = self.ask(element, "box", json!({"ref": element.number(), "align": align})).await?;
        let mut frame = &element.frame;
        while let Some(inner) = &frame.inner {
            self.try_ask::<Value>(&inner.parent, "nextFrame", Value::Null).await.map_err(|miss| miss.about(element))?;
            let origin: Origin = self
                .try_ask(&inner.parent, "frameOrigin", json!(inner.holder))
                .await
                .map_err(|miss| miss.about(element))?;
            edges = std::array::from_fn(|side| {
                edges[side] * origin.scale + if side % 2 == 0 { origin.x } else { origin.y }
            });
            frame = &inner.parent;
        }
        Ok(edges)
    }
}
