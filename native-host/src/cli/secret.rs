//! `tabwarden secret`.

use std::io::{IsTerminal, Read};

use anyhow::Result;
use protocol::Failure;
use protocol::admin::ChangeSecrets;
use protocol::names::DEFAULT_PROFILE;
use protocol::secret::{MAX_VALUE_BYTES, Secret, SecretChange, SecretKind, SecretStore, SecretValue};
use serde_json::json;

use super::context::Context;
use crate::environment::env_text;

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    command: Command,
    /// A managed profile [default: TABWARDEN_PROFILE, or default]
    #[arg(long, global = true, value_name = "NAME")]
    profile: Option<String>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Store a secret. Its value comes from standard input, or from a hidden prompt.
    Add {
        name: String,
        /// Where it may be filled in, such as https://example.com. Repeat it for several
        #[arg(long, required = true, value_name = "URL")]
        origin: Vec<String>,
        /// The user name that goes with it. With one, it also answers HTTP Basic
        #[arg(long, value_name = "NAME")]
        user: Option<String>,
        /// The value is a seed of one-time codes, or an otpauth: address
        #[arg(long)]
        totp: bool,
        #[arg(long, value_enum, default_value = "keychain")]
        store: Store,
    },
    /// Remove a secret, and its value.
    Rm { name: String },
}

#[derive(Clone, clap::ValueEnum)]
enum Store {
    Keychain,
    File,
}

pub async fn run(context: &Context, Options { command, profile }: Options) -> Result<u8> {
    let profile = profile.or_else(|| env_text("TABWARDEN_PROFILE")).unwrap_or_else(|| DEFAULT_PROFILE.into());
    let (change, text) = match command {
        Command::Add { name, origin, user, totp, store } => {
            let kind = if totp { SecretKind::Totp } else { SecretKind::Password };
            let store = match store {
                Store::Keychain => SecretStore::Keychain,
                Store::File => SecretStore::File,
            };
            let secret = Secret { name, kind, user, origins: origin, store, ..Secret::default() };
            // Checked before the value is asked for.
            let secret = secret.normalize().map_err(Failure::bad_request)?;
            let text = format!("Added {} to the profile {profile}, for {}.", secret.name, secret.origins.join(", "));
            let value = read_value().map_err(|error| Failure::bad_request(format!("no value was read: {error}")))?;
            (SecretChange::Add { secret, value }, text)
        }
        Command::Rm { name } => {
            let text = format!("Removed {name} from the profile {profile}.");
            (SecretChange::Remove { name }, text)
        }
    };
    context.admin(ChangeSecrets { profile, change }).await?;
    Ok(context.output.done(&text, json!({})))
}

fn read_value() -> std::io::Result<SecretValue> {
    if std::io::stdin().is_terminal() {
        return rpassword::prompt_password("Value (not shown): ").map(SecretValue);
    }
    let text = std::io::read_to_string(std::io::stdin().take(4 * MAX_VALUE_BYTES as u64))?;
    Ok(SecretValue(text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned()))
}
