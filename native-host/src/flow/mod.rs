//! `flow`: a job as a text file of steps, which runs again with no model.

mod composing;
mod each;
mod expecting;
mod items;
mod journal;
mod ledger;
mod library;
mod marking;
mod once;
mod placeholders;
mod repairing;
mod rows;
mod running;
mod text;

use std::path::Path;
use std::sync::Arc;

use protocol::admin::{CheckReadable, GetJournal, Journal};
use protocol::catalog::Step;
use protocol::flow::FlowSummary;
use protocol::flow_request::{FlowCommand, FlowRequest};
use protocol::{Failure, Reply, counted};
use serde_json::json;

pub use self::composing::compose;
pub use self::each::RowListener;
pub use self::library::{FlowFile, list, refusal};
pub use self::once::effect_words;
pub use self::running::{Ending, Job, Outputs, Pace, Runner};
pub use self::text::{Flow, SAMPLE_VALUE};
use crate::batch::Author;
use crate::call_options::CallOptions;
use crate::client::Client;
use crate::home::absolute;
use crate::util::Outcome;

/// Who has called `flow`.
pub struct Asker<'a> {
    pub client: &'a Arc<Client>,
    pub agent: &'a str,
    pub author: Author,
}

pub async fn perform<Replying: Future<Output = Reply>>(
    asker: &Asker<'_>,
    runner: &Runner<impl Fn(Step, CallOptions) -> Replying>,
    request: &FlowRequest,
    listener: &impl RowListener,
) -> Outcome<Reply> {
    let (home, name) = (&asker.client.home, request.name.as_deref().unwrap_or_default());
    match request.command {
        FlowCommand::Ls => Ok(listing(list(home))),
        FlowCommand::Save => save(asker, FlowFile::in_home(home, name)?, runner.tab.as_deref(), request).await,
        FlowCommand::Show => {
            let file = asker.find(name).await?;
            Ok(with_file(&file, file.path.display().to_string(), Vec::new(), file.text()?))
        }
        FlowCommand::Rm => {
            let file = FlowFile::in_home(home, name)?;
            Ok(Reply::saying(format!("removed {}. Its text is kept in {}", file.name, file.remove()?.display())))
        }
        FlowCommand::Repair => {
            let file =
                if asker.author == Author::Shell { asker.find(name).await? } else { FlowFile::in_home(home, name)? };
            let (repaired, difference) = repairing::repair(&file.load()?, &asker.journal().await?)?;
            file.store(&repaired.text)?;
            Ok(with_file(&file, format!("repaired {}", file.name), difference, String::new()))
        }
        FlowCommand::Run => {
            let flow = asker.find(name).await?.load()?;
            for template in &flow.steps {
                let refuse = |why: Failure| refusal(&flow.name, &format!("line {}: {}", template.line, why.message));
                asker.author.check_may_save(&template.sample).map_err(refuse)?;
            }
            if let Some(rows) = &request.each {
                let path = absolute(Path::new(rows));
                asker.check_may_read(&path).await?;
                return each::run(home, runner, (&flow, &path), request, listener).await;
            }
            let values = request.values().map_err(Failure::bad_request)?;
            let steps = flow.steps_with(&values).map_err(|why| refusal(&flow.name, &why))?;
            let job = Job { flow: &flow, values: &values, steps, profile: request.profile.as_deref() };
            once::run((home, asker.agent), runner, &job, request).await
        }
    }
}

impl Asker<'_> {
    async fn find(&self, name: &str) -> Outcome<FlowFile> {
        // For a model, whether a file exists must not decide what a name means.
        if self.author == Author::Model && !name.contains(['/', '\\']) {
            return FlowFile::in_home(&self.client.home, name);
        }
        let file = FlowFile::find(&self.client.home, name)?;
        if !file.is_in_home {
            self.check_may_read(&file.path).await?;
        }
        Ok(file)
    }

    /// A shell can read any file by itself.
    async fn check_may_read(&self, path: &Path) -> Outcome<()> {
        if self.author == Author::Shell {
            return Ok(());
        }
        self.client.admin_as(Some(self.agent.to_owned()), CheckReadable { path: path.display().to_string() }).await
    }

    async fn journal(&self) -> Outcome<Journal> {
        self.client.admin_as(Some(self.agent.to_owned()), GetJournal).await
    }
}

async fn save(asker: &Asker<'_>, file: FlowFile, tab: Option<&str>, request: &FlowRequest) -> Outcome<Reply> {
    let Journal { entries, secrets } = asker.journal().await?;
    let (traces, earlier) = journal::steps_to_save(&entries, tab, request.last)?;
    let values = request.values().map_err(Failure::bad_request)?;
    let flow = compose(&file.name, &traces, &values, &secrets)?;
    let mut notices = composing::warnings(&flow, &values);
    if earlier > 0 && request.last.is_none() {
        notices.push(format!(
            "It begins at your last `open`. For a job that began before, give `--last N`, with up to {}.",
            earlier + traces.len()
        ));
    }
    notices.extend(
        file.store(&flow.text)?.map(|kept| format!("The flow that had this name is kept in {}.", kept.display())),
    );
    let headline = format!(
        "saved {} in {}. Run it with `flow run {}`",
        counted(flow.steps.len(), "step"),
        file.path.display(),
        flow.summary().usage()
    );
    Ok(with_file(&file, headline, notices, flow.text))
}

fn with_file(file: &FlowFile, headline: String, notices: Vec<String>, text: String) -> Reply {
    let view = Some(text.trim_end().to_owned()).filter(|text| !text.is_empty());
    let more = [("path".to_owned(), json!(file.path.to_string_lossy()))].into_iter().collect();
    Reply { notices, view, more, ..Reply::saying(headline) }
}

fn listing(flows: Vec<FlowSummary>) -> Reply {
    let line = |flow: &FlowSummary| match &flow.problem {
        Some(why) => format!("{} is broken: {why}", flow.name),
        None => {
            let sites: String = flow.sites.iter().map(|site| format!(", {site}")).collect();
            let about = flow.about.as_ref().map_or(String::new(), |about| format!(": {about}"));
            format!("{} ({}{sites}){about}", flow.usage(), counted(flow.steps, "step"))
        }
    };
    let headline = match flows.len() {
        0 => "there are no flows. After a job, `flow save NAME` makes one".into(),
        count => counted(count, "flow"),
    };
    let more = [("flows".to_owned(), json!(flows))].into_iter().collect();
    Reply { notices: flows.iter().map(line).collect(), more, ..Reply::saying(headline) }
}
