//! However a call ended, it leaves nothing behind that could act later.

use protocol::action::{Button, Effect};
use protocol::{Action, Code};

use crate::chrome::cdp::commands::StopLoading;
use crate::chrome::cdp::input::{CancelDragging, InterceptDrags, MouseEvent};
use crate::chrome::method::Permitted;
use crate::chrome::reader::EndStep;
use crate::rules::gates::Permit;
use crate::run::Run;
use crate::step::notice::Notice;
use crate::step::writes::WriteNotice;
use crate::tab::{Tab, debugger, holding};

pub fn clean_up(run: &Run, tab: &Tab) {
    tab.facts_mut().set_starting(false);
    if tab.effects().held().is_some_and(|held| held.is_top) {
        tab.navigation_mut().note_aborted();
    }
    holding::abort_held_navigation(tab);
    let is_cut_short = run.why_cut_off().is_some() || run.now_ms() >= run.last_moment_ms();
    if run.has_acted() && (is_cut_short || tab.writes().held().iter().any(|held| held.is_top)) {
        holding::refuse_writes(tab, Code::Pending);
    }
    if tab.writes().held().iter().any(|held| held.was_asked) {
        tab.add_notice(Notice::Write(WriteNotice::Held(tab.writes().labels())));
    }
    tab.requests_mut().set_acting(false);
    tab.caused_mut().end_action();
    // A gate may have stopped something after the action's wait had ended, while its page was being read.
    let blocked = tab.effects_mut().take_blocked();
    if let Some(problem) = blocked {
        tab.add_notice(Notice::Blocked(problem));
    }
    // A navigation that waits for the answer to a dialog goes on in the next call.
    let has_dialog = tab.effects().dialog().is_some();
    if !has_dialog {
        tab.navigation_mut().end_by_agent();
    }
    if let Some(permit) = run.permit_used() {
        release_mouse(tab, &permit);
        // A `close` that was cut short leaves the tab as it was.
        if !tab.attachment().is_closed() && tab.attachment_mut().set_closing(false) {
            drop(debugger::disable_scripts(tab, &permit, false));
            run.access().refresh();
        }
        let is_owners = run.access().current().is_owners(tab.name(), run.now_ms());
        // This also cancels the page's own requests, so it isn't sent for a navigation that has been aborted.
        if tab.navigation().is_under_way() && !has_dialog && !is_owners {
            tab.fire(Permitted::new(&permit, StopLoading {}));
        }
    }
    let action = &run.call().action;
    if action.effect() != Effect::Reads || matches!(action, Action::Screenshot { .. } | Action::Pdf {}) {
        tab.tell_readers(EndStep {});
    }
}

fn release_mouse(tab: &Tab, permit: &Permit) {
    let Some(drag) = tab.effects_mut().end_drag() else { return };
    tab.fire(Permitted::new(permit, CancelDragging {}));
    // A count of none makes no click of it.
    tab.fire(Permitted::new(permit, MouseEvent::moved(drag.x, drag.y, &[]).released(Button::Left, 0)));
    tab.fire(Permitted::new(permit, InterceptDrags { enabled: false }));
}
