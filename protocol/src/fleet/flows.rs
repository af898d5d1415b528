//! Flows as the panel shows them: the list, and a job that the owner is teaching.

use serde::{Deserialize, Serialize};

use crate::flow::FlowSummary;
use crate::step_view::StepView;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FlowList {
    pub flows: Vec<ListedFlow>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ListedFlow {
    pub flow: FlowSummary,
    /// The last that a panel started.
    pub run: Option<PanelRun>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum PanelRun {
    Running { step: usize },
    Finished { outputs: String },
    Stopped { step: usize, why: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LessonView {
    /// When it began, which tells it from another.
    pub began_ms: u64,
    pub is_recording: bool,
    pub steps: Vec<StepView>,
}
