//! Puts a stored secret into a field, and guards the page that then has it.

use std::iter::successors;

use protocol::secret::{Secret, SecretValue};

use super::Page;
use super::element::{Element, Frame};
use super::input::Input;
use crate::chrome::secrets::{AdmitScript, FillSecret, Filling, InspectSecretPlace, IsSealed, Seal};
use crate::rules::redaction::Unredacted;
use crate::rules::secrets::{self, SecretPlace};
use crate::step::Outcome;
use crate::step::problem::Problem;
use crate::step::secrets::SecretProblem;
use crate::tab::Tab;

impl Page {
    /// Fails unless the secret may go into this field.
    pub async fn place_for(&self, secret: &Secret, element: &Element) -> Outcome<SecretPlace> {
        let place = self.read_near(element, InspectSecretPlace { number: element.number() }).await?;
        secrets::check_place(secret, &place, &element.control).map_err(Problem::Secret)?;
        Ok(place)
    }

    /// A script can reach the page's frames, and every tab that is linked to it by openers and popups.
    pub async fn admit_script(&self) -> Outcome<()> {
        let tabs = self.run.tabs().all();
        let opener_of = |name: &String| Some(tabs.iter().find(|tab| tab.name() == name)?.facts().opener()?.to_owned());
        let first_of = |tab: &Tab| successors(Some(tab.name().to_owned()), opener_of).take(tabs.len() + 1).last();
        let is_related = |other: &Tab| other.name() != self.tab.name() && first_of(other) == first_of(&self.tab);
        let reaches_secret = tabs.iter().any(|tab| !tab.facts().secrets().is_empty() && is_related(tab));
        if reaches_secret || !self.read_main(AdmitScript {}).await? {
            return Err(Problem::Secret(SecretProblem::EvalRefused));
        }
        Ok(())
    }

    pub(super) async fn is_sealed(&self) -> Outcome<bool> {
        let may_show_one = !self.tab.stored_secrets_of_frame(&self.frame_id(&Frame::Main)).is_empty();
        Ok((may_show_one || !self.tab.facts().secrets().is_empty()) && self.read_main(IsSealed {}).await?)
    }
}

impl Input<'_> {
    /// `commit`: the page is then told that the field has changed, as it would be by Enter.
    pub async fn fill_secret(
        &self,
        element: &Element,
        place: SecretPlace,
        value: SecretValue,
        commit: bool,
    ) -> Outcome<()> {
        if !self.page.read_main(Seal {}).await? {
            return Err(Problem::Secret(SecretProblem::Scripted));
        }
        let fill = FillSecret { number: element.number(), place, value: Unredacted::new(value.0), commit };
        match self.apply_near(element, fill).await? {
            Filling::Filled => Ok(()),
            Filling::FieldChanged => Err(Problem::Secret(SecretProblem::FieldChanged(element.control.clone()))),
            Filling::NotTaken => Err(Problem::Secret(SecretProblem::NotTaken(element.control.clone()))),
        }
    }
}
