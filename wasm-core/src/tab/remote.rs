//! Opens and dismisses the choosers of a tab that the owner drives from the panel.

use protocol::chooser::Chooser;

use super::Tab;
use super::choosers::Asker;
use crate::chrome::cdp::auth::{CancelLogin, ReportLogins};
use crate::chrome::cdp::commands::InterceptFileChooser;
use crate::chrome::cdp::events::{ChooserMode, FileChooserOpened, LoginRequired};

pub(super) fn relay(tab: &Tab, session: Option<&str>) {
    tab.fire_to(session, ReportLogins::OF_DOCUMENTS);
    tab.fire_to(session, InterceptFileChooser { enabled: true });
}

/// It takes the place of any that is open.
pub fn open(tab: &Tab, chooser: Chooser, asker: Asker) {
    dismiss(tab);
    tab.choosers_mut().open(chooser, asker);
}

pub(super) fn open_for_login(tab: &Tab, session: Option<&str>, event: LoginRequired) {
    let asker = Asker::Server { session: session.map(str::to_owned), request_id: event.request_id };
    open(tab, Chooser::SignIn { origin: event.auth_challenge.origin }, asker);
}

pub(super) fn open_for_files(tab: &Tab, event: FileChooserOpened) {
    // A script's own `showOpenFilePicker` has no input to give files to.
    let Some(backend_node_id) = event.backend_node_id else { return };
    let asker = Asker::FileInput { frame_id: event.frame_id, backend_node_id };
    open(tab, Chooser::Files { multiple: event.mode == ChooserMode::SelectMultiple }, asker);
}

/// A request would wait for its login for ever. The other askers need no word.
pub fn dismiss(tab: &Tab) {
    let asker = tab.choosers_mut().take_asker();
    if let Some(Asker::Server { session, request_id }) = asker {
        tab.fire_to(session.as_deref(), CancelLogin::new(request_id));
    }
}
