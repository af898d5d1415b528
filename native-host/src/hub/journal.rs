//! Each agent's recent steps, from which it may save a flow. They hold typed text, so they stay in memory.

use std::collections::{HashMap, VecDeque};

use protocol::admin::Journal;
use protocol::flow::{JournalEntry, Progress};
use protocol::wire::{Call, Caller};
use protocol::{Code, Reply};
use tokio::time::Instant;

use super::state::Hub;
use crate::framing;

const MAX_AGENTS: usize = 32;
/// A flow's most steps, and as many looks between them.
const MAX_ENTRIES: usize = 2000;
const MAX_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Journals(HashMap<String, AgentsJournal>);

struct AgentsJournal {
    /// As JSON, which takes a fraction of the memory.
    entries: VecDeque<Vec<u8>>,
    bytes: usize,
    caller: Caller,
    profile: String,
    used_at: Instant,
}

impl Journals {
    fn add(&mut self, caller: &Caller, profile: &str, entry: &JournalEntry) {
        let (mut entries, mut bytes) =
            self.0.remove(&caller.agent).map(|old| (old.entries, old.bytes)).unwrap_or_default();
        let mut encoded = framing::encode(entry);
        encoded.shrink_to_fit();
        bytes += encoded.len();
        entries.push_back(encoded);
        while entries.len() > MAX_ENTRIES || bytes > MAX_BYTES {
            bytes -= entries.pop_front().map_or(0, |oldest| oldest.len());
        }
        let idlest = self.0.iter().min_by_key(|(_, journal)| journal.used_at).map(|(agent, _)| agent.clone());
        if let Some(agent) = idlest.filter(|_| self.0.len() >= MAX_AGENTS) {
            self.0.remove(&agent);
        }
        let journal = AgentsJournal {
            entries,
            bytes,
            caller: caller.clone(),
            profile: profile.to_owned(),
            used_at: Instant::now(),
        };
        self.0.insert(caller.agent.clone(), journal);
    }
}

impl Hub {
    /// Takes the trace out of the reply.
    pub(super) fn keep_in_journal(&self, call: &Call, profile: &str, reply: &mut Reply) {
        let has_missed =
            matches!(reply.code, Some(Code::NotFound | Code::Ambiguous | Code::NotActionable | Code::Covered))
                && reply.flow.as_ref().is_some_and(|end| end.progress == Progress::NotDone && !end.is_sealed);
        let entry = match (reply.trace.take(), call.flow.as_deref()) {
            (Some(trace), step) => {
                JournalEntry::Worked { trace, of_flow: step.map(|step| (step.name.clone(), step.number)) }
            }
            (None, Some(step)) if has_missed => JournalEntry::Missed { step: step.clone() },
            (None, _) => return,
        };
        self.journals.borrow_mut().add(&call.caller, profile, &entry);
    }

    pub(super) fn journal_of(&self, agent: &str) -> Journal {
        let journals = self.journals.borrow();
        let Some(journal) = journals.0.get(agent) else { return Journal { entries: Vec::new(), secrets: Vec::new() } };
        let mut secrets = self.secrets_of(&journal.profile).unwrap_or_default();
        secrets.retain(|secret| secret.is_for_agent(&journal.caller));
        Journal {
            entries: journal.entries.iter().filter_map(|entry| serde_json::from_slice(entry).ok()).collect(),
            secrets,
        }
    }
}
