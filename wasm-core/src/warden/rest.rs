//! A tab costs only while it is used: the debugger attaches for a call, and lets go soon after.

use std::rc::Rc;

use protocol::fleet::{Command, Driver};
use serde_json::json;

use super::Warden;
use crate::page::session::Cast;
use crate::page::wiring;
use crate::tab::Tab;

/// How long a background tab keeps its full frame rate after a call.
const CAST_MS: u64 = 3000;

impl Warden {
    /// Puts the tab in the state that its use calls for, and says when to look again.
    pub(super) fn tend(self: &Rc<Self>, tab: &Rc<Tab>, now_ms: u64) -> Option<u64> {
        tab.id()?;
        let (settings, driver, facts) = (self.settings(), self.driver_of(tab), tab.facts.borrow().clone());
        let watched = self.is_watched(tab);
        let in_use = self.run_on(tab).is_some() || (watched && driver.is_owner() && self.managed.get());
        let due = |at_ms: u64| !in_use && now_ms >= at_ms;
        if !facts.attached {
            let tidy = facts.opened_by.is_some() && driver == Driver::Free && !facts.touched_by_owner;
            let close_ms = facts.used_ms + settings.close_ms;
            if tidy && due(close_ms) {
                let (warden, tab) = (self.clone(), tab.clone());
                tab.facts.borrow_mut().used_ms = now_ms;
                self.spawn(async move {
                    let id = tab.id();
                    warden.save_tab(&tab);
                    warden.fire("windows.closeTab", json!([id]));
                });
            }
            return Some(close_ms).filter(|at_ms| tidy && *at_ms > now_ms);
        }

        let rest_ms = if facts.dismissed && driver == Driver::Free { 0 } else { facts.used_ms + settings.rest_ms };
        // A dialog can be answered only by a debugger that saw it open.
        let needed = tab.session.borrow().dialog.is_some() || !tab.session.borrow().downloads.is_empty();
        if !(settings.enabled || (driver.is_owner() && in_use)) {
            wiring::detach(self, tab);
        } else if due(rest_ms) && !needed {
            self.start_resting(tab);
        } else {
            let cast = match watched {
                true => Cast::Live { large: driver.is_owner() },
                false if due(facts.used_ms + CAST_MS) => Cast::Off,
                false => Cast::Tiny,
            };
            wiring::tune(self, tab, cast, !self.is_owners(tab));
        }
        [facts.used_ms + CAST_MS, rest_ms].into_iter().filter(|at_ms| *at_ms > now_ms).min()
    }

    pub(super) fn change_hands(self: &Rc<Self>, tab: &Rc<Tab>, what: &str) {
        match what {
            "released" => tab.facts.borrow_mut().dismissed = true,
            "leased" => tab.facts.borrow_mut().dismissed = false,
            "lapsed" => tab.facts.borrow_mut().used_ms = self.now_ms().saturating_sub(self.settings().rest_ms),
            "taken" | "handed_off" | "stopped" => {
                tab.facts.borrow_mut().touched_by_owner = true;
                tab.forget_views();
            }
            "returned" | "resumed" => {
                tab.console_from_ms.set(self.now_ms() as f64);
                let (warden, tab) = (self.clone(), tab.clone());
                self.spawn(async move { drop(warden.live_address(&tab).await) });
            }
            _ => {}
        }
    }

    pub(crate) fn start_waking(self: &Rc<Self>, tab: &Rc<Tab>) {
        let (warden, tab) = (self.clone(), tab.clone());
        self.spawn(async move { drop(wiring::wake(&warden, &tab).await) });
    }

    fn start_resting(self: &Rc<Self>, tab: &Rc<Tab>) {
        if std::mem::replace(&mut tab.session.borrow_mut().drowsy, true) {
            return;
        }
        let (warden, tab) = (self.clone(), tab.clone());
        self.spawn(async move {
            let used_ms = tab.facts.borrow().used_ms;
            warden.take_picture(&tab).await;
            // The network rules take over before the debugger lets go.
            warden.refresh();
            let _ = warden.chrome("rules.settled", json!([])).await;
            let _wiring = tab.wiring.lock().await;
            tab.session.borrow_mut().drowsy = false;
            if warden.run_on(&tab).is_none()
                && tab.facts.borrow().used_ms == used_ms
                && tab.session.borrow().dialog.is_none()
            {
                wiring::detach(&warden, &tab);
            }
            warden.refresh();
        });
    }

    pub(super) fn lose_debugger(self: &Rc<Self>, tab: &Rc<Tab>, reason: &str) {
        wiring::forget(tab);
        if reason == "canceled_by_user" && !self.ownership.borrow().stops.all {
            self.stop_or_resume(Command::StopAll, true);
        }
        self.refresh();
    }
}
