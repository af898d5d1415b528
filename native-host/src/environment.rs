//! The environment variables that several parts of the host read or pass on.

use std::path::Path;

use protocol::wire::Launch;
use protocol::{Failure, parse_flag};

use crate::home::absolute;
use crate::util::Outcome;

/// Set for a managed browser, which passes it on to its relay.
pub const TOKEN_VARIABLE: &str = "TABWARDEN_TOKEN";
pub const ANTHROPIC_KEY_VARIABLE: &str = "ANTHROPIC_API_KEY";
pub const OPENAI_KEY_VARIABLE: &str = "OPENAI_API_KEY";
/// What a managed browser takes from the client that asks for it.
const PASSED_VARIABLES: [&str; 4] = ["PATH", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"];

/// An environment variable, unless it is unset or empty.
pub fn env_text(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn env_flag(name: &str) -> bool {
    env_text(name).and_then(|flag| parse_flag(&flag)).unwrap_or(false)
}

/// How this process wants managed browsers started.
pub fn launch() -> Outcome<Launch> {
    let args = shell_words::split(&env_text("TABWARDEN_BROWSER_ARGS").unwrap_or_default());
    Ok(Launch {
        browser: env_text("TABWARDEN_BROWSER").map(absolute_if_path),
        args: args.map_err(|_| Failure::bad_request("TABWARDEN_BROWSER_ARGS has a quote that is never closed."))?,
        headed: env_flag("TABWARDEN_HEADED"),
        env: PASSED_VARIABLES.iter().filter_map(|name| Some((name.to_string(), env_text(name)?))).collect(),
    })
}

/// The hub has another working directory. A bare name is left to be looked up on `PATH`.
fn absolute_if_path(program: String) -> String {
    if program.contains(['/', '\\']) { absolute(Path::new(&program)).to_string_lossy().into_owned() } else { program }
}
