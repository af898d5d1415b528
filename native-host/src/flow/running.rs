//! Takes a flow's steps in order. Each is an ordinary call, so it meets every gate and is recorded on its own.

use std::collections::BTreeMap;

use protocol::action::Effect;
use protocol::catalog::Step;
use protocol::flow::{FlowStep, Progress};
use protocol::flow_request::Values;
use protocol::wire::Detail;
use protocol::{Action, Code, Reply};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::text::{Flow, MAIN_TAB};
use crate::call_options::{CallOptions, budget_for};

/// A step may wait 10 seconds for its target and 15 for what should follow it.
const STEP_MS: u64 = 27_000;
const OWNER_SECONDS: f64 = 1800.0;
const CLOSING_MS: u64 = 2000;
/// With what a stop adds, a reply stays under 60,000 characters.
const OUTPUT_BYTES: usize = 30_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// The call must end by then. The run pauses before, and goes on with the next.
    Until(Instant),
    Unlimited,
    /// A person has started it, so it waits for them at a handoff.
    Attended,
}

pub struct Runner<Call> {
    /// Runs one step.
    pub call: Call,
    pub options: CallOptions,
    pub pace: Pace,
    /// The one that the call named.
    pub tab: Option<String>,
}

/// A flow with its values.
pub struct Job<'a> {
    pub flow: &'a Flow,
    pub values: &'a Values,
    pub steps: Vec<Step>,
    pub profile: Option<&'a str>,
}

/// How far a run has got.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Place {
    /// The number of the step to take.
    pub next: usize,
    tab: Option<String>,
    main: Option<String>,
    popup: Option<String>,
    pages: BTreeMap<String, i32>,
    /// How many actions each tab had had after the run's last step in it.
    actions: BTreeMap<String, u64>,
    awaits_owner: bool,
    pub is_sealed: bool,
    /// A step has given the page input.
    pub has_acted: bool,
    /// A step may have changed something on its site.
    pub has_written: bool,
}

pub enum Ending {
    Finished,
    /// It can go on from its place, once the reply's reason has passed.
    Paused(Reply),
    /// The step at its place has failed.
    Stopped(Reply, Progress),
}

/// What the steps of one call have given.
#[derive(Default)]
pub struct Outputs {
    pub lines: Vec<String>,
    /// With the last table, file, picture, tab and address.
    pub last: Reply,
}

impl Outputs {
    fn add(&mut self, number: usize, step: &Step, reply: &Reply) {
        if step.action.has_result() && reply.code.is_none() {
            self.lines.push(format!("{number}. {}", Reply { tab: None, ..reply.clone() }.text()));
        } else if reply.code.is_none() {
            let highlights = reply.flow.iter().flat_map(|end| &end.highlights);
            self.lines.extend(highlights.map(|highlight| format!("{number}. {highlight}")));
        }
        let last = std::mem::take(&mut self.last);
        self.last = Reply {
            tab: reply.tab.clone().or(last.tab),
            url: reply.url.clone().or(last.url),
            table: reply.table.clone().or(last.table),
            path: reply.path.clone().or(last.path),
            image: reply.image.clone().or(last.image),
            ..Reply::default()
        };
    }

    pub fn bytes(&self) -> usize {
        self.lines.iter().map(String::len).sum()
    }
}

impl<Call: Fn(Step, CallOptions) -> Replying, Replying: Future<Output = Reply>> Runner<Call> {
    pub fn start(&self, number: usize) -> Place {
        Place { next: number, tab: self.tab.clone(), main: self.tab.clone(), ..Place::default() }
    }

    /// Whether the call can't take another step, having `output_bytes` to give already.
    pub fn must_pause(&self, output_bytes: usize) -> bool {
        matches!(self.pace, Pace::Until(_)) && (self.left_ms() < STEP_MS || output_bytes > OUTPUT_BYTES)
    }

    fn left_ms(&self) -> u64 {
        match self.pace {
            Pace::Until(end) => end.saturating_duration_since(Instant::now()).as_millis() as u64,
            Pace::Unlimited | Pace::Attended => u64::MAX,
        }
    }

    /// `on_step` hears the number of each step before it is taken.
    pub async fn run(
        &self,
        job: &Job<'_>,
        place: &mut Place,
        outputs: &mut Outputs,
        mut on_step: impl FnMut(usize),
    ) -> Ending {
        while let Some(step) = job.steps.get(place.next - 1) {
            if place.awaits_owner {
                match self.await_owner(place).await {
                    reply if reply.code == Some(Code::Pending) => return Ending::Paused(reply),
                    reply if reply.code.is_some() => return Ending::Stopped(reply, Progress::NotDone),
                    _ => (place.awaits_owner, place.actions) = (false, BTreeMap::new()),
                }
            }
            if self.must_pause(outputs.bytes()) {
                return Ending::Paused(Code::Pending.because("one call can take no more.").into());
            }
            on_step(place.next);
            let reply = self.take_step(job, step, place).await;
            let progress = match &reply.flow {
                Some(end) => end.progress,
                // The browser's own word is missing.
                None if matches!(reply.code, Some(Code::OutcomeUnknown | Code::Timeout | Code::Crashed)) => {
                    Progress::Unknown
                }
                None => Progress::NotDone,
            };
            place.follow(step, &reply, progress);
            outputs.add(place.next, step, &reply);
            let has_handed_off = matches!(step.action, Action::Handoff { .. }) && progress == Progress::Done;
            match reply.code {
                _ if has_handed_off => {
                    (place.next, place.awaits_owner) = (place.next + 1, true);
                    if place.next > job.steps.len() {
                        outputs.lines.push("The owner has the tab now.".into());
                    } else if self.pace != Pace::Attended {
                        let asked = "the owner has been asked to do their part in the tab. Tell the user.";
                        return Ending::Paused(Code::HumanControl.because(asked).into());
                    }
                }
                None => place.next += 1,
                Some(Code::Pending) if progress == Progress::NotDone => return Ending::Paused(reply),
                Some(_) => return Ending::Stopped(reply, progress),
            }
        }
        Ending::Finished
    }

    async fn take_step(&self, job: &Job<'_>, step: &Step, place: &mut Place) -> Reply {
        if let Some(named) = &step.tab {
            place.tab = if named == MAIN_TAB { place.main.clone() } else { place.popup.clone() }.or(place.tab.take());
        }
        let has_missed = |reply: &Reply, code| {
            reply.code == Some(code) && reply.flow.as_ref().is_none_or(|end| end.progress == Progress::NotDone)
        };
        let mut reply = self.call_step(job, step, place).await;
        // A popup has closed by itself.
        if has_missed(&reply, Code::NoTab) && step.tab.is_none() && place.tab != place.main {
            place.tab = place.main.clone();
            reply = self.call_step(job, step, place).await;
        }
        // That refusal has shown it the page. In mid-run it means that someone else has used the tab, and stands.
        let is_new_here = place.tab.as_ref().is_none_or(|tab| !place.actions.contains_key(tab));
        let is_open = matches!(step.action, Action::Open { .. });
        if has_missed(&reply, Code::ReadFirst) && (is_new_here || is_open) {
            reply = self.call_step(job, step, place).await;
        }
        reply
    }

    async fn call_step(&self, job: &Job<'_>, step: &Step, place: &Place) -> Reply {
        let mut step = Step { tab: place.tab.clone(), ..step.clone() };
        if let Action::Open { profile, .. } = &mut step.action {
            *profile = job.profile.map(str::to_owned).or(profile.take()).filter(|_| place.tab.is_none());
        }
        let (name, digest) = (job.flow.name.clone(), job.flow.digest.clone());
        let after = place.tab.as_ref().and_then(|tab| place.actions.get(tab)).copied();
        let options = CallOptions {
            quiet: !step.action.has_result(),
            detail: Detail::Whole,
            in_chain: true,
            careful: true,
            earlier_pages: place.pages.clone(),
            budget_ms: budget_for(&step.action).min(self.left_ms()),
            flow: Some(Box::new(FlowStep { name, digest, number: place.next, values: job.values.clone(), after })),
            ..self.options.clone()
        };
        (self.call)(step, options).await
    }

    async fn await_owner(&self, place: &Place) -> Reply {
        let timeout = if self.pace == Pace::Attended { Some(OWNER_SECONDS) } else { None };
        let acquire = Action::Acquire { wait: true, timeout, reclaim: false };
        let budget_ms = budget_for(&acquire).min(self.left_ms());
        self.call_in(place.tab.clone(), acquire, CallOptions { quiet: true, budget_ms, ..self.options.clone() }).await
    }

    /// The page as it is where a run has stopped, for the agent that will do that step by hand.
    pub async fn look(&self, place: &Place) -> Option<String> {
        let options = CallOptions { detail: Detail::Brief, budget_ms: 2 * CLOSING_MS, ..self.options.clone() };
        self.call_in(place.tab.clone(), Action::Changes {}, options).await.view
    }

    /// A run under a pass has tabs of its own, which nobody could use afterwards.
    pub async fn close_if_sealed(&self, place: &Place) {
        if !place.is_sealed {
            return;
        }
        for tab in [&place.popup, &place.main].into_iter().flatten() {
            self.call_in(Some(tab.clone()), Action::Close {}, CallOptions::within(CLOSING_MS)).await;
        }
    }

    async fn call_in(&self, tab: Option<String>, action: Action, options: CallOptions) -> Reply {
        (self.call)(Step { tab, ..action.into() }, options).await
    }
}

impl Place {
    /// The run follows its agent into a popup, and back.
    fn follow(&mut self, step: &Step, reply: &Reply, progress: Progress) {
        self.is_sealed |= reply.flow.as_ref().is_some_and(|end| end.is_sealed);
        let has_acted = step.action.effect() == Effect::Changes && progress != Progress::NotDone;
        self.has_acted |= has_acted;
        self.has_written |=
            (has_acted && reply.code.is_some()) || reply.flow.as_ref().is_some_and(|end| end.has_written);
        let Some(tab) = reply.tab.clone() else { return };
        self.pages.extend(reply.page.map(|page| (tab.clone(), page)));
        // Until it has taken a step in a tab, the run has nothing there that others could spoil.
        let has_begun = progress != Progress::NotDone || self.actions.contains_key(&tab);
        if has_begun && let Some(end) = &reply.flow {
            self.actions.insert(tab.clone(), end.actions);
        }
        let opens_main = self.next == 1 && matches!(step.action, Action::Open { .. });
        if self.main.is_none() || opens_main {
            self.main = Some(tab.clone());
        } else if self.main.as_ref() != Some(&tab) {
            self.popup = Some(tab.clone());
            // Its opener will have to be seen again.
            self.actions.retain(|other, _| *other == tab);
        }
        self.tab = if step.action == (Action::Close {}) { self.main.clone() } else { Some(tab) };
    }
}
