//! `secrets`, and `type` with one.

use protocol::hub_request::ListSecrets;
use protocol::keys::Chord;
use protocol::target::Target;

use crate::chrome::reader::{FindTextField, Purpose};
use crate::page::Page;
use crate::rules::confirmation::Risk;
use crate::run::Run;
use crate::step::done::Done;
use crate::step::notice::Notice;
use crate::step::problem::{Problem, Usage};
use crate::step::secrets::SecretDone;
use crate::step::{Outcome, StepResult};

pub async fn list(run: &Run) -> Outcome<StepResult> {
    let mut secrets = run.ask_hub(ListSecrets).await?;
    secrets.retain(|secret| secret.is_for_agent(&run.call().caller));
    Ok(Done::Secret(SecretDone::Listed(secrets)).into())
}

pub async fn fill(page: &Page, target: &Target, name: &str, submit: bool) -> Outcome<StepResult> {
    let run = page.run();
    let secret = run.find_secret(name).await?;
    let located = page.locate(target, Usage::Type).await?;
    let element = located.stand_in(page.read(&located, FindTextField {}).await?.control);
    page.note_element(&element);
    let place = page.place_for(&secret, &element).await?;
    let value = run.read_secret(page.tab(), &secret, &place.origin, &element.control.name).await?;

    let input = page.begin(Some(&element), Risk::None).await?;
    input.aim(&located, Purpose::Fill).await?;
    input.fill_secret(&element, place, value, !submit).await?;
    let submitted = submit && input.page_remains();
    if submitted {
        page.confirm(&element, Risk::ENTER).await.map_err(|cause| Problem::NotSubmitted(Box::new(cause)))?;
        input.press(&Chord::enter()).await?;
    }
    let done = SecretDone::Filled { name: secret.name, element: element.control.clone(), submitted };
    let mut step = input.finish(Done::Secret(done)).await?;
    if submit && !submitted {
        step.notices.push(Notice::EnterNotPressed);
    }
    Ok(step)
}
