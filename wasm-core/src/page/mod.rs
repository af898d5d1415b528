//! One call's view of one tab. A [`Page`] can look; [`hands::Hands`] can also touch.

pub mod events;
pub mod hands;
pub mod interception;
pub mod locate;
pub mod look;
pub mod reader;
pub mod session;
pub mod settle;
pub mod traffic;
pub mod wiring;

use std::rc::Rc;

use protocol::{Code, Failure};
use serde_json::Value;

use self::session::{Dialog, Navigation};
use crate::clock::race;
use crate::rules::gates::Admitted;
use crate::run::Run;
use crate::tab::Tab;
use crate::view::text::quoted;
use crate::{Outcome, Warden};

pub struct Page {
    pub run: Rc<Run>,
    pub warden: Rc<Warden>,
    pub tab: Rc<Tab>,
    pub admitted: Admitted,
}

impl Dialog {
    pub fn describe(&self) -> String {
        let what = match self.kind.as_str() {
            "beforeunload" => "the page asks whether to leave it".to_owned(),
            kind => format!("a {kind} dialog is open: {}", quoted(&self.message)),
        };
        format!("{what}. Answer with `dialog` accept or dismiss.")
    }
}

impl Page {
    pub fn new(run: &Rc<Run>, tab: &Rc<Tab>, admitted: Admitted) -> Self {
        run.had_turn.set(true);
        Self { run: run.clone(), warden: run.warden.clone(), tab: tab.clone(), admitted }
    }

    pub fn now_ms(&self) -> u64 {
        self.warden.now_ms()
    }

    /// What keeps the page from answering, if anything does.
    pub fn obstacle(&self) -> Option<Failure> {
        let session = self.tab.session.borrow();
        if session.closed || self.tab.id().is_none() {
            return Some(Code::NoTab.because(format!("{} has closed. `tabs` lists the others.", self.tab.name)));
        }
        if self.tab.facts.borrow().crashed {
            return Some(wiring::crashed());
        }
        session.dialog.as_ref().map(|dialog| Code::DialogOpen.because(dialog.describe()))
    }

    /// Waits for something that needs the page's thread. The inner error is Chrome's.
    pub async fn answer_within<T>(&self, patience_ms: u64, work: impl Future<Output = T>) -> Outcome<T> {
        let obstacle = async { Err(self.tab.changed.until(|| self.obstacle()).await) };
        self.warden.clock.within(patience_ms, race(async { Ok(work.await) }, obstacle)).await.unwrap_or_else(|| {
            // Chrome holds commands back while a navigation is under way.
            if self.tab.session.borrow().navigation == Navigation::Started {
                return Err(
                    Code::Timeout.because("the tab is still waiting for its next page. Try again, or `open` another.")
                );
            }
            Err(wiring::unresponsive())
        })
    }

    pub async fn answer<T>(&self, work: impl Future<Output = T>) -> Outcome<T> {
        let hung = self.tab.session.borrow().hung;
        let result = self.answer_within(if hung { wiring::RESPONSE_MS / 4 } else { wiring::RESPONSE_MS }, work).await;
        self.tab.session.borrow_mut().hung = result.as_ref().is_err_and(|failure| failure.code == Code::Unresponsive);
        result
    }

    pub fn send(&self, session: Option<&str>, method: &str, params: Value) -> wiring::Sent {
        wiring::send(&self.warden, &self.tab, session, method, params)
    }

    /// Attaches again if Chrome has let go, and says how many times it has attached.
    pub async fn stay_attached(&self) -> Outcome<u64> {
        self.run.check()?;
        if !self.tab.session.borrow().ready {
            self.obstacle().map_or(Ok(()), Err)?;
            wiring::wake(&self.warden, &self.tab).await?;
        }
        Ok(self.tab.session.borrow().attachments)
    }

    pub async fn cdp(&self, method: &str, params: Value) -> Outcome<Value> {
        self.run.check()?;
        self.answer(self.send(None, method, params)).await?.map_err(chrome_refused)
    }

    /// Waits until `holds` or `at_ms`, and says whether it held.
    pub async fn wait_until(&self, at_ms: u64, holds: impl Fn(&session::Session) -> bool) -> bool {
        let held = self.tab.changed.when(|| holds(&self.tab.session.borrow()));
        self.warden.clock.before(at_ms, held).await.is_some()
    }
}

pub fn chrome_refused(why: String) -> Failure {
    Code::NotActionable
        .because(format!("Chrome could not do it ({}). Take a snapshot and try again.", protocol::shorten(&why, 200)))
}
