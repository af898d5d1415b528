//! `tabwarden host`: carries messages between Chrome's native messaging port and the hub, and understands none.
//!
//! It ends when either side does. The extension then starts a new one, and so knows that the hub is new.

use std::time::Duration;

use anyhow::Result;
use protocol::wire::Greeting;
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, watch};
use tracing::{info, warn};

use crate::environment::{TOKEN_VARIABLE, env_text};
use crate::framing::{self, Frame};
use crate::home::Home;
use crate::{hub_start, ipc};

const QUIT_POLL: Duration = Duration::from_millis(400);

pub async fn run(home: Home) -> Result<()> {
    let (sender, mut from_chrome) = mpsc::channel(64);
    let (message_count, counted) = watch::channel(0_u64);
    let read_chrome = async {
        let mut stdin = BufReader::new(tokio::io::stdin());
        while let Ok(frame) = framing::read(&mut stdin).await {
            match frame {
                Frame::Message(message) => sender.send(message).await?,
                Frame::Oversized => warn!("the relay dropped a message from the extension that is over the size limit"),
            }
            message_count.send_modify(|count| *count += 1);
        }
        Ok(())
    };
    let carry = async {
        let token = env_text(TOKEN_VARIABLE);
        let (from_hub, mut to_hub) = tokio::io::split(connect_to_hub(&home, token.is_some(), counted).await?);
        framing::write(&mut to_hub, &framing::encode(&Greeting::Relay { token })).await?;
        let chrome_to_hub = async {
            while let Some(message) = from_chrome.recv().await {
                framing::write(&mut to_hub, &message).await?;
            }
            to_hub.shutdown().await
        };
        let hub_to_chrome = async {
            let mut from_hub = BufReader::new(from_hub);
            let mut stdout = tokio::io::stdout();
            while let Ok(frame) = framing::read(&mut from_hub).await {
                let Frame::Message(message) = frame else {
                    warn!("the relay ends on a message from the hub that is over the size limit");
                    break;
                };
                for piece in framing::for_chrome(message) {
                    framing::write(&mut stdout, &piece).await?;
                }
            }
            Ok(())
        };
        Ok(tokio::select! { ended = chrome_to_hub => ended, ended = hub_to_chrome => ended }?)
    };
    let ended: Result<()> = tokio::select! { ended = read_chrome => ended, ended = carry => ended };
    ended.inspect_err(|error| info!("a relay has ended: {error:#}"))
}

async fn connect_to_hub(home: &Home, managed: bool, mut message_count: watch::Receiver<u64>) -> Result<ipc::Stream> {
    // A managed browser belongs to the hub that started it.
    if managed {
        return Ok(ipc::connect(home).await?);
    }
    let until_hub_is_wanted = async {
        while home.quit_marker().exists() {
            tokio::time::sleep(QUIT_POLL).await;
        }
    };
    // Until it is welcomed, the extension follows its hello only with what can't wait for an agent to start a hub.
    tokio::select! { () = until_hub_is_wanted => {}, _ = message_count.wait_for(|count| *count > 1) => {} }
    Ok(hub_start::connect(home).await?)
}
