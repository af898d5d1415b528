//! The owner's answers that outlast a browser, besides grants. A profile's core changes them, and the hub has a copy.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::caller::Caller;
use crate::pass::Pass;
use crate::write::WriteKind;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Approvals {
    /// An agent has at most one.
    pub passes: Vec<Pass>,
    /// Those that are always allowed.
    pub writes: BTreeSet<WriteKind>,
}

impl Approvals {
    /// Its own, or else one that its process has under another name.
    pub fn pass_of(&self, caller: &Caller) -> Option<&Pass> {
        self.passes.iter().filter(|pass| pass.binds(caller)).min_by_key(|pass| pass.agent != caller.agent)
    }
}
