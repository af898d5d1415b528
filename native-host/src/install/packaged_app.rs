//! What a packaged (MSIX) app on Windows starts writes to that app's own copy of the registry and of AppData.

use std::fs;

use crate::util::random_id;

const WARNING: &str = "this was started from a packaged app, whose changes to the registry no browser can see. Run \
                       `tabwarden install` in a terminal that you open from the Start menu.";

/// Such a process need not have the package's identity, so this looks where a new folder really lands.
pub fn warning() -> Option<String> {
    let probe = dirs::data_local_dir().filter(|_| cfg!(windows))?.join(format!("tabwarden-{}", random_id()));
    let real = fs::create_dir(&probe).and_then(|()| probe.canonicalize());
    let _ = fs::remove_dir(&probe);
    real.ok()?.parent()?.ends_with("LocalCache/Local").then(|| WARNING.to_owned())
}
