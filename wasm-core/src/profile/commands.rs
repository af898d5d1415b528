//! The buttons of the panel and the options page.

use std::collections::BTreeSet;
use std::rc::Rc;

use protocol::audit::{Kind, Record};
use protocol::fleet::{Answer, Command, CommandOutput};
use protocol::hub_request::{self, ForwardCommand};
use protocol::settings::{self, Grant, ListEdit};
use protocol::write::WriteKind;

use super::state::Profile;
use super::{lifecycle, owner_input, passes, picks, sharing, stops, teaching};
use crate::chrome::worker::{AskToCloseTab, CloseTab, ShowTab};
use crate::rules::tab_ownership::TabEvent;
use crate::step::Outcome;
use crate::step::problem::Problem;
use crate::tab::Tab;

/// From one of this extension's own pages. It is for another profile if it names one.
pub async fn from_own_page(profile: &Rc<Profile>, other: Option<String>, command: Command) -> Outcome<CommandOutput> {
    if command.is_stop_or_resume() {
        stops::apply_and_spread(profile, command);
        return Ok(CommandOutput::Done);
    }
    match other {
        Some(other) => profile.hub.request(ForwardCommand { profile: other, command }).await,
        None => obey(profile, command).await,
    }
}

/// Anything on the socket could claim to be a panel, so a profile of the owner's lets it only tighten.
pub async fn from_hub(profile: &Rc<Profile>, command: Command) -> Outcome<CommandOutput> {
    let is_lessons = matches!(command, Command::Teach { .. } | Command::SaveLesson { .. });
    if is_lessons || (!profile.is_managed() && !only_tightens(profile, &command)) {
        return Err(Problem::NotFromOwnPanel);
    }
    obey(profile, command).await
}

/// A still page sends no frames, so a new viewer is given the last picture, or one is taken.
pub fn greet_viewers(profile: &Rc<Profile>, tabs: &BTreeSet<String>) {
    for tab in tabs.iter().filter_map(|name| profile.tabs.get(name)) {
        let has_picture = profile.viewers.show_last_picture(&tab);
        profile.viewers.show_dialog(&tab);
        profile.viewers.show_chooser(&tab);
        let is_driven = profile.is_managed() && profile.driver_of(&tab).is_owner();
        let may_be_stale = !has_picture || tab.facts().is_attached();
        if is_driven || (may_be_stale && tab.id().is_some() && profile.access().settings().enabled) {
            let task_profile = profile.clone();
            profile.chrome.spawn(async move { wake_for_picture(&task_profile, &tab, is_driven).await });
        }
    }
    profile.refresh();
}

async fn wake_for_picture(profile: &Rc<Profile>, tab: &Rc<Tab>, is_driven: bool) {
    let ready =
        if is_driven { owner_input::make_ready(profile, tab).await } else { lifecycle::attach(profile, tab).await };
    if ready.is_ok() {
        profile.viewers.take_picture(tab).await;
    }
}

fn only_tightens(profile: &Profile, command: &Command) -> bool {
    let Command::Set { key, value } = command else { return command.only_tightens() };
    let Ok(setting) = settings::find(key) else { return false };
    let old = setting.value(&profile.access().policy().settings, false);
    setting.normalize(value).is_ok_and(|new| setting.tightens(&old, &new))
}

async fn obey(profile: &Rc<Profile>, command: Command) -> Outcome<CommandOutput> {
    use Command::*;
    let named = |tab: String| profile.tabs.get(&tab).ok_or(Problem::NoSuchTab { tab });
    match command {
        TakeControl { tab } => take_control(profile, named(tab)?),
        // A tab that has closed meanwhile needs no returning.
        ReturnToAgents { tab } => named(tab).map_or((), |tab| profile.tell(&tab, TabEvent::Return)),
        Command::CloseTab { tab } => close(profile, &named(tab)?).await,
        Share { tab_id } => return sharing::share_with_all(profile, tab_id).await.map(CommandOutput::Name),
        Lend { request, tab_id } => sharing::lend(profile, request, tab_id).await?,
        Unshare { tab } => lifecycle::unshare_for_owner(profile, &named(tab)?),
        Show { tab } => show(profile, &named(tab)?).await?,
        Drive { tab, input } => owner_input::drive(profile, &named(tab)?, input).await?,
        Command::Answer { question, answer } => take_answer(profile, question, answer),
        Point { tab, x, y, scroll } => picks::point(profile, &*named(tab)?, x, y, scroll).await?,
        SendPick { tab, note } => picks::send(profile, &*named(tab)?, &note)?,
        DeclinePick { tab } => picks::decline(profile, &*named(tab)?),
        Set { key, value } => set(profile, &key, &value)?,
        EditList { key, edit } => edit_list(profile, &key, &edit)?,
        VerifyLog => return profile.hub.request(hub_request::VerifyLog).await.map(CommandOutput::Verification),
        ExportLog { filter } => {
            return profile.hub.request(hub_request::ExportLog { filter }).await.map(CommandOutput::Csv);
        }
        Revoke { grant } => revoke(profile, grant),
        RevokeWrite { kind } => revoke_write(profile, kind),
        AnswerPass { request, approved } => passes::answer(profile, request, approved),
        EndPass { agent } => passes::end_by_owner(profile, &agent),
        Teach { tab_id } => teaching::begin(profile, tab_id).await?,
        FinishTeaching => teaching::finish(profile),
        DiscardLesson => teaching::discard(profile),
        SaveLesson { name, removed, params } => {
            return teaching::save(profile, name, &removed, params).await.map(CommandOutput::Name);
        }
        StopAgent { .. } | ResumeAgent { .. } | StopAll | ResumeAll => drop(stops::apply(profile, command)),
        NewProfile { .. }
        | StopProfile
        | RemoveProfile
        | RenameProfile { .. }
        | MakeDefault
        | Audit { .. }
        | ListFlows
        | RunFlow { .. }
        | ChangeSecrets { .. } => {
            return Err(Problem::CommandForHub);
        }
    }
    Ok(CommandOutput::Done)
}

fn take_control(profile: &Rc<Profile>, tab: Rc<Tab>) {
    profile.tell(&tab, TabEvent::TakeControl);
    if profile.is_managed() {
        let task_profile = profile.clone();
        // The owner's first input will try again, and report a failure.
        profile.chrome.spawn(async move { drop(owner_input::make_ready(&task_profile, &tab).await) });
    }
}

/// A page that may hold the owner's work gets to ask first. If they then stay, the tab is theirs.
async fn close(profile: &Rc<Profile>, tab: &Rc<Tab>) {
    profile.audit.add_owners_deed("close_tab", tab);
    if !tab.facts().usage().disposable && tab.id().is_some() && !tab.facts().is_crashed() {
        profile.tell(tab, TabEvent::TakeControl);
        // A managed page can ask only through the debugger.
        if owner_input::make_ready(profile, tab).await.is_ok() {
            return tab.fire_worker(|tab_id| AskToCloseTab { tab_id });
        }
    }
    lifecycle::remove(profile, tab);
    tab.fire_worker(|tab_id| CloseTab { tab_id });
}

async fn show(profile: &Rc<Profile>, tab: &Rc<Tab>) -> Outcome<()> {
    if tab.id().is_none() {
        profile.tell(tab, TabEvent::OwnerInput);
        owner_input::make_ready(profile, tab).await?;
    }
    tab.fire_worker(|tab_id| ShowTab { tab_id });
    Ok(())
}

/// A question that has run out, or has been answered already, takes none.
fn take_answer(profile: &Rc<Profile>, id: u64, answer: Answer) {
    let Some(question) = profile.access_mut().consent_mut().answer(id, answer, profile.now_ms()) else { return };
    profile.audit.add_answer(&question, answer.into());
    match question.control {
        _ if answer != Answer::Always => {}
        None => {
            for client in question.askers.into_values() {
                profile.access_mut().add_grant(Grant { client, site: question.site.clone() });
            }
        }
        Some(card) => profile.access_mut().approvals_mut().writes.extend(card.writes.into_iter().map(|it| it.kind)),
    }
    profile.refresh();
}

fn set(profile: &Rc<Profile>, key: &str, value: &str) -> Outcome<()> {
    let setting = settings::find(key).map_err(Problem::bad_request)?;
    let value = setting.normalize(value).map_err(Problem::bad_request)?;
    let (name, outcome) = (Some(setting.key.to_owned()), Some(value.clone()));
    profile.audit.add(Record { kind: Kind::Setting, verb: "set".into(), name, outcome, ..Record::default() });
    let mut policy = profile.access().policy().clone();
    policy.settings.insert(setting.key.to_owned(), value);
    profile.set_policy(policy);
    Ok(())
}

fn edit_list(profile: &Rc<Profile>, key: &str, edit: &ListEdit) -> Outcome<()> {
    let setting = settings::find(key).map_err(Problem::bad_request)?;
    let old = setting.value(&profile.access().policy().settings, profile.is_managed());
    set(profile, key, &edit.apply(setting, &old).map_err(Problem::bad_request)?)
}

fn revoke(profile: &Rc<Profile>, grant: Grant) {
    let mut policy = profile.access().policy().clone();
    policy.grants.remove(&grant);
    let (agent, site) = (Some(grant.client), Some(grant.site.to_string()));
    profile.audit.add(Record { kind: Kind::Setting, verb: "revoke".into(), agent, site, ..Record::default() });
    profile.set_policy(policy);
}

fn revoke_write(profile: &Rc<Profile>, kind: WriteKind) {
    profile.access_mut().approvals_mut().writes.remove(&kind);
    let (site, path, name) = (Some(kind.site.to_string()), Some(kind.route), Some(kind.method));
    profile.audit.add(Record { kind: Kind::Setting, verb: "revoke".into(), site, path, name, ..Record::default() });
    profile.refresh();
}
