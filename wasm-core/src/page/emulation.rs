//! Changes what a tab emulates: all that was asked for, or nothing.

use protocol::emulation::Emulation;

use super::input::Input;
use crate::chrome::error::ErrorKind;
use crate::chrome::reader::NextFrame;
use crate::step::Outcome;
use crate::step::emulation::EmulationProblem;
use crate::step::problem::Problem;
use crate::tab::debugger;

impl Input<'_> {
    pub async fn emulate(&self, state: Emulation) -> Outcome<()> {
        let (page, tab) = (self.page, &self.page.tab);
        let (before, timezone) = (tab.facts().emulation().clone(), state.timezone.clone());
        self.act()?;
        let Err(error) = page.await_page(debugger::emulate(tab, state)).await? else {
            // The page hears of a new size or scheme as it next draws.
            return page.read_main(NextFrame {}).await.map(drop);
        };
        self.act()?;
        drop(debugger::emulate(tab, before));
        Err(match error.kind {
            ErrorKind::UnknownTimezone => {
                Problem::Emulation(EmulationProblem::UnknownTimezone(timezone.unwrap_or_default()))
            }
            ErrorKind::OverrideTaken => Problem::Emulation(EmulationProblem::HeldByAnotherTab),
            _ => error.into(),
        })
    }
}
