//! `acquire`, `release`, `handoff`, `hold` and `close`: the verbs about who has a tab.

use std::rc::Rc;

use protocol::{Action, Code, Failure, Reply, shorten};

use super::{check_informed, show_arrival};
use crate::Outcome;
use crate::rules::gates::Admitted;
use crate::rules::ownership::{MAX_QUEUE, Seat, TabEvent};
use crate::run::Run;
use crate::tab::Tab;
use crate::view::text::defuse;

pub async fn arrange(run: &Rc<Run>, tab: &Rc<Tab>, admitted: Admitted) -> Outcome<Reply> {
    let (warden, agent, name) = (&run.warden, run.agent(), &tab.name);
    let commit = || run.commit(&admitted, Ok(()));
    match &run.call.action {
        Action::Acquire { wait, timeout, reclaim } => {
            if seat(run, tab)?.queue.len() >= MAX_QUEUE {
                return Err(
                    Code::Full.because(format!("{MAX_QUEUE} agents already wait for {name}. Use `open` with `new`."))
                );
            }
            commit().await?;
            warden.tell(name, TabEvent::Acquire { agent, reclaim: *reclaim });
            acquire(run, tab, *wait || timeout.is_some()).await
        }
        Action::Hold {} => Err(warden.changed.until(|| seat(run, tab).err()).await),
        Action::Release { to } => {
            let queued = seat(run, tab)?.place_of(agent).is_some();
            if !queued || to.is_some() {
                run.standing()?;
            }
            commit().await?;
            if to.is_some() {
                run.standing()?;
                warden.tell(name, TabEvent::Acquire { agent, reclaim: false });
            }
            let had = seat(run, tab)?.driver.agent() == Some(agent);
            warden.tell(name, TabEvent::Release { agent, to: to.as_deref() });
            Ok(Reply::saying(match warden.driver_of(tab).agent() {
                Some(heir) if had => format!("released; {heir} has it now"),
                None if had => "released".into(),
                _ if queued => "you have left its queue".into(),
                _ => "it was free already".into(),
            }))
        }
        Action::Handoff { reason } => {
            run.standing()?;
            commit().await?;
            run.standing()?;
            warden.take_tab(run, tab);
            run.show_action();
            warden.tell(name, TabEvent::Handoff { agent, reason: &shorten(defuse(reason).trim(), 300) });
            Err(Code::HumanControl.because(format!(
                "the owner has {name} now, and sees your reason. You are number 1 in its queue. Tell the user, then call \
                 `acquire` with `wait`: it returns when they press Return to agents."
            )))
        }
        Action::Close {} => close(run, tab, &admitted).await,
        other => Err(Failure::bad_request(format!("`{}` is not about one tab.", other.verb()))),
    }
}

fn seat(run: &Run, tab: &Tab) -> Outcome<Seat> {
    let closed = |_| Code::NoTab.because(format!("{} has closed. `tabs` lists the others.", tab.name));
    run.warden.ownership.borrow().seat_known_to(&tab.name, run.agent()).cloned().map_err(closed)
}

async fn acquire(run: &Rc<Run>, tab: &Rc<Tab>, wait: bool) -> Outcome<Reply> {
    let (warden, agent) = (&run.warden, run.agent());
    let is_waiting =
        || warden.ownership.borrow().seats.get(&tab.name).is_some_and(|seat| seat.place_of(agent).is_some());
    let until_ms = run.call.action.timeout_ms().map_or(u64::MAX, |ms| run.started_ms + ms).min(run.last_moment_ms());
    if wait {
        warden.clock.before(until_ms, warden.changed.when(|| !is_waiting())).await;
    }
    if seat(run, tab)?.driver.agent() != Some(agent) {
        let refusal = run
            .standing()
            .err()
            .unwrap_or_else(|| Code::Busy.because("you have left its queue. Call `acquire` again."));
        return Err(match wait && is_waiting() {
            true => Code::Pending.because(format!("{} Your place is kept.", refusal.message)),
            false => refusal,
        });
    }
    warden.take_tab(run, tab);
    let mut reply = Reply::saying("it is yours");
    if !run.call.quiet {
        show_arrival(run, tab, &mut reply).await;
    }
    Ok(reply)
}

async fn close(run: &Rc<Run>, tab: &Rc<Tab>, admitted: &Admitted) -> Outcome<Reply> {
    let shared = tab.facts.borrow().opened_by.is_none();
    run.standing()?;
    // Someone else's work may be in it.
    if !shared
        && tab.id().is_some()
        && let Err(failure) = check_informed(run, tab)
    {
        let mut reply = Reply::from(failure);
        show_arrival(run, tab, &mut reply).await;
        run.warden.tell(&tab.name, TabEvent::Saw(run.agent()));
        return Ok(reply);
    }
    run.commit(admitted, Ok(())).await?;
    run.standing()?;
    run.warden.close_tab(tab).await;
    Ok(Reply::saying(if shared { "no longer shared; the owner's tab stays open" } else { "closed" }))
}
