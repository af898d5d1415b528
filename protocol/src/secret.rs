//! A password or a seed of one-time codes that agents may have filled in, and may never see.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::address::Address;
use crate::caller::Caller;
use crate::site::Site;
use crate::{names, shorten};

pub const MAX_VALUE_BYTES: usize = 1024;
const MAX_ORIGINS: usize = 20;
const MAX_AGENTS: usize = 50;
const MAX_USER_CHARS: usize = 200;

/// All of a secret but its value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Secret {
    pub name: String,
    pub kind: SecretKind,
    pub user: Option<String>,
    /// Each is a scheme, a host and a port.
    pub origins: Vec<String>,
    /// Those that may use it. Without any, all may.
    pub agents: Vec<String>,
    /// Each use waits for the owner, unless a pass names it.
    pub asks: bool,
    pub store: SecretStore,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum SecretKind {
    #[default]
    Password,
    Totp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum SecretStore {
    #[default]
    Keychain,
    File,
    OnePassword,
    Bitwarden,
    Pass,
}

impl SecretStore {
    /// Whether the value is another program's, so that Tabwarden keeps only a reference to it.
    pub fn is_password_manager(self) -> bool {
        !matches!(self, Self::Keychain | Self::File)
    }
}

/// It prints as nothing, so no log can have it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SecretValue(pub String);

impl fmt::Debug for SecretValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("SecretValue(..)")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "to", rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum SecretChange {
    /// For a password manager, `value` is the reference.
    Add {
        secret: Secret,
        value: SecretValue,
    },
    /// Its kind and its store stay as they are.
    Edit {
        secret: Secret,
    },
    Remove {
        name: String,
    },
}

impl Secret {
    /// As it is stored, from what a person has typed.
    pub fn normalize(self) -> Result<Self, String> {
        let name = self.name.trim().to_owned();
        names::check("secret", &name)?;
        let user = self.user.as_deref().map(str::trim).filter(|user| !user.is_empty()).map(str::to_owned);
        if user.as_ref().is_some_and(|user| user.chars().count() > MAX_USER_CHARS || user.contains(char::is_control)) {
            return Err(format!("a user name is one line of up to {MAX_USER_CHARS} characters"));
        }
        let origins = names::listed(&self.origins).into_iter().map(origin_of).collect::<Result<Vec<_>, _>>()?;
        if !(1..=MAX_ORIGINS).contains(&origins.len()) {
            return Err(format!("a secret needs 1 to {MAX_ORIGINS} origins, such as https://example.com"));
        }
        let agents: Vec<_> = names::listed(&self.agents).into_iter().map(str::to_owned).collect();
        agents.iter().try_for_each(|agent| names::check("agent", agent))?;
        if agents.len() > MAX_AGENTS {
            return Err(format!("a secret can name up to {MAX_AGENTS} agents"));
        }
        Ok(Self { name, user, origins, agents, ..self })
    }

    pub fn is_for_agent(&self, caller: &Caller) -> bool {
        self.agents.is_empty() || self.agents.iter().any(|name| *name == caller.agent || *name == caller.client)
    }

    pub fn is_for_origin(&self, origin: &str) -> bool {
        self.origins.iter().any(|own| own == origin)
    }
}

fn origin_of(text: &str) -> Result<String, String> {
    let Address(mut url) = text.parse()?;
    let is_loopback = Site::of(&url).is_some_and(|site| site.port.is_some());
    // Where `open` would guess http, only https can be meant.
    if !is_loopback && url.scheme() == "http" && !text.contains("://") {
        Address(url) = format!("https://{text}").parse()?;
    }
    let refuse = |why| Err(format!("{:?} can't have a secret: {why}", shorten(text, 80)));
    match url.scheme() {
        _ if url.host_str().is_some_and(|host| host.contains('*')) => refuse("give each origin whole, without `*`"),
        "https" => Ok(url.origin().ascii_serialization()),
        "http" if is_loopback => Ok(url.origin().ascii_serialization()),
        _ => refuse("an origin must use https, or be on this machine"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn origins(typed: &str) -> Result<Vec<String>, String> {
        Ok(Secret { name: "shop".into(), origins: vec![typed.into()], ..Secret::default() }.normalize()?.origins)
    }

    #[test]
    fn an_origin_is_read_as_people_paste_it() {
        assert_eq!(
            origins("Shop.example, https://www.shop.example:443/login?a=1\nlocalhost:3000 bücher.example:8443")
                .unwrap(),
            [
                "https://shop.example",
                "https://www.shop.example",
                "http://localhost:3000",
                "https://xn--bcher-kva.example:8443"
            ]
        );
    }

    #[test]
    fn an_origin_that_others_could_answer_for_is_refused() {
        for typed in ["", "http://shop.example", "http://192.168.1.1", "*.shop.example", "file:///a", "data:,a"] {
            assert!(origins(typed).is_err(), "{typed}");
        }
    }
}
