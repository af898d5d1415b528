//! The unit of grants and denials. Every spelling of a host gives the same site.

use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};
use url::{Host, Url};

use crate::shorten;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, SerializeDisplay, DeserializeFromStr)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "string"))]
pub struct Site {
    pub host: String,
    /// On loopback each port is another program.
    pub port: Option<u16>,
}

impl Site {
    pub fn of(url: &Url) -> Option<Self> {
        if url.scheme() == "blob" {
            return Self::of(&Url::parse(url.path()).ok().filter(|inner| inner.scheme() != "blob")?);
        }
        let (host, loopback) = match url.host()? {
            Host::Domain(name) => {
                let mut name = name.trim_end_matches('.');
                while let Some(rest) = name.strip_prefix("www.").filter(|rest| rest.contains('.')) {
                    name = rest;
                }
                (name.to_lowercase(), name == "localhost" || name.ends_with(".localhost"))
            }
            Host::Ipv4(ip) => (ip.to_string(), ip.is_loopback() || ip.is_unspecified()),
            Host::Ipv6(ip) => match ip.to_ipv4_mapped() {
                Some(ip) => (ip.to_string(), ip.is_loopback()),
                None => (format!("[{ip}]"), ip.is_loopback() || ip.is_unspecified()),
            },
        };
        Some(Self { host, port: url.port_or_known_default().filter(|_| loopback) })
    }

    /// Whether a rule for this site applies to `other`: subdomains, never parents.
    pub fn covers(&self, other: &Self) -> bool {
        self.port.is_none_or(|port| other.port == Some(port)) && other.is_under(&self.host)
    }

    fn is_under(&self, host: &str) -> bool {
        self.host.strip_suffix(host).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }
}

impl FromStr for Site {
    type Err = String;

    /// Reads a rule: a host, or a pasted address. Without a port, it is for every port.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let rest = text.split_once("://").map_or(text, |(_, rest)| rest);
        let authority = rest.trim_start_matches(['*', '.']).split(['/', '?', '#']).next().unwrap_or_default();
        let has_port = authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        let site = Url::parse(&format!("http://{authority}")).ok().as_ref().and_then(Self::of);
        let is_host =
            |host: &str| !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-_[:]".contains(c));
        (site.filter(|site| is_host(&site.host)))
            .map(|site| Self { port: site.port.filter(|_| has_port), ..site })
            .ok_or_else(|| format!("{:?} is not a host, such as example.com", shorten(text, 80)))
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(rule: &str, url: &str) -> bool {
        rule.parse::<Site>().unwrap().covers(&Site::of(&url.parse().unwrap()).unwrap())
    }

    #[test]
    fn spellings_do_not_get_around_a_rule() {
        for url in ["https://BANK.test./", "http://good.test@bank.test:8/", "blob:https://www.bank.test/1"] {
            assert!(covers("https://www.Bank.test/login", url), "{url}");
        }
        assert!(covers("bücher.test", "https://xn--bcher-kva.test/"));
        for url in ["http://2130706433/", "http://0x7f.1:81/", "http://[::ffff:127.0.0.1]/"] {
            assert!(covers("127.0.0.1", url), "{url}");
        }
    }

    #[test]
    fn a_rule_covers_subdomains_only() {
        assert!(covers("*.shop.test", "https://a.shop.test/"));
        assert!(!covers("a.shop.test", "https://shop.test/"));
        assert!(!covers("shop.test", "https://myshop.test/"));
        assert!(!covers("www.test", "https://other.test/"));
    }

    #[test]
    fn a_loopback_rule_is_for_one_port() {
        assert!(covers("localhost:3000", "http://localhost:3000/"));
        assert!(!covers("localhost:3000", "http://localhost:3001/"));
    }
}
