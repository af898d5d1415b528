//! The events. The worker passes on these and no others.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use url::Url;

use super::input::DragData;
use super::types::{ExceptionDetails, Frame, RemoteObject};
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
    "Target.attachedToTarget" SessionAttached { pub session_id: String }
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
    }
    "Network.responseReceived" ResponseReceived {
        pub request_id: String,
        pub frame_id: Option<String>,
        #[serde(rename = "type")]
        pub kind: ResourceKind,
        pub response: Response,
    }
    "Network.responseReceivedExtraInfo" RawResponse { pub request_id: String, status_code: u32, headers: ResponseHeaders }
    "Network.loadingFinished" RequestFinished { pub request_id: String }
    "Network.loadingFailed" RequestFailed { pub request_id: String, pub error_text: String, pub canceled: Option<bool> }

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
    }
    "Runtime.exceptionThrown" ExceptionThrown { pub exception_details: ExceptionDetails, pub timestamp: f64 }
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

/// `Document`, `XHR`, `Image` and so on.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ResourceKind(String);

impl ResourceKind {
    pub fn is_document(&self) -> bool {
        self.0 == "Document"
    }

    /// A write whose answer the page never sees.
    pub fn is_beacon(&self) -> bool {
        self.0 == "Ping"
    }

    /// Whether what a page shows may depend on it.
    pub fn is_worth_waiting_for(&self) -> bool {
        matches!(self.0.as_str(), "XHR" | "Fetch" | "Script" | "Stylesheet" | "Document")
    }

    pub fn label(&self) -> String {
        self.0.to_lowercase()
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Request {
    pub url: Unredacted,
    pub method: String,
    headers: Headers,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Headers {
    #[serde(rename = "Referer")]
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    referrer: Option<IgnoredAny>,
}

/// Their names are as the server spells them.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct ResponseHeaders(BTreeMap<String, String>);

impl RawResponse {
    /// Whether it redirects to an address that Chrome would offer to another app.
    pub fn leads_to_other_app(&self) -> bool {
        let location = self.headers.0.iter().find(|(name, _)| name.eq_ignore_ascii_case("location"));
        let scheme = location.and_then(|(_, address)| Some(Url::parse(address).ok()?.scheme().to_owned()));
        (300..400).contains(&self.status_code) && scheme.is_some_and(|scheme| scheme != "http" && scheme != "https")
    }

    /// Whether Chrome would show its own prompt for a login. It doesn't for a scheme such as `Bearer`.
    pub fn asks_for_login(&self) -> bool {
        let challenges = self.headers.0.iter().filter(|(name, _)| name.to_lowercase().ends_with("-authenticate"));
        let mut schemes = challenges.flat_map(|(_, value)| value.split([' ', ',', '\n'])).map(str::to_lowercase);
        matches!(self.status_code, 401 | 407)
            && schemes.any(|scheme| matches!(scheme.as_str(), "basic" | "digest" | "ntlm" | "negotiate"))
    }
}

impl Request {
    pub fn has_referrer(&self) -> bool {
        self.headers.referrer.is_some()
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Response {
    pub status: u32,
    pub mime_type: String,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Initiator {
    stack: Option<Stack>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct Stack {
    call_frames: Vec<CallFrame>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct CallFrame {
    function_name: String,
    line_number: i32,
    column_number: i32,
}

impl RequestBegan {
    /// The tracker runs each timer's callback through a function whose name says whether an action set the timer.
    pub fn origin(&self) -> Origin {
        let frames = self.initiator.stack.as_ref().map(|stack| stack.call_frames.as_slice()).unwrap_or_default();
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
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FrameMetadata {
    pub device_width: f64,
    pub device_height: f64,
}
