//! What the core can ask of the reader in a frame. extension/page/methods.js implements it.

use protocol::action::Direction;
use protocol::hub_request::FileLabel;
use protocol::target::Query;
use serde::{Deserialize, Serialize};

pub use self::of_element::*;
pub use self::of_frame::*;
use super::method::{ElementReader, FrameReader, Method, Sendable, Unused, methods};
use super::platform::Environment;
pub use super::widgets::*;
use crate::rules::clipboard::{Clip, ClipboardUse};
use crate::rules::confirmation::Gesture;
use crate::rules::lesson::Durable;
use crate::rules::redaction::{Cut, Masks, Redact, Unredacted};
use crate::rules::stepping::Stepping;
use crate::rules::typing::FieldKind;
use crate::step::done::{ScrollPosition, ToggleState};
use crate::step::effects::{EndState, Message, Prompt, SocketState};
use crate::step::emulation::Device;
use crate::step::notice::Busy;
use crate::step::problem::{Candidate, Usage};
use crate::step::refusal::Refusal;
use crate::step::tools::ToolSupport;
use crate::view::control::Control;
use crate::view::lines::{Gap, ReadLine};

pub mod of_frame {
    use super::*;

    methods! {
        receiver: FrameReader;
        checked_as: TypeScript, by ts_rs::TS;

        free "identify" Identify {} -> Identity;
        /// `shown`: the agent will see all of it. Without `limit_ms` the walk has its usual time.
        free "snapshot" TakeSnapshot { pub within: Option<u32>, pub shown: bool, pub anew: bool, pub limit_ms: Option<u64> } -> Snapshot;
        free "markdown" ReadMarkdown {} -> Markdown;
        /// The visible `<iframe>`s.
        free "frames" ListFrames {} -> Vec<Control>;
        /// What `frame=` may call this frame, besides its `<iframe>`'s title. The first is the most telling.
        free "frameAddresses" ListFrameAddresses {} -> Vec<String>;
        free "viewport" MeasureViewport {} -> Viewport;
        free "device" ReadDevice {} -> Device;
        /// For labels in a picture. `in_view`: only those in the viewport that nothing covers.
        free "controlBoxes" ListControlBoxes { pub in_view: bool } -> Vec<ControlBox>;
        /// The bytes of the document, which is a PDF. It is asked again for as long as they are on their way.
        free "fetchPdf" FetchPdf { pub max_bytes: usize } -> FetchedPdf;
        /// It follows no redirect, which no gate would have seen.
        free "fetchText" FetchText { pub url: Unredacted, pub max_bytes: usize } -> Option<Unredacted>;
        free "toolSupport" CheckToolSupport {} -> ToolSupport;

        /// The element with this ref, unless the ref is another frame's.
        free "resolve" Resolve { pub number: u32 } -> Option<Control>;
        free "find" Find { pub query: Query, pub usage: Usage, pub most: usize } -> Found;
        free "findNth" FindNth { pub query: Query, pub usage: Usage, pub index: usize } -> Option<Control>;
        /// For a query that has no match.
        free "nearest" FindNearest { pub query: Query, pub usage: Usage } -> Vec<Candidate>;
        free "elementAt" ElementAt { pub x: f64, pub y: f64 } -> Option<Control>;
        free "focused" FindFocused {} -> Option<Control>;
        /// What the owner has marked, if it is still there.
        free "picked" FindPicked {} -> Option<Picked>;
        free "body" FindBody {} -> Control;

        /// Starts watching for an action's effects. Says whether the page has changed since it was last read.
        /// `clip` is on the agent's clipboard, for a script that may read that.
        free "startWatching" StartWatching { pub clip: Option<Clip> } -> bool;
        /// The form that is about to be submitted has the owner's yes, and may open a tab.
        free "expectConfirmedForm" ExpectConfirmedForm {} -> Unused;
        /// What the last key has copied.
        free "takeCopied" TakeCopied {} -> Option<Clip>;
        free "nextFrame" NextFrame {} -> Unused;
        /// Gives what the action has done so far. `standing_messages`: those that a new document came with count too.
        free "untilQuiet" UntilQuiet {
            pub limit_ms: u64,
            pub clicked: Option<u32>,
            pub standing_messages: bool,
        } -> FrameEffects;
        /// Whether the page has answered the action with any timer so far.
        free "hasSetTimers" HasSetTimers {} -> bool;
        /// Whether the click that was aimed has arrived. One that missed was swallowed, and is a refusal.
        free "clickLanded" ClickLanded {} -> bool;
        /// Hides the strip, revealed secrets and these frames from a screenshot. Says whether the document is a PDF.
        free "mask" Mask { pub frames: Vec<u32> } -> bool;
        /// Stops watching, and takes the mask off.
        free "endStep" EndStep {} -> Unused;
        free "rest" Rest {} -> Unused;

        /// How the page, or the box around an element, can be scrolled.
        free "planScroll" PlanScroll { pub around: Option<u32>, pub direction: Direction } -> ScrollPlan;
        /// The box or frame that holds most of the page, and scrolls by itself.
        free "innerScroller" FindInnerScroller {} -> Option<Control>;
        /// Whether anything has moved since `watchWheel`.
        free "wheelMoved" WheelMoved {} -> bool;
        /// The menu of the dropdown that `beginChoosing` was given, and its option with this label.
        free "menu" InspectMenu { pub label: Option<String> } -> Menu;
        /// Always refuses, with the options that were seen. `complete`: those are all that there are.
        free "refuseOption" RefuseOption { pub label: String, pub complete: bool } -> Unused;

        /// Scrolls that menu for a while, in search of an option.
        permit "sweepMenu" SweepMenu { pub label: String, pub from_top: bool } -> Sweep;
        /// The next key is to do this with the agent's own clipboard, unless the page prevents it.
        permit "expectClipboardKey" ExpectClipboardKey { pub usage: ClipboardUse, pub clip: Option<Clip> } -> Unused;
        permit "blur" Blur {} -> Unused;
        /// Follows the text into its next box, if it has one. Gives what has taken the focus away.
        permit "prepareForKey" PrepareForKey {} -> Option<Control>;
        permit "endTyping" EndTyping { pub next: AfterTyping } -> TypingEnd;
        /// The page, or the box around an element.
        permit "scroll" Scroll { pub around: Option<u32>, pub direction: Direction } -> Option<ScrollPosition>;
        /// Keeps a part of a file for `giveFiles` or `dropFiles`, until the step ends.
        permit "stageFilePart" StageFilePart { pub file: usize, pub part: u64, pub base64: String } -> Unused;
        /// Without an input, to the one whose chooser was intercepted.
        permit "giveFiles" GiveFiles { pub input: Option<u32>, pub files: Vec<FileLabel> } -> Unused;
    }
}

pub mod of_element {
    use super::*;

    methods! {
        receiver: ElementReader;
        checked_as: TypeScript, by ts_rs::TS;

        free "describe" Describe {} -> Control;
        /// `given` has found it, unless a ref or a point has.
        free "durable" MakeDurable { pub usage: Usage, pub given: Option<Query>, pub by_point: bool } -> Durable;
        free "text" ReadText {} -> String;
        free "isShown" IsShown {} -> bool;
        free "frameOrigin" MeasureFrame {} -> FrameOrigin;
        /// Gives its left, top, right and bottom. It scrolls only as far as looking at the element takes.
        free "bringIntoView" BringIntoView { pub align: Alignment } -> [f64; 4];

        /// The field that takes the element's text: itself, its label's control, or the only one in it.
        free "textField" FindTextField {} -> TextField;
        free "value" ReadValue {} -> Unredacted;
        /// Whether it still has the focus, and holds just this.
        free "holdsOnly" HoldsOnly { pub text: String } -> bool;
        free "nativeSelect" FindNativeSelect {} -> Option<Control>;
        free "chosenLabels" ReadChosenLabels {} -> Vec<String>;
        /// The list, drawn by the page itself, that it is or opens.
        free "dropdown" FindDropdown {} -> Option<Control>;
        /// Notes what the page shows before this dropdown opens.
        free "beginChoosing" BeginChoosing {} -> Unused;
        free "planSteps" PlanSteps { pub text: String } -> Stepping;
        /// A slider's or spin button's value, once it has had time to change.
        free "valueAfterStep" ValueAfterStep { pub before: f64 } -> f64;
        /// Shares a date or time out among its segments, from this one on.
        free "planSegments" PlanSegments { pub text: String } -> Vec<Segment>;
        /// The checkbox, radio button or switch that it stands for.
        free "toggle" FindToggle {} -> Control;
        free "toggleState" ReadToggleState {} -> ToggleState;
        free "fileInput" FindFileInput {} -> Option<Control>;
        /// A digest of what the gesture would submit, if it would submit a form.
        free "submission" DigestSubmission { pub gesture: Gesture } -> Option<Unredacted>;

        /// Scrolls it into view, and finds a point at which nothing covers it.
        permit "aim" Aim { pub purpose: Purpose } -> Point;
        /// Turns a point inside this `<iframe>` into one of the document around it.
        permit "aimThrough" AimThrough { pub x: f64, pub y: f64 } -> Point;
        /// Says whether it has the focus now.
        permit "focus" Focus {} -> bool;
        /// Focuses it and selects its text, if `length` characters fit and no script listens to its keys.
        permit "selectIfKeysAreIgnored" SelectIfKeysAreIgnored { pub length: usize } -> bool;
        /// Until `endTyping`, keys that would land outside it are swallowed.
        permit "guardKeys" GuardKeys { pub length: usize } -> GuardedField;
        /// Selects its text, or goes to the end, without a shortcut. Says whether that is sure to have worked.
        permit "ensureSelection" EnsureSelection { pub to_end: bool } -> bool;
        /// Says whether the editor took the text.
        permit "paste" Paste { pub text: String } -> bool;
        /// The editor's selection.
        permit "copy" CopySelection {} -> Option<Unredacted>;
        permit "probeDropZone" ProbeDropZone {} -> DropZone;
        permit "dropFiles" DropFiles { pub files: Vec<FileLabel> } -> Unused;
        /// Until `wheelMoved`, only the page's scripts can answer the wheel.
        permit "watchWheel" WatchWheel {} -> Unused;
        /// Gives the value that the text stands for.
        permit "setFormatted" SetFormatted { pub text: String } -> Unredacted;
        /// Gives the labels of the options.
        permit "chooseOptions" ChooseOptions { pub values: Vec<String> } -> Vec<String>;
    }
}

/// A method that may be sent to a frame's reader, and whose answer can be redacted.
pub trait FrameMethod: Sendable<Receiver = FrameReader, Output: Redact> {}
impl<M: Sendable<Receiver = FrameReader, Output: Redact>> FrameMethod for M {}

/// The same, about one element.
pub trait ElementMethod: Sendable<Receiver = ElementReader, Output: Redact> {}
impl<M: Sendable<Receiver = ElementReader, Output: Redact>> ElementMethod for M {}

/// An element's method, as its frame is asked it.
#[derive(Clone, Serialize)]
pub struct OnElement<M> {
    #[serde(rename = "ref")]
    pub number: u32,
    #[serde(flatten)]
    pub method: M,
}

impl<M: Method<Receiver = ElementReader>> Method for OnElement<M> {
    const NAME: &'static str = M::NAME;
    type Receiver = FrameReader;
    type Output = M::Output;
}

impl<M: Sendable<Receiver = ElementReader>> Sendable for OnElement<M> {}

pub struct Request<'a, M> {
    pub method: &'a M,
    /// The core owns the count of refs, which runs on through frames and navigations.
    pub next_ref: u32,
    /// How much text to send from each side of a [`Cut`].
    pub cut_margin: usize,
    /// Send the reader's own source ahead, for a world that no content script has run in.
    pub install: bool,
}

impl<M: Method> Request<'_, M> {
    pub(super) fn expression(&self, environment: &Environment) -> String {
        let source = if self.install { environment.reader_source.as_str() } else { "" };
        let params = serde_json::to_string(self.method).unwrap_or_default();
        let (name, next_ref, cut_margin) = (M::NAME, self.next_ref, self.cut_margin);
        // A page that was open during an update may have an older reader, with no `answer`.
        format!("{source};globalThis.tabwarden?.answer?.('{name}', {params}, {next_ref}, {cut_margin})")
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ReaderAnswer"))]
#[serde(rename_all = "camelCase")]
pub struct Answer<T> {
    pub result: Result<T, Refusal>,
    pub next_ref: u32,
    /// The address that the rules apply to.
    pub url: Unredacted,
    pub cuts: Vec<Cut>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    pub url: Unredacted,
    pub title: String,
    /// Differs for each document.
    pub document: String,
    pub is_pdf: bool,
    /// It has not been parsed to its end.
    pub is_loading: bool,
}

impl Identity {
    /// Whether it is the page that Chrome shows for one that failed to load.
    pub fn is_error_page(&self) -> bool {
        self.url.real().starts_with("chrome-error:")
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Snapshot {
    pub identity: Identity,
    pub lines: Vec<ReadLine>,
    /// The first line and the end of each row, card and section.
    pub blocks: Vec<[usize; 2]>,
    pub cut: Option<Gap>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Markdown {
    pub identity: Identity,
    pub text: String,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Found {
    pub count: usize,
    /// How well a plain name fits its matches here, to compare with those in other frames. Lower is better.
    pub rank: u32,
    pub first: Vec<Control>,
    /// If there are several, the text of the row of each of the first ones.
    pub rows: Vec<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TextField {
    pub control: Control,
    pub kind: FieldKind,
    pub secret: bool,
    pub value: Unredacted,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct FrameEffects {
    /// What was still going on at the limit.
    pub busy: Option<Busy>,
    pub heard_input: bool,
    pub reacted: bool,
    pub messages: Vec<Message>,
    /// The one ordinary text that has come, or else the name of the one button.
    pub new_text: Option<String>,
    /// Since the last answer, unlike the rest.
    pub prompts: Vec<Prompt>,
    /// By a script, and likewise.
    pub copied: Option<Clip>,
    /// Likewise.
    pub download_requests: Vec<DownloadRequest>,
    pub socket: Option<SocketState>,
    pub end_state: Option<EndState>,
}

/// A use of a link with `download`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct DownloadRequest {
    pub url: Unredacted,
    pub at_ms: u64,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum FetchedPdf {
    /// `cached`: these are the very bytes that the viewer got.
    Here {
        base64: String,
        cached: bool,
    },
    OnItsWay,
    TooLarge,
    Refused,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ControlBox {
    pub control: Control,
    /// Left, top, right and bottom, in the frame's viewport.
    pub edges: [f64; 4],
}

/// What can be seen of the page, in CSS pixels. On a phone that may be less than it is laid out for.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Viewport {
    pub width: f64,
    pub height: f64,
    pub density: f64,
}

/// Where a frame's content starts in the document around it.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FrameOrigin {
    pub x: f64,
    pub y: f64,
    pub scale: f64,
}

/// A point of a viewport.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// It took a scroll to get there.
    pub scrolled: bool,
    pub viewport: Viewport,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Picked {
    pub control: Control,
    /// Where the owner's mark is now.
    pub point: Point,
}

/// What an element must be like to be aimed at.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Click,
    /// It may be disabled.
    Point,
    /// It will get the focus, so a placeholder or a decoration that lies over it is no obstacle.
    Fill,
    /// Anything in it will do, but for a frame, which may be another site's.
    Wheel,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Alignment {
    Nearest,
    Center,
}

impl FrameOrigin {
    /// Turns a box in the frame into one in the viewport around it.
    pub fn place(&self, edges: [f64; 4]) -> [f64; 4] {
        let [left, top, right, bottom] = edges.map(|edge| edge * self.scale);
        [left + self.x, top + self.y, right + self.x, bottom + self.y]
    }
}

impl Redact for Identity {
    fn redact(&mut self, masks: &Masks) {
        self.title.redact(masks);
    }
}

impl Redact for Snapshot {
    fn redact(&mut self, masks: &Masks) {
        self.identity.redact(masks);
        self.lines.redact(masks);
    }
}

impl Redact for Markdown {
    fn redact(&mut self, masks: &Masks) {
        self.identity.redact(masks);
        self.text.redact(masks);
    }
}

impl Redact for Found {
    fn redact(&mut self, masks: &Masks) {
        self.first.redact(masks);
        self.rows.redact(masks);
    }
}

impl Redact for Candidate {
    fn redact(&mut self, masks: &Masks) {
        self.control.redact(masks);
        self.row.redact(masks);
    }
}

impl Redact for FrameEffects {
    fn redact(&mut self, masks: &Masks) {
        for message in &mut self.messages {
            message.text.redact(masks);
        }
        self.new_text.redact(masks);
    }
}

impl Redact for Durable {
    /// One with a mask in it would find nothing.
    fn redact(&mut self, masks: &Masks) {
        self.queries.retain(|query| masks.has_no_secret(&query.to_string()));
    }
}

impl Redact for Picked {
    fn redact(&mut self, masks: &Masks) {
        self.control.redact(masks);
    }
}

impl Redact for TextField {
    fn redact(&mut self, masks: &Masks) {
        self.control.redact(masks);
    }
}

impl Redact for ControlBox {
    fn redact(&mut self, masks: &Masks) {
        self.control.redact(masks);
    }
}

impl Redact for Device {
    fn redact(&mut self, masks: &Masks) {
        for overflow in &mut self.layout.overflowing {
            overflow.selector.redact(masks);
            overflow.text.redact(masks);
        }
    }
}

/// For the answers that hold no text, or only text that says by its type that it is unredacted.
macro_rules! nothing_to_redact {
    ($($type:ty),*) => { $(impl Redact for $type { fn redact(&mut self, _: &Masks) {} })* };
}
nothing_to_redact!(bool, [f64; 4], Unused, Unredacted, ScrollPosition, ToggleState, Viewport, FrameOrigin, Point);
nothing_to_redact!(f64, Stepping, Sweep, DropZone, GuardedField, ToolSupport, FetchedPdf);
