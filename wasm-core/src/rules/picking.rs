//! How far a `pick` has come in one tab.

use protocol::fleet::PickRequest;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Picking {
    #[default]
    None,
    Asked(PickRequest),
    /// It waits for the agent, whose call may have ended meanwhile.
    Answered {
        agent: String,
        answer: PickAnswer,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PickAnswer {
    Sent { note: String },
    Declined,
}

impl Picking {
    pub fn request(&self) -> Option<&PickRequest> {
        if let Self::Asked(request) = self { Some(request) } else { None }
    }

    /// A repeated call keeps the owner's mark, and their answer.
    pub fn ask(&mut self, agent: &str, reason: String) {
        match self {
            Self::Asked(request) if request.agent == agent => request.reason = reason,
            Self::Answered { agent: asker, .. } if asker == agent => {}
            _ => *self = Self::Asked(PickRequest { agent: agent.to_owned(), reason, pointed: false }),
        }
    }

    pub fn set_pointed(&mut self, pointed: bool) {
        if let Self::Asked(request) = self {
            request.pointed = pointed;
        }
    }

    /// Says whether it was taken. Only what has been pointed at can be sent.
    pub fn answer(&mut self, answer: PickAnswer) -> bool {
        let Some(request) = self.request().filter(|request| request.pointed || answer == PickAnswer::Declined) else {
            return false;
        };
        *self = Self::Answered { agent: request.agent.clone(), answer };
        true
    }

    pub fn take_answer(&mut self) -> Option<PickAnswer> {
        let Self::Answered { answer, .. } = self.clone() else { return None };
        *self = Self::None;
        Some(answer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_needs_a_mark_and_waits_for_the_agent_that_asked() {
        let sent = PickAnswer::Sent { note: "this".into() };
        let mut picking = Picking::None;
        picking.ask("ann", "Which?".into());
        assert!(!picking.answer(sent.clone()));
        picking.set_pointed(true);
        picking.ask("ann", "Which one?".into());
        assert!(picking.answer(sent.clone()));

        let mut for_bob = picking.clone();
        for_bob.ask("bob", "Which?".into());
        assert_eq!(for_bob.take_answer(), None);
        picking.ask("ann", "Which?".into());
        assert_eq!([picking.take_answer(), picking.take_answer()], [Some(sent), None]);
    }
}
