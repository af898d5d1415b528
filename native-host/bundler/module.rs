//! Reads the top level of one ES module: what it imports, what it declares, and its code without the module syntax.

use anyhow::{Result, bail, ensure};

use super::tokens::{Token, tokenize};

#[derive(Default)]
pub struct Module {
    /// Paths, relative to the module's folder.
    pub imports: Vec<String>,
    pub names: Vec<String>,
    pub code: String,
}

impl Module {
    pub fn parse(source: &str) -> Result<Self> {
        let tokens = tokenize(source)?;
        let mut module = Self::default();
        let mut copied = 0;
        for (index, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..index], &tokens[index + 1..]);
            if !starts_statement(before) {
                continue;
            }
            let dropped_until = match token.text {
                "import" => module.read_import(after)?,
                "export" => read_export(after)?,
                _ => {
                    module.read_declaration(token.text, after);
                    continue;
                }
            };
            module.code.push_str(&source[copied..token.span.start]);
            copied = dropped_until;
        }
        module.code.push_str(&source[copied..]);
        Ok(module)
    }

    /// Gives the end of the statement.
    fn read_import(&mut self, tokens: &[Token]) -> Result<usize> {
        let (path, end) = match tokens {
            [path, end, ..] if end.text == ";" => (path, end),
            [names, from, path, end, ..] if is_braces(names) && from.text == "from" && end.text == ";" => {
                ensure_no_renames(names)?;
                (path, end)
            }
            _ => bail!("`import {}` can't be joined: write `import {{ name }} from './file.js';`", statement(tokens)),
        };
        let path = path.text.trim_matches(['\'', '"']);
        ensure!(path.starts_with("./") || path.starts_with("../"), "`{path}` can't be joined: import a relative path");
        self.imports.push(path.to_owned());
        Ok(end.span.end)
    }

    fn read_declaration(&mut self, keyword: &str, tokens: &[Token]) {
        match keyword {
            "function" | "class" => self.read_pattern(tokens.iter().find(|token| token.text != "*")),
            "const" | "let" | "var" => {
                for declarator in until_semicolon(tokens).split(|token| token.text == ",") {
                    self.read_pattern(declarator.first());
                }
            }
            _ => {}
        }
    }

    /// Notes a name, or the names in a destructuring pattern.
    fn read_pattern(&mut self, pattern: Option<&Token>) {
        let Some(pattern) = pattern else { return };
        if pattern.is_word() {
            self.names.push(pattern.text.to_owned());
        }
        for entry in pattern.inside.split(|token| token.text == ",") {
            match entry {
                [_key, colon, target, ..] if colon.text == ":" => self.read_pattern(Some(target)),
                [dots, target] if dots.text == "..." => self.read_pattern(Some(target)),
                _ => self.read_pattern(entry.first()),
            }
        }
    }
}

/// Gives the end of what a script must do without.
fn read_export(tokens: &[Token]) -> Result<usize> {
    match tokens {
        [first, ..] if matches!(first.text, "async" | "function" | "class" | "const" | "let" | "var") => {
            Ok(first.span.start)
        }
        [names, end, ..] if is_braces(names) && end.text == ";" => {
            ensure_no_renames(names)?;
            Ok(end.span.end)
        }
        _ => bail!("`export {}` can't be joined: export a declaration", statement(tokens)),
    }
}

/// The formatter ends every statement with a semicolon or a block.
fn starts_statement(before: &[Token]) -> bool {
    match before {
        [] => true,
        [earlier @ .., last] if matches!(last.text, "export" | "async") => starts_statement(earlier),
        [.., last] => last.text == ";" || is_braces(last),
    }
}

fn ensure_no_renames(names: &Token) -> Result<()> {
    let renames = names.inside.split(|token| token.text == ",").any(|entry| entry.len() > 1);
    ensure!(!renames, "`{}` can't be joined: a name must stay as it was declared", names.text);
    Ok(())
}

fn is_braces(token: &Token) -> bool {
    token.text.starts_with('{')
}

fn until_semicolon<'a, 'b>(tokens: &'a [Token<'b>]) -> &'a [Token<'b>] {
    tokens.split(|token| token.text == ";").next().unwrap_or_default()
}

/// The start of a statement, for a message.
fn statement(tokens: &[Token]) -> String {
    let texts: Vec<_> = until_semicolon(tokens).iter().take(8).map(|token| token.text).collect();
    texts.join(" ")
}
