//! The owner's own keys and clicks: in a page, on its strip, and through the panel in a managed tab.

use std::rc::Rc;

use protocol::action::Go;
use protocol::address::Address;
use protocol::fleet::{Command, OwnerInput};

use super::state::Profile;
use super::{choosers, lifecycle, picks, stops};
use crate::chrome::cdp::commands::{AnswerDialog, Evaluate, GetHistory, Navigate, Reload};
use crate::chrome::cdp::input::{InsertText, KeyEvent, KeyEventKind, MouseEvent, MouseEventKind};
use crate::chrome::events::StripButton;
use crate::chrome::method::Permitted;
use crate::chrome::worker::NavigateTab;
use crate::rules::gates::{self, Permit};
use crate::rules::presses::Device;
use crate::rules::redaction::Unredacted;
use crate::rules::tab_ownership::TabEvent;
use crate::step::Outcome;
use crate::step::problem::Problem;
use crate::tab::Tab;
use crate::tab::attachment::RESPONSE_MS;

/// A press that no agent made, on the page or on one of the strip's buttons.
pub fn on_press(profile: &Rc<Profile>, tab: &Rc<Tab>, button: Option<StripButton>) {
    match button {
        None => touched(profile, tab),
        Some(StripButton::TakeControl) => profile.tell(tab, TabEvent::TakeControl),
        Some(StripButton::ReturnToAgents) => profile.tell(tab, TabEvent::Return),
        Some(StripButton::StopSharing) if tab.facts().is_shared() => lifecycle::unshare_for_owner(profile, tab),
        Some(StripButton::StopSharing | StripButton::FinishTeaching) => {}
        Some(StripButton::Point) => picks::note_pointed(profile, tab),
        // The strip offers it only once there is something to send.
        Some(StripButton::SendPick) => drop(picks::send(profile, tab, "")),
        Some(StripButton::DeclinePick) => picks::decline(profile, tab),
        Some(StripButton::StopAgent) => {
            if let Some(agent) = profile.driver_of(tab).agent() {
                stops::apply_and_spread(profile, Command::StopAgent { agent: agent.to_owned(), process: None });
            }
        }
    }
}

pub fn touched(profile: &Rc<Profile>, tab: &Tab) {
    tab.facts_mut().mark_touched_by_owner();
    profile.tell(tab, TabEvent::OwnerInput);
}

/// Brings a saved tab back for the owner, and attaches to a managed one. No address rule binds the owner.
pub async fn make_ready(profile: &Rc<Profile>, tab: &Rc<Tab>) -> Outcome<()> {
    let permit = permit(profile, tab)?;
    tab.facts_mut().mark_used(profile.now_ms());
    if tab.facts().is_saved() {
        let url = tab.facts().real_url().clone();
        let opened = lifecycle::open_page(profile, tab).await;
        tab.facts_mut().set_starting(false);
        opened?;
        let loading = tab.call_worker(|tab_id| Permitted::new(&permit, NavigateTab { tab_id, url })).await;
        loading.map_err(|error| Problem::TabNotOpened { why: error.message })?;
    }
    if profile.is_managed() { lifecycle::attach(profile, tab).await } else { Ok(()) }
}

/// Input from the panel, for a managed tab that the owner holds.
pub async fn drive(profile: &Rc<Profile>, tab: &Rc<Tab>, input: OwnerInput) -> Outcome<()> {
    if !profile.is_managed() || !profile.driver_of(tab).is_owner() {
        return Err(Problem::NotInControl);
    }
    make_ready(profile, tab).await?;
    let permit = &permit(profile, tab)?;
    // A press is noted as sent. Reported late, the owner's last one would take back a tab that they have returned.
    match input {
        OwnerInput::Mouse { event } => {
            match serde_json::from_value::<MouseEvent>(event).map_err(Problem::bad_request)? {
                event if event.kind == MouseEventKind::Pressed => {
                    // A panel that is behind may have missed what the page is waiting for.
                    profile.viewers.show_dialog(tab);
                    profile.viewers.show_chooser(tab);
                    drop(tab.send_press(Device::Pointer, Permitted::new(permit, event)));
                }
                event => tab.fire(Permitted::new(permit, event)),
            }
        }
        OwnerInput::Key { event } => match serde_json::from_value::<KeyEvent>(event).map_err(Problem::bad_request)? {
            event if event.kind == KeyEventKind::KeyUp => tab.fire(Permitted::new(permit, event)),
            event => drop(tab.send_press(Device::Keyboard, Permitted::new(permit, event))),
        },
        OwnerInput::Paste { text } => tab.fire(Permitted::new(permit, InsertText { text })),
        OwnerInput::Dialog { accept, text } => {
            let prompt_text = Unredacted::new(text.unwrap_or_default());
            tab.fire(Permitted::new(permit, AnswerDialog { accept, prompt_text }));
        }
        OwnerInput::Choose { choice } => choosers::answer(profile, tab, permit, choice).await?,
        OwnerInput::History { go: Go::Reload } => reload(profile, tab, permit).await,
        OwnerInput::History { go: Go::Back } => {
            tab.fire(Permitted::new(permit, Evaluate::new("history.back()".into())))
        }
        OwnerInput::History { go: Go::Forward } => {
            tab.fire(Permitted::new(permit, Evaluate::new("history.forward()".into())));
        }
        OwnerInput::Open { url } => {
            let Address(url) = url.parse().map_err(Problem::bad_request)?;
            if !matches!(url.scheme(), "http" | "https") {
                return Err(Problem::NotAWebAddress);
            }
            tab.fire(Permitted::new(permit, Navigate::as_typed(Unredacted::new(url))));
        }
    }
    Ok(())
}

/// A server asks again only for a new request. The wait is as short as the end of the agent's screening.
pub async fn ask_for_login(profile: &Profile, tab: &Tab) {
    tab.changed().when(|| !tab.attachment().is_draining()).await;
    let is_wanted = tab.navigation_mut().take_wants_login();
    if is_wanted && let Ok(permit) = permit(profile, tab) {
        tab.fire(Permitted::new(&permit, Reload {}));
    }
}

/// Chrome's own question before it posts a form again isn't asked through the debugger, so such a page is only fetched.
async fn reload(profile: &Profile, tab: &Tab, permit: &Permit) {
    let Some(Ok(history)) = profile.chrome.clock().within(RESPONSE_MS, tab.send(GetHistory {})).await else { return };
    match history.current() {
        Some(entry) if entry.may_be_posted() && tab.navigation().may_have_been_posted() => {
            tab.fire(Permitted::new(permit, Navigate::as_typed(entry.url.clone())));
        }
        _ => tab.fire(Permitted::new(permit, Reload {})),
    }
}

fn permit(profile: &Profile, tab: &Tab) -> Outcome<Permit> {
    let access = profile.access();
    let ownership =
        access.ownership().tab(tab.name()).ok_or_else(|| Problem::NoSuchTab { tab: tab.name().to_owned() })?;
    gates::permit_owner(ownership, profile.now_ms())
}
