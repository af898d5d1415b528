//! A tab's frames: which session each is in, and where its reader runs.

use std::collections::HashMap;

use crate::chrome::Sent;
use crate::chrome::cdp::commands::{AddedScript, FALLBACK_WORLD};
use crate::chrome::cdp::events::{
    ExecutionContext, NavigationKind, NavigationReason, NavigationRequested, NavigationStarted,
};
use crate::chrome::cdp::types::World;

#[derive(Default)]
pub struct Frames {
    /// Empty until the session is ready.
    main_id: String,
    by_id: HashMap<String, Frame>,
    /// The frame behind each `<iframe>`'s ref.
    id_by_ref: HashMap<u32, String>,
    /// Of frames in other processes.
    sessions: Vec<String>,
    last_session_ms: u64,
    /// The sessions of Chrome's PDF viewers.
    pdf_viewers: Vec<String>,
    /// The command that has given each session's new documents the tracker.
    trackers: HashMap<Option<String>, Sent<AddedScript>>,
}

#[derive(Default)]
struct Frame {
    session: Option<String>,
    origin: String,
    /// The context of the page's own scripts.
    page_context: i64,
    reader: Option<World>,
    /// What is known of its latest navigation.
    is_submitting: bool,
    is_reloading: bool,
}

#[derive(Clone, PartialEq)]
pub struct ReaderWorld {
    pub session: Option<String>,
    pub world: World,
}

impl Frame {
    fn reader(&self) -> Option<ReaderWorld> {
        Some(ReaderWorld { session: self.session.clone(), world: self.reader.clone()? })
    }
}

impl Frames {
    pub fn main_id(&self) -> &str {
        &self.main_id
    }

    pub fn session_of(&self, id: &str) -> Option<String> {
        self.by_id.get(id)?.session.clone()
    }

    pub fn reader_of(&self, id: &str) -> Option<ReaderWorld> {
        self.by_id.get(id)?.reader()
    }

    /// Forgets a reader that no longer answers, unless another has taken its place.
    pub fn lose_reader(&mut self, id: &str, lost: &World) {
        if let Some(frame) = self.by_id.get_mut(id) {
            frame.reader.take_if(|world| world == lost);
        }
    }

    pub fn id_behind(&self, holder: u32) -> Option<String> {
        self.id_by_ref.get(&holder).cloned()
    }

    pub fn note_id_behind(&mut self, holder: u32, id: String) {
        self.id_by_ref.insert(holder, id);
    }

    pub(super) fn readers(&self) -> impl Iterator<Item = ReaderWorld> {
        self.by_id.values().filter_map(Frame::reader)
    }

    pub(super) fn sessions(&self) -> &[String] {
        &self.sessions
    }

    /// The origin of the page whose own scripts run in this context.
    pub(super) fn origin_of(&self, session: Option<&str>, context: i64) -> Option<&str> {
        let is_it = |frame: &&Frame| frame.session.as_deref() == session && frame.page_context == context;
        self.by_id.values().find(is_it).map(|frame| frame.origin.as_str())
    }

    pub(super) fn origin_of_frame(&self, id: &str) -> Option<&str> {
        Some(&self.by_id.get(id)?.origin)
    }

    /// Since when Chrome's PDF viewer has had the frame that draws the pages, if it has.
    pub fn pdf_viewer_since_ms(&self) -> Option<u64> {
        self.pdf_viewers.last().filter(|viewer| self.sessions.last() != Some(viewer)).map(|_| self.last_session_ms)
    }

    pub(super) fn note_pdf_viewer(&mut self, session: &str) {
        self.pdf_viewers.push(session.to_owned());
    }

    /// The origins of a session's pages. Chrome doesn't say which of them a socket or a warning of its own is from.
    pub(super) fn origins_in(&self, session: Option<&str>) -> Vec<String> {
        let frames = self.by_id.values().filter(|frame| frame.session.as_deref() == session);
        frames.map(|frame| frame.origin.clone()).filter(|origin| origin.starts_with(char::is_alphabetic)).collect()
    }

    pub(super) fn set_main_id(&mut self, id: String) {
        self.main_id = id;
    }

    /// `extension` is the origin of this extension's content scripts.
    pub(super) fn add_context(&mut self, session: Option<&str>, context: ExecutionContext, extension: &str) {
        let Some(place) = context.aux_data else { return };
        if !place.is_default && context.origin != extension && context.name != FALLBACK_WORLD {
            return;
        }
        let frame = self.by_id.entry(place.frame_id).or_default();
        if frame.session.as_deref() != session {
            *frame = Frame { session: session.map(str::to_owned), ..Frame::default() };
        }
        if place.is_default {
            frame.origin = context.origin;
            frame.page_context = context.id;
        } else if frame.reader.is_none() || context.name == FALLBACK_WORLD {
            // A fallback world is made only to be used, so it has the document's refs, in whichever order Chrome tells
            // of the worlds at the next attachment.
            frame.reader = Some(World { id: context.id, unique_id: context.unique_id });
        }
    }

    pub(super) fn remove_context(&mut self, unique_id: &str) {
        for frame in self.by_id.values_mut() {
            frame.reader.take_if(|world| world.unique_id == unique_id);
        }
    }

    pub(super) fn clear_contexts(&mut self, session: Option<&str>) {
        self.by_id.retain(|_, frame| frame.session.as_deref() != session);
    }

    pub(super) fn remove_frame(&mut self, id: &str) {
        self.by_id.remove(id);
        self.id_by_ref.retain(|_, behind| behind != id);
    }

    pub(super) fn start_document(&mut self) {
        self.id_by_ref.clear();
    }

    pub(super) fn add_session(&mut self, session: &str, began_ms: u64) {
        self.sessions.push(session.to_owned());
        self.last_session_ms = began_ms;
    }

    pub(super) fn remove_session(&mut self, session: &str) {
        self.sessions.retain(|other| other != session);
        self.pdf_viewers.retain(|viewer| viewer != session);
        self.clear_contexts(Some(session));
        self.replace_tracker(Some(session), None);
    }

    pub fn is_submitting(&self, id: &str) -> bool {
        self.by_id.get(id).is_some_and(|frame| frame.is_submitting)
    }

    pub fn is_reloading(&self, id: &str) -> bool {
        self.by_id.get(id).is_some_and(|frame| frame.is_reloading)
    }

    pub(super) fn note_request(&mut self, event: &NavigationRequested) {
        self.by_id.entry(event.frame_id.clone()).or_default().is_submitting = event.reason != NavigationReason::Other;
    }

    pub(super) fn note_start(&mut self, event: &NavigationStarted) {
        let frame = self.by_id.entry(event.frame_id.clone()).or_default();
        frame.is_reloading =
            matches!(event.navigation_type, NavigationKind::Reload | NavigationKind::ReloadBypassingCache);
        frame.is_submitting &= event.navigation_type == NavigationKind::DifferentDocument;
    }

    pub(super) fn replace_tracker(
        &mut self,
        session: Option<&str>,
        added: Option<Sent<AddedScript>>,
    ) -> Option<Sent<AddedScript>> {
        let session = session.map(str::to_owned);
        match added {
            Some(added) => self.trackers.insert(session, added),
            None => self.trackers.remove(&session),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_document_with_two_worlds_gets_the_same_reader_at_each_attachment() {
        for names in [["content", FALLBACK_WORLD], [FALLBACK_WORLD, "content"]] {
            let mut frames = Frames::default();
            for name in names {
                let origin = if name == FALLBACK_WORLD { "" } else { "extension" };
                let place = json!({"frameId": "main", "isDefault": false});
                let context = json!({"id": 1, "uniqueId": name, "name": name, "origin": origin, "auxData": place});
                frames.add_context(None, serde_json::from_value(context).unwrap(), "extension");
            }
            assert_eq!(frames.reader_of("main").unwrap().world.unique_id, FALLBACK_WORLD);
        }
    }
}
