//! What came of a step, as data. `wording` puts it into words; nothing else does, and nothing branches on those words.

pub mod done;
pub mod effects;
pub mod emulation;
pub mod logs;
pub mod notice;
pub mod passes;
pub mod pdf;
pub mod problem;
pub mod refusal;
pub mod secrets;
pub mod table;
pub mod target;
pub mod tools;
pub mod writes;

use protocol::Code;
use protocol::flow::Trace;
use protocol::table::Table;

use self::done::Done;
use self::effects::EndState;
use self::notice::Notice;
use self::problem::Problem;
use self::target::StepTarget;
use crate::view::excerpt::Excerpt;

pub type Outcome<T> = Result<T, Problem>;

/// Replies, the audit log and traces are all made from this.
#[derive(Clone, Debug, PartialEq)]
pub struct StepResult {
    /// What was done, with the state read back; or what stood in its way.
    pub outcome: Outcome<Done>,
    /// Where the page took the tab, in answer to input.
    pub moved_to: Option<Move>,
    /// The page was compared with its earlier self, and is the same.
    pub unchanged: bool,
    /// The page did something in answer, which its lines may not show.
    pub reacted: bool,
    pub end_state: Option<EndState>,
    /// What the page said in answer, and the one ordinary text that it added, if it added just one.
    pub messages: Vec<String>,
    pub new_text: Option<String>,
    /// The other effects that were seen, and what is still pending.
    pub notices: Vec<Notice>,
    pub excerpts: Vec<Excerpt>,
    /// A JPEG in base64.
    pub image: Option<String>,
    pub table: Option<Table>,
    /// The file that it has saved in the agent's downloads.
    pub path: Option<String>,

    // The dispatcher fills in the rest, so a step that is cut off has them too.
    pub target: StepTarget,
    /// The tab that the step ended in.
    pub tab: Option<String>,
    /// That tab's address, if the agent may know it.
    pub url: Option<String>,
    /// A server has answered a request of the step's that may change something.
    pub has_written: bool,
    /// Each of its writes to the page's own site has failed.
    pub has_failed_write: bool,
    pub trace: Option<Box<Trace>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub url: String,
    /// The reply is brief, and the agent knows the origin, since the tab has not left it.
    pub path_will_do: bool,
}

impl StepResult {
    fn new(outcome: Outcome<Done>) -> Self {
        Self {
            outcome,
            moved_to: None,
            unchanged: false,
            reacted: false,
            end_state: None,
            messages: Vec::new(),
            new_text: None,
            notices: Vec::new(),
            excerpts: Vec::new(),
            image: None,
            table: None,
            path: None,
            target: StepTarget::default(),
            tab: None,
            url: None,
            has_written: false,
            has_failed_write: false,
            trace: None,
        }
    }

    /// `None` for a success.
    pub fn code(&self) -> Option<Code> {
        self.outcome.as_ref().err().map(Problem::code)
    }
}

impl From<Done> for StepResult {
    fn from(done: Done) -> Self {
        Self::new(Ok(done))
    }
}

impl From<Problem> for StepResult {
    fn from(problem: Problem) -> Self {
        Self::new(Err(problem))
    }
}
