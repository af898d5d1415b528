//! Runs a task's steps, counts them, and shows each as it ends. What a chain or a script does counts step by step.

use std::cell::{Cell, RefCell};
use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use base64::prelude::*;
use protocol::catalog::{self, Step, Verb};
use protocol::reply::Footprint;
use protocol::wire::{Caller, Recording};
use protocol::{Action, CALL_BUDGET_MS, Failure, Reply, shorten};
use serde_json::json;

use crate::batch::{self, Author, Plan};
use crate::call_options::CallOptions;
use crate::client::Client;
use crate::home::{open_private, write_private};
use crate::log::tell_user;
use crate::util::Outcome;

const TRACE_FILE: &str = "steps.jsonl";

pub struct Steps {
    client: Arc<Client>,
    caller: Caller,
    /// Those that the model may use.
    verbs: Vec<&'static Verb>,
    limit: u32,
    brief: bool,
    trace: Option<PathBuf>,
    pub taken: Cell<u32>,
    /// The tab and address of the last reply that had them.
    pub place: RefCell<(Option<String>, Option<String>)>,
    /// What the model said before its calls, until a step takes it into the trace.
    pub thought: Cell<Option<String>>,
}

impl Steps {
    pub fn new(
        client: Arc<Client>,
        caller: Caller,
        verbs: Vec<&'static Verb>,
        limit: u32,
        brief: bool,
        trace: Option<PathBuf>,
    ) -> Result<Self> {
        if let Some(dir) = &trace {
            write_private(&dir.join(TRACE_FILE), "").with_context(|| format!("{} can't be written", dir.display()))?;
        }
        Ok(Self {
            client,
            caller,
            verbs,
            limit,
            brief,
            trace,
            taken: Cell::new(0),
            place: RefCell::default(),
            thought: Cell::new(None),
        })
    }

    pub fn left(&self) -> u32 {
        self.limit.saturating_sub(self.taken.get())
    }

    pub async fn take(&self, step: Step) -> Reply {
        let taken = self.taken.get();
        let options = CallOptions::within(CALL_BUDGET_MS).with_brief(Some(self.brief));
        let reply = match self.plan_of(&step.action) {
            Ok(Some(plan)) => batch::run(|step, options| self.take_one(step, options), &step, &plan, options).await,
            Ok(None) => self.take_one(step, options).await,
            Err(failure) => failure.into(),
        };
        if self.taken.get() == taken { self.count_refusal(reply) } else { reply }
    }

    pub fn offered(&self, name: &str) -> Outcome<&'static Verb> {
        let verb = catalog::verb(name).ok().filter(|verb| self.verbs.iter().any(|it| it.name == verb.name));
        verb.ok_or_else(|| Failure::bad_request(format!("there is no tool {:?}.", shorten(name, 40))))
    }

    /// A withheld verb refuses the whole chain, before any of it has run.
    fn plan_of(&self, action: &Action) -> Outcome<Option<Plan>> {
        let plan = Plan::of(action, Author::Model)?;
        for planned in plan.iter().flat_map(Plan::steps) {
            self.offered(planned.step.action.verb())?;
        }
        Ok(plan)
    }

    /// A malformed call costs a step too, or a model could make them for ever.
    pub fn count_refusal(&self, refusal: Reply) -> Reply {
        self.count(&refusal.first_line());
        refusal
    }

    fn count(&self, line: &str) {
        self.taken.update(|taken| taken + 1);
        tell_user(format_args!("{}. {line}", self.taken.get()));
    }

    /// A call that is the task's own doing, and no step.
    pub async fn call(&self, step: Step, options: CallOptions) -> Reply {
        // The model can't speak under another agent's name.
        let reply = self.client.call(&self.caller, Step { agent: None, ..step }, options).await;
        if reply.tab.is_some() {
            self.place.replace((reply.tab.clone(), reply.url.clone()));
        }
        reply
    }

    async fn take_one(&self, step: Step, options: CallOptions) -> Reply {
        if matches!(step.action, Action::Changes {}) {
            return self.call(step, options).await;
        }
        if self.left() == 0 {
            return Failure::out_of_steps().into();
        }
        let action = step.action.clone();
        let recording = Recording { steps_left: self.left(), pictures: self.trace.is_some() };
        let mut reply = self.call(step, CallOptions { recording: Some(recording), ..options }).await;
        let mut footprints = std::mem::take(&mut reply.footprints);
        if footprints.is_empty() {
            // The call never reached a browser.
            let (line, url) = (reply.first_line(), reply.url.clone());
            footprints.push(Footprint { action, line, code: reply.code, url, locator: None, image: None });
        }
        for footprint in footprints {
            self.count(&footprint.line);
            if let Some(Err(error)) = self.trace.as_ref().map(|dir| self.write_trace(dir, footprint)) {
                return Failure::unavailable(format!("the trace can't be written: {error}. Check the disk.")).into();
            }
        }
        reply
    }

    fn write_trace(&self, dir: &Path, Footprint { action, line, code, url, locator, image }: Footprint) -> Result<()> {
        let mut screenshot = None;
        if let Some(jpeg) = image {
            let name = format!("{:04}.jpg", self.taken.get());
            write_private(&dir.join(&name), BASE64_STANDARD.decode(jpeg)?)?;
            screenshot = Some(name);
        }
        let entry = json!({
            "step": self.taken.get(), "action": action, "ok": code.is_none(), "text": line, "url": url,
            "locator": locator, "screenshot": screenshot, "thought": self.thought.take(),
        });
        Ok(writeln!(open_private(&dir.join(TRACE_FILE), OpenOptions::new().append(true))?, "{entry}")?)
    }
}
