//! Writes the boundary's types for the extension's JavaScript, and fails if the checked-in file is stale.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;

use super::described::{Declared, TypeScript};
use super::events::Event;
use super::platform::Startup;
use super::{reader, tables, worker};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../extension/shared/core-types.d.ts");
const HOW: &str = "UPDATE_DOCS=1 cargo test -p tabwarden-core";

#[derive(Default)]
struct Output {
    tables: String,
    declarations: BTreeMap<String, String>,
}

impl Output {
    /// Returns the type's name.
    fn declare(&mut self, described: TypeScript) -> String {
        for (name, declaration) in described.declarations {
            let known = self.declarations.insert(name, declaration.clone());
            assert!(known.is_none_or(|known| known == declaration), "another type has the name of: {declaration}");
        }
        described.name
    }

    fn add_table(&mut self, name: &str, methods: Vec<Declared<TypeScript>>) {
        writeln!(self.tables, "export type {name} = {{").unwrap();
        for method in methods {
            let (params, result) = (self.declare(method.params), self.declare(method.output));
            writeln!(self.tables, "  {}: {{ params: {params}, result: {result} }},", method.name).unwrap();
        }
        writeln!(self.tables, "}};\n").unwrap();
    }
}

fn generate() -> String {
    let mut output = Output::default();
    let mut worker_methods = worker::declared();
    worker_methods.push(Declared {
        name: worker::SEND_COMMAND,
        needs_permit: false,
        params: TypeScript::of::<worker::SendCommand<serde_json::Value>>(),
        output: TypeScript::of::<super::method::Unused>(),
    });
    output.add_table("WorkerMethods", worker_methods);
    output.add_table("FrameMethods", reader::of_frame::declared());
    output.add_table("ElementMethods", reader::of_element::declared());
    output.add_table("SecretMethods", super::secrets::declared());
    output.add_table("TableMethods", tables::declared());
    output.declare(TypeScript::of::<reader::Answer<bool>>());
    output.declare(TypeScript::of::<Event>());
    output.declare(TypeScript::of::<Startup>());
    output.declare(TypeScript::of::<protocol::settings::Setting>());

    let declarations = output.declarations.into_values().collect::<Vec<_>>().join("\n\n");
    let text = format!("// Written from the Rust types by `{HOW}`.\n\n{}{declarations}", output.tables);
    text.lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

#[test]
fn the_extensions_types_are_fresh() {
    let fresh = generate();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(FILE, &fresh).unwrap();
    }
    assert!(fs::read_to_string(FILE).unwrap() == fresh, "core-types.d.ts is stale; run {HOW}");
}
