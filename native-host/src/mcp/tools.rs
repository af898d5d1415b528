//! Which tools are listed: the page tools, or the code surface in their place.

use std::time::Duration;

use protocol::catalog::{Hint, VERBS, Verb};
use rmcp::model::{Tool, ToolAnnotations};

use crate::home::Home;
use crate::{env_text, store};

pub const PREFIX: &str = "browser_";
const SURFACE_POLL: Duration = Duration::from_secs(2);
/// Listed on either surface. A script has no way to answer a dialog or to see pixels.
const ALWAYS: [&str; 7] = ["tabs", "acquire", "release", "handoff", "close", "dialog", "screenshot"];

/// From the database, so that it needs neither hub nor browser.
pub fn code_surface_is_on(home: &Home) -> bool {
    let db = store::open_to_read(home).ok().flatten();
    db.and_then(|db| store::setting_of_default_profile(&db, env_text("TABWARDEN_PROFILE").as_deref(), "surface"))
        .as_deref()
        == Some("code")
}

pub async fn on_each_change<Telling: Future>(home: &Home, tell: impl Fn() -> Telling) {
    let mut was_on = code_surface_is_on(home);
    loop {
        tokio::time::sleep(SURFACE_POLL).await;
        if code_surface_is_on(home) != was_on {
            was_on = !was_on;
            tell().await;
        }
    }
}

pub fn list(code_surface: bool) -> Vec<Tool> {
    let is_listed = |verb: &&Verb| ALWAYS.contains(&verb.name.as_str()) || (verb.name == "code") == code_surface;
    VERBS.iter().filter(is_listed).map(tool).collect()
}

fn tool(verb: &Verb) -> Tool {
    // Unsaid, a tool counts as one that may destroy things anywhere.
    let annotations = match verb.hint {
        Hint::Reads => ToolAnnotations::new().read_only(true),
        Hint::Lists => ToolAnnotations::new().read_only(true).open_world(false),
        Hint::Additive => ToolAnnotations::new().destructive(false),
        Hint::Arranges => ToolAnnotations::new().destructive(false).open_world(false),
        Hint::Destructive => ToolAnnotations::new().destructive(true),
    };
    Tool::new(format!("{PREFIX}{}", verb.name), verb.about.clone(), verb.input_schema()).annotate(annotations)
}
