//! Each agent's recent steps, from which it may save a flow. They hold typed text, so they stay in memory.

use std::collections::{HashMap, VecDeque};

use protocol::flow::JournalEntry;
use protocol::wire::Caller;
use tokio::time::Instant;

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
    /// With the agent's last caller and profile.
    pub fn of(&self, agent: &str) -> Option<(Vec<JournalEntry>, &Caller, &str)> {
        let AgentsJournal { entries, caller, profile, .. } = self.0.get(agent)?;
        Some((entries.iter().filter_map(|entry| serde_json::from_slice(entry).ok()).collect(), caller, profile))
    }

    pub fn add(&mut self, caller: &Caller, profile: &str, entry: &JournalEntry) {
        let (mut entries, mut bytes) =
            self.0.remove(&caller.agent).map(|old| (old.entries, old.bytes)).unwrap_or_default();
        let mut encoded = framing::encode(entry);
        encoded.shrink_to_fit();
        bytes += encoded.len();
        entries.push_back(encoded);
        while entries.len() > MAX_ENTRIES || bytes > MAX_BYTES {
            bytes -= entries.pop_front().map_or(0, |oldest| oldest.len());
        }
        if self.0.len() >= MAX_AGENTS {
            let idlest = self.0.iter().min_by_key(|(_, journal)| journal.used_at).map(|(agent, _)| agent.clone());
            if let Some(agent) = idlest {
                self.0.remove(&agent);
            }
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
