//! A call out of the core is a type, which fixes its name, its parameters, its result, and whether it needs a permit.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::rules::gates::Permit;

pub trait Method: Serialize + Clone {
    const NAME: &'static str;
    /// Who answers it.
    type Receiver;
    type Output: DeserializeOwned + 'static;
}

/// A tab's debugger.
pub enum Cdp {}
/// The service worker's JavaScript.
pub enum Worker {}
/// The reader in one frame.
pub enum FrameReader {}
/// The reader, about one element.
pub enum ElementReader {}

/// A method that may be sent: one that changes no page, or any other inside a [`Permitted`]. Nothing else can be.
#[diagnostic::on_unimplemented(message = "`{Self}` changes a page, so it needs `Permitted::new(&permit, …)`")]
pub trait Sendable: Method {}

#[derive(Clone, Serialize)]
#[serde(transparent)]
pub struct Permitted<M>(M);

impl<M: Method> Permitted<M> {
    pub fn new(_: &Permit, method: M) -> Self {
        Self(method)
    }
}

impl<M: Method> Method for Permitted<M> {
    const NAME: &'static str = M::NAME;
    type Receiver = M::Receiver;
    type Output = M::Output;
}

impl<M: Method> Sendable for Permitted<M> {}

/// A result that is not looked at.
#[derive(Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS, schemars::JsonSchema), ts(type = "unknown"))]
pub struct Unused(#[cfg_attr(test, schemars(with = "serde_json::Value"))] IgnoredAny);

/// Declares a receiver's methods. Each is `free`, or changes a page and needs a `permit`.
///
/// Tests get the function `declared`, which lists each method with its types as `checked_as` describes them.
macro_rules! methods {
    (
        receiver: $receiver:ty;
        checked_as: $description:ident, by $derive:path;
        $(
            $(#[$attribute:meta])*
            $access:ident $name:literal $type:ident {
                $($(#[$field_attribute:meta])* $visibility:vis $field:ident: $field_type:ty),* $(,)?
            } -> $output:ty;
        )*
    ) => {
        $(
            #[derive(Clone, serde::Serialize)]
            #[cfg_attr(test, derive($derive))]
            #[serde(rename_all = "camelCase")]
            $(#[$attribute])*
            pub struct $type { $($(#[$field_attribute])* $visibility $field: $field_type),* }

            impl $crate::chrome::method::Method for $type {
                const NAME: &'static str = $name;
                type Receiver = $receiver;
                type Output = $output;
            }

            $crate::chrome::method::methods!(@access $access $type);
        )*

        #[cfg(test)]
        pub fn declared() -> Vec<$crate::chrome::described::Declared<$crate::chrome::described::$description>> {
            vec![$($crate::chrome::described::Declared {
                name: $name,
                needs_permit: stringify!($access) == "permit",
                params: $crate::chrome::described::$description::of::<$type>(),
                output: $crate::chrome::described::$description::of::<$output>(),
            }),*]
        }
    };
    (@access free $type:ident) => { impl $crate::chrome::method::Sendable for $type {} };
    (@access permit $type:ident) => {};
}
pub(super) use methods;
