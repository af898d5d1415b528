//! The build's bundler, on small modules and on the extension's own.

#[path = "../bundler/mod.rs"]
mod bundler;

use std::fs;
use std::path::Path;

/// Joins files, of which the first is the entry.
fn join(files: &[(&str, &str)]) -> Result<String, String> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    for (name, source) in files {
        fs::write(folder.path().join(name), source).expect("a written module");
    }
    bundler::bundle(&folder.path().join(files[0].0), "prelude();").map_err(|error| format!("{error:#}"))
}

/// Joins `source` with a module that declares `taken`.
fn join_with_taken(source: &str) -> Result<String, String> {
    join(&[("main.js", &format!("import './other.js';\n{source}")), ("other.js", "const taken = 1;")])
}

#[test]
fn each_module_comes_once_after_its_imports_and_without_module_syntax() {
    let script = join(&[
        ("main.js", "import { a } from './a.js';\nimport {\n  b,\n  c,\n} from \"./b.js\";\nrun(a, b, c);"),
        ("a.js", "import { b } from './b.js';\nexport async function a() {}\nexport {};"),
        ("b.js", "export const b = 1;\nconst c = 2;\nexport { c };\n// No line break at the end"),
    ])
    .unwrap();
    let lines: Vec<_> = script.lines().filter(|line| !line.is_empty()).collect();
    let expected = [
        "(() => {",
        "'use strict';",
        "prelude();",
        "const b = 1;",
        "const c = 2;",
        "// No line break at the end",
        "async function a() {}",
        "run(a, b, c);",
        "})();",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_name_declared_twice_fails_and_names_both_files() {
    for source in [
        "function taken() {}",
        "export async function* taken() {}",
        "export class taken extends Error {}",
        "let taken;",
        "var taken = 2;",
        "const first = f(1, 2), taken = 2;",
        "const first = () => {},\n  taken = 2;",
        "const { taken } = thing;",
        "const { key: taken = 1 } = thing;",
        "const { [key]: { inner: [, taken] } } = thing;",
        "const { first, ...taken } = thing;",
        "const [first = a ? b : c, ...taken] = thing;",
        "function first() {}\nfunction taken() {}",
        "const quote = /['\"`{/]/;\nconst taken = 2;",
        "const half = a / 2, taken = b[0] / 2;",
        "const half = a++ / 2, taken = a.of / 2;",
        "if (a) /[(]/.test(b);\nconst taken = 2;",
        "const text = `${a ? `}` : '`'} \\${`;\nconst taken = 2;",
    ] {
        let error = join_with_taken(source).expect_err(source);
        assert!(["`taken`", "main.js", "other.js"].iter().all(|part| error.contains(part)), "{source}: {error}");
    }
}

#[test]
fn a_name_that_is_not_declared_at_the_top_level_is_no_duplicate() {
    for source in [
        "function outer(taken) {\nconst taken = 1;\n}",
        "for (const taken of list) run(taken);",
        "const { taken: other } = thing;",
        "const { other = taken, [taken]: third } = thing;",
        "const other = function taken() {};",
        "const other = async function taken() {};",
        "const other = class taken {};",
        "const other = [first, taken];",
        "const text = `;\nconst taken = 1;\nimport x from 'y';\nexport default 1;\n`;",
        "// const taken = 1;\n/*\nconst taken = 1;\n*/",
    ] {
        assert!(join_with_taken(source).expect(source).contains(source), "{source}");
    }
}

#[test]
fn types_in_comments_are_not_followed() {
    let source = "/** @import { A } from './types.d.ts' */\n/**\n@import * as b from './missing.js'\n*/\n\
        /** @type {import('./types.js').A} */\nlet a;";
    let script =
        join(&[("main.js", source), ("types.d.ts", "export type A = 1;\nexport declare const a: A;")]).unwrap();
    assert!(script.contains(source) && !script.contains("declare"), "{script}");
}

#[test]
fn module_syntax_that_one_scope_cannot_express_fails() {
    for source in [
        "import { taken as other } from './other.js';",
        "import other from './other.js';",
        "import other, { taken } from './other.js';",
        "import * as other from './other.js';",
        "import { other } from 'package';",
        "import { other } from './other.json' with { type: 'json' };",
        "export default 1;",
        "export * from './other.js';",
        "export { taken } from './other.js';",
        "const mine = 1;\nexport { mine as other };",
    ] {
        let error = join_with_taken(source).expect_err(source);
        assert!(error.contains("can't be joined") && error.contains("main.js"), "{source}: {error}");
    }
}

#[test]
fn a_missing_or_broken_module_fails_and_says_where() {
    let error = join(&[("main.js", "import { a } from './missing.js';")]).unwrap_err();
    assert!(error.contains("missing.js") && error.contains("main.js"), "{error}");
    for broken in ["run(];", "const text = 'open;", "/* open", "function open() {"] {
        let error = join(&[("main.js", &format!("run();\n{broken}"))]).expect_err(broken);
        assert!(error.contains("main.js") && error.contains("line 2"), "{broken}: {error}");
    }
}

#[test]
fn the_tracker_keeps_the_names_that_the_core_looks_for_in_stacks() {
    let entry = Path::new(env!("CARGO_MANIFEST_DIR")).join("../extension/tracker/main.js");
    let script = bundler::bundle(&entry, "").unwrap();
    assert!(script.contains("const tabwardenTimer =") && script.contains("const tabwardenBackgroundTimer ="));
}
