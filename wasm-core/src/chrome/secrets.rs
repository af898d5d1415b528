//! What the reader is asked about stored secrets. extension/page/secret-methods.js implements it.

use serde::Deserialize;

use super::method::{FrameReader, Unused, methods};
use crate::rules::redaction::{Masks, Redact, Unredacted};
use crate::rules::secrets::SecretPlace;

methods! {
    receiver: FrameReader;
    checked_as: TypeScript, by ts_rs::TS;

    free "secretPlace" InspectSecretPlace { pub number: u32 } -> SecretPlace;
    /// From now on the document counts as having a secret, unless an agent's script has run in it. Says whether it does.
    free "seal" Seal {} -> bool;
    free "isSealed" IsSealed {} -> bool;
    /// Says whether an agent's script may run. If so, the document can't be sealed any more.
    free "admitScript" AdmitScript {} -> bool;
    /// No target and no picture is to show these.
    free "hideSecrets" HideSecrets { pub spellings: Vec<String> } -> Unused;
    /// Only if the field is still that place. `commit`: the page is then told that the value has changed.
    permit "fillSecret" FillSecret {
        pub number: u32,
        pub place: SecretPlace,
        pub value: Unredacted,
        pub commit: bool,
    } -> Filling;
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Filling {
    Filled,
    FieldChanged,
    NotTaken,
}

impl Redact for Filling {
    fn redact(&mut self, _: &Masks) {}
}

impl Redact for SecretPlace {
    fn redact(&mut self, _: &Masks) {}
}
