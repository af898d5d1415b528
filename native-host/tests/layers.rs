//! Holds each crate's imports to its layers: no circle among its files, and none that its table forbids.

#[path = "layers/imports.rs"]
mod imports;

use std::fs;
use std::path::Path;

use self::Rule::{MayOnlyImport, MustNotImport};
use self::imports::Imports;

/// A module's name covers its submodules, and `crate` is the root file alone.
enum Rule {
    /// Besides its own submodules.
    MayOnlyImport(&'static str, &'static [&'static str]),
    MustNotImport(&'static str, &'static [&'static str]),
}

const PROTOCOL: &[Rule] = &[
    MayOnlyImport("text", &[]),
    MayOnlyImport("audit", &["names"]),
    MayOnlyImport(
        "action",
        &["address", "emulation", "flow_request", "keys", "names", "pass", "request_number", "table", "target"],
    ),
    MayOnlyImport("settings", &["deny_list", "site", "text"]),
    MustNotImport("catalog", &["wire", "admin", "hub_request"]),
    MustNotImport("fleet", &["wire", "admin", "hub_request", "reply"]),
];

const HOST: &[Rule] = &[
    MayOnlyImport("util", &[]),
    MayOnlyImport("home", &[]),
    MayOnlyImport("disk", &["home", "util"]),
    MayOnlyImport("call_options", &["home", "util"]),
    MayOnlyImport("verb_syntax", &["util"]),
    MayOnlyImport("batch", &["call_options", "lines", "util", "verb_syntax"]),
    MayOnlyImport("flow", &["batch", "call_options", "client", "home", "lines", "text_input", "util", "verb_syntax"]),
    MayOnlyImport("pdf_text", &["home", "util"]),
    MayOnlyImport("secret_stores", &["home", "util"]),
    MayOnlyImport("debugging_pipe", &[]),
    MayOnlyImport("framing", &["log"]),
    MayOnlyImport("store", &["environment", "home", "util"]),
    MayOnlyImport("relay", &["environment", "framing", "home", "hub_start", "ipc"]),
    MayOnlyImport("launcher", &["debugging_pipe", "environment", "extension", "home", "install", "windows"]),
    MayOnlyImport("client", &["call_options", "environment", "framing", "home", "hub_start", "ipc", "log", "util"]),
    MayOnlyImport(
        "hub",
        &[
            "batch",
            "call_options",
            "disk",
            "flow",
            "environment",
            "extension",
            "framing",
            "home",
            "install",
            "ipc",
            "launcher",
            "log",
            "pdf_text",
            "secret_stores",
            "store",
            "util",
            "debugging_pipe",
        ],
    ),
    MayOnlyImport("mcp", &["batch", "call_options", "client", "flow", "framing", "home", "log", "store", "util"]),
    MayOnlyImport("task", &["batch", "call_options", "client", "environment", "home", "log", "store", "util"]),
    MustNotImport("install", &["client", "hub", "launcher"]),
];

const CORE: &[Rule] = &[
    MayOnlyImport("view", &[]),
    MayOnlyImport("step", &["view"]),
    MayOnlyImport("rules", &["step", "view"]),
    MayOnlyImport("wording", &["step", "view"]),
    MayOnlyImport("chrome", &["rules", "step", "view"]),
    MayOnlyImport("tab", &["chrome", "rules", "step", "view"]),
    MayOnlyImport("run", &["tab", "chrome", "rules", "step", "view"]),
    MayOnlyImport("page", &["run", "tab", "chrome", "rules", "step", "view"]),
    MayOnlyImport("actions", &["page", "run", "tab", "chrome::reader", "chrome::tables", "rules", "step", "view"]),
    MayOnlyImport("dispatch", &["actions", "page", "run", "tab", "chrome", "wording", "rules", "step", "view"]),
    MayOnlyImport("web", &["profile", "chrome"]),
    MustNotImport("chrome", &["rules::access", "rules::consent", "rules::ownership", "rules::screening"]),
    MustNotImport("actions", &["tab::debugger"]),
    MustNotImport("dispatch", &["chrome::cdp", "tab::debugger"]),
    MustNotImport("profile", &["actions", "page", "web"]),
];

#[test]
fn core() {
    assert_layers("wasm-core/src/lib.rs", CORE);
}

#[test]
fn protocol() {
    assert_layers("protocol/src/lib.rs", PROTOCOL);
}

#[test]
fn host() {
    assert_layers("native-host/src/main.rs", HOST);
}

fn assert_layers(root_file: &str, rules: &[Rule]) {
    let problems = problems(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(root_file), rules);
    assert!(problems.is_empty(), "{root_file}:\n{}", problems.join("\n"));
}

fn covers(module: &str, file: &str) -> bool {
    file.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

fn problems(root_file: &Path, rules: &[Rule]) -> Vec<String> {
    let imports = imports::read(root_file);
    let mut problems = circles(&imports);
    for rule in rules {
        let (MayOnlyImport(module, others) | MustNotImport(module, others)) = rule;
        for name in others.iter().chain([module]) {
            if !imports.keys().any(|file| covers(name, file)) {
                problems.push(format!("the table names {name}, which does not exist"));
            }
        }
        for (file, imported_files) in imports.iter().filter(|(file, _)| covers(module, file)) {
            for imported in imported_files {
                let is_listed = others.iter().any(|other| covers(other, imported));
                let is_allowed = match rule {
                    MayOnlyImport(..) => is_listed || covers(module, imported),
                    MustNotImport(..) => !is_listed,
                };
                if !is_allowed {
                    problems.push(format!("{file} must not import {imported}"));
                }
            }
        }
    }
    problems
}

fn circles(imports: &Imports) -> Vec<String> {
    fn visit<'a>(
        file: &'a str,
        imports: &'a Imports,
        trail: &mut Vec<&'a str>,
        done: &mut Vec<&'a str>,
        found: &mut Vec<String>,
    ) {
        if let Some(start) = trail.iter().position(|earlier| *earlier == file) {
            found.push(format!("circle: {} -> {file}", trail[start..].join(" -> ")));
        } else if !done.contains(&file) {
            trail.push(file);
            imports[file].iter().for_each(|next| visit(next, imports, trail, done, found));
            trail.pop();
            done.push(file);
        }
    }
    let mut done = Vec::new();
    let mut found = Vec::new();
    imports.keys().for_each(|file| visit(file, imports, &mut Vec::new(), &mut done, &mut found));
    found
}

/// A crate in which `a` imports `b::c`, whose source is given.
#[cfg(test)]
fn problems_of_fixture(c: &str, rules: &[Rule]) -> Vec<String> {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join("b")).unwrap();
    for (name, source) in [
        ("lib.rs", "mod a; mod b; pub use a::A;"),
        ("a.rs", "use crate::b::c::C; pub struct A;"),
        ("b/mod.rs", "pub mod c;"),
        ("b/c.rs", c),
    ] {
        fs::write(dir.path().join(name), source).unwrap();
    }
    problems(&dir.path().join("lib.rs"), rules)
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    for c in [
        "use crate::a::A;",
        "use crate::{a::{self as other}};",
        "use crate::a::*;",
        "use crate::A;",
        "fn f() -> super::super::a::A {}",
        "fn f() { use crate::a::A; }",
        "fn f() { dbg!((1, crate::a::A)); }",
        "mod inner { use super::super::super::a::A; }",
    ] {
        assert_eq!(problems_of_fixture(c, &[]), ["circle: a -> b::c -> a"], "{c}");
    }
}

#[test]
fn tests_and_other_crates_make_no_circle() {
    for c in ["#[cfg(test)] mod tests { use crate::a::A; }", "use other::a::A;", "pub(in crate::a) struct C;"] {
        assert_eq!(problems_of_fixture(c, &[]), [""; 0], "{c}");
    }
}

#[test]
fn the_table_is_held() {
    assert_eq!(problems_of_fixture("", &[MayOnlyImport("a", &["b"]), MustNotImport("b", &["a"])]), [""; 0]);
    assert_eq!(problems_of_fixture("", &[MayOnlyImport("a", &[])]), ["a must not import b::c"]);
    assert_eq!(problems_of_fixture("", &[MustNotImport("a", &["b::c"])]), ["a must not import b::c"]);
    assert_eq!(problems_of_fixture("", &[MustNotImport("a", &["d"])]), ["the table names d, which does not exist"]);
}
