//! One call's work on one tab. A [`Page`] exists only once the call is admitted, and can look. An
//! [`input::Input`] exists only once it has a permit, and can also touch.

pub mod capture;
mod chooser;
pub mod cleanup;
mod clipboard;
mod confirm;
mod downloads;
pub mod element;
mod emulation;
mod expecting;
pub mod input;
mod keyboard;
mod labels;
mod locate;
mod look;
mod mouse;
mod navigate;
mod pdf;
pub mod read_error;
mod reading;
pub mod scripting;
mod secrets;
mod seen_effects;
mod settle;
mod show;
mod source_maps;
pub mod tools;
mod tracing;
mod wheel;

use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::rc::Rc;

use self::element::Located;
use crate::chrome::clock::{Clock, race};
use crate::chrome::method::{Cdp, Sendable};
use crate::rules::gates::{Admitted, Place};
use crate::rules::redaction::Unredacted;
use crate::rules::settling::NavigationPhase;
use crate::run::Run;
use crate::run::phase::Phase;
use crate::step::Outcome;
use crate::step::problem::Problem;
use crate::tab::{Tab, Turn};

pub struct Page {
    run: Rc<Run>,
    tab: Rc<Tab>,
    admitted: Admitted,
    _turn: Turn,
    /// The address of the frame that last answered.
    last_read: RefCell<Option<Unredacted>>,
    untraced: RefCell<Vec<Located>>,
    /// How long the reader may walk the page, where that is longer than usual.
    reading_ms: Cell<Option<u64>>,
}

impl Page {
    pub fn new(run: &Rc<Run>, turn: Turn, admitted: Admitted) -> Self {
        run.reach(Phase::HasTurn);
        let tab = turn.tab().clone();
        run.target_mut().began_at.get_or_insert_with(|| tab.facts().shown_url().to_owned());
        Self {
            run: run.clone(),
            tab,
            admitted,
            _turn: turn,
            last_read: RefCell::default(),
            untraced: RefCell::default(),
            reading_ms: Cell::default(),
        }
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn tab(&self) -> &Rc<Tab> {
        &self.tab
    }

    /// Whether the agent may know of a request or a message of the document at this address.
    pub fn may_know_of(&self, source: &Unredacted) -> bool {
        self.run.judge(source, Place::Frame).is_ok()
    }

    pub fn clock(&self) -> &Clock {
        self.run.chrome().clock()
    }

    pub fn now_ms(&self) -> u64 {
        self.run.now_ms()
    }

    /// Attaches again if Chrome has let go, and says how many times the debugger has attached.
    pub async fn stay_attached(&self) -> Outcome<u64> {
        self.run.check()?;
        if !self.tab.attachment().is_ready() {
            self.check_unobstructed()?;
            self.run.tabs().attach(&self.tab).await?;
        }
        Ok(self.tab.attachment().count())
    }

    /// Attaches if nothing stands in the way. Chrome then replays what the page has logged while the tab rested.
    pub async fn wake_if_possible(&self) {
        if !self.tab.attachment().is_discarded() {
            // What is known already can be shown either way.
            let _ = self.stay_attached().await;
        }
    }

    fn check_unobstructed(&self) -> Outcome<()> {
        self.tab.obstacle().map_or(Ok(()), Err)
    }

    /// Waits for something that needs the page's thread, and notes whether the page has hung.
    async fn await_page<T>(&self, work: impl Future<Output = T>) -> Outcome<T> {
        // Handing over what has been read takes time too.
        let patience_ms = self.tab.attachment().patience_ms() + self.reading_ms.get().map_or(0, |ms| ms * 3 / 2);
        let result = self.await_page_within(patience_ms, work).await;
        self.tab.attachment_mut().set_hung(matches!(result, Err(Problem::Unresponsive)));
        result
    }

    async fn await_page_within<T>(&self, patience_ms: u64, work: impl Future<Output = T>) -> Outcome<T> {
        let obstacle = async { Err(self.tab.changed().until(|| self.tab.obstacle()).await) };
        let mut work = pin!(race(async { Ok(work.await) }, obstacle));
        loop {
            match self.clock().within(patience_ms, work.as_mut()).await {
                Some(result) => return result,
                // A synchronous request keeps the page's thread for as long as it is held.
                None if self.tab.writes().is_holding() => Box::pin(self.run.await_writes(&self.tab)).await?,
                // Chrome holds commands back while a navigation is under way.
                None if self.tab.navigation().phase() == NavigationPhase::Started => {
                    return Err(Problem::AwaitingNextPage);
                }
                None => return Err(Problem::Unresponsive),
            }
        }
    }

    async fn command<M: Sendable<Receiver = Cdp>>(&self, command: M) -> Outcome<M::Output> {
        self.run.check()?;
        Ok(self.await_page(self.tab.send(command)).await??)
    }

    /// Waits until `holds` or `at_ms`, and says whether it held.
    pub async fn wait_until(&self, at_ms: u64, holds: impl Fn(&Tab) -> bool) -> bool {
        self.clock().before(at_ms, self.tab.changed().when(|| holds(&self.tab))).await.is_some()
    }
}
