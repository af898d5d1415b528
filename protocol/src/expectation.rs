//! What should follow a step, and the patterns by which addresses are compared.

use serde::{Deserialize, Serialize};
use url::{Position, Url};

/// A line's `--expect-url` and `--expect-text`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Expectation {
    /// A pattern for [`address_fits`].
    pub url: Option<String>,
    pub text: Option<String>,
}

impl Expectation {
    pub fn is_empty(&self) -> bool {
        self.url.is_none() && self.text.is_none()
    }
}

/// Whether the address has the pattern's whole path, in which `*` is any text. The pattern may begin with a host, and
/// may go on with a part of the query, and with a whole fragment.
pub fn address_fits(address: &str, pattern: &str) -> bool {
    let Ok(url) = Url::parse(address) else { return false };
    let pattern =
        pattern.split_once("://").filter(|(scheme, _)| !scheme.contains('/')).map_or(pattern, |(_, rest)| rest);
    let (pattern, fragment) = pattern.split_once('#').map_or((pattern, None), |(head, tail)| (head, Some(tail)));
    let (pattern, query) = pattern.split_once('?').unwrap_or((pattern, ""));
    let (host, path) = pattern.split_at(pattern.find('/').unwrap_or(pattern.len()));
    let own_hosts = [&url[Position::BeforeHost..Position::AfterPort], url.host_str().unwrap_or_default()];
    let route = url.fragment().unwrap_or_default().split('?').next().unwrap_or_default();
    (host.is_empty() || own_hosts.iter().any(|own| fits_whole(own, host)))
        && (path.is_empty() || fits_whole(url.path().trim_end_matches('/'), path.trim_end_matches('/')))
        && fits_whole(url.query().unwrap_or_default(), &format!("*{query}*"))
        && fragment.is_none_or(|fragment| fits_whole(route, fragment))
}

fn fits_whole(text: &str, pattern: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(mut rest) = text.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    for piece in pieces {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    rest.ends_with(last)
}

/// The path with `*` for each part that `varies`.
pub fn path_pattern(path: &str, varies: impl Fn(&str) -> bool) -> String {
    path.split('/').map(|part| if varies(part) { "*" } else { part }).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_for_the_whole_path() {
        let address = "https://shop.test:8443/orders/12/?sort=date&page=2#/lines/3?x=1";
        for pattern in ["/orders/*", "/orders/12", "shop.test", "https://shop.test:8443/*", "/*?page=", "#/lines/*"] {
            assert!(address_fits(address, pattern), "{pattern}");
        }
        for pattern in ["/orders", "/12", "/", "hop.test", "/orders/*?q=", "/orders/*#/lines", "/*/edit"] {
            assert!(!address_fits(address, pattern), "{pattern}");
        }
    }
}
