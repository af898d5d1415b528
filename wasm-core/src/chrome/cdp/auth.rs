//! HTTP authentication, which a stored secret answers, or the owner of a managed tab in the panel.

use serde::Serialize;

use crate::chrome::method::{Cdp, Unused, methods};

methods! {
    receiver: Cdp;
    checked_as: Schema, by schemars::JsonSchema;

    free "Fetch.enable" ReportLogins { patterns: [Documents; 1], handle_auth_requests: bool } -> Unused;
    free "Fetch.continueWithAuth" CancelLogin { request_id: String, auth_challenge_response: Response } -> Unused;
    free "Fetch.continueWithAuth" LeaveLoginToChrome { request_id: String, auth_challenge_response: Response } -> Unused;
    permit "Fetch.continueWithAuth" AnswerLogin { request_id: String, auth_challenge_response: Response } -> Unused;
}

impl ReportLogins {
    /// Chrome reports them only for requests that it also pauses.
    pub const OF_DOCUMENTS: Self =
        Self { patterns: [Documents { resource_type: "Document" }], handle_auth_requests: true };
}

impl CancelLogin {
    pub fn new(request_id: String) -> Self {
        let (username, password) = Default::default();
        Self { request_id, auth_challenge_response: Response { response: Kind::CancelAuth, username, password } }
    }
}

impl LeaveLoginToChrome {
    pub fn new(request_id: String) -> Self {
        let (username, password) = Default::default();
        Self { request_id, auth_challenge_response: Response { response: Kind::Default, username, password } }
    }
}

impl AnswerLogin {
    pub fn new(request_id: String, username: String, password: String) -> Self {
        let response = Kind::ProvideCredentials;
        Self { request_id, auth_challenge_response: Response { response, username, password } }
    }
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct Documents {
    resource_type: &'static str,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Response {
    response: Kind,
    username: String,
    password: String,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
enum Kind {
    Default,
    CancelAuth,
    ProvideCredentials,
}
