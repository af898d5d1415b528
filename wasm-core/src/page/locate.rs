//! From a target to an element, and back.

use protocol::target::{Query, Target};

use super::Page;
use super::capture::SCREENSHOT_SIDE;
use super::element::{Element, Frame};
use super::read_error::ReadError;
use crate::chrome::reader::*;
use crate::step::Outcome;
use crate::step::problem::{Candidate, Problem, Subject, Usage};

/// How long a target is given to appear, and then to become usable.
const PATIENCE_MS: u64 = 2000;
pub(super) const FLOW_PATIENCE_MS: u64 = 10_000;
const RETRY_MS: u64 = 40;
const MOST_CANDIDATES: usize = 10;

/// What matches in each frame that has a match.
struct Matches(Vec<(Frame, Found)>);

impl Matches {
    fn total(&self) -> usize {
        self.0.iter().map(|(_, found)| found.count).sum()
    }

    /// The frame of the match with this index, what was found there, and the match's index in it.
    fn into_frame_of(self, mut index: usize) -> Option<(Frame, Found, usize)> {
        for (frame, found) in self.0 {
            if index < found.count {
                return Some((frame, found, index));
            }
            index -= found.count;
        }
        None
    }

    fn into_candidates(self) -> Vec<Candidate> {
        let candidates = |(_, found): (Frame, Found)| {
            let rows = found.rows.into_iter().chain(std::iter::repeat(String::new()));
            found.first.into_iter().zip(rows).map(|(control, row)| Candidate { control, row })
        };
        self.0.into_iter().flat_map(candidates).take(MOST_CANDIDATES).collect()
    }
}

/// A negative `nth` counts from the end.
fn index_of(nth: i32, total: usize) -> Option<usize> {
    let index = if nth < 0 { total.checked_add_signed(nth as isize)? } else { nth as usize };
    if index < total { Some(index) } else { None }
}

impl Page {
    pub async fn locate(&self, target: &Target, usage: Usage) -> Outcome<Element> {
        let element = match target {
            Target::Ref(number) => Box::pin(self.resolve(*number)).await?,
            Target::Point(x, y) => Box::pin(self.element_at(*x, *y)).await?,
            Target::Locator { query, nth } => Box::pin(self.search(target, query, usage, *nth)).await?,
        };
        // Input for an `<iframe>` goes to its site, which must be allowed.
        self.frame_inside(&element).await?;
        self.note_located(target, usage, &element);
        Ok(element)
    }

    pub async fn locate_if_any(&self, target: Option<&Target>, usage: Usage) -> Outcome<Option<Element>> {
        match target {
            Some(target) => Ok(Some(self.locate(target, usage).await?)),
            None => Ok(None),
        }
    }

    /// How many elements the target stands for at this moment.
    pub async fn count(&self, target: &Target) -> Outcome<usize> {
        let Target::Locator { query, nth } = target else { return self.locate(target, Usage::Point).await.map(|_| 1) };
        let total = self.matches(target, query, Usage::Point).await?.total();
        Ok(match nth {
            Some(nth) => index_of(*nth, total).map_or(0, |_| 1),
            None => total,
        })
    }

    /// The frame that the element holds, if it is an `<iframe>`. It fails unless the agent may use that frame.
    pub async fn frame_inside(&self, element: &Element) -> Outcome<Option<Frame>> {
        if !element.control.holds_frame() {
            return Ok(None);
        }
        let enter = async {
            let frame = self.frame_in(&element.frame, element.number()).await?;
            self.read_frame(&frame, Identify {}).await?;
            Ok(Some(frame))
        };
        Box::pin(enter).await.map_err(|error: ReadError| error.about(element.subject()))
    }

    /// The element that keys would go to, in whichever frame.
    pub async fn focused(&self) -> Outcome<Option<Element>> {
        let mut frame = Frame::Main;
        loop {
            let control = self.read_frame(&frame, FindFocused {}).await.map_err(|error| error.about(Subject::Focus))?;
            let Some(control) = control else { return Ok(None) };
            let element = Element::new(frame, control);
            match self.frame_inside(&element).await? {
                Some(inner) => frame = inner,
                None => return Ok(Some(element)),
            }
        }
    }

    /// Makes the element the step's target, for the record.
    pub fn note_element(&self, element: &Element) {
        self.run.target_mut().element = Some(element.control.clone());
    }

    /// Repeats `attempt` for as long as the reader says that waiting may help.
    pub async fn patiently<T>(&self, element: &Element, attempt: impl AsyncFn() -> Result<T, ReadError>) -> Outcome<T> {
        let give_up_ms = self.give_up_ms();
        loop {
            match attempt().await {
                Err(ReadError::Refused(refusal)) if refusal.may_pass() && self.now_ms() < give_up_ms => {
                    self.clock().sleep(RETRY_MS).await;
                }
                result => return result.map_err(|error| error.about(element.subject())),
            }
        }
    }

    /// Scrolls the element into view, and gives its left, top, right and bottom in the top viewport.
    pub(super) async fn bounds(&self, element: &Element, align: Alignment) -> Outcome<[f64; 4]> {
        let edges = self.read(element, BringIntoView { align }).await?;
        let origin = self.origin_of(&element.frame).await.map_err(|error| error.about(element.subject()))?;
        Ok(origin.place(edges))
    }

    /// Where a frame's viewport is in the top one.
    pub(super) async fn origin_of(&self, mut frame: &Frame) -> Result<FrameOrigin, ReadError> {
        let mut origin = FrameOrigin { x: 0.0, y: 0.0, scale: 1.0 };
        while let Frame::Inner(inner) = frame {
            self.try_read(&inner.parent, NextFrame {}).await?;
            let outer =
                self.try_read(&inner.parent, OnElement { number: inner.holder, method: MeasureFrame {} }).await?;
            let [x, y, ..] = outer.place([origin.x, origin.y, 0.0, 0.0]);
            origin = FrameOrigin { x, y, scale: origin.scale * outer.scale };
            frame = &inner.parent;
        }
        Ok(origin)
    }

    async fn resolve(&self, number: u32) -> Outcome<Element> {
        let resolve_in = async |frame: Frame| match self.read_frame(&frame, Resolve { number }).await {
            Ok(control) => Ok(control.map(|control| Element::new(frame, control))),
            Err(error) => Err(error.about(Subject::Target(Target::Ref(number)))),
        };
        if let Some(element) = resolve_in(Frame::Main).await? {
            return Ok(element);
        }
        for frame in self.frames().await?.usable.into_iter().skip(1) {
            if let Some(element) = resolve_in(frame).await? {
                return Ok(element);
            }
        }
        Err(if number < self.tab.facts().next_ref() { Problem::RefGone(number) } else { Problem::RefUnknown(number) })
    }

    /// The point is in the pixels of the agent's last screenshot, or of the one that it would get.
    async fn element_at(&self, x: f64, y: f64) -> Outcome<Element> {
        let viewport = self.read_main(MeasureViewport {}).await?;
        let usual_scale = (viewport.width.max(viewport.height) / SCREENSHOT_SIDE).max(1.0 / viewport.density);
        let scale = self.tab.seen_by(self.run.agent()).screenshot_scale.unwrap_or(usual_scale);
        let point = Point { x: x * scale, y: y * scale, scrolled: false, viewport };
        let (width, height) = ((viewport.width / scale).round(), (viewport.height / scale).round());
        self.element_under(point).await?.ok_or(Problem::PointOutside { x, y, width, height })
    }

    /// What the owner has marked for a `pick`. In an `<iframe>`, that is whatever lies under their mark.
    pub async fn picked(&self) -> Outcome<Element> {
        let Picked { control, point } = self.read_main(FindPicked {}).await?.ok_or(Problem::PickedIsGone)?;
        if !control.holds_frame() {
            return Ok(Element::new(Frame::Main, control));
        }
        Box::pin(self.element_under(point)).await?.ok_or(Problem::PickedIsGone)
    }

    async fn element_under(&self, point: Point) -> Outcome<Option<Element>> {
        let mut frame = Frame::Main;
        let mut spot = ElementAt { x: point.x, y: point.y };
        loop {
            let control = self.read_frame(&frame, spot.clone()).await.map_err(|error| error.about(Subject::Point))?;
            let Some(control) = control else { return Ok(None) };
            let element = Element { point: Some(point), ..Element::new(frame, control) };
            let Some(inner) = self.frame_inside(&element).await? else { return Ok(Some(element)) };
            let origin = self.read(&element, MeasureFrame {}).await?;
            spot = ElementAt { x: (spot.x - origin.x) / origin.scale, y: (spot.y - origin.y) / origin.scale };
            frame = inner;
        }
    }

    async fn matches(&self, target: &Target, query: &Query, usage: Usage) -> Outcome<Matches> {
        let mut matches = Vec::new();
        for frame in self.frames_for(query).await? {
            let search = self.try_read(&frame, Find { query: query.clone(), usage, most: MOST_CANDIDATES });
            // For any but an exact query, the page has just listed its frames.
            match if query.is_exact() { search.await } else { Box::pin(self.with_time_to_search(search)).await } {
                Ok(found) if found.count > 0 => matches.push((frame, found)),
                Ok(_) | Err(ReadError::DocumentGone) => {}
                Err(error) if frame.is_main() => return Err(error.about(Subject::Target(target.clone()))),
                Err(_) => {}
            }
        }
        let best = matches.iter().map(|(_, found)| found.rank).min();
        matches.retain(|(_, found)| Some(found.rank) == best);
        Ok(Matches(matches))
    }

    /// Takes turns among the frames, each of which gives its nearest first.
    async fn nearest(&self, query: &Query, usage: Usage) -> Outcome<Vec<Candidate>> {
        let mut nearest = Vec::new();
        let in_frame = if let Query::Frame { inner, .. } = query { inner } else { query };
        for frame in self.frames().await?.usable {
            let found = self.try_read(&frame, FindNearest { query: in_frame.clone(), usage }).await;
            nearest.extend(found.into_iter().flatten().enumerate());
        }
        nearest.sort_by_key(|(place, _)| *place);
        Ok(nearest.into_iter().map(|(_, candidate)| candidate).take(MOST_CANDIDATES).collect())
    }

    async fn search(&self, target: &Target, query: &Query, usage: Usage, nth: Option<i32>) -> Outcome<Element> {
        let give_up_ms = self.give_up_ms();
        loop {
            let matches = self.matches(target, query, usage).await?;
            let total = matches.total();
            if nth.is_none() && total > 1 {
                return Err(Problem::Ambiguous { target: target.clone(), total, first: matches.into_candidates() });
            }
            let place = index_of(nth.unwrap_or(0), total).and_then(|index| matches.into_frame_of(index));
            if let Some((frame, found, index)) = place {
                let mut control = found.first.into_iter().nth(index);
                if control.is_none() {
                    let picked = self.try_read(&frame, FindNth { query: query.clone(), usage, index }).await;
                    control = picked.map_err(|error| error.about(Subject::Target(target.clone())))?;
                }
                if let Some(control) = control {
                    return Ok(Element::new(frame, control));
                }
            }
            if self.now_ms() >= give_up_ms {
                let nearest = self.nearest(query, usage).await?;
                return Err(Problem::NoMatch { target: target.clone(), usage, total, nearest });
            }
            self.clock().sleep(RETRY_MS).await;
        }
    }

    /// The frames that a query searches.
    async fn frames_for(&self, query: &Query) -> Outcome<Vec<Frame>> {
        let Query::Frame { text, .. } = query else {
            return Ok(if query.is_exact() { vec![Frame::Main] } else { self.frames().await?.usable });
        };
        let mut named = Vec::new();
        for frame in self.frames().await?.usable {
            if self.labels_of(&frame).await.iter().any(|label| label.to_lowercase() == text.to_lowercase()) {
                named.push(frame);
            }
        }
        Ok(named)
    }

    /// What `frame=` may call the frame, the best first. The main one has none.
    pub(super) async fn labels_of(&self, frame: &Frame) -> Vec<String> {
        let Frame::Inner(inner) = frame else { return Vec::new() };
        let holder = self.try_read(&inner.parent, OnElement { number: inner.holder, method: Describe {} }).await;
        let addresses = self.try_read(frame, ListFrameAddresses {}).await.unwrap_or_default();
        holder.map(|holder| holder.name).into_iter().chain(addresses).filter(|label| !label.is_empty()).collect()
    }

    /// No model watches a flow, and could try again.
    fn give_up_ms(&self) -> u64 {
        if self.run.call().flow.is_some() { self.run.time_limit(FLOW_PATIENCE_MS) } else { self.now_ms() + PATIENCE_MS }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nth_counts_from_either_end() {
        let indexes = [0, 2, 3, -1, -3, -4, i32::MIN].map(|nth| index_of(nth, 3));
        assert_eq!(indexes, [Some(0), Some(2), None, Some(2), Some(0), None, None]);
    }
}
