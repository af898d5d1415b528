//! Gives each verb its way through the gates and its function. There is no wildcard, so a new verb needs a line here.

mod step_note;

use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use protocol::Action;

use self::step_note::StepNote;
use super::entry::Entry;
use super::script::{self, StartInner};
use super::{flow_steps, follow_up};
use crate::actions::reading::Conditions;
use crate::actions::{
    asking, console, emulate, fields, keyboard, navigate, network, passes, pdf, pointer, query, reading, screenshot,
    scripts, secrets, sharing, table, toggle, tools, typing,
};
use crate::run::Run;
use crate::step::done::Done;
use crate::step::problem::Problem;
use crate::step::{Outcome, StepResult};

pub async fn perform(run: &Rc<Run>, start_inner: StartInner<'_>) -> Outcome<StepResult> {
    let entry = Entry::new(run)?;
    Box::pin(flow_steps::admit(run)).await?;
    let note = StepNote::new(run, &entry);
    let result = match enter(run, &entry, start_inner).await {
        Ok(verb) => verb.await,
        Err(problem) => Err(problem),
    };
    note.finish(&result);
    match (entry.entered_page(), &run.call().action) {
        (Some(page), _) => follow_up::on_page(run, page, result).await,
        // Its calls have had their own.
        (None, Action::Code { .. }) => result,
        (None, _) => follow_up::on_tab(run, result).await,
    }
}

/// Passes the gates, and gives the verb's work. It is boxed so that a call holds the state of its own verb only.
async fn enter<'a>(
    run: &'a Rc<Run>,
    entry: &'a Entry,
    start_inner: StartInner<'a>,
) -> Outcome<LocalBoxFuture<'a, Outcome<StepResult>>> {
    use Action::*;
    let page = || entry.page().boxed_local();
    let page_as_it_is = || entry.page_as_it_is().boxed_local();
    Ok(match &run.call().action {
        Open { url, name, private, .. } => {
            navigate::open(entry.page_to_open(url, name.as_deref(), *private).await?, url).boxed_local()
        }
        History { go } => navigate::history(page_as_it_is().await?, *go).boxed_local(),

        Snapshot { find, within, part, all } => {
            reading::snapshot(page().await?, find.as_deref(), within.as_ref(), *part, *all).boxed_local()
        }
        Read { part } => reading::read(page().await?, *part).boxed_local(),
        Changes {} => reading::changes(page().await?, Done::LookedForChanges).boxed_local(),
        Wait { text, gone, url, .. } => {
            let conditions = Conditions { text: text.as_deref(), gone: gone.as_deref(), url: url.as_deref() };
            reading::wait(page_as_it_is().await?, conditions).boxed_local()
        }
        Screenshot { target, full, refs, part } => {
            screenshot::screenshot(page().await?, target.as_ref(), *full, *refs, *part).boxed_local()
        }
        Table { part: Some(part @ 2..), .. } => table::later_part(page_as_it_is().await?, *part).boxed_local(),
        Table { target, scroll, next, max_rows, format, resume, .. } => {
            let (target, next) = (target.as_ref(), next.as_ref());
            let wanted =
                table::Wanted { target, scroll: *scroll, next, max_rows: *max_rows, format: *format, resume: *resume };
            table::table(page().await?, wanted).boxed_local()
        }
        Pdf {} => pdf::pdf(page().await?).boxed_local(),
        Emulate(wanted) => emulate::emulate(page().await?, wanted).boxed_local(),
        Tool { name: None, part, .. } => tools::list(page().await?, *part).boxed_local(),
        Tool { name: Some(name), input, .. } => tools::call(page().await?, name, input.as_deref()).boxed_local(),
        Console { find, level, page } => {
            console::console(page_as_it_is().await?, find.as_deref(), *level, *page).boxed_local()
        }
        Network { id: Some(id), find, part, .. } => {
            network::show(page_as_it_is().await?, *id, find.as_deref(), *part).boxed_local()
        }
        Network { find, failed, page, .. } => {
            network::list(page_as_it_is().await?, find.as_deref(), *failed, *page).boxed_local()
        }
        Query { what, target, .. } => query::query(page().await?, *what, target.as_ref()).boxed_local(),

        Click { target, button, count, modifiers } => {
            pointer::click(page().await?, target, button.unwrap_or_default(), count.unwrap_or(1), modifiers)
                .boxed_local()
        }
        Hover { target } => pointer::hover(page().await?, target).boxed_local(),
        Scroll { direction, target } => pointer::scroll(page().await?, *direction, target.as_ref()).boxed_local(),
        Drag { from, to, hold } => pointer::drag(page().await?, from, to, *hold).boxed_local(),
        Type { target, secret: Some(name), submit, .. } => {
            secrets::fill(page().await?, target, name, *submit).boxed_local()
        }
        Type { target, text, submit, append, secret: None } => {
            typing::type_text(page().await?, target, text.as_deref().unwrap_or_default(), *submit, *append)
                .boxed_local()
        }
        Press { keys, target } => keyboard::press(page().await?, keys, target.as_ref()).boxed_local(),
        Select { target, values } => fields::select(page().await?, target, values).boxed_local(),
        Check { target, off } => toggle::check(page().await?, target, !off).boxed_local(),
        Upload { target, files } => fields::upload(page().await?, target, files).boxed_local(),
        Dialog { answer, text } => scripts::dialog(page_as_it_is().await?, *answer, text.as_deref()).boxed_local(),
        Eval { script } => scripts::eval(page().await?, script).boxed_local(),

        Acquire { wait, timeout, reclaim } => {
            sharing::acquire(entry.tab()?, *wait || timeout.is_some(), *reclaim).boxed_local()
        }
        Release { to } => sharing::release(entry.tab()?, to.as_deref()).boxed_local(),
        Handoff { reason } => sharing::handoff(entry.tab()?, reason).boxed_local(),
        Borrow { reason } => asking::borrow(run, reason).boxed_local(),
        Pick { reason } => asking::pick(page_as_it_is().await?, reason).boxed_local(),
        Pass(wanted) => passes::pass(run, wanted).boxed_local(),
        Secrets { .. } => secrets::list(run).boxed_local(),
        Hold {} => sharing::hold(entry.tab()?).boxed_local(),
        Close {} => sharing::close(entry.tab()?).boxed_local(),

        Code { script } => script::run(run, entry.script()?, script, start_inner).boxed_local(),
        // A client runs chains, and the hub lists tabs.
        action @ (Do { .. } | Batch { .. } | Flow(_) | Tabs {}) => {
            return Err(Problem::NotForOneTab { verb: action.verb() });
        }
    })
}
