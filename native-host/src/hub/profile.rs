//! What the hub knows of one profile.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use protocol::fleet::{Driver, ProfileState, ProfileView, TabEntry, TabState};
use protocol::settings::Stored;
use protocol::wire::ToBrowser;
use tokio::time::Instant;
use tracing::debug;

use crate::debugging_pipe::Commands;
use crate::framing::Outbox;
use crate::store::StoredProfile;
use crate::util::now_ms;

/// How long browsers and processes get to find a new hub, or to come back to this one.
pub const REJOIN: Duration = Duration::from_secs(3);
/// The managed browser that only shows the panel, for `watch`. No agent can use it: the name isn't a valid one.
pub const PANEL_PROFILE: &str = "_panel";

pub struct Profile {
    pub view: ProfileView,
    pub instance: Option<String>,
    pub edited_by_owner: BTreeSet<String>,
    pub connection: Option<ExtensionConnection>,
    pub browser: Option<ManagedBrowser>,
    /// Without a connection, the extension is given until then to come back.
    pub expected_until: Instant,
    pub used_at: Instant,
    pub calls: usize,
    /// The client that has the profile open for a login.
    pub lent_to: Option<u64>,
}

/// The process that the hub has started for a managed profile.
pub struct ManagedBrowser {
    /// Only a relay that this browser started knows it.
    pub token: String,
    pub started_at: Instant,
    /// Its extension has connected at least once.
    pub came_up: bool,
    pub stopping: bool,
    /// Set once it has the extension.
    pub commands: Option<Rc<Commands>>,
    pub asks_about_certificates: bool,
}

impl ManagedBrowser {
    pub fn admits(&self, token: &str) -> bool {
        self.token == token && !self.stopping
    }
}

/// The connection to a profile's extension, through its relay.
pub struct ExtensionConnection {
    pub id: u64,
    pub since_ms: u64,
    pub outbox: Outbox,
    /// The tabs that its panels show.
    pub watching: BTreeSet<String>,
}

impl Profile {
    pub fn new(StoredProfile { view, instance, edited_by_owner }: StoredProfile) -> Self {
        Self {
            view,
            instance,
            edited_by_owner,
            connection: None,
            browser: None,
            expected_until: Instant::now() + REJOIN,
            used_at: Instant::now(),
            calls: 0,
            lent_to: None,
        }
    }

    /// Takes on what the owner had set in an earlier profile of this name.
    pub fn inherit(&mut self, settings: Stored) {
        self.edited_by_owner.extend(settings.keys().cloned());
        self.view.settings.extend(settings);
    }

    pub fn send(&self, message: &ToBrowser) -> bool {
        let Some(connection) = &self.connection else {
            // Usually news for all profiles, which this one gets when it connects.
            debug!("sent no message to {}, which is not connected", self.view.name);
            return false;
        };
        connection.outbox.send(message)
    }

    pub fn connection_id(&self) -> Option<u64> {
        self.connection.as_ref().map(|connection| connection.id)
    }

    pub fn begin_stop(&mut self) {
        if let Some(browser) = &mut self.browser {
            browser.stopping = true;
            // Without its connection, the browser can't report its tabs as closed on its way out.
            self.connection = None;
        }
    }

    pub fn has_held_tab(&self) -> bool {
        self.view.tabs.iter().any(|tab| tab.driver.is_owner())
    }

    /// The profile as it stands now, even if its browser has not reported for a while.
    pub fn current_view(&self) -> ProfileView {
        let mut view = self.view.clone();
        view.state = match (&self.connection, &self.browser) {
            (Some(_), _) => ProfileState::Running,
            (None, Some(_)) => ProfileState::Starting,
            (None, None) => ProfileState::Stopped,
        };
        if self.connection.is_none() {
            let state = if self.browser.is_some() { TabState::Starting } else { TabState::Saved };
            let lapsed = |tab: &TabEntry| matches!(tab.driver, Driver::Agent { until_ms, .. } if until_ms <= now_ms());
            view.tabs.retain(|tab| tab.opened_by.is_some());
            view.tabs = view
                .tabs
                .iter()
                .map(|tab| TabEntry { state, ..if lapsed(tab) { tab.saved() } else { tab.clone() } })
                .collect();
            view.questions.clear();
            view.pass_requests.clear();
            view.approvals.passes.retain(|pass| pass.until_ms > now_ms());
            view.version = None;
        }
        view
    }
}
