//! Calls the reader in any frame. No answer gets past the address rules.

use std::collections::VecDeque;
use std::rc::Rc;

use super::Page;
use super::element::{Element, Frame, InnerFrame};
use super::read_error::ReadError;
use crate::chrome::cdp::commands::{CreateFallbackWorld, DescribeNode, GetElement, GetFrameTree, ReleaseObject};
use crate::chrome::clock::race;
use crate::chrome::error::{ChromeError, ErrorKind};
use crate::chrome::method::{Cdp, Method, Sendable};
use crate::chrome::reader::{Answer, DropFiles, ElementMethod, FrameMethod, ListFrames, OnElement, Paste, Scroll};
use crate::chrome::secrets::{FillSecret, HideSecrets};
use crate::chrome::tables::TakeRows;
use crate::chrome::worker::{EnsureReader, InjectReader};
use crate::rules::gates::Place;
use crate::rules::settling::Load;
use crate::step::Outcome;
use crate::step::problem::{Problem, Subject};
use crate::tab::attachment::RESPONSE_MS;
use crate::tab::frames::ReaderWorld;

/// A frame in another process can hang alone, and must not take the page with it.
const SUBFRAME_MS: u64 = 3000;
const INJECTION_MS: u64 = 1000;
const MOST_DOCUMENTS: usize = 5;
const NEXT_DOCUMENT_MS: u64 = 20;
pub(super) const MAX_FRAMES: usize = 40;

/// The visible frames, the main one first.
#[derive(Default)]
pub struct FrameList {
    pub usable: Vec<Frame>,
    /// Those that the agent may not use, or that could not be read.
    pub barred: Vec<Rc<InnerFrame>>,
}

impl Page {
    /// Asks about an element. If its frame isn't allowed yet, the owner is asked first.
    pub async fn read<M: ElementMethod>(&self, element: &Element, method: M) -> Outcome<M::Output> {
        self.read_near(element, OnElement { number: element.number(), method }).await
    }

    /// Asks the element's frame. A refusal is said of the element.
    pub async fn read_near<M: FrameMethod>(&self, element: &Element, method: M) -> Outcome<M::Output> {
        self.read_frame(&element.frame, method).await.map_err(|error| error.about(element.subject()))
    }

    /// Asks the main frame, and asks again if its document is replaced meanwhile.
    pub async fn read_main<M: FrameMethod>(&self, method: M) -> Outcome<M::Output> {
        for _ in 0..MOST_DOCUMENTS {
            match self.read_frame(&Frame::Main, method.clone()).await {
                Err(ReadError::DocumentGone) => self.clock().sleep(NEXT_DOCUMENT_MS).await,
                result => return result.map_err(|error| error.about(Subject::Page)),
            }
        }
        // Chrome lets no script into its warning about a certificate.
        match self.tab.navigation().load() {
            Load::Failed { error } => {
                Err(Problem::LoadFailed { url: self.tab.facts().shown_url().to_owned(), error, posted: false })
            }
            _ => Err(Problem::KeepsReloading),
        }
    }

    /// If the frame isn't allowed yet, the owner is asked first.
    pub async fn read_frame<M: FrameMethod>(&self, frame: &Frame, method: M) -> Result<M::Output, ReadError> {
        match self.try_read(frame, method.clone()).await {
            Err(ReadError::Barred { url, .. }) => {
                self.run.get_permission_for(&url, Place::Frame).await?;
                self.try_read(frame, method).await
            }
            result => result,
        }
    }

    /// Never waits for the owner.
    pub async fn try_read<M: FrameMethod>(&self, frame: &Frame, method: M) -> Result<M::Output, ReadError> {
        let attachment = self.stay_attached().await?;
        // Any other method does the same however often it is called.
        let repeatable =
            ![Scroll::NAME, Paste::NAME, DropFiles::NAME, TakeRows::NAME, FillSecret::NAME].contains(&M::NAME);
        match Box::pin(self.read_once(frame, &method)).await {
            // Chrome let go, as it does when another extension adds a frame. The document is still there.
            Err(ReadError::DocumentGone) if repeatable && self.stay_attached().await? != attachment => {
                Box::pin(self.read_once(frame, &method)).await
            }
            result => result,
        }
    }

    async fn read_once<M: FrameMethod>(&self, frame: &Frame, method: &M) -> Result<M::Output, ReadError> {
        let reader = self.reader_world(frame).await?;
        for install in [false, true] {
            self.run.check()?;
            let spellings = self.tab.stored_secrets_of_frame(&self.frame_id(frame));
            if !spellings.is_empty() {
                drop(self.tab.read(&reader, &HideSecrets { spellings }, install));
            }
            let sent = self.tab.read(&reader, method, install);
            let answered = match frame {
                Frame::Main => self.await_page(sent).await?,
                Frame::Inner(_) => self.await_page_within(SUBFRAME_MS, sent).await?,
            };
            let answer = answered.map_err(|error| self.lose_reader(frame, &reader, error))?;
            if let Some(Answer { result, next_ref, url, .. }) = answer {
                self.tab.facts_mut().raise_next_ref(next_ref);
                self.run.check()?;
                self.last_read.replace(Some(url.clone()));
                self.run.judge(&url, Place::Frame).map_err(|gate| ReadError::Barred { url, gate })?;
                return result.map_err(ReadError::Refused);
            }
        }
        Err(Problem::from(ChromeError::malformed(M::NAME)).into())
    }

    fn lose_reader(&self, frame: &Frame, reader: &ReaderWorld, error: ChromeError) -> ReadError {
        if error.kind == ErrorKind::Malformed {
            return ReadError::Failed(error.into());
        }
        if error.is_detachment() {
            self.tab.forget_session();
        }
        let id = self.frame_id(frame);
        self.tab.frames_mut().lose_reader(&id, &reader.world);
        ReadError::DocumentGone
    }

    pub(super) fn frame_id(&self, frame: &Frame) -> String {
        match frame {
            Frame::Main => self.tab.frames().main_id().to_owned(),
            Frame::Inner(inner) => inner.id.clone(),
        }
    }

    pub(super) async fn reader_world(&self, frame: &Frame) -> Result<ReaderWorld, ReadError> {
        let id = self.frame_id(frame);
        let known = self.tab.frames().reader_of(&id);
        match known {
            Some(reader) => Ok(reader),
            None => Box::pin(self.make_reader_world(frame, id)).await,
        }
    }

    /// Only a content script's world reaches closed shadow roots, so that is tried first.
    async fn make_reader_world(&self, frame: &Frame, id: String) -> Result<ReaderWorld, ReadError> {
        let appeared = || self.tab.changed().until(|| self.tab.frames().reader_of(&id));
        let injection_ended = async {
            let injected = match frame {
                Frame::Main => self.tab.call_worker(|tab_id| EnsureReader { tab_id }).await,
                Frame::Inner(_) => self.tab.call_worker(|tab_id| InjectReader { tab_id, frame_id: None }).await,
            };
            if injected == Ok(true) {
                // The world's announcement may trail the injection's reply, but not the page's next answer.
                let session = self.tab.frames().session_of(&id);
                let _ = self.tab.send_to(session.as_deref(), GetFrameTree {}).await;
            }
            None
        };
        let patience_ms = if frame.is_main() { RESPONSE_MS } else { INJECTION_MS };
        match self.await_page_within(patience_ms, race(async { Some(appeared().await) }, injection_ended)).await {
            Ok(Some(reader)) => return Ok(reader),
            Err(problem) if frame.is_main() => return Err(problem.into()),
            Ok(None) | Err(_) => {}
        }
        let session = self.tab.frames().session_of(&id);
        self.command_in(session.as_deref(), CreateFallbackWorld::new(id.clone())).await?;
        self.clock().within(INJECTION_MS, appeared()).await.ok_or(ReadError::DocumentGone)
    }

    async fn command_in<M>(&self, session: Option<&str>, command: M) -> Result<M::Output, ReadError>
    where
        M: Sendable<Receiver = Cdp>,
    {
        let result = self.await_page_within(SUBFRAME_MS, self.tab.send_to(session, command)).await?;
        result.map_err(|_| ReadError::DocumentGone)
    }

    /// The frame inside the `<iframe>` that has ref `holder`.
    pub(super) async fn frame_in(&self, parent: &Frame, holder: u32) -> Result<Frame, ReadError> {
        let known = self.tab.frames().id_behind(holder);
        let id = match known {
            Some(id) => id,
            None => self.look_up_frame(parent, holder).await?,
        };
        Ok(Frame::Inner(Rc::new(InnerFrame { id, parent: parent.clone(), holder })))
    }

    async fn look_up_frame(&self, parent: &Frame, holder: u32) -> Result<String, ReadError> {
        let reader = self.reader_world(parent).await?;
        let session = reader.session.as_deref();
        let element = self.command_in(session, GetElement::new(&reader.world, holder)).await?;
        let object_id = element.result.object_id.ok_or(ReadError::DocumentGone)?;
        let described = self.command_in(session, DescribeNode { object_id: object_id.clone() }).await?;
        self.tab.fire_to(session, ReleaseObject { object_id });
        let id = described.node.frame_id.ok_or(ReadError::DocumentGone)?;
        self.tab.frames_mut().note_id_behind(holder, id.clone());
        Ok(id)
    }

    pub async fn frames(&self) -> Outcome<FrameList> {
        let mut list = FrameList::default();
        let mut queue = VecDeque::from([Frame::Main]);
        while let Some(frame) = queue.pop_front() {
            let holders = match &frame {
                Frame::Main => self.read_main(ListFrames {}).await?,
                Frame::Inner(inner) => {
                    let has_room = list.usable.len() < MAX_FRAMES;
                    let holders = if has_room { self.try_read(&frame, ListFrames {}).await.ok() } else { None };
                    let Some(holders) = holders else {
                        list.barred.push(inner.clone());
                        continue;
                    };
                    holders
                }
            };
            for holder in holders {
                queue.extend(self.frame_in(&frame, holder.number).await.ok());
            }
            list.usable.push(frame);
        }
        Ok(list)
    }
}
