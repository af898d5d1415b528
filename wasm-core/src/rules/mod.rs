//! The decisions, all pure: events and the time go in, answers come out.

pub mod consent;
pub mod gates;
pub mod ledger;
pub mod ownership;
