//! Builds the core for wasm32, joins it with `manifest.json` and `extension/`, and embeds the result in the binary.

mod bundler;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};
use serde_json::json;

const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// A second reader in a document would forget the first one's refs.
const READER_PRELUDE: &str = "if (globalThis.tabwarden?.answer) return;";

fn main() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for input in ["extension", "manifest.json", "wasm-core/src", "wasm-core/Cargo.toml", "protocol/src", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }

    let generated = out.join("generated");
    fs::create_dir_all(&generated)?;
    bind(&build_core(&root, &out)?, &generated)?;
    fs::write(generated.join("page.js"), bundler::bundle(&root.join("extension/page/main.js"), READER_PRELUDE)?)?;
    fs::write(generated.join("tracker.js"), bundler::bundle(&root.join("extension/tracker/main.js"), "")?)?;
    fs::write(generated.join("settings.json"), describe_settings())?;

    let mut files = vec![("manifest.json".to_owned(), root.join("manifest.json"))];
    list(&root.join("extension"), "", &mut files)?;
    files.retain(|(name, _)| is_shipped(name));
    list(&generated, "generated/", &mut files)?;
    files.sort();
    let mut table = String::from("&[\n");
    for (name, path) in files {
        writeln!(table, "({name:?}, include_bytes!({path:?})),")?;
    }
    Ok(fs::write(out.join("extension_files.rs"), table + "]")?)
}

/// Bundled modules and types stay out of the extension.
fn is_shipped(name: &str) -> bool {
    let bundled = name.starts_with("page/") || name.starts_with("tracker/");
    !bundled && !name.ends_with(".d.ts") && name != "tsconfig.json"
}

fn build_core(root: &Path, out: &Path) -> Result<PathBuf> {
    // The outer build has its own directory locked. Beside its profiles, one build of the core serves them all.
    let profiles = out.ancestors().find(|dir| dir.join("CACHEDIR.TAG").exists());
    let target_dir = profiles.unwrap_or(out).join("wasm-core");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(root).args(["build", "--locked", "--package", "tabwarden-core", "--profile", "wasm"]);
    cargo.args(["--target", WASM_TARGET]).arg("--target-dir").arg(&target_dir);
    for native_only in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CARGO_BUILD_BUILD_DIR"] {
        cargo.env_remove(native_only);
    }
    ensure!(
        cargo.status()?.success(),
        "the core did not build. If the target is missing: rustup target add {WASM_TARGET}"
    );
    Ok(target_dir.join(WASM_TARGET).join("wasm/tabwarden_core.wasm"))
}

/// The bindings are wrapped in a function, so that the worker can make a new instance after a panic.
fn bind(wasm: &Path, generated: &Path) -> Result<()> {
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    let mut output = bindgen.input_path(wasm).no_modules(true)?.remove_name_section(true).generate_output()?;
    fs::write(
        generated.join("core.js"),
        format!("export function load() {{\n{}\nreturn wasm_bindgen;\n}}\n", output.js()),
    )?;
    Ok(fs::write(generated.join("core.wasm"), output.wasm_mut().emit_wasm())?)
}

/// What the options page needs to know of the settings.
fn describe_settings() -> String {
    let deny_list: Vec<_> =
        protocol::deny_list::categories().map(|(name, hosts)| (name, hosts.collect::<Vec<_>>())).collect();
    json!({"settings": protocol::settings::SETTINGS, "deny_list": deny_list}).to_string()
}

fn list(dir: &Path, prefix: &str, files: &mut Vec<(String, PathBuf)>) -> Result<()> {
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        match entry.file_type()?.is_dir() {
            true => list(&entry.path(), &format!("{name}/"), files)?,
            false => files.push((name, entry.path())),
        }
    }
    Ok(())
}
