//! What every command is given.

use anyhow::Result;
use protocol::Failure;
use protocol::admin::AdminMethod;

use super::output::Output;
use crate::client::{Client, Tabs};
use crate::environment::env_text;
use crate::home::Home;

/// What the global options say.
pub struct Context {
    pub home: Home,
    /// As given by `--agent`.
    pub named_agent: Option<String>,
    pub tab: Option<String>,
    /// By `--brief` or `TABWARDEN_BRIEF`.
    pub brief: bool,
    pub output: Output,
}

impl Context {
    pub fn chosen_agent(&self) -> Result<Option<String>> {
        let agent = self.named_agent.clone().or_else(|| env_text("TABWARDEN_AGENT"));
        agent.iter().try_for_each(|agent| protocol::names::check("agent", agent)).map_err(Failure::bad_request)?;
        Ok(agent)
    }

    pub fn agent(&self) -> Result<String> {
        Ok(self.chosen_agent()?.unwrap_or_else(|| "cli".into()))
    }

    pub async fn admin<M: AdminMethod>(&self, method: M) -> Result<M::Output> {
        Ok(Client::new(self.home.clone(), Tabs::Kept)?.admin_as(self.agent().ok(), method).await?)
    }
}
