//! The agents' verbs as subcommands, built from the catalog.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use base64::prelude::*;
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Command};
use protocol::catalog::{self, Kind, Param, VERBS, Verb};
use protocol::{Failure, MAX_MESSAGE_BYTES, Reply};
use serde_json::{Map, Value, json};

use super::context::Context;
use super::hold;
use crate::client::{Client, Tabs, budget_for};
use crate::framing;
use crate::home::{absolute, write_private};
use crate::util::now_ms;

/// Other tools' words for a verb, for which the nearest spelling would be a wrong hint.
const FOREIGN_WORDS: &[(&str, &str)] =
    &[("fill", "type"), ("goto", "open"), ("navigate", "open"), ("check", "click"), ("sleep", "wait")];
/// Each stands for `history` with itself as the argument.
const HISTORY_SHORTCUTS: [&str; 3] = ["back", "forward", "reload"];
const KEPT_SCREENSHOTS: usize = 100;
/// `--on-wake` waits this long unless it is given a timeout.
const WAKE_SECONDS: f64 = protocol::action::MAX_TIMEOUT_SECONDS;

fn argument(param: &Param) -> Arg {
    let mut help: Vec<String> = param.about.iter().cloned().collect();
    if !param.choices.is_empty() {
        help.push(param.choices.join(", "));
    }
    let arg = Arg::new(param.name.clone()).help(help.join(": ")).required(param.required);
    let arg = if param.positional { arg } else { arg.long(param.name.clone()) };
    match param.kind {
        Kind::Flag => arg.action(ArgAction::SetTrue),
        Kind::Texts => arg.value_name(param.name.to_uppercase()).action(ArgAction::Append).allow_negative_numbers(true),
        _ => arg.value_name(param.name.to_uppercase()).allow_hyphen_values(!param.positional || param.name == "text"),
    }
}

pub fn commands() -> impl Iterator<Item = Command> {
    let command = |(index, verb): (usize, &Verb)| {
        let command = Command::new(verb.name.clone())
            .about(verb.about.clone())
            .display_order(index)
            .visible_aliases(verb.aliases.clone());
        command.args(verb.params.iter().map(argument)).args(match verb.name.as_str() {
            "screenshot" => {
                Some(Arg::new("out").long("out").short('o').value_name("FILE").help("Where to write the JPEG"))
            }
            "acquire" => Some(
                Arg::new("on-wake").long("on-wake").value_name("COMMAND").help("Wait, then run this shell command"),
            ),
            _ => None,
        })
    };
    VERBS.iter().enumerate().map(command).chain(HISTORY_SHORTCUTS.map(|name| Command::new(name).hide(true)))
}

/// Better words than the parser's for a foreign verb, or for a value that lacks its flag.
pub fn correction(error: &clap::Error) -> Option<String> {
    if let Some(typed) = error.get(ContextKind::InvalidSubcommand).map(ToString::to_string) {
        let (_, verb) = FOREIGN_WORDS.iter().find(|(word, _)| *word == typed)?;
        return Some(format!("there is no verb `{typed}`. Use `{verb}`."));
    }
    let stray = error.get(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument)?.to_string();
    let usage = error.get(ContextKind::Usage).filter(|_| !stray.starts_with('-'))?.to_string();
    let command = usage.split_whitespace().nth(2).and_then(|name| commands().find(|it| it.get_name() == name))?;
    let flags: String = command.get_arguments().filter_map(Arg::get_long).map(|flag| format!("--{flag}, ")).collect();
    Some(format!(
        "`{stray}` is one argument too many. Quote text that has spaces, or give it after one of {flags}--tab.\n{usage}"
    ))
}

/// Reads text as editors and shells save it: UTF-8, or UTF-16 with a byte order mark.
fn read_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_MESSAGE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    anyhow::ensure!(bytes.len() <= MAX_MESSAGE_BYTES, framing::oversized());
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&bytes[2..].as_chunks().0.iter().map(|pair| unit(*pair)).collect::<Vec<_>>()).ok()
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8(bytes).ok(),
    };
    let text =
        text.ok_or_else(|| Failure::bad_request("standard input is not UTF-8 or UTF-16 text. Save it as UTF-8."))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

fn arguments_of(verb: &Verb, matches: &ArgMatches) -> Result<Map<String, Value>> {
    let mut arguments = Map::new();
    for param in &verb.params {
        let name = param.name.as_str();
        let value = match param.kind {
            Kind::Flag => json!(matches.get_flag(name)),
            Kind::Texts => json!(matches.get_many::<String>(name).map(Iterator::collect::<Vec<_>>)),
            _ => match matches.get_one::<String>(name) {
                Some(text) if text == "-" && matches!(name, "steps" | "script") => json!(read_stdin()?),
                text => json!(text),
            },
        };
        arguments.insert(name.to_owned(), value);
    }
    Ok(arguments)
}

pub async fn run(context: &Context, name: &str, matches: &ArgMatches) -> Result<u8> {
    let extra = |name| matches.try_get_one::<String>(name).ok().flatten();
    let (verb, mut arguments) = match HISTORY_SHORTCUTS.contains(&name) {
        true => (catalog::verb("history")?, Map::from_iter([("go".into(), name.into())])),
        false => (catalog::verb(name)?, arguments_of(catalog::verb(name)?, matches)?),
    };
    arguments.insert("tab".into(), json!(context.tab));
    if extra("on-wake").is_some() && arguments["timeout"].is_null() {
        arguments["timeout"] = json!(WAKE_SECONDS);
    }
    let step = verb.parse(arguments)?;
    let agent = context.agent()?;
    let client = Client::new(context.home.clone(), Tabs::Kept)?;
    let budget_ms = budget_for(&step.action);
    let mut reply = client.perform(&client.caller(&agent), step, budget_ms).await;
    let saved = save_screenshot(context, &mut reply, extra("out"))?;
    let status = context.output.reply(&reply, saved.map_or(json!({}), |path| json!({"path": path})));
    match (extra("on-wake"), &reply.tab) {
        (Some(command), Some(tab)) if reply.code.is_none() => hold::run_on_wake(command, &agent, tab).await,
        _ => Ok(status),
    }
}

fn save_screenshot(context: &Context, reply: &mut Reply, out: Option<&String>) -> Result<Option<PathBuf>> {
    let Some(image) = reply.image.take() else { return Ok(None) };
    let folder = context.home.root.join("screenshots");
    let path = out.map_or_else(|| folder.join(format!("{}.jpg", now_ms())), |out| absolute(Path::new(out)));
    write_private(&path, BASE64_STANDARD.decode(image)?)
        .with_context(|| format!("the screenshot could not be written to {}", path.display()))?;
    reply.notices.push(format!("Saved to {}", path.display()));
    let mut kept: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    kept.sort();
    kept.iter().rev().skip(KEPT_SCREENSHOTS).for_each(|old| drop(fs::remove_file(old)));
    Ok(Some(path))
}
