//! Joins ES modules into one script, for code that runs in pages, where Chrome takes no modules.
//!
//! The modules share one scope, each after those that it imports. So their top-level names must differ, and they
//! must import by name.

mod module;
mod tokens;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use module::Module;

/// The script leaves no name in the global scope. `prelude` runs before any module, and may `return`.
pub fn bundle(entry: &Path, prelude: &str) -> Result<String> {
    let mut bundle = Bundle::default();
    bundle.append(entry)?;
    Ok(format!("(() => {{\n'use strict';\n{prelude}\n{}}})();\n", bundle.code))
}

#[derive(Default)]
struct Bundle {
    files: BTreeSet<PathBuf>,
    /// The file that declares each top-level name.
    declared: BTreeMap<String, PathBuf>,
    code: String,
}

impl Bundle {
    fn append(&mut self, path: &Path) -> Result<()> {
        let path = path.canonicalize().with_context(|| format!("there is no module {}", path.display()))?;
        if !self.files.insert(path.clone()) {
            return Ok(());
        }
        let module = Module::parse(&fs::read_to_string(&path)?).with_context(|| format!("in {}", path.display()))?;
        for import in &module.imports {
            // Part by part, since a canonical path on Windows takes no forward slashes.
            let mut imported = path.with_file_name("");
            imported.extend(import.split('/'));
            self.append(&imported).with_context(|| format!("imported by {}", path.display()))?;
        }
        for name in module.names {
            if let Some(other) = self.declared.insert(name.clone(), path.clone()) {
                bail!("`{name}` is declared in both {} and {}: rename one", other.display(), path.display());
            }
        }
        self.code.push_str(&module.code);
        self.code.push('\n');
        Ok(())
    }
}
