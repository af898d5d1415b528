use protocol::admin::SetSetting;
use protocol::audit::{Filter, Kind, Record};
use protocol::fleet::{Command, TabEntry};
use protocol::hub_request::{ExportLog, ForwardCommand, StoreRecords, VerifyLog};

use super::peers::{Peer, records, tab, with_hub};
use crate::util::now_ms;

#[tokio::test]
async fn a_change_of_settings_names_its_author() {
    with_hub(async |hub| {
        let mut chrome = Peer::extension(&hub, "chrome", vec![]).await;
        let set = SetSetting { profile: "lab".into(), key: "eval".into(), value: "true".into() };
        Peer::client(&hub, None).await.admin(set).await.unwrap();
        let command = Command::Set { key: "eval".into(), value: "false".into() };
        chrome.request(ForwardCommand { profile: "lab".into(), command }).await.unwrap();
        let told: Vec<_> = records(&hub).into_iter().map(|it| [it.author.unwrap(), it.record.verb].join(" ")).collect();
        assert_eq!(told, ["human set", "cli set", "cli profile_new"]);
    })
    .await;
}

#[tokio::test]
async fn a_change_of_hands_gets_its_tabs_site_unless_it_waited_for_the_hub() {
    with_hub(async |hub| {
        let shop = TabEntry { url: "https://www.shop.test/a".into(), ..tab("shop", "ann") };
        let mut chrome = Peer::extension(&hub, "chrome", vec![shop]).await;
        let taken = |at_ms: u64| {
            let (kind, verb, tab) = (Kind::Ownership, "taken".into(), Some("shop".into()));
            Record { id: at_ms.to_string(), at_ms, kind, verb, tab, ..Record::default() }
        };
        chrome.request(StoreRecords { records: vec![taken(1), taken(now_ms())] }).await.unwrap();
        let sites: Vec<_> = records(&hub).into_iter().map(|entry| entry.record.site).collect();
        assert_eq!(sites, [Some("shop.test".into()), None]);
    })
    .await;
}

#[tokio::test]
async fn the_options_page_verifies_the_log_and_exports_it_in_pieces() {
    with_hub(async |hub| {
        let mut chrome = Peer::extension(&hub, "chrome", vec![]).await;
        let name = Some(format!("={}", "x".repeat(5000)));
        let record = |id: u64| Record { id: id.to_string(), name: name.clone(), ..Record::default() };
        hub.store.append((0..450).map(record)).unwrap();
        let found = chrome.request(VerifyLog).await.unwrap();
        assert_eq!((found.intact, found.faults), (450, vec![]));

        let (mut pieces, mut after_seq) = (Vec::new(), None);
        while pieces.is_empty() || after_seq.is_some() {
            let piece = chrome.request(ExportLog { filter: Filter { after_seq, ..Filter::default() } }).await.unwrap();
            after_seq = piece.after_seq;
            pieces.push(piece.csv);
        }
        let csv = pieces.concat();
        assert!(pieces.len() > 1 && csv.starts_with("time,seq,"));
        assert_eq!((csv.lines().count(), csv.matches(",'=x").count()), (451, 450));
    })
    .await;
}

#[tokio::test]
async fn a_managed_profile_shortens_the_log_only_where_the_owner_has_no_browser() {
    const DAY_MS: u64 = 24 * 3600 * 1000;
    with_hub(async |hub| {
        let set = SetSetting { profile: "lab".into(), key: "audit-days".into(), value: "1".into() };
        Peer::client(&hub, None).await.admin(set).await.unwrap();
        assert_eq!(hub.audit_retention_ms(), DAY_MS);
        let _chrome = Peer::extension(&hub, "chrome", vec![]).await;
        assert_eq!(hub.audit_retention_ms(), 90 * DAY_MS);
    })
    .await;
}
