//! Declares a family of requests in which the request's type fixes the type of its result.

/// Makes the enum that travels, and gives each request its `Output`. A row is `Type = "name on the wire" -> Output`.
macro_rules! methods {
    (
        $(#[$attribute:meta])*
        pub enum $family:ident: $method:ident { $($request:ident = $wire_name:literal -> $output:ty,)+ }
    ) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        $(#[$attribute])*
        pub enum $family {
            $(#[serde(rename = $wire_name)] $request($request),)+
        }

        $(
            impl From<$request> for $family {
                fn from(request: $request) -> Self {
                    Self::$request(request)
                }
            }

            impl $method for $request {
                type Output = $output;
            }
        )+
    };
}
pub(crate) use methods;
