//! The events. The worker passes on these and no others.

use serde::Deserialize;
use url::Url;

use super::console::LogEntry;
use super::input::DragData;
use super::network::{
    BlockedCookie, CorsError, Headers, Initiator, Request, ResourceKind, Response, SocketFrame, SocketRequest,
    SocketResponse,
};
use super::types::{ExceptionDetails, Frame, RemoteObject, Stack};
use super::webmcp::{RemovedTool, Tool, ToolStatus};
use crate::rules::redaction::Unredacted;
use crate::rules::requests::Origin;
use crate::step::problem::DialogKind;

macro_rules! events {
    ($(
        $name:literal $type:ident { $($(#[$attribute:meta])* $visibility:vis $field:ident: $field_type:ty),* $(,)? }
    )*) => {
        #[derive(Deserialize, strum::IntoStaticStr, strum::VariantNames)]
        #[serde(tag = "method", content = "params")]
        pub enum CdpEvent {
            $(#[serde(rename = $name)] #[strum(serialize = $name)] $type($type),)*
        }

        $(
            #[derive(Deserialize)]
            #[cfg_attr(test, derive(schemars::JsonSchema))]
            #[serde(rename_all = "camelCase")]
            pub struct $type { $($(#[$attribute])* $visibility $field: $field_type),* }
        )*

        #[cfg(test)]
        pub fn declared() -> Vec<(&'static str, crate::chrome::described::Schema)> {
            vec![$(($name, crate::chrome::described::Schema::of::<$type>())),*]
        }
    };
}

events! {
    "Inspector.targetCrashed" Crashed {}
    "Inspector.targetReloadedAfterCrash" Recovered {}
    "Target.attachedToTarget" SessionAttached { pub session_id: String, pub target_info: TargetInfo }
    "Target.detachedFromTarget" SessionDetached { pub session_id: String }

    "Runtime.executionContextCreated" ContextCreated { pub context: ExecutionContext }
    "Runtime.executionContextDestroyed" ContextDestroyed { pub execution_context_unique_id: String }
    "Runtime.executionContextsCleared" ContextsCleared {}
    "Page.frameDetached" FrameDetached { pub frame_id: String, pub reason: DetachReason }

    "Page.frameRequestedNavigation" NavigationRequested {
        pub frame_id: String,
        pub reason: NavigationReason,
        pub disposition: Disposition,
    }
    "Page.frameStartedNavigating" NavigationStarted { pub frame_id: String, pub navigation_type: NavigationKind }
    "Page.frameNavigated" Navigated { pub frame: Frame, #[serde(rename = "type")] pub kind: CommitKind }
    "Page.navigatedWithinDocument" NavigatedWithinDocument { pub frame_id: String, pub url: Unredacted }
    "Page.domContentEventFired" Parsed {}
    "Page.loadEventFired" Loaded {}
    "Page.frameStoppedLoading" StoppedLoading { pub frame_id: String }

    "Fetch.requestPaused" RequestPaused {
        pub request_id: String,
        pub frame_id: String,
        pub request: Request,
        pub resource_type: ResourceKind,
        /// Its id in the events of `Network`.
        pub network_id: Option<String>,
        pub redirected_request_id: Option<String>,
    }
    "Fetch.authRequired" LoginRequired { pub request_id: String, pub auth_challenge: Challenge }
    "Network.requestWillBeSent" RequestBegan {
        pub request_id: String,
        /// Empty for a worker's script, whose end is reported to the worker alone.
        pub loader_id: String,
        pub frame_id: Option<String>,
        #[serde(rename = "documentURL")]
        pub document_url: Unredacted,
        pub request: Request,
        #[serde(rename = "type")]
        pub kind: Option<ResourceKind>,
        initiator: Initiator,
        pub redirect_response: Option<Response>,
        #[serde(rename = "redirectHasExtraInfo")]
        pub redirect_has_raw_headers: Option<bool>,
        pub timestamp: f64,
    }
    "Network.responseReceived" ResponseReceived {
        pub request_id: String,
        pub frame_id: Option<String>,
        #[serde(rename = "type")]
        pub kind: ResourceKind,
        pub response: Response,
    }
    "Network.responseReceivedExtraInfo" RawResponse {
        pub request_id: String,
        pub status_code: u32,
        pub headers: Headers,
        pub blocked_cookies: Vec<BlockedCookie>,
    }
    "Network.requestWillBeSentExtraInfo" RawRequest { pub request_id: String, pub headers: Headers }
    "Network.loadingFinished" RequestFinished { pub request_id: String, pub timestamp: f64, pub encoded_data_length: f64 }
    "Network.loadingFailed" RequestFailed {
        pub request_id: String,
        pub timestamp: f64,
        pub error_text: String,
        pub canceled: Option<bool>,
        blocked_reason: Option<String>,
        cors_error_status: Option<CorsError>,
    }
    "Network.webSocketCreated" SocketCreated { pub request_id: String, pub url: Unredacted }
    "Network.webSocketWillSendHandshakeRequest" SocketOpening { pub request_id: String, pub request: SocketRequest }
    "Network.webSocketHandshakeResponseReceived" SocketOpened { pub request_id: String, pub response: SocketResponse }
    "Network.webSocketFrameSent" SocketSent { pub request_id: String, pub response: SocketFrame }
    "Network.webSocketFrameReceived" SocketReceived { pub request_id: String, pub response: SocketFrame }
    "Network.webSocketFrameError" SocketFailed { pub request_id: String, pub error_message: Unredacted }
    "Network.webSocketClosed" SocketClosed { pub request_id: String }
    "Network.eventSourceMessageReceived" StreamReceived { pub request_id: String, pub event_name: String, pub data: String }

    "Page.javascriptDialogOpening" DialogOpening {
        #[serde(rename = "type")]
        pub kind: DialogKind,
        pub url: Unredacted,
        pub message: Unredacted,
        pub default_prompt: Option<Unredacted>,
    }
    "Page.javascriptDialogClosed" DialogClosed { #[serde(rename = "result")] pub accepted: bool }
    "Page.windowOpen" WindowOpening {}
    "Page.fileChooserOpened" FileChooserOpened { pub frame_id: String, pub backend_node_id: Option<i64>, pub mode: ChooserMode }
    "Page.downloadWillBegin" DownloadBegan {
        pub frame_id: String,
        pub url: Unredacted,
        pub suggested_filename: Unredacted,
    }
    "Input.dragIntercepted" DragIntercepted { pub data: DragData }

    "Runtime.consoleAPICalled" ConsoleCalled {
        /// `log`, `error` and so on.
        #[serde(rename = "type")]
        pub level: String,
        pub args: Vec<RemoteObject>,
        pub execution_context_id: i64,
        pub timestamp: f64,
        pub stack_trace: Option<Stack>,
    }
    "Log.entryAdded" BrowserLogged { pub entry: LogEntry }
    "Debugger.scriptParsed" ScriptListed {
        pub script_id: String,
        pub url: Unredacted,
        pub start_line: i64,
        #[serde(rename = "sourceMapURL")]
        pub source_map_url: Option<Unredacted>,
    }
    "Runtime.exceptionThrown" ExceptionThrown { pub exception_details: ExceptionDetails, pub timestamp: f64 }
    "WebMCP.toolsAdded" ToolsAdded { pub tools: Vec<Tool> }
    "WebMCP.toolsRemoved" ToolsRemoved { pub tools: Vec<RemovedTool> }
    "WebMCP.toolResponded" ToolResponded {
        pub invocation_id: String,
        pub status: ToolStatus,
        pub output: Option<serde_json::Value>,
        pub error_text: Option<Unredacted>,
        pub exception: Option<RemoteObject>,
    }
    "Page.screencastFrame" ScreencastFrame { pub data: String, pub metadata: FrameMetadata, pub session_id: i64 }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ExecutionContext {
    pub id: i64,
    pub unique_id: String,
    pub origin: String,
    pub name: String,
    pub aux_data: Option<ContextPlace>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ContextPlace {
    pub frame_id: String,
    /// It is the page's own.
    pub is_default: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Challenge {
    pub origin: String,
    scheme: String,
    source: Option<String>,
}

impl Challenge {
    /// And not a proxy's.
    pub fn is_servers_basic(&self) -> bool {
        self.scheme == "basic" && self.source.as_deref() == Some("Server")
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TargetInfo {
    pub url: Unredacted,
    #[serde(rename = "type")]
    kind: String,
}

impl TargetInfo {
    pub fn is_frame(&self) -> bool {
        self.kind == "iframe"
    }
}

// Chrome adds values to its enumerations, so each has room for those that make no difference here.

#[derive(PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum ChooserMode {
    SelectMultiple,
    #[serde(other)]
    Other,
}

#[derive(PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum DetachReason {
    /// The frame goes on in another process.
    Swap,
    #[serde(other)]
    Other,
}

#[derive(PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum NavigationReason {
    FormSubmissionGet,
    FormSubmissionPost,
    #[serde(other)]
    Other,
}

#[derive(PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Disposition {
    CurrentTab,
    #[serde(other)]
    Other,
}

#[derive(PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum NavigationKind {
    DifferentDocument,
    Reload,
    ReloadBypassingCache,
    #[serde(other)]
    Other,
}

#[derive(PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum CommitKind {
    BackForwardCacheRestore,
    #[serde(other)]
    Other,
}

impl RawResponse {
    /// Whether it redirects to an address that Chrome would offer to another app.
    pub fn leads_to_other_app(&self) -> bool {
        let location = self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("location"));
        let scheme = location.and_then(|(_, address)| Some(Url::parse(address.real()).ok()?.scheme().to_owned()));
        (300..400).contains(&self.status_code) && scheme.is_some_and(|scheme| scheme != "http" && scheme != "https")
    }

    /// Whether Chrome would show its own prompt for a login. It doesn't for a scheme such as `Bearer`.
    pub fn asks_for_login(&self) -> bool {
        let challenges = self.headers.iter().filter(|(name, _)| name.to_lowercase().ends_with("-authenticate"));
        let mut schemes = challenges.flat_map(|(_, value)| value.real().split([' ', ',', '\n'])).map(str::to_lowercase);
        matches!(self.status_code, 401 | 407)
            && schemes.any(|scheme| matches!(scheme.as_str(), "basic" | "digest" | "ntlm" | "negotiate"))
    }
}

impl RequestFailed {
    /// Chrome's error, with its reason where that is CORS or a policy.
    pub fn describe(&self) -> String {
        let cors = self.cors_error_status.as_ref().map(|status| format!(", CORS: {}", status.cors_error));
        let blocked = self.blocked_reason.as_ref().map(|reason| format!(", blocked: {reason}"));
        self.error_text.clone() + &cors.or(blocked).unwrap_or_default()
    }
}

impl RequestBegan {
    /// The tracker runs each timer's callback through a function whose name says whether an action set the timer.
    pub fn origin(&self) -> Origin {
        let frames = self.call_frames();
        let has_frame = |name: &str| frames.iter().any(|frame| frame.function_name == name);
        if has_frame("tabwardenTimer") {
            return Origin::CausedTimer;
        }
        if has_frame("tabwardenBackgroundTimer") {
            return Origin::BackgroundTimer;
        }
        let (line, column) = frames.last().map_or((0, 0), |frame| (frame.line_number, frame.column_number));
        Origin::Script { depth: frames.len(), line, column }
    }

    /// Whether it comes from a repeating timer that the page started before any input.
    pub fn is_unprompted(&self) -> bool {
        self.call_frames().iter().any(|frame| frame.function_name == "tabwardenUnpromptedTimer")
    }

    fn call_frames(&self) -> &[super::types::CallFrame] {
        self.initiator.stack.as_ref().map(|stack| stack.call_frames.as_slice()).unwrap_or_default()
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FrameMetadata {
    pub device_width: f64,
    pub device_height: f64,
}
