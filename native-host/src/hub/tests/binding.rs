use protocol::Code;
use protocol::admin::RemoveProfile;
use protocol::fleet::Command;
use protocol::hub_request::{ConfirmRules, SpreadStop};
use protocol::settings::Policy;
use protocol::wire::{Changes, ToBrowser, ToHub};

use super::peers::{Peer, code_of, with_hub};
use crate::hub::state::Hub;

fn stop(agent: &str) -> Command {
    Command::StopAgent { agent: agent.into(), process: None }
}

#[tokio::test]
async fn a_stop_outlasts_its_profile_and_the_hub_and_greets_a_chrome_that_opens_later() {
    with_hub(async |hub| {
        Peer::extension(&hub, "work", vec![]).await.leave(&hub).await;
        let mut home = Peer::extension(&hub, "home", vec![]).await;
        for command in [stop("ann"), stop("bob"), Command::ResumeAgent { agent: "bob".into() }] {
            home.request(SpreadStop { command }).await.unwrap();
        }
        home.leave(&hub).await;
        Peer::client(&hub, None).await.admin(RemoveProfile { name: "home".into() }).await.unwrap();

        let next_hub = Hub::open(hub.home.clone()).unwrap();
        for name in ["work", "never-seen"] {
            let stops = Peer::welcomed(&next_hub, name).await.1.stops;
            assert_eq!(["ann", "bob"].map(|agent| stops.binds(agent, None)), [true, false], "{name}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_stop_between_a_welcome_and_the_first_report_is_not_missed() {
    with_hub(async |hub| {
        let mut home = Peer::extension(&hub, "home", vec![]).await;
        let (mut work, _) = Peer::welcomed(&hub, "work").await;
        home.request(SpreadStop { command: stop("ann") }).await.unwrap();
        work.send(&ToHub::Changes(Box::new(Changes { complete: true, ..Changes::default() }))).await;
        assert!(matches!(work.receive().await, ToBrowser::Command { command, .. } if command == stop("ann")));
    })
    .await;
}

#[tokio::test]
async fn rules_are_confirmed_only_once_they_are_stored() {
    with_hub(async |hub| {
        let mut chrome = Peer::extension(&hub, "chrome", vec![]).await;
        let db = rusqlite::Connection::open(hub.home.database()).unwrap();
        db.execute_batch("CREATE TRIGGER full BEFORE INSERT ON settings BEGIN SELECT RAISE(ABORT, 'no'); END").unwrap();
        let policy = Some(Policy { settings: [("deny".into(), "a.test".into())].into(), ..Policy::default() });
        chrome.tell(ToHub::Changes(Box::new(Changes { policy, ..Changes::default() }))).await;
        assert_eq!(code_of(chrome.request(ConfirmRules).await), Some(Code::Unavailable));

        db.execute_batch("DROP TRIGGER full").unwrap();
        chrome.request(ConfirmRules).await.unwrap();
        assert_eq!(Hub::open(hub.home.clone()).unwrap().profile_views()[0].settings["deny"], "a.test");
    })
    .await;
}
