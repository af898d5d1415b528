//! The one path that every action takes.

use std::rc::Rc;

use futures::channel::oneshot;
use futures::future::OptionFuture;
use futures::lock::MutexGuard;
use protocol::action::{Effect, Go};
use protocol::audit::{self, Record};
use protocol::hub_request;
use protocol::wire::{Call, ToHub};
use protocol::{Action, Code, Failure, Reply};

use crate::clock::race;
use crate::page::Page;
use crate::rules::gates::{self, Admitted, Place};
use crate::rules::ownership::{Event, TabEvent};
use crate::run::Run;
use crate::tab::Tab;
use crate::{Outcome, Warden, actions};

const MAX_CALLS: usize = 512;

/// Starts a call, which will get exactly one reply unless the hub goes away.
pub fn start(warden: &Rc<Warden>, call: Call) {
    let (run, link) = (Run::new(warden, call), warden.link.generation());
    enlist(&run);
    warden.spawn(async move {
        let mut reply = complete(&run).await;
        let record = Box::new(outcome_of(&run, &reply));
        leave_footprint(&run, &mut reply).await;
        // Without the link that brought the call, its intent stands alone, which is what the caller was told.
        if run.warden.link.generation() == link {
            run.warden.post(&ToHub::Reply { id: run.call.id.clone(), reply: Box::new(reply), record });
        }
    });
}

async fn leave_footprint(run: &Run, reply: &mut Reply) {
    let Some(recording) = run.call.recording.filter(|_| reply.footprints.is_empty()) else { return };
    let mut footprint = crate::run::footprint(run.call.action.clone(), reply);
    if recording.pictures && reply.tab.is_some() && reply.code != Some(Code::HumanControl) {
        let (id, action) = (format!("{}.picture", run.call.id), Action::Screenshot { target: None, full: false });
        let call = Call { id, action, tab: reply.tab.clone(), quiet: true, recording: None, ..run.call.clone() };
        footprint.image = start_within(&Run::new(&run.warden, call)).await.image;
    }
    reply.footprints.push(footprint);
}

/// Starts one of a script's calls. It ends and is recorded even if the script is cut off meanwhile.
pub fn start_within(run: &Rc<Run>) -> impl Future<Output = Reply> + use<> {
    let (task, (sender, reply)) = (run.clone(), oneshot::channel());
    enlist(run);
    run.warden.spawn(async move {
        let reply = complete(&task).await;
        let stored = task.warden.ask_hub(hub_request::StoreRecords { records: vec![outcome_of(&task, &reply)] }).await;
        let _ = sender.send(stored.map_or_else(|_| Failure::outcome_unknown().into(), |_| reply));
    });
    async { reply.await.unwrap_or_else(|_| Failure::outcome_unknown().into()) }
}

fn enlist(run: &Rc<Run>) {
    if run.warden.runs.borrow().len() >= MAX_CALLS {
        run.cut_off(Code::Full.because("too many calls are running in this browser. Wait for some to end."));
    }
    run.warden.runs.borrow_mut().push(run.clone());
}

async fn complete(run: &Rc<Run>) -> Reply {
    let warden = &run.warden;
    warden.transition(Event::Heard(&run.call.caller));
    let cut = async { Err(warden.changed.until(|| run.cut.borrow().clone()).await) };
    let result = warden.clock.before(run.deadline_ms(), race(cut, perform(run))).await;
    let late = || Err(Code::Timeout.because("the call ran out of time. Take a snapshot to see where things stand."));
    let mut reply = result.unwrap_or_else(late).unwrap_or_else(Reply::from);
    reply.footprints = run.footprints.take();
    if run.acted.get() && run.cut.borrow().is_some() {
        reply.notices.push(format!("The {} was cut off, and may have happened in part.", run.call.action.verb()));
    }
    if let Some(tab) = run.tab() {
        if run.had_turn.get() {
            actions::tidy_up(run, &tab);
            tab.facts.borrow_mut().used_ms = warden.now_ms();
            if run.standing().is_ok() && !run.is_for_trace() {
                reply.notices.splice(..0, tab.take_notices());
            }
        }
        reply.tab = Some(tab.name.clone());
        reply.url = Some(tab.facts.borrow().url.clone()).filter(|_| run.standing().is_ok());
        for text in reply.notices.iter_mut().chain([&mut reply.headline]).chain(&mut reply.view) {
            *text = tab.scrub(text);
        }
    }
    warden.runs.borrow_mut().retain(|other| !Rc::ptr_eq(other, run));
    run.bind(None);
    reply
}

fn outcome_of(run: &Run, reply: &Reply) -> Record {
    let now_ms = run.warden.now_ms();
    Record {
        id: audit::outcome_id(&run.call.id),
        at_ms: now_ms,
        outcome: Some(reply.code.map_or("ok", Code::name).to_owned()),
        duration_ms: Some(now_ms.saturating_sub(run.started_ms)),
        ..run.record.borrow().clone()
    }
}

async fn perform(run: &Rc<Run>) -> Outcome<Reply> {
    let (warden, action) = (&run.warden, &run.call.action);
    run.check()?;
    if let Some(name) = &run.call.tab {
        warden.ownership.borrow().seat_known_to(name, run.agent())?;
        run.bind(warden.tab(name).as_ref());
    }
    if let Action::Code { script } = action {
        run.on_page.set(true);
        run.check()?;
        return actions::code::run(
            run,
            &gates::admit_without_page(&warden.settings(), action)?,
            script,
            run.call.recording,
        )
        .await;
    }
    let Some(tab) = run.tab() else {
        let (_, admitted) = pass_gates(run, None).await?;
        return actions::navigate::open_in_new_tab(run, admitted).await;
    };
    if action.effect() == Effect::Arranges {
        return actions::sharing::arrange(run, &tab, gates::admit_without_page(&warden.settings(), action)?).await;
    }

    run.standing()?;
    run.on_page.set(true);
    let (_turn, admitted) = pass_gates(run, Some(&tab)).await?;
    if action.effect() != Effect::Reads {
        warden.take_tab(run, &tab);
        run.driving.set(true);
    }
    let page = Page::new(run, &tab, admitted);
    let result = actions::execute(&page).await;
    actions::explain(&page, result).await
}

/// Gives the call's turn on the tab too.
async fn pass_gates<'a>(run: &Run, tab: Option<&'a Tab>) -> Outcome<(Option<MutexGuard<'a, ()>>, Admitted)> {
    loop {
        let turn = OptionFuture::from(tab.map(|tab| tab.turn.lock())).await;
        match try_gates(run).await {
            Ok(admitted) => return Ok((turn, admitted)),
            Err(lack) => {
                // Nobody should wait for this tab while the owner thinks.
                drop(turn);
                run.obtain(lack).await?;
            }
        }
    }
}

pub async fn try_gates(run: &Run) -> Result<Admitted, gates::Lack> {
    let address = match (&run.call.action, run.tab()) {
        (Action::Open { url, .. }, _) => Some(url.to_string()),
        // The way back from a refused page stays open; `history` judges where it leads.
        (Action::History { go: Go::Back | Go::Forward }, Some(tab)) if tab.id().is_some() => None,
        (_, Some(tab)) => Some(run.warden.live_address(&tab).await),
        (_, None) => return Err(Code::NoTab.because("you have no tab. Call `open` first.").into()),
    };
    let standing = run.check().and_then(|()| run.standing());
    address.iter().filter(|_| standing.is_ok()).for_each(|address| run.note_address(address));
    let verdict = address.map_or(Ok(()), |address| run.judge(&address, Place::Tab));
    gates::admit(&run.warden.settings(), &run.call.action, standing, verdict)
}

impl Warden {
    /// Leases a free tab to the caller, and makes it the caller's current one.
    pub(crate) fn take_tab(self: &Rc<Self>, run: &Run, tab: &Tab) {
        tab.facts.borrow_mut().answerable = run.call.caller.clone();
        self.tell(&tab.name, TabEvent::Acquire { agent: run.agent(), reclaim: false });
        self.post(&ToHub::Current { agent: run.agent().to_owned(), tab: tab.name.clone() });
    }
}
