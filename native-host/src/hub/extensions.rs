//! A connection from an extension, through its relay.

use std::rc::Rc;
use std::time::Duration;

use protocol::audit::Record;
use protocol::fleet::ProfileView;
use protocol::names::{self, DEFAULT_PROFILE};
use protocol::wire::{Response, ToBrowser, ToHub, Welcome};
use protocol::{Code, Reply, VERSION, is_newer};
use tokio::io::AsyncRead;
use tokio::time::{Instant, timeout};
use tracing::{error, info, warn};

use super::profile::{ExtensionConnection, Profile, REJOIN};
use super::state::Hub;
use crate::framing::{self, Outbox};
use crate::store::StoredProfile;
use crate::util::{Outcome, now_ms};
use crate::{extension, log};

impl Hub {
    pub(super) async fn serve_extension(
        self: &Rc<Self>,
        token: Option<String>,
        mut reader: impl AsyncRead + Unpin,
        outbox: Outbox,
    ) {
        let (instance, version, browser) = match timeout(Duration::from_secs(10), framing::read_json(&mut reader)).await
        {
            Ok(Ok(ToHub::Hello { instance, version, browser })) => (instance, version, browser),
            Ok(Err(error)) => return info!("closed a relay's connection before its extension's hello: {error}"),
            _ => return warn!("closed a relay's connection, whose extension did not begin with a hello"),
        };
        let found = match &token {
            Some(token) => {
                self.profile_where(|profile| profile.browser.as_ref().is_some_and(|browser| browser.admits(token)))
            }
            None => self
                .profile_where(|profile| profile.instance.as_ref() == Some(&instance))
                .or_else(|| self.add_owner_profile(&instance, &browser).ok()),
        };
        let Some(name) = found else { return info!("closed a relay's connection that belongs to no profile") };
        let Some(welcome) = self.welcome_for(&name, &version) else { return };
        outbox.send(&ToBrowser::Welcome(Box::new(welcome.clone())));

        // The profile counts as connected once its first report, which has all of its tabs, is in.
        let id = self.next_serial();
        let mut has_reported = false;
        while let Ok(frame) = framing::read(&mut reader).await {
            let message = match frame.parse::<ToHub>() {
                Ok(message) => message,
                Err(error) => {
                    warn!("dropped an unreadable message from the extension of {name}: {error}");
                    continue;
                }
            };
            if !has_reported && matches!(message, ToHub::Changes(_)) {
                has_reported = true;
                let _ = self.with_profile(&name, |profile| {
                    let (outbox, watching) = (outbox.clone(), Default::default());
                    profile.connection = Some(ExtensionConnection { id, since_ms: now_ms(), outbox, watching });
                    profile.view.version = Some(version.clone());
                    profile.view.problem = None;
                });
                self.send_changes_since(&name, &welcome);
            }
            match self.profile_where(|profile| profile.connection_id() == Some(id)) {
                Some(name) => self.handle_message(&name, message, &outbox).await,
                None if has_reported => {
                    info!("dropped a message from an old connection of {name}, and closed it");
                    break;
                }
                None if message == ToHub::Wake => {}
                None => info!("dropped a message that the extension of {name} sent before its first report"),
            }
        }
        if let Some(name) = self.profile_where(|profile| profile.connection_id() == Some(id)) {
            let _ = self.with_profile(&name, |profile| {
                profile.connection = None;
                profile.expected_until = Instant::now() + REJOIN + REJOIN / 2;
            });
            self.share_watching(&Default::default());
        }
    }

    fn add_owner_profile(&self, instance: &str, browser: &str) -> Outcome<String> {
        let name = names::first_unused(&names::slug(browser, "chrome"), |name| {
            name == DEFAULT_PROFILE || self.profiles.borrow().contains_key(name)
        });
        self.write_or_refuse(self.store.add_owner_profile(&name, instance))?;
        let view = ProfileView { name: name.clone(), ..ProfileView::default() };
        let stored = StoredProfile { view, instance: Some(instance.to_owned()), ..StoredProfile::default() };
        self.profiles.borrow_mut().insert(name.clone(), Profile::new(stored));
        Ok(name)
    }

    fn welcome_for(&self, name: &str, version: &str) -> Option<Welcome> {
        let profiles = self.profiles.borrow();
        let profile = profiles.get(name)?;
        let ProfileView { managed, tabs, approvals, .. } = profile.view.clone();
        let update =
            extension::version_in(&self.home.extension()).is_some_and(|installed| is_newer(&installed, version));
        // Once only: an extension from a store, or from another folder, would come back as old as it was.
        let update = update && profile.view.version.as_deref() != Some(version);
        let (policy, stops) = (self.policy_of(profile), self.stops.borrow().clone());
        Some(Welcome {
            profile: name.to_owned(),
            managed,
            version: VERSION.into(),
            update,
            tabs,
            policy,
            approvals,
            stops,
        })
    }

    async fn handle_message(self: &Rc<Self>, name: &str, message: ToHub, outbox: &Outbox) {
        match message {
            ToHub::Reply { id, reply, record } => self.pass_reply(name, &id, *reply, *record),
            ToHub::Waiting { id, wait } => {
                let client = self.replies.borrow().get(&id).map(|awaited| awaited.client.clone());
                if let Some(client) = client {
                    client.send(&Response::Waiting { id, wait });
                }
            }
            ToHub::Changes(changes) => self.apply_report(name, *changes),
            ToHub::Current { agent, tab } => self.write_or_log(self.store.set_current_tab(&agent, &tab)),
            ToHub::Request { id, request } => self.take_request(name, id, request, outbox).await,
            ToHub::Done { id, result } => {
                let waiter = self.command_results.borrow_mut().remove(&id);
                if waiter.is_none_or(|waiter| waiter.send(result).is_err()) {
                    info!("dropped a command's result from {name} that nobody waits for");
                }
            }
            ToHub::Watching { tabs, fresh } => {
                let _ = self.with_profile(name, |profile| {
                    if let Some(connection) = &mut profile.connection {
                        connection.watching = tabs;
                    }
                });
                self.share_watching(&fresh);
            }
            ToHub::ViewerUpdate { tab, update } => self.pass_viewer_update(name, tab, update),
            ToHub::CertificateVerdict { id, accept } => self.answer_certificate_error(name, id, accept),
            ToHub::Log { message } => warn!("the extension of {name}: {}", log::one_line(&message)),
            ToHub::Panic { message } => error!("the core of {name} panicked at {}", log::one_line(&message)),
            ToHub::Wake => {}
            ToHub::Hello { .. } => warn!("dropped a second hello from the extension of {name}"),
        }
    }

    /// A reply goes out only after its record is stored.
    fn pass_reply(&self, profile: &str, id: &str, reply: Reply, record: Record) {
        let reply =
            match self.write_or_refuse(self.store.append([Record { profile: Some(profile.to_owned()), ..record }])) {
                Ok(()) => reply,
                Err(failure) if self.store.has_intent(id) => Code::OutcomeUnknown
                    .because(format!("the action began, but its outcome could not be stored: {}", failure.message))
                    .into(),
                Err(failure) => failure.into(),
            };
        let waiter = self.replies.borrow_mut().remove(id);
        if waiter.is_none_or(|waiter| waiter.reply.send(reply).is_err()) {
            info!("dropped a reply from {profile} that nobody waits for; its record is stored");
        }
    }
}
