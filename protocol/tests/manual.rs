//! docs/verbs.md is written from the catalog, and what a release has offered stays on offer.
//! `UPDATE_DOCS=1 cargo test -p tabwarden-protocol` rewrites the first, and adds to the list of the second.

use std::collections::BTreeSet;
use std::fs;

use tabwarden_protocol::Code;
use tabwarden_protocol::catalog::{Param, VERBS, Verb};
use tabwarden_protocol::settings::SETTINGS;

const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/verbs.md");
const PROMISED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/promised.txt");
const MARK: &str = "<!-- The rest is written from protocol/src/action.rs. -->\n";

fn updating() -> bool {
    std::env::var_os("UPDATE_DOCS").is_some()
}

fn describe(param: &Param) -> String {
    let name = if param.positional { param.name.to_uppercase() } else { param.name.clone() };
    let choices = (!param.choices.is_empty()).then(|| param.choices.join(", "));
    let notes: Vec<_> =
        param.about.iter().cloned().chain(choices).chain(param.cli_only.then(|| "CLI only".into())).collect();
    if notes.is_empty() { format!("`{name}`") } else { format!("`{name}`: {}", notes.join("; ")) }
}

#[test]
fn the_manual_is_fresh() {
    let row = |verb: &Verb| {
        format!(
            "| `{}` | {} | {} |\n",
            verb.name,
            verb.about,
            verb.params.iter().map(describe).collect::<Vec<_>>().join("<br>")
        )
    };
    let manual = fs::read_to_string(MANUAL).unwrap();
    let (prose, _) = manual.split_once(MARK).unwrap();
    let fresh = format!(
        "{prose}{MARK}\n| verb | does | arguments |\n| --- | --- | --- |\n{}",
        VERBS.iter().map(row).collect::<String>()
    );
    if updating() {
        fs::write(MANUAL, &fresh).unwrap();
    }
    assert!(fs::read_to_string(MANUAL).unwrap() == fresh, "docs/verbs.md is stale; run with UPDATE_DOCS=1");
}

#[test]
fn no_verb_argument_code_or_setting_disappears() {
    let mut offered: BTreeSet<_> =
        Code::ALL.iter().map(|code| format!("code {} exits {}", code.name(), code.exit_status())).collect();
    offered.extend(SETTINGS.iter().map(|setting| format!("setting {}", setting.key)));
    for verb in VERBS.iter() {
        offered.insert(format!("verb {}", verb.name));
        for param in &verb.params {
            let name = format!(
                "verb {} {} {:?}{}",
                verb.name,
                param.name,
                param.kind,
                if param.positional { " positional" } else { "" }
            );
            offered.extend(param.choices.iter().map(|choice| format!("{name} = {choice}")).chain([name.clone()]));
        }
    }
    let mut promised: BTreeSet<_> = fs::read_to_string(PROMISED).unwrap().lines().map(str::to_owned).collect();
    if updating() {
        promised.extend(offered.clone());
        fs::write(PROMISED, promised.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    }
    assert_eq!(promised.difference(&offered).collect::<Vec<_>>(), Vec::<&String>::new(), "these have disappeared");
    assert_eq!(
        offered.difference(&promised).collect::<Vec<_>>(),
        Vec::<&String>::new(),
        "run with UPDATE_DOCS=1 to promise these"
    );
}
