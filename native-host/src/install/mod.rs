//! What `install` and `uninstall` do to the machine. `cli/install.rs` talks to the user about it.

pub mod agents;
pub mod browsers;
pub mod copies;
pub mod host;
pub mod packaged_app;
pub mod policies;
pub mod settings_files;
pub mod skill;

use std::fs;

use anyhow::{Result, bail};
use protocol::VERSION;
use serde_json::json;

use self::host::{Registration, registrations};
use crate::extension;
use crate::home::{Home, write_private};

/// What the first release had Chrome start.
const OLD_LAUNCHERS: [&str; 2] = ["host.sh", "host.bat"];

/// Registers this build with the `new` browsers, and with those that had an earlier one. Gives a line for each.
pub fn register(home: &Home, new: Vec<Registration>, extension_id: Option<&String>) -> Result<Vec<String>> {
    let mut registered = registrations(home);
    let earlier: Vec<_> = registered.iter().filter(|it| it.leads_to(home) && !new.contains(it)).cloned().collect();
    // A relay or a hub may still be running from the copy before this one.
    let mut kept: Vec<_> = registered.iter().filter_map(Registration::program).collect();
    let program = copies::keep(home)?;
    extension::write_to(&home.extension())?;
    let (mut lines, mut has_one) = (Vec::new(), false);
    for target in new.into_iter().chain(earlier) {
        let mut ids = vec![extension::id()];
        let admitted = if target.leads_to(home) { target.extension_ids() } else { Vec::new() };
        for id in admitted.into_iter().chain(extension_id.cloned()) {
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        // Before Chrome can start the copy, which knows its home by this file.
        registered.insert(target.clone());
        write_private(&home.receipt(), json!(registered).to_string())?;
        match target.write(&program, &ids) {
            Ok(()) => {
                lines.push(format!("Registered for {}: {}", target.browser, target.manifest.display()));
                has_one = true;
            }
            Err(error) => lines.push(format!("Warning: {} is left out, since {error:#}.", target.browser)),
        }
    }
    // Or `doctor` would go on naming one that no `install` can mend.
    registered.retain(|it| it.leads_to(home) && it.is_found());
    write_private(&home.receipt(), json!(registered).to_string())?;
    if !has_one {
        bail!("no browser could be set up. {}", lines.join(" "));
    }
    kept.extend([program, copies::stable_path(home)]);
    copies::remove_all_but(home, &kept);
    remove_old_launchers(home);
    lines.extend(agents::refresh_skills(home).err().map(|error| format!("Warning: {error:#}.")));
    Ok(lines)
}

/// A newer hub takes the installation with it, or Chrome would start an older one that can't open its database.
pub fn follow_upgrade(home: &Home) -> Result<()> {
    let is_older = extension::version_in(&home.extension()).is_some_and(|its| protocol::is_newer(VERSION, &its));
    if !is_older {
        return Ok(());
    }
    if registrations(home).iter().any(|it| it.leads_to(home)) {
        return register(home, Vec::new(), None).map(drop);
    }
    Ok(extension::write_to(&home.extension())?)
}

fn remove_old_launchers(home: &Home) {
    OLD_LAUNCHERS.iter().for_each(|name| drop(fs::remove_file(home.root.join(name))));
}

pub fn uninstall(home: &Home) -> Result<String> {
    let mut lines = agents::remove_from_all(home);
    // All are judged first, since browsers may share a manifest.
    let own: Vec<_> = registrations(home).into_iter().filter(|it| it.leads_to(home)).collect();
    for registration in own {
        registration.remove()?;
        lines.push(format!("Removed for {}: {}", registration.browser, registration.manifest.display()));
    }
    remove_old_launchers(home);
    copies::remove_all_but(home, &[]);
    let _ = (fs::remove_file(home.receipt()), fs::remove_dir_all(home.extension()));
    for folder in
        [home.bin(), home.versions()].iter().filter(|folder| fs::remove_dir(folder).is_err() && folder.exists())
    {
        lines
            .push(format!("A program in {} is still running. Delete that folder once it has ended.", folder.display()));
    }
    let root = home.root.display();
    lines.push(format!(
        "Remove Tabwarden in chrome://extensions too: until then, or until the browser restarts, agents can still use it. \
         Profiles, settings, flows and the audit log stay in {root}."
    ));
    Ok(lines.join("\n"))
}
