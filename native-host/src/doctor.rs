//! `doctor`: checks each link of the chain from an agent to a page, and names the fix for one that is broken.

use std::fs;
use std::io::ErrorKind;

use protocol::admin::{GetStatus, Status};
use protocol::fleet::ProfileState;
use protocol::settings::ENABLED;
use protocol::{VERSION, counted};
use serde::Serialize;
use serde_json::json;

use crate::client::{Client, Tabs};
use crate::home::Home;
use crate::install::browsers::confined_browsers;
use crate::install::host::{self, registrations};
use crate::{disk, environment, extension, hub_start, ipc, launcher, store};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Ok,
    /// Worth knowing, but agents can work.
    Note,
    Broken,
}

#[derive(Serialize)]
pub struct Check {
    pub link: &'static str,
    pub verdict: Verdict,
    pub detail: String,
}

impl Check {
    fn of(link: &'static str, result: Result<String, String>) -> Self {
        let verdict = if result.is_ok() { Verdict::Ok } else { Verdict::Broken };
        Self { link, verdict, detail: result.unwrap_or_else(|problem| problem) }
    }

    fn excused(self, excuse: bool) -> Self {
        Self { verdict: if excuse && self.verdict == Verdict::Broken { Verdict::Note } else { self.verdict }, ..self }
    }
}

pub async fn examine(home: &Home) -> Vec<Check> {
    let room = disk::check_room(home, disk::FOR_A_BROWSER).map_err(|failure| failure.message);
    let mut checks = vec![Check::of("home", room.map(|()| home.root.display().to_string()))];
    let status = hub_status(home).await;
    let database = store::open_to_read(home).map(|_| home.database().display().to_string());
    checks.push(Check::of("database", database.map_err(|error| format!("{error:#}"))));
    let hub = status.as_ref().map_err(Clone::clone).and_then(|Status { version, pid, .. }| match version == VERSION {
        true => Ok(format!("version {version}, process {pid}")),
        false => Err(format!("it is version {version}, and this program is {VERSION}. Run `tabwarden quit`, and use one version everywhere.")),
    });
    checks.push(Check::of("hub", hub));

    let profiles = status.map(|status| status.profiles).unwrap_or_default();
    let connected: Vec<_> =
        profiles.iter().filter(|profile| !profile.managed && profile.state == ProfileState::Running).collect();
    let installed = !registrations(home).is_empty();
    checks.extend(check_installation(home).into_iter().map(|check| check.excused(!installed)));
    checks.extend(
        confined_browsers().map(|problem| Check::of("confinement", Err(problem)).excused(!connected.is_empty())),
    );
    if installed && connected.is_empty() {
        let fix = format!(
            "none is connected. Open it, and check in chrome://extensions that Tabwarden is loaded from {} and is on.",
            home.extension().display()
        );
        checks.push(Check::of("your Chrome", Err(fix)));
    }
    for profile in &connected {
        let result = match profile.version.as_deref() {
            Some(VERSION) if ENABLED.value(&profile.settings, false) != "true" => {
                Err("is switched off. Turn it on in the options page.".into())
            }
            Some(VERSION) => Ok(format!("is connected, with {}", counted(profile.tabs.len(), "agent tab"))),
            other => Err(format!(
                "runs extension {}, not {VERSION}. Run `tabwarden install`, then reload it in chrome://extensions.",
                other.unwrap_or("?")
            )),
        };
        let named = |detail| format!("{} {detail}", profile.name);
        checks.push(Check::of("your Chrome", result.map(named).map_err(named)));
    }

    let program = environment::launch().map_err(anyhow::Error::from).and_then(|launch| launcher::find_browser(&launch));
    let program = program.map(|path| path.display().to_string()).map_err(|error| error.to_string());
    checks.push(Check::of("managed browser", program).excused(!connected.is_empty()));
    let problems = profiles
        .iter()
        .filter_map(|profile| Some(format!("{} last failed: {}", profile.name, profile.problem.as_ref()?)));
    checks.extend(problems.map(|problem| Check::of("managed browser", Err(problem)).excused(true)));
    checks
}

async fn hub_status(home: &Home) -> Result<Status, String> {
    if let Some(error) = ipc::connect(home).await.err().filter(|error| error.kind() == ErrorKind::PermissionDenied) {
        return Err(hub_start::socket_denied(home, &error).message);
    }
    let client = Client::with_launch(home.clone(), Tabs::Kept, environment::launch().unwrap_or_default());
    client.admin(GetStatus).await.map_err(|failure| failure.message.replace(hub_start::RUN_DOCTOR, ""))
}

fn check_installation(home: &Home) -> Vec<Check> {
    let dir = home.extension();
    let launcher = host::launcher_path(home);
    let registered = registrations(home);
    let reinstall = |problem: &str| Err(format!("{problem}. Run `tabwarden install`."));
    if registered.is_empty() {
        return vec![Check::of("your Chrome", reinstall("not set up, so agents get a managed profile"))];
    }
    let files = match extension::version_in(&dir) {
        _ if extension::is_current(&dir) => Ok(dir.display().to_string()),
        Some(version) if version != VERSION => {
            reinstall(&format!("the files are of version {version}, and this program is {VERSION}"))
        }
        _ => reinstall("files are missing or from another build"),
    };
    let script = match fs::read_to_string(&launcher).ok() == host::launcher_script(home).ok() {
        true => Ok(launcher.display().to_string()),
        false => reinstall("the script that Chrome starts is missing, or starts another copy of Tabwarden"),
    };
    let origin = json!(host::origin_of(&extension::id()));
    let hosts = registered.into_iter().map(|registration| {
        let admits = |manifest: &serde_json::Value| {
            manifest["allowed_origins"].as_array().is_some_and(|origins| origins.contains(&origin))
        };
        let result = match registration.read() {
            Some(manifest) if manifest["path"] == json!(launcher) && admits(&manifest) => Ok(registration.browser),
            Some(_) => {
                reinstall(&format!("{} leads to another TABWARDEN_HOME or extension", registration.manifest.display()))
            }
            None => reinstall(&format!("{} is missing or unreadable", registration.manifest.display())),
        };
        Check::of("native host", result)
    });
    [Check::of("extension", files), Check::of("launcher", script)].into_iter().chain(hosts).collect()
}
