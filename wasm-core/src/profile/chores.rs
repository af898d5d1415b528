//! The work that a refresh starts and does not wait for.

use std::rc::Rc;

use futures::FutureExt;

use super::state::{Chore, Profile};
use super::{addresses, lifecycle, owner_input};
use crate::chrome::platform::Pending;
use crate::chrome::worker::{AwaitBlockRules, CloseTab};
use crate::tab::{Tab, debugger};

pub fn do_chore(profile: Rc<Profile>, tab: Rc<Tab>, chore: Chore) -> Pending<()> {
    let work = async move {
        match chore {
            Chore::Rest => rest(&profile, &tab).await,
            Chore::Save => {
                tab.fire_worker(|tab_id| CloseTab { tab_id });
                lifecycle::save(&profile, &tab);
            }
            Chore::AskForLogin => owner_input::ask_for_login(&profile, &tab).await,
            Chore::CatchUp => drop(addresses::ask_chrome(&profile, &tab).await),
        }
    };
    work.boxed_local()
}

async fn rest(profile: &Rc<Profile>, tab: &Rc<Tab>) {
    let used_ms = tab.facts().usage().used_ms;
    profile.viewers.take_picture(tab).await;
    // The network rules take over before the debugger lets go.
    profile.refresh();
    if let Err(error) = profile.chrome.call(AwaitBlockRules {}).await {
        profile.hub.warn(error.message);
    }
    if profile.access().settings().confirm_writes {
        debugger::await_paused(tab).await;
    }
    let _setup = tab.lock_setup().await;
    tab.attachment_mut().set_going_to_rest(false);
    let used_meanwhile = profile.calls.on(tab).is_some() || tab.facts().usage().used_ms != used_ms;
    if !used_meanwhile && tab.effects().dialog().is_none() {
        debugger::detach(tab);
    }
    profile.refresh();
}
