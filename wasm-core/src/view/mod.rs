//! The page as text: its lines, what changed in them and their parts, and its tables, logs and requests. All pure.

pub mod address;
pub mod brief;
pub mod clock;
pub mod comparison;
pub mod console;
pub mod control;
pub mod credentials;
pub mod diff;
pub mod excerpt;
pub mod fields;
pub mod finding;
pub mod json;
pub mod lines;
pub mod parts;
pub mod pdf;
pub mod request;
pub mod runs;
pub mod seen;
pub mod shown;
pub mod table;
pub mod text;
pub mod tools;
