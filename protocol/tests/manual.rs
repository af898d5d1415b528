//! docs/verbs.md is written from the catalog. `UPDATE_DOCS=1 cargo test -p tabwarden-protocol` rewrites it.

use std::fs;

use tabwarden_protocol::catalog::{Param, VERBS, Verb};

const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/verbs.md");
const MARK: &str = "<!-- The rest is written from protocol/src/action.rs. -->\n";

fn describe(param: &Param) -> String {
    let name = if param.positional || param.also_positional { param.name.to_uppercase() } else { param.name.clone() };
    let choices = (!param.choices.is_empty()).then(|| param.choices.join(", "));
    let notes: Vec<_> =
        param.about.iter().cloned().chain(choices).chain(param.cli_only.then(|| "CLI only".into())).collect();
    if notes.is_empty() { format!("`{name}`") } else { format!("`{name}`: {}", notes.join("; ").replace('\n', "<br>")) }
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
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(MANUAL, &fresh).unwrap();
    }
    assert!(fs::read_to_string(MANUAL).unwrap() == fresh, "docs/verbs.md is stale; run with UPDATE_DOCS=1");
}
