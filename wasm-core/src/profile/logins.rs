//! Answers HTTP Basic with a stored secret, while an agent's step is under way.

use std::rc::Rc;

use protocol::hub_request::ListSecrets;

use super::screening;
use super::state::Profile;
use crate::chrome::cdp::auth::{AnswerLogin, CancelLogin, LeaveLoginToChrome};
use crate::chrome::cdp::events::LoginRequired;
use crate::chrome::clock::race;
use crate::chrome::method::Permitted;
use crate::rules::secrets;
use crate::run::Run;
use crate::step::Outcome;
use crate::step::notice::Notice;
use crate::step::secrets::SecretNotice;
use crate::tab::Tab;

pub fn on_challenge(profile: &Rc<Profile>, tab: &Rc<Tab>, session: Option<&str>, event: LoginRequired) {
    let LoginRequired { request_id, auth_challenge: challenge } = event;
    let refused = tab.effects().secret_tried_for(&request_id);
    if let Some(name) = refused {
        tab.withdraw_notice(&Notice::Secret(SecretNotice::LoggedIn { name: name.clone() }));
        tab.add_notice(Notice::Secret(SecretNotice::LoginRefused { name }));
        return tab.fire_to(session, CancelLogin::new(request_id));
    }
    let Some(run) = profile.calls.acting_on(tab).filter(|_| challenge.is_servers_basic()) else {
        return tab.fire_to(session, LeaveLoginToChrome::new(request_id));
    };
    let (task_profile, tab, session) = (profile.clone(), tab.clone(), session.map(str::to_owned));
    profile.chrome.spawn(async move {
        let is_over = || task_profile.calls.acting_on(&tab).is_none_or(|now| !Rc::ptr_eq(&now, &run));
        let call_ended = async {
            task_profile.changed.when(is_over).await;
            None
        };
        let answered = race(call_ended, async { Some(answer(&run, &tab, &request_id, &challenge.origin).await) }).await;
        let session = session.as_deref();
        match answered {
            Some(Ok(Some(login))) => tab.fire_to(session, login),
            Some(Ok(None)) => tab.fire_to(session, LeaveLoginToChrome::new(request_id)),
            Some(Err(problem)) => {
                screening::block(&task_profile, &tab, problem);
                tab.fire_to(session, CancelLogin::new(request_id));
            }
            None => tab.fire_to(session, CancelLogin::new(request_id)),
        }
    });
}

/// `None` if no secret is for it.
async fn answer(run: &Run, tab: &Tab, request_id: &str, origin: &str) -> Outcome<Option<Permitted<AnswerLogin>>> {
    let (stored, caller) = (run.ask_hub(ListSecrets).await?, &run.call().caller);
    let secret = secrets::find_login(&stored, caller, run.access().current().terms_of(caller), origin);
    let (Some(secret), Some(permit)) = (secret, run.permit_used()) else { return Ok(None) };
    tab.effects_mut().set_awaits_login(true);
    let value = run.read_secret(tab, secret, origin, "").await;
    tab.effects_mut().set_awaits_login(false);
    let login = AnswerLogin::new(request_id.to_owned(), secret.user.clone().unwrap_or_default(), value?.0);
    tab.effects_mut().note_login(request_id, &secret.name);
    tab.add_notice(Notice::Secret(SecretNotice::LoggedIn { name: secret.name.clone() }));
    Ok(Some(Permitted::new(&permit, login)))
}
