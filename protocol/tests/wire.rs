//! An older extension must be able to talk to a newer hub, so these spellings stay.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tabwarden_protocol::reply::Footprint;
use tabwarden_protocol::wire::{Request, ToBrowser, ToHub};

fn assert_round_trip<T: Serialize + DeserializeOwned>(message: Value) {
    match serde_json::from_value::<T>(message.clone()) {
        Ok(typed) => assert_eq!(json!(typed), message),
        Err(error) => panic!("{message}: {error}"),
    }
}

#[test]
fn requests_to_the_hub() {
    for request in [
        json!({"for": "store", "records": []}),
        json!({"for": "tab_name", "wanted": null}),
        json!({"for": "check_file", "url": "file:///a", "folders": ["/"], "agent": "a"}),
        json!({"for": "read_files", "paths": ["/a"], "folders": [], "agent": "a"}),
        json!({"for": "keep_download", "path": "/a", "agent": "a"}),
        json!({"for": "command", "profile": "p", "command": {"do": "make_default"}}),
        json!({"for": "spread", "command": {"do": "stop_all"}}),
        json!({"for": "confirm_rules"}),
        json!({"for": "verify_log"}),
    ] {
        assert_round_trip::<ToHub>(json!({"type": "ask", "id": 1, "ask": request}));
    }
    assert_round_trip::<ToBrowser>(json!({"type": "answer", "id": 1, "result": {"Ok": null}}));
}

#[test]
fn messages_for_panels() {
    for output in [json!(null), json!("calm-owl"), json!([])] {
        assert_round_trip::<ToHub>(json!({"type": "done", "id": 1, "result": {"Ok": output}}));
    }
    let update = json!({"type": "sight", "tab": "t", "sight": {"kind": "address", "url": "about:blank"}});
    assert_round_trip::<ToHub>(update.clone());
    assert_round_trip::<ToBrowser>(update);
}

#[test]
fn requests_of_clients() {
    for admin in
        [json!({"do": "status"}), json!({"do": "quit"}), json!({"do": "watch"}), json!({"do": "lend", "name": "p"})]
    {
        assert_round_trip::<Request>(json!({"type": "admin", "id": "1", "admin": admin}));
    }
    assert_round_trip::<Request>(json!({
        "type": "call", "id": "1", "caller": {"agent": "a", "client": "a", "process": null}, "tab": null,
        "action": {"do": "code", "script": ""}, "quiet": false, "budget_ms": 1,
    }));
}

#[test]
fn a_footprint_survives_a_missing_or_unreadable_locator() {
    let mut footprint = json!({"action": {"do": "close"}, "line": ""});
    assert_eq!(serde_json::from_value::<Footprint>(footprint.clone()).unwrap().locator, None);
    footprint["locator"] = json!(format!("text={}", "a".repeat(5000)));
    assert_eq!(serde_json::from_value::<Footprint>(footprint).unwrap().locator, None);
}
