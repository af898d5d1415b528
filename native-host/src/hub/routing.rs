//! Which profile and tab a call is for.

use protocol::fleet::{ProfileState, ProfileView, TabEntry};
use protocol::names::DEFAULT_PROFILE;
use protocol::pass::{Pass, WantedPass};
use protocol::wire::{Call, Caller};
use protocol::{Action, Code, Failure};

use super::managed::closed_browser;
use super::profile_changes::Editor;
use super::state::{ConnectedClient, Hub};
use crate::util::{Outcome, now_ms};

const NOT_THE_OWNERS_CHROME: &str =
    "This is the managed profile `default`, not the user's own Chrome (`tabwarden install` connects that).";

pub struct Route {
    pub profile: String,
    /// `None` opens a new tab.
    pub tab: Option<String>,
    pub notice: Option<&'static str>,
}

/// What an action says about opening a tab.
#[derive(Default)]
struct Opening<'a> {
    may_open: bool,
    new: bool,
    named: bool,
    private: bool,
    profile: Option<&'a str>,
}

impl<'a> Opening<'a> {
    fn of(action: &'a Action) -> Self {
        match action {
            Action::Open { new, name, profile, private, .. } => Self {
                may_open: true,
                new: *new,
                named: name.is_some(),
                private: *private,
                profile: profile.as_deref(),
            },
            // A script's `page.goto` opens the first tab.
            Action::Code { .. } => Self { may_open: true, ..Self::default() },
            _ => Self::default(),
        }
    }
}

impl Hub {
    async fn known_tab(&self, name: &str, agent: &str) -> Option<(String, TabEntry)> {
        if self.find_tab(name).is_none() {
            // A shared tab is in no manifest until its browser has reported.
            self.wait_for_owner_browsers().await;
        }
        self.find_tab(name).filter(|(_, tab)| tab.known_to(agent))
    }

    /// The tab that the agent last opened or drove. If that is not in `profile`, the newest of its tabs that is.
    async fn current_tab(&self, agent: &str, profile: Option<&str>) -> Option<(String, TabEntry)> {
        let Some(name) = self.store.current_tab(agent).ok().flatten() else {
            return self.only_given_tab(agent, profile);
        };
        let (its_profile, tab) = self.known_tab(&name, agent).await?;
        if profile.is_none_or(|wanted| wanted == its_profile) {
            return Some((its_profile, tab));
        }
        let view = self.profile_views().into_iter().find(|view| Some(view.name.as_str()) == profile)?;
        let own = view.tabs.into_iter().filter(|tab| tab.driver.agent().or(tab.opened_by.as_deref()) == Some(agent));
        own.max_by_key(|tab| tab.opened_ms).map(|tab| (view.name, tab))
    }

    /// The tab of another's that the agent has or waits for, if there is just one. Its own don't count: that would
    /// move an agent whose tab has closed without telling it.
    fn only_given_tab(&self, agent: &str, profile: Option<&str>) -> Option<(String, TabEntry)> {
        let is_given = |tab: &TabEntry| {
            tab.opened_by.as_deref() != Some(agent)
                && (tab.driver.agent() == Some(agent) || tab.queue.iter().any(|queued| queued == agent))
        };
        let mut given = Vec::new();
        for view in self.profile_views() {
            if profile.is_none_or(|wanted| wanted == view.name) {
                given.extend(view.tabs.into_iter().filter(is_given).map(|tab| (view.name.clone(), tab)));
            }
        }
        if given.len() == 1 { given.pop() } else { None }
    }

    /// Another profile knows nothing of an agent's pass, so while that lasts its calls go nowhere else.
    pub(super) async fn route(&self, client: &ConnectedClient, call: &Call) -> Outcome<Route> {
        let with_pass = self.profiles_with_pass(&call.caller);
        let usual = client.profile.as_deref().or(with_pass.first().map(String::as_str));
        let is_harmless = matches!(call.action, Action::Pass(_) | Action::Release { .. } | Action::Close {});
        let check_pass = |profile: &str| match with_pass.first() {
            Some(own) if !is_harmless && with_pass.iter().all(|other| other != profile) => {
                Err(Code::Denied.because(format!(
                    "your pass confines you to the profile {own}; `open` with `new` makes a tab there. To work in \
                 {profile}, ask with `pass` and `profile` {profile}."
                )))
            }
            _ => Ok(()),
        };
        // Before a profile is made for it.
        if let Opening { new: true, profile, .. } = Opening::of(&call.action) {
            profile.or(usual).map_or(Ok(()), check_pass)?;
        }
        // It gets a tab of its own, which the agent can't use otherwise.
        if let Some(profile) = self.profile_of_passed_flow(call) {
            return Ok(Route { profile, tab: None, notice: None });
        }
        let route = match &call.action {
            Action::Borrow { .. } => self.route_to_owner(usual).await?,
            Action::Pass(WantedPass { profile, .. }) | Action::Secrets { profile } => {
                self.route_to_profile(call, profile.as_deref().or(usual)).await?
            }
            _ => self.route_to_tab(call, client.profile.as_deref(), usual).await?,
        };
        check_pass(&route.profile).map(|()| route)
    }

    /// For the first step of a flow that the caller's pass names.
    fn profile_of_passed_flow(&self, call: &Call) -> Option<String> {
        let step = call.flow.as_ref().filter(|step| step.number == 1)?;
        let names_it = |pass: &Pass| pass.until_ms > now_ms() && pass.flows.contains_key(&step.name);
        self.profile_where(|profile| profile.view.approvals.pass_of(&call.caller).is_some_and(names_it))
    }

    fn profiles_with_pass(&self, caller: &Caller) -> Vec<String> {
        let has_pass =
            |view: &&ProfileView| view.approvals.pass_of(caller).is_some_and(|pass| pass.until_ms > now_ms());
        let profiles = self.profiles.borrow();
        profiles.values().map(|profile| &profile.view).filter(has_pass).map(|view| view.name.clone()).collect()
    }

    /// For a verb about a profile: the one that the agent's next step would be in.
    async fn route_to_profile(&self, call: &Call, wanted: Option<&str>) -> Outcome<Route> {
        let agent = &call.caller.agent;
        let tab = match &call.tab {
            Some(name) => Some(self.known_tab(name, agent).await.ok_or_else(|| Failure::no_such_tab(name))?),
            None => self.current_tab(agent, None).await,
        };
        let Some(profile) = wanted.map(str::to_owned).or(tab.map(|(profile, _)| profile)) else {
            return self.default_route(agent).await;
        };
        self.route_to_named(&profile, agent, false)
    }

    /// `preferred` narrows the search for the current tab, and `usual` is where a new one goes.
    async fn route_to_tab(&self, call: &Call, preferred: Option<&str>, usual: Option<&str>) -> Outcome<Route> {
        let agent = &call.caller.agent;
        let opening = Opening::of(&call.action);
        let wanted = opening.profile.or(if opening.may_open { usual } else { preferred });
        let existing = match &call.tab {
            _ if opening.new || opening.named => None,
            Some(name) => Some(self.known_tab(name, agent).await.ok_or_else(|| Failure::no_such_tab(name))?),
            None => self.current_tab(agent, wanted).await,
        };
        if let Some((profile, tab)) = existing
            && (!opening.private || tab.private_to.is_some())
        {
            if opening.profile.is_some_and(|named| named != profile) {
                return Err(Failure::bad_request(format!(
                    "{} is in the profile {profile}. Leave out `tab` or `profile`.",
                    tab.name
                )));
            }
            return Ok(Route { profile, tab: Some(tab.name), notice: None });
        }
        if !opening.may_open {
            return Err(Code::NoTab
                .because(format!("{agent} has no current tab. Call `open`, or pass a `tab` that `tabs` lists.")));
        }
        match wanted {
            Some(profile) => self.route_to_named(profile, agent, opening.new),
            None => self.default_route(agent).await,
        }
    }

    fn route_to_named(&self, profile: &str, agent: &str, may_make_it: bool) -> Outcome<Route> {
        protocol::names::check("profile", profile).map_err(Failure::bad_request)?;
        let mut notice = None;
        if let Err(missing) = self.with_profile(profile, |_| ()) {
            if !may_make_it && profile != DEFAULT_PROFILE {
                return Err(missing);
            }
            self.add_managed(profile, Editor::Client(Some(agent)))?;
            notice = Some("The managed profile is new.");
        }
        Ok(Route { profile: profile.to_owned(), tab: None, notice })
    }

    /// Only the owner's own browser has tabs to lend, wherever the agent has worked so far.
    async fn route_to_owner(&self, wanted: Option<&str>) -> Outcome<Route> {
        self.wait_for_owner_browsers().await;
        let open = self.profile_views().into_iter().filter(|view| !view.managed && view.state == ProfileState::Running);
        let best = open.min_by_key(|view| (Some(view.name.as_str()) != wanted, !view.is_default));
        let none = "`borrow` needs the user's own Chrome, which is not connected. Ask them to open it; `tabwarden install` connects it.";
        Ok(Route { profile: best.ok_or_else(|| Failure::unavailable(none))?.name, tab: None, notice: None })
    }

    async fn default_route(&self, agent: &str) -> Outcome<Route> {
        let route = |profile: &str, notice| Ok(Route { profile: profile.to_owned(), tab: None, notice });
        if let Some(marked) = self.profile_views().iter().find(|view| view.is_default) {
            return route(&marked.name, None);
        }
        self.wait_for_owner_browsers().await;
        let owners: Vec<_> = self.profile_views().into_iter().filter(|view| !view.managed).collect();
        let connected: Vec<_> =
            owners.iter().filter(|view| view.state == ProfileState::Running).map(|view| view.name.as_str()).collect();
        match (&connected[..], owners.first()) {
            ([only], _) => route(only, None),
            ([], Some(closed)) => Err(closed_browser(&closed.name)),
            ([], None) => {
                self.ensure_managed(DEFAULT_PROFILE, Editor::Client(Some(agent)))?;
                let is_known =
                    self.current_tab(agent, None).await.is_some_and(|(profile, _)| profile == DEFAULT_PROFILE);
                route(DEFAULT_PROFILE, if is_known { None } else { Some(NOT_THE_OWNERS_CHROME) })
            }
            (several, _) => Err(Failure::bad_request(format!(
                "several of the owner's profiles are connected: {}. Pass one as `profile`, or ask the owner to mark a default.",
                several.join(", ")
            ))),
        }
    }
}
