use std::fs;

use protocol::Code;
use protocol::admin::{GetStatus, NewProfile, RenameProfile};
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
