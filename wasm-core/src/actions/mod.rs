//! What each verb does, once it has passed the gates.

pub mod code;
mod fields;
mod keyboard;
pub mod navigate;
mod pointer;
mod reading;
mod screenshot;
mod script;
pub mod sharing;

use std::rc::Rc;

use protocol::action::Effect;
use protocol::{Action, Code, Failure, Reply};
use serde_json::json;

use crate::page::session::Navigation;
use crate::page::{Page, interception, reader, wiring};
use crate::run::Run;
use crate::tab::Tab;
use crate::{Outcome, dispatch};

pub async fn execute(page: &Page) -> Outcome<Reply> {
    let action = &page.run.call.action;
    match action {
        Action::Open { url, .. } => return navigate::open(page, url.0.as_str()).await,
        Action::History { go } => return navigate::history(page, *go).await,
        Action::Dialog { answer, text } => return script::dialog(page, *answer, text.as_deref()).await,
        Action::Console { find } => return Ok(reading::console(page, find.as_deref())),
        Action::Network { find } => return Ok(reading::network(page, find.as_deref())),
        _ => navigate::make_ready(page).await?,
    }
    if action.effect() != Effect::Reads {
        check_informed(&page.run, &page.tab)?;
    }
    match action {
        Action::Snapshot { find, within, part, all } => {
            reading::snapshot(page, find.as_deref(), within.as_ref(), *part, *all).await
        }
        Action::Changes {} => reading::changes(page, "looked".into()).await,
        Action::Read { part } => reading::read(page, *part).await,
        Action::Wait { text, gone, url, .. } => {
            reading::wait(page, text.as_deref(), gone.as_deref(), url.as_deref()).await
        }
        Action::Screenshot { target, full } => screenshot::take(page, target.as_ref(), *full).await,
        Action::Click { target, button, count, modifiers } => {
            pointer::click(page, target, button.unwrap_or_default(), count.unwrap_or(1), modifiers).await
        }
        Action::Hover { target } => pointer::hover(page, target).await,
        Action::Scroll { direction, target } => pointer::scroll(page, *direction, target.as_ref()).await,
        Action::Drag { from, to } => pointer::drag(page, from, to).await,
        Action::Type { target, text, submit, append } => {
            keyboard::type_text(page, target, text, *submit, *append).await
        }
        Action::Press { keys, target } => keyboard::press(page, keys, target.as_ref()).await,
        Action::Select { target, values } => fields::select(page, target, values).await,
        Action::Upload { target, files } => fields::upload(page, target, files).await,
        Action::Query { what, target, .. } => code::query(page, *what, target.as_ref()).await,
        Action::Eval { script } => script::eval(page, script).await,
        _ => Err(Failure::bad_request(format!("`{}` is not an action on one page.", action.verb()))),
    }
}

fn check_informed(run: &Run, tab: &Tab) -> Outcome<()> {
    if run.warden.ownership.borrow().seat_known_to(&tab.name, run.agent())?.informed.contains(run.agent()) {
        return Ok(());
    }
    Err(Code::ReadFirst.because(format!(
        "someone else has driven {} since you saw it. Nothing was done. Look at the page, then act.",
        tab.name
    )))
}

/// Completes a reply: with the page that a refusal refers to, or with the tab that the action led to.
pub async fn explain(page: &Page, result: Outcome<Reply>) -> Outcome<Reply> {
    let mut reply = match result {
        Ok(reply) => reply,
        Err(failure) if matches!(failure.code, Code::StaleRef | Code::ReadFirst | Code::Covered) => {
            let (mut reply, code) = (Reply::from(failure.clone()), failure.code);
            match page.view(None, true).await {
                Ok(view) if code == Code::Covered => page.show_changes(&mut reply, None, view),
                Ok(view) => page.show_whole(&mut reply, view),
                Err(_) => page.mark_seen(),
            }
            return Ok(Reply { headline: failure.message, ..reply });
        }
        Err(failure) => return Err(failure),
    };
    let (run, warden) = (&page.run, &page.warden);
    let mut popups: Vec<_> =
        std::mem::take(&mut page.tab.session.borrow_mut().popups).iter().filter_map(|name| warden.tab(name)).collect();
    let followed = popups.pop_if(|_| run.acted.get());
    popups.iter().for_each(|popup| page.tab.notice_popup(&popup.name));
    if let Some(popup) = followed {
        reply.notices.splice(..0, page.tab.take_notices());
        reply.notices.push(format!(
            "That opened the popup {}, which is now your current tab; you came from {}.",
            popup.name, page.tab.name
        ));
        run.bind(Some(&popup));
        warden.take_tab(run, &popup);
    }
    if let Some(tab) = run.tab().filter(|tab| !Rc::ptr_eq(tab, &page.tab)) {
        tidy_up(run, &page.tab);
        page.tab.forget_views();
        reply.headline = reply.headline.replace("; nothing changed on the page", "");
        reply.view = None;
        show_arrival(run, &tab, &mut reply).await;
    }
    Ok(reply)
}

/// Adds the page of a tab that the agent has just come to, if the gates let it through without a wait.
async fn show_arrival(run: &Rc<Run>, tab: &Rc<Tab>, reply: &mut Reply) {
    let shown = async {
        run.standing()?;
        run.on_page.set(true);
        let _turn = tab.turn.lock().await;
        navigate::await_load(run, tab).await;
        let admitted = dispatch::try_gates(run)
            .await
            .map_err(|lack| reader::Miss::Barred { url: String::new(), lack }.about("it"))?;
        let page = Page::new(run, tab, admitted);
        navigate::make_ready(&page).await?;
        if run.acted.get() {
            let commits = tab.session.borrow().commits;
            reply.notices.extend(page.settle(Default::default(), commits).await?);
        }
        page.show_whole(reply, page.view(None, true).await?);
        Ok::<_, Failure>(())
    };
    if let Err(failure) = shown.await {
        reply.notices.push(format!("Its page can't be shown ({failure})"));
    }
}

/// However a call ended, it leaves nothing behind that could act later.
pub fn tidy_up(run: &Run, tab: &Tab) {
    let warden = &run.warden;
    tab.facts.borrow_mut().starting = false;
    interception::abort_paused(warden, tab);
    let (button_down, abandoned) = {
        let mut session = tab.session.borrow_mut();
        session.traffic.set_acting(false);
        let abandoned = session.navigation == Navigation::Started && session.dialog.is_none();
        session.agent_navigating &= session.dialog.is_some();
        (session.button_down.take(), abandoned)
    };
    let send = |method, params| drop(wiring::send(warden, tab, None, method, params));
    if let Some((x, y)) = button_down {
        send("Input.cancelDragging", json!({}));
        send("Input.dispatchMouseEvent", json!({"type": "mouseReleased", "x": x, "y": y, "button": "left"}));
        send("Input.setInterceptDrags", json!({"enabled": false}));
    }
    if abandoned && run.acted.get() && !warden.is_owners(tab) {
        send("Page.stopLoading", json!({}));
    }
    if run.call.action.effect() != Effect::Reads || matches!(run.call.action, Action::Screenshot { .. }) {
        reader::tell_all(warden, tab, "disarm");
    }
}
