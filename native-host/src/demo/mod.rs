//! `tabwarden demo`: two scripted agents in a small shop, one of which needs the owner to sign in.
//!
//! They are ordinary agents in a managed profile of their own. The shop is a file, since no port is ever opened.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use protocol::admin::{OpenPanel, SetSetting};
use protocol::{Code, Failure, Reply, catalog};
use serde_json::{Value, json};

use crate::call_options::{CallOptions, budget_for};
use crate::client::{Client, Tabs};
use crate::home::{Home, write_private};
use crate::log::tell_user;
use crate::{environment, launcher};

const PROFILE: &str = "demo";

#[derive(clap::Args)]
pub struct Options {
    /// Seconds to wait for you at the handoff [default: 60 with a display, else none]
    #[arg(long, value_name = "SECONDS")]
    wait: Option<u32>,
}

struct Agent {
    client: Arc<Client>,
    name: &'static str,
    /// Slow enough to follow, if anyone can.
    pause: Duration,
}

impl Agent {
    async fn attempt(&self, verb: &str, arguments: Value) -> Result<Reply> {
        let step = catalog::verb(verb)?.parse(arguments.as_object().cloned().unwrap_or_default())?;
        let budget_ms = budget_for(&step.action);
        let reply = self.client.call(&self.client.caller(self.name), step, CallOptions::within(budget_ms)).await;
        tell_user(format_args!("{:8} {}", self.name, reply.first_line()));
        tokio::time::sleep(self.pause).await;
        Ok(reply)
    }

    async fn must(&self, verb: &str, arguments: Value) -> Result<Reply> {
        match self.attempt(verb, arguments).await? {
            Reply { code: Some(code), headline, .. } => bail!(Failure { code, message: headline }),
            reply => Ok(reply),
        }
    }

    async fn click(&self, button: &str) -> Result<Reply> {
        self.must("click", json!({"target": format!("role=button[name={}]", json!(button))})).await
    }
}

pub async fn run(home: Home, options: Options) -> Result<String> {
    let folder = home.root.join("demo");
    write_private(&folder.join("shop.html"), include_str!("shop.html"))?;
    let shop = url::Url::from_file_path(folder.join("shop.html")).map_err(|()| anyhow!("the shop has no address"))?;
    let visible = launcher::has_display(&environment::launch()?);
    let client = Client::new(home, Tabs::ReleasedAtExit)?;
    client
        .admin_as(
            Some(PROFILE.into()),
            SetSetting { profile: PROFILE.into(), key: "folders".into(), value: folder.display().to_string() },
        )
        .await?;
    if visible {
        client.admin(OpenPanel).await?;
    }
    let pause = Duration::from_millis(if visible { 900 } else { 0 });
    let [scout, shopper] = ["scout", "shopper"].map(|name| Agent { client: client.clone(), name, pause });
    let open = json!({"url": shop.as_str(), "profile": PROFILE, "new": true});
    scout.must("open", open.clone()).await?;
    let till = shopper.must("open", open).await?.tab;

    let browse = async {
        for word in ["tea", "kettle", "mug", ""] {
            scout.must("type", json!({"target": "role=searchbox", "text": word})).await?;
        }
        // Agents never take a tab from each other.
        scout.attempt("click", json!({"target": "text=Check out", "tab": till})).await
    };
    let wait = options.wait.unwrap_or(if visible { 60 } else { 0 });
    let ((), _) = futures::try_join!(buy(&shopper, wait), browse)?;
    scout.must("close", json!({})).await?;
    // A tab that is still with the owner is theirs to deal with.
    Ok(match shopper.attempt("close", json!({})).await?.code {
        Some(Code::HumanControl) => {
            "The demo is over, and the shopper's tab is still yours. `tabwarden watch` shows it; `tabwarden audit` lists what happened.".into()
        }
        _ => "The demo is over. `tabwarden audit` lists what happened; `tabwarden profile rm demo` cleans up.".into(),
    })
}

async fn buy(shopper: &Agent, wait_seconds: u32) -> Result<()> {
    for button in ["Add Coffee mug", "Add Green tea", "Check out"] {
        shopper.click(button).await?;
    }
    shopper.attempt("handoff", json!({"reason": "Please sign in, then press Return to agents"})).await?;
    let back = shopper.attempt("acquire", json!({"timeout": wait_seconds})).await?;
    if back.view.is_some_and(|view| view.contains("Place order")) {
        shopper.click("Place order").await?;
    }
    Ok(())
}
