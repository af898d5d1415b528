//! How the core and the browser spell their messages. A name that isn't known here fails the run, since to ignore
//! it could hide an effect from the checkers.

mod cdp;
mod reader;
pub mod worker;

use serde_json::Value;

const EXTENSION_ORIGIN: &str = "chrome-extension://simulated";

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

fn integer(value: &Value) -> i64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number")) as i64
}
