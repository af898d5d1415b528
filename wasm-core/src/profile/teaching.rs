//! The owner teaches a task in a tab of their own. No agent hears of that tab, and the hub gets only what is saved.

use std::rc::Rc;

use protocol::flow_request::Values;
use protocol::hub_request::SaveFlow;
use protocol::site::Site;
use url::Url;

use super::documents::MAIN_FRAME;
use super::state::Profile;
use super::storage;
use crate::chrome::events::{Event, StripButton};
use crate::chrome::worker::{GetTab, RecordDeeds, ShowLesson, ShowStrip, Strip};
use crate::rules::lesson::Lesson;
use crate::rules::redaction::Unredacted;
use crate::step::Outcome;
use crate::step::problem::Problem;

pub async fn begin(profile: &Rc<Profile>, tab_id: i32) -> Outcome<()> {
    let found = profile.chrome.call(GetTab { tab_id }).await.map_err(|error| Problem::bad_request(error.message))?;
    let address = usable(profile, &found.url)?;
    if profile.tabs.with_id(tab_id).is_some() {
        return Err(Problem::NotOwnTab);
    }
    if profile.lesson.borrow().is_some() {
        return Err(Problem::HasLesson);
    }
    profile.lesson.replace(Some(Lesson::begin(tab_id, &address, profile.now_ms())));
    set_recording(profile, tab_id, None, true);
    publish(profile);
    Ok(())
}

pub fn finish(profile: &Profile) {
    let tabs = profile.lesson.borrow_mut().as_mut().map(Lesson::finish);
    for tab_id in tabs.unwrap_or_default() {
        set_recording(profile, tab_id, None, false);
    }
    publish(profile);
}

pub fn discard(profile: &Profile) {
    finish(profile);
    profile.lesson.take();
    publish(profile);
}

/// Gives the flow's name. If it can't be saved, the lesson stays.
pub async fn save(profile: &Profile, name: String, removed: &[usize], params: Values) -> Outcome<String> {
    let (steps, params) = profile.lesson.borrow().as_ref().ok_or(Problem::NoLesson)?.result(removed, params);
    let name = profile.hub.request(SaveFlow { name, steps, params }).await?;
    discard(profile);
    Ok(name)
}

pub fn is_taught_in(profile: &Profile, tab_id: i32) -> bool {
    profile.lesson.borrow().as_ref().is_some_and(|lesson| lesson.tabs().contains(&tab_id))
}

/// Takes an event of a tab that is being recorded, and gives back any other.
pub fn take_own(profile: &Profile, event: Event) -> Option<Event> {
    use Event::*;
    let tab = match &event {
        Deed { tab_id, .. } | Committed { tab_id, .. } | TabUpdated { tab_id, .. } | TabRemoved { tab_id, .. } => {
            *tab_id
        }
        Traversed { tab_id } | Typed { tab_id } | Press { tab_id, .. } | Popup { opener_id: tab_id, .. } => *tab_id,
        _ => return Some(event),
    };
    if !is_taught_in(profile, tab) {
        return Some(event);
    }
    let mut slot = profile.lesson.borrow_mut();
    let lesson = slot.as_mut()?;
    let mut is_finished = false;
    match event {
        Deed { origin, deed, .. } => {
            if let Ok(origin) = usable(profile, &Unredacted::new(origin)) {
                lesson.add(tab, &origin, *deed);
            }
        }
        Committed { frame_id, url, typed, failed, .. } => {
            set_recording(profile, tab, Some(frame_id), true);
            if let (MAIN_FRAME, false, Ok(address)) = (frame_id, failed, usable(profile, &url)) {
                if typed {
                    lesson.expect_open();
                }
                lesson.arrive(tab, &address);
            }
        }
        TabUpdated { url, .. } => {
            if let Ok(address) = usable(profile, &url) {
                lesson.arrive(tab, &address);
            }
        }
        Traversed { .. } | Typed { .. } => lesson.expect_open(),
        Popup { tab_id: popup, .. } => {
            lesson.add_popup(tab, popup);
            set_recording(profile, popup, None, true);
        }
        TabRemoved { .. } => lesson.remove_tab(tab),
        Press { button: Some(StripButton::FinishTeaching), .. } => is_finished = true,
        _ => return None,
    }
    is_finished |= lesson.is_full();
    drop(slot);
    if is_finished {
        finish(profile)
    } else {
        publish(profile)
    }
    None
}

/// Shows the lesson in the panel, and keeps it for a restarted worker.
pub fn publish(profile: &Profile) {
    let lesson = profile.lesson.borrow();
    storage::save_lesson(&profile.chrome, lesson.as_ref());
    profile.chrome.fire(ShowLesson { lesson: lesson.as_ref().map(Lesson::view) });
}

/// Nothing is recorded where no flow could go.
fn usable(profile: &Profile, address: &Unredacted) -> Outcome<Url> {
    let url = Url::parse(address.real()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or(Problem::NotAWebPage)?;
    match Site::of(&url).filter(|site| profile.access().settings().denies(site)) {
        Some(site) => Err(Problem::SiteDenied(site)),
        None => Ok(url),
    }
}

fn set_recording(profile: &Profile, tab_id: i32, frame_id: Option<i64>, on: bool) {
    profile.chrome.fire(RecordDeeds { tab_id, frame_id, on });
    if frame_id.is_none_or(|frame| frame == MAIN_FRAME) {
        profile.chrome.fire(ShowStrip { tab_id, strip: on.then_some(Strip::Teaching) });
    }
}
