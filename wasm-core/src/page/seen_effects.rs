//! Gathers what the frames report of an action, over the rounds of waiting for it.

use crate::chrome::reader::FrameEffects;
use crate::step::effects::{EndState, Message, Prompt, SocketState};
use crate::step::notice::{Busy, Notice};

const MOST_MESSAGES: usize = 20;

#[derive(Default)]
pub struct SeenEffects {
    /// `None` until a frame of the action's own document has answered.
    heard_input: Option<bool>,
    reacted: bool,
    messages: Vec<Message>,
    new_text: Option<String>,
    prompts: Vec<Prompt>,
    socket: Option<SocketState>,
    end_state: Option<EndState>,
    busy: Option<Busy>,
}

impl SeenEffects {
    pub fn begin_round(&mut self) {
        self.busy = None;
    }

    /// The main frame's report comes last in each round.
    pub fn add(&mut self, report: FrameEffects) {
        self.heard_input = Some(report.heard_input || self.heard_input == Some(true));
        self.reacted |= report.reacted;
        for message in report.messages {
            self.messages.retain(|known| known.text != message.text);
            self.messages.push(message);
        }
        self.messages.drain(..self.messages.len().saturating_sub(MOST_MESSAGES));
        self.new_text = report.new_text.or(self.new_text.take());
        for prompt in report.prompts {
            if !self.prompts.contains(&prompt) {
                self.prompts.push(prompt);
            }
        }
        self.socket = report.socket.or(self.socket);
        self.end_state = report.end_state.or(self.end_state);
        if self.busy != Some(Busy::Message) {
            self.busy = report.busy;
        }
    }

    /// Only the input could have brought another document, and what the old one showed is gone with it.
    pub fn leave_document(&mut self) {
        self.messages.iter_mut().for_each(|message| message.gone = true);
        (self.heard_input, self.socket, self.end_state, self.new_text) = (Some(true), None, None, None);
    }

    /// A frame could not be asked.
    pub fn assume_input_heard(&mut self) {
        self.heard_input = Some(true);
    }

    pub fn has_heard_nothing(&self) -> bool {
        self.heard_input == Some(false) && !self.reacted
    }

    pub fn has_reacted(&self) -> bool {
        self.reacted || self.socket.is_some()
    }

    /// Whether the reader has answered before the page was done.
    pub fn is_interim(&self) -> bool {
        self.socket == Some(SocketState::Awaiting) || self.busy == Some(Busy::Message)
    }

    pub fn end_state(&self) -> Option<EndState> {
        self.end_state
    }

    /// The messages, and the one ordinary text that is new.
    pub fn texts(&self) -> (Vec<String>, Option<String>) {
        (self.messages.iter().map(|message| message.text.clone()).collect(), self.new_text.clone())
    }

    /// `with_view`: the reply will show the page, and so the messages that are still on it.
    pub fn notices(&self, with_view: bool) -> Vec<Notice> {
        let messages: Vec<_> = self.messages.iter().filter(|message| message.gone || !with_view).cloned().collect();
        let mut notices = Vec::new();
        if !messages.is_empty() {
            notices.push(Notice::Messages(messages));
        }
        notices.extend(self.prompts.iter().copied().map(Notice::Prompted));
        match self.socket {
            Some(SocketState::Answered) if !self.reacted => notices.push(Notice::SentToSocket { answered: true }),
            Some(SocketState::Awaiting | SocketState::Unanswered) => {
                notices.push(Notice::SentToSocket { answered: false })
            }
            Some(SocketState::Answered) | None => {}
        }
        notices.extend(self.busy.filter(|busy| *busy != Busy::Socket).map(Notice::PendingInPage));
        notices
    }
}
