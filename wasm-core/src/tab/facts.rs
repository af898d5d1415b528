//! What is known of a tab that outlasts a restart of the worker.

use std::collections::BTreeSet;

use protocol::emulation::Emulation;
use protocol::fleet::{LastAction, PastStep, StepEnd, TabEntry, TabState};
use protocol::site::Site;
use protocol::wire::Caller;
use serde::{Deserialize, Serialize};

use crate::chrome::worker::BLANK;
use crate::rules::picking::Picking;
use crate::rules::redaction::Unredacted;
use crate::rules::rest::Usage;
use crate::rules::tab_ownership::{TabOwnership, Transition};

const MAX_STEPS: usize = 6;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// Chrome's id. A saved tab has none.
    id: Option<i32>,
    /// The address as far as agents may know it. It is also the one that is written to disk.
    url: String,
    /// Where the tab really is, which is what gates judge and what a saved tab loads. It is stored with the secrets.
    #[serde(skip)]
    real_url: Unredacted,
    title: String,

    /// `None` for a tab that the owner shared.
    opened_by: Option<String>,
    /// For one that the owner shared, once it has moved: where they shared it, or an agent has taken it since.
    shared_site: Option<Site>,
    /// The tab that this popup came from.
    opener: Option<String>,
    opened_ms: u64,
    next_ref: u32,
    /// The agent whose allowances bind the page's own navigations.
    answerable: Caller,
    /// The step that is acting now.
    last_action: Option<LastAction>,
    actions: u64,
    steps: Vec<PastStep>,
    picking: Picking,
    emulation: Emulation,

    used_ms: u64,
    /// Its agent has let go, so it rests at once.
    #[serde(rename = "dismissed")]
    released: bool,
    touched_by_owner: bool,
    crashed: bool,
    /// Its first page has yet to load.
    starting: bool,
    /// The debugger is attached; a restarted worker inherits that.
    attached: bool,
    /// Chrome keeps it paused even if the worker stops.
    held_request: Option<String>,
    /// That request's, if it is for a frame in another process.
    held_session: Option<String>,
    /// The same for each write.
    held_writes: Vec<(String, Option<String>)>,
    /// The names of the stored secrets that it has been given.
    secrets: BTreeSet<String>,
    /// Set if a flow has opened it under a pass. Only that run's steps may use it.
    seal: Option<u64>,
}

impl Facts {
    fn new(now_ms: u64) -> Self {
        Self { opened_ms: now_ms, used_ms: now_ms, next_ref: 1, ..Self::default() }
    }

    /// Of a tab that an agent is about to open.
    pub fn opening(agent: &str, url: String, real_url: Unredacted, now_ms: u64) -> Self {
        Self { url, real_url, opened_by: Some(agent.to_owned()), starting: true, ..Self::new(now_ms) }
    }

    pub fn sealed(self, seal: Option<u64>) -> Self {
        Self { seal, ..self }
    }

    pub fn shared(id: i32, now_ms: u64) -> Self {
        Self { id: Some(id), ..Self::new(now_ms) }
    }

    /// Of a popup of the tab that has these facts, and is named `opener`.
    pub fn for_popup(&self, opener: &str, id: i32, now_ms: u64) -> Self {
        Self {
            id: Some(id),
            url: BLANK.into(),
            real_url: Unredacted::new(BLANK),
            opened_by: Some(self.answerable.agent.clone()),
            opener: Some(opener.to_owned()),
            answerable: self.answerable.clone(),
            // A ref that was meant for the opener must find nothing here.
            next_ref: self.next_ref,
            seal: self.seal,
            ..Self::new(now_ms)
        }
    }

    /// Of a tab that was saved when its browser closed.
    pub fn saved(entry: &TabEntry) -> Self {
        Self {
            url: entry.url.clone(),
            real_url: Unredacted::new(&entry.url),
            opened_by: entry.opened_by.clone(),
            opened_ms: entry.opened_ms,
            next_ref: entry.next_ref.max(1),
            ..Self::default()
        }
    }

    /// As an earlier worker left them. Whatever it was opening or doing will not go on.
    pub fn restored(mut self, real_url: Option<Unredacted>) -> Self {
        if let Some(action) = self.last_action.take() {
            self.add_step(PastStep { agent: self.answerable.agent.clone(), action, end: StepEnd::CutOff });
        }
        Self { real_url: real_url.unwrap_or_else(|| Unredacted::new(&self.url)), starting: false, ..self }
    }

    pub fn entry(&self, name: &str, ownership: &TabOwnership) -> TabEntry {
        let state = match self.id {
            _ if self.starting => TabState::Starting,
            None => TabState::Saved,
            Some(_) if self.crashed => TabState::Crashed,
            Some(_) if self.attached => TabState::Live,
            Some(_) => TabState::Resting,
        };
        TabEntry {
            name: name.to_owned(),
            url: match self.url.parse::<url::Url>() {
                Ok(url) if self.seal.is_some() && url.has_host() => url.origin().ascii_serialization(),
                _ => self.url.clone(),
            },
            state,
            driver: ownership.driver().clone(),
            queue: ownership.queue().to_vec(),
            reclaims: ownership.reclaims().clone(),
            opened_by: self.opened_by.clone(),
            private_to: ownership.private_to().map(str::to_owned),
            opened_ms: self.opened_ms,
            next_ref: self.next_ref,
            title: self.title.clone(),
            last_action: self.last_action.clone(),
            steps: self.steps.clone(),
            opener: self.opener.clone(),
            pick: self.picking.request().cloned(),
        }
    }

    pub fn usage(&self) -> Usage {
        Usage {
            attached: self.attached,
            used_ms: self.used_ms,
            released: self.released,
            disposable: !self.is_shared() && !self.touched_by_owner,
        }
    }

    pub fn id(&self) -> Option<i32> {
        self.id
    }

    pub fn shown_url(&self) -> &str {
        &self.url
    }

    pub fn real_url(&self) -> &Unredacted {
        &self.real_url
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    pub fn opened_by(&self) -> Option<&str> {
        self.opened_by.as_deref()
    }

    pub fn opener(&self) -> Option<&str> {
        self.opener.as_deref()
    }

    pub fn seal(&self) -> Option<u64> {
        self.seal
    }

    pub fn opened_ms(&self) -> u64 {
        self.opened_ms
    }

    pub fn next_ref(&self) -> u32 {
        self.next_ref
    }

    pub fn answerable(&self) -> &Caller {
        &self.answerable
    }

    /// Whether it is one of the owner's own.
    pub fn is_shared(&self) -> bool {
        self.opened_by.is_none()
    }

    /// It is the tab's present site, unless that has been pinned or moved.
    pub fn pin_shared_site(&mut self) -> Option<Site> {
        if self.shared_site.is_none() && self.is_shared() {
            self.move_shared_site(&self.real_url.clone());
        }
        self.shared_site.clone()
    }

    pub fn move_shared_site(&mut self, address: &Unredacted) {
        self.shared_site = address.real().parse().ok().as_ref().and_then(Site::of);
    }

    pub fn is_saved(&self) -> bool {
        self.id.is_none() && !self.starting
    }

    pub fn is_starting(&self) -> bool {
        self.starting
    }

    pub fn is_crashed(&self) -> bool {
        self.crashed
    }

    pub fn is_attached(&self) -> bool {
        self.attached
    }

    /// Says whether anything was news. Without a title, the old one stays.
    pub fn set_address(&mut self, url: String, real_url: Unredacted, title: Option<String>) -> bool {
        let title = title.unwrap_or_else(|| self.title.clone());
        let is_news = self.url != url || self.real_url != real_url || self.title != title;
        self.url = url;
        self.real_url = real_url;
        self.title = title;
        is_news
    }

    pub fn set_id(&mut self, id: Option<i32>) {
        self.id = id;
    }

    pub fn set_starting(&mut self, starting: bool) {
        self.starting = starting;
    }

    pub fn set_crashed(&mut self, crashed: bool) {
        self.crashed = crashed;
    }

    pub fn set_answerable(&mut self, caller: &Caller) {
        // A sealed tab stays under its flow's terms while its agent waits for it.
        if self.seal.is_none() || caller.flow.is_some() {
            self.answerable = caller.clone();
        }
    }

    /// An agent that acts has stopped waiting for the owner to point.
    pub fn set_last_action(&mut self, action: LastAction) {
        self.last_action = Some(action);
        self.actions += 1;
        self.picking = Picking::None;
    }

    /// How many actions have begun in it.
    pub fn actions(&self) -> u64 {
        self.actions
    }

    pub fn end_action(&mut self) {
        self.last_action = None;
    }

    pub fn last_step(&self) -> Option<&PastStep> {
        self.steps.last()
    }

    pub fn add_step(&mut self, step: PastStep) {
        if self.steps.len() >= MAX_STEPS {
            self.steps.remove(0);
        }
        self.steps.push(step);
    }

    pub fn picking(&self) -> &Picking {
        &self.picking
    }

    pub fn picking_mut(&mut self) -> &mut Picking {
        &mut self.picking
    }

    pub fn emulation(&self) -> &Emulation {
        &self.emulation
    }

    pub(super) fn set_emulation(&mut self, emulation: Emulation) {
        self.emulation = emulation;
    }

    /// A ref is never given twice, so the count only rises.
    pub fn raise_next_ref(&mut self, next_ref: u32) {
        self.next_ref = self.next_ref.max(next_ref);
    }

    pub fn mark_used(&mut self, now_ms: u64) {
        self.used_ms = now_ms;
    }

    pub fn mark_touched_by_owner(&mut self) {
        self.touched_by_owner = true;
    }

    pub(super) fn mark_attached(&mut self, now_ms: u64) {
        self.attached = true;
        self.used_ms = now_ms;
        self.released = false;
    }

    pub(super) fn mark_detached(&mut self) {
        self.attached = false;
        self.held_request = None;
        self.held_writes.clear();
    }

    pub(super) fn set_held_request(&mut self, id: String, session: Option<String>) {
        self.held_request = Some(id);
        self.held_session = session;
    }

    pub(super) fn take_held_request(&mut self) -> Option<(String, Option<String>)> {
        Some((self.held_request.take()?, self.held_session.take()))
    }

    pub(super) fn add_held_write(&mut self, id: String, session: Option<String>) {
        self.held_writes.push((id, session));
    }

    pub(super) fn remove_held_write(&mut self, id: &str) {
        self.held_writes.retain(|(other, _)| other != id);
    }

    pub(super) fn take_held_writes(&mut self) -> Vec<(String, Option<String>)> {
        std::mem::take(&mut self.held_writes)
    }

    pub fn secrets(&self) -> &BTreeSet<String> {
        &self.secrets
    }

    pub(super) fn add_secret(&mut self, name: &str) {
        self.secrets.insert(name.to_owned());
    }

    pub(super) fn lose_page(&mut self) {
        self.secrets.clear();
        self.id = None;
        self.crashed = false;
    }

    /// `rest_ms` is how long an unused tab stays awake.
    pub fn change_hands(&mut self, transition: Transition, now_ms: u64, rest_ms: u64) {
        use Transition::*;
        if !matches!(transition, Queued | LeftQueue) {
            self.picking = Picking::None;
        }
        match transition {
            Leased => self.released = false,
            Released => self.released = true,
            Lapsed => self.used_ms = now_ms.saturating_sub(rest_ms),
            Taken | HandedOff | Stopped => self.touched_by_owner = true,
            Queued | LeftQueue | Returned | Resumed | Closed => {}
        }
    }
}
