mod audit_log;
mod binding;
mod full_disk;
mod peers;
mod profiles;

use protocol::Code;
use protocol::admin::{AgentName, GetStatus, MakeDefault, NewProfile, RemoveProfile, SetSetting};
use protocol::audit::{Record, intent_id, outcome_id};
use protocol::fleet::{Command, CommandOutput, TabEntry};
use protocol::hub_request::{ForwardCommand, NewTabName, SpreadStop, StoreRecords};
use protocol::settings::Policy;
use protocol::wire::{Call, Changes, Request, ToBrowser, ToHub};
use serde_json::json;

use self::peers::{Peer, call, code_of, records, tab, with_hub};
use super::clients::MAX_CALLS_PER_CLIENT;
use super::profile_changes::MAX_PROFILES;

fn click(agent: &str, tab: Option<&str>) -> Call {
    call(agent, tab, json!({"do": "click", "target": "e1"}))
}

#[tokio::test]
async fn a_call_goes_to_the_profile_that_has_its_tab_and_its_reply_is_on_record() {
    with_hub(async |hub| {
        let _work = Peer::extension(&hub, "work", vec![tab("mail", "ann")]).await;
        let mut home = Peer::extension(&hub, "home", vec![tab("shop", "ann")]).await;
        home.tell(ToHub::Current { agent: "ann".into(), tab: "shop".into() }).await;
        let mut client = Peer::client(&hub, None).await;
        for sent in [click("bob", Some("shop")), click("ann", None)] {
            client.start(&sent).await;
            let received = home.next_call().await;
            assert_eq!((&received.id, received.tab.as_deref()), (&sent.id, Some("shop")));
            home.answer(&received, "clicked").await;
            assert_eq!(client.reply().await.headline, "clicked");
            let record = records(&hub).remove(0).record;
            assert_eq!((record.id, record.profile.as_deref()), (outcome_id(&sent.id), Some("home")));
        }
        assert_eq!(client.run(&click("bob", None)).await.code, Some(Code::NoTab));
    })
    .await;
}

#[tokio::test]
async fn a_private_tab_is_to_others_as_one_that_does_not_exist() {
    with_hub(async |hub| {
        let mut client = Peer::client(&hub, None).await;
        let missing = client.run(&click("bob", Some("diary"))).await;
        let diary = TabEntry { private_to: Some("ann".into()), ..tab("diary", "ann") };
        let _chrome = Peer::extension(&hub, "chrome", vec![diary]).await;
        assert_eq!(client.run(&click("bob", Some("diary"))).await, missing);
        for (agent, listed) in [("ann", 1), ("bob", 0)] {
            assert_eq!(client.run(&call(agent, None, json!({"do": "tabs"}))).await.tabs.unwrap().len(), listed);
        }
    })
    .await;
}

#[tokio::test]
async fn with_several_profiles_a_new_tab_needs_a_default() {
    with_hub(async |hub| {
        let _home = Peer::extension(&hub, "home", vec![]).await;
        let mut work = Peer::extension(&hub, "work", vec![]).await;
        let mut client = Peer::client(&hub, None).await;
        let open = || call("ann", None, json!({"do": "open", "url": "about:blank"}));
        assert_eq!(client.run(&open()).await.code, Some(Code::BadRequest));
        client.admin(MakeDefault { name: "work".into() }).await.unwrap();
        client.start(&open()).await;
        assert_eq!(work.next_call().await.tab, None);
    })
    .await;
}

#[tokio::test]
async fn a_call_is_sent_again_only_if_it_has_not_begun() {
    with_hub(async |hub| {
        let connect = || Peer::extension(&hub, "chrome", vec![tab("shop", "ann")]);
        let mut client = Peer::client(&hub, None).await;
        let sent = click("ann", Some("shop"));
        let mut chrome = connect().await;
        client.start(&sent).await;
        chrome.next_call().await;
        drop(chrome);

        let mut chrome = connect().await;
        assert_eq!(chrome.next_call().await.id, sent.id);
        let intent = Record { id: intent_id(&sent.id), ..Record::default() };
        chrome.request(StoreRecords { records: vec![intent] }).await.unwrap();
        drop(chrome);
        assert_eq!(client.reply().await.code, Some(Code::OutcomeUnknown));

        let _chrome = connect().await;
        assert_eq!(client.run(&sent).await.code, Some(Code::OutcomeUnknown));
    })
    .await;
}

#[tokio::test]
async fn a_call_is_cancelled_in_the_browser_when_its_client_cancels_or_leaves() {
    with_hub(async |hub| {
        let mut chrome = Peer::extension(&hub, "chrome", vec![tab("shop", "ann")]).await;
        let mut client = Peer::client(&hub, Some("p1")).await;
        let cancelled = |message| if let ToBrowser::Cancel { id } = message { Some(id) } else { None };
        client.start(&click("ann", Some("shop"))).await;
        let id = chrome.next_call().await.id;
        client.send(&Request::Cancel { id: id.clone() }).await;
        assert_eq!(chrome.expect(cancelled).await, id);

        client.start(&click("ann", Some("shop"))).await;
        let id = chrome.next_call().await.id;
        drop(client);
        assert_eq!(chrome.expect(cancelled).await, id);
        assert_eq!(chrome.receive::<ToBrowser>().await, ToBrowser::Left { process: "p1".into() });
    })
    .await;
}

#[tokio::test]
async fn no_two_tabs_or_processes_get_one_name() {
    with_hub(async |hub| {
        let _work = Peer::extension(&hub, "work", vec![tab("mail", "ann")]).await;
        let mut home = Peer::extension(&hub, "home", vec![]).await;
        let wanted = |name: &str| NewTabName { wanted: Some(name.into()) };
        assert_eq!(code_of(home.request(wanted("mail")).await), Some(Code::BadRequest));
        assert_eq!(home.request(wanted("shop")).await.unwrap(), "shop");
        assert_eq!(code_of(home.request(wanted("shop")).await), Some(Code::BadRequest));

        let mut first = Peer::client(&hub, Some("p1")).await;
        let mut second = Peer::client(&hub, Some("p2")).await;
        let name = || AgentName { wanted: "bot".into() };
        assert_eq!(first.admin(name()).await.unwrap(), "bot");
        assert_eq!(second.admin(name()).await.unwrap(), "bot-2");
        assert_eq!(first.admin(name()).await.unwrap(), "bot");
    })
    .await;
}

#[tokio::test]
async fn a_client_only_tightens_what_the_owner_has_set() {
    with_hub(async |hub| {
        let mut chrome = Peer::extension(&hub, "chrome", vec![]).await;
        let mut client = Peer::client(&hub, None).await;
        let set = |profile: &str, value: &str| SetSetting {
            profile: profile.into(),
            key: "max-tabs".into(),
            value: value.into(),
        };
        assert_eq!(client.admin(set("lab", " 50 ")).await.unwrap(), "50");
        let command = Command::Set { key: "max-tabs".into(), value: "8".into() };
        assert_eq!(chrome.request(ForwardCommand { profile: "lab".into(), command }).await, Ok(CommandOutput::Done));
        assert_eq!(code_of(client.admin(set("lab", "9")).await), Some(Code::Denied));
        assert_eq!(client.admin(set("lab", "7")).await.unwrap(), "7");
        assert_eq!(code_of(client.admin(set("chrome", "1")).await), Some(Code::Denied));
        assert_eq!(code_of(client.admin(set("unmade", "many")).await), Some(Code::BadRequest));
        assert_eq!(client.admin(GetStatus).await.unwrap().profiles.len(), 2);
    })
    .await;
}

#[tokio::test]
async fn an_owners_profile_that_restricts_agents_cannot_be_forgotten() {
    for (key, value, refusal) in
        [("deny", "a.test", Some(Code::Denied)), ("enabled", "false", Some(Code::Denied)), ("enabled", "true", None)]
    {
        with_hub(async |hub| {
            let mut chrome = Peer::extension(&hub, "chrome", vec![]).await;
            let policy = Some(Policy { settings: [(key.into(), value.into())].into(), ..Policy::default() });
            chrome.tell(ToHub::Changes(Box::new(Changes { policy, ..Changes::default() }))).await;
            chrome.leave(&hub).await;
            let mut client = Peer::client(&hub, None).await;
            assert_eq!(
                code_of(client.admin(RemoveProfile { name: "chrome".into() }).await),
                refusal,
                "{key} = {value}"
            );
        })
        .await;
    }
}

#[tokio::test]
async fn a_stop_reaches_profiles_that_are_closed_or_made_later() {
    with_hub(async |hub| {
        let mut chrome = Peer::extension(&hub, "chrome", vec![]).await;
        let mut client = Peer::client(&hub, None).await;
        client.admin(NewProfile { name: Some("before".into()) }).await.unwrap();
        chrome
            .request(SpreadStop { command: Command::StopAgent { agent: "ann".into(), process: None } })
            .await
            .unwrap();
        client.admin(NewProfile { name: Some("after".into()) }).await.unwrap();
        let profiles = client.admin(GetStatus).await.unwrap().profiles;
        let stopped_in: Vec<_> = profiles.iter().filter(|it| it.stops.binds("ann", None)).map(|it| &it.name).collect();
        assert_eq!(stopped_in, ["after", "before"]);
    })
    .await;
}

#[tokio::test]
async fn calls_and_profiles_are_bounded() {
    with_hub(async |hub| {
        let _chrome = Peer::extension(&hub, "chrome", vec![tab("shop", "ann")]).await;
        let mut client = Peer::client(&hub, None).await;
        for _ in 0..MAX_CALLS_PER_CLIENT {
            client.start(&click("ann", Some("shop"))).await;
        }
        assert_eq!(client.run(&click("ann", Some("shop"))).await.code, Some(Code::Full));
        for _ in 1..MAX_PROFILES {
            client.admin(NewProfile { name: None }).await.unwrap();
        }
        assert_eq!(code_of(client.admin(NewProfile { name: None }).await), Some(Code::Full));
    })
    .await;
}

#[tokio::test]
async fn a_connection_outlives_a_malformed_message() {
    with_hub(async |hub| {
        let mut chrome = Peer::extension(&hub, "chrome", vec![]).await;
        chrome.send(&json!({"type": "unheard_of"})).await;
        assert!(chrome.request(NewTabName { wanted: None }).await.is_ok());
        let mut client = Peer::client(&hub, None).await;
        for malformed in [json!({"type": "call", "id": "1"}), json!([]), json!(5)] {
            client.send(&malformed).await;
            assert_eq!(client.reply().await.code, Some(Code::BadRequest));
        }
        assert!(client.admin(GetStatus).await.is_ok());
    })
    .await;
}
