//! What can come of `emulate`.

use protocol::Code;
use protocol::emulation::Emulation;
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq)]
pub struct EmulationDone {
    /// It says which of the device's traits to tell of.
    pub state: Emulation,
    pub device: Device,
}

/// What the page finds when it asks.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Device {
    pub width: u32,
    pub height: u32,
    pub scale: f64,
    pub mobile: bool,
    pub dark: bool,
    pub locale: String,
    pub timezone: String,
    pub located: bool,
    pub offline: bool,
    pub layout: Layout,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Layout {
    /// What the page is laid out for.
    pub width: u32,
    pub content_width: u32,
    /// The first of the elements that reach past `width`.
    pub overflowing: Vec<Overflow>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Overflow {
    /// Such as `div.banner`.
    pub selector: String,
    pub text: String,
    pub right: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EmulationNotice {
    Layout { viewport_width: u32, layout: Layout },
    NeedsReload,
    EndedByOwner,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EmulationProblem {
    UnknownTimezone(String),
    /// Chrome has one locale and one time zone for all the tabs of a process.
    HeldByAnotherTab,
}

impl EmulationProblem {
    pub fn code(&self) -> Code {
        match self {
            Self::UnknownTimezone(_) => Code::BadRequest,
            Self::HeldByAnotherTab => Code::NotActionable,
        }
    }
}
