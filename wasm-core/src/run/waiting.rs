//! Tells a caller at once that its call waits for the owner, who may not have noticed.

use std::future::pending;

use protocol::Action;
use protocol::reply::OwnerWait;

use super::Run;

impl Run {
    pub fn tell_of_wait(&self, wait: OwnerWait) {
        if self.call.tell_waits {
            self.services.hub.tell_of_wait(&self.outer_id, wait);
        }
    }

    /// For an `acquire` that waits: tells when the tab is the owner's, as it may become at any moment. It never ends.
    pub async fn tell_when_held<T>(&self) -> T {
        if matches!(self.call.action, Action::Acquire { wait, timeout, .. } if wait || timeout.is_some()) {
            let held = || self.tab().filter(|tab| self.access().current().driver_of(tab.name()).is_owner());
            let tab = self.access().changed().until(held).await;
            self.tell_of_wait(OwnerWait::Return { tab: tab.name().to_owned() });
        }
        pending().await
    }
}
