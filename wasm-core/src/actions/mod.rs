//! One function for each verb, from typed arguments to a step's result. Only the gates can hand it a page.

pub mod asking;
pub mod console;
mod drawn_fields;
mod dropdown;
pub mod emulate;
pub mod fields;
pub mod keyboard;
mod listing;
pub mod navigate;
pub mod network;
pub mod passes;
pub mod pdf;
pub mod pointer;
pub mod query;
pub mod reading;
pub mod screenshot;
pub mod scripts;
pub mod secrets;
pub mod sharing;
pub mod table;
pub mod toggle;
pub mod tools;
pub mod typing;
