//! An element, and the frame that it is in.

use std::rc::Rc;

use protocol::target::Target;

use crate::chrome::reader::Point;
use crate::step::problem::{Subject, Usage};
use crate::view::control::Control;

#[derive(Clone)]
pub enum Frame {
    Main,
    Inner(Rc<InnerFrame>),
}

pub struct InnerFrame {
    pub id: String,
    pub parent: Frame,
    /// The ref of its `<iframe>` in the parent.
    pub holder: u32,
}

impl Frame {
    pub fn is_main(&self) -> bool {
        matches!(self, Self::Main)
    }
}

#[derive(Clone)]
pub struct Element {
    pub frame: Frame,
    pub control: Control,
    /// Where in the top viewport the agent pointed, if it gave a point.
    pub point: Option<Point>,
}

impl Element {
    pub fn new(frame: Frame, control: Control) -> Self {
        Self { frame, control, point: None }
    }

    /// Another element of the same frame that the agent's target stands for, such as the field of a label.
    pub fn stand_in(&self, control: Control) -> Self {
        Self::new(self.frame.clone(), control)
    }

    pub fn number(&self) -> u32 {
        self.control.number
    }

    pub fn subject(&self) -> Subject {
        Subject::Element(self.control.clone())
    }
}

/// An element, with how a step has asked for it.
pub struct Located {
    pub given: Target,
    pub usage: Usage,
    pub element: Element,
}
