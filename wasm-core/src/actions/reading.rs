//! `snapshot`, `read` and `wait`.

use std::rc::Rc;

use protocol::target::Target;

use crate::chrome::reader::{Identify, ReadMarkdown};
use crate::page::Page;
use crate::step::done::Done;
use crate::step::notice::Notice;
use crate::step::problem::{Problem, Unmet, Usage};
use crate::step::{Outcome, StepResult};
use crate::view::excerpt::{Excerpt, ExcerptKind};
use crate::view::finding::{self, Wanted};
use crate::view::lines::{Gap, View};
use crate::view::parts::Parts;
use crate::view::seen::Source;
use crate::view::text::defuse;

const DEFAULT_WAIT_MS: u64 = 30_000;
const WAIT_POLL_MS: u64 = 50;

pub async fn snapshot(
    page: &Page,
    find: Option<&str>,
    within: Option<&Target>,
    part: Option<u32>,
    all: bool,
) -> Outcome<StepResult> {
    let source = Source::Snapshot { find: find.map(str::to_owned), within: within.cloned() };
    if let Some(parts) = stored_parts(page, &source, part) {
        return with_part(page, viewed(page), source, parts, part);
    }
    let is_whole = source == Source::WHOLE_PAGE;
    let view = if is_whole {
        page.view_anew().await?
    } else {
        page.peek_patiently(page.locate_if_any(within, Usage::Area).await?.as_ref()).await?
    };
    let mut step = viewed(page);
    let view = if is_whole {
        page.remember(&mut step, view)
    } else {
        page.mark_seen();
        step.notices.extend(view.gaps.iter().copied().map(Notice::Gap));
        Rc::new(view)
    };
    let mut found = None;
    if let Some(text) = find {
        let (lines, count) = finding::find(&view, text);
        step.outcome = Ok(Done::Found { lines: count, text: text.to_owned(), url: address(page) });
        found = Some(lines);
    }
    let lines = found.as_ref().unwrap_or(&view.lines);
    if all {
        let body = lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n");
        step.excerpts.push(Excerpt { title: view.title.clone(), kind: ExcerptKind::Whole, body });
        return Ok(step);
    }
    with_part(page, step, source, Rc::new(Parts::of_page(&view.title, lines)), part)
}

pub async fn read(page: &Page, part: Option<u32>) -> Outcome<StepResult> {
    let mut step = viewed(page);
    if let Some(parts) = stored_parts(page, &Source::Markdown, part) {
        return with_part(page, step, Source::Markdown, parts, part);
    }
    let markdown = page.read_main(ReadMarkdown {}).await?;
    page.mark_seen();
    let frames = page.frames().await?;
    let mut pdfs = Vec::new();
    for frame in &frames.usable {
        if let Some(identity) = page.try_read(frame, Identify {}).await.ok().filter(|identity| identity.is_pdf) {
            pdfs.push(Box::pin(page.pdf_view(frame, &identity)).await?);
        }
    }
    step.notices.extend(pdfs.iter().flat_map(|pdf| &pdf.gaps).map(|gap| Notice::Gap(Gap::Pdf(*gap))));
    if frames.usable.len() + frames.barred.len() > pdfs.len() + usize::from(!markdown.identity.is_pdf) {
        step.notices.push(Notice::FramesNotInText);
    }
    let text = defuse(&markdown.text);
    let lines = text.lines().chain(pdfs.iter().flat_map(|pdf| pdf.lines.iter().map(String::as_str)));
    let parts = Parts::of_text(&markdown.identity.title, lines);
    with_part(page, step, Source::Markdown, Rc::new(parts), part)
}

/// What changed since the agent last looked.
pub async fn changes(page: &Page, done: Done) -> Outcome<StepResult> {
    let mut step = StepResult::from(done);
    if !page.run().call().quiet {
        page.show_changes(&mut step, None, page.view().await?)?;
    }
    Ok(step)
}

pub struct Conditions<'a> {
    pub text: Option<&'a str>,
    pub gone: Option<&'a str>,
    pub url: Option<&'a str>,
}

pub async fn wait(page: &Page, conditions: Conditions<'_>) -> Outcome<StepResult> {
    let started_ms = page.now_ms();
    let waited_ms = || page.now_ms().saturating_sub(started_ms);
    let give_up_ms = page.run().time_limit(page.run().call().action.timeout_ms().unwrap_or(DEFAULT_WAIT_MS));
    if let Conditions { text: None, gone: None, url: None } = conditions {
        page.wait_until(give_up_ms, |tab| tab.has_untold_download() && !tab.downloads().is_one_running_since(0)).await;
        page.make_ready().await?;
        return changes(page, Done::Waited { ms: waited_ms() }).await;
    }
    loop {
        let looked_ms = page.now_ms();
        let view = match look(page).await {
            // A page that is busy loading is what there is to wait for.
            Err(Problem::Unresponsive | Problem::AwaitingNextPage | Problem::KeepsReloading)
                if page.now_ms() < give_up_ms =>
            {
                page.clock().sleep(WAIT_POLL_MS).await;
                continue;
            }
            view => view?,
        };
        let Some(unmet) = conditions.first_unmet(&view, &address(page)) else { break };
        if let Some(problem) = page.tab().take_stopped_write() {
            return Err(problem);
        }
        if page.now_ms() >= give_up_ms {
            return Err(Problem::WaitedInVain { ms: waited_ms(), unmet });
        }
        // A large page gets as long to itself as it took to read.
        let pause_ms = WAIT_POLL_MS.max(page.now_ms().saturating_sub(looked_ms));
        page.clock().sleep_until((page.now_ms() + pause_ms).min(give_up_ms)).await;
    }
    page.await_parsing(give_up_ms).await;
    changes(page, Done::Waited { ms: waited_ms() }).await
}

async fn look(page: &Page) -> Outcome<View> {
    page.make_ready().await?;
    page.peek(None).await
}

impl Conditions<'_> {
    fn first_unmet(&self, view: &View, shown_url: &str) -> Option<Unmet> {
        let has = |wanted: &str| Wanted::new(wanted).is_in(&view.lines);
        match *self {
            Self { text: Some(text), .. } if !has(text) => Some(Unmet::TextAbsent(text.to_owned())),
            Self { gone: Some(text), .. } if has(text) => Some(Unmet::TextPresent(text.to_owned())),
            Self { url: Some(pattern), .. } if !fits(&view.url, pattern) => {
                Some(Unmet::AddressStill(shown_url.to_owned()))
            }
            _ => None,
        }
    }
}

/// Whether `url` has the pieces of `pattern` between its stars, in order.
fn fits(mut url: &str, pattern: &str) -> bool {
    for piece in pattern.split('*') {
        let Some((_, after)) = url.split_once(piece) else { return false };
        url = after;
    }
    true
}

fn address(page: &Page) -> String {
    page.tab().facts().shown_url().to_owned()
}

fn viewed(page: &Page) -> StepResult {
    Done::Viewed { url: address(page) }.into()
}

/// A later part comes from the same reading as the first, so that the parts fit together.
fn stored_parts(page: &Page, source: &Source, part: Option<u32>) -> Option<Rc<Parts>> {
    if part > Some(1) { page.last_parts(source) } else { None }
}

fn with_part(
    page: &Page,
    mut step: StepResult,
    source: Source,
    parts: Rc<Parts>,
    part: Option<u32>,
) -> Outcome<StepResult> {
    page.show_part(&mut step, source, parts, part.unwrap_or(1) as usize)?;
    Ok(step)
}
