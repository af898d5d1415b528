//! Masks what looks like a credential in a request's headers and bodies: by the name of its field, or by its shape.

use std::ops::Range;

pub const MASK: &str = "***";

/// A name with one of these in it, however its words are joined.
const SECRET_PARTS: &[&str] = &[
    "accesskey",
    "apikey",
    "authcode",
    "authorization",
    "cardnumber",
    "clientassertion",
    "codeverifier",
    "cookie",
    "credential",
    "csrf",
    "passcode",
    "passphrase",
    "passw",
    "privatekey",
    "samlresponse",
    "secret",
    "sessid",
    "sessionid",
    "sessionkey",
    "signature",
    "token",
    "xsrf",
];
/// These are parts of harmless words too, such as `author` and `passenger`.
const SECRET_WORDS: &[&str] =
    &["auth", "bearer", "cvc", "cvv", "jwt", "otp", "pass", "pin", "pwd", "session", "sid", "sig", "totp"];
/// Mostly an error's code or a row's key, so only a value that looks random is masked.
const DOUBTFUL_WORDS: &[&str] = &["code", "key", "nonce"];
/// A name that ends so tells about a credential, and holds none.
const HARMLESS_ENDINGS: &[&str] = &["at", "count", "expires", "in", "length", "method", "policy", "type", "url"];
/// What comes before `tokens` in a language model's counts.
const COUNTED_TOKENS: &[&str] = &["cached", "completion", "input", "max", "output", "prompt", "reasoning", "total"];
const SHORTEST_RANDOM: usize = 16;
/// How far from its name a value is looked for.
const REACH_BYTES: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Secrecy {
    None,
    IfRandom,
    Always,
}

impl Secrecy {
    pub fn of_name(name: &str) -> Self {
        let words = words_of(name);
        let joined = words.concat();
        let last = words.last().map_or("", String::as_str);
        if HARMLESS_ENDINGS.contains(&last) {
            Self::None
        } else if joined.strip_suffix("tokens").is_some_and(|kind| COUNTED_TOKENS.contains(&kind)) {
            Self::IfRandom
        } else if SECRET_PARTS.iter().any(|part| joined.contains(part))
            || words.iter().any(|word| SECRET_WORDS.contains(&word.as_str()))
        {
            Self::Always
        } else if DOUBTFUL_WORDS.contains(&last) {
            Self::IfRandom
        } else {
            Self::None
        }
    }

    pub fn hides(self, value: &str) -> bool {
        match self {
            Self::None => false,
            Self::IfRandom => looks_random(value),
            Self::Always => !matches!(value, "" | "true" | "false" | "null"),
        }
    }
}

/// Of `user[apiKey]`: user, api and key.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut before = ' ';
    for c in name.replace("%5B", " ").replace("%5D", " ").chars() {
        if c.is_ascii_uppercase() && before.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
        before = c;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

fn looks_random(value: &str) -> bool {
    value.len() >= SHORTEST_RANDOM && !value.contains(' ') && value.matches(|c: char| c.is_ascii_digit()).count() > 1
}

/// A cookie keeps its name and attributes, and an authorization its scheme, which are what explains a failed login.
pub fn mask_header(name: &str, value: &str) -> String {
    let hide_value = |pair: &str| pair.split_once('=').map_or(MASK.into(), |(name, _)| format!("{name}={MASK}"));
    match name.to_lowercase().as_str() {
        "cookie" => value.split(';').map(hide_value).collect::<Vec<_>>().join(";"),
        "set-cookie" => value.split_once(';').map_or(hide_value(value), |(pair, rest)| hide_value(pair) + ";" + rest),
        "authorization" | "proxy-authorization" => match value.split_once(' ') {
            Some((scheme, _)) if scheme.chars().all(char::is_alphabetic) => format!("{scheme} {MASK}"),
            _ => MASK.into(),
        },
        _ if Secrecy::of_name(name).hides(value) => MASK.into(),
        _ => mask_text(value),
    }
}

/// For text of any kind: a form, an address, HTML, XML, or JSON that is cut or wrapped.
pub fn mask_text(text: &str) -> String {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "_-.[]%".contains(c);
    let (mut masked, mut copied, mut at) = (String::with_capacity(text.len()), 0, 0);
    while let Some(start) = text[at..].find(is_in_word).map(|offset| at + offset) {
        at = text[start..].find(|c| !is_in_word(c)).map_or(text.len(), |length| start + length);
        if let Some(secret) = secret_at(text, start..at).filter(|secret| secret.start >= copied) {
            masked.push_str(&text[copied..secret.start]);
            masked.push_str(MASK);
            (copied, at) = (secret.end, at.max(secret.end));
        }
    }
    masked + &text[copied..]
}

/// It is judged by its start, or a long run of doubtful names would each be read to the run's end.
fn secret_at(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let near = &text[..text.floor_char_boundary(word.end + REACH_BYTES)];
    let secret = secret_near(near, word.clone())?;
    if secret.end < near.len() { Some(secret) } else { secret_near(text, word).or(Some(secret)) }
}

/// The word itself if it is a token, or else the value that it names.
fn secret_near(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let (name, after) = (&text[word.clone()], &text[word.end..]);
    if let Some(start) = name.find("eyJ").filter(|start| name[*start..].matches('.').count() >= 2) {
        return Some(word.start + start..word.end);
    }
    if matches!(name, "Bearer" | "Basic") && after.starts_with(' ') {
        let token = until(text, word.end + 1, |c| !c.is_ascii_alphanumeric() && !"-._~+/=".contains(c));
        return Some(token)
            .filter(|token| token.len() >= SHORTEST_RANDOM || text[token.clone()].contains(char::is_numeric));
    }
    if !after.starts_with(['"', '\'', '\\', '=', ':', '>']) && !after.starts_with(" =") {
        return None;
    }
    let secrecy = Secrecy::of_name(name);
    if secrecy == Secrecy::None {
        return None;
    }
    value_named_by(text, word).filter(|value| secrecy.hides(&text[value.clone()]))
}

fn value_named_by(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let start_of = |rest: &str| text.len() - rest.len();
    let (before, after) = (&text[..name.start], &text[name.end..]);
    let unquoted = after.trim_start_matches(['\\', '"', '\'']);
    if let Some(part) = unquoted.strip_prefix("\r\n\r\n") {
        return Some(until(text, start_of(part), |c| c == '\r'));
    }
    if before.ends_with('<') {
        return Some(until(text, start_of(after.strip_prefix('>')?), |c| c == '<'));
    }
    if before.trim_end_matches(['"', '\'']).ends_with("name=") && after.starts_with(['"', '\'']) {
        return value_in_tag(text, name);
    }
    let value = unquoted.trim_start_matches(' ').strip_prefix([':', '='])?;
    let is_unspaced = !value.starts_with(' ') && !unquoted.starts_with(' ');
    let value = value.trim_start_matches(' ');
    if value.starts_with(['"', '\'', '\\']) {
        return quoted_at(text, start_of(value));
    }
    // With spaces and without quotes, it is more likely prose or code.
    let is_bare_value = (is_unspaced || after.starts_with('"')) && !value.starts_with(['{', '[', '=', '/']);
    let bare = until(text, start_of(value), |c| c.is_whitespace() || "&,;}<\"'".contains(c));
    Some(bare).filter(|bare| is_bare_value || looks_random(&text[bare.clone()]))
}

/// The `value` or `content` of the HTML tag that has this name.
fn value_in_tag(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let reach = text.floor_char_boundary(name.start.saturating_sub(REACH_BYTES));
    let start = reach + text[reach..name.start].rfind('<')?;
    let end = until(text, name.end, |c| c == '>').end;
    let after_attribute = |attribute: &&str| Some(start + text[start..end].find(attribute)? + attribute.len());
    quoted_at(text, [" value=", " content="].iter().find_map(after_attribute)?)
}

/// What lies within the quotes that open at `start`. In JSON within a string, each has a backslash before it.
fn quoted_at(text: &str, start: usize) -> Option<Range<usize>> {
    let quote = ["\"", "'", "\\\""].into_iter().find(|quote| text[start..].starts_with(quote))?;
    let start = start + quote.len();
    let mut closings = text[start..].match_indices(quote).map(|(offset, _)| start + offset);
    Some(start..closings.find(|at| !text[start..*at].ends_with('\\')).unwrap_or(text.len()))
}

fn until(text: &str, start: usize, ends: impl Fn(char) -> bool) -> Range<usize> {
    start..text[start..].find(ends).map_or(text.len(), |length| start + length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names() {
        for name in ["password2", "user[passwd]", "accessToken", "X-Api-Key", "PHPSESSID", "csrfmiddlewaretoken", "pin"]
        {
            assert_eq!(Secrecy::of_name(name), Secrecy::Always, "{name}");
        }
        for name in ["author", "passenger", "token_type", "keyword", "shipping", "inside", "passwordPolicy"] {
            assert_eq!(Secrecy::of_name(name), Secrecy::None, "{name}");
        }
    }

    #[test]
    fn credentials_are_masked_in_every_kind_of_text() {
        for (text, expected) in [
            ("user=ann&user%5Bpassword%5D=a+b&next=/", "user=ann&user%5Bpassword%5D=***&next=/"),
            ("/back?code=4f9a8c7d6e5b4a3c2d1e&x=1", "/back?code=***&x=1"),
            (r#"42["in",{"token": "a\"b","pin":1234}]"#, r#"42["in",{"token": "***","pin":***}]"#),
            (r#"{"body":"{\"secret\":\"abc\"}"}"#, r#"{"body":"{\"secret\":\"***\"}"}"#),
            (r#"{"token":"cut sho"#, r#"{"token":"***"#),
            (r#"<input value="abc" name="_csrf"><p>"#, r#"<input value="***" name="_csrf"><p>"#),
            ("<meta name='csrf-token' content='abc'>", "<meta name='csrf-token' content='***'>"),
            ("<password>abc</password>", "<password>***</password>"),
            ("; name=\"password\"\r\n\r\nabc d\r\n--x", "; name=\"password\"\r\n\r\n***\r\n--x"),
            ("sent Bearer abc123, and eyJhbGc.eyJzdWI.c2ln", "sent Bearer ***, and ***"),
            (r#"{"max_tokens":52,"backup_tokens":1234}"#, r#"{"max_tokens":52,"backup_tokens":***}"#),
            ("const apiKey = 'abc';", "const apiKey = '***';"),
        ] {
            assert_eq!(mask_text(text), expected);
        }
    }

    #[test]
    fn a_long_value_is_masked_whole_and_a_long_run_of_names_is_got_through() {
        assert_eq!(mask_text(&format!("token={}&a=1", "x".repeat(5000))), "token=***&a=1");
        let run = "code=".repeat(30_000);
        assert_eq!(mask_text(&run), run);
    }

    #[test]
    fn other_text_is_left_alone() {
        for text in
            ["code=invalid_email&author=Ann", "Wrong password: try again", "Basic plan", "token = next()", "é token"]
        {
            assert_eq!(mask_text(text), text);
        }
    }

    #[test]
    fn headers_keep_what_explains_a_failed_login() {
        for (name, value, expected) in [
            ("Cookie", "a=1; b=2", "a=***; b=***"),
            ("set-cookie", "a=1; Path=/; HttpOnly", "a=***; Path=/; HttpOnly"),
            ("Authorization", "Bearer abc", "Bearer ***"),
            ("authorization", "abc123", "***"),
            ("X-CSRF-Token", "abc", "***"),
            ("Location", "/in?token=abc", "/in?token=***"),
            ("Content-Type", "text/html; charset=utf-8", "text/html; charset=utf-8"),
        ] {
            assert_eq!(mask_header(name, value), expected);
        }
    }
}
