//! The gates that depend on the element: its frame's place in a pass, and under `confirm` the owner's yes to a
//! submission or an upload.

use protocol::action::Effect;

use super::Page;
use super::element::Element;
use crate::chrome::reader::{DigestSubmission, ExpectConfirmedForm, Identify};
use crate::rules::confirmation::{self, Risk};
use crate::step::Outcome;

impl Page {
    /// Waits for the owner's yes to this control as it is now, and looks at it again afterwards.
    pub async fn confirm(&self, element: &Element, risk: Risk<'_>) -> Outcome<()> {
        self.check_may_act_on(element).await?;
        let mut agreed = None;
        while self.run.settings().confirm {
            let content = match risk {
                Risk::None => break,
                Risk::Upload(paths) => paths.join("\n"),
                // It is held as it leaves, with its fields to show.
                Risk::Submission(_) if self.run.settings().confirm_writes => break,
                Risk::Submission(gesture) => match self.read(element, DigestSubmission { gesture }).await? {
                    Some(digest) => digest.real().to_owned(),
                    None => break,
                },
            };
            let identity = self.read_near(element, Identify {}).await?;
            let current =
                confirmation::of_control(self.tab.name(), &identity.document, &element.control, risk, &content);
            if confirmation::is_agreed(agreed.as_ref(), &current)? {
                self.run.mark_confirmed();
                self.tab.tell_readers(ExpectConfirmedForm {});
                break;
            }
            self.run.ask_to_confirm(&confirmation::site_of(identity.url.real()), &current).await?;
            agreed = Some(current);
        }
        Ok(())
    }

    /// The tab's own address has been judged, and a frame's may be another site's.
    pub async fn check_may_act_on(&self, element: &Element) -> Outcome<()> {
        let call = self.run.call();
        let has_pass = self.run.access().current().pass_of(&call.caller).is_some();
        if !has_pass || call.action.effect() != Effect::Changes {
            return Ok(());
        }
        let frame = self.frame_inside(element).await?.unwrap_or_else(|| element.frame.clone());
        let identity = self.read_frame(&frame, Identify {}).await.map_err(|error| error.about(element.subject()))?;
        self.run.check_may_act(&identity.url)
    }
}
