//! Where each tab is, and how much of that agents may know.

use std::rc::Rc;

use protocol::shorten;
use url::{Position, Url};

use super::state::Profile;
use crate::chrome::worker::{BLANK, GetTab};
use crate::rules::gates::{GateError, Place};
use crate::rules::redaction::Unredacted;
use crate::tab::Tab;
use crate::view::address::remove_user_info;

const MAX_TITLE_CHARS: usize = 200;

/// Judges an address for the agent that is answerable for the tab.
pub fn judge(profile: &Profile, tab: &Tab, address: &Unredacted, place: Place) -> Result<(), GateError> {
    profile.access().judge(tab.facts().answerable(), Some(tab.name()), address.real(), place)
}

/// Where the tab is at this moment, by Chrome's word. Without that word it is empty, which no gate lets through.
pub async fn ask_chrome(profile: &Rc<Profile>, tab: &Tab) -> Unredacted {
    if tab.id().is_none() {
        return tab.facts().real_url().clone();
    }
    let Ok(found) = tab.call_worker(|tab_id| GetTab { tab_id }).await else { return Unredacted::default() };
    if found.discarded {
        tab.attachment_mut().mark_discarded();
    }
    let url = if found.url.real().is_empty() { withheld_address(tab) } else { found.url };
    learn(profile, tab, &url, Some(&tab.redact(&found.title)));
    url
}

/// Chrome gives no address for a blank tab, nor for a document that a page has made. The debugger knows the latter.
fn withheld_address(tab: &Tab) -> Unredacted {
    let url = tab.navigation().url().clone();
    if tab.attachment().is_ready() && url.real().starts_with("blob:http") { url } else { Unredacted::new(BLANK) }
}

/// Chrome tells of a new address before it says that the owner typed it, which makes it none of the agents' business.
pub fn learn_of_update(profile: &Rc<Profile>, tab: &Rc<Tab>, address: &Unredacted, title: &Unredacted) {
    if profile.is_managed() || address == tab.facts().real_url() {
        return learn(profile, tab, address, Some(&tab.redact(title)));
    }
    let (task_profile, tab) = (profile.clone(), tab.clone());
    profile.chrome.spawn(async move { drop(ask_chrome(&task_profile, &tab).await) });
}

/// Agents learn nothing new under a hold, and of a page that they may not see only where it is.
/// `title` has been redacted.
pub fn learn(profile: &Rc<Profile>, tab: &Tab, address: &Unredacted, title: Option<&str>) {
    let Ok(mut url) = Url::parse(address.real()) else { return };
    // A secret that can't be masked yet may be in it.
    let is_unsafe = !tab.unmasked_secrets().is_empty();
    if profile.is_owners(tab) || is_unsafe || (address.real() == BLANK && tab.facts().is_starting()) {
        return;
    }
    remove_user_info(&mut url);
    let real = Unredacted::new(url.as_str());
    let hidden = match judge(profile, tab, address, Place::Tab) {
        Ok(()) => false,
        Err(GateError::Refused(_)) => true,
        // The owner may have taken their own tab anywhere.
        Err(_) => tab.facts().is_shared(),
    };
    let shown = match url.host_str() {
        _ if !hidden => tab.redact(&real),
        Some(_) => format!("{}/", &url[..Position::BeforePath]),
        None => format!("{}:", url.scheme()),
    };
    let title = title.map(|title| if hidden { String::new() } else { shorten(title, MAX_TITLE_CHARS) });
    let is_news = tab.facts_mut().set_address(shown, real, title);
    if is_news {
        profile.refresh();
    }
}
