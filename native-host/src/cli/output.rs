//! Prints a result as text, or as one JSON object.

use std::io::{self, ErrorKind, Write};

use protocol::{Code, Failure, Reply};
use serde_json::{Value, json};

use crate::log::tell_user;

#[derive(PartialEq)]
pub enum Written {
    All,
    /// It has seen enough, as `head` does, which is no failure.
    ReaderGone,
}

/// The one way to standard output.
pub fn write(text: &str) -> Result<Written, Failure> {
    let mut stdout = io::stdout();
    written(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

pub fn written(result: io::Result<()>) -> Result<Written, Failure> {
    match result {
        Ok(()) => Ok(Written::All),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(Written::ReaderGone),
        Err(error) => Err(Failure::unavailable(format!(
            "the output could not be written: {error}. Whatever the command did is done."
        ))),
    }
}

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
        let line = if self.json { format!("{object}\n") } else { format!("{}\n", text.trim_end()) };
        let unwritten = write(&line).err().inspect(|failure| tell_user(failure));
        let code = code.or(unwritten.map(|failure| failure.code));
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
        if let Some(secrets) = &reply.secrets {
            more["secrets"] = json!(secrets);
        }
        if let Some(table) = &reply.table {
            more["rows"] = json!(table.rows);
            more["complete"] = json!(table.complete);
        }
        if let Some(steps) = &reply.steps {
            more["steps"] = json!(steps);
        }
        for (name, value) in &reply.more {
            more[name] = value.clone();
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
