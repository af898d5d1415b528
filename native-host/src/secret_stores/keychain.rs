//! The system's keychain. A locked one may wait for its own prompt for ever, so each use has a thread.

use std::time::Duration;

use keyring::{Entry, Error};
use tokio::sync::{Semaphore, oneshot};
use tokio::time::timeout;

const SERVICE: &str = "tabwarden";

/// A thread keeps its turn until the keychain answers, so those that hang can't pile up.
static TURNS: Semaphore = Semaphore::const_new(4);

pub async fn read(locator: &str, patience: Duration) -> Result<String, String> {
    with_entry(locator, patience, Entry::get_password).await
}

pub async fn write(locator: &str, value: String, patience: Duration) -> Result<(), String> {
    with_entry(locator, patience, move |entry| entry.set_password(&value)).await
}

pub async fn erase(locator: &str, patience: Duration) -> Result<(), String> {
    let erase = |entry: &Entry| match entry.delete_credential() {
        Err(Error::NoEntry) => Ok(()),
        result => result,
    };
    with_entry(locator, patience, erase).await
}

async fn with_entry<T: Send + 'static>(
    locator: &str,
    patience: Duration,
    work: impl FnOnce(&Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<T, String> {
    let locator = locator.to_owned();
    let answered = async {
        let turn = TURNS.acquire().await.ok()?;
        let (sender, answer) = oneshot::channel();
        // Unlike one of the runtime's threads, this one doesn't keep the hub from ending.
        std::thread::spawn(move || {
            let _ = sender.send(Entry::new(SERVICE, &locator).and_then(|entry| work(&entry)).map_err(explain));
            drop(turn);
        });
        answer.await.ok()
    };
    let answer = timeout(patience, answered).await.ok().flatten();
    answer.unwrap_or_else(|| Err("the system's keychain did not answer, and may be waiting to be unlocked".into()))
}

fn explain(error: Error) -> String {
    match error {
        Error::NoDefaultStore => "the hub found no keychain on this system. Start one and run `tabwarden quit`, or \
                                  keep the secret in a private file (`--store file`)"
            .into(),
        Error::NoEntry => "the system's keychain no longer has it".into(),
        Error::NoStorageAccess(cause) | Error::PlatformFailure(cause) => {
            format!("the system's keychain is locked, or can't be used ({cause})")
        }
        // The others may quote what is stored.
        _ => "the system's keychain refused it".into(),
    }
}
