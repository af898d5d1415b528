//! How a verb is written on the command line, and so in a line of `do`. It is built from the catalog.

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Command};
use protocol::catalog::{self, Kind, Param, Step, VERBS, Verb};
use protocol::{Failure, shorten};
use serde_json::{Map, Value, json};

use crate::util::Outcome;

/// Other tools' words for a verb, for which the nearest spelling would be a wrong hint.
const FOREIGN_WORDS: &[(&str, &str)] =
    &[("fill", "type"), ("goto", "open"), ("navigate", "open"), ("uncheck", "check TARGET --off"), ("sleep", "wait")];
/// Each stands for `history` with itself as the argument.
const HISTORY_SHORTCUTS: [&str; 3] = ["back", "forward", "reload"];
/// The verbs that take `--out`, each with its help.
const OUT_OPTIONS: [(&str, &str); 3] = [
    ("screenshot", "Where to write the JPEG"),
    ("table", "Where to write all the rows"),
    ("pdf", "Where to write the PDF"),
];
/// The id of an argument that is given without its flag.
const WITHOUT_FLAG: &str = "without-flag";

pub fn commands() -> impl Iterator<Item = Command> {
    let command = |(index, verb): (usize, &Verb)| {
        let out = |(_, help): &(_, &'static str)| Arg::new("out").long("out").short('o').value_name("FILE").help(help);
        Command::new(verb.name.clone())
            .about(verb.about.clone())
            .after_help(forms_of(verb))
            .display_order(index)
            .visible_aliases(verb.aliases.clone())
            .args(verb.params.iter().flat_map(arguments_for))
            .args(OUT_OPTIONS.iter().find(|(name, _)| *name == verb.name).map(out))
    };
    VERBS.iter().enumerate().map(command).chain(HISTORY_SHORTCUTS.map(|name| Command::new(name).hide(true)))
}

fn arguments_for(param: &Param) -> Vec<Arg> {
    let mut help: Vec<String> = param.about.iter().cloned().collect();
    if !param.choices.is_empty() {
        help.push(param.choices.join(", "));
    }
    let value_name = param.name.to_uppercase();
    let arg = Arg::new(param.name.clone()).help(help.join(": ")).required(param.required);
    let arg = if param.positional { arg } else { arg.long(param.flag()) };
    // As `type` spells it.
    let arg = if param.name == "secrets" { arg.alias("secret") } else { arg };
    let arg = match param.kind {
        Kind::Flag if param.is_lasting => {
            arg.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("false")
        }
        Kind::Flag => arg.action(ArgAction::SetTrue),
        Kind::Texts => arg.value_name(&value_name).action(ArgAction::Append).allow_negative_numbers(true),
        Kind::Lines => arg.value_name("STEP").action(ArgAction::Append).required(false),
        _ => arg.value_name(&value_name).allow_hyphen_values(!param.positional || param.name == "text"),
    };
    match param.also_positional {
        true => vec![Arg::new(WITHOUT_FLAG).value_name(value_name).conflicts_with(&param.name), arg],
        false => vec![arg],
    }
}

/// The end of a verb's help.
fn forms_of(verb: &Verb) -> String {
    match verb.name.as_str() {
        "do" => "Each argument is a step. `-` reads the steps from standard input.".into(),
        "batch" => "`-` reads the steps from standard input.".into(),
        name => {
            let mut step = Map::from_iter([("do".to_owned(), name.into())]);
            step.extend(verb.example.clone());
            format!("As a line of `do`:    {}\nAs a step of `batch`: {}", example_line(verb), Value::from(step))
        }
    }
}

fn example_line(verb: &Verb) -> String {
    let mut words = vec![verb.name.clone()];
    for param in &verb.params {
        let Some(value) = verb.example.get(&param.name) else { continue };
        if !param.positional {
            words.push(format!("--{}", param.flag()));
        }
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let quoted = |text: &str| if text.contains(' ') { json!(text).to_string() } else { text.to_owned() };
        words.extend(values.iter().filter_map(Value::as_str).map(quoted));
    }
    words.join(" ")
}

/// The verb of the subcommand `name`, and its arguments as JSON would give them.
pub fn arguments_of(name: &str, matches: &ArgMatches) -> Outcome<(&'static Verb, Map<String, Value>)> {
    if HISTORY_SHORTCUTS.contains(&name) {
        return Ok((catalog::verb("history")?, Map::from_iter([("go".into(), name.into())])));
    }
    let verb = catalog::verb(name)?;
    let argument = |param: &Param| {
        let name = param.name.as_str();
        let value = match param.kind {
            Kind::Flag if !param.is_lasting => json!(matches.get_flag(name)),
            Kind::Texts | Kind::Lines => json!(matches.get_many::<String>(name).map(Iterator::collect::<Vec<_>>)),
            _ if param.also_positional => json!(option(matches, name).or(option(matches, WITHOUT_FLAG))),
            _ => json!(option(matches, name)),
        };
        (name.to_owned(), value)
    };
    Ok((verb, verb.params.iter().map(argument).collect()))
}

/// The value of an option that only some verbs have.
pub fn option<'a>(matches: &'a ArgMatches, name: &str) -> Option<&'a String> {
    matches.try_get_one(name).ok().flatten()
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

/// Reads the words of one line of `do`.
pub struct LineParser(Command);

impl LineParser {
    pub fn new() -> Self {
        let names = ["tab", "agent"].map(|name| Arg::new(name).long(name).value_name("NAME").global(true));
        // `--json` is the whole call's to decide, but a pasted command may have it.
        let flags =
            ["brief", "view", "json"].map(|name| Arg::new(name).long(name).action(ArgAction::SetTrue).global(true));
        let command = Command::new("tabwarden").no_binary_name(true).bin_name("tabwarden").subcommand_required(true);
        let command = command.disable_help_flag(true).disable_help_subcommand(true);
        Self(command.args(names).args(flags).subcommands(commands()))
    }

    /// Gives the step, and whether it asks for a view of its own.
    pub fn parse(&mut self, words: Vec<String>) -> Outcome<(Step, bool)> {
        let words = if words.first().is_some_and(|first| first == "tabwarden") { &words[1..] } else { &words };
        let matches =
            self.0.try_get_matches_from_mut(words).map_err(|error| Failure::bad_request(in_one_line(&error)))?;
        let (name, own) = matches.subcommand().ok_or_else(|| Failure::bad_request("the verb is missing."))?;
        let (verb, mut arguments) = arguments_of(name, own)?;
        for name in ["tab", "agent"] {
            arguments.insert(name.into(), json!(option(&matches, name)));
        }
        if matches.get_flag("brief") {
            arguments.insert("brief".into(), true.into());
        }
        let step = Step { out: option(own, "out").cloned(), ..verb.parse(arguments)? };
        Ok((step, matches.get_flag("view")))
    }
}

fn in_one_line(error: &clap::Error) -> String {
    let words = correction(error).unwrap_or_else(|| match error.get(ContextKind::InvalidSubcommand) {
        Some(typed) if typed.to_string().starts_with(['{', '[']) => "JSON steps are for `batch`.".into(),
        Some(typed) => {
            let known: Vec<_> = VERBS.iter().map(|verb| verb.name.as_str()).collect();
            format!("there is no verb `{}`. The verbs are {}.", shorten(&typed.to_string(), 40), known.join(", "))
        }
        None => error.to_string(),
    });
    let line = words.trim_start_matches("error: ").split_whitespace().collect::<Vec<_>>().join(" ");
    format!("{}.", shorten(line.trim_end_matches('.'), 500))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Step {
        LineParser::new().parse(shell_words::split(line).unwrap()).unwrap().0
    }

    #[test]
    fn the_two_forms_in_each_help_are_the_same_step() {
        for verb in VERBS.iter().filter(|verb| !["do", "batch"].contains(&verb.name.as_str())) {
            assert_eq!(parse(&example_line(verb)), verb.parse(verb.example.clone()).unwrap());
        }
    }

    #[test]
    fn a_line_is_its_command() {
        for (typed, meant) in [
            ("tabwarden --json --tab a click Save", "click Save --tab a"),
            ("back", "history back"),
            ("input Name Ann", "type Name Ann"),
            ("screenshot Chart", "screenshot --target Chart"),
        ] {
            assert_eq!(parse(typed), parse(meant));
        }
    }
}
