//! MCP's stdio transport, with a size limit, and a `bad_request` for any line that can't be read.

use std::io::{self, ErrorKind};

use protocol::{Failure, MAX_MESSAGE_BYTES};
use rmcp::RoleServer;
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::{Mutex, SetOnce, mpsc};
use tracing::{info, warn};

use crate::framing;

/// How much of each end of an unreadable line is searched for its id.
const END_BYTES: usize = 300;

static STDOUT: Mutex<()> = Mutex::const_new(());
/// Why standard output can't be written, unless it is that the client has gone.
static OUTPUT_ERROR: SetOnce<String> = SetOnce::const_new();

pub struct Stdio(mpsc::Receiver<RxJsonRpcMessage<RoleServer>>);

impl Stdio {
    /// `closed` is dropped when the client closes standard input.
    pub fn open(closed: impl Send + 'static) -> Self {
        let (sender, messages) = mpsc::channel(64);
        tokio::spawn(async move {
            if let Err(error) = read_lines(sender).await {
                info!("reading from the MCP client has stopped: {error}");
            }
            drop(closed);
        });
        Self(messages)
    }
}

async fn write_line(mut line: Vec<u8>) -> io::Result<()> {
    line.push(b'\n');
    let _turn = STDOUT.lock().await;
    let mut stdout = tokio::io::stdout();
    let written = stdout.write_all(&line).await.and(stdout.flush().await);
    if let Some(error) = written.as_ref().err().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
        let _ = OUTPUT_ERROR.set(error.to_string());
    }
    written
}

pub async fn output_has_failed() {
    OUTPUT_ERROR.wait().await;
}

pub fn output_error() -> Option<&'static String> {
    OUTPUT_ERROR.get()
}

async fn read_lines(messages: mpsc::Sender<RxJsonRpcMessage<RoleServer>>) -> io::Result<()> {
    let mut stdin = BufReader::with_capacity(1 << 16, tokio::io::stdin());
    loop {
        let mut line = Vec::new();
        if (&mut stdin).take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        let oversized = line.len() > MAX_MESSAGE_BYTES && !line.ends_with(b"\n");
        while oversized && !line.ends_with(b"\n") {
            line.drain(END_BYTES..line.len() - END_BYTES);
            if (&mut stdin).take(1 << 20).read_until(b'\n', &mut line).await? == 0 {
                return Ok(());
            }
        }
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        let failure = match serde_json::from_slice(text) {
            _ if oversized => framing::oversized(),
            Ok(message) => {
                messages.send(message).await.map_err(io::Error::other)?;
                continue;
            }
            Err(_) if text.is_empty() => continue,
            Err(error) => Failure::bad_request(format!(
                "the message is malformed: {error}. Send one JSON-RPC message on each line."
            )),
        };
        match refusal(text, &failure) {
            Some(refusal) => write_line(framing::encode(&refusal)).await?,
            None => warn!("dropped an unreadable notification of {} bytes from the MCP client", text.len()),
        }
    }
}

/// `None` for a notification, which gets no answer.
fn refusal(line: &[u8], failure: &Failure) -> Option<Value> {
    let ends = [&line[..line.len().min(END_BYTES)], &line[line.len().saturating_sub(END_BYTES)..]]
        .map(String::from_utf8_lossy);
    let id_in = |text: &str| {
        let rest = text.split_once("\"id\"")?.1.trim_start().strip_prefix(':')?;
        Value::deserialize(&mut serde_json::Deserializer::from_str(rest))
            .ok()
            .filter(|id| id.is_number() || id.is_string())
    };
    let has = |word: &str| ends.iter().any(|end| end.contains(word));
    Some(match ends.iter().find_map(|end| id_in(end)) {
        Some(id) if has("\"tools/call\"") => {
            let content = json!([{"type": "text", "text": failure.to_string()}]);
            json!({"jsonrpc": "2.0", "id": id, "result": {"resultType": "complete", "content": content, "isError": true}})
        }
        None if has("\"notifications/") => return None,
        id => {
            json!({"jsonrpc": "2.0", "error": {"code": if id.is_some() { -32600 } else { -32700 }, "message": failure.to_string()}, "id": id})
        }
    })
}

impl rmcp::transport::Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: TxJsonRpcMessage<RoleServer>) -> impl Future<Output = io::Result<()>> + Send + 'static {
        write_line(framing::encode(&message))
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        self.0.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
