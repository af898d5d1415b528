//! The owner shares a tab of their own: with all agents, or with one that has asked to borrow.

use std::rc::Rc;

use protocol::audit::{Kind, Record};
use protocol::site::Site;
use url::Url;

use super::state::Profile;
use super::{addresses, lifecycle, teaching};
use crate::chrome::worker::{GetTab, InjectReader};
use crate::rules::borrowing::BorrowAnswer;
use crate::rules::tab_ownership::TabOwnership;
use crate::step::Outcome;
use crate::step::problem::Problem;
use crate::tab::facts::Facts;

/// If just one agent is asking for a tab, this is the one that the owner means.
pub async fn share_with_all(profile: &Rc<Profile>, id: i32) -> Outcome<String> {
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
pub async fn lend(profile: &Rc<Profile>, request: u64, tab_id: Option<i32>) -> Outcome<()> {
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
