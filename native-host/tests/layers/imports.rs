//! Reads which of a crate's files imports which. A re-exported name counts for the file that defines it.
//! A method call names no path, and so is not seen.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, ItemMod, ItemUse, UseTree};

/// Each file, by its module's path, with the files that it imports.
pub type Imports = BTreeMap<String, BTreeSet<String>>;

type Segments = Vec<String>;

/// How many `use` items a name is followed through.
const MAX_HOPS: usize = 8;

#[derive(Default)]
struct Reader {
    /// The module being read, its file, and the folder of its submodules.
    module: Segments,
    file: String,
    dir: PathBuf,
    /// Each module, inline ones too, with its file.
    files: BTreeMap<Segments, String>,
    /// Modules under `cfg(test)`, which a macro may still name.
    test_modules: BTreeSet<Segments>,
    /// What `use` has given a name in a module.
    aliases: BTreeMap<(Segments, String), Segments>,
    /// Each path, with the module that it is written in.
    paths: Vec<(Segments, Segments)>,
}

pub fn read(root_file: &Path) -> Imports {
    let mut reader = Reader { file: "crate".into(), dir: root_file.with_file_name(""), ..Reader::default() };
    reader.read_file(root_file);
    let mut imports: Imports = reader.files.values().map(|file| (file.clone(), BTreeSet::new())).collect();
    for (module, path) in &reader.paths {
        let file = &reader.files[module];
        if let Some(imported) = reader.resolve(module, path, MAX_HOPS)
            && imported != file
        {
            imports.entry(file.clone()).or_default().insert(imported.clone());
        }
    }
    imports
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes
        .iter()
        .any(|it| it.path().is_ident("cfg") && it.parse_args::<syn::Ident>().is_ok_and(|word| word == "test"))
}

impl Reader {
    fn read_file(&mut self, path: &Path) {
        let source = fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let syntax = syn::parse_file(&source).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        self.files.insert(self.module.clone(), self.file.clone());
        self.visit_file(&syntax);
    }

    /// The file that a path leads to, or `None` if that is in another crate or only for tests.
    fn resolve(&self, from: &[String], path: &[String], hops_left: usize) -> Option<&String> {
        let mut module = from.to_vec();
        for (index, segment) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(segment)].concat();
            match segment.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                _ if self.test_modules.contains(&child) => return None,
                _ if self.files.contains_key(&child) => module = child,
                _ => {
                    if hops_left > 0
                        && let Some(alias) = self.aliases.get(&(module.clone(), segment.clone()))
                        && let Some(file) = self.resolve(&module, &[alias, &path[index + 1..]].concat(), hops_left - 1)
                    {
                        return Some(file);
                    }
                    if index == 0 {
                        return None;
                    }
                    break;
                }
            }
        }
        self.files.get(&module)
    }

    fn note_use(&mut self, mut path: Segments, tree: &UseTree) {
        let (original, name) = match tree {
            UseTree::Path(head) => {
                path.push(head.ident.to_string());
                return self.note_use(path, &head.tree);
            }
            UseTree::Group(group) => return group.items.iter().for_each(|tree| self.note_use(path.clone(), tree)),
            UseTree::Glob(_) => return self.paths.push((self.module.clone(), path)),
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        if original != "self" {
            path.push(original.to_string());
        }
        if let Some(name) = name.or(path.last().cloned()) {
            self.aliases.insert((self.module.clone(), name), path.clone());
        }
        self.paths.push((self.module.clone(), path));
    }

    /// A lone word is a variable or an item of this module, or else its `use` has been counted.
    fn note_inline_path(&mut self, path: Segments) {
        if path.len() > 1 {
            self.paths.push((self.module.clone(), path));
        }
    }

    /// A macro's input has no syntax tree, so its paths are taken to be the words that `::` joins.
    fn note_tokens(&mut self, tokens: TokenStream) {
        let mut path = Segments::new();
        let mut colons = 0;
        for token in tokens {
            if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':') {
                colons += 1;
                continue;
            }
            if colons != 2 || !matches!(token, TokenTree::Ident(_)) {
                self.note_inline_path(std::mem::take(&mut path));
            }
            colons = 0;
            match token {
                TokenTree::Ident(word) => path.push(word.to_string()),
                TokenTree::Group(group) => self.note_tokens(group.stream()),
                _ => {}
            }
        }
        self.note_inline_path(path);
    }
}

impl Visit<'_> for Reader {
    fn visit_item_mod(&mut self, item: &ItemMod) {
        let name = item.ident.to_string();
        if is_for_tests(&item.attrs) {
            self.test_modules.insert([self.module.clone(), vec![name]].concat());
            return;
        }
        let outer_file = self.file.clone();
        self.dir.push(&name);
        self.module.push(name);
        if item.content.is_some() {
            self.files.insert(self.module.clone(), self.file.clone());
            visit::visit_item_mod(self, item);
        } else {
            self.file = self.module.join("::");
            let flat = self.dir.with_extension("rs");
            self.read_file(&if flat.exists() { flat } else { self.dir.join("mod.rs") });
        }
        self.module.pop();
        self.dir.pop();
        self.file = outer_file;
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.note_use(Segments::new(), &item.tree);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.note_inline_path(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.note_tokens(call.tokens.clone());
    }

    /// `pub(in path)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}
