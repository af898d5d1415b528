//! The types that cross a process boundary in Tabwarden. No I/O, and nothing of Chrome.

pub mod action;
pub mod address;
pub mod audit;
pub mod catalog;
pub mod deny_list;
pub mod fleet;
pub mod keys;
pub mod names;
pub mod reply;
pub mod settings;
pub mod site;
pub mod target;
pub mod wire;

pub use action::Action;
pub use reply::{Code, Failure, Reply};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The largest message that any part accepts.
pub const MAX_MESSAGE_BYTES: usize = 32 << 20;

/// How long a call may take, unless a CLI caller gives a longer `timeout`.
pub const CALL_BUDGET_MS: u64 = 49_000;

/// Whether the dotted version `this` is later than `that`.
pub fn is_newer(this: &str, that: &str) -> bool {
    let numbers = |version: &str| version.split('.').map(|part| part.parse().unwrap_or(0)).collect::<Vec<u64>>();
    numbers(this) > numbers(that)
}

/// The first `max_chars` characters of `text`, with an ellipsis if there were more.
pub fn shorten(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `1 tab`, `2 tabs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Makes a type with `FromStr` and `Display` travel as a string, so a bad one is refused as it is read.
macro_rules! travels_as_string {
    ($name:ident) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }
    };
}
pub(crate) use travels_as_string;
