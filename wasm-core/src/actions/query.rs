//! A script's questions about the page.

use protocol::action::Probe;
use protocol::target::Target;
use serde_json::Value;

use crate::chrome::reader::{Identify, IsShown, ReadText};
use crate::page::Page;
use crate::step::done::Done;
use crate::step::problem::{Problem, Usage};
use crate::step::{Outcome, StepResult};

const APPEARANCE_POLL_MS: u64 = 50;

pub async fn query(page: &Page, what: Probe, target: Option<&Target>) -> Outcome<StepResult> {
    let target = || target.ok_or(Problem::QueryNeedsTarget);
    let answer = match what {
        Probe::Url => page.tab().redact(&page.read_main(Identify {}).await?.url).into(),
        Probe::Title => page.read_main(Identify {}).await?.title.into(),
        Probe::Count => page.count(target()?).await?.into(),
        Probe::Text => page.read(&page.locate(target()?, Usage::Point).await?, ReadText {}).await?.into(),
        Probe::Appearance => {
            await_appearance(page, target()?).await?;
            Value::Null
        }
    };
    Ok(Done::Queried { what, answer }.into())
}

async fn await_appearance(page: &Page, target: &Target) -> Outcome<()> {
    let give_up_ms = page.run().time_limit(page.run().call().action.timeout_ms().unwrap_or_default());
    while page.count(target).await? == 0 || !page.read(&page.locate(target, Usage::Point).await?, IsShown {}).await? {
        if page.now_ms() >= give_up_ms {
            return Err(Problem::NotAppeared(target.clone()));
        }
        page.clock().sleep(APPEARANCE_POLL_MS).await;
    }
    Ok(())
}
