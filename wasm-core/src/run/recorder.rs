//! The footprints of a call that is being recorded. A script's calls share their script's.

use std::cell::RefCell;

use protocol::reply::Footprint;
use protocol::wire::Recording;

use crate::step::Outcome;
use crate::step::problem::Problem;

/// With a picture each, more would not fit in one message.
const MAX_FOOTPRINTS: usize = 100;

pub struct Recorder {
    recording: Recording,
    footprints: RefCell<Vec<Footprint>>,
}

impl Recorder {
    pub fn new(recording: Recording) -> Self {
        Self { recording, footprints: RefCell::default() }
    }

    pub fn wants_pictures(&self) -> bool {
        self.recording.pictures
    }

    pub fn is_empty(&self) -> bool {
        self.footprints.borrow().is_empty()
    }

    /// Whether a script may take another step.
    pub fn check_room(&self) -> Outcome<()> {
        let taken = self.footprints.borrow().len();
        if taken >= self.recording.steps_left as usize {
            return Err(Problem::OutOfSteps);
        }
        if taken >= MAX_FOOTPRINTS {
            return Err(Problem::TooManyScriptSteps { most: MAX_FOOTPRINTS });
        }
        Ok(())
    }

    /// Gives the footprint's index.
    pub fn add(&self, footprint: Footprint) -> usize {
        let mut footprints = self.footprints.borrow_mut();
        footprints.push(footprint);
        footprints.len() - 1
    }

    pub fn add_picture(&self, index: usize, image: Option<String>) {
        if let Some(footprint) = self.footprints.borrow_mut().get_mut(index) {
            footprint.image = image;
        }
    }

    pub fn take(&self) -> Vec<Footprint> {
        self.footprints.take()
    }
}
