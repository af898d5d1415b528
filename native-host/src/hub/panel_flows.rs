//! Runs a flow for the owner's panel, as the agent `panel`.

use std::rc::Rc;

use protocol::fleet::{FlowList, ListedFlow, PanelRun};
use protocol::flow_request::Values;
use protocol::wire::Caller;
use protocol::{Action, CALL_BUDGET_MS, Code};
use tokio::task::spawn_local;

use super::state::{ConnectedClient, Hub};
use crate::batch::Author;
use crate::call_options::CallOptions;
use crate::flow::{self, Ending, Flow, FlowFile, Job, Outputs, Pace, Runner};
use crate::framing::Outbox;
use crate::util::Outcome;

const AGENT: &str = "panel";
/// Each waits for the owner for about a minute.
const MOST_PAUSES: usize = 10;
const SHOWN_CHARS: usize = 20_000;

impl Hub {
    pub(super) async fn list_flows(&self) -> Outcome<FlowList> {
        let flows = self.on_thread(|home, ()| Ok(flow::list(home)), ()).await?;
        let mut runs = self.panel_runs.borrow_mut();
        runs.retain(|name, run| matches!(run, PanelRun::Running { .. }) || flows.iter().any(|flow| flow.name == *name));
        Ok(FlowList {
            flows: flows.into_iter().map(|flow| ListedFlow { run: runs.get(&flow.name).cloned(), flow }).collect(),
        })
    }

    /// It goes on after the reply.
    pub(super) async fn start_flow(self: &Rc<Self>, profile: &str, name: String, values: Values) -> Outcome<()> {
        let flow = self.on_thread(|home, name| FlowFile::in_home(home, name)?.load(), name).await?;
        let steps = flow.steps_with(&values).map_err(|why| flow::refusal(&flow.name, &why))?;
        steps.iter().try_for_each(|step| Author::Model.check_may_save(step))?;
        // They would share a tab.
        if let Some((other, _)) =
            self.panel_runs.borrow().iter().find(|(_, run)| matches!(run, PanelRun::Running { .. }))
        {
            return Err(Code::Busy.because(format!("{other} is still running.")));
        }
        self.note_run(&flow, PanelRun::Running { step: 1 });
        let (hub, profile) = (self.clone(), profile.to_owned());
        spawn_local(async move {
            let job = Job { flow: &flow, values: &values, steps, profile: Some(&profile) };
            hub.note_run(&flow, hub.run_for_panel(&job).await);
        });
        Ok(())
    }

    fn note_run(&self, flow: &Flow, run: PanelRun) {
        self.panel_runs.borrow_mut().insert(flow.name.clone(), run);
    }

    async fn run_for_panel(self: &Rc<Self>, job: &Job<'_>) -> PanelRun {
        let client = ConnectedClient {
            id: self.next_serial(),
            launch: self.last_launch.borrow().clone(),
            profile: job.profile.map(str::to_owned),
            process: None,
            outbox: Outbox::new(tokio::io::sink(), "the panel"),
        };
        let caller = Caller { agent: AGENT.into(), client: AGENT.into(), ..Caller::default() };
        let call = |step, options: CallOptions| self.serve_call(&client, options.into_call(&caller, step));
        let runner = Runner { call, options: CallOptions::within(CALL_BUDGET_MS), pace: Pace::Attended, tab: None };
        let (mut place, mut outputs, mut pauses) = (runner.start(1), Outputs::default(), 0);
        let why = loop {
            match runner
                .run(job, &mut place, &mut outputs, |step| self.note_run(job.flow, PanelRun::Running { step }))
                .await
            {
                Ending::Finished => break None,
                Ending::Paused(_) if pauses < MOST_PAUSES => pauses += 1,
                Ending::Paused(why) | Ending::Stopped(why, _) => {
                    break Some(format!("{} {}", why.headline, flow::effect_words(&place)));
                }
            }
        };
        call(Action::Release { to: None }.into(), CallOptions::within(CALL_BUDGET_MS)).await;
        match why {
            None => PanelRun::Finished { outputs: protocol::shorten(&outputs.lines.join("\n"), SHOWN_CHARS) },
            Some(why) => PanelRun::Stopped { step: place.next, why },
        }
    }
}
