//! The page as text: its lines, what changed in them, and their parts. All of it is pure.

pub mod address;
pub mod brief;
pub mod comparison;
pub mod control;
pub mod diff;
pub mod excerpt;
pub mod finding;
pub mod lines;
pub mod parts;
pub mod runs;
pub mod seen;
pub mod shown;
pub mod text;
