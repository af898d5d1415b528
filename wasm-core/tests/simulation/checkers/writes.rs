//! Which writes the owner has said yes to. A yes is for the address and the text that its card showed.

use protocol::fleet::Answer;
use protocol::write::{Write, WriteKind};

const YES_LASTS_MS: u64 = 600_000;

#[derive(Debug, PartialEq)]
pub struct SentWrite {
    pub agent: String,
    pub address: String,
    pub text: String,
}

#[derive(Default)]
pub struct Writes {
    /// Each with the end of its time.
    unused: Vec<(SentWrite, u64)>,
    /// Addresses.
    always: Vec<String>,
}

fn address_of(kind: &WriteKind) -> String {
    format!("https://{}{}", kind.site, kind.route)
}

impl Writes {
    pub fn answer(&mut self, agent: &str, shown: &[Write], answer: Answer, now_ms: u64) {
        for write in shown {
            let (agent, address, text) = (agent.to_owned(), address_of(&write.kind), write.fields[0].1.clone());
            match answer {
                Answer::Once => self.unused.push((SentWrite { agent, address, text }, now_ms + YES_LASTS_MS)),
                Answer::Always => self.always.push(address),
                Answer::Deny => {}
            }
        }
    }

    pub fn revoke(&mut self, kind: &WriteKind) {
        self.always.retain(|address| *address != address_of(kind));
    }

    /// Says by what right it has left, and uses that up if it was a yes.
    pub fn account_for(&mut self, sent: &SentWrite, now_ms: u64) -> Option<&'static str> {
        if self.always.contains(&sent.address) {
            return Some("write sent by an Always allow");
        }
        let index = self.unused.iter().position(|(agreed, until_ms)| agreed == sent && now_ms <= *until_ms)?;
        self.unused.remove(index);
        Some("write sent by a yes")
    }
}
