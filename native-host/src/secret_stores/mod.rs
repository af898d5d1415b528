//! Where the values of secrets are: the system's keychain, a private file, or a password manager.
//!
//! A secret's *locator* finds its value in its store. For a password manager it is the owner's reference.

mod keychain;
mod managers;
mod totp;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use protocol::Failure;
use protocol::secret::{MAX_VALUE_BYTES, Secret, SecretKind, SecretStore, SecretValue};

use self::managers::Manager;
use crate::home::{Home, write_private};
use crate::util::{Outcome, random_id};

/// Time for the owner to answer a store's own prompt, and less than the core waits for the hub.
const PATIENCE: Duration = Duration::from_secs(20);

/// Gives the new secret's locator.
pub async fn keep(home: &Home, secret: &Secret, SecretValue(value): SecretValue) -> Outcome<String> {
    check_value(&value).map_err(|why| Failure::bad_request(format!("the value {why}.")))?;
    if let Some(manager) = Manager::of(secret.store) {
        return manager.reference_in(&value).map_err(Failure::bad_request);
    }
    if secret.kind == SecretKind::Totp {
        totp::parse(&value).map_err(|why| Failure::bad_request(format!("the value {why}.")))?;
    }
    let locator = format!("{}-{}", secret.name, random_id());
    let kept = match secret.store {
        SecretStore::File => write_private(&path_of(home, &locator), value).map_err(|error| error.to_string()),
        _ => keychain::write(&locator, value, PATIENCE).await,
    };
    kept.map(|()| locator).map_err(|why| Failure::unavailable(format!("the secret was not stored: {why}.")))
}

/// Gives the password, or the current code.
pub async fn read(home: &Home, secret: &Secret, locator: &str) -> Result<SecretValue, String> {
    let value = match (Manager::of(secret.store), secret.store) {
        (Some(manager), _) => manager.read(locator, secret.kind, PATIENCE).await?,
        (None, SecretStore::File) => std::fs::read_to_string(path_of(home, locator))
            .map_err(|error| format!("its file can't be read: {error}"))?,
        (None, _) => keychain::read(locator, PATIENCE).await?,
    };
    let of_value = |why| format!("its value {why}");
    check_value(&value).map_err(of_value)?;
    match secret.kind {
        SecretKind::Password => Ok(SecretValue(value)),
        SecretKind::Totp => totp::current_code(&value).await.map(SecretValue).map_err(of_value),
    }
}

/// A password manager keeps its own.
pub async fn erase(home: &Home, store: SecretStore, locator: &str) -> Result<(), String> {
    match store {
        SecretStore::Keychain => keychain::erase(locator, PATIENCE).await,
        SecretStore::File => match std::fs::remove_file(path_of(home, locator)) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.to_string()),
            _ => Ok(()),
        },
        _ => Ok(()),
    }
}

fn path_of(home: &Home, locator: &str) -> PathBuf {
    home.root.join("secrets").join(locator)
}

fn check_value(value: &str) -> Result<(), String> {
    if value.is_empty() {
        Err("is empty".into())
    } else if value.len() > MAX_VALUE_BYTES {
        Err(format!("is longer than {MAX_VALUE_BYTES} bytes"))
    } else if value.contains(['\n', '\r', '\0']) {
        Err("is not one line of text".into())
    } else {
        Ok(())
    }
}
