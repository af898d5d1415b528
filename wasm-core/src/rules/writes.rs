//! Which requests wait for the owner under `confirm` at `writes`, and what tells one from another.

use base64::prelude::*;
use protocol::shorten;
use protocol::site::Site;
use protocol::write::{Write, WriteKind};
use serde_json::Value;
use sha2::{Digest, Sha256};
use url::Url;

use super::redaction::{Masks, Unredacted};
use crate::view::credentials::mask_text;
use crate::view::fields::{self, Body};

const MAX_PATH_CHARS: usize = 200;
/// The keys of a GraphQL request.
const GRAPHQL_KEYS: [&str; 4] = ["query", "variables", "operationName", "extensions"];

pub struct OutgoingRequest<'a> {
    pub id: &'a str,
    pub method: &'a str,
    pub url: Url,
    pub body: Body,
}

pub fn may_change_something(method: &str) -> bool {
    !matches!(method, "GET" | "HEAD" | "OPTIONS")
}

/// In doubt it is none, which only costs a question.
pub fn is_graphql_query(request: &OutgoingRequest) -> bool {
    let is_query = |call: &Value| {
        let has_no_more = call.as_object().is_some_and(|call| call.keys().all(|key| GRAPHQL_KEYS.contains(&&**key)));
        has_no_more && call["query"].as_str().is_some_and(only_reads)
    };
    match serde_json::from_str(&request.body.text) {
        _ if request.method != "POST" || !request.body.is_whole => false,
        Ok(Value::Array(batch)) => !batch.is_empty() && batch.iter().all(is_query),
        Ok(call) => is_query(&call),
        Err(_) => request.body.content_type.starts_with("application/graphql") && only_reads(&request.body.text),
    }
}

fn only_reads(document: &str) -> bool {
    let code: String = document.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
    let start = code.trim_start();
    let selects = code.split_once('{').is_some_and(|(_, fields)| !fields.trim_start().starts_with(['"', '}']));
    let starts_well = start.starts_with('{') || matches!(words_of(start).next(), Some("query" | "fragment"));
    selects && starts_well && !words_of(document).any(|word| word == "mutation")
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// `shown` masks every secret. `stored` masks those that no fingerprint may depend on, since that is written down.
pub fn describe(request: &OutgoingRequest, site: Site, shown: &Masks, stored: &Masks) -> Write {
    let redact = |text: &str| shown.redact(&Unredacted::new(text));
    // A session's id may follow a semicolon.
    let path = shorten(&mask_text(&redact(request.url.path().split(';').next().unwrap_or_default())), MAX_PATH_CHARS);
    let all = fields::of_request(&request.url, &request.body);
    let (fields, has_more) = fields::for_owner(&all, &redact);
    let operation = operation_of(&request.body).map(|name| shorten(&redact(&name), 80));
    let kind = WriteKind { site, method: shorten(request.method, 20), route: route_of(&path), operation };

    let origin = request.url.origin().ascii_serialization();
    // Of a body that Chrome has not shown, nobody can say that it is the same.
    let id = if request.body.is_whole { "" } else { request.id };
    let values = all.iter().filter(|field| !field.is_csrf_token()).flat_map(|field| [&*field.name, &field.value]);
    let mut digest = Sha256::new();
    for part in [request.method, &origin, request.url.path(), id].into_iter().chain(values) {
        digest.update(Value::from(stored.redact(&Unredacted::new(part))).to_string());
    }
    let fingerprint = BASE64_STANDARD.encode(digest.finalize());
    Write { kind, path, fields, has_more: has_more || !request.body.is_whole, fingerprint }
}

/// Such as `POST shop.example/orders`.
pub fn label_of(write: &Write) -> String {
    format!("{} {}{}", write.kind.method, write.kind.site, write.path)
}

fn route_of(path: &str) -> String {
    let is_id = |segment: &str| {
        let digits = segment.matches(|c: char| c.is_ascii_digit()).count();
        digits > 0 && (digits == segment.len() || (segment.len() >= 16 && digits >= 3))
    };
    path.split('/').map(|segment| if is_id(segment) { "*" } else { segment }).collect::<Vec<_>>().join("/")
}

/// What a GraphQL or JSON-RPC request calls, or each of a batch.
fn operation_of(body: &Body) -> Option<String> {
    let name_of = |call: &Value| {
        let declared = call["query"].as_str().and_then(name_of_mutation);
        let procedure = call["method"].as_str().filter(|_| call["jsonrpc"].is_string());
        call["operationName"].as_str().filter(|name| !name.is_empty()).or(declared).or(procedure).map(str::to_owned)
    };
    match serde_json::from_str(&body.text).ok()? {
        Value::Array(batch) => Some(batch.iter().map(name_of).collect::<Option<Vec<_>>>()?.join(", ")),
        call => name_of(&call),
    }
}

/// One without a name is known by its first field.
fn name_of_mutation(document: &str) -> Option<&str> {
    let rest = document.split_once("mutation")?.1.trim_start();
    let from_name = if rest.starts_with(['(', '{', '@']) { rest.split_once('{')?.1 } else { rest };
    Some(from_name.split(['(', '{', '}', '@']).next()?.trim())
}

#[cfg(test)]
mod tests {
    use protocol::secret::{Secret, SecretValue};
    use serde_json::json;

    use super::*;
    use crate::rules::redaction::Redactor;

    fn post(path: &str, content_type: &str, text: impl ToString) -> OutgoingRequest<'static> {
        let body = Body { content_type: content_type.into(), text: text.to_string(), is_whole: true };
        OutgoingRequest { id: "1", method: "POST", url: format!("https://a.test{path}").parse().unwrap(), body }
    }

    fn described(path: &str, content_type: &str, text: impl ToString) -> Write {
        let mut redactor = Redactor::default();
        for code in ["123456", "654321"] {
            redactor.remember_stored(&Secret::default(), &SecretValue(code.into()));
        }
        let masks = redactor.masks_of_stored();
        describe(&post(path, content_type, text), "a.test".parse().unwrap(), &masks, &masks)
    }

    #[test]
    fn only_what_is_surely_a_graphql_query_goes_without_a_question() {
        let query = |text| json!({"query": text, "variables": {"mutation": 1}});
        for (body, expected) in [
            (query("query Cart { cart { id } }"), true),
            (query("# The cart\n{ cart { id } }"), true),
            (json!([query("{a}"), query("fragment F on A {b} query {a {...F}}")]), true),
            (query("mutation { pay }"), false),
            (query("query A { a } mutation B { pay }"), false),
            (query("query A { a(b: \"#\") } mutation B { pay }"), false),
            (json!([query("{a}"), query("mutation{pay}")]), false),
            (query("DELETE FROM orders"), false),
            (query(r#"{"drop": "orders"}"#), false),
            (json!({"query": "{a}", "delete": true}), false),
            (json!({"extensions": {"persistedQuery": {}}}), false),
            (json!([]), false),
        ] {
            assert_eq!(is_graphql_query(&post("/", "application/json", &body)), expected, "{body}");
        }
    }

    #[test]
    fn the_same_request_again_is_known_despite_a_new_token_code_or_boundary() {
        let form = |text| described("/pay", "application/x-www-form-urlencoded", text).fingerprint;
        assert_eq!(form("sum=5&_csrf=a&n=123456"), form("sum=5&_csrf=b&n=654321"));
        assert_ne!(form("sum=5"), form("sum=500"));
        assert_ne!(form("password=one"), form("password=other"));
        assert_ne!(described("/pay/1", "", "").fingerprint, described("/pay/2", "", "").fingerprint);
        let parts = |mark: &str| {
            let body = format!("--{mark}\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n1\r\n--{mark}--\r\n");
            described("/", &format!("multipart/form-data; boundary={mark}"), body).fingerprint
        };
        assert_eq!(parts("x1"), parts("y2"));
    }

    #[test]
    fn a_kind_is_a_route_and_an_operation() {
        let kind = |path, body| described(path, "application/json", body).kind;
        assert_eq!(kind("/v2/carts/17/lines/3f2a9c1e-77aa-4b1c-9d3e", json!({})).route, "/v2/carts/*/lines/*");
        for (body, operation) in [
            (json!({"query": "mutation Like($id: ID) { like(id: $id) }"}), Some("Like")),
            (json!({"query": "mutation { pay }"}), Some("pay")),
            (json!({"query": "mutation ($id: ID!) { a: like(id: $id) }", "operationName": ""}), Some("a: like")),
            (json!({"jsonrpc": "2.0", "method": "save"}), Some("save")),
            (json!({"method": "card"}), None),
        ] {
            assert_eq!(kind("/api", body).operation.as_deref(), operation);
        }
    }
}
