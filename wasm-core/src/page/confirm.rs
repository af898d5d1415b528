//! Under `confirm`, gets the owner's yes before a submission or an upload.

use super::Page;
use super::element::Element;
use crate::chrome::reader::{DigestSubmission, ExpectConfirmedForm, Identify};
use crate::rules::confirmation::{self, Risk};
use crate::step::Outcome;

impl Page {
    /// Waits for the owner's yes to this control as it is now, and looks at it again afterwards.
    pub async fn confirm(&self, element: &Element, risk: Risk<'_>) -> Outcome<()> {
        let mut agreed = None;
        while self.run.settings().confirm {
            let content = match risk {
                Risk::None => break,
                Risk::Upload(paths) => paths.join("\n"),
                Risk::Submission(gesture) => match self.read(element, DigestSubmission { gesture }).await? {
                    Some(digest) => digest.real().to_owned(),
                    None => break,
                },
            };
            let identity = self.read_frame(&element.frame, Identify {}).await;
            let identity = identity.map_err(|error| error.about(element.subject()))?;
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
}
