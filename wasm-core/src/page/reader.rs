//! Calls the in-page reader (extension/page) in any frame. No answer gets past the address rules.

use std::rc::Rc;

use protocol::{Code, Failure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::events::FALLBACK_WORLD;
use super::session::World;
use super::{Page, chrome_refused, wiring};
use crate::clock::race;
use crate::rules::gates::{Lack, Place};
use crate::tab::Tab;
use crate::view::Control;
use crate::{Outcome, Warden, text};

/// A frame in another process can hang alone, and must not take the page with it.
const SUBFRAME_MS: u64 = 3000;
const INJECTION_MS: u64 = 1000;
pub const MAX_FRAMES: usize = 40;

#[derive(Clone, Default)]
pub struct Frame {
    /// The main frame has none: its id is the session's to know.
    pub inner: Option<Rc<Inner>>,
}

pub struct Inner {
    pub id: String,
    pub parent: Frame,
    /// The ref of its `<iframe>` in the parent.
    pub holder: u32,
}

/// The reader's no, said of an element: "is disabled".
#[derive(Deserialize)]
pub struct Refusal {
    pub code: Code,
    pub why: String,
    /// It may pass if the page is given time.
    #[serde(default)]
    pub retry: bool,
    pub culprit: Option<Control>,
}

pub enum Miss {
    Refused(Refusal),
    /// The frame's document is not one that the agent may use, or not yet.
    Barred {
        url: String,
        lack: Lack,
    },
    /// The document went away.
    Gone,
    Failed(Failure),
}

impl From<Failure> for Miss {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl Miss {
    pub fn about(self, subject: impl std::fmt::Display) -> Failure {
        match self {
            Self::Refused(Refusal { code, why, culprit, .. }) => {
                let advice = match (code, &culprit) {
                    (Code::StaleRef, _) => " Nothing was done. Use a ref from the page below.",
                    (Code::Covered, _) => " Nothing was done. Close or move that first.",
                    (Code::NotActionable, _) if why.starts_with("is ") => {
                        " Nothing was done. Take a snapshot to see why."
                    }
                    _ => "",
                };
                let culprit = culprit.map(|control| format!(" {control}")).unwrap_or_default();
                code.because(format!("{subject} {}{culprit}.{advice}", crate::view::text::defuse(&why)))
            }
            Self::Barred { lack: Lack::Refused(failure), .. } | Self::Failed(failure) => failure,
            Self::Barred { .. } => {
                Code::Denied.because(format!("{subject} is on a site that is not allowed yet. Repeat the call to ask."))
            }
            Self::Gone => {
                Code::StaleRef.because(format!("the page changed under {subject}. Use a ref from the page below."))
            }
        }
    }
}

#[derive(Deserialize)]
struct Envelope {
    #[serde(default)]
    value: Value,
    refusal: Option<Refusal>,
    next: u32,
    url: String,
}

fn evaluation(world: &World, expression: String) -> Value {
    json!({"expression": expression, "uniqueContextId": world.unique_id, "returnByValue": true, "awaitPromise": true})
}

/// Tells every reader in the tab something that needs no answer.
pub fn tell_all(warden: &Warden, tab: &Tab, method: &str) {
    for worlds in tab.session.borrow().frames.values() {
        let Some(world) = &worlds.reader else { continue };
        let params = evaluation(world, format!("void globalThis.tabwarden?.call('{method}', null, 0)"));
        drop(wiring::send(warden, tab, worlds.session.as_deref(), "Runtime.evaluate", params));
    }
}

impl Page {
    pub fn frame_id(&self, frame: &Frame) -> String {
        frame.inner.as_ref().map_or_else(|| self.tab.session.borrow().main_frame.clone(), |inner| inner.id.clone())
    }

    fn known_world(&self, frame_id: &str) -> Option<(Option<String>, World)> {
        let session = self.tab.session.borrow();
        let worlds = session.frames.get(frame_id)?;
        Some((worlds.session.clone(), worlds.reader.clone()?))
    }

    /// The reader's world. Only a content script's reaches closed shadow roots, so that is tried first.
    pub async fn world(&self, frame_id: &str) -> Result<(Option<String>, World), Miss> {
        if let Some(world) = self.known_world(frame_id) {
            return Ok(world);
        }
        let is_main = self.tab.session.borrow().main_frame == frame_id;
        let injected = match is_main {
            true => self.warden.start_call("reader.callMain", json!([self.tab.id(), "identify"])),
            false => self.warden.start_call("reader.inject", json!([self.tab.id(), null])),
        };
        let appeared = || self.tab.changed.until(|| self.known_world(frame_id));
        let ended = async {
            // The world's announcement may trail the injection's reply.
            if injected.await == Ok(Value::Bool(true)) {
                self.warden.clock.sleep(50).await;
            }
            None
        };
        let patience_ms = if is_main { wiring::RESPONSE_MS } else { INJECTION_MS };
        match self.answer_within(patience_ms, race(async { Some(appeared().await) }, ended)).await {
            Ok(Some(world)) => return Ok(world),
            Err(failure) if is_main => return Err(failure.into()),
            _ => {}
        }
        let session = self.tab.session.borrow().frames.get(frame_id).and_then(|worlds| worlds.session.clone());
        let made = self.send(
            session.as_deref(),
            "Page.createIsolatedWorld",
            json!({"frameId": frame_id, "worldName": FALLBACK_WORLD}),
        );
        self.answer_within(SUBFRAME_MS, made).await?.map_err(|_| Miss::Gone)?;
        self.warden.clock.within(INJECTION_MS, appeared()).await.ok_or(Miss::Gone)
    }

    pub async fn try_ask<T: DeserializeOwned>(&self, frame: &Frame, method: &str, argument: Value) -> Result<T, Miss> {
        let attachment = self.stay_attached().await?;
        match self.ask_once(frame, method, &argument).await {
            // Chrome let go, as it does when another extension adds a frame. The document is still there.
            Err(Miss::Gone) if method != "scroll" && self.stay_attached().await? != attachment => {
                self.ask_once(frame, method, &argument).await
            }
            result => result,
        }
    }

    async fn ask_once<T: DeserializeOwned>(&self, frame: &Frame, method: &str, argument: &Value) -> Result<T, Miss> {
        let (session, world) = self.world(&self.frame_id(frame)).await?;
        let call = format!("globalThis.tabwarden?.call('{method}', {argument}, {})", self.tab.facts.borrow().next_ref);
        let mut result = Value::Null;
        for prelude in ["", &self.warden.startup.reader_source] {
            self.run.check()?;
            let sent =
                self.send(session.as_deref(), "Runtime.evaluate", evaluation(&world, format!("{prelude};{call}")));
            let answered = if frame.inner.is_some() {
                self.answer_within(SUBFRAME_MS, sent).await
            } else {
                self.answer(sent).await
            };
            result = answered?.map_err(|why| self.lose_world(frame, &world, &why))?;
            if result["result"]["type"] != "undefined" {
                break;
            }
        }
        let unreadable = |error: serde_json::Error| Miss::Failed(chrome_refused(error.to_string()));
        let envelope: Envelope = serde_json::from_str(text(&result["result"]["value"])).map_err(unreadable)?;
        self.tab
            .facts
            .replace_with(|facts| crate::tab::Facts { next_ref: facts.next_ref.max(envelope.next), ..facts.clone() });
        self.run.check()?;
        self.run.judge(&envelope.url, Place::Frame).map_err(|lack| Miss::Barred { url: envelope.url, lack })?;
        envelope
            .refusal
            .map_or_else(|| T::deserialize(envelope.value).map_err(unreadable), |refusal| Err(Miss::Refused(refusal)))
    }

    fn lose_world(&self, frame: &Frame, world: &World, why: &str) -> Miss {
        if wiring::is_detachment(why) {
            wiring::forget(&self.tab);
        }
        let id = self.frame_id(frame);
        if let Some(worlds) = self.tab.session.borrow_mut().frames.get_mut(&id) {
            worlds.reader.take_if(|reader| reader == world);
        }
        Miss::Gone
    }

    /// As [`Self::try_ask`], but a frame that isn't allowed yet is put to the owner.
    pub async fn ask_using<T: DeserializeOwned>(
        &self,
        frame: &Frame,
        method: &str,
        argument: Value,
    ) -> Result<T, Miss> {
        match self.try_ask(frame, method, argument.clone()).await {
            Err(Miss::Barred { url, .. }) => {
                self.run.clear(&url, Place::Frame).await?;
                self.try_ask(frame, method, argument).await
            }
            result => result,
        }
    }

    /// Asks the main frame, and asks again if its document is replaced meanwhile.
    pub async fn ask_main<T: DeserializeOwned>(&self, method: &str, argument: Value) -> Outcome<T> {
        for _ in 0..5 {
            match self.ask_using(&Frame::default(), method, argument.clone()).await {
                Err(Miss::Gone) => self.warden.clock.sleep(20).await,
                result => return result.map_err(|miss| miss.about("the page")),
            }
        }
        Err(Code::NavigationFailed.because("the page keeps reloading itself. Use `open` to go elsewhere."))
    }

    /// The frame inside the `<iframe>` that has ref `holder`.
    pub async fn frame_in(&self, parent: &Frame, holder: u32) -> Result<Frame, Miss> {
        let known = self.tab.session.borrow().frame_by_ref.get(&holder).cloned();
        let id = match known {
            Some(id) => id,
            None => {
                let (session, world) = self.world(&self.frame_id(parent)).await?;
                let ask = async |method, params| {
                    self.answer_within(SUBFRAME_MS, self.send(session.as_deref(), method, params)).await
                };
                let element =
                    json!({"expression": format!("tabwarden.elementOf({holder})"), "uniqueContextId": world.unique_id});
                let object = ask("Runtime.evaluate", element).await?.map_err(|_| Miss::Gone)?;
                let object = json!({"objectId": object["result"]["objectId"]});
                let node = ask("DOM.describeNode", object.clone()).await?.map_err(|_| Miss::Gone)?;
                drop(self.send(session.as_deref(), "Runtime.releaseObject", object));
                let id = node["node"]["frameId"].as_str().ok_or(Miss::Gone)?.to_owned();
                self.tab.session.borrow_mut().frame_by_ref.insert(holder, id.clone());
                id
            }
        };
        Ok(Frame { inner: Some(Rc::new(Inner { id, parent: parent.clone(), holder })) })
    }

    /// The visible frames, the main one first: those that the agent may use, and the others.
    pub async fn frames(&self) -> Outcome<(Vec<Frame>, Vec<Frame>)> {
        let (mut usable, mut barred) = (Vec::new(), Vec::new());
        let mut queue = std::collections::VecDeque::from([Frame::default()]);
        while let Some(frame) = queue.pop_front() {
            let holders: Vec<Control> = match frame.inner {
                None => self.ask_main("frames", Value::Null).await?,
                Some(_) if usable.len() >= MAX_FRAMES => {
                    barred.push(frame);
                    continue;
                }
                Some(_) => match self.try_ask(&frame, "frames", Value::Null).await {
                    Ok(holders) => holders,
                    Err(_) => {
                        barred.push(frame);
                        continue;
                    }
                },
            };
            for holder in holders {
                queue.extend(self.frame_in(&frame, holder.number).await.ok());
            }
            usable.push(frame);
        }
        Ok((usable, barred))
    }
}
