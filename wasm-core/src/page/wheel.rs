//! Scrolls what a wheel would: a box, the frame that fills the page, or whatever the page's scripts move.

use protocol::action::Direction;

use super::element::{Element, Frame};
use super::input::Input;
use crate::chrome::cdp::input::MouseEvent;
use crate::chrome::reader::{NextFrame, PlanScroll, Purpose, Scroll, ScrollPlan, WatchWheel, WheelMoved};
use crate::step::Outcome;
use crate::step::done::Done;
use crate::step::problem::Subject;

const DEEPEST_FRAMES: usize = 5;
/// For `top` and `bottom`: how far each turn goes, and for how long it is repeated.
const LONG_TURN_PIXELS: f64 = 100_000.0;
const TURNING_MS: u64 = 3000;

impl Input<'_> {
    /// Scrolls the page, the frame that the element holds, or the box around the element.
    pub async fn scroll(&self, element: Option<&Element>, direction: Direction) -> Outcome<Done> {
        let subject = || element.map_or(Subject::Page, Element::subject);
        let (mut frame, mut around) = match element {
            None => (Frame::Main, None),
            Some(element) => match self.page.frame_inside(element).await? {
                Some(inner) => (inner, None),
                None => (element.frame.clone(), Some(element.number())),
            },
        };
        let mut is_stuck = false;
        for _ in 0..DEEPEST_FRAMES {
            let plan = self.page.read_frame(&frame, PlanScroll { around, direction }).await;
            match plan.map_err(|error| error.about(subject()))? {
                ScrollPlan::Script => break,
                ScrollPlan::Frame { holder } => {
                    let Some(inner) = self.page.frame_inside(&Element::new(frame.clone(), holder)).await? else {
                        break;
                    };
                    (frame, around) = (inner, None);
                }
                ScrollPlan::Wheel { over, pixels, clipped } => {
                    if Box::pin(self.turn_wheel(&Element::new(frame.clone(), over), direction, pixels)).await? {
                        return Ok(Done::Wheeled { direction, moved: true });
                    }
                    is_stuck = clipped;
                    break;
                }
            }
        }
        self.act()?;
        let scrolled = self.page.read_frame(&frame, self.permitted(Scroll { around, direction })).await;
        let position = scrolled.map_err(|error| error.about(subject()))?;
        // The page learns of it only in its next frame. What it does then, a dialog too, is for the wait that follows.
        let _ = self.page.try_read(&frame, NextFrame {}).await;
        Ok(match position {
            None if is_stuck => Done::Wheeled { direction, moved: false },
            position => Done::Scrolled { direction, position },
        })
    }

    /// Says whether anything moved.
    async fn turn_wheel(&self, over: &Element, direction: Direction, pixels: f64) -> Outcome<bool> {
        let (x, y) = match direction {
            Direction::Up => (0.0, -pixels),
            Direction::Down => (0.0, pixels),
            Direction::Left => (-pixels, 0.0),
            Direction::Right => (pixels, 0.0),
            Direction::Top => (0.0, -LONG_TURN_PIXELS),
            Direction::Bottom => (0.0, LONG_TURN_PIXELS),
        };
        // No wheel reaches what is covered.
        let Ok(point) = self.aim(over, Purpose::Wheel).await else { return Ok(false) };
        let at = MouseEvent::moved(point.x, point.y, &[]);
        let until_ms = self.page.now_ms() + TURNING_MS;
        let mut has_moved = false;
        loop {
            self.apply(over, WatchWheel {}).await?;
            self.delivered(self.move_to(point, at.clone().wheel(x, y))).await?;
            let moved = self.page.read_near(over, WheelMoved {}).await?;
            has_moved |= moved;
            if !moved || !matches!(direction, Direction::Top | Direction::Bottom) || self.page.now_ms() >= until_ms {
                return Ok(has_moved);
            }
        }
    }
}
