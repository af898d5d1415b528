//! Prints a result as text, or as one JSON object.

use std::io::Write;

use protocol::{Code, Failure, Reply};
use serde_json::{Value, json};

use crate::log::tell_user;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Gives the exit status. `more` holds further fields for the JSON form.
    pub fn print(self, code: Option<Code>, text: &str, more: Value) -> u8 {
        let mut object = json!({"ok": code.is_none(), "code": code, "tab": null, "url": null, "text": text});
        if let (Value::Object(fields), Value::Object(more)) = (&mut object, more) {
            fields.retain(|name, _| name != "code" || code.is_some());
            fields.extend(more);
        }
        // A closed pipe, as after `| head`, is no error.
        let _ = if self.json {
            writeln!(std::io::stdout(), "{object}")
        } else {
            writeln!(std::io::stdout(), "{}", text.trim_end())
        };
        code.map_or(0, Code::exit_status)
    }

    pub fn done(self, text: &str, more: Value) -> u8 {
        self.print(None, text, more)
    }

    pub fn reply(self, reply: &Reply, mut more: Value) -> u8 {
        more["tab"] = json!(reply.tab);
        more["url"] = json!(reply.url);
        if let Some(tabs) = &reply.tabs {
            more["tabs"] = json!(tabs);
        }
        if let Some(steps) = &reply.steps {
            more["steps"] = json!(steps);
        }
        self.print(reply.code, &reply.text(), more)
    }

    /// A model's words may echo a page's, so they get no control over the terminal.
    pub fn report(self, (reply, more): crate::task::Report) -> u8 {
        self.print(reply.code, &reply.text().replace(|c: char| c.is_control() && !"\n\t".contains(c), ""), more)
    }

    /// For what went wrong before there was a reply.
    pub fn error(self, error: anyhow::Error) -> u8 {
        let failure = error.downcast().unwrap_or_else(|error| Failure::unavailable(format!("{error:#}")));
        if self.json {
            return self.reply(&failure.into(), json!({}));
        }
        tell_user(&failure);
        failure.code.exit_status()
    }
}
