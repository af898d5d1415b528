//! What a release has offered stays on offer: verbs, arguments, codes, settings, commands, aliases and flags.
//! `UPDATE_DOCS=1` promises new ones.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use protocol::Code;
use protocol::catalog::VERBS;
use protocol::settings::SETTINGS;

const PROMISED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/promised.txt");
const GLOBAL_FLAGS: [&str; 4] = ["--agent", "--tab", "--json", "--brief"];

/// Adds all that the help of `path` names, and then that of its subcommands.
fn gather(path: &[&str], offered: &mut BTreeSet<String>) -> std::io::Result<()> {
    let help = Command::new(env!("CARGO_BIN_EXE_tabwarden")).args(path).arg("-h").output()?.stdout;
    let (help, mut in_commands) = (String::from_utf8_lossy(&help), false);
    for line in help.lines() {
        in_commands = line == "Commands:" || (in_commands && line.starts_with(' '));
        let words: Vec<_> = line.split([' ', ',']).filter(|word| !word.is_empty()).collect();
        let mut offer = |word: &str| offered.insert([path, &[word]].concat().join(" "));
        match words[..] {
            [command, ..] if in_commands && !["Commands:", "help"].contains(&command) => {
                let aliases = words.iter().skip_while(|word| !word.starts_with("[alias")).skip(1);
                aliases.chain([&command]).for_each(|name| _ = offer(name.trim_end_matches(']')));
                gather(&[path, &[command]].concat(), offered)?;
            }
            _ => (words.iter().take_while(|word| word.starts_with('-')))
                .filter(|flag| !["-h", "--help"].contains(flag) && (path.is_empty() || !GLOBAL_FLAGS.contains(flag)))
                .for_each(|flag| _ = offer(flag)),
        }
    }
    Ok(())
}

fn offered_by_protocol() -> BTreeSet<String> {
    let mut offered = BTreeSet::new();
    offered.extend(Code::ALL.iter().map(|code| format!("code {} exits {}", code.name(), code.exit_status())));
    offered.extend(SETTINGS.iter().map(|setting| format!("setting {}", setting.key)));
    for verb in VERBS.iter() {
        offered.insert(format!("verb {}", verb.name));
        for param in &verb.params {
            let position = if param.positional { " positional" } else { "" };
            let name = format!("verb {} {} {:?}{position}", verb.name, param.name, param.kind);
            offered.extend(param.choices.iter().map(|choice| format!("{name} = {choice}")));
            offered.insert(name);
        }
    }
    offered
}

#[test]
fn nothing_on_offer_disappears() {
    let mut offered = offered_by_protocol();
    gather(&[], &mut offered).unwrap();
    let mut promised: BTreeSet<_> = fs::read_to_string(PROMISED).unwrap().lines().map(str::to_owned).collect();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        promised.extend(offered.clone());
        fs::write(PROMISED, promised.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    }
    let missing = |from: &BTreeSet<String>, of: &BTreeSet<String>| of.difference(from).cloned().collect::<Vec<_>>();
    assert_eq!(missing(&offered, &promised), [""; 0], "these have disappeared");
    assert_eq!(missing(&promised, &offered), [""; 0], "run with UPDATE_DOCS=1 to promise these");
}
