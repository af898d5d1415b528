//! One function for each verb, from typed arguments to a step's result. Each is handed what only the gates can give.

pub mod asking;
mod drawn_fields;
mod dropdown;
pub mod fields;
pub mod keyboard;
pub mod logs;
pub mod navigate;
pub mod pointer;
pub mod query;
pub mod reading;
pub mod screenshot;
pub mod scripts;
pub mod sharing;
pub mod toggle;
pub mod typing;
