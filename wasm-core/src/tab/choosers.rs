//! The list, picker or login that a managed tab is waiting on, while the owner drives it from the panel.

use protocol::chooser::Chooser;

#[derive(Default)]
pub struct Choosers {
    /// Chrome reports file choosers and logins, in place of showing them.
    relaying: bool,
    open: Option<(Chooser, Asker)>,
}

/// Where a chooser's answer goes.
pub enum Asker {
    /// `id` is the page's own name for it.
    Picker {
        id: String,
    },
    FileInput {
        frame_id: String,
        backend_node_id: i64,
    },
    Server {
        session: Option<String>,
        request_id: String,
    },
}

impl Choosers {
    pub fn shown(&self) -> Option<&Chooser> {
        self.open.as_ref().map(|(chooser, _)| chooser)
    }

    pub fn take_asker(&mut self) -> Option<Asker> {
        self.open.take().map(|(_, asker)| asker)
    }

    pub fn is_relaying(&self) -> bool {
        self.relaying
    }

    /// Says whether that is a change.
    pub(super) fn set_relaying(&mut self, relaying: bool) -> bool {
        std::mem::replace(&mut self.relaying, relaying) != relaying
    }

    pub(super) fn open(&mut self, chooser: Chooser, asker: Asker) {
        self.open = Some((chooser, asker));
    }
}
