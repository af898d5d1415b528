//! A real mouse: aiming, clicking, hovering and dragging.

use protocol::action::Button;
use protocol::keys::Modifier;

use super::element::{Element, Frame};
use super::input::Input;
use super::read_error::ReadError;
use crate::chrome::Sent;
use crate::chrome::cdp::input::{DragEvent, DragEventKind, InterceptDrags, MouseEvent};
use crate::chrome::clock::race;
use crate::chrome::method::Unused;
use crate::chrome::reader::{Aim, AimThrough, Alignment, ClickLanded, NextFrame, OnElement, Point, Purpose};
use crate::rules::presses::Device;
use crate::step::Outcome;
use crate::step::notice::Notice;
use crate::step::refusal::Refusal;

const DRAG_STEPS: u32 = 10;
/// A press becomes a drag once the pointer has moved this far.
const DRAG_START_PIXELS: f64 = 6.0;
/// Chrome routes input between processes by the last frame that it drew, so a scroll takes this many to count.
const FRAMES_AFTER_SCROLL: usize = 3;

impl Input<'_> {
    /// Scrolls the element into view, and finds a point of the top viewport at which nothing covers it.
    pub async fn aim(&self, element: &Element, purpose: Purpose) -> Outcome<Point> {
        Box::pin(self.page.patiently(element, async || self.try_aim(element, purpose).await)).await
    }

    pub async fn click(&self, element: &Element, button: Button, count: u8, modifiers: &[Modifier]) -> Outcome<()> {
        Box::pin(self.page.patiently(element, async || self.try_click(element, button, count, modifiers).await)).await
    }

    pub async fn hover(&self, element: &Element) -> Outcome<()> {
        let point = self.aim(element, Purpose::Point).await?;
        self.act()?;
        self.delivered(self.move_to(point, MouseEvent::moved(point.x, point.y, &[]))).await
    }

    pub async fn drag(&self, source: &Element, destination: &Element, hold_ms: u64) -> Outcome<()> {
        let tab = &self.page.tab;
        let mut end = self.aim(destination, Purpose::Point).await?;
        let start = self.aim(source, Purpose::Point).await?;
        self.page.command(self.permitted(InterceptDrags { enabled: true })).await?;
        self.act()?;
        tab.effects_mut().begin_drag(start.x, start.y);
        let at_start = MouseEvent::moved(start.x, start.y, &[]);
        drop(self.move_to(start, at_start.clone()));
        self.delivered(self.press_at(start, at_start.pressed(Button::Left, 1))).await?;
        self.page.clock().sleep(hold_ms).await;
        // On a busy page, the timer that waits out the press may be late.
        let _ = self.page.try_read(&source.frame, NextFrame {}).await;

        let nudge = |from: f64, to: f64| from + DRAG_START_PIXELS.copysign(to - from);
        let nudged = Point { x: nudge(start.x, end.x), y: nudge(start.y, end.y), ..start };
        self.move_held(nudged).await?;
        if start.scrolled && destination.point.is_none() {
            end = self.middle_of(destination, end).await?;
        }
        // The last step is made twice: many libraries learn of a drop target only on a move within it.
        for step in (1..=DRAG_STEPS).chain([DRAG_STEPS]) {
            let between = |from: f64, to: f64| from + (to - from) * f64::from(step) / f64::from(DRAG_STEPS);
            self.move_held(Point { x: between(nudged.x, end.x), y: between(nudged.y, end.y), ..end }).await?;
        }
        self.drop_at(end).await
    }

    async fn try_aim(&self, element: &Element, purpose: Purpose) -> Result<Point, ReadError> {
        if let Some(point) = element.point {
            return Ok(point);
        }
        let aim = OnElement { number: element.number(), method: self.permitted(Aim { purpose }) };
        let mut point = self.page.try_read(&element.frame, aim).await?;
        let mut scrolled = point.scrolled;
        let mut frame = &element.frame;
        while let Frame::Inner(inner) = frame {
            let method = self.permitted(AimThrough { x: point.x, y: point.y });
            point = self.page.try_read(&inner.parent, OnElement { number: inner.holder, method }).await?;
            scrolled |= point.scrolled;
            frame = &inner.parent;
        }
        if scrolled && !element.frame.is_main() {
            for _ in 0..FRAMES_AFTER_SCROLL {
                self.page.try_read(&Frame::Main, NextFrame {}).await?;
            }
            return Err(ReadError::Refused(Refusal::Moving));
        }
        Ok(Point { scrolled, ..point })
    }

    /// Each press goes out with its release, so that a cut can't leave the button down.
    async fn try_click(
        &self,
        element: &Element,
        button: Button,
        count: u8,
        modifiers: &[Modifier],
    ) -> Result<(), ReadError> {
        let tab = &self.page.tab;
        let point = self.try_aim(element, Purpose::Click).await?;
        self.act()?;
        let event = MouseEvent::moved(point.x, point.y, modifiers);
        let mut last = self.move_to(point, event.clone());
        for nth in 1..=count {
            drop(self.press_at(point, event.clone().pressed(button, nth)));
            last = tab.send(self.permitted(event.clone().released(button, nth)));
        }
        self.delivered(last).await?;
        if element.point.is_some() || !self.page_remains() {
            return Ok(());
        }
        let moved_on = async {
            tab.changed().when(|| !self.page_remains()).await;
            Ok(true)
        };
        match race(moved_on, self.page.try_read(&element.frame, ClickLanded {})).await {
            Ok(false) => tab.add_notice(Notice::ClickNotReported),
            Err(missed @ ReadError::Refused(_)) => return Err(missed),
            Ok(true) | Err(_) => {}
        }
        Ok(())
    }

    async fn move_held(&self, point: Point) -> Outcome<()> {
        self.act()?;
        // An HTML drag takes no more mouse events.
        if self.page.tab.effects().drag_data().is_some() {
            return Ok(());
        }
        self.delivered(self.move_to(point, MouseEvent::moved(point.x, point.y, &[]).holding(Button::Left))).await
    }

    async fn drop_at(&self, Point { x, y, .. }: Point) -> Outcome<()> {
        let tab = &self.page.tab;
        self.act()?;
        let data = tab.effects().drag_data().cloned();
        if let Some(data) = data {
            for kind in [DragEventKind::DragEnter, DragEventKind::DragOver, DragEventKind::Drop] {
                self.act()?;
                self.delivered(tab.send(self.permitted(DragEvent { kind, x, y, data: data.clone() }))).await?;
            }
        }
        tab.effects_mut().end_drag();
        let released = tab.send(self.permitted(MouseEvent::moved(x, y, &[]).released(Button::Left, 1)));
        tab.fire(self.permitted(InterceptDrags { enabled: false }));
        self.delivered(released).await
    }

    /// Without a hit test, since what is being dragged may lie on top.
    async fn middle_of(&self, element: &Element, before: Point) -> Outcome<Point> {
        // Near an edge, a held button would scroll the page on.
        let [left, top, right, bottom] = self.page.bounds(element, Alignment::Center).await?;
        Ok(Point { x: left.midpoint(right), y: top.midpoint(bottom), ..before })
    }

    pub(super) fn move_to(&self, point: Point, event: MouseEvent) -> Sent<Unused> {
        self.report_pointer(point, false);
        self.page.tab.send(self.permitted(event))
    }

    fn press_at(&self, point: Point, event: MouseEvent) -> Sent<Unused> {
        self.has_pressed.set(true);
        self.report_pointer(point, true);
        self.page.tab.send_press(Device::Pointer, self.permitted(event))
    }

    fn report_pointer(&self, Point { x, y, viewport, .. }: Point, pressed: bool) {
        let (x, y) = (x / viewport.width.max(1.0), y / viewport.height.max(1.0));
        self.page.run.tabs().pointer_moved(&self.page.tab, x, y, pressed);
    }
}
