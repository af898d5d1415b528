//! Reads a value from a password manager, by a fixed program with fixed arguments.

use std::process::Stdio;
use std::time::Duration;

use protocol::secret::{SecretKind, SecretStore};
use protocol::shorten;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::time::timeout;

const MAX_OUTPUT_BYTES: u64 = 64 << 10;
/// A hub that Chrome has started on macOS lacks these on its `PATH`.
const USUAL_FOLDERS: &str = "/opt/homebrew/bin:/usr/local/bin";

#[derive(Clone, Copy)]
pub enum Manager {
    OnePassword,
    Bitwarden,
    Pass,
}

impl Manager {
    pub fn of(store: SecretStore) -> Option<Self> {
        match store {
            SecretStore::OnePassword => Some(Self::OnePassword),
            SecretStore::Bitwarden => Some(Self::Bitwarden),
            SecretStore::Pass => Some(Self::Pass),
            SecretStore::Keychain | SecretStore::File => None,
        }
    }

    /// 1Password copies a reference with quotes around it.
    pub fn reference_in(self, typed: &str) -> Result<String, String> {
        let reference = typed.trim().trim_matches('"');
        match self {
            Self::OnePassword if !reference.starts_with("op://") => {
                Err("a reference into 1Password looks like op://vault/item/field.".into())
            }
            // It would pass for an option.
            _ if reference.is_empty() || reference.starts_with('-') => {
                Err("a reference is an entry's name, and doesn't start with `-`.".into())
            }
            _ => Ok(reference.to_owned()),
        }
    }

    /// The program, and the arguments that come before the reference.
    fn command(self, kind: SecretKind) -> (&'static str, &'static [&'static str]) {
        match (self, kind) {
            (Self::OnePassword, _) => ("op", &["read", "--no-newline"]),
            (Self::Bitwarden, SecretKind::Password) => ("bw", &["--nointeraction", "get", "password"]),
            (Self::Bitwarden, SecretKind::Totp) => ("bw", &["--nointeraction", "get", "totp"]),
            (Self::Pass, _) => ("pass", &["show"]),
        }
    }

    pub async fn read(self, reference: &str, kind: SecretKind, patience: Duration) -> Result<String, String> {
        let (name, arguments) = self.command(kind);
        let program = which::which(name).or_else(|_| which::which_in(name, Some(USUAL_FOLDERS), "/"));
        let mut command = Command::new(program.map_err(|_| format!("the program `{name}` is not on the hub's PATH"))?);
        command.args(arguments).arg(reference);
        match timeout(patience, output_of(command)).await {
            Ok(Ok(output)) => Ok(value_in(&output, kind).to_owned()),
            Ok(Err(why)) => Err(format!("`{name}` failed: {why}")),
            Err(_) => Err(format!("`{name}` did not answer, and may be waiting to be unlocked")),
        }
    }
}

async fn output_of(mut command: Command) -> anyhow::Result<String> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    #[cfg(windows)]
    command.creation_flags(windows_sys::Win32::System::Threading::CREATE_NO_WINDOW);
    let mut program = command.spawn()?;
    let (output, errors) = tokio::try_join!(text_of(program.stdout.take()), text_of(program.stderr.take()))?;
    let reason = errors.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it gave no reason");
    anyhow::ensure!(program.wait().await?.success(), "{}", shorten(reason.trim().trim_end_matches('.'), 200));
    Ok(output)
}

async fn text_of(pipe: Option<impl AsyncRead + Unpin>) -> std::io::Result<String> {
    let mut text = String::new();
    if let Some(pipe) = pipe {
        pipe.take(MAX_OUTPUT_BYTES).read_to_string(&mut text).await?;
    }
    Ok(text)
}

/// An entry of `pass` has its password on the first line, and may have an `otpauth:` address on any.
fn value_in(output: &str, kind: SecretKind) -> &str {
    let address = output.lines().find(|line| kind == SecretKind::Totp && line.starts_with("otpauth:"));
    address.or(output.lines().next()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_is_never_an_option() {
        assert_eq!(Manager::OnePassword.reference_in(" \"op://a/b c/d\" ").unwrap(), "op://a/b c/d");
        assert!(Manager::OnePassword.reference_in("hunter2").is_err());
        assert!(Manager::Pass.reference_in("--clip").is_err());
    }
}
