//! The enterprise policies that keep Tabwarden from working. Those that come from the cloud are in no file.

use serde_json::{Map, Value};

use super::browsers::{BROWSERS, KnownBrowser};
use super::host::HOST_NAME;
use crate::extension;

type Policies = Map<String, Value>;

/// A sentence for each policy that stands in the way, in any browser that is installed.
pub fn obstacles() -> Vec<String> {
    let of_browser = |browser: &KnownBrowser| {
        let sentence = |(policy, effect)| {
            format!("{}'s policy {policy} {effect}. Only its administrator can change that.", browser.name)
        };
        obstacles_in(&read(browser.policies()), &extension::id()).into_iter().map(sentence).collect::<Vec<_>>()
    };
    BROWSERS
        .iter()
        .filter(|browser| !browser.policies().is_empty() && browser.is_installed())
        .flat_map(of_browser)
        .collect()
}

fn obstacles_in(policies: &Policies, id: &str) -> Vec<(&'static str, &'static str)> {
    let policy = |name| policies.get(name).unwrap_or(&Value::Null);
    // The registry has numbers for switches.
    let is = |name, number: i64| policy(name).as_i64().or(policy(name).as_bool().map(i64::from)) == Some(number);
    let lists = |name, entry: &str| policy(name).as_array().is_some_and(|list| list.iter().any(|it| it == entry));
    let blocks = |blocklist, allowlist, own| (lists(blocklist, "*") || lists(blocklist, own)) && !lists(allowlist, own);
    let settings = policy("ExtensionSettings");
    let setting =
        |name| [&settings[id][name], &settings["*"][name]].into_iter().find(|it| !it.is_null()).unwrap_or(&Value::Null);
    let (no_debugger, no_host, no_extension) = (
        "refuses every extension's debugger",
        "keeps it from starting Tabwarden's host",
        "keeps the extension from loading",
    );
    let all = [
        ("DeveloperToolsAvailability", no_debugger, is("DeveloperToolsAvailability", 2)),
        (
            "DeveloperToolsDisabled",
            no_debugger,
            is("DeveloperToolsDisabled", 1) && policy("DeveloperToolsAvailability").is_null(),
        ),
        ("DisableScreenshots", no_debugger, is("DisableScreenshots", 1)),
        ("ExtensionSettings (runtime_blocked_hosts)", no_debugger, setting("runtime_blocked_hosts").get(0).is_some()),
        ("ExtensionSettings (installation_mode)", no_extension, setting("installation_mode") == "blocked"),
        (
            "ExtensionInstallBlocklist",
            no_extension,
            blocks("ExtensionInstallBlocklist", "ExtensionInstallAllowlist", id),
        ),
        ("ExtensionDeveloperModeSettings", no_extension, is("ExtensionDeveloperModeSettings", 1)),
        ("NativeMessagingUserLevelHosts", no_host, is("NativeMessagingUserLevelHosts", 0)),
        (
            "NativeMessagingBlocklist",
            no_host,
            blocks("NativeMessagingBlocklist", "NativeMessagingAllowlist", HOST_NAME),
        ),
        ("RemoteDebuggingAllowed", "keeps managed profiles from starting", is("RemoteDebuggingAllowed", 0)),
    ];
    all.into_iter().filter(|(.., applies)| *applies).map(|(policy, effect, _)| (policy, effect)).collect()
}

#[cfg(not(any(windows, target_os = "macos")))]
fn read(folder: &str) -> Policies {
    let entries = std::fs::read_dir(format!("{folder}/policies/managed")).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.sort();
    files
        .iter()
        .filter_map(|file| serde_json::from_slice::<Policies>(&std::fs::read(file).ok()?).ok())
        .flatten()
        .collect()
}

#[cfg(target_os = "macos")]
fn read(bundle: &str) -> Policies {
    let owners = [String::new(), crate::environment::env_text("USER").unwrap_or_default()];
    let files = owners.map(|owner| format!("/Library/Managed Preferences/{owner}/{bundle}.plist"));
    // Not read as JSON at once, which fails on a value that is data.
    let policies = files.iter().filter_map(|file| plist::Value::from_file(file).ok()?.into_dictionary()).flatten();
    policies.filter_map(|(name, value)| Some((name, serde_json::to_value(value).ok()?))).collect()
}

#[cfg(windows)]
fn read(vendor: &str) -> Policies {
    use windows_registry::{CURRENT_USER, LOCAL_MACHINE};
    let keys = [CURRENT_USER, LOCAL_MACHINE].map(|root| root.open(format!(r"Software\Policies\{vendor}")));
    keys.iter().flatten().flat_map(contents_of).collect()
}

/// A list is a key of numbered values. A dictionary is any other key, or JSON in a string.
#[cfg(windows)]
fn contents_of(key: &windows_registry::Key) -> Policies {
    let value = |name: &str| match key.get_string(name) {
        Ok(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        Err(_) => key.get_u32(name).ok().into(),
    };
    let subkey = |name: String| {
        let contents = contents_of(&key.open(&name).ok()?);
        let is_list = contents.keys().all(|name| name.parse::<u32>().is_ok());
        Some((name, if is_list { contents.into_values().collect() } else { contents.into() }))
    };
    let values = key.values().into_iter().flatten().map(|(name, _)| (name.clone(), value(&name)));
    key.keys().into_iter().flatten().filter_map(subkey).chain(values).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_applies_to_tabwarden_is_named() {
        let hosts = json!({"runtime_blocked_hosts": ["*://bank.test"]});
        for (policies, named) in [
            (json!({"DeveloperToolsAvailability": 0, "RemoteDebuggingAllowed": true, "DisableScreenshots": 0}), ""),
            (json!({"DeveloperToolsAvailability": 2}), "DeveloperToolsAvailability"),
            (json!({"NativeMessagingUserLevelHosts": false}), "NativeMessagingUserLevelHosts"),
            (json!({"NativeMessagingBlocklist": ["*"]}), "NativeMessagingBlocklist"),
            (json!({"NativeMessagingBlocklist": ["*"], "NativeMessagingAllowlist": [HOST_NAME]}), ""),
            (json!({"ExtensionSettings": {"*": hosts}}), "ExtensionSettings (runtime_blocked_hosts)"),
            (json!({"ExtensionSettings": {"*": hosts, "own": {"runtime_blocked_hosts": []}, "other": hosts}}), ""),
            (json!({"ExtensionSettings": "broken"}), ""),
        ] {
            let found: String =
                obstacles_in(policies.as_object().unwrap(), "own").into_iter().map(|(name, _)| name).collect();
            assert_eq!(found, named, "{policies}");
        }
    }
}
