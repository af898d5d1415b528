//! What the owner sees of profiles and tabs, and what the owner can do about them.

mod command;
mod flows;
mod profile;
mod requests;
mod stops;
mod tab;
mod viewer;

pub use command::{Command, CommandOutput, OwnerInput};
pub use flows::{FlowList, LessonView, ListedFlow, PanelRun};
pub use profile::{ProfileState, ProfileView};
pub use requests::{Answer, BorrowRequest, Confirmation, PickRequest, Question, QuestionCause};
pub use stops::Stops;
pub use tab::{Driver, Hold, LastAction, PastStep, StepEnd, TabEntry, TabState};
pub use viewer::ViewerUpdate;
