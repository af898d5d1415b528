//! Which tools are listed: the page tools, or the code surface in their place.

use std::time::Duration;

use protocol::catalog::{self, Hint, Verb};
use rmcp::model::{Tool, ToolAnnotations};

use crate::home::Home;
use crate::store;

/// The database is asked, not the hub, since an idle client must not keep a hub running.
const SURFACE_POLL: Duration = Duration::from_secs(2);

pub async fn on_each_change<Telling: Future>(home: &Home, tell: impl Fn() -> Telling) {
    let mut listed = store::surface(home, None);
    loop {
        tokio::time::sleep(SURFACE_POLL).await;
        let surface = store::surface(home, None);
        if surface != listed {
            listed = surface;
            tell().await;
        }
    }
}

pub fn list(home: &Home) -> Vec<Tool> {
    catalog::on_surface(store::surface(home, None)).map(tool).collect()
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
    Tool::new(verb.tool_name(), verb.about.clone(), verb.input_schema()).annotate(annotations)
}
