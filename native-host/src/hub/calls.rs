//! Carries one call to its browser, and its reply back. A call is sent again only if it has not begun.

use std::rc::Rc;
use std::time::Duration;

use protocol::action::Effect;
use protocol::audit::{Record, outcome_id};
use protocol::fleet::Driver;
use protocol::reply::TabSummary;
use protocol::wire::{Call, ToBrowser};
use protocol::{Action, Code, Failure, Reply, counted, names, shorten};
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::clients::Client;
use super::routing::closed_browser;
use super::{Hub, REJOIN};
use crate::Outcome;

const MAX_ATTEMPTS: usize = 10;
/// In the text of `tabs`; its JSON has them all.
const MAX_LISTED_TABS: usize = 200;
/// A year: `hold` asks for as long as it can get.
const MAX_BUDGET_MS: u64 = 365 * 86_400_000;
/// How much longer than its budget a call waits for the browser's own `timeout`.
const GRACE: Duration = Duration::from_millis(500);

/// A call that a browser has. Dropped without its reply, it is cancelled there.
struct Sent<'a> {
    hub: &'a Hub,
    profile: &'a str,
    id: &'a str,
}

impl Drop for Sent<'_> {
    fn drop(&mut self) {
        let unanswered = self.hub.replies.borrow_mut().remove(self.id).is_some();
        let _ = self.hub.with_profile(self.profile, |profile| {
            (profile.calls, profile.used_at) = (profile.calls.saturating_sub(1), Instant::now());
            unanswered && profile.send(&ToBrowser::Cancel { id: self.id.to_owned() })
        });
        self.hub.changed.notify_waiters();
    }
}

impl Hub {
    pub(super) async fn serve_call(self: &Rc<Self>, client: &Client, call: Call) -> Reply {
        let started = Instant::now();
        let given = self.tell_of_given_tabs(&call);
        let mut record = Record {
            id: outcome_id(&call.id),
            agent: Some(shorten(&call.caller.agent, names::MAX_NAME_CHARS)),
            tab: call.tab.clone(),
            verb: call.action.verb().into(),
            ..Record::default()
        };
        let answered_here = match call.action {
            Action::Tabs {} => self.list_tabs(&call.caller).await,
            _ => match self.forward(client, &call, &mut record).await {
                Ok(reply) => return Reply { notices: [given, reply.notices].concat(), ..reply },
                Err(failure) => Err(failure),
            },
        };
        let mut reply = answered_here.unwrap_or_else(Reply::from);
        // An intent without an outcome is how the log says `outcome_unknown`.
        if reply.code != Some(Code::OutcomeUnknown) {
            record.outcome = Some(reply.code.map_or("ok", Code::name).into());
            record.duration_ms = Some(started.elapsed().as_millis() as u64);
            reply = self.record(record).map_or_else(Reply::from, |()| reply);
        }
        reply.notices.extend(given);
        reply
    }

    /// An agent that got a tab while it wasn't waiting learns of it from its next reply, whatever that is about.
    fn tell_of_given_tabs(&self, call: &Call) -> Vec<String> {
        let (agent, mut notices) = (&call.caller.agent, Vec::new());
        for profile in self.profiles.borrow().values() {
            for tab in &profile.view.tabs {
                if matches!(&tab.driver, Driver::Agent { name, claim_by_ms: Some(_), .. } if name == agent) {
                    profile.send(&ToBrowser::Told { agent: agent.clone() });
                    let says_so_itself =
                        call.action.effect() == Effect::Arranges && call.tab.as_ref() == Some(&tab.name);
                    notices.extend(
                        (!says_so_itself)
                            .then(|| format!("The tab {0} was passed to you, and is yours now: tab={0}.", tab.name)),
                    );
                }
            }
        }
        notices
    }

    async fn forward(self: &Rc<Self>, client: &Client, call: &Call, record: &mut Record) -> Outcome<Reply> {
        names::check("agent", &call.caller.agent)
            .and_then(|()| call.action.validate())
            .map_err(Failure::bad_request)?;
        let deadline = Instant::now() + Duration::from_millis(call.budget_ms.min(MAX_BUDGET_MS));
        let repeatable = matches!(call.action, Action::Acquire { .. } | Action::Hold {});
        for _ in 0..MAX_ATTEMPTS {
            if !repeatable && self.store.has_intent(&call.id) {
                return Err(Failure::outcome_unknown());
            }
            let route = self.route(client, call).await?;
            (record.profile, record.tab) = (Some(route.profile.clone()), route.tab.clone());
            let link = self.reach(&route.profile, &client.launch, deadline).await?;
            let budget_ms = deadline.saturating_duration_since(Instant::now()).as_millis() as u64;
            if let Some(mut reply) = self
                .exchange(&route.profile, link, Call { tab: route.tab, budget_ms, ..call.clone() }, deadline)
                .await?
            {
                reply.notices.extend(route.notice.filter(|_| reply.tab.is_some()).map(str::to_owned));
                return Ok(reply);
            }
            self.check_survival(&route.profile).await?;
        }
        Err(Failure::unavailable("the browser keeps losing its connection. Run `tabwarden doctor`."))
    }

    /// The profile's link, after starting its browser if it is a managed one.
    pub(super) async fn reach(
        self: &Rc<Self>,
        name: &str,
        launch: &protocol::wire::Launch,
        deadline: Instant,
    ) -> Outcome<u64> {
        let link = || self.with_profile(name, |profile| profile.link_id()).ok().flatten();
        let (managed, expected_until) =
            self.with_profile(name, |profile| (profile.view.managed, profile.expected_until))?;
        match link() {
            Some(link) => Ok(link),
            None if managed => self.start_browser(name, launch, deadline).await,
            None if self.profiles.borrow().get(name).is_some_and(|profile| !self.settings_of(profile).enabled) => {
                Err(Failure::switched_off())
            }
            None => self.until(expected_until, link).await.ok_or_else(|| closed_browser(name)),
        }
    }

    /// `None` if the link was lost first.
    async fn exchange(&self, profile: &str, link: u64, call: Call, deadline: Instant) -> Outcome<Option<Reply>> {
        let (id, (sender, reply)) = (call.id.clone(), oneshot::channel());
        let sent = self.with_profile(profile, |profile| {
            profile.calls += 1;
            profile.send(&ToBrowser::Call(Box::new(call)))
        })?;
        self.replies.borrow_mut().insert(id.clone(), sender);
        let _sent = Sent { hub: self, profile, id: &id };
        let is_lost =
            || (!sent || self.with_profile(profile, |profile| profile.link_id()) != Ok(Some(link))).then_some(());
        tokio::select! {
            biased;
            reply = reply => Ok(reply.ok()),
            lost = self.until(deadline + GRACE, is_lost) => match lost {
                Some(()) => Ok(None),
                None => Err(Code::Timeout.because("the browser did not answer in time. Run `tabwarden doctor`.")),
            },
        }
    }

    /// A managed browser's link may be lost with only its worker, which is back in a moment.
    async fn check_survival(&self, name: &str) -> Outcome<()> {
        let fate = || {
            let fate = self.with_profile(name, |profile| match (&profile.link, &profile.browser) {
                (None, None) if profile.view.managed => Some(Err(profile.view.problem.clone())),
                (None, Some(_)) => None,
                _ => Some(Ok(())),
            });
            fate.unwrap_or(Some(Err(None)))
        };
        self.until(Instant::now() + 5 * REJOIN, fate).await.unwrap_or(Ok(())).map_err(|problem| {
            let how = problem.unwrap_or_else(|| "it was stopped".into());
            Code::Crashed.because(format!("the browser of {name} ended during the call ({how}). Its tabs are saved; take a snapshot to bring this one back."))
        })
    }

    async fn list_tabs(&self, caller: &protocol::wire::Caller) -> Outcome<Reply> {
        self.await_owners().await;
        let (agent, views) = (&caller.agent, self.profile_views());
        if views.iter().any(|view| view.stops.binds(agent, caller.process.as_deref())) {
            return Err(Failure::stopped(agent));
        }
        let is_on =
            |name: &str| self.profiles.borrow().get(name).is_some_and(|profile| self.settings_of(profile).enabled);
        if !views.is_empty() && !views.iter().any(|view| is_on(&view.name)) {
            return Err(Failure::switched_off());
        }
        let current = self.store.current_tab(agent).ok().flatten();
        let (mut tabs, mut notices) = (Vec::new(), Vec::new());
        for view in views.into_iter().filter(|view| is_on(&view.name)) {
            for tab in view.tabs.into_iter().filter(|tab| tab.known_to(agent)) {
                let driver = tab.driver.label().map(str::to_owned);
                let line = [
                    Some(format!("{} ({}, {}) {}", tab.name, view.name, tab.state.name(), shorten(&tab.url, 150))),
                    Some(driver.as_ref().map_or_else(|| "free".to_owned(), |driver| format!("driver: {driver}"))),
                    (!tab.queue.is_empty()).then(|| format!("queue: {}", tab.queue.join(", "))),
                    (current.as_ref() == Some(&tab.name)).then(|| "your current tab".to_owned()),
                ];
                notices.push(line.into_iter().flatten().collect::<Vec<_>>().join(" | "));
                tabs.push(TabSummary {
                    name: tab.name,
                    profile: view.name.clone(),
                    url: tab.url,
                    state: tab.state,
                    driver,
                    queue: tab.queue,
                });
            }
        }
        notices.drain(..notices.len().saturating_sub(MAX_LISTED_TABS));
        let headline =
            if tabs.is_empty() { "no tabs; `open` makes one".to_owned() } else { counted(tabs.len(), "tab") };
        Ok(Reply { notices, tabs: Some(tabs), ..Reply::saying(headline) })
    }
}
