//! An element with a ref, as the reader describes it and as a reply shows it.

use std::fmt::{self, Write};

use serde::Deserialize;
use serde_with::serde_as;

use super::text::quoted;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[cfg_attr(test, ts(type = "[ref: number, role: string, name: string, states: Record<string, string | true>]"))]
#[serde(from = "ControlTuple")]
pub struct Control {
    /// The number in its ref.
    pub number: u32,
    pub role: String,
    pub name: String,
    /// In the order in which they are shown. A state such as `checked` has no value.
    pub states: Vec<(String, Option<String>)>,
}

/// A control on its way from the reader: ref, role, name and states. A large page has thousands, so no field is named.
#[serde_as]
#[derive(Deserialize)]
struct ControlTuple(u32, String, String, #[serde_as(as = "serde_with::Map<_, _>")] Vec<(String, StateValue)>);

#[derive(Deserialize)]
#[serde(untagged)]
enum StateValue {
    Text(String),
    Flag(#[expect(dead_code, reason = "a state that is listed is on")] bool),
}

impl From<ControlTuple> for Control {
    fn from(ControlTuple(number, role, name, states): ControlTuple) -> Self {
        let states = states.into_iter().map(|(state, value)| match value {
            StateValue::Text(text) => (state, Some(text)),
            StateValue::Flag(_) => (state, None),
        });
        Self { number, role, name, states: states.collect() }
    }
}

impl Control {
    /// Whether it is an `<iframe>`.
    pub fn holds_frame(&self) -> bool {
        self.role == "document"
    }

    pub fn is_focused(&self) -> bool {
        self.has_state("focused")
    }

    pub fn is_secret(&self) -> bool {
        self.has_state("secret")
    }

    pub fn has_state(&self, wanted: &str) -> bool {
        self.states.iter().any(|(state, _)| state == wanted)
    }

    /// Writes it with every state but `focused`, which its line adds.
    pub fn write_with_states(&self, out: &mut impl Write) -> fmt::Result {
        self.write_opening(out)?;
        for (state, value) in self.states.iter().filter(|(state, _)| state != "focused") {
            write!(out, " {state}")?;
            if let Some(value) = value {
                write!(out, "={}", quoted(value))?;
            }
        }
        out.write_char(']')
    }

    fn write_opening(&self, out: &mut impl Write) -> fmt::Result {
        write!(out, "[e{} {}", self.number, self.role)?;
        if !self.name.is_empty() {
            write!(out, " {}", quoted(&self.name))?;
        }
        Ok(())
    }
}

/// Without its states, which an action is about to change.
impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write_opening(f)?;
        f.write_char(']')
    }
}
