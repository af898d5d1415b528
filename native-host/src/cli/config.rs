//! `tabwarden config`.

use std::path::Path;

use anyhow::{Result, bail};
use protocol::admin::{GetStatus, SetSetting};
use protocol::names::DEFAULT_PROFILE;
use protocol::settings::{self, SETTINGS, Shape};
use protocol::{Failure, fleet::ProfileView};
use serde_json::{Map, json};

use super::context::Context;
use crate::home::absolute;

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    command: Command,
    #[arg(long, global = true, value_name = "NAME", default_value = DEFAULT_PROFILE)]
    profile: String,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print one setting, or all.
    Get { key: Option<String> },
    /// Change a setting of a managed profile, at once.
    Set {
        key: String,
        #[arg(allow_negative_numbers = true)]
        value: String,
    },
}

pub async fn run(context: &Context, Options { command, profile }: Options) -> Result<u8> {
    match command {
        Command::Set { key, mut value } => {
            let setting = settings::find(&key).map_err(Failure::bad_request)?;
            let key = setting.key;
            if matches!(setting.shape, Shape::Folders) {
                let folders = value.split(',').map(str::trim).filter(|folder| !folder.is_empty());
                value = folders
                    .map(|folder| absolute(Path::new(folder)).display().to_string())
                    .collect::<Vec<_>>()
                    .join(",");
            }
            let value = setting.normalize(&value).map_err(Failure::bad_request)?;
            let value = context.admin(SetSetting { profile: profile.clone(), key: key.into(), value }).await?;
            Ok(context.output.done(&format!("{key} = {value} in {profile}"), json!({"value": value})))
        }
        Command::Get { key } => {
            let profiles = context.admin(GetStatus).await?.profiles;
            let view = match profiles.into_iter().find(|view| view.name == profile) {
                Some(view) => view,
                // It is made when it is first used.
                None if profile == DEFAULT_PROFILE => ProfileView { managed: true, ..ProfileView::default() },
                None => bail!(Failure::bad_request(format!(
                    "there is no profile {profile}. `tabwarden profile ls` lists them."
                ))),
            };
            if let Some(key) = key {
                let value = settings::find(&key).map_err(Failure::bad_request)?.value(&view.settings, view.managed);
                return Ok(context.output.done(&value, json!({"value": value})));
            }
            let values = SETTINGS.iter().map(|setting| (setting.key, setting.value(&view.settings, view.managed)));
            let text: String = values.clone().map(|(key, value)| format!("{key} = {value}\n")).collect();
            Ok(context.output.done(
                &text,
                json!({"settings": values.map(|(key, value)| (key.into(), value.into())).collect::<Map<_, _>>()}),
            ))
        }
    }
}
