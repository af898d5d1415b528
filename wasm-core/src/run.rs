//! One call in progress.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use protocol::audit::{self, Kind, Record};
use protocol::fleet::{Confirmation, LastAction};
use protocol::hub_request;
use protocol::reply::Footprint;
use protocol::site::Site;
use protocol::wire::Call;
use protocol::{Code, Failure, shorten};
use url::Url;

use crate::rules::gates::{self, Admitted, Lack, Permit, Place};
use crate::rules::ownership::TabEvent;
use crate::tab::Tab;
use crate::view::text::defuse;
use crate::{Outcome, Warden, view};

/// A wait for the owner ends this long before the call must, to leave time for what follows a late yes.
const REPLY_MARGIN_MS: u64 = 1500;

pub struct Run {
    pub warden: Rc<Warden>,
    pub call: Call,
    pub started_ms: u64,
    pub record: RefCell<Record>,
    pub intent_stored: Cell<bool>,
    /// Input has reached the page.
    pub acted: Cell<bool>,
    /// The owner has confirmed this call's submission.
    pub confirmed: Cell<bool>,
    /// Set while the call depends on its standing in its tab.
    pub on_page: Cell<bool>,
    /// Its turn on the tab has come, so what is left there afterwards is its own.
    pub had_turn: Cell<bool>,
    /// Set while it also depends on having the lease.
    pub driving: Cell<bool>,
    pub cut: RefCell<Option<Failure>>,
    /// What a traced script has done so far.
    pub footprints: RefCell<Vec<Footprint>>,
    /// The answer to a script's question.
    pub value: RefCell<Option<serde_json::Value>>,
    /// Sites allowed once before the call had a tab.
    passes: RefCell<Vec<Site>>,
    tab: RefCell<Option<Rc<Tab>>>,
}

pub fn footprint(action: protocol::Action, reply: &protocol::Reply) -> Footprint {
    Footprint { action, line: reply.first_line(), code: reply.code, url: reply.url.clone(), locator: None, image: None }
}

impl Run {
    /// A screenshot for a task's trace, whose reply the agent never sees.
    pub fn is_for_trace(&self) -> bool {
        self.call.quiet
            && self.call.recording.is_none()
            && matches!(self.call.action, protocol::Action::Screenshot { .. })
    }

    pub fn new(warden: &Rc<Warden>, call: Call) -> Rc<Self> {
        let (agent, verb) = (Some(call.caller.agent.clone()), call.action.verb().to_owned());
        Rc::new(Self {
            warden: warden.clone(),
            started_ms: warden.now_ms(),
            record: RefCell::new(Record { agent, verb, tab: call.tab.clone(), ..Record::default() }),
            call,
            intent_stored: Cell::default(),
            acted: Cell::default(),
            confirmed: Cell::default(),
            on_page: Cell::default(),
            driving: Cell::default(),
            had_turn: Cell::default(),
            cut: RefCell::default(),
            footprints: RefCell::default(),
            value: RefCell::default(),
            passes: RefCell::default(),
            tab: RefCell::default(),
        })
    }

    pub fn agent(&self) -> &str {
        &self.call.caller.agent
    }

    pub fn deadline_ms(&self) -> u64 {
        self.started_ms.saturating_add(self.call.budget_ms)
    }

    /// When a wait must end for the reply to be in time.
    pub fn last_moment_ms(&self) -> u64 {
        self.deadline_ms().saturating_sub(REPLY_MARGIN_MS)
    }

    pub fn tab(&self) -> Option<Rc<Tab>> {
        self.tab.borrow().clone()
    }

    /// Makes the call one on `tab`, whose lease can't lapse meanwhile.
    pub fn bind(&self, tab: Option<&Rc<Tab>>) {
        let previous = self.tab.replace(tab.cloned());
        if let Some(tab) = tab {
            for site in self.passes.take() {
                self.warden.consent.borrow_mut().give_pass(Some(self.agent()), site, &tab.name, self.warden.now_ms());
            }
            self.warden.tell(&tab.name, TabEvent::CallBegan(self.agent()));
        }
        if let Some(previous) = previous {
            self.warden.tell(&previous.name, TabEvent::CallEnded(self.agent()));
        }
    }

    pub fn standing(&self) -> Outcome<()> {
        let ownership = self.warden.ownership.borrow();
        match self.tab() {
            Some(tab) => ownership.standing(&tab.name, self.agent(), self.warden.now_ms()),
            None => ownership.check_not_stopped(self.agent()),
        }
    }

    /// Whether the call may go on. Asked after every change of state, and before each input event.
    pub fn check(&self) -> Outcome<()> {
        self.cut.borrow().clone().map_or(Ok(()), Err)?;
        let settings = self.warden.settings();
        gates::check_switches(&settings, &self.call.action)?;
        self.warden.ownership.borrow().check_not_stopped(self.agent())?;
        if self.on_page.get() {
            self.standing()?;
            gates::check_read_only(&settings, &self.call.action)?;
        }
        if let Some(tab) = self.tab().filter(|_| self.driving.get())
            && self.warden.driver_of(&tab).agent() != Some(self.agent())
        {
            return Err(Code::Busy
                .because(format!("another call of yours has released {}. Call `acquire` to go on.", tab.name)));
        }
        Ok(())
    }

    pub fn cut_off(&self, why: Failure) {
        self.cut.borrow_mut().get_or_insert(why);
        self.warden.changed.notify();
    }

    pub fn judge(&self, address: &str, place: Place) -> Result<(), Lack> {
        match self.warden.judge(&self.call.caller, self.tab().as_deref(), address, place) {
            Err(Lack::Grant(site)) if self.passes.borrow().contains(&site) => Ok(()),
            verdict => verdict,
        }
    }

    /// Gets what the address lacks, or fails.
    pub async fn clear(&self, address: &str, place: Place) -> Outcome<()> {
        while let Err(lack) = self.judge(address, place) {
            self.note_address(address);
            self.obtain(lack).await?;
        }
        Ok(())
    }

    pub async fn obtain(&self, lack: Lack) -> Outcome<()> {
        let warden = &self.warden;
        match lack {
            Lack::Refused(failure) => return Err(failure),
            Lack::File(url) => {
                let (folders, agent) = (warden.settings().folders.clone(), self.agent().to_owned());
                warden.ask_hub(hub_request::CheckFile { url: url.to_string(), folders, agent }).await?;
                warden.consent.borrow_mut().allow_file(self.agent(), url.path());
            }
            Lack::Grant(site) if self.ask_owner(&site, None).await? => match self.tab() {
                Some(tab) => {
                    warden.consent.borrow_mut().give_pass(Some(self.agent()), site, &tab.name, warden.now_ms())
                }
                None => self.passes.borrow_mut().push(site),
            },
            Lack::Grant(_) => {}
        }
        Ok(())
    }

    /// Waits for the owner. `true` is a yes for this once; `false` means that the question is settled otherwise.
    pub async fn ask_owner(&self, site: &Site, control: Option<&Confirmation>) -> Outcome<bool> {
        let warden = &self.warden;
        let subject = match control {
            Some(control) => format!("{} on {site}", if control.upload { "this upload" } else { "this submission" }),
            None => format!("{} to use {site}", self.agent()),
        };
        let take_answer = || warden.consent.borrow_mut().take_answer(self.agent(), site, control);
        let mut answer = take_answer();
        if answer.is_none() {
            let id = warden.consent.borrow_mut().ask(&self.call.caller, site, control, warden.now_ms())?;
            warden.refresh();
            let settled = warden.changed.when(|| warden.consent.borrow().questions.iter().all(|open| open.id != id));
            if warden.clock.before(self.last_moment_ms(), settled).await.is_none() {
                let done = if self.acted.get() { "The page was kept from loading" } else { "Nothing was done" };
                return Err(Code::Pending.because(format!(
                    "the owner has been asked, in Tabwarden's side panel, to allow {subject}. {done}. Repeat the call."
                )));
            }
            answer = take_answer();
        }
        match answer {
            Some(false) => {
                Err(Code::Denied.because(format!("the owner did not allow {subject}. Don't retry; tell the user.")))
            }
            answer => Ok(answer.is_some()),
        }
    }

    /// Puts the site and path on record, and nothing after them.
    pub fn note_address(&self, address: &str) {
        let address = self.tab().map_or_else(|| address.to_owned(), |tab| tab.scrub(address));
        let Ok(url) = Url::parse(&address) else { return };
        let mut record = self.record.borrow_mut();
        record.site = Some(Site::of(&url).map_or_else(|| format!("{}:", url.scheme()), |site| site.to_string()));
        let path = url.path().split(';').next().filter(|_| matches!(url.scheme(), "http" | "https" | "file"));
        record.path = path.map(|path| shorten(path, 500));
    }

    pub fn note_target(&self, control: &view::Control) {
        let mut record = self.record.borrow_mut();
        record.role = Some(control.role.clone());
        record.name = Some(shorten(&defuse(&control.name), 80)).filter(|name| !name.is_empty());
    }

    /// Shows the owner what the agent is doing.
    pub fn show_action(&self) {
        let (Some(tab), record) = (self.tab(), self.record.borrow()) else { return };
        let target = record.name.clone().or_else(|| record.site.clone().filter(|_| record.verb == "open"));
        tab.facts.borrow_mut().last_action =
            Some(LastAction { verb: record.verb.clone(), target, at_ms: self.warden.now_ms() });
    }

    /// The last gates: the owner's confirmation, then the intent on record. Ownership may have changed meanwhile.
    pub async fn commit(&self, admitted: &Admitted, confirmed: Outcome<()>) -> Outcome<Permit> {
        let stored = async {
            if confirmed.is_ok() && !self.intent_stored.get() {
                let id = audit::intent_id(&self.call.id);
                let intent =
                    Record { id, kind: Kind::Intent, at_ms: self.warden.now_ms(), ..self.record.borrow().clone() };
                self.warden.ask_hub(hub_request::StoreRecords { records: vec![intent] }).await?;
                self.intent_stored.set(true);
            }
            self.check()
        }
        .await;
        gates::permit(admitted, confirmed, stored)
    }
}
