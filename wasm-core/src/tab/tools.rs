//! The WebMCP tools that a tab's pages offer, and their answers.

use std::collections::VecDeque;

use crate::chrome::cdp::events::ToolResponded;
use crate::chrome::cdp::webmcp::{RemovedTool, Tool};

const MAX_TOOLS: usize = 100;
/// For a tool's name, description and schema.
const MAX_TOOL_BYTES: usize = 32 << 10;
const MAX_ANSWERS: usize = 8;

#[derive(Default)]
pub struct PageTools {
    tools: Vec<Tool>,
    /// An answer may come before the id of its call does. `None` unless a call is under way.
    answers: Option<VecDeque<ToolResponded>>,
}

impl PageTools {
    pub fn all(&self) -> &[Tool] {
        &self.tools
    }

    pub fn expect_answers(&mut self, expected: bool) {
        self.answers = expected.then(VecDeque::new);
    }

    pub fn has_answer(&self, id: &str) -> bool {
        self.answers.iter().flatten().any(|answer| answer.invocation_id == id)
    }

    pub fn take_answer(&mut self, id: &str) -> Option<ToolResponded> {
        self.answers.take()?.into_iter().find(|answer| answer.invocation_id == id)
    }

    pub(super) fn add(&mut self, tool: Tool) {
        self.tools.retain(|known| (&known.frame_id, &known.name) != (&tool.frame_id, &tool.name));
        let schema_bytes = tool.input_schema.as_ref().map_or(0, |schema| schema.to_string().len());
        if self.tools.len() < MAX_TOOLS
            && tool.name.real().len() + tool.description.real().len() + schema_bytes <= MAX_TOOL_BYTES
        {
            self.tools.push(tool);
        }
    }

    pub(super) fn remove(&mut self, tool: &RemovedTool) {
        self.tools.retain(|known| (&known.frame_id, &known.name) != (&tool.frame_id, &tool.name));
    }

    /// Chrome says nothing of the tools that go with a document.
    pub(super) fn remove_of_frame(&mut self, frame_id: &str) {
        self.tools.retain(|tool| tool.frame_id != frame_id);
    }

    pub(super) fn clear(&mut self) {
        self.tools.clear();
    }

    pub(super) fn add_answer(&mut self, answer: ToolResponded) {
        if let Some(answers) = &mut self.answers {
            answers.truncate(MAX_ANSWERS - 1);
            answers.push_front(answer);
        }
    }
}
