use std::fs;

use protocol::Code;
use protocol::admin::{GetStatus, NewProfile, RemoveProfile, RenameProfile, SetSetting};
use protocol::fleet::{Command, ProfileView};
use protocol::hub_request::ForwardCommand;

use super::peers::{Peer, code_of, with_hub};

fn rename(name: &str, to: &str) -> RenameProfile {
    RenameProfile { name: name.into(), to: to.into() }
}

fn make(name: &str) -> NewProfile {
    NewProfile { name: Some(name.into()) }
}

fn from_page(profile: &str, command: Command) -> ForwardCommand {
    ForwardCommand { profile: profile.into(), command }
}

fn read_only() -> Command {
    Command::Set { key: "read-only".into(), value: "true".into() }
}

async fn view_of(client: &mut Peer, name: &str) -> ProfileView {
    client.admin(GetStatus).await.unwrap().profiles.into_iter().find(|view| view.name == name).unwrap()
}

#[tokio::test]
async fn a_managed_profile_is_renamed_with_its_folder_and_settings() {
    with_hub(async |hub| {
        let mut chrome = Peer::extension(&hub, "chrome", vec![]).await;
        let mut client = Peer::client(&hub, None).await;
        client.admin(make("lab")).await.unwrap();
        fs::write(hub.home.profiles().join("lab/Cookies"), "login").unwrap();
        for to in ["Chrome", "../out", "lab"] {
            assert_eq!(code_of(client.admin(rename("lab", to)).await), Some(Code::BadRequest), "{to}");
        }
        client.admin(rename("lab", "Lab")).await.unwrap();

        chrome.request(from_page("Lab", read_only())).await.unwrap();
        assert_eq!(code_of(client.admin(rename("Lab", "shop")).await), Some(Code::Denied));
        chrome.request(from_page("Lab", Command::RenameProfile { name: "shop".into() })).await.unwrap();
        assert_eq!(view_of(&mut client, "shop").await.settings["read-only"], "true");
        assert_eq!(fs::read_to_string(hub.home.profiles().join("shop/Cookies")).unwrap(), "login");
    })
    .await;
}

#[tokio::test]
async fn what_the_owner_has_set_stays_with_the_name_until_the_owner_removes_the_profile() {
    with_hub(async |hub| {
        let mut chrome = Peer::extension(&hub, "chrome", vec![]).await;
        let mut client = Peer::client(&hub, None).await;
        let remove = |name: &str| RemoveProfile { name: name.into() };
        let loosen = |name: &str| SetSetting { profile: name.into(), key: "read-only".into(), value: "false".into() };
        client.admin(make("lab")).await.unwrap();
        chrome.request(from_page("lab", read_only())).await.unwrap();

        client.admin(remove("lab")).await.unwrap();
        assert_eq!(code_of(client.admin(loosen("LAB")).await), Some(Code::Denied));

        client.admin(remove("LAB")).await.unwrap();
        client.admin(loosen("spare")).await.unwrap();
        client.admin(rename("spare", "lab")).await.unwrap();
        assert_eq!(view_of(&mut client, "lab").await.settings["read-only"], "true");
        assert_eq!(code_of(client.admin(loosen("lab")).await), Some(Code::Denied));

        chrome.request(from_page("lab", Command::RemoveProfile)).await.unwrap();
        client.admin(make("lab")).await.unwrap();
        assert!(view_of(&mut client, "lab").await.settings.is_empty());
    })
    .await;
}
