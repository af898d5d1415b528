//! Which profile and tab a call is for.

use protocol::fleet::{ProfileState, TabEntry};
use protocol::names::DEFAULT_PROFILE;
use protocol::wire::Call;
use protocol::{Action, Code, Failure};

use super::Hub;
use super::clients::Client;
use crate::Outcome;

pub struct Route {
    pub profile: String,
    /// `None` opens a new tab.
    pub tab: Option<String>,
    pub notice: Option<&'static str>,
}

impl Hub {
    /// Gives the owner's browsers the moment that they need to find a new hub, or to restart their worker.
    pub(super) async fn await_owners(&self) {
        let awaited = || {
            let profiles = self.profiles.borrow();
            profiles
                .values()
                .filter(|profile| !profile.view.managed && profile.link.is_none())
                .map(|profile| profile.expected_until)
                .max()
        };
        if let Some(deadline) = awaited() {
            self.until(deadline, || awaited().is_none_or(|latest| latest < tokio::time::Instant::now()).then_some(()))
                .await;
        }
    }

    async fn known_tab(&self, name: &str, agent: &str) -> Option<(String, TabEntry)> {
        if self.find_tab(name).is_none() {
            // A shared tab is in no manifest until its browser has reported.
            self.await_owners().await;
        }
        self.find_tab(name).filter(|(_, tab)| tab.known_to(agent))
    }

    /// The tab that the agent last opened or drove, or else the newest that it has or waits for.
    async fn current_tab(&self, agent: &str, profile: Option<&str>) -> Option<(String, TabEntry)> {
        let fits = |name: &str| profile.is_none_or(|wanted| wanted == name);
        let Some(name) = self.store.current_tab(agent).ok().flatten() else {
            // Not one that it merely has: that would move an agent whose tab has closed without telling it.
            let given = |tab: &TabEntry| {
                tab.opened_by.as_deref() != Some(agent)
                    && (tab.driver.agent() == Some(agent) || tab.queue.iter().any(|queued| queued == agent))
            };
            let views = self.profile_views().into_iter().filter(|view| fits(&view.name));
            let mut all =
                views.flat_map(|view| view.tabs.into_iter().filter(given).map(move |tab| (view.name.clone(), tab)));
            return all.next().filter(|_| all.next().is_none());
        };
        let current = self.known_tab(&name, agent).await?;
        if fits(&current.0) {
            return Some(current);
        }
        let view = self.profile_views().into_iter().find(|view| fits(&view.name))?;
        let own = view.tabs.into_iter().filter(|tab| tab.driver.agent().or(tab.opened_by.as_deref()) == Some(agent));
        own.max_by_key(|tab| tab.opened_ms).map(|tab| (view.name, tab))
    }

    pub(super) async fn route(&self, client: &Client, call: &Call) -> Outcome<Route> {
        let agent = &call.caller.agent;
        let (opens, new, named, private, asked) = match &call.action {
            Action::Open { new, name, profile, private, .. } => {
                (true, *new, name.is_some(), *private, profile.as_deref())
            }
            // A script's `page.goto` opens the first tab.
            Action::Code { .. } => (true, false, false, false, None),
            _ => (false, false, false, false, None),
        };
        let wanted = asked.or(client.profile.as_deref());
        let existing = match &call.tab {
            _ if new || named => None,
            Some(name) => Some(self.known_tab(name, agent).await.ok_or_else(|| Failure::no_such_tab(name))?),
            None => self.current_tab(agent, wanted).await,
        };
        if let Some((profile, tab)) = existing.filter(|(_, tab)| !private || tab.private_to.is_some()) {
            if asked.is_some_and(|asked| asked != profile) {
                return Err(Failure::bad_request(format!(
                    "{} is in the profile {profile}. Leave out `tab` or `profile`.",
                    tab.name
                )));
            }
            return Ok(Route { profile, tab: Some(tab.name), notice: None });
        }
        if !opens {
            return Err(Code::NoTab
                .because(format!("{agent} has no current tab. Call `open`, or pass a `tab` that `tabs` lists.")));
        }
        let Some(profile) = wanted else { return self.default_route().await };
        protocol::names::check("profile", profile).map_err(Failure::bad_request)?;
        let missing = self.with_profile(profile, |_| ()).err();
        let notice = match missing {
            Some(_) if new || profile == DEFAULT_PROFILE => {
                self.add_managed(profile).map(|()| Some("The managed profile is new."))?
            }
            Some(failure) => return Err(failure),
            None => None,
        };
        Ok(Route { profile: profile.to_owned(), tab: None, notice })
    }

    async fn default_route(&self) -> Outcome<Route> {
        let route = |profile: &str, notice| Ok(Route { profile: profile.to_owned(), tab: None, notice });
        if let Some(marked) = self.profile_views().iter().find(|view| view.is_default) {
            return route(&marked.name, None);
        }
        self.await_owners().await;
        let owners: Vec<_> = self.profile_views().into_iter().filter(|view| !view.managed).collect();
        let connected: Vec<_> =
            owners.iter().filter(|view| view.state == ProfileState::Running).map(|view| view.name.as_str()).collect();
        match (&connected[..], owners.first()) {
            ([only], _) => route(only, None),
            ([], Some(closed)) => Err(closed_browser(&closed.name)),
            ([], None) => {
                self.ensure_managed(DEFAULT_PROFILE)?;
                route(
                    DEFAULT_PROFILE,
                    Some(
                        "This is the managed profile `default`, not the user's own Chrome (`tabwarden install` connects that).",
                    ),
                )
            }
            (several, _) => Err(Failure::bad_request(format!(
                "several of the owner's profiles are connected: {}. Pass one as `profile`, or ask the owner to mark a default.",
                several.join(", ")
            ))),
        }
    }
}

pub fn closed_browser(profile: &str) -> Failure {
    Failure::unavailable(format!(
        "the owner's Chrome ({profile}) is not connected. Ask the user to open it, or `open` with profile={DEFAULT_PROFILE} \
         for a separate browser without their logins. `tabwarden doctor` finds other causes."
    ))
}
