//! Messages as JSON after a four-byte little-endian length: Chrome's native messaging format, used on the
//! hub's socket too.

use std::io;

use protocol::MAX_MESSAGE_BYTES;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc::{self, error::TrySendError};
use tracing::{info, warn};

use crate::log;

/// Chrome closes the port on a larger message from the host.
const CHROME_LIMIT_BYTES: usize = 1 << 20;
/// Escaping JSON text once more at most doubles it.
const CHUNK_BYTES: usize = CHROME_LIMIT_BYTES / 2 - 100;
const QUEUED_MESSAGES: usize = 1024;

#[derive(Debug, PartialEq)]
pub enum Frame {
    Message(Vec<u8>),
    /// Skipped unread, so the stream can go on.
    Oversized,
}

impl Frame {
    /// The error quotes nothing of the message.
    pub fn parse<T: DeserializeOwned>(&self) -> io::Result<T> {
        let problem = match self {
            Self::Message(message) => match serde_json::from_slice(message) {
                Ok(parsed) => return Ok(parsed),
                Err(error) => format!("{} in {} bytes", log::without_values(&error), message.len()),
            },
            Self::Oversized => format!("larger than {} MiB", MAX_MESSAGE_BYTES >> 20),
        };
        Err(io::Error::new(io::ErrorKind::InvalidData, problem))
    }
}

pub fn oversized() -> protocol::Failure {
    protocol::Failure::bad_request(format!(
        "the message is larger than the limit of {} MiB. Send less.",
        MAX_MESSAGE_BYTES >> 20
    ))
}

pub async fn read(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Frame> {
    let length = stream.read_u32_le().await?;
    let mut body = stream.take(length.into());
    if length as usize > MAX_MESSAGE_BYTES {
        tokio::io::copy(&mut body, &mut tokio::io::sink()).await?;
        return Ok(Frame::Oversized);
    }
    let mut message = vec![0; length as usize];
    body.read_exact(&mut message).await?;
    Ok(Frame::Message(message))
}

/// Reads one message. The error quotes nothing of it.
pub async fn read_json<T: DeserializeOwned>(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<T> {
    read(stream).await?.parse()
}

pub async fn write(stream: &mut (impl AsyncWrite + Unpin), message: &[u8]) -> io::Result<()> {
    let length = u32::try_from(message.len()).map_err(io::Error::other)?;
    stream.write_all(&[&length.to_le_bytes(), message].concat()).await?;
    stream.flush().await
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).unwrap_or_else(|_| {
        warn!("a message could not be written as JSON");
        Vec::new()
    })
}

/// The message itself, or chunks that extension/worker/native.js joins again.
pub fn for_chrome(message: Vec<u8>) -> Vec<Vec<u8>> {
    if message.len() <= CHROME_LIMIT_BYTES {
        return vec![message];
    }
    let text = String::from_utf8_lossy(&message);
    let mut rest = &*text;
    let mut chunks = Vec::new();
    while !rest.is_empty() {
        let (chunk, after) = rest.split_at(rest.floor_char_boundary(CHUNK_BYTES));
        rest = after;
        chunks.push(encode(&json!({"type": "chunk", "text": chunk, "last": rest.is_empty()})));
    }
    chunks
}

/// The sending half of a connection. A task of its own writes, so a slow peer holds up nobody.
#[derive(Clone)]
pub struct Outbox {
    queue: mpsc::Sender<Vec<u8>>,
    /// What the log calls the other end.
    peer: &'static str,
}

impl Outbox {
    pub fn new(mut stream: impl AsyncWrite + Unpin + Send + 'static, peer: &'static str) -> Self {
        let (queue, mut queued) = mpsc::channel::<Vec<u8>>(QUEUED_MESSAGES);
        tokio::spawn(async move {
            while let Some(message) = queued.recv().await {
                if let Err(error) = write(&mut stream, &message).await {
                    info!("dropped {} for {peer}: {error}", protocol::counted(queued.len() + 1, "message"));
                    break;
                }
            }
        });
        Self { queue, peer }
    }

    /// `false` if the peer is gone, or so far behind that the queue is full.
    pub fn send(&self, message: &impl Serialize) -> bool {
        self.send_encoded(encode(message))
    }

    pub fn send_encoded(&self, message: Vec<u8>) -> bool {
        match self.queue.try_send(message) {
            Ok(()) => return true,
            Err(TrySendError::Full(_)) => warn!("dropped a message for {}, whose queue is full", self.peer),
            Err(TrySendError::Closed(_)) => info!("dropped a message for {}, which has gone", self.peer),
        }
        false
    }

    /// Whether there is room for something that may as well be dropped, such as a picture.
    pub fn is_keeping_up(&self) -> bool {
        self.queue.capacity() + 8 > QUEUED_MESSAGES
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read_all(mut bytes: &[u8]) -> Vec<Frame> {
        std::iter::from_fn(|| read(&mut bytes).now_or_never()?.ok()).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn messages_come_out_as_they_went_in_and_a_cut_one_is_never_delivered(messages: Vec<Vec<u8>>, cut in 1..4usize) {
            let mut stream = Vec::new();
            for message in &messages {
                write(&mut stream, message).now_or_never().unwrap().unwrap();
            }
            let frames: Vec<_> = messages.into_iter().map(Frame::Message).collect();
            prop_assert_eq!(&read_all(&stream), &frames);
            prop_assert_eq!(&read_all(&stream[..stream.len().saturating_sub(cut)]), &frames[..frames.len().saturating_sub(1)]);
        }

        #[test]
        fn chunks_fit_chromes_limit_and_join_again(unit in r#"["\\\x01é日😀a]{1,5}"#, times in 200_000..400_000usize) {
            let message = encode(&unit.repeat(times));
            let chunks = for_chrome(message.clone());
            prop_assert!(chunks.iter().all(|chunk| chunk.len() <= CHROME_LIMIT_BYTES));
            if chunks != [message.clone()] {
                let text = |chunk: &Vec<u8>| serde_json::from_slice::<serde_json::Value>(chunk).unwrap()["text"].as_str().unwrap().to_owned();
                prop_assert!(chunks.iter().map(text).collect::<String>().into_bytes() == message);
            }
        }
    }

    #[tokio::test]
    async fn the_queue_for_a_peer_that_does_not_read_is_bounded() {
        let (stream, _peer) = tokio::io::duplex(1);
        let outbox = Outbox::new(stream, "a test");
        assert_eq!((0..2 * QUEUED_MESSAGES).filter(|number| outbox.send(number)).count(), QUEUED_MESSAGES);
    }

    #[test]
    fn the_stream_goes_on_after_an_oversized_message() {
        let mut stream = Vec::new();
        for message in [&vec![b' '; MAX_MESSAGE_BYTES + 1][..], b"{}"] {
            write(&mut stream, message).now_or_never().unwrap().unwrap();
        }
        assert_eq!(read_all(&stream), [Frame::Oversized, Frame::Message(b"{}".to_vec())]);
    }
}
