//! Carries one call to its browser, and its reply back. A call is sent again only if it has not begun.

use std::rc::Rc;
use std::time::Duration;

use protocol::action::Effect;
use protocol::audit::{Record, outcome_id};
use protocol::fleet::Driver;
use protocol::site::Site;
use protocol::wire::{Call, ToBrowser};
use protocol::{Action, Code, Failure, Reply, names, shorten};
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::profile::{Profile, REJOIN};
use super::state::{AwaitedReply, ConnectedClient, Hub};
use crate::util::Outcome;

const MAX_ATTEMPTS: usize = 10;
/// A year, so that no client's number overflows the clock.
const MAX_BUDGET_MS: u64 = 365 * 86_400_000;
/// How much longer than its budget a call waits for the browser's own `timeout`.
const GRACE: Duration = Duration::from_millis(500);

/// A call that a browser has. Dropped without its reply, it is cancelled there.
struct CallInBrowser<'a> {
    hub: &'a Hub,
    profile: &'a str,
    id: &'a str,
}

impl Drop for CallInBrowser<'_> {
    fn drop(&mut self) {
        let unanswered = self.hub.replies.borrow_mut().remove(self.id).is_some();
        let _ = self.hub.with_profile(self.profile, |profile| {
            profile.calls = profile.calls.saturating_sub(1);
            profile.used_at = Instant::now();
            if unanswered {
                profile.send(&ToBrowser::Cancel { id: self.id.to_owned() });
            }
        });
        self.hub.changed.notify_waiters();
    }
}

impl Hub {
    pub(super) async fn serve_call(self: &Rc<Self>, client: &ConnectedClient, call: Call) -> Reply {
        if let Err(full) = self.resume_if_there_is_room() {
            return self.refuse_unrecorded(&call, full).into();
        }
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
            record.site = match &call.action {
                Action::Open { url, .. } => Site::of(&url.0).map(|site| site.to_string()),
                Action::Tabs {} => None,
                _ => record.tab.as_deref().and_then(|tab| self.site_of_tab(tab)),
            };
            record.duration_ms = Some(started.elapsed().as_millis() as u64);
            reply = self.record(record).map_or_else(Reply::from, |()| reply);
        }
        reply.notices.extend(given);
        reply
    }

    /// A call that is sent again may have begun under an earlier hub.
    fn refuse_unrecorded(&self, call: &Call, why: Failure) -> Failure {
        if self.store.has_intent(&call.id) { Failure::outcome_unknown() } else { why }
    }

    /// An agent that got a tab while it wasn't waiting learns of it from its next reply, whatever that is about.
    fn tell_of_given_tabs(&self, call: &Call) -> Vec<String> {
        let agent = &call.caller.agent;
        let mut notices = Vec::new();
        for profile in self.profiles.borrow().values() {
            for tab in &profile.view.tabs {
                if matches!(&tab.driver, Driver::Agent { name, claim_by_ms: Some(_), .. } if name == agent) {
                    profile.send(&ToBrowser::Told { agent: agent.clone() });
                    let says_so_itself =
                        call.action.effect() == Effect::Arranges && call.tab.as_ref() == Some(&tab.name);
                    if !says_so_itself {
                        notices.push(format!("The tab {0} was passed to you, and is yours now: tab={0}.", tab.name));
                    }
                }
            }
        }
        notices
    }

    async fn forward(self: &Rc<Self>, client: &ConnectedClient, call: &Call, record: &mut Record) -> Outcome<Reply> {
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
            record.profile = Some(route.profile.clone());
            record.tab = route.tab.clone();
            let connection = self.connect_to_profile(&route.profile, &client.launch, deadline).await?;
            let budget_ms = deadline.saturating_duration_since(Instant::now()).as_millis() as u64;
            let routed = Call { tab: route.tab, budget_ms, ..call.clone() };
            let sent = self.send_call(client, &route.profile, connection, routed, deadline).await;
            if Instant::now() >= deadline {
                self.restart_if_stuck(&route.profile, &call.action);
            }
            if let Some(mut reply) = sent? {
                if reply.tab.is_some() {
                    reply.notices.extend(route.notice.map(str::to_owned));
                }
                self.keep_in_journal(call, &route.profile, &mut reply);
                self.hint_at_flows(call, &mut reply).await;
                return Ok(reply);
            }
            self.check_survival(&route.profile).await?;
        }
        Err(Failure::unavailable("the browser keeps losing its connection. Run `tabwarden doctor`."))
    }

    /// `None` if the connection was lost first.
    async fn send_call(
        &self,
        client: &ConnectedClient,
        profile: &str,
        connection: u64,
        call: Call,
        deadline: Instant,
    ) -> Outcome<Option<Reply>> {
        let id = call.id.clone();
        let (sender, reply) = oneshot::channel();
        let sent = self.with_profile(profile, |profile| {
            profile.calls += 1;
            profile.send(&ToBrowser::Call(Box::new(call)))
        })?;
        self.replies.borrow_mut().insert(id.clone(), AwaitedReply { reply: sender, client: client.outbox.clone() });
        let _in_browser = CallInBrowser { hub: self, profile, id: &id };
        let is_lost = || !sent || self.with_profile(profile, |profile| profile.connection_id()) != Ok(Some(connection));
        tokio::select! {
            biased;
            reply = reply => Ok(reply.ok()),
            lost = self.wait_until(deadline + GRACE, is_lost) => match lost {
                true => Ok(None),
                false => Err(Code::Timeout.because("the browser did not answer in time. Run `tabwarden doctor`.")),
            },
        }
    }

    /// A managed browser's connection may be lost with only its worker, which is back in a moment.
    async fn check_survival(&self, name: &str) -> Outcome<()> {
        let is_decided = |profile: &Profile| profile.connection.is_some() || profile.browser.is_none();
        self.wait_until(Instant::now() + 5 * REJOIN, || self.profiles.borrow().get(name).is_none_or(is_decided)).await;
        let problem = match self.profiles.borrow().get(name) {
            Some(Profile { view, connection: None, browser: None, .. }) if view.managed => view.problem.clone(),
            Some(_) => return Ok(()),
            None => None,
        };
        let how = problem.unwrap_or_else(|| "it was stopped".into());
        Err(Code::Crashed.because(format!(
            "the browser of {name} ended during the call ({how}). Its tabs are saved; take a snapshot to bring this one back."
        )))
    }
}
