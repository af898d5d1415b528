//! Reads a PDF's text in a process of its own: the file is a stranger's, and may make the parser panic, loop or swell.
//!
//! That process is `tabwarden pdf-text`. It writes a line of JSON for the document and then one for each page, so the
//! pages that it read before its end are not lost.

mod layout;

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Stdio;
use std::time::Duration;

use anyhow::Context;
use base64::prelude::*;
use pdf_extract::{Document, Object, ObjectId, decode_text_string, output_doc_page};
use protocol::Failure;
use protocol::hub_request::{ExtractPdfText, PdfText};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use self::layout::Layout;
use crate::home::runnable_binary;
use crate::util::Outcome;

/// With the wait for a turn, and less than the core waits for the hub.
const PATIENCE: Duration = Duration::from_secs(8);
const MAX_TEXT_BYTES: u64 = 2 << 20;
#[cfg(target_os = "linux")]
const MAX_MEMORY_BYTES: u64 = 1 << 30;

static TURNS: Semaphore = Semaphore::const_new(2);

pub async fn extract(request: &ExtractPdfText) -> Outcome<PdfText> {
    let mut lines = Vec::new();
    if let Ok(Err(error)) = timeout(PATIENCE, run_reader(request, &mut lines)).await {
        return Err(Failure::unavailable(format!("the reader of PDFs did not run: {error:#}")));
    }
    let mut lines = lines.iter();
    Ok(match lines.next().and_then(|line| serde_json::from_str(line).ok()) {
        Some(PdfText::Pages { count, .. }) => {
            let pages: Vec<_> = lines.map_while(|line| serde_json::from_str(line).ok()).collect();
            if pages.is_empty() && count > 0 { PdfText::TooHard } else { PdfText::Pages { pages, count } }
        }
        verdict => verdict.unwrap_or(PdfText::TooHard),
    })
}

async fn run_reader(request: &ExtractPdfText, lines: &mut Vec<String>) -> anyhow::Result<()> {
    let _turn = TURNS.acquire().await?;
    let mut command = Command::new(runnable_binary()?);
    command.args(["pdf-text", &request.first_page.to_string()]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    #[cfg(windows)]
    command.creation_flags(windows_sys::Win32::System::Threading::CREATE_NO_WINDOW);
    let mut reader = command.spawn()?;
    reader.stdin.take().context("it has no input")?.write_all(request.base64.as_bytes()).await?;
    let mut output = BufReader::new(reader.stdout.take().context("it has no output")?.take(MAX_TEXT_BYTES)).lines();
    // The limit may cut a line within a character.
    while let Ok(Some(line)) = output.next_line().await {
        lines.push(line);
    }
    Ok(())
}

/// The reader's own side: from base64 on standard input to lines on standard output.
pub fn serve(first_page: u32) -> anyhow::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, Rlimit, setrlimit};
        let limit = |resource, most| setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
        // A lower limit may be in force already. The one on time ends a reader whose hub has died.
        let _ = (limit(Resource::Data, MAX_MEMORY_BYTES), limit(Resource::Cpu, 2 * PATIENCE.as_secs()));
    }
    let mut base64 = Vec::new();
    io::stdin().read_to_end(&mut base64)?;
    let mut stdout = io::stdout();
    let bytes = BASE64_STANDARD.decode(base64)?;
    let document = match catch_unwind(|| open(&bytes)).unwrap_or(Err(PdfText::Broken)) {
        Ok(document) => document,
        Err(verdict) => return Ok(writeln!(stdout, "{}", serde_json::to_string(&verdict)?)?),
    };
    let pages = document.get_pages();
    writeln!(stdout, "{}", serde_json::to_string(&PdfText::Pages { pages: Vec::new(), count: pages.len() })?)?;
    for (number, id) in pages.range(first_page.min(pages.len() as u32)..) {
        writeln!(stdout, "{}", serde_json::to_string(&text_of_page(&document, *number, *id))?)?;
    }
    Ok(())
}

/// The library itself opens one whose password is empty, as it is where only printing or copying is restricted.
fn open(bytes: &[u8]) -> Result<Document, PdfText> {
    let document = Document::load_mem(bytes).map_err(|_| PdfText::Broken)?;
    if document.is_encrypted() { Err(PdfText::Encrypted) } else { Ok(document) }
}

fn text_of_page(document: &Document, number: u32, id: ObjectId) -> Option<String> {
    let mut layout = Layout::default();
    catch_unwind(AssertUnwindSafe(|| output_doc_page(document, &mut layout, number))).ok()?.ok()?;
    Some(layout.lines().chain(filled_fields(document, id)).collect::<Vec<_>>().join("\n"))
}

/// A form's values are no part of what its page draws.
fn filled_fields(document: &Document, page: ObjectId) -> Vec<String> {
    let field = |widget: &pdf_extract::Dictionary| {
        let parent = widget.get_deref(b"Parent", document).and_then(Object::as_dict).ok();
        let text_of =
            |key: &[u8]| match [Some(widget), parent].into_iter().find_map(|it| it?.get_deref(key, document).ok())? {
                Object::Name(name) => Some(String::from_utf8_lossy(name).into_owned()),
                text => decode_text_string(text).ok(),
            };
        let value = text_of(b"V").filter(|value| !value.is_empty())?;
        Some(format!("(field {}: {value})", text_of(b"T").unwrap_or_default()))
    };
    let mut fields: Vec<_> = document.get_page_annotations(page).into_iter().flatten().filter_map(field).collect();
    // Each button of a group has the group's value.
    fields.dedup();
    fields
}
