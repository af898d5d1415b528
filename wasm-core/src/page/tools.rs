//! Lists and calls a page's WebMCP tools. What a page hints about one is never believed.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Map, Value};

use super::Page;
use super::input::Input;
use crate::chrome::cdp::events::ToolResponded;
use crate::chrome::cdp::webmcp::{CallTool, CancelTool, Tool, ToolStatus};
use crate::rules::gates::Place;
use crate::rules::redaction::Unredacted;
use crate::rules::{confirmation, tool_input};
use crate::run::Run;
use crate::step::Outcome;
use crate::step::problem::Problem;
use crate::step::tools::{ToolNotice, ToolProblem};
use crate::tab::Tab;
use crate::view::tools::{describe, result_text};

const ANSWER_MS: u64 = 30_000;

/// A tool of a frame that the agent may use.
pub struct OfferedTool {
    pub name: String,
    /// With its name and its schema.
    pub description: String,
    tool: Tool,
    address: Unredacted,
}

impl OfferedTool {
    pub fn check_input(&self, input: &Map<String, Value>) -> Outcome<()> {
        let checked = self.tool.input_schema.as_ref().map_or(Ok(()), |schema| tool_input::check(schema, input));
        checked.map_err(|fault| Problem::Tool(ToolProblem::BadInput(fault)))
    }
}

pub enum ToolAnswer {
    Result(String),
    Error(String),
    Filled,
    Interrupted,
}

pub fn offered_tools(run: &Run, tab: &Tab) -> Vec<OfferedTool> {
    let offered = |tool: &Tool| {
        let address =
            tab.address_of_frame(&tool.frame_id).filter(|address| run.judge(address, Place::Frame).is_ok())?;
        let description = describe(tool.name.real(), tool.description.real(), tool.input_schema.as_ref());
        let description = tab.redact(&Unredacted::new(description));
        Some(OfferedTool { name: tab.redact(&tool.name), description, tool: tool.clone(), address })
    };
    tab.tools().all().iter().filter_map(offered).collect()
}

/// The page's tools, if they are not what the agent was last told.
pub fn news_of_tools(run: &Run, tab: &Tab) -> Option<ToolNotice> {
    if !tab.attachment().is_ready() {
        return None;
    }
    let tools = offered_tools(run, tab);
    let mut descriptions: Vec<_> = tools.iter().map(|tool| &tool.description).collect();
    descriptions.sort();
    let mut hasher = DefaultHasher::new();
    descriptions.hash(&mut hasher);
    let digest = if tools.is_empty() { None } else { Some(hasher.finish()) };
    let known = std::mem::replace(&mut tab.seen_by(run.agent()).tools, digest);
    if known == digest {
        return None;
    }
    Some(ToolNotice::Offered(tools.into_iter().map(|tool| tool.name).collect()))
}

impl Page {
    /// Under `confirm`, waits for the owner's yes to this call in this document.
    pub async fn confirm_tool(&self, offered: &OfferedTool, input: &Map<String, Value>) -> Outcome<()> {
        if !self.run.settings().confirm {
            return Ok(());
        }
        let commits = self.tab.navigation().commits();
        let input = self.tab.redact(&Unredacted::new(Value::from(input.clone()).to_string()));
        let asked = confirmation::of_tool(self.tab.name(), commits, &offered.name, &input);
        self.run.ask_to_confirm(&confirmation::site_of(offered.address.real()), &asked).await?;
        let is_it = |now: &OfferedTool| now.description == offered.description && now.address == offered.address;
        if self.tab.navigation().commits() != commits || !offered_tools(&self.run, &self.tab).iter().any(is_it) {
            return Err(Problem::Tool(ToolProblem::Replaced { name: offered.name.clone() }));
        }
        self.run.mark_confirmed();
        Ok(())
    }
}

impl Input<'_> {
    pub async fn call_tool(&self, offered: &OfferedTool, input: Map<String, Value>) -> Outcome<ToolAnswer> {
        let (page, tab) = (self.page, &self.page.tab);
        let (session, commits) = (tab.frames().session_of(&offered.tool.frame_id), tab.navigation().commits());
        self.act()?;
        tab.tools_mut().expect_answers(true);
        let sent = tab.send_to(session.as_deref(), self.permitted(CallTool::new(&offered.tool, input)));
        let invocation_id = match page.await_page(sent).await {
            Err(Problem::DialogOpen(_)) => return Ok(ToolAnswer::Interrupted),
            invoked => invoked??.invocation_id,
        };
        if offered.tool.only_fills() {
            tab.tools_mut().expect_answers(false);
            return Ok(ToolAnswer::Filled);
        }
        let has_ended = |tab: &Tab| tab.tools().has_answer(&invocation_id) || tab.activity().is_moving_on(commits);
        let is_in_time = page.wait_until(page.run.time_limit(ANSWER_MS), has_ended).await;
        let answer = tab.tools_mut().take_answer(&invocation_id);
        if !is_in_time {
            tab.fire_to(session.as_deref(), CancelTool { invocation_id });
            return Err(Problem::Tool(ToolProblem::NoAnswer { name: offered.name.clone() }));
        }
        Ok(answer.map_or(ToolAnswer::Interrupted, |answer| read_answer(tab, answer)))
    }
}

fn read_answer(tab: &Tab, ToolResponded { status, output, error_text, exception, .. }: ToolResponded) -> ToolAnswer {
    if status != ToolStatus::Completed {
        let thrown = exception.map(|exception| exception.describe()).or(error_text).unwrap_or_default();
        let thrown = tab.redact(&thrown);
        let message: Vec<_> = thrown.lines().take_while(|line| !line.starts_with("    at ")).collect();
        return ToolAnswer::Error(message.join("\n"));
    }
    let output = output.unwrap_or_default();
    let text = tab.redact(&Unredacted::new(result_text(&output)));
    if output["isError"] == true { ToolAnswer::Error(text) } else { ToolAnswer::Result(text) }
}
