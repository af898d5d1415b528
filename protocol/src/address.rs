//! An address as people type it.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde_with::{DeserializeFromStr, SerializeDisplay};
use url::{Host, Url};

use crate::shorten;

const MAX_ADDRESS_BYTES: usize = 32 * 1024;

#[derive(Clone, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "string"))]
pub struct Address(pub Url);

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().trim_start_matches('<').trim_end_matches('>');
        let refuse = |why: &dyn fmt::Display| format!("{:?} is not an address: {why}", shorten(text, 80));
        if text.len() > MAX_ADDRESS_BYTES {
            return Err(refuse(&"it is longer than 32 KiB"));
        }
        if has_scheme(text) {
            return Url::parse(text).map(Self).map_err(|error| refuse(&error));
        }
        let bare = text.strip_prefix("//").unwrap_or(text);
        if bare.starts_with(['/', '.', '~', '\\']) {
            return Err(refuse(&"give the host too, or a file:// address for a file"));
        }
        let plain = Url::parse(&format!("http://{bare}")).map_err(|error| refuse(&error))?;
        if is_local(&plain) {
            return Ok(Self(plain));
        }
        Url::parse(&format!("https://{bare}")).map(Self).map_err(|error| refuse(&error))
    }
}

/// `localhost:3000` looks like a scheme and a path, but is a host and a port.
fn has_scheme(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once(':') else { return false };
    let port = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let is_port = !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit()) && scheme != "javascript";
    scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-".contains(c))
        && !is_port
}

/// Addresses that seldom have a certificate.
fn is_local(url: &Url) -> bool {
    match url.host() {
        _ if url.port() == Some(443) => false,
        Some(Host::Domain(name)) => {
            url.port().is_some()
                || !name.contains('.')
                || [".localhost", ".local"].iter().any(|end| name.ends_with(end))
        }
        _ => true,
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_mean_what_people_mean() {
        for (typed, meant) in [
            ("example.com", "https://example.com/"),
            (" Example.com/a?b=http://c ", "https://example.com/a?b=http://c"),
            ("localhost:3000", "http://localhost:3000/"),
            ("127.0.0.1:8000/x", "http://127.0.0.1:8000/x"),
            ("[::1]:81", "http://[::1]:81/"),
            ("example.com:443", "https://example.com/"),
            ("about:blank", "about:blank"),
            ("javascript:1", "javascript:1"),
        ] {
            assert_eq!(typed.parse::<Address>().unwrap().to_string(), meant);
        }
    }

    #[test]
    fn broken_addresses_are_refused() {
        for typed in ["", "http://", "two words", "http://[::1", "example.com:99999", "/etc/hosts"] {
            assert!(typed.parse::<Address>().unwrap_err().contains("is not an address"), "{typed}");
        }
    }
}
