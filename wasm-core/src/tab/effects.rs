//! What has been set off in a tab and has not ended: a dialog, a held navigation, a drag and popups.

use super::writes::HeldWrite;
use crate::chrome::cdp::events::FileChooserOpened;
use crate::chrome::cdp::input::DragData;
use crate::rules::redaction::Unredacted;
use crate::step::problem::{Dialog, Problem};

#[derive(Default)]
pub struct Effects {
    dialog: Option<Dialog>,
    /// What the dialog, if it is a prompt, has in its field.
    default_answer: Unredacted,
    /// A gate stopped something that the running action set off.
    blocked: Option<Problem>,
    /// One of Chrome's own prompts seems to be over the tab. Only a page of another site closes it.
    has_prompt: bool,
    held: Option<HeldNavigation>,
    /// Each request whose login a secret has answered in this action, with that secret's name.
    logins: Vec<(String, String)>,
    /// A login waits for its secret, which may wait for the owner.
    awaits_login: bool,
    chooser: Option<FileChooserOpened>,
    drag: Option<Drag>,
    /// The page has asked for these, and Chrome has yet to report them.
    popups_due: u32,
    popups_being_named: u32,
    /// Named, and not yet told of.
    popups: Vec<String>,
}

/// A navigation that waits for the running action to get the owner's answer.
#[derive(Clone)]
pub struct HeldNavigation {
    pub request_id: String,
    pub session: Option<String>,
    pub url: Unredacted,
    /// It submits a form.
    pub is_submission: bool,
    /// It is the tab's, and not a frame's.
    pub is_top: bool,
    /// The same as a write, if it is a form.
    pub write: Option<HeldWrite>,
}

/// An agent has the mouse button down.
pub struct Drag {
    pub x: f64,
    pub y: f64,
    /// Set once the page has made it an HTML drag.
    pub data: Option<DragData>,
}

impl Effects {
    /// What an earlier action left must not pass for this one's. Gives the popups that were never told of.
    pub fn begin_action(&mut self) -> Vec<String> {
        self.chooser = None;
        self.blocked = None;
        self.awaits_login = false;
        self.logins.clear();
        self.popups_due = 0;
        self.take_popups()
    }

    /// Chrome's prompts outlast the debugger's session, and nothing else does.
    pub(super) fn end_session(&mut self) {
        *self = Self { has_prompt: self.has_prompt, ..Self::default() };
    }

    pub(super) fn needs_attention(&self) -> bool {
        self.held.is_some() || self.blocked.is_some() || self.dialog.is_some()
    }

    pub fn dialog(&self) -> Option<&Dialog> {
        self.dialog.as_ref()
    }

    pub fn default_answer(&self) -> &Unredacted {
        &self.default_answer
    }

    pub(super) fn open_dialog(&mut self, dialog: Dialog, default_answer: Unredacted) {
        self.dialog = Some(dialog);
        self.default_answer = default_answer;
    }

    pub(super) fn close_dialog(&mut self) -> Option<Dialog> {
        self.default_answer = Unredacted::default();
        self.dialog.take()
    }

    pub fn block(&mut self, problem: Problem) {
        self.blocked = Some(problem);
    }

    pub fn is_blocked(&self) -> bool {
        self.blocked.is_some()
    }

    pub fn take_blocked(&mut self) -> Option<Problem> {
        self.blocked.take()
    }

    pub fn set_has_prompt(&mut self, has_prompt: bool) {
        self.has_prompt = has_prompt;
    }

    pub fn has_prompt(&self) -> bool {
        self.has_prompt
    }

    pub fn held(&self) -> Option<&HeldNavigation> {
        self.held.as_ref()
    }

    pub(super) fn set_held(&mut self, navigation: Option<HeldNavigation>) {
        self.held = navigation;
    }

    pub fn awaits_login(&self) -> bool {
        self.awaits_login
    }

    pub fn set_awaits_login(&mut self, awaits: bool) {
        self.awaits_login = awaits;
    }

    pub fn note_login(&mut self, request_id: &str, secret: &str) {
        self.logins.push((request_id.to_owned(), secret.to_owned()));
    }

    pub fn secret_tried_for(&self, request_id: &str) -> Option<String> {
        self.logins.iter().find(|(id, _)| id == request_id).map(|(_, secret)| secret.clone())
    }

    pub fn has_chooser(&self) -> bool {
        self.chooser.is_some()
    }

    pub fn take_chooser(&mut self) -> Option<FileChooserOpened> {
        self.chooser.take()
    }

    pub(super) fn open_chooser(&mut self, chooser: FileChooserOpened) {
        self.chooser = Some(chooser);
    }

    pub fn begin_drag(&mut self, x: f64, y: f64) {
        self.drag = Some(Drag { x, y, data: None });
    }

    pub fn drag_data(&self) -> Option<&DragData> {
        self.drag.as_ref()?.data.as_ref()
    }

    pub fn end_drag(&mut self) -> Option<Drag> {
        self.drag.take()
    }

    pub(super) fn intercept_drag(&mut self, data: DragData) {
        if let Some(drag) = &mut self.drag {
            drag.data = Some(data);
        }
    }

    pub(super) fn expect_popup(&mut self) {
        self.popups_due += 1;
    }

    pub fn refuse_popups(&mut self) {
        self.popups_due = 0;
    }

    pub fn begin_naming_popup(&mut self) {
        self.popups_being_named += 1;
    }

    /// With a name if it is one for agents to know of.
    pub fn end_naming_popup(&mut self, name: Option<String>) {
        self.popups.extend(name);
        self.popups_being_named = self.popups_being_named.saturating_sub(1);
        self.popups_due = self.popups_due.saturating_sub(1);
    }

    pub fn is_naming_popup(&self) -> bool {
        self.popups_being_named > 0
    }

    pub fn are_popups_in(&self) -> bool {
        !self.is_naming_popup() && (self.popups_due == 0 || !self.popups.is_empty())
    }

    pub fn take_popups(&mut self) -> Vec<String> {
        std::mem::take(&mut self.popups)
    }
}
