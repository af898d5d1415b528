//! Refuses an action whose arguments are out of range, or don't go together.

use serde_json::Value;

use crate::action::{Action, MAX_BATCH_STEPS, MAX_TIMEOUT_SECONDS};
use crate::table;

const MAX_TEXT_CHARS: usize = 1_000_000;
const MAX_TOOL_INPUT_BYTES: usize = 100_000;
const MAX_HOLD_SECONDS: f64 = 10.0;

impl Action {
    /// Checks what the types alone can't.
    pub fn validate(&self) -> Result<(), String> {
        let refuse = |why: &str| Err(why.to_owned());
        match self {
            Self::Open { name, profile, .. } => {
                name.iter().try_for_each(|name| crate::names::check("tab", name))?;
                profile.iter().try_for_each(|name| crate::names::check("profile", name))
            }
            Self::Snapshot { part: Some(0), .. }
            | Self::Read { part: Some(0) }
            | Self::Screenshot { part: Some(0), .. }
            | Self::Table { part: Some(0), .. }
            | Self::Tool { part: Some(0), .. }
            | Self::Network { part: Some(0), .. } => refuse("`part` counts from 1"),
            Self::Network { id: None, part: Some(_), .. } => refuse("`part` needs the `id` of a request"),
            Self::Table { resume: true, part: Some(2..), .. } => refuse("give `resume` or `part`, not both"),
            Self::Table { max_rows: Some(rows), .. } if !(1..=table::MAX_ROWS).contains(rows) => {
                Err(format!("`max-rows` is from 1 to {}", table::MAX_ROWS))
            }
            Self::Emulate(wanted) => wanted.validate(),
            Self::Tool { name: Some(_), part: Some(_), .. } => {
                refuse("`part` is for the list of tools, not for a call")
            }
            Self::Tool { input: Some(input), .. } if input.len() > MAX_TOOL_INPUT_BYTES => {
                Err(format!("`input` is longer than {MAX_TOOL_INPUT_BYTES} bytes"))
            }
            Self::Tool { name: None, input: Some(_), .. } => refuse("`input` needs the `name` of a tool"),
            Self::Tool { input: Some(input), .. } => match serde_json::from_str::<Value>(input) {
                Ok(Value::Object(_)) => Ok(()),
                Ok(_) => refuse("`input` must be a JSON object, such as {\"item\": 7}"),
                Err(error) => Err(format!("`input` is not JSON: {error}")),
            },
            Self::Click { count: Some(0 | 4..), .. } => refuse("`count` is 1, 2 or 3"),
            Self::Type { text: None, secret: None, .. } => refuse("`text` is missing"),
            Self::Type { text: Some(text), secret: Some(_), .. } if !text.is_empty() => {
                refuse("give `text` or `secret`, not both")
            }
            Self::Type { secret: Some(_), append: true, .. } => {
                refuse("a secret replaces a field's content, so leave out `append`")
            }
            Self::Type { secret: Some(name), .. } => crate::names::check("secret", name),
            Self::Pass(wanted) => wanted.validate(),
            Self::Flow(request) => request.validate(),
            Self::Secrets { profile: Some(name) } => crate::names::check("profile", name),
            Self::Type { text: Some(text), .. } | Self::Eval { script: text } | Self::Code { script: text }
                if text.chars().count() > MAX_TEXT_CHARS =>
            {
                Err(format!("the text is longer than {MAX_TEXT_CHARS} characters"))
            }
            Self::Drag { hold: Some(s), .. } if !(0.0..=MAX_HOLD_SECONDS).contains(s) => {
                Err(format!("`hold` is in seconds, from 0 to {MAX_HOLD_SECONDS}"))
            }
            Self::Select { values, .. } if values.is_empty() => refuse("`values` names no option"),
            Self::Upload { files, .. } if files.is_empty() => refuse("`files` names no file"),
            Self::Wait { timeout: Some(s), .. }
            | Self::Acquire { timeout: Some(s), .. }
            | Self::Query { timeout: Some(s), .. }
                if !(0.0..=MAX_TIMEOUT_SECONDS).contains(s) =>
            {
                Err(format!("`timeout` is in seconds, from 0 to {MAX_TIMEOUT_SECONDS}"))
            }
            Self::Wait { text: None, gone: None, url: None, timeout: None } => {
                refuse("`wait` needs `text`, `gone`, `url` or `timeout`")
            }
            Self::Screenshot { target: Some(_), full: true, .. } => refuse("give `target` or `full`, not both"),
            Self::Screenshot { target: Some(_), part: Some(_), .. } => refuse("give `target` or `part`, not both"),
            Self::Batch { steps } if steps.is_empty() || steps.len() > MAX_BATCH_STEPS => {
                Err(format!("a batch has 1 to {MAX_BATCH_STEPS} steps, not {}", steps.len()))
            }
            Self::Release { to: Some(agent) } => crate::names::check("agent", agent),
            Self::Handoff { reason } | Self::Borrow { reason } | Self::Pick { reason } if reason.trim().is_empty() => {
                refuse("`reason` should tell the owner what to do")
            }
            _ => Ok(()),
        }
    }
}
