//! The part of the Chrome DevTools Protocol that Tabwarden uses. A test checks it against the protocol's definition.

pub mod auth;
pub mod commands;
#[cfg(test)]
mod conformance;
pub mod console;
pub mod emulation;
pub mod events;
pub mod input;
pub mod network;
pub mod printing;
pub mod types;
pub mod webmcp;
