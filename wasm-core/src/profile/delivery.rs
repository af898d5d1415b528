//! Sees to it that the hub has stored what binds other profiles too, and tells the owner's pages until it has.

use std::rc::Rc;

use protocol::hub_request::{ConfirmRules, SpreadStop};
use protocol::settings::BINDING;

use super::state::Profile;
use super::storage::{self, SharedRules};
use crate::step::Outcome;

/// After the hub has refused, as it does when the disk is full.
const RETRY_MS: u64 = 3000;

/// Lasts as long as the worker.
pub async fn run(profile: Rc<Profile>, mut delivered: SharedRules) {
    let is_behind =
        |delivered: &SharedRules| rules_of(&profile) != *delivered || !profile.hub.waiting_stops().is_empty();
    loop {
        profile.changed.when(|| is_behind(&delivered)).await;
        show_undelivered(&profile, true);
        while is_behind(&delivered) {
            profile.changed.when(|| profile.hub.is_up()).await;
            match deliver(&profile).await {
                Ok(rules) if rules == delivered => {}
                Ok(rules) => {
                    storage::save_delivered(&profile.chrome, &rules);
                    delivered = rules;
                }
                Err(_) if profile.hub.is_up() => profile.chrome.clock().sleep(RETRY_MS).await,
                Err(_) => {}
            }
        }
        show_undelivered(&profile, false);
    }
}

/// A managed profile's settings come from the hub, and it has the hub's stops at each start.
fn rules_of(profile: &Profile) -> SharedRules {
    if profile.is_managed() {
        return SharedRules::default();
    }
    let access = profile.access();
    let binding = access.policy().settings.iter().filter(|(key, _)| BINDING.iter().any(|it| it.key == *key));
    let settings = binding.map(|(key, value)| (key.clone(), value.clone())).collect();
    SharedRules { settings, stops: access.ownership().stops().clone() }
}

fn show_undelivered(profile: &Rc<Profile>, undelivered: bool) {
    profile.hub.set_undelivered(undelivered);
    profile.refresh();
}

/// The settings have gone ahead, in a report.
async fn deliver(profile: &Profile) -> Outcome<SharedRules> {
    let rules = rules_of(profile);
    for command in profile.hub.waiting_stops() {
        profile.hub.request(SpreadStop { command: command.clone() }).await?;
        profile.hub.mark_stop_taken(&command);
    }
    profile.hub.request(ConfirmRules).await.map(|()| rules)
}
