//! What the hub says.

use std::collections::BTreeSet;
use std::rc::Rc;

use protocol::wire::{Call, ToBrowser, ToHub, Welcome};

use super::reporter::Scope;
use super::state::Profile;
use super::storage::StoredTab;
use super::{certificates, commands, stops};
use crate::chrome::worker::{OpenPanel, ReloadExtension, ShowFleet, ShowToViewers, SizeViewport};
use crate::dispatch::Dispatcher;
use crate::rules::ownership::Event;
use crate::rules::redaction::Unredacted;
use crate::step::problem::Problem;
use crate::wording;

const MANAGED_VIEWPORT: SizeViewport = SizeViewport { width: 1280, height: 800 };

pub fn on_message(profile: &Rc<Profile>, dispatcher: &Dispatcher, message: ToBrowser) {
    let chrome = &profile.chrome;
    match message {
        ToBrowser::Welcome(welcome) => on_welcome(profile, *welcome),
        ToBrowser::Call(call) => start_call(profile, dispatcher, *call),
        ToBrowser::Cancel { id } => profile.calls.cancel(&id),
        ToBrowser::Left { process } => profile.apply(Event::Left { process: &process, kept: &profile.calls.holds() }),
        ToBrowser::Told { agent } => profile.apply(Event::Told { agent: &agent }),
        ToBrowser::Response { id, result } => profile.hub.receive_response(id, result),
        ToBrowser::Policy { policy } if profile.is_managed() => profile.set_policy(policy),
        ToBrowser::Policy { .. } => {
            profile
                .hub
                .warn("a policy was ignored: the settings of the owner's browser never come from the hub".into());
        }
        ToBrowser::Command { id, command } => {
            let profile = profile.clone();
            chrome.spawn(async move {
                let result = commands::from_hub(&profile, command).await.map_err(|problem| wording::failure(&problem));
                profile.hub.post(&ToHub::Done { id, result });
            });
        }
        ToBrowser::Fleet { you, profiles } => chrome.fire(ShowFleet { you, profiles }),
        ToBrowser::Watched { tabs, fresh } => {
            profile.viewers.set_remote(tabs);
            commands::greet_viewers(profile, &fresh);
        }
        ToBrowser::ViewerUpdate { tab, update } => chrome.fire(ShowToViewers { tab, update }),
        ToBrowser::CertificateError { id, url, error } => {
            certificates::judge(profile, id, &Unredacted::new(url), &error)
        }
        ToBrowser::OpenPanel => chrome.fire(OpenPanel {}),
    }
}

pub fn on_port_closed(profile: &Rc<Profile>, error: Option<String>) {
    profile.hub.mark_down(error);
    profile.calls.cut_off_all(&Problem::HubAway);
    profile.viewers.set_remote(BTreeSet::new());
    profile.refresh();
}

/// The call gets exactly one reply, unless the hub goes away.
fn start_call(profile: &Rc<Profile>, dispatcher: &Dispatcher, call: Call) {
    let (id, hub) = (call.id.clone(), profile.hub.clone());
    let generation = hub.generation();
    let work = dispatcher.start(call);
    profile.chrome.spawn(async move {
        let (reply, record) = work.await;
        // Without the connection that brought the call, its intent stands alone, which is what the caller was told.
        if hub.generation() == generation {
            hub.post(&ToHub::Reply { id, reply: Box::new(reply), record: Box::new(record) });
        } else {
            hub.warn("dropped the reply to a call whose connection had closed".into());
        }
    });
}

fn on_welcome(profile: &Rc<Profile>, welcome: Welcome) {
    profile.hub.mark_up(welcome.version);
    // What a profile is, it learns once in each run of the browser.
    if profile.mark_adopted() && welcome.managed {
        let mut ownerships = Vec::new();
        for tab in welcome.tabs.iter().map(StoredTab::saved) {
            profile.tabs.add(&tab.name, tab.facts);
            ownerships.push((tab.name, tab.ownership));
        }
        profile.access_mut().become_managed(ownerships, welcome.stops.clone(), welcome.approvals);
        profile.chrome.fire(MANAGED_VIEWPORT);
    }
    profile.report(Scope::Everything);
    if profile.is_managed() {
        profile.set_policy(welcome.policy);
    }
    stops::catch_up(profile, welcome.stops);
    profile.apply(Event::Tick);
    profile.audit.flush();
    profile.viewers.announce_local();
    if welcome.update && !profile.is_managed() {
        profile.chrome.fire(ReloadExtension {});
    }
}
