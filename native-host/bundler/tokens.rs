//! Splits JavaScript into just enough tokens to tell its top level from what is nested, quoted or a comment.

use std::ops::Range;

use anyhow::{Context, Result, ensure};

/// After these, a slash starts a regular expression. After any other word it divides.
const BEFORE_EXPRESSION: [&str; 12] =
    ["await", "case", "delete", "do", "else", "in", "instanceof", "of", "return", "typeof", "void", "yield"];

/// A word, a literal, a mark of punctuation, or a pair of brackets with all that is in it.
pub struct Token<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    /// What is between the brackets.
    pub inside: Vec<Token<'a>>,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_word_char)
    }
}

fn is_word_char(char: char) -> bool {
    char.is_alphanumeric() || char == '_' || char == '$'
}

pub fn tokenize(source: &str) -> Result<Vec<Token<'_>>> {
    let mut scanner = Scanner { source, at: 0 };
    let tokens = scanner.tokens_until(None);
    tokens.with_context(|| format!("can't be read at line {}", source[..scanner.at].lines().count()))
}

struct Scanner<'a> {
    source: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn take_char(&mut self) -> Option<char> {
        let char = self.rest().chars().next()?;
        self.at += char.len_utf8();
        Some(char)
    }

    fn take(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        if found {
            self.at += text.len();
        }
        found
    }

    fn skip_while(&mut self, skips: impl Fn(char) -> bool) {
        self.at = self.source.len() - self.rest().trim_start_matches(skips).len();
    }

    fn skip_spaces_and_comments(&mut self) -> Result<()> {
        loop {
            self.skip_while(char::is_whitespace);
            if self.take("//") {
                self.skip_while(|char| char != '\n');
            } else if self.take("/*") {
                self.at += self.rest().find("*/").context("a comment has no end")? + "*/".len();
            } else {
                return Ok(());
            }
        }
    }

    /// Skips the rest of a string, a template or a regular expression.
    fn skip_literal(&mut self, end: char) -> Result<()> {
        loop {
            match self.take_char().with_context(|| format!("a closing {end} is missing"))? {
                char if char == end => return Ok(()),
                '\\' => drop(self.take_char()),
                '\n' => ensure!(end == '`', "a closing {end} is missing"),
                '[' if end == '/' => self.skip_literal(']')?,
                '$' if end == '`' && self.take("{") => drop(self.tokens_until(Some('}'))?),
                _ => {}
            }
        }
    }

    fn tokens_until(&mut self, end: Option<char>) -> Result<Vec<Token<'a>>> {
        let mut tokens = Vec::new();
        loop {
            self.skip_spaces_and_comments()?;
            let start = self.at;
            let mut inside = Vec::new();
            match self.take_char() {
                found @ (None | Some(')' | ']' | '}')) => {
                    ensure!(found == end, "the brackets don't match");
                    return Ok(tokens);
                }
                Some('(') => inside = self.tokens_until(Some(')'))?,
                Some('[') => inside = self.tokens_until(Some(']'))?,
                Some('{') => inside = self.tokens_until(Some('}'))?,
                Some(quote @ ('\'' | '"' | '`')) => self.skip_literal(quote)?,
                Some('/') if expects_expression(&tokens) => self.skip_literal('/')?,
                Some('.') => drop(self.take("..")),
                Some(sign @ ('+' | '-')) => drop(self.take(&sign.to_string())),
                Some(char) if is_word_char(char) => self.skip_while(is_word_char),
                Some(_) => {}
            }
            tokens.push(Token { text: &self.source[start..self.at], span: start..self.at, inside });
        }
    }
}

fn expects_expression(before: &[Token]) -> bool {
    match before {
        [] => true,
        [.., dot, _] if dot.text == "." => false,
        [.., keyword, _] if matches!(keyword.text, "if" | "for" | "while") => true,
        [.., last] if last.is_word() => BEFORE_EXPRESSION.contains(&last.text),
        // What is longer than one mark ends a value, unless it is a block or a spread.
        [.., last] => last.text.len() == 1 || last.text.starts_with('{') || last.text == "...",
    }
}
