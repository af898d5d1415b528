//! A tab's recent console messages.

use std::collections::VecDeque;

use protocol::action::Level;

use crate::rules::redaction::Unredacted;

const MAX_ENTRIES: usize = 200;
const MAX_INSPECTIONS: usize = 64;
const MAX_LISTED_SCRIPTS: usize = 100;
/// A server may tell of one hot reload in several messages.
const ONE_RELOAD_MS: u64 = 300;

#[derive(Default)]
pub struct ConsoleLog {
    entries: VecDeque<Entry>,
    last_serial: u64,
    /// The serial number of the last entry from before the present document.
    before_document: u64,
    /// That of the last entry that was dropped for room.
    last_dropped: Option<u64>,
    /// Messages from before this time are known already, or are not for agents.
    from_ms: u64,
    /// How many messages wait for their objects to be read.
    inspections: usize,
    listing: Option<ScriptListing>,
}

#[derive(Clone)]
pub struct Entry {
    pub serial: u64,
    pub at_ms: u64,
    /// The address of the page that it came from, which decides who may read it.
    pub source: Unredacted,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    Message(Message),
    Loaded { address: String },
    HotReload,
}

#[derive(Clone)]
pub struct Message {
    pub level: Level,
    /// `log`, `assert` and so on.
    pub label: String,
    pub text: String,
    pub count: u32,
    /// Its objects are still being read.
    pub is_draft: bool,
    /// Set until its stack has been put through the source maps.
    pub unmapped: Option<StackOrigin>,
}

#[derive(Clone)]
pub struct StackOrigin {
    pub session: Option<String>,
    /// They tell the versions of a script apart.
    pub script_ids: Vec<String>,
}

struct ScriptListing {
    wanted: Vec<String>,
    found: Vec<Script>,
}

pub struct Script {
    pub id: String,
    pub url: String,
    pub map_url: Unredacted,
}

impl Message {
    /// Counts `next` as a repeat of this one, if it is one.
    pub fn absorb(&mut self, next: &Self) -> bool {
        let is_same = self.label == next.label && self.text == next.text && !self.is_draft && !next.is_draft;
        if is_same {
            self.count = self.count.saturating_add(next.count);
        }
        is_same
    }
}

impl ConsoleLog {
    pub fn entries(&self, of_this_document: bool) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| !of_this_document || entry.serial > self.before_document)
    }

    pub fn has_dropped(&self, of_this_document: bool) -> bool {
        self.last_dropped.is_some_and(|serial| !of_this_document || serial > self.before_document)
    }

    pub fn last_serial(&self) -> u64 {
        self.last_serial
    }

    pub fn has_drafts_up_to(&self, serial: u64) -> bool {
        let is_draft = |entry: &Entry| matches!(&entry.content, Content::Message(message) if message.is_draft);
        self.entries.iter().take_while(|entry| entry.serial <= serial).any(is_draft)
    }

    /// Chrome replays old messages to each new session, among them those from under a hold.
    pub fn ignore_messages_before(&mut self, at_ms: u64) {
        self.from_ms = at_ms;
    }

    /// Gives a message its stack as the source maps have it.
    pub fn set_mapped(&mut self, serial: u64, text: String) {
        if let Some(message) = self.message_mut(serial) {
            (message.text, message.unmapped) = (text, None);
        }
    }

    /// From now on, the scripts with these addresses are noted as Chrome lists them.
    pub fn begin_listing(&mut self, wanted: Vec<String>) {
        self.listing = Some(ScriptListing { wanted, found: Vec::new() });
    }

    pub fn end_listing(&mut self) -> Vec<Script> {
        self.listing.take().map(|listing| listing.found).unwrap_or_default()
    }

    pub(super) fn note_script(&mut self, script: Script) {
        if let Some(ScriptListing { wanted, found }) = &mut self.listing
            && wanted.contains(&script.url)
            && found.len() < MAX_LISTED_SCRIPTS
        {
            found.push(script);
        }
    }

    pub(super) fn is_news(&self, at_ms: f64) -> bool {
        at_ms > self.from_ms as f64
    }

    /// The marker has the document's real address, and the one to show.
    pub(super) fn start_document(&mut self, marker: Option<(Unredacted, String)>, now_ms: u64) {
        self.before_document = self.last_serial;
        if let Some((source, address)) = marker {
            self.push(source, now_ms, Content::Loaded { address });
        }
    }

    /// Gives its serial number.
    pub(super) fn add_message(&mut self, source: Unredacted, at_ms: u64, message: Message) -> u64 {
        if let Some(Entry { serial, source: last_source, content: Content::Message(last), .. }) =
            self.entries.back_mut()
            && *serial > self.before_document
            && *last_source == source
            && last.absorb(&message)
        {
            return *serial;
        }
        self.push(source, at_ms, Content::Message(message))
    }

    pub(super) fn add_hot_reload(&mut self, source: Unredacted, at_ms: u64) {
        let mut recent = self.entries.iter().rev().take_while(|entry| entry.at_ms + ONE_RELOAD_MS > at_ms);
        if !recent.any(|entry| matches!(entry.content, Content::HotReload)) {
            self.push(source, at_ms, Content::HotReload);
        }
    }

    /// Says whether there is room for one more. A page that logs faster gets Chrome's previews alone.
    pub(super) fn begin_inspection(&mut self) -> bool {
        let has_room = self.inspections < MAX_INSPECTIONS;
        self.inspections += usize::from(has_room);
        has_room
    }

    pub(super) fn end_inspection(&mut self, serial: u64, text: String) {
        self.inspections = self.inspections.saturating_sub(1);
        if let Some(message) = self.message_mut(serial) {
            (message.text, message.is_draft) = (text, false);
        }
    }

    fn message_mut(&mut self, serial: u64) -> Option<&mut Message> {
        match &mut self.entries.iter_mut().rfind(|entry| entry.serial == serial)?.content {
            Content::Message(message) => Some(message),
            Content::Loaded { .. } | Content::HotReload => None,
        }
    }

    /// A page that chatters must not push out its one error, so the milder go first, down to half of the room.
    fn push(&mut self, source: Unredacted, at_ms: u64, content: Content) -> u64 {
        if self.entries.len() == MAX_ENTRIES {
            let is_mild = |entry: &Entry| matches!(&entry.content, Content::Message(it) if it.level < Level::Warning);
            let oldest = self.entries.iter().take(MAX_ENTRIES / 2).position(is_mild).unwrap_or(0);
            self.last_dropped = self.last_dropped.max(self.entries.remove(oldest).map(|entry| entry.serial));
        }
        self.last_serial += 1;
        self.entries.push_back(Entry { serial: self.last_serial, at_ms, source, content });
        self.last_serial
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(log: &mut ConsoleLog, level: Level, text: &str) {
        let message =
            Message { level, label: String::new(), text: text.into(), count: 1, is_draft: false, unmapped: None };
        log.add_message(Unredacted::default(), 1, message);
    }

    fn texts(log: &ConsoleLog, of_this_document: bool) -> Vec<(String, u32)> {
        let of_message = |entry: &Entry| match &entry.content {
            Content::Message(message) => Some((message.text.clone(), message.count)),
            _ => None,
        };
        log.entries(of_this_document).filter_map(of_message).collect()
    }

    #[test]
    fn repeats_are_counted_within_one_document() {
        let mut log = ConsoleLog::default();
        (0..1000).for_each(|_| add(&mut log, Level::Info, "a"));
        log.start_document(None, 1);
        add(&mut log, Level::Info, "a");
        assert_eq!(texts(&log, false), [("a".into(), 1000), ("a".into(), 1)]);
        assert_eq!(texts(&log, true), [("a".into(), 1)]);
    }

    #[test]
    fn chatter_does_not_push_out_an_error() {
        let mut log = ConsoleLog::default();
        add(&mut log, Level::Error, "broken");
        (0..1000).for_each(|n| add(&mut log, Level::Info, &n.to_string()));
        let kept = texts(&log, false);
        assert_eq!((kept.len(), &kept[0].0[..], &kept[MAX_ENTRIES - 1].0[..]), (MAX_ENTRIES, "broken", "999"));
        assert!(log.has_dropped(true));
    }
}
