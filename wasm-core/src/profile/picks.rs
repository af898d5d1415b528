//! The owner's side of a `pick`.

use std::rc::Rc;

use protocol::shorten;

use super::state::Profile;
use crate::chrome::worker::PointInTab;
use crate::rules::picking::PickAnswer;
use crate::step::Outcome;
use crate::step::problem::Problem;
use crate::tab::Tab;
use crate::tab::attachment::RESPONSE_MS;

const MAX_NOTE_CHARS: usize = 1000;

/// From the tab's picture in the panel.
pub async fn point(profile: &Rc<Profile>, tab: &Tab, x: f64, y: f64, scroll: Option<[f64; 2]>) -> Outcome<()> {
    if tab.facts().picking().request().is_none() {
        return Err(Problem::ChooserGone);
    }
    let pointing = tab.call_worker(|tab_id| PointInTab { tab_id, x, y, scroll });
    if profile.chrome.clock().within(RESPONSE_MS, pointing).await.ok_or(Problem::Unresponsive)?? {
        note_pointed(profile, tab);
    }
    Ok(())
}

pub fn note_pointed(profile: &Rc<Profile>, tab: &Tab) {
    tab.facts_mut().picking_mut().set_pointed(true);
    profile.refresh();
}

pub fn send(profile: &Rc<Profile>, tab: &Tab, note: &str) -> Outcome<()> {
    let answer = PickAnswer::Sent { note: shorten(note.trim(), MAX_NOTE_CHARS) };
    let is_taken = tab.facts_mut().picking_mut().answer(answer);
    profile.refresh();
    if is_taken { Ok(()) } else { Err(Problem::NothingPointedAt) }
}

pub fn decline(profile: &Rc<Profile>, tab: &Tab) {
    tab.facts_mut().picking_mut().answer(PickAnswer::Declined);
    profile.refresh();
}
