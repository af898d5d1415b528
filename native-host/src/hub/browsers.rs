//! A connection from an extension, through its relay.

use std::rc::Rc;
use std::time::Duration;

use protocol::audit::Record;
use protocol::fleet::{ProfileView, TabEntry};
use protocol::names::{self, DEFAULT_PROFILE};
use protocol::wire::{Ask, Changes, ToBrowser, ToHub, Welcome};
use protocol::{Code, Failure, Reply, VERSION, is_newer};
use serde_json::{Value, json};
use tokio::task::{spawn_blocking, spawn_local};
use tokio::time::{Instant, timeout};

use super::profile::{Link, Profile};
use super::{Hub, REJOIN, Reader, files};
use crate::framing::{self, Frame, Outbox};
use crate::store::StoredProfile;
use crate::{Outcome, extension};

/// How long a tab's name is kept for the browser that asked for it.
const PROMISE: Duration = Duration::from_secs(10);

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
                Some(name) => self.hear(&name, message, &outbox),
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

    fn hear(self: &Rc<Self>, name: &str, message: ToHub, outbox: &Outbox) {
        match message {
            ToHub::Reply { id, reply, record } => self.pass_reply(name, &id, *reply, *record),
            ToHub::Changes(changes) => self.apply(name, *changes),
            ToHub::Current { agent, tab } => self.keep(self.store.set_current_tab(&agent, &tab)),
            // Records are stored before the next message is read, so the log keeps the browser's order.
            ToHub::Ask { id, ask: Ask::Store { records } } => {
                let records = records.into_iter().map(|record| Record { profile: Some(name.to_owned()), ..record });
                outbox.send(&ToBrowser::Answer {
                    id,
                    result: self.stored(self.store.append(records)).map(|()| Value::Null),
                });
            }
            ToHub::Ask { id, ask } => {
                let (hub, name, outbox) = (self.clone(), name.to_owned(), outbox.clone());
                spawn_local(
                    async move { outbox.send(&ToBrowser::Answer { id, result: hub.answer(&name, ask).await }) },
                );
            }
            ToHub::Done { id, result } => {
                drop(self.command_results.borrow_mut().remove(&id).map(|waiter| waiter.send(result)))
            }
            ToHub::Watching { tabs, fresh } => {
                let _ = self.with_profile(name, |profile| profile.link.as_mut().map(|link| link.watching = tabs));
                self.share_watching(&fresh);
            }
            ToHub::Sight { tab, sight } => self.pass_sight(name, tab, sight),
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

    async fn answer(self: &Rc<Self>, from: &str, ask: Ask) -> Outcome<Value> {
        let home = self.home.clone();
        let file_work: Box<dyn FnOnce() -> Outcome<Value> + Send> = match ask {
            Ask::TabName { wanted } => return self.name_tab(wanted).map(Value::from),
            Ask::Command { profile, command } => return self.obey_panel(&profile, command).await,
            Ask::Spread { command } => {
                self.spread(from, &command);
                return Ok(Value::Null);
            }
            Ask::CheckFile { url, folders, agent } => {
                Box::new(move || files::check_address(&home, &url, &folders, &agent))
            }
            Ask::ReadFiles { paths, folders, agent } => Box::new(move || files::read(&home, &paths, &folders, &agent)),
            Ask::KeepDownload { path, agent } => {
                Box::new(move || files::keep_download(&home, &path, &agent).map(|kept| json!(kept)))
            }
            Ask::Store { .. } => return Ok(Value::Null),
        };
        spawn_blocking(file_work).await.unwrap_or_else(|error| Err(Failure::unavailable(error.to_string())))
    }

    fn name_tab(&self, wanted: Option<String>) -> Outcome<String> {
        let Some(name) = wanted else { return self.stored(self.store.new_tab_name()) };
        let mut promised = self.promised_names.borrow_mut();
        promised.retain(|_, since| since.elapsed() < PROMISE);
        if self.find_tab(&name).is_some() || promised.insert(name.clone(), Instant::now()).is_some() {
            return Err(Failure::bad_request(format!(
                "the name {name} is in use. Choose another, or pass it as `tab` to use that tab."
            )));
        }
        Ok(name)
    }
}
