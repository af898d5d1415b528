//! A connection from an extension, through its relay.

use std::rc::Rc;
use std::time::Duration;

use protocol::audit::Record;
use protocol::fleet::{ProfileView, TabEntry};
use protocol::names::{self, DEFAULT_PROFILE};
use protocol::wire::{Changes, ToBrowser, ToHub, Welcome};
use protocol::{Code, Reply, VERSION, is_newer};
use tokio::time::{Instant, timeout};

use super::profile::{Link, Profile};
use super::{Hub, REJOIN, Reader};
use crate::framing::{self, Frame, Outbox};
use crate::store::StoredProfile;
use crate::{Outcome, extension};

impl Hub {
    pub(super) async fn serve_browser(self: &Rc<Self>, token: Option<String>, mut reader: Reader, outbox: Outbox) {
        let Ok(Ok(ToHub::Hello { instance, version, browser })) =
            timeout(Duration::from_secs(10), framing::read_json(&mut reader)).await
        else {
            return;
        };
        let found = match &token {
            Some(token) => {
                self.profile_where(|profile| profile.browser.as_ref().is_some_and(|browser| browser.admits(token)))
            }
            None => self
                .profile_where(|profile| profile.instance.as_ref() == Some(&instance))
                .or_else(|| self.add_owners(&instance, &browser).ok()),
        };
        let Some(name) = found else { return };
        self.welcome(&name, &version, &outbox);

        // The profile counts as connected once its first report, which has all of its tabs, is in.
        let (id, mut unlinked) = (self.next_serial(), Some(outbox.clone()));
        while let Ok(frame) = framing::read(&mut reader).await {
            let Frame::Message(message) = frame else { continue };
            let Ok(message) = serde_json::from_slice::<ToHub>(&message) else { continue };
            if let Some(outbox) = unlinked.take_if(|_| matches!(message, ToHub::Changes(_))) {
                let _ = self.with_profile(&name, |profile| {
                    profile.link = Some(Link { id, outbox, watching: Default::default() });
                    (profile.view.version, profile.view.problem) = (Some(version.clone()), None);
                });
            }
            match self.profile_where(|profile| profile.link_id() == Some(id)) {
                Some(name) => self.hear(&name, message, &outbox).await,
                None if unlinked.is_none() => break,
                None => {}
            }
        }
        if let Some(name) = self.profile_where(|profile| profile.link_id() == Some(id)) {
            let _ = self.with_profile(&name, |profile| {
                (profile.link, profile.expected_until) = (None, Instant::now() + REJOIN + REJOIN / 2)
            });
            self.share_watching(&Default::default());
        }
    }

    fn profile_where(&self, fits: impl Fn(&Profile) -> bool) -> Option<String> {
        self.profiles.borrow().values().find(|profile| fits(profile)).map(|profile| profile.view.name.clone())
    }

    fn add_owners(&self, instance: &str, browser: &str) -> Outcome<String> {
        let name = names::first_unused(&names::slug(browser, "chrome"), |name| {
            name == DEFAULT_PROFILE || self.profiles.borrow().contains_key(name)
        });
        self.stored(self.store.add_profile(&name, Some(instance)))?;
        let view = ProfileView { name: name.clone(), ..ProfileView::default() };
        let stored = StoredProfile { view, instance: Some(instance.to_owned()), ..StoredProfile::default() };
        self.profiles.borrow_mut().insert(name.clone(), Profile::new(stored));
        Ok(name)
    }

    fn welcome(&self, name: &str, version: &str, outbox: &Outbox) {
        let profiles = self.profiles.borrow();
        let Some(profile) = profiles.get(name) else { return };
        let ProfileView { managed, tabs, stops, .. } = profile.view.clone();
        let update =
            extension::version_in(&self.home.extension()).is_some_and(|installed| is_newer(&installed, version));
        // Once only: an extension from a store, or from another folder, would come back as old as it was.
        let update = update && profile.view.version.as_deref() != Some(version);
        let policy = self.policy_of(profile);
        outbox.send(&ToBrowser::Welcome(Box::new(Welcome {
            profile: name.to_owned(),
            managed,
            version: VERSION.into(),
            update,
            tabs,
            stops,
            policy,
        })));
    }

    async fn hear(self: &Rc<Self>, name: &str, message: ToHub, outbox: &Outbox) {
        match message {
            ToHub::Reply { id, reply, record } => self.pass_reply(name, &id, *reply, *record),
            ToHub::Changes(changes) => self.apply(name, *changes),
            ToHub::Current { agent, tab } => self.keep(self.store.set_current_tab(&agent, &tab)),
            ToHub::Request { id, request } => self.take_request(name, id, request, outbox).await,
            ToHub::Done { id, result } => {
                drop(self.command_results.borrow_mut().remove(&id).map(|waiter| waiter.send(result)))
            }
            ToHub::Watching { tabs, fresh } => {
                let _ = self.with_profile(name, |profile| profile.link.as_mut().map(|link| link.watching = tabs));
                self.share_watching(&fresh);
            }
            ToHub::ViewerUpdate { tab, update } => self.pass_viewer_update(name, tab, update),
            ToHub::Log { message } => eprintln!("the extension of {name}: {}", protocol::shorten(&message, 200)),
            ToHub::Panic { message } => {
                eprintln!("the core of {name} panicked at {}", protocol::shorten(&message, 200))
            }
            ToHub::Hello { .. } => {}
        }
    }

    /// A reply goes out only after its record is stored.
    fn pass_reply(&self, profile: &str, id: &str, reply: Reply, record: Record) {
        let reply = match self.stored(self.store.append([Record { profile: Some(profile.to_owned()), ..record }])) {
            Ok(()) => reply,
            Err(failure) if self.store.has_intent(id) => Code::OutcomeUnknown
                .because(format!("the action began, but its outcome could not be stored: {}", failure.message))
                .into(),
            Err(failure) => failure.into(),
        };
        if let Some(waiter) = self.replies.borrow_mut().remove(id) {
            let _ = waiter.send(reply);
        }
    }

    fn apply(self: &Rc<Self>, name: &str, changes: Changes) {
        let mut profiles = self.profiles.borrow_mut();
        let Some(Profile { view, .. }) = profiles.get_mut(name) else { return };
        let is_gone = |tab: &mut TabEntry| {
            changes.gone.contains(&tab.name)
                || (changes.complete && changes.tabs.iter().all(|kept| kept.name != tab.name))
        };
        view.tabs.extract_if(.., is_gone).for_each(|tab| self.keep(self.store.remove_tab(&tab.name)));
        for tab in changes.tabs {
            let index = view.tabs.iter().position(|known| known.name == tab.name);
            if tab.opened_by.is_some() && index.is_none_or(|index| view.tabs[index].stored() != tab.stored()) {
                self.keep(self.store.save_tab(name, &tab));
            }
            match index {
                Some(index) => view.tabs[index] = tab,
                None => {
                    self.promised_names.borrow_mut().remove(&tab.name);
                    self.keep(self.store.use_tab_name(&tab.name).map(drop));
                    view.tabs.push(tab);
                    view.tabs.sort_by_key(|tab| tab.opened_ms);
                }
            }
        }
        let mut unspread = Vec::new();
        if let Some(stops) = changes.stops.filter(|stops| *stops != view.stops) {
            // Stops that were made while there was no hub to pass them on.
            unspread.extend(stops.since(&view.stops).into_iter().filter(|_| changes.complete));
            self.keep(self.store.save_stops(name, &stops));
            view.stops = stops;
        }
        view.questions = changes.questions.unwrap_or_else(|| std::mem::take(&mut view.questions));
        let mut binding_changed = false;
        if let Some(policy) = changes.policy {
            if policy.grants != view.grants {
                self.keep(self.store.save_grants(name, &policy.grants));
                view.grants = policy.grants;
            }
            binding_changed = !view.managed && policy.settings != view.settings;
            if binding_changed {
                self.keep(self.store.copy_settings(name, &policy.settings));
                view.settings = policy.settings;
            }
        }
        drop(profiles);
        unspread.iter().for_each(|stop| self.spread(name, stop));
        if binding_changed { self.push_policies() } else { self.notify() }
    }
}
