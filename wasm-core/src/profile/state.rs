//! A profile's parts, and [`Profile::refresh`], which keeps them in step. Each part is a type with one job; what
//! takes several of them is a function in a module beside this one.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::rc::Rc;

use protocol::chooser::Chooser;
use protocol::emulation::Emulation;
use protocol::fleet::Driver;
use protocol::pass::Pass;
use protocol::settings::{Clipboard, Policy};

use super::audit::AuditLog;
use super::block_rules::BlockRules;
use super::hub::HubConnection;
use super::marks::Marks;
use super::registry::TabRegistry;
use super::reporter::{Current, Reporter, Scope};
use super::storage::Loaded;
use super::viewers::Viewers;
use super::writes;
use crate::chrome::Chrome;
use crate::chrome::cdp::commands::Guards;
use crate::chrome::clock::Signal;
use crate::chrome::platform::Pending;
use crate::dispatch::running::RunningCalls;
use crate::rules::access::Access;
use crate::rules::lesson::Lesson;
use crate::rules::ownership::{Event, Ownership};
use crate::rules::redaction::Redactor;
use crate::rules::rest::{self, Demand, Plan};
use crate::rules::tab_ownership::{TabEvent, TabOwnership, Transition};
use crate::step::emulation::EmulationNotice;
use crate::step::notice::Notice;
use crate::tab::{Tab, debugger, remote};

/// Work on a tab that a change of state calls for, and that takes a wait.
pub enum Chore {
    Rest,
    Save,
    /// The owner has given it back, and agents have learnt nothing of it meanwhile.
    CatchUp,
    /// The server asked for a login while nobody could answer, and the owner now can.
    AskForLogin,
}

pub type DoChore = fn(Rc<Profile>, Rc<Tab>, Chore) -> Pending<()>;

pub struct Profile {
    pub chrome: Rc<Chrome>,
    pub redactor: Rc<RefCell<Redactor>>,
    pub hub: Rc<HubConnection>,
    pub audit: Rc<AuditLog>,
    pub tabs: TabRegistry,
    pub calls: Rc<RunningCalls>,
    pub viewers: Rc<Viewers>,
    pub lesson: RefCell<Option<Lesson>>,
    /// Notified after each refresh.
    pub changed: Signal,

    access: Rc<RefCell<Access>>,
    reporter: RefCell<Reporter>,
    marks: RefCell<Marks>,
    block_rules: RefCell<BlockRules>,
    do_chore: DoChore,
    adopted: Cell<bool>,
    /// When something next falls due.
    upkeep_ms: Cell<u64>,
}

impl Profile {
    pub fn new(chrome: Rc<Chrome>, loaded: Loaded, do_chore: DoChore) -> Rc<Self> {
        let Loaded { profile: stored, redactor, outbox, .. } = loaded;
        let redactor = Rc::new(RefCell::new(redactor));
        let hub = Rc::new(HubConnection::new(chrome.clone()));
        for key in loaded.unreadable {
            hub.warn(format!("the extension could not read what it had stored as {key:?}"));
        }
        let tabs = TabRegistry::new(chrome.clone(), redactor.clone());
        let mut ownerships = std::collections::BTreeMap::new();
        for tab in loaded.tabs {
            tabs.add(&tab.name, tab.facts).console_mut().ignore_messages_before(chrome.now_ms());
            ownerships.insert(tab.name, tab.ownership);
        }
        let ownership = Ownership::restored(ownerships, stored.stops, stored.processes);
        let access = Rc::new(RefCell::new(Access::new(
            stored.managed,
            stored.policy,
            ownership,
            stored.consent,
            stored.approvals,
        )));
        Rc::new(Self {
            audit: Rc::new(AuditLog::new(chrome.clone(), hub.clone(), outbox)),
            viewers: Rc::new(Viewers::new(chrome.clone(), hub.clone(), access.clone())),
            reporter: RefCell::new(Reporter::new(chrome.clone(), hub.clone())),
            calls: Rc::default(),
            lesson: RefCell::new(loaded.lesson),
            changed: Signal::default(),
            marks: RefCell::default(),
            block_rules: RefCell::default(),
            adopted: Cell::new(stored.adopted),
            upkeep_ms: Cell::new(u64::MAX),
            chrome,
            redactor,
            hub,
            tabs,
            access,
            do_chore,
        })
    }

    pub fn now_ms(&self) -> u64 {
        self.chrome.now_ms()
    }

    pub fn access(&self) -> Ref<'_, Access> {
        self.access.borrow()
    }

    /// A [`Self::refresh`] must follow.
    pub fn access_mut(&self) -> RefMut<'_, Access> {
        self.access.borrow_mut()
    }

    pub fn is_managed(&self) -> bool {
        self.access().is_managed()
    }

    pub fn driver_of(&self, tab: &Tab) -> Driver {
        self.access().driver_of(tab.name())
    }

    /// Whether the owner holds the tab, or has just been using it.
    pub fn is_owners(&self, tab: &Tab) -> bool {
        self.access().is_owners(tab.name(), self.now_ms())
    }

    /// Says whether this is the hub's first welcome in this run of the browser.
    pub fn mark_adopted(&self) -> bool {
        !self.adopted.replace(true)
    }

    /// A new document has no strip, no mark of the owner's and no open picker.
    pub fn forget_document(&self, tab: &Tab) {
        self.marks.borrow_mut().forget_strip(tab);
        tab.facts_mut().picking_mut().set_pointed(false);
        // A server may have asked for a login since.
        if !matches!(tab.choosers().shown(), None | Some(Chooser::SignIn { .. })) {
            remote::dismiss(tab);
            self.viewers.show_chooser(tab);
        }
    }

    /// One of the owner's own tabs, which no agent drives.
    pub fn is_idle_share(&self, tab: &Tab) -> bool {
        tab.facts().is_shared() && self.driver_of(tab).agent().is_none()
    }

    /// Chrome goes on blocking its writes once it is out of the registry.
    pub fn mark_closed(&self, id: i32) {
        self.block_rules.borrow_mut().add_closed(id);
    }

    pub fn set_policy(self: &Rc<Self>, policy: Policy) {
        self.access_mut().set_policy(policy);
        self.forget_views();
    }

    /// After a change of the rules: what an agent was shown may hold a frame that it must now not see.
    pub fn forget_views(self: &Rc<Self>) {
        for tab in self.tabs.all() {
            tab.forget_views();
        }
        self.refresh();
    }

    pub fn tell(self: &Rc<Self>, tab: &Tab, event: TabEvent) {
        // One that has closed is no longer in the registry.
        self.apply_knowing(Event::Tab(tab.name(), event), Some(tab));
    }

    /// Changes ownership, and puts each change of hands on record.
    pub fn apply(self: &Rc<Self>, event: Event) {
        self.apply_knowing(event, None);
    }

    fn apply_knowing(self: &Rc<Self>, event: Event, its_tab: Option<&Tab>) {
        let changes = self.access_mut().apply(event, self.now_ms());
        for change in changes {
            let tab = self.tabs.get(&change.tab);
            if let Some(tab) = &tab {
                self.change_hands(tab, change.transition);
            }
            self.audit.add_change(change, tab.as_deref().or(its_tab));
        }
        self.refresh();
    }

    pub fn tick(self: &Rc<Self>) {
        self.chrome.clock().tick();
        if self.now_ms() >= self.upkeep_ms.get() {
            self.apply(Event::Tick);
        }
        self.chrome.clock().tick_by(self.upkeep_ms.get());
    }

    /// Brings everything that follows from the state up to date with it.
    pub fn refresh(self: &Rc<Self>) {
        let now_ms = self.now_ms();
        let unanswered = self.access_mut().expire(now_ms);
        for question in &unanswered {
            self.audit.add_answer(question, "unanswered");
        }
        let tabs = self.tabs.all();
        let expired = self.access_mut().end_passes(|pass| pass.until_ms <= now_ms);
        for pass in expired {
            self.audit.add_pass(&pass.agent, &pass.terms, "expired");
            self.tell_of_end(&pass, Notice::PassEnded { by_owner: false });
        }
        self.calls.check_all();
        let writes_due_ms = tabs.iter().filter_map(|tab| self.review_writes(tab, now_ms)).min();
        self.access_mut().consent_mut().explain_questions(|question| self.calls.cause_of(question));
        let tabs_due_ms = tabs.iter().filter_map(|tab| self.apply_rest_plan(tab, now_ms)).chain(writes_due_ms).min();
        self.marks.borrow_mut().update(&self.chrome, &self.access(), &tabs);
        self.block_rules.borrow_mut().update(&self.chrome, &self.access(), &tabs);
        self.report(Scope::Changes);

        let due_ms = tabs_due_ms.into_iter().chain(self.access().next_deadline_ms(now_ms)).min();
        self.upkeep_ms.set(due_ms.unwrap_or(u64::MAX));
        self.chrome.clock().tick_by(self.upkeep_ms.get());
        self.changed.notify();
    }

    /// In the next reply from each tab that the pass has bound.
    pub fn tell_of_end(&self, pass: &Pass, notice: Notice) {
        for tab in self.tabs.all().iter().filter(|tab| pass.binds(tab.facts().answerable())) {
            tab.forget_views();
            tab.add_notice(notice.clone());
        }
    }

    pub fn review_writes(&self, tab: &Tab, now_ms: u64) -> Option<u64> {
        let acting = self.calls.acting_on(tab);
        // A yes must send nothing for a call that has been cancelled, and has yet to clean up.
        if acting.as_ref().is_some_and(|run| run.why_cut_off().is_some()) {
            tab.writes_mut().set_refusing(true);
        }
        writes::review(tab, &mut self.access_mut(), &self.audit, acting.is_some(), now_ms)
    }

    pub fn report(&self, scope: Scope) {
        let (access, redactor) = (self.access(), self.redactor.borrow());
        let current =
            Current { access: &access, tabs: &self.tabs.all(), redactor: &redactor, adopted: self.adopted.get() };
        self.reporter.borrow_mut().report(&current, scope);
    }

    fn change_hands(self: &Rc<Self>, tab: &Rc<Tab>, transition: Transition) {
        tab.facts_mut().change_hands(transition, self.now_ms(), self.access().settings().rest_ms);
        match transition {
            Transition::Taken | Transition::HandedOff | Transition::Stopped => {
                tab.forget_views();
                if !tab.facts().emulation().is_empty() {
                    drop(debugger::emulate(tab, Emulation::default()));
                    tab.add_notice(Notice::Emulation(EmulationNotice::EndedByOwner));
                }
            }
            Transition::Returned | Transition::Resumed => {
                tab.console_mut().ignore_messages_before(self.now_ms());
                self.start_chore(tab, Chore::CatchUp);
                self.return_popups_of(tab);
            }
            _ => {}
        }
    }

    fn return_popups_of(self: &Rc<Self>, opener: &Tab) {
        for popup in self.tabs.all() {
            let is_held = self.access().ownership().tab(popup.name()).is_some_and(TabOwnership::is_held_with_opener);
            if is_held && popup.facts().opener() == Some(opener.name()) {
                self.tell(&popup, TabEvent::Return);
            }
        }
    }

    /// The panel stands in for Chrome's own choosers while the owner holds a managed tab.
    fn relay_choosers(self: &Rc<Self>, tab: &Rc<Tab>, on: bool) {
        if !debugger::relay_choosers(tab, on) {
            return;
        }
        self.viewers.show_chooser(tab);
        if on && tab.navigation().wants_login() && !tab.navigation().may_have_been_posted() {
            self.start_chore(tab, Chore::AskForLogin);
        }
    }

    /// Puts the tab in the state that its use calls for, and says when to look again.
    fn apply_rest_plan(self: &Rc<Self>, tab: &Rc<Tab>, now_ms: u64) -> Option<u64> {
        tab.id()?;
        let driver = self.driver_of(tab);
        let watched = self.viewers.is_watched(tab);
        let driven_from_panel = watched && driver.is_owner() && self.is_managed();
        let in_use = driven_from_panel || self.calls.on(tab).is_some();
        let is_picked_from_panel = watched && tab.facts().picking().request().is_some();
        let needs_debugger = tab.effects().dialog().is_some() || tab.downloads().is_one_running_since(0);
        let needs_debugger = needs_debugger || tab.choosers().shown().is_some() || is_picked_from_panel;
        // At rest, the page would be online again.
        let needs_debugger = needs_debugger || tab.facts().emulation().is_offline() || tab.writes().is_holding();
        let demand = Demand { in_use, watched, needs_debugger };
        let mut usage = tab.facts().usage();
        // An autosave may be due, and could not ask from a tab at rest.
        usage.released &= !self.access().settings().confirm_writes;
        let (plan, due_ms) = rest::plan(&self.access().settings(), &driver, usage, demand, now_ms);
        match plan {
            Plan::Leave => {}
            Plan::StayAttached(screencast) => {
                let settings = self.access().settings();
                let guards = Guards {
                    clipboard: settings.clipboard == Clipboard::Private,
                    forms: settings.confirm || self.access().pass_of(tab.facts().answerable()).is_some(),
                    location: None,
                };
                debugger::set_guards(tab, guards);
                debugger::pause_scripts_requests(tab, settings.confirm_writes);
                debugger::adjust(tab, screencast, !self.is_owners(tab));
                self.relay_choosers(tab, driver.is_owner() && self.is_managed());
                debugger::bypass_workers(tab, !self.is_owners(tab) && settings.confirm);
            }
            Plan::DetachNow => debugger::detach(tab),
            Plan::Rest => {
                if tab.attachment_mut().set_going_to_rest(true) {
                    self.start_chore(tab, Chore::Rest);
                }
            }
            Plan::Save => {
                // Or the next refresh would start the same chore again.
                tab.facts_mut().mark_used(now_ms);
                self.start_chore(tab, Chore::Save);
            }
        }
        due_ms
    }

    fn start_chore(self: &Rc<Self>, tab: &Rc<Tab>, chore: Chore) {
        self.chrome.spawn((self.do_chore)(self.clone(), tab.clone(), chore));
    }
}
