//! One call in progress: its tab, its deadline, and whether it may go on. All that lies beyond its tab, it reaches
//! through [`services`].

mod permission;
pub mod phase;
pub mod recorder;
mod secrets;
pub mod services;
mod waiting;
mod writes;

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::rc::Rc;

use protocol::Action;
use protocol::action::Go;
use protocol::audit::Record;
use protocol::hub_request::{FindFiles, FoundFile, HubMethod, ReadFilePart, StoreRecords};
use protocol::settings::Settings;
use protocol::site::Site;
use protocol::wire::{Call, Caller};

use self::phase::{Phase, Progress};
use self::recorder::Recorder;
use self::services::{AccessService, Services, TabService};
use crate::chrome::Chrome;
use crate::rules::clipboard::Clipboards;
use crate::rules::gates::{self, Permit};
use crate::rules::ownership::Event;
use crate::rules::redaction::Unredacted;
use crate::rules::tab_ownership::TabEvent;
use crate::step::Outcome;
use crate::step::problem::Problem;
use crate::step::target::StepTarget;
use crate::tab::traffic::TrafficLog;
use crate::tab::{Tab, Turn};

/// A wait ends this long before the call must, to leave time for what follows it.
const REPLY_MARGIN_MS: u64 = 1500;

/// Who a call's result is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Agent,
    /// It is a picture for a trace, so it counts as nothing that the agent has seen.
    Trace,
}

pub struct Run {
    services: Rc<Services>,
    call: Call,
    /// The id of the call that the client made: this one, or the script that makes it.
    outer_id: String,
    audience: Audience,
    started_ms: u64,

    phase: Cell<Phase>,
    progress: RefCell<Progress>,
    /// Why it must end.
    cut: RefCell<Option<Problem>>,
    tab: RefCell<Option<Rc<Tab>>>,
    target: RefCell<StepTarget>,

    /// Sites that the owner allowed once before the call had a tab.
    early_visits: RefCell<Vec<Site>>,
    /// The owner has said yes to what the call submits.
    confirmed: Cell<bool>,
    /// That of the flow's run, once the call has been found to be its next step.
    seal: Cell<Option<u64>>,
    was_in_sealed_tab: Cell<bool>,

    inner_calls: Cell<u32>,
    recorder: Option<Rc<Recorder>>,
    traffic: Option<Rc<TrafficLog>>,
}

impl Run {
    pub fn new(services: Rc<Services>, call: Call) -> Self {
        Self {
            started_ms: services.chrome.now_ms(),
            outer_id: call.id.clone(),
            audience: Audience::Agent,
            phase: Cell::new(Phase::Started),
            progress: RefCell::new(Progress::Nothing),
            cut: RefCell::default(),
            tab: RefCell::default(),
            target: RefCell::new(StepTarget::of(&call)),
            early_visits: RefCell::default(),
            confirmed: Cell::new(false),
            seal: Cell::new(None),
            was_in_sealed_tab: Cell::new(false),
            inner_calls: Cell::new(0),
            recorder: call.recording.map(|recording| Rc::new(Recorder::new(recording))),
            traffic: if call.log_traffic { Some(TrafficLog::new(services.chrome.clone())) } else { None },
            services,
            call,
        }
    }

    /// A call that this one makes, as the same agent and within its own time.
    pub fn inner(&self, action: Action, tab: Option<String>, quiet: bool, audience: Audience) -> Self {
        self.inner_calls.update(|count| count + 1);
        let until_ms = if audience == Audience::Trace { self.deadline_ms() } else { self.last_moment_ms() };
        let id = format!("{}.{}", self.call.id, self.inner_calls.get());
        // A flow's terms are for its own steps.
        let caller = Caller { flow: None, ..self.call.caller.clone() };
        let call = Call {
            quiet,
            detail: self.call.detail,
            tell_waits: self.call.tell_waits,
            ..Call::new(id, caller, tab, action, until_ms.saturating_sub(self.now_ms()))
        };
        let recorder = if audience == Audience::Trace { None } else { self.recorder.clone() };
        let (outer_id, traffic) = (self.outer_id.clone(), self.traffic.clone());
        Self { outer_id, audience, recorder, traffic, ..Self::new(self.services.clone(), call) }
    }

    pub fn call(&self) -> &Call {
        &self.call
    }

    pub fn agent(&self) -> &str {
        &self.call.caller.agent
    }

    pub fn audience(&self) -> Audience {
        self.audience
    }

    pub fn recorder(&self) -> Option<&Recorder> {
        self.recorder.as_deref()
    }

    pub fn traffic(&self) -> Option<&TrafficLog> {
        self.traffic.as_deref()
    }

    pub fn chrome(&self) -> &Chrome {
        &self.services.chrome
    }

    pub fn clipboards(&self) -> &RefCell<Clipboards> {
        &self.services.clipboards
    }

    pub fn access(&self) -> &dyn AccessService {
        &*self.services.access
    }

    pub fn tabs(&self) -> &dyn TabService {
        &*self.services.tabs
    }

    pub fn settings(&self) -> Rc<Settings> {
        self.access().current().settings()
    }

    pub fn redact(&self, text: &Unredacted) -> String {
        match self.tab() {
            Some(tab) => tab.redact(text),
            None => self.services.redactor.borrow().masks_for(&[]).redact(text),
        }
    }

    pub async fn store(&self, record: Record) -> Outcome<()> {
        self.services.hub.request(StoreRecords { records: vec![record] }).await
    }

    pub async fn ask_hub<M: HubMethod>(&self, method: M) -> Outcome<M::Output> {
        self.services.hub.request(method).await
    }

    /// Only those that lie in a folder which the agent may read from.
    pub async fn find_files(&self, paths: &[String]) -> Outcome<Vec<FoundFile>> {
        let folders = self.settings().folders.clone();
        self.ask_hub(FindFiles { paths: paths.to_vec(), folders, agent: self.agent().to_owned() }).await
    }

    /// In base64.
    pub async fn read_file_part(&self, file: &FoundFile, part: u64) -> Outcome<String> {
        let folders = self.settings().folders.clone();
        self.ask_hub(ReadFilePart { file: file.clone(), part, folders, agent: self.agent().to_owned() }).await
    }
}

/// Its time.
impl Run {
    pub fn now_ms(&self) -> u64 {
        self.chrome().now_ms()
    }

    pub fn started_ms(&self) -> u64 {
        self.started_ms
    }

    pub fn deadline_ms(&self) -> u64 {
        self.started_ms.saturating_add(self.call.budget_ms)
    }

    /// When a wait must end for the reply to be in time.
    pub fn last_moment_ms(&self) -> u64 {
        self.deadline_ms().saturating_sub(REPLY_MARGIN_MS)
    }

    /// `ms` from now, or the last moment if that comes first.
    pub fn time_limit(&self, ms: u64) -> u64 {
        (self.now_ms() + ms).min(self.last_moment_ms())
    }
}

/// Its tab and its target.
impl Run {
    pub fn tab(&self) -> Option<Rc<Tab>> {
        self.tab.borrow().clone()
    }

    /// Makes the call one on `tab`, whose lease can't lapse meanwhile.
    pub fn set_tab(&self, tab: Option<&Rc<Tab>>) {
        let previous = self.tab.replace(tab.cloned());
        if let Some(tab) = tab {
            self.was_in_sealed_tab.update(|was| was || tab.facts().seal().is_some());
            for site in self.early_visits.take() {
                self.access().consent_mut().allow_visit(Some(self.agent()), site, tab.name(), self.now_ms());
            }
            self.tell(tab, TabEvent::CallBegan(self.agent()));
        }
        if let Some(previous) = previous {
            self.tell(&previous, TabEvent::CallEnded(self.agent()));
        }
    }

    /// Applies an event to the tab's ownership.
    pub fn tell(&self, tab: &Tab, event: TabEvent) {
        self.access().apply(Event::Tab(tab.name(), event));
    }

    /// Leases a free tab to the caller, and makes it the caller's current one.
    pub fn take_tab(&self, tab: &Tab) {
        tab.facts_mut().set_answerable(&self.call.caller);
        self.tell(tab, TabEvent::Acquire { agent: self.agent(), reclaim: false });
        if tab.facts().seal().is_none() {
            self.tabs().make_current(tab, self.agent());
        }
    }

    pub fn seal(&self) -> Option<u64> {
        self.seal.get()
    }

    pub fn set_seal(&self, seal: u64) {
        self.seal.set(Some(seal));
    }

    pub fn was_in_sealed_tab(&self) -> bool {
        self.was_in_sealed_tab.get()
    }

    pub async fn take_turn(&self, tab: &Rc<Tab>) -> Turn {
        tab.take_turn(self.traffic.clone()).await
    }

    pub fn target(&self) -> Ref<'_, StepTarget> {
        self.target.borrow()
    }

    pub fn target_mut(&self) -> RefMut<'_, StepTarget> {
        self.target.borrow_mut()
    }

    pub fn note_address(&self, address: &Unredacted) {
        self.target_mut().set_address(&self.redact(address));
    }

    /// Lets the owner see what the agent is doing.
    pub fn announce(&self, tab: &Tab) {
        tab.facts_mut().set_last_action(self.target().last_action(&self.call.action, self.now_ms()));
    }
}

/// Whether it may go on.
impl Run {
    pub fn phase(&self) -> Phase {
        self.phase.get()
    }

    pub fn reach(&self, phase: Phase) {
        self.phase.set(self.phase.get().max(phase));
    }

    /// Whether the agent may look at the call's tab or act on it now.
    pub fn check_ownership(&self) -> Outcome<()> {
        let access = self.access().current();
        match self.tab() {
            Some(tab) => access.ownership().check_may_use(tab.name(), self.agent(), self.now_ms()),
            None => access.ownership().check_not_stopped(self.agent()),
        }
    }

    /// Whether the agent has seen the tab since anyone else drove it.
    pub fn check_informed(&self, tab: &Tab) -> Outcome<()> {
        if self.access().current().ownership().tab_known_to(tab.name(), self.agent())?.has_been_seen_by(self.agent()) {
            return Ok(());
        }
        Err(Problem::ReadFirst { tab: tab.name().to_owned(), dialog: None })
    }

    /// Asked after every change of state, and before each input event.
    pub fn check(&self) -> Outcome<()> {
        if let Some(problem) = self.why_cut_off() {
            return Err(problem);
        }
        let settings = self.settings();
        gates::check_switches(&settings, &self.call.action)?;
        self.access().current().ownership().check_not_stopped(self.agent())?;
        if self.phase() >= Phase::WantsPage {
            self.check_ownership()?;
            gates::check_read_only(&settings, &self.call.action)?;
        }
        self.access().current().check_flow_in_pass(&self.call.caller)?;
        self.check_page_kept()?;
        if self.phase() == Phase::Driving
            && let Some(tab) = self.tab()
            && self.access().current().driver_of(tab.name()).agent() != Some(self.agent())
        {
            return Err(Problem::ReleasedMeanwhile { tab: tab.name().to_owned() });
        }
        Ok(())
    }

    /// A step of a chain counts on what the steps before it did to the page, unless it loads one itself.
    fn check_page_kept(&self) -> Outcome<()> {
        let Some(tab) = self.tab() else { return Ok(()) };
        let Some(earlier) = self.call.earlier_pages.get(tab.name()) else { return Ok(()) };
        let loads = matches!(self.call.action, Action::Open { .. } | Action::History { go: Go::Reload });
        let is_lost = tab.id() != Some(*earlier) || tab.attachment().is_discarded();
        if is_lost && !loads { Err(Problem::PageLost) } else { Ok(()) }
    }

    /// The first reason stands.
    pub fn cut_off(&self, why: Problem) {
        self.cut.borrow_mut().get_or_insert(why);
        self.access().changed().notify();
    }

    pub fn why_cut_off(&self) -> Option<Problem> {
        self.cut.borrow().clone()
    }

    /// Checks once more that the call may go on. From here on, it may have had its effect.
    pub fn act(&self, permit: &Permit) -> Outcome<()> {
        self.check()?;
        self.progress.replace(Progress::Acted(permit.clone()));
        Ok(())
    }

    /// What has been done so far only made the tab ready, and is no part of the action.
    pub fn forget_acts(&self) {
        if self.has_acted() {
            self.progress.replace(Progress::Committed);
        }
    }

    pub fn has_acted(&self) -> bool {
        self.permit_used().is_some()
    }

    pub fn permit_used(&self) -> Option<Permit> {
        match &*self.progress.borrow() {
            Progress::Acted(permit) => Some(permit.clone()),
            Progress::Nothing | Progress::Committed => None,
        }
    }
}
