//! `doctor`: checks each link of the chain from an agent to a page, and names the fix for one that is broken.

use std::io::ErrorKind;

use protocol::admin::{GetStatus, Status};
use protocol::catalog::Step;
use protocol::fleet::ProfileState;
use protocol::settings::ENABLED;
use protocol::{Action, CALL_BUDGET_MS, Code, Failure, VERSION, counted, names};
use serde::Serialize;

use crate::call_options::CallOptions;
use crate::client::{Client, Tabs};
use crate::home::Home;
use crate::install::browsers::{bundle_warning, confined_browsers};
use crate::install::host::registrations;
use crate::install::{agents, copies, packaged_app, policies};
use crate::{disk, environment, extension, hub_start, ipc, launcher, store};

const AGENT: &str = "doctor";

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
        checks.extend(packaged_app::warning().map(|problem| Check::of("confinement", Err(problem))));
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
    let shared_bundle = program.as_deref().ok().and_then(bundle_warning);
    let program = program.map(|path| path.display().to_string()).map_err(|error| error.to_string());
    let may_try_managed = program.is_ok() && !installed && checks.iter().all(|check| check.verdict != Verdict::Broken);
    checks.push(Check::of("managed browser", program).excused(!connected.is_empty()));
    checks.extend(shared_bundle.map(|warning| Check::of("managed browser", Err(warning)).excused(true)));
    // Where agents would go.
    for profile in &connected {
        checks.push(try_page(home, &profile.name).await);
    }
    if may_try_managed && connected.is_empty() {
        checks.push(try_page(home, names::DEFAULT_PROFILE).await);
    }
    checks.extend(agents::known().iter().filter_map(check_agent));
    let works = checks.iter().all(|check| check.verdict != Verdict::Broken);
    checks.extend(policies::obstacles().into_iter().map(|policy| Check::of("policy", Err(policy)).excused(works)));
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

/// One that is broken is only a note, since other agents may work.
fn check_agent(agent: &agents::KnownAgent) -> Option<Check> {
    let (title, program) = (agent.title, agent.program_for_tabwarden()?);
    let missing =
        |_| format!("{title} starts {program}, which is missing. Run `tabwarden install --add-to {}`.", agent.name);
    Some(Check::of("agent", which::which(&program).map(|_| title.to_owned()).map_err(missing)).excused(true))
}

fn check_installation(home: &Home) -> Vec<Check> {
    let dir = home.extension();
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
    let hosts = registered.into_iter().map(|registration| {
        let manifest = registration.manifest.display();
        let result = match registration.program() {
            None => reinstall(&format!("{manifest} is missing or unreadable")),
            Some(_) if !registration.leads_to(home) || !registration.extension_ids().contains(&extension::id()) => {
                reinstall(&format!("{manifest} leads to another TABWARDEN_HOME or extension"))
            }
            Some(_) if !registration.is_found() => {
                reinstall(&format!("{}'s key in the registry doesn't name {manifest}", registration.browser))
            }
            Some(program) if !program.exists() => reinstall(&format!("{} is missing", program.display())),
            Some(program) if copies::version_of(home, &program).as_deref() != Some(VERSION) => {
                reinstall(&format!("{} starts another version of Tabwarden", registration.browser))
            }
            Some(_) => Ok(registration.browser.clone()),
        };
        Check::of("native host", result)
    });
    let program = copies::stable_path(home);
    let copy = if program.exists() {
        Ok(program.display().to_string())
    } else {
        reinstall("the copy that agents start is missing")
    };
    [Check::of("extension", files), Check::of("launcher", copy)].into_iter().chain(hosts).collect()
}

/// Opens a blank page as an agent would, which takes the debugger and the reader, and closes it.
async fn try_page(home: &Home, profile: &str) -> Check {
    let client = Client::with_launch(home.clone(), Tabs::Kept, environment::launch().unwrap_or_default());
    let caller = client.caller(AGENT);
    let call = |step| client.call(&caller, step, CallOptions::within(CALL_BUDGET_MS));
    let profile_name = Some(profile.to_owned());
    let open = |url| Action::Open { url, new: true, name: None, profile: profile_name, private: true };
    let reply = match "about:blank".parse().map(open) {
        Ok(action) => call(action.into()).await,
        Err(why) => Failure::bad_request(why).into(),
    };
    if reply.tab.is_some() {
        call(Step { tab: reply.tab.clone(), ..Action::Close {}.into() }).await;
    }
    let result = match reply.code {
        None => Ok(format!("one was opened and read in {profile}")),
        Some(_) => {
            Err(format!("none could be read in {profile}: {}", reply.headline.replace(hub_start::RUN_DOCTOR, "")))
        }
    };
    // The owner's own choice is no fault.
    Check::of("a page", result).excused(matches!(reply.code, Some(Code::Stopped | Code::SwitchedOff | Code::Full)))
}
