//! A tab's requests that may change something, from when Chrome pauses one until it is on record.

use std::collections::{BTreeSet, VecDeque};

use protocol::audit::Record;
use protocol::write::{Write, WriteKind};

use crate::rules::redaction::Unredacted;
use crate::rules::writes::label_of;

pub const MAX_HELD: usize = 50;
const MAX_REMEMBERED: usize = 200;
/// The outcome of one whose answer never came.
const UNKNOWN: &str = "outcome_unknown";

#[derive(Clone)]
pub struct HeldWrite {
    pub request_id: String,
    pub network_id: Option<String>,
    pub session: Option<String>,
    /// Where it goes, if it is a form.
    pub form_url: Option<Unredacted>,
    /// It is the tab's own navigation.
    pub is_top: bool,
    pub held_ms: u64,
    /// It has been on a card.
    pub was_asked: bool,
    /// It came while writes were being refused, and waits only in case it is the page's own.
    pub is_refused: bool,
    /// The page has cancelled it, as it does when its own time limit is up.
    pub is_given_up: bool,
    pub write: Write,
    /// All but its outcome.
    pub record: Record,
}

/// One that its server has yet to answer.
struct SentWrite {
    network_id: String,
    was_asked: bool,
    record: Record,
}

#[derive(Default)]
pub struct Writes {
    held: Vec<HeldWrite>,
    /// A step has had no yes. Until the next one begins, what the page tries again is stopped unasked.
    is_refusing: bool,
    /// The network ids of those that come from the page's own timers.
    unprompted: VecDeque<String>,
    /// What has had no yes in this document. A timer that flushes a queue must not send it after all.
    stopped_kinds: BTreeSet<WriteKind>,
    sent: VecDeque<SentWrite>,
    sent_count: u64,
    ended: Vec<Record>,
}

impl Writes {
    /// Whether any may yet get a yes.
    pub fn is_holding(&self) -> bool {
        self.held.iter().any(|held| !held.is_refused)
    }

    pub fn held(&self) -> &[HeldWrite] {
        &self.held
    }

    pub fn labels(&self) -> Vec<String> {
        self.held.iter().filter(|held| !held.is_refused).map(|held| label_of(&held.write)).collect()
    }

    pub fn set_refusing(&mut self, is_refusing: bool) {
        self.is_refusing = is_refusing;
        self.held.iter_mut().for_each(|held| held.is_refused |= is_refusing);
    }

    pub fn is_unprompted(&self, held: &HeldWrite) -> bool {
        held.network_id.as_ref().is_some_and(|id| self.unprompted.contains(id))
            && !self.stopped_kinds.contains(&held.write.kind)
    }

    /// For what the owner has sent. The page's own, such as a long poll, may never get one.
    pub fn awaits_answers(&self) -> bool {
        self.sent.iter().any(|sent| sent.was_asked)
    }

    /// Counts those that have been let go.
    pub fn sent_count(&self) -> u64 {
        self.sent_count
    }

    /// Whether the profile has something to do about them.
    pub fn has_news(&self) -> bool {
        !self.ended.is_empty() || self.held.iter().any(|held| held.is_given_up || self.is_unprompted(held))
    }

    pub fn take_records(&mut self) -> Vec<Record> {
        std::mem::take(&mut self.ended)
    }

    pub fn mark_asked(&mut self) {
        self.held.iter_mut().for_each(|held| held.was_asked = true);
    }

    pub(super) fn hold(&mut self, held: HeldWrite) {
        self.held.push(HeldWrite { is_refused: self.is_refusing, ..held });
    }

    pub(super) fn take(&mut self, request_id: &str) -> Option<HeldWrite> {
        self.held.extract_if(.., |held| held.request_id == request_id).next()
    }

    pub(super) fn note_unprompted(&mut self, network_id: &str) {
        self.unprompted.truncate(MAX_REMEMBERED - 1);
        self.unprompted.push_front(network_id.to_owned());
    }

    pub(super) fn note_stopped(&mut self, held: HeldWrite, why: &str) {
        if held.was_asked && self.stopped_kinds.len() < MAX_REMEMBERED {
            self.stopped_kinds.insert(held.write.kind);
        }
        self.end(held.record, why);
    }

    /// What is left of the old document's requests must not pass for its own, now that no kind counts as stopped.
    pub(super) fn start_document(&mut self) {
        self.unprompted.clear();
        self.stopped_kinds.clear();
    }

    pub(super) fn note_sent(&mut self, held: HeldWrite) {
        self.sent_count += u64::from(held.was_asked);
        match held.network_id {
            Some(network_id) => {
                self.sent.push_back(SentWrite { network_id, was_asked: held.was_asked, record: held.record })
            }
            None => self.end(held.record, UNKNOWN),
        }
        if self.sent.len() > MAX_REMEMBERED
            && let Some(SentWrite { record, .. }) = self.sent.pop_front()
        {
            self.end(record, UNKNOWN);
        }
    }

    /// Without a status, it has failed or was cancelled, maybe after the server had it.
    pub(super) fn note_end(&mut self, network_id: &str, status: Option<u32>) {
        for held in self.held.iter_mut().filter(|held| held.network_id.as_deref() == Some(network_id)) {
            held.is_given_up = true;
        }
        let place = self.sent.iter().position(|sent| sent.network_id == network_id);
        if let Some(SentWrite { record, .. }) = place.and_then(|place| self.sent.remove(place)) {
            self.end(record, &status.map_or(UNKNOWN.into(), |status| status.to_string()));
        }
    }

    /// No more will be heard of those that have left.
    pub fn stop_listening(&mut self) {
        for SentWrite { record, .. } in std::mem::take(&mut self.sent) {
            self.end(record, UNKNOWN);
        }
    }

    /// Chrome lets go of what was paused, if its page is still there.
    pub(super) fn end_session(&mut self) {
        for held in std::mem::take(&mut self.held) {
            self.end(held.record, UNKNOWN);
        }
        self.stop_listening();
    }

    fn end(&mut self, record: Record, outcome: &str) {
        self.ended.push(Record { outcome: Some(outcome.to_owned()), ..record });
    }
}
