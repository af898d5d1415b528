//! `tabwarden config`.

use std::path::Path;

use anyhow::{Result, bail};
use protocol::admin::{GetStatus, SetSetting};
use protocol::names::DEFAULT_PROFILE;
use protocol::settings::{self, BINDING, ENABLED, Policy, SETTINGS, Settings, Shape, Stored};
use protocol::{Failure, counted, fleet::ProfileView};
use serde_json::{Map, json};

use super::context::Context;
use crate::home::absolute;

/// Of one folder's path, between its commas.
const MAX_PIECES: usize = 16;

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

/// A folder may be relative here, so only the disk can tell a comma in a name from one between two names.
fn absolute_folders(list: &str) -> String {
    let path_of = |pieces: &[&str]| absolute(Path::new(pieces.join(",").trim()));
    let pieces: Vec<_> = list.split(',').collect();
    let (mut rest, mut folders) = (&pieces[..], Vec::new());
    while let Some(first) = rest.first() {
        let count = (2..=rest.len().min(MAX_PIECES)).rev().find(|count| path_of(&rest[..*count]).is_dir());
        if count.is_some() || !first.trim().is_empty() {
            folders.push(path_of(&rest[..count.unwrap_or(1)]).display().to_string());
        }
        rest = &rest[count.unwrap_or(1)..];
    }
    folders.join(",")
}

/// A line that says what the owner's browser still forbids, of what a managed profile's new value allows.
fn overruling(key: &str, value: &str, owners: &ProfileView) -> Option<String> {
    let read = |settings: Stored, managed| Settings::of(&Policy { settings, ..Policy::default() }, managed);
    let (wanted, binding) = (read([(key.into(), value.into())].into(), true), read(owners.settings.clone(), false));
    let what = if key == ENABLED.key {
        (wanted.enabled && !binding.enabled).then(|| "is switched off".to_owned())?
    } else {
        let built_in = read(Stored::new(), true).denied;
        let still_denied: Vec<_> =
            built_in.iter().filter(|site| !wanted.denies(site) && binding.denies(site)).collect();
        format!("still denies {} of those, such as {}", counted(still_denied.len(), "site"), still_denied.first()?)
    };
    let name = &owners.name;
    Some(format!(
        "\nBut the owner's Chrome ({name}) {what}. That binds every profile, and only its options page can change it."
    ))
}

pub async fn run(context: &Context, Options { command, profile }: Options) -> Result<u8> {
    match command {
        Command::Set { key, mut value } => {
            let setting = settings::find(&key).map_err(Failure::bad_request)?;
            let key = setting.key;
            if matches!(setting.shape, Shape::Folders) {
                value = absolute_folders(&value);
            }
            let value = setting.normalize(&value).map_err(Failure::bad_request)?;
            let value = context.admin(SetSetting { profile: profile.clone(), key: key.into(), value }).await?;
            let mut text = format!("{key} = {value} in {profile}");
            if BINDING.iter().any(|binding| binding.key == key) {
                let profiles = context.admin(GetStatus).await?.profiles;
                let owners = profiles.iter().filter(|view| !view.managed);
                text.extend(owners.filter_map(|owners| overruling(key, &value, owners)));
            }
            Ok(context.output.done(&text, json!({"value": value})))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_overruled_only_where_the_owners_chrome_forbids_what_it_allows() {
        for (key, value, owners, said) in [
            ("deny-except", "chase.com", ("deny", ""), Some("still denies 1 site of those, such as chase.com")),
            ("deny-except", "chase.com", ("deny-except", "banks"), None),
            ("deny-except", "banks", ("deny-except", "health"), Some("sites of those")),
            ("deny-except", "", ("deny", "a.test"), None),
            ("deny", "", ("deny", "a.test"), None),
            ("enabled", "true", ("enabled", "false"), Some("is switched off")),
            ("enabled", "false", ("enabled", "false"), None),
            ("enabled", "true", ("deny", "a.test"), None),
        ] {
            let view = ProfileView { settings: [(owners.0.into(), owners.1.into())].into(), ..ProfileView::default() };
            let line = overruling(key, value, &view);
            let has_said = line.as_deref().map(|line| said.is_some_and(|words| line.contains(words)));
            assert_eq!(has_said, said.map(|_| true), "{key} = {value}: {line:?}");
        }
    }

    #[test]
    fn a_comma_belongs_to_a_folder_that_exists() {
        let dir = tempfile::tempdir().unwrap();
        let folder = dir.path().join("Smith, John");
        std::fs::create_dir(&folder).unwrap();
        let (folder, other) = (folder.display(), absolute(Path::new("other")));
        assert_eq!(absolute_folders(&format!("{folder}, other,")), format!("{folder},{}", other.display()));
    }
}
