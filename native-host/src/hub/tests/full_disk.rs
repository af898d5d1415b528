use protocol::admin::NewProfile;
use protocol::wire::{Call, Changes, Greeting, ToHub};
use protocol::{Code, VERSION};
use serde_json::json;
use tokio::time::Instant;

use super::peers::{Peer, call, tab, with_hub};
use crate::hub::profile::ManagedBrowser;
use crate::hub::state::Hub;

#[tokio::test]
async fn a_tab_that_could_not_be_stored_is_stored_once_there_is_room() {
    with_hub(async |hub| {
        let db = rusqlite::Connection::open(hub.home.database()).unwrap();
        db.execute_batch("CREATE TRIGGER full BEFORE INSERT ON tabs BEGIN SELECT RAISE(ABORT, 'no'); END").unwrap();
        let _chrome = Peer::extension(&hub, "chrome", vec![tab("shop", "ann")]).await;
        hub.disk_was_full.set(true);
        db.execute_batch("DROP TRIGGER full").unwrap();
        Peer::client(&hub, None).await.run(&call("ann", None, json!({"do": "tabs"}))).await;
        assert!(Hub::open(hub.home.clone()).unwrap().find_tab("shop").is_some());
    })
    .await;
}

#[tokio::test]
async fn a_managed_browser_that_does_not_answer_is_closed_only_after_a_full_disk() {
    with_hub(async |hub| {
        let mut client = Peer::client(&hub, None).await;
        client.admin(NewProfile { name: Some("lab".into()) }).await.unwrap();
        let browser = ManagedBrowser {
            token: "t".into(),
            started_at: Instant::now(),
            came_up: true,
            stopping: false,
            commands: None,
            asks_about_certificates: false,
        };
        hub.with_profile("lab", |profile| profile.browser = Some(browser)).unwrap();
        let mut lab = Peer::connect(&hub, Greeting::Relay { token: Some("t".into()) }).await;
        lab.send(&ToHub::Hello { instance: "lab".into(), version: VERSION.into(), browser: "lab".into() }).await;
        lab.tell(ToHub::Changes(Box::new(Changes { tabs: vec![tab("shop", "ann")], ..Changes::default() }))).await;

        for after_full_disk in [false, true] {
            hub.last_full_disk.set(after_full_disk.then(Instant::now));
            let unanswered = Call { budget_ms: 1, ..call("ann", Some("shop"), json!({"do": "snapshot"})) };
            assert_eq!(client.run(&unanswered).await.code, Some(Code::Timeout));
            let is_closing = hub.with_profile("lab", |profile| profile.browser.as_ref().unwrap().stopping);
            assert_eq!(is_closing, Ok(after_full_disk));
        }
    })
    .await;
}
