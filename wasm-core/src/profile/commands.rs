//! The buttons of the panel and the options page.

use std::collections::BTreeSet;
use std::rc::Rc;

use protocol::audit::{Kind, Record};
use protocol::fleet::{Answer, Command, CommandOutput};
use protocol::hub_request::{self, ForwardCommand};
use protocol::settings::{self, Grant, ListEdit};
use protocol::site::Site;
use protocol::write::WriteKind;
use url::Url;

use super::state::Profile;
use super::{addresses, lifecycle, owner_input, passes, picks, stops, teaching};
use crate::chrome::worker::{AskToCloseTab, CloseTab, GetTab, InjectReader, ShowTab};
use crate::rules::borrowing::BorrowAnswer;
use crate::rules::tab_ownership::{TabEvent, TabOwnership};
use crate::step::Outcome;
use crate::step::problem::Problem;
use crate::tab::Tab;
use crate::tab::facts::Facts;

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
        Share { tab_id } => return share_with_all(profile, tab_id).await.map(CommandOutput::Name),
        Lend { request, tab_id } => lend(profile, request, tab_id).await?,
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

/// If just one agent is asking for a tab, this is the one that the owner means.
async fn share_with_all(profile: &Rc<Profile>, id: i32) -> Outcome<String> {
    let tab = share(profile, id, None).await?;
    let requests: Vec<_> = profile.access().consent().borrowing().requests().cloned().collect();
    if let [only] = &requests[..]
        && profile.access().ownership().tab_known_to(&tab, &only.agent).is_ok()
    {
        answer_borrow(profile, only.id, BorrowAnswer::Lent { tab: tab.clone() });
    }
    Ok(tab)
}

/// The tab is for the agent that asked, and no other.
async fn lend(profile: &Rc<Profile>, request: u64, tab_id: Option<i32>) -> Outcome<()> {
    let asked = profile.access().consent().borrowing().requests().find(|asked| asked.id == request).cloned();
    let Some(asked) = asked else { return Ok(()) };
    let mut answer = BorrowAnswer::Declined;
    if let Some(id) = tab_id {
        let tab = share(profile, id, Some(asked.agent.clone())).await?;
        profile.access().ownership().tab_known_to(&tab, &asked.agent).map_err(|_| Problem::AnotherAgentsTab)?;
        answer = BorrowAnswer::Lent { tab };
    }
    answer_borrow(profile, request, answer);
    Ok(())
}

fn answer_borrow(profile: &Rc<Profile>, request: u64, answer: BorrowAnswer) {
    profile.access_mut().consent_mut().borrowing_mut().answer(request, answer, profile.now_ms());
    profile.refresh();
}

/// Gives the tab's name.
async fn share(profile: &Rc<Profile>, id: i32, private_to: Option<String>) -> Outcome<String> {
    let found =
        profile.chrome.call(GetTab { tab_id: id }).await.map_err(|error| Problem::bad_request(error.message))?;
    let site = match Url::parse(found.url.real()) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Site::of(&url).ok_or(Problem::NotAWebPage)?,
        _ => return Err(Problem::NotAWebPage),
    };
    if profile.access().settings().denies(&site) {
        return Err(Problem::DeniedSiteNotShared(site));
    }
    if !profile.hub.is_up() {
        return Err(Problem::HubNotRunning);
    }
    let name = profile.hub.new_tab_name(None).await?;
    // Asked only now, since a second click may have shared it meanwhile.
    if let Some(known) = profile.tabs.with_id(id) {
        return Ok(known.name().to_owned());
    }
    if teaching::is_taught_in(profile, id) {
        return Err(Problem::TabIsTaught);
    }
    let now_ms = profile.now_ms();
    profile.access_mut().consent_mut().allow_visit(None, site.clone(), &name, now_ms);
    let (tab, site) = (Some(name.clone()), Some(site.to_string()));
    profile.audit.add(Record { kind: Kind::Ownership, verb: "shared".into(), tab, site, ..Record::default() });
    let tab = lifecycle::add(profile, &name, Facts::shared(id, now_ms), TabOwnership::free(private_to));
    tab.console_mut().ignore_messages_before(now_ms);
    addresses::learn(profile, &tab, &found.url, Some(&tab.redact(&found.title)));
    tab.fire_worker(|tab_id| InjectReader { tab_id, frame_id: None });
    Ok(name)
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
