//! The commands, apart from input.
//!
//! Where a method can do harm with some parameters and none with others, the harmless use is a type of its own, whose
//! fields are private.

use protocol::emulation::Location;
use serde::{Deserialize, Serialize};

use super::events::DialogOpening;
use super::types::{Evaluated, Frame, RemoteObject, World};
use crate::chrome::method::{Cdp, Unused, methods};
use crate::chrome::platform::Environment;
use crate::rules::redaction::Unredacted;
use crate::step::problem::DialogKind;

/// The name of the world that is made where Chrome won't run a content script.
pub const FALLBACK_WORLD: &str = "tabwarden";
const EVAL_GROUP: &str = "eval";
const SEARCH_GROUP: &str = "search";

methods! {
    receiver: Cdp;
    checked_as: Schema, by schemars::JsonSchema;

    // Setting a session up.
    free "Inspector.enable" EnableInspector {} -> Unused;
    free "Page.enable" EnablePage {} -> Unused;
    free "Runtime.enable" EnableRuntime {} -> Unused;
    free "Runtime.disable" DisableRuntime {} -> Unused;
    free "Target.setAutoAttach" AutoAttach {
        auto_attach: bool,
        wait_for_debugger_on_start: bool,
        flatten: bool,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        filter: Vec<TargetFilter>,
    } -> Unused;
    free "Runtime.runIfWaitingForDebugger" ResumeTarget {} -> Unused;
    /// Without it, a background tab loses clicks and keys.
    free "Emulation.setFocusEmulationEnabled" EmulateFocus { pub enabled: bool } -> Unused;
    free "Page.addScriptToEvaluateOnNewDocument" TrackNewDocuments { source: String, run_immediately: bool } -> AddedScript;
    free "Page.removeScriptToEvaluateOnNewDocument" StopTracking { pub identifier: String } -> Unused;
    free "Runtime.evaluate" TrackThisDocument {
        expression: String,
        #[serde(rename = "includeCommandLineAPI")]
        include_command_line_api: bool,
    } -> Unused;

    // Screening what a page sets off.
    free "Fetch.enable" PauseRequests { patterns: Vec<RequestPattern>, handle_auth_requests: bool } -> Unused;
    /// Lets the paused requests go.
    free "Fetch.disable" StopPausing {} -> Unused;
    free "Fetch.continueRequest" ContinueRequest { pub request_id: String } -> Unused;
    free "Fetch.failRequest" AbortRequest { request_id: String, error_reason: ErrorReason } -> Unused;
    free "Network.setBypassServiceWorker" BypassServiceWorker { pub bypass: bool } -> Unused;
    free "Page.setInterceptFileChooserDialog" InterceptFileChooser { pub enabled: bool } -> Unused;
    free "Page.handleJavaScriptDialog" CloseAlert { accept: bool } -> Unused;

    // Looking.
    free "Page.getFrameTree" GetFrameTree {} -> FrameTreeResult;
    free "Page.getNavigationHistory" GetHistory {} -> History;
    free "Page.getLayoutMetrics" GetLayoutMetrics {} -> LayoutMetrics;
    free "Page.captureScreenshot" CaptureScreenshot {
        format: ImageFormat,
        quality: u8,
        #[serde(skip_serializing_if = "Option::is_none")]
        clip: Option<Clip>,
        capture_beyond_viewport: bool,
    } -> Screenshot;
    free "Page.startScreencast" StartScreencast { format: ImageFormat, quality: u8, max_width: u32, max_height: u32 } -> Unused;
    free "Page.stopScreencast" StopScreencast {} -> Unused;
    free "Page.screencastFrameAck" AcknowledgeFrame { pub session_id: i64 } -> Unused;

    // Reaching the reader.
    free "Page.createIsolatedWorld" CreateFallbackWorld { frame_id: String, world_name: &'static str } -> Unused;
    free "Runtime.evaluate" CallReader {
        expression: String,
        unique_context_id: String,
        return_by_value: bool,
        await_promise: bool,
    } -> Evaluated;
    free "Runtime.evaluate" GetElement { expression: String, unique_context_id: String } -> Evaluated;
    free "DOM.describeNode" DescribeNode { pub object_id: String } -> DescribedNode;
    free "DOM.resolveNode" ResolveNode { pub backend_node_id: i64, pub execution_context_id: i64 } -> ResolvedNode;
    free "Runtime.callFunctionOn" NoteChooserInput { object_id: String, function_declaration: &'static str } -> Unused;
    free "Runtime.releaseObject" ReleaseObject { pub object_id: String } -> Unused;
    free "Runtime.releaseObjectGroup" ReleaseEvaluated { object_group: &'static str } -> Unused;

    // Collecting garbage.
    free "Runtime.evaluate" MakeObject { expression: &'static str, object_group: &'static str } -> Evaluated;
    free "Runtime.queryObjects" FindInstances { prototype_object_id: String, object_group: &'static str } -> Unused;

    // Changing the page.
    permit "Page.navigate" Navigate { url: Unredacted, transition_type: TransitionType } -> Unused;
    permit "Emulation.setScriptExecutionDisabled" DisableScripts { pub value: bool } -> Unused;
    permit "Page.reload" Reload {} -> Unused;
    permit "Page.navigateToHistoryEntry" GoToEntry { pub entry_id: i64 } -> Unused;
    permit "Page.resetNavigationHistory" ResetHistory {} -> Unused;
    permit "Page.stopLoading" StopLoading {} -> Unused;
    permit "Page.handleJavaScriptDialog" AnswerDialog { pub accept: bool, pub prompt_text: Unredacted } -> Unused;
    permit "Runtime.evaluate" Evaluate { expression: String, repl_mode: bool, object_group: &'static str } -> Evaluated;
    /// Calls the value if it is a function, awaits it, and gives it as text.
    permit "Runtime.callFunctionOn" Stringify {
        object_id: String,
        function_declaration: &'static str,
        await_promise: bool,
    } -> Evaluated;
}

impl AutoAttach {
    pub const OFF: Self =
        Self { auto_attach: false, wait_for_debugger_on_start: false, flatten: false, filter: Vec::new() };

    /// A frame in another process waits until its session has been set up.
    /// Chrome makes a page's workers wait too, filtered or not, and only a session of their own lets them start.
    pub fn to_frames_and_workers() -> Self {
        let filter = ["iframe", "worker", "worklet"].map(|kind| TargetFilter { kind }).into();
        Self { auto_attach: true, wait_for_debugger_on_start: true, flatten: true, filter }
    }
}

/// What the tracker keeps a page's scripts from doing while an agent has the page.
#[derive(Clone, Copy, PartialEq)]
pub struct Guards {
    /// Using the system's clipboard.
    pub clipboard: bool,
    /// Sending a form to a new tab, whose first request no gate sees.
    pub forms: bool,
    /// Asking where the device really is. An extension can't grant the permission that Chrome's own override needs.
    pub location: Option<Location>,
}

impl Default for Guards {
    fn default() -> Self {
        Self { clipboard: true, forms: false, location: None }
    }
}

impl Guards {
    fn around_tracker(self, environment: &Environment) -> String {
        let (Self { clipboard, forms, location }, source) = (self, &environment.tracker_source);
        let location = location.map_or("null".into(), |location| format!("[{location}]"));
        format!("(guards => {{{source}}})({{ clipboard: {clipboard}, forms: {forms}, location: {location} }})")
    }
}

impl TrackNewDocuments {
    /// Also in the frames that are there already.
    pub fn new(environment: &Environment, guards: Guards) -> Self {
        Self { source: guards.around_tracker(environment), run_immediately: true }
    }
}

impl TrackThisDocument {
    /// The console's API lists the listeners that a page added before the tracker came.
    pub fn new(environment: &Environment, guards: Guards) -> Self {
        Self { expression: guards.around_tracker(environment), include_command_line_api: true }
    }
}

impl PauseRequests {
    /// Those for documents, and maybe those of scripts too. Chrome reports a login only for what it also pauses.
    pub fn before_they_are_sent(of_scripts: bool) -> Self {
        let mut types = vec![ResourceType::Document];
        if of_scripts {
            types.extend([ResourceType::Xhr, ResourceType::Fetch]);
        }
        let pattern = |resource_type| RequestPattern { resource_type, request_stage: Stage::Request };
        Self { patterns: types.into_iter().map(pattern).collect(), handle_auth_requests: true }
    }
}

impl AbortRequest {
    /// Aborting, unlike any other failure, leaves the page where it is.
    pub fn new(request_id: String) -> Self {
        Self { request_id, error_reason: ErrorReason::Aborted }
    }
}

impl CloseAlert {
    /// Any other dialog is a question, and its answer needs a permit.
    pub fn of(dialog: &DialogOpening) -> Option<Self> {
        if dialog.kind == DialogKind::Alert { Some(Self { accept: true }) } else { None }
    }
}

impl CaptureScreenshot {
    /// Of the viewport, or of `clip` wherever on the page that is.
    pub fn new(quality: u8, clip: Option<Clip>) -> Self {
        Self { format: ImageFormat::Jpeg, quality, capture_beyond_viewport: clip.is_some(), clip }
    }
}

impl StartScreencast {
    pub fn new(quality: u8, max_side: u32) -> Self {
        Self { format: ImageFormat::Jpeg, quality, max_width: max_side, max_height: max_side }
    }
}

impl CreateFallbackWorld {
    pub fn new(frame_id: String) -> Self {
        Self { frame_id, world_name: FALLBACK_WORLD }
    }
}

impl CallReader {
    pub(in crate::chrome) fn new(world: &World, expression: String) -> Self {
        Self { expression, unique_context_id: world.unique_id.clone(), return_by_value: true, await_promise: true }
    }
}

impl GetElement {
    pub fn new(world: &World, number: u32) -> Self {
        Self { expression: format!("tabwarden.elementOf({number})"), unique_context_id: world.unique_id.clone() }
    }
}

impl NoteChooserInput {
    pub fn new(object_id: String) -> Self {
        Self { object_id, function_declaration: "function () { tabwarden.noteChooserInput(this) }" }
    }
}

impl ReleaseEvaluated {
    pub const ALL: Self = Self { object_group: EVAL_GROUP };
    pub const OF_SEARCH: Self = Self { object_group: SEARCH_GROUP };
}

impl MakeObject {
    pub const EMPTY: Self = Self { expression: "({})", object_group: SEARCH_GROUP };
}

impl FindInstances {
    pub fn of(prototype_object_id: String) -> Self {
        Self { prototype_object_id, object_group: SEARCH_GROUP }
    }
}

impl Navigate {
    /// As a link, or the core would take it for the owner's typing in the address bar.
    pub fn as_link(url: Unredacted) -> Self {
        Self { url, transition_type: TransitionType::Link }
    }

    pub fn as_typed(url: Unredacted) -> Self {
        Self { url, transition_type: TransitionType::Typed }
    }
}

impl Evaluate {
    /// As a console does: `await` works at the top level, and `let` can be declared again.
    pub fn new(expression: String) -> Self {
        Self { expression, repl_mode: true, object_group: EVAL_GROUP }
    }
}

impl Stringify {
    pub fn new(object_id: String) -> Self {
        let function_declaration = "async function () { \
            const value = await (typeof this === 'function' ? this() : this); \
            return value?.outerHTML ?? (typeof value === 'string' ? value : JSON.stringify(value)) }";
        Self { object_id, function_declaration, await_promise: true }
    }
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct TargetFilter {
    #[serde(rename = "type")]
    kind: &'static str,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct RequestPattern {
    resource_type: ResourceType,
    request_stage: Stage,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
enum ResourceType {
    Document,
    #[serde(rename = "XHR")]
    Xhr,
    Fetch,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
enum Stage {
    Request,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
enum ErrorReason {
    Aborted,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
enum ImageFormat {
    Jpeg,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
enum TransitionType {
    Link,
    Typed,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Clip {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub scale: f64,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FrameTreeResult {
    pub frame_tree: FrameTree,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FrameTree {
    pub frame: Frame,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct History {
    pub current_index: i64,
    pub entries: Vec<HistoryEntry>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HistoryEntry {
    pub id: i64,
    pub url: Unredacted,
    transition_type: Option<Transition>,
}

#[derive(PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
enum Transition {
    FormSubmit,
    Reload,
    #[serde(other)]
    Other,
}

impl History {
    pub fn current(&self) -> Option<&HistoryEntry> {
        self.entries.get(usize::try_from(self.current_index).ok()?)
    }
}

impl HistoryEntry {
    pub fn may_be_posted(&self) -> bool {
        matches!(self.transition_type, Some(Transition::FormSubmit | Transition::Reload))
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LayoutMetrics {
    pub css_layout_viewport: LayoutViewport,
    pub css_visual_viewport: VisualViewport,
    pub css_content_size: Size,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LayoutViewport {
    pub client_width: f64,
    pub client_height: f64,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct VisualViewport {
    pub zoom: Option<f64>,
    /// How far it is scrolled.
    #[serde(rename = "pageX")]
    pub left: f64,
    #[serde(rename = "pageY")]
    pub top: f64,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Screenshot {
    /// In base64.
    pub data: String,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DescribedNode {
    pub node: Node,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Node {
    /// Of the frame inside an `<iframe>`.
    pub frame_id: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ResolvedNode {
    pub object: RemoteObject,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct AddedScript {
    pub identifier: String,
}
