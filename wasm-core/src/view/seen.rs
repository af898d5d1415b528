//! What each agent was last shown of one tab.

use std::collections::VecDeque;
use std::rc::Rc;

use protocol::request_number::RequestNumber;
use protocol::target::Target;

use super::lines::View;
use super::parts::Parts;
use super::shown::Shown;

const MAX_AGENTS: usize = 4;

/// What a set of parts was cut from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Snapshot { find: Option<String>, within: Option<Target> },
    Modal,
    Markdown,
    Request { number: RequestNumber, find: Option<String> },
    Table,
    Tools,
}

impl Source {
    pub const WHOLE_PAGE: Self = Self::Snapshot { find: None, within: None };

    /// The verb that gives the parts.
    pub fn verb(&self) -> &'static str {
        match self {
            Self::Snapshot { .. } | Self::Modal => "snapshot",
            Self::Markdown => "read",
            Self::Request { .. } => "network",
            Self::Table => "table",
            Self::Tools => "tool",
        }
    }
}

/// What the calls that have collected one table so far know together.
#[derive(Clone, Default)]
pub struct TableTally {
    pub rows: usize,
    /// A digest of the page that they began on.
    pub first_page: String,
    /// That page was not the table's first.
    pub began_late: bool,
}

#[derive(Default)]
pub struct Seen {
    pub view: Option<Rc<View>>,
    /// The last view from before the modal dialog that `view` has.
    pub before_modal: Option<Rc<View>>,
    pub shown: Shown,
    /// The parts of the last long reply.
    pub parts: Option<(Source, Rc<Parts>)>,
    /// CSS pixels for each pixel of the last viewport screenshot.
    pub screenshot_scale: Option<f64>,
    /// A digest of the page's tools, as the agent was last told of them.
    pub tools: Option<u64>,
    pub table: TableTally,
}

/// The agent that looked last comes first.
#[derive(Default)]
pub struct SeenByAgents(VecDeque<(String, Seen)>);

impl SeenByAgents {
    pub fn of(&mut self, agent: &str) -> &mut Seen {
        let position = self.0.iter().position(|(name, _)| name == agent);
        let known = position.and_then(|index| self.0.remove(index));
        self.0.truncate(MAX_AGENTS - 1);
        self.0.push_front(known.unwrap_or_else(|| (agent.to_owned(), Seen::default())));
        &mut self.0[0].1
    }

    pub fn forget_screenshots(&mut self) {
        self.0.iter_mut().for_each(|(_, seen)| seen.screenshot_scale = None);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
