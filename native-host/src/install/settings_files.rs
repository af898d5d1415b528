//! Changes one server's entry in an agent's settings, and leaves the other settings and the comments as they are.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use toml_edit::{DocumentMut, Item, Table};

use crate::home::write_private;
use crate::util::random_id;

const SERVER: &str = "tabwarden";
pub const ARGUMENTS: [&str; 2] = ["mcp", "--brief"];

/// With the name of the table of servers.
#[derive(Clone, Copy)]
pub enum Format {
    Json(&'static str),
    Toml(&'static str),
}

pub enum Edit<'a> {
    /// An entry that is there keeps its arguments and its environment.
    SetCommand(&'a str),
    Remove,
}

impl Format {
    /// Gives the new text, and the command that the entry had.
    fn apply(self, text: &str, edit: &Edit) -> Result<(String, Option<String>)> {
        match self {
            Self::Json(key) => edit_json(text, key, edit),
            Self::Toml(key) => edit_toml(text, key, edit),
        }
    }

    pub fn command_in(self, path: &Path) -> Result<Option<String>> {
        Ok(self.apply(&read(path)?, &Edit::Remove)?.1)
    }

    /// Gives the command that the entry had.
    pub fn edit(self, path: &Path, edit: &Edit) -> Result<Option<String>> {
        let old = read(path)?;
        let (new, command) = self.apply(&old, edit)?;
        if new != old {
            replace(path, &new)?;
        }
        Ok(command)
    }
}

fn read(path: &Path) -> Result<String> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        text => Ok(text?),
    }
}

/// In one move, since the agent may be running. A link stays a link, and the file keeps its permissions.
fn replace(path: &Path, text: &str) -> Result<()> {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let permissions = fs::metadata(&real).map(|metadata| metadata.permissions()).ok();
    anyhow::ensure!(permissions.as_ref().is_none_or(|its| !its.readonly()), "it is read-only");
    let fresh = real.with_extension(random_id());
    write_private(&fresh, text)?;
    let placed =
        permissions.map_or(Ok(()), |its| fs::set_permissions(&fresh, its)).and_then(|()| fs::rename(&fresh, &real));
    Ok(placed.inspect_err(|_| drop(fs::remove_file(&fresh)))?)
}

fn edit_json(text: &str, key: &str, edit: &Edit) -> Result<(String, Option<String>)> {
    let (mark, text) = text.split_at(if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 });
    let document = CstRootNode::parse(text, &Default::default())?;
    let top = document.object_value_or_create().context("it is not an object")?;
    let servers = top.object_value_or_create(key).with_context(|| format!("`{key}` is not an object"))?;
    let own = servers.object_value(SERVER).and_then(|entry| entry.get("command"));
    let old = own.as_ref().and_then(|command| command.value()?.as_string_lit()?.decoded_value().ok());
    match (edit, own) {
        (Edit::SetCommand(command), Some(own)) => own.set_value((*command).into()),
        (Edit::SetCommand(command), None) => {
            anyhow::ensure!(servers.get(SERVER).is_none(), "it has another server named {SERVER}");
            let arguments = CstInputValue::Array(ARGUMENTS.map(Into::into).into());
            servers.append(
                SERVER,
                CstInputValue::Object(vec![("command".into(), (*command).into()), ("args".into(), arguments)]),
            );
        }
        (Edit::Remove, _) => {
            if let Some(entry) = servers.get(SERVER) {
                entry.remove();
            }
            let is_empty = servers.to_string().chars().all(|c| c.is_whitespace() || "{}".contains(c));
            if is_empty && let Some(servers) = top.get(key) {
                servers.remove();
            }
        }
    }
    Ok((format!("{mark}{document}"), old))
}

fn edit_toml(text: &str, key: &str, edit: &Edit) -> Result<(String, Option<String>)> {
    let mut document: DocumentMut = text.parse()?;
    let mut unwritten = Table::new();
    unwritten.set_implicit(true);
    let servers = document.entry(key).or_insert(unwritten.into()).as_table_like_mut();
    let servers = servers.with_context(|| format!("`{key}` is not a table"))?;
    let old = servers.get(SERVER).and_then(|entry| entry.get("command")?.as_str()).map(str::to_owned);
    match (edit, servers.get_mut(SERVER)) {
        (Edit::SetCommand(command), Some(entry)) => {
            anyhow::ensure!(old.is_some(), "it has another server named {SERVER}");
            entry["command"] = (*command).into();
        }
        (Edit::SetCommand(command), None) => {
            let arguments = toml_edit::value(toml_edit::Array::from_iter(ARGUMENTS));
            servers.insert(
                SERVER,
                Item::Table(Table::from_iter([("command", Item::from(*command)), ("args", arguments)])),
            );
        }
        (Edit::Remove, _) => drop(servers.remove(SERVER)),
    }
    let new = document.to_string();
    // The library ends each line with a line feed alone.
    Ok((if text.contains("\r\n") { new.replace("\r\n", "\n").replace('\n', "\r\n") } else { new }, old))
}

#[cfg(test)]
mod tests {
    use super::*;

    const JSON: Format = Format::Json("mcpServers");
    const TOML: Format = Format::Toml("mcp_servers");

    #[test]
    fn adding_and_removing_leaves_the_file_as_it_was() {
        for (format, text) in [
            (JSON, "{\n  \"theme\": \"dark\"\n}\n"),
            (
                JSON,
                "\u{feff}// Mine\r\n{\r\n\t\"mcpServers\": {\r\n\t\t\"a\": { \"command\": \"a\" } // keep\r\n\t},\r\n\t\"n\": 1e400\r\n}",
            ),
            (TOML, ""),
            (TOML, "# Mine\r\nmodel = 'x'\r\n\r\n[mcp_servers.a] # keep\r\ncommand = \"a\"\r\n\r\n[other]\r\n"),
        ] {
            let (added, old) = format.apply(text, &Edit::SetCommand(r#"C:\it's "here""#)).unwrap();
            assert_eq!(old, None);
            assert_eq!(
                format.apply(&added, &Edit::Remove).unwrap(),
                (text.to_owned(), Some(r#"C:\it's "here""#.to_owned()))
            );
        }
    }

    #[test]
    fn an_entry_that_is_there_keeps_all_but_its_command() {
        for (format, text) in [
            (JSON, r#"{"mcpServers": {"tabwarden": {"command": "OLD", "args": ["mcp"], "env": {"A": "b"}}}}"#),
            (TOML, "[mcp_servers.tabwarden]\ncommand = \"OLD\"\nenv = { A = \"b\" }\n"),
        ] {
            assert_eq!(
                format.apply(text, &Edit::SetCommand("NEW")).unwrap(),
                (text.replace("OLD", "NEW"), Some("OLD".into()))
            );
        }
    }

    #[test]
    fn what_it_does_not_understand_it_refuses() {
        for (format, text) in
            [(JSON, "{\"a\": "), (JSON, "[]"), (JSON, "{\"mcpServers\": 1}"), (TOML, "a = "), (TOML, "mcp_servers = 1")]
        {
            assert!(format.apply(text, &Edit::SetCommand("x")).is_err(), "{text}");
        }
    }
}
