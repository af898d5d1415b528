//! An action on a page, from its permit to its result.

use std::cell::Cell;

use futures::future::join3;
use protocol::Code;
use protocol::action::Effect;

use super::Page;
use super::element::{Element, Frame};
use crate::chrome::Sent;
use crate::chrome::clock::race;
use crate::chrome::error::ErrorKind;
use crate::chrome::method::{ElementReader, FrameReader, Method, Permitted, Unused};
use crate::chrome::reader::StartWatching;
use crate::rules::confirmation::Risk;
use crate::rules::gates::{GateError, Permit, Place};
use crate::rules::redaction::{Redact, Unredacted};
use crate::rules::settling::{Load, NavigationPhase};
use crate::rules::tab_ownership::TabEvent;
use crate::step::done::Done;
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::step::{Move, Outcome, StepResult};
use crate::view::address::{have_one_origin, without_credentials};
use crate::view::lines::View;

pub struct Input<'a> {
    pub(super) page: &'a Page,
    permit: Permit,
    /// Where the action's effects are watched for, besides the main frame.
    frame: Frame,
    /// That frame's address, once it has answered.
    pub(super) frame_url: Option<Unredacted>,
    /// Which document the tab had, and where it was, when the action began.
    commits: u64,
    url: Unredacted,
    /// The page just before the action, if it had changed since the agent's last look.
    before: Option<View>,
    /// A key or a button has been pressed, which the page should have heard.
    pub(super) has_pressed: Cell<bool>,
    /// The input goes into a frame that is not watched.
    is_unheard: bool,
}

impl Page {
    /// Passes the last gates for an action on `element`, and starts watching for its effects.
    pub async fn begin(&self, element: Option<&Element>, risk: Risk<'_>) -> Outcome<Input<'_>> {
        if let Some(element) = element {
            self.note_element(element);
            Box::pin(self.confirm(element, risk)).await?;
        }
        // The page starts watching while the hub stores the intent.
        let watching = self.read_main(StartWatching { clip: self.clip() });
        let (input, (), changed) = join3(self.begin_unwatched(), self.trace_targets(), watching).await;
        let mut input = input?;
        let mut changed = changed?;
        if let Some(element) = element
            && !element.frame.is_main()
        {
            input.frame = element.frame.clone();
            changed |= self.read_near(element, StartWatching { clip: self.clip() }).await?;
        }
        input.is_unheard = element.is_some_and(|element| element.control.holds_frame());
        input.frame_url = self.last_read.take();
        if changed && !self.run.call().quiet && self.last_view().is_some() {
            input.before = Some(self.peek(None).await?);
        }
        Ok(input)
    }

    /// As [`Self::begin`], for a page that may be unable to answer, and an action that needs no confirmation.
    pub(super) async fn begin_unwatched(&self) -> Outcome<Input<'_>> {
        let permit = self.run.commit(&self.admitted).await?;
        self.run.announce(&self.tab);
        self.run.tell(&self.tab, TabEvent::Drove(self.run.agent()));
        self.tab.requests_mut().set_acting(true);
        self.tab.caused_mut().begin_action();
        self.tab.writes_mut().set_refusing(false);
        for popup in self.tab.effects_mut().begin_action() {
            self.tab.add_notice(Notice::PopupOpened { popup });
        }
        let navigation = self.tab.navigation();
        let (commits, url) = (navigation.commits(), navigation.url().clone());
        Ok(Input {
            page: self,
            permit,
            frame: Frame::Main,
            frame_url: None,
            commits,
            url,
            before: None,
            has_pressed: Cell::new(false),
            is_unheard: false,
        })
    }
}

impl<'a> Input<'a> {
    pub fn page(&self) -> &'a Page {
        self.page
    }

    /// Has the reader change an element.
    pub async fn apply<M>(&self, element: &Element, method: M) -> Outcome<M::Output>
    where
        M: Method<Receiver = ElementReader, Output: Redact>,
    {
        self.act()?;
        self.page.read(element, self.permitted(method)).await
    }

    /// Has the reader change something in the element's frame.
    pub async fn apply_near<M>(&self, element: &Element, method: M) -> Outcome<M::Output>
    where
        M: Method<Receiver = FrameReader, Output: Redact>,
    {
        self.act()?;
        self.page.read_near(element, self.permitted(method)).await
    }

    /// Whether the page that the action began on is still there to take more input.
    pub fn page_remains(&self) -> bool {
        let activity = self.page.tab.activity();
        activity.commits == self.commits
            && activity.navigation == NavigationPhase::None
            && self.page.tab.obstacle().is_none()
    }

    /// Waits for the action's effects, and shows what changed.
    pub async fn finish(&self, done: Done) -> Outcome<StepResult> {
        self.show(self.settle(done).await?).await
    }

    /// Waits for the action's effects.
    pub async fn settle(&self, done: Done) -> Outcome<StepResult> {
        let tab = &self.page.tab;
        let clicked = if let Done::Clicked { element, .. } = &done { Some(element.number) } else { None };
        let seen = match Box::pin(self.page.settle(self.frame.clone(), self.commits, clicked)).await {
            Ok(seen) => seen,
            Err(problem) if problem.code() == Code::NoTab => {
                return Ok(StepResult { notices: tab.caused().notices(), ..done.into() });
            }
            Err(cause) if is_gates_doing(&cause) && !tab.navigation().is_by_agent() => {
                return Err(Problem::Blocked { done: Box::new(done), cause: Box::new(cause) });
            }
            Err(problem) => return Err(problem),
        };
        let has_effects = tab.caused().has_any() || self.has_moved() || tab.has_effect_notices();
        if self.has_pressed.get() && seen.has_heard_nothing() && !self.is_unheard && !has_effects {
            tab.withdraw_notice(&Notice::ClickNotReported);
            tab.effects_mut().set_has_prompt(true);
            return Err(Problem::InputLost);
        }
        if self.has_pressed.get() && !tab.has_effect_notices() {
            // The owner has answered it, if there was one.
            tab.effects_mut().set_has_prompt(false);
        }
        let reacted = seen.has_reacted() || tab.caused().has_any();
        let mut step = StepResult { reacted, end_state: seen.end_state(), ..done.into() };
        (step.messages, step.new_text) = seen.texts();
        step.notices.extend(self.check_load()?);
        step.notices.extend(seen.notices(!self.page.run.call().quiet));
        step.notices.extend(tab.caused().notices());
        if tab.effects().dialog().is_none() {
            step.notices.extend(self.page.pending());
        }
        if tab.effects().has_chooser() {
            step.notices.push(Notice::FileChooserOpened);
        }
        step.notices.extend(tab.effects().dialog().cloned().map(Notice::DialogOpened));
        if self.has_moved() && !tab.navigation().is_by_agent() {
            let url = tab.navigation().url().clone();
            let path_will_do = self.page.is_brief() && have_one_origin(self.url.real(), url.real());
            let [from, to] = [&self.url, &url].map(|url| without_credentials(&tab.redact(url)));
            let is_news = !path_will_do || from != to || tab.navigation().commits() != self.commits;
            step.moved_to = if is_news { Some(Move { url: tab.redact(&url), path_will_do }) } else { None };
        }
        Ok(step)
    }

    /// Adds the page, or its changes, to the step.
    pub async fn show(&self, mut step: StepResult) -> Outcome<StepResult> {
        if self.page.run.call().quiet || self.page.tab.obstacle().is_some() {
            return Ok(step);
        }
        match self.page.view().await {
            Ok(view) => self.page.show_changes(&mut step, self.before.as_ref(), view)?,
            Err(problem) if matches!(problem.code(), Code::DialogOpen | Code::NoTab) => {
                step.notices.push(Notice::PageObstructed(problem));
            }
            Err(problem) => return Err(problem),
        }
        Ok(step)
    }

    /// Checks once more that the call may go on. From here on, the action may have had its effect.
    pub(super) fn act(&self) -> Outcome<()> {
        let run = &self.page.run;
        // The agent may have got a pass since the step began, which lets it only read this site.
        if run.call().action.effect() == Effect::Changes
            && let Err(problem) = run.check_may_act(self.frame_url.as_ref().unwrap_or(&self.url))
        {
            run.cut_off(problem);
        }
        run.act(&self.permit)
    }

    pub(super) fn permit(&self) -> &Permit {
        &self.permit
    }

    pub(super) fn permitted<M: Method>(&self, method: M) -> Permitted<M> {
        Permitted::new(&self.permit, method)
    }

    pub(super) fn has_moved(&self) -> bool {
        let navigation = self.page.tab.navigation();
        navigation.commits() != self.commits || *navigation.url() != self.url
    }

    /// Waits for the page to take input. One that answers with a dialog, a navigation or by closing has taken it.
    pub(super) async fn delivered(&self, sent: Sent<Unused>) -> Outcome<()> {
        let tab = &self.page.tab;
        let moved_on = async {
            tab.changed().when(|| tab.activity().is_moving_on(self.commits)).await;
            Ok(())
        };
        match self.page.await_page(race(moved_on, async { sent.await.map(drop) })).await {
            Ok(Ok(())) | Err(Problem::DialogOpen(_) | Problem::TabClosed { .. }) => Ok(()),
            Ok(Err(error)) if error.is_detachment() || error.kind == ErrorKind::TargetClosed => {
                tab.add_notice(Notice::InputMayBeLost);
                Ok(())
            }
            Ok(Err(error)) => Err(error.into()),
            Err(problem) => Err(problem),
        }
    }

    /// Fails if the action led to a page that could not be loaded.
    fn check_load(&self) -> Outcome<Option<Notice>> {
        let (tab, navigation) = (&self.page.tab, self.page.tab.navigation());
        if navigation.commits() == self.commits {
            return Ok(None);
        }
        match navigation.load() {
            Load::Fine => Ok(None),
            Load::HttpError(401) if navigation.wants_login() => Ok(Some(Notice::LoginWanted)),
            Load::HttpError(status) => Ok(Some(Notice::HttpStatus(status))),
            Load::Failed { error } => match self.page.run.judge(navigation.url(), Place::Frame) {
                // The deny list's own network rule has stopped it.
                Err(GateError::Refused(denial)) => Err(denial),
                _ => Err(Problem::LoadFailed {
                    url: tab.redact(navigation.url()),
                    error,
                    posted: navigation.was_posted(),
                }),
            },
        }
    }
}

fn is_gates_doing(problem: &Problem) -> bool {
    matches!(problem.code(), Code::Denied | Code::Full) || matches!(problem, Problem::Write(_))
}
