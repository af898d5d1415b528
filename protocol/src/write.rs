//! A request that may change something, as the owner is asked about it.

use serde::{Deserialize, Serialize};

use crate::site::Site;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Write {
    pub kind: WriteKind,
    pub path: String,
    /// Names and values, of its query and its body, with secrets masked.
    pub fields: Vec<(String, String)>,
    /// It has more than `fields` show: further fields, or a file.
    pub has_more: bool,
    /// The same for the same request again.
    pub fingerprint: String,
}

/// What one Always allow is for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct WriteKind {
    pub site: Site,
    pub method: String,
    /// The path, with `*` for each id in it.
    pub route: String,
    /// For an address that serves many purposes: the GraphQL operation or the remote procedure.
    pub operation: Option<String>,
}
