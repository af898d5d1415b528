//! `emulate`.

use protocol::emulation::Emulation;

use crate::chrome::reader::ReadDevice;
use crate::page::Page;
use crate::rules::confirmation::Risk;
use crate::step::done::Done;
use crate::step::emulation::{EmulationDone, EmulationNotice};
use crate::step::notice::Notice;
use crate::step::{Outcome, StepResult};

pub async fn emulate(page: &Page, wanted: &Emulation) -> Outcome<StepResult> {
    if wanted.is_empty() {
        return read_back(page).await;
    }
    let before = page.tab().facts().emulation().clone();
    let state = before.with(wanted);
    let input = page.begin(None, Risk::None).await?;
    input.emulate(state.clone()).await?;
    let settled = input.settle(Done::LookedForChanges).await?;
    let read = read_back(page).await?;
    let mut step = StepResult { outcome: read.outcome, notices: [read.notices, settled.notices].concat(), ..settled };
    if (state.mobile, &state.locale) != (before.mobile, &before.locale) {
        step.notices.push(Notice::Emulation(EmulationNotice::NeedsReload));
    }
    // It may look quite different with the same text.
    Ok(StepResult { unchanged: false, ..input.show(step).await? })
}

async fn read_back(page: &Page) -> Outcome<StepResult> {
    let (device, state) = (page.read_main(ReadDevice {}).await?, page.tab().facts().emulation().clone());
    let mut notices = Vec::new();
    if state.size.is_some() || state.is_mobile() {
        let layout = EmulationNotice::Layout { viewport_width: device.width, layout: device.layout.clone() };
        notices.push(Notice::Emulation(layout));
    }
    Ok(StepResult { notices, ..Done::Emulation(Box::new(EmulationDone { state, device })).into() })
}
