//! How a verb is written on the command line, and so in a line of `do`. It is built from the catalog.

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Command};
use protocol::catalog::{self, Hint, Kind, Param, Step, VERBS, Verb};
use protocol::expectation::Expectation;
use protocol::{Action, Failure, shorten};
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
/// The options of the verbs that act on a page, each with the name of its value and its help.
const EXPECT_OPTIONS: [(&str, &str, &str); 2] = [
    (EXPECT_URL, "PATH", "Fail unless it leads to this path, in which * is any text"),
    (EXPECT_TEXT, "TEXT", "Fail unless this text follows"),
];
pub const EXPECT_URL: &str = "expect-url";
pub const EXPECT_TEXT: &str = "expect-text";
/// The id of an argument that is given without its flag.
const WITHOUT_FLAG: &str = "without-flag";

pub fn commands() -> impl Iterator<Item = Command> {
    let command = |(index, verb): (usize, &Verb)| {
        let out = |(_, help): &(_, &'static str)| Arg::new("out").long("out").short('o').value_name("FILE").help(help);
        let expect = |(name, value, help): (&'static str, &'static str, &'static str)| {
            Arg::new(name).long(name).value_name(value).help(help).allow_hyphen_values(true)
        };
        Command::new(verb.name.clone())
            .about(verb.about.clone())
            .after_help(forms_of(verb))
            .display_order(index)
            .visible_aliases(verb.aliases.clone())
            .args(verb.params.iter().flat_map(arguments_for))
            .args(OUT_OPTIONS.iter().find(|(name, _)| *name == verb.name).map(out))
            .args(EXPECT_OPTIONS.into_iter().filter(|_| acts_on_page(verb)).map(expect))
    };
    VERBS.iter().enumerate().map(command).chain(HISTORY_SHORTCUTS.map(|name| Command::new(name).hide(true)))
}

fn acts_on_page(verb: &Verb) -> bool {
    let is_other = ["do", "batch", "flow", "code", "close", "table", "pdf", "emulate"].contains(&verb.name.as_str());
    matches!(verb.hint, Hint::Additive | Hint::Destructive) && !is_other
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
    match &param.also_flag {
        Some(flag) => vec![arg, Arg::new(flag).long(flag).value_name("KEY=VALUE").action(ArgAction::Append)],
        None if param.also_positional => {
            vec![Arg::new(WITHOUT_FLAG).value_name(value_name).conflicts_with(&param.name), arg]
        }
        None => vec![arg],
    }
}

/// The end of a verb's help.
fn forms_of(verb: &Verb) -> String {
    match verb.name.as_str() {
        "do" => "Each argument is a step. `-` reads the steps from standard input.".into(),
        "batch" => "`-` reads the steps from standard input.".into(),
        "flow" => "For example:\n  tabwarden flow save reorder --param item=\"Steel kettle\"\n  tabwarden flow run reorder item=Mug".into(),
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

/// A step as its verb and its arguments by name, with `tab`, `out` and the expectations among them.
#[derive(Clone)]
pub struct Written {
    pub verb: &'static Verb,
    pub arguments: Map<String, Value>,
}

impl Written {
    pub fn of_command(name: &str, matches: &ArgMatches) -> Outcome<Self> {
        let (verb, mut arguments) = arguments_of(name, matches)?;
        for name in ["out", EXPECT_URL, EXPECT_TEXT] {
            arguments.extend(option(matches, name).map(|value| (name.to_owned(), json!(value))));
        }
        Ok(Self { verb, arguments })
    }

    pub fn of_action(action: &Action) -> Outcome<Self> {
        let mut arguments = json!(action).as_object().cloned().unwrap_or_default();
        arguments.shift_remove("do");
        Ok(Self { verb: catalog::verb(action.verb())?, arguments })
    }

    pub fn takes_expectations(&self) -> bool {
        acts_on_page(self.verb)
    }

    pub fn into_step(mut self) -> Outcome<Step> {
        let mut take = |name| self.arguments.shift_remove(name).and_then(|value| value.as_str().map(str::to_owned));
        let (out, expect) = (take("out"), Expectation { url: take(EXPECT_URL), text: take(EXPECT_TEXT) });
        Ok(Step { out, expect, ..self.verb.parse(self.arguments)? })
    }

    /// The line that is read back as this.
    pub fn line(&self) -> String {
        let (mut positional, mut options) = (Vec::new(), Vec::new());
        for (name, value) in &self.arguments {
            let param = self.verb.params.iter().find(|param| param.name == *name);
            let flag = format!("--{}", name.replace('_', "-"));
            for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                match value {
                    Value::Bool(true) => options.push(flag.clone()),
                    Value::Bool(false) if param.is_some_and(|param| param.is_lasting) => {
                        options.push(format!("{flag}=false"))
                    }
                    Value::Null | Value::Bool(false) => {}
                    _ if param.is_some_and(|param| param.positional) => positional.push(text),
                    _ => options.extend([flag.clone(), text]),
                }
            }
        }
        let words = match positional.iter().any(|word| word.starts_with('-')) {
            true => [options, vec!["--".into()], positional].concat(),
            false => [positional, options].concat(),
        };
        format!("{} {}", self.verb.name, shell_words::join(words)).trim_end().to_owned()
    }
}

/// The verb of the subcommand `name`, and its arguments as JSON would give them.
fn arguments_of(name: &str, matches: &ArgMatches) -> Outcome<(&'static Verb, Map<String, Value>)> {
    if HISTORY_SHORTCUTS.contains(&name) {
        return Ok((catalog::verb("history")?, Map::from_iter([("go".into(), name.into())])));
    }
    let verb = catalog::verb(name)?;
    let argument = |param: &Param| {
        let name = param.name.as_str();
        let value = match param.kind {
            Kind::Flag if !param.is_lasting => json!(matches.get_flag(name)),
            Kind::Texts | Kind::Lines => {
                let ids = [name].into_iter().chain(param.also_flag.as_deref());
                let texts: Vec<_> = ids.filter_map(|id| matches.get_many::<String>(id)).flatten().collect();
                json!(Some(texts).filter(|texts| !texts.is_empty()))
            }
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
        let (written, view) = self.read(words)?;
        Ok((written.into_step()?, view))
    }

    /// The same, before its arguments are checked.
    pub fn read(&mut self, words: Vec<String>) -> Outcome<(Written, bool)> {
        let words = if words.first().is_some_and(|first| first == "tabwarden") { &words[1..] } else { &words };
        let matches =
            self.0.try_get_matches_from_mut(words).map_err(|error| Failure::bad_request(in_one_line(&error)))?;
        let (name, own) = matches.subcommand().ok_or_else(|| Failure::bad_request("the verb is missing."))?;
        let mut written = Written::of_command(name, own)?;
        for name in ["tab", "agent"] {
            written.arguments.insert(name.into(), json!(option(&matches, name)));
        }
        if matches.get_flag("brief") {
            written.arguments.insert("brief".into(), true.into());
        }
        Ok((written, matches.get_flag("view")))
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
    fn a_step_is_read_back_as_it_is_written() {
        let examples = VERBS.iter().filter(|verb| !["do", "batch"].contains(&verb.name.as_str())).map(example_line);
        let awkward = [
            r#"type --submit -- "in=it's >> a" --append"#,
            "type Note ''",
            "type Note '# a\nb'",
            "click 3,4 --count 2 --modifiers Alt --modifiers Shift --button right",
            "emulate --mobile=false --size 375x667",
            "table Orders --next Next --max-rows 5",
            "wait --text -1 --timeout 1.5",
        ];
        for line in examples.chain(awkward.map(String::from)) {
            let step = parse(&line);
            assert_eq!(parse(&Written::of_action(&step.action).unwrap().line()), step, "{line}");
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
