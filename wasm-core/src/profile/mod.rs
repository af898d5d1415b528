//! One Chrome profile: [`Core`] takes every event and every call, and hands each to the module that it concerns.

mod addresses;
mod audit;
mod block_rules;
mod certificates;
mod choosers;
mod chores;
mod commands;
mod delivery;
mod documents;
mod downloads;
mod hub;
mod hub_messages;
mod lifecycle;
mod logins;
mod marks;
mod owner_input;
mod owner_navigation;
mod passes;
mod picks;
mod popups;
mod registry;
mod reporter;
mod screening;
mod services;
mod sharing;
mod state;
mod stops;
mod storage;
mod teaching;
mod viewers;
mod writes;

use std::rc::Rc;

use protocol::fleet::Command;

use self::owner_navigation::Way;
use self::state::Profile;
use crate::chrome::Chrome;
use crate::chrome::events::Event;
use crate::chrome::platform::{Platform, Startup};
use crate::chrome::worker::FinishCommand;
use crate::dispatch::Dispatcher;
use crate::rules::ownership;
use crate::rules::presses::Device;
use crate::rules::tab_ownership::TabEvent;
use crate::tab::{Tab, holding};
use crate::wording;

pub struct Core {
    profile: Rc<Profile>,
    dispatcher: Dispatcher,
    started_ms: u64,
}

impl Core {
    pub fn start(platform: Rc<dyn Platform>, startup: Startup) -> Self {
        let chrome = Rc::new(Chrome::new(platform, startup.environment));
        let loaded = storage::load(&startup.session, &startup.local);
        let delivered = loaded.delivered.clone();
        let profile = Profile::new(chrome, loaded, chores::do_chore);
        profile.chrome.spawn(delivery::run(profile.clone(), delivered));
        catch_up(&profile, &startup.open_tab_ids);
        let dispatcher = Dispatcher::new(services::of(&profile), profile.calls.clone());
        Self { started_ms: profile.now_ms(), profile, dispatcher }
    }

    pub fn handle(&self, event: Event) {
        let profile = &self.profile;
        let Some(event) = teaching::take_own(profile, event) else { return };
        // Even of a popup that has no name yet.
        if let Event::Committed { tab_id, frame_id: documents::MAIN_FRAME, .. } = event {
            downloads::on_page(profile, tab_id);
        }
        match event {
            // From a tab that is no longer recorded.
            Event::Deed { .. } => {}
            Event::Tick => profile.tick(),
            Event::Warning { message } => profile.hub.warn(message),
            Event::PortOpened => profile.hub.say_hello(),
            Event::PortClosed { error } => hub_messages::on_port_closed(profile, error),
            Event::Hub { message } => hub_messages::on_message(profile, &self.dispatcher, message),
            Event::Command { id, profile: other, command } => self.start_command(id, other, command),
            Event::Watch { tabs, fresh } => {
                profile.viewers.set_local(tabs, fresh.clone());
                commands::greet_viewers(profile, &fresh);
            }
            Event::DownloadNamed { addresses, name } => downloads::on_named(profile, &addresses, &name),
            Event::Download { addresses, path, error } => {
                downloads::on_end(profile, &addresses.last, path.ok_or(error))
            }

            Event::Cdp { tab_id, session, event } => {
                self.with_tab(tab_id, |tab| documents::on_cdp_event(profile, tab, session.as_deref(), *event));
            }
            Event::Detached { tab_id, by_owner } => self.with_tab(tab_id, |tab| {
                tab.forget_session();
                // Chrome would let the debugger attach again at once, so Cancel on its bar has to stop the agents.
                if by_owner && !profile.access().ownership().stops().all {
                    stops::apply_and_spread(profile, Command::StopAll);
                }
                profile.refresh();
            }),
            Event::TabRemoved { tab_id, window_closing } => {
                downloads::on_closing(profile, tab_id);
                self.with_tab(tab_id, |tab| lifecycle::closed_by_chrome(profile, tab, window_closing));
            }
            Event::TabReplaced { old_id, tab_id } => self.with_tab(old_id, |tab| {
                tab.facts_mut().set_id(Some(tab_id));
                tab.forget_session();
                profile.refresh();
            }),
            Event::TabUpdated { tab_id, url, title } => {
                self.with_tab(tab_id, |tab| {
                    if !owner_navigation::end_share_if_left(profile, tab, &url, Way::Unknown) {
                        addresses::learn_of_update(profile, tab, &url, &title);
                    }
                });
            }
            Event::Committed { tab_id, frame_id, url, typed, failed } => self.with_tab(tab_id, |tab| {
                let way = if typed { Way::Typed } else { Way::NotTyped };
                if frame_id == documents::MAIN_FRAME && owner_navigation::end_share_if_left(profile, tab, &url, way) {
                    return;
                }
                documents::on_commit(profile, tab, frame_id, &url, typed);
                if frame_id != documents::MAIN_FRAME {
                    return;
                }
                if !tab.attachment().is_ready() {
                    tab.navigation_mut().commit_unseen();
                    tab.start_logs_of_document(Some(&url).filter(|_| !profile.is_owners(tab)));
                }
                if !failed {
                    documents::leave_if_denied(profile, tab, &url);
                }
            }),
            Event::Traversed { tab_id } => self.with_tab(tab_id, |tab| owner_navigation::on_traversal(profile, tab)),
            Event::TraversalAsked { tab_id } => {
                self.with_tab(tab_id, |tab| tab.navigation_mut().note_scripts_traversal(profile.now_ms()));
            }
            Event::Typed { tab_id } => self.with_tab(tab_id, |tab| owner_input::touched(profile, tab)),
            Event::Popup { opener_id, tab_id, url } => {
                self.with_tab(opener_id, |opener| popups::on_popup(profile, opener, tab_id, url));
            }
            Event::Picker { tab_id, id, chooser } => {
                self.with_tab(tab_id, |tab| choosers::on_picker(profile, tab, id, chooser));
            }
            Event::Press { tab_id, key, at_ms, button } => self.with_tab(tab_id, |tab| {
                let is_agents = tab.excuse_press(if key { Device::Keyboard } else { Device::Pointer }, at_ms);
                // A worker that has just started doesn't know what the one before it pressed.
                let may_be_agents = at_ms < self.started_ms && tab.facts().is_attached();
                if !is_agents && !may_be_agents {
                    owner_input::on_press(profile, tab, button);
                }
            }),
        }
    }

    /// Most of a browser's tabs are none of Tabwarden's business.
    fn with_tab(&self, id: i32, work: impl FnOnce(&Rc<Tab>)) {
        if let Some(tab) = self.profile.tabs.with_id(id) {
            work(&tab);
        }
    }

    fn start_command(&self, id: u64, other: Option<String>, command: Command) {
        let profile = self.profile.clone();
        self.profile.chrome.spawn(async move {
            let result = commands::from_own_page(&profile, other, command).await;
            profile.chrome.fire(FinishCommand { id, result: result.map_err(|problem| wording::failure(&problem)) });
        });
    }
}

/// Takes in what happened while no worker ran.
fn catch_up(profile: &Rc<Profile>, open_tab_ids: &[i32]) {
    // The call that a request was held for has died with the last worker.
    for tab in profile.tabs.all() {
        holding::abort_all(&tab);
    }
    profile.refresh();
    if profile.lesson.borrow().is_some() {
        teaching::publish(profile);
    }
    for tab in profile.tabs.all() {
        if tab.id().is_some_and(|id| !open_tab_ids.contains(&id)) {
            lifecycle::remove(profile, &tab);
        }
    }
    // The calls died with the last worker, and their end renews the leases that they were keeping.
    for tab in profile.tabs.all() {
        let agents = profile.access().ownership().tab(tab.name()).map(|ownership| ownership.calls().to_vec());
        for agent in agents.unwrap_or_default() {
            profile.tell(&tab, TabEvent::CallEnded(&agent));
        }
    }
    profile.apply(ownership::Event::Tick);
}
