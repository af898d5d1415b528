//! Collects the rows of a table's present page, within the call's limits.

use super::choosing::Table;
use super::earlier_requests::is_of_the_site;
use crate::chrome::tables::{BeginTable, Progress, ReadRows, RowsMissing, Stage, SweepRows, TakeRows};
use crate::page::Page;
use crate::page::input::Input;
use crate::rules::confirmation::Risk;
use crate::step::done::Done;
use crate::step::effects::Message;
use crate::step::notice::Notice;
use crate::step::table::{Shortfall, TableNotice};
use crate::step::{Outcome, StepResult};
use crate::tab::logged_request::LoggedRequest;
use crate::view::table::Rows;

/// With what JSON adds, this fits in one message.
const MAX_BYTES: usize = 20 << 20;
const PIECE_BYTES: usize = 2 << 20;
/// To take the rows and to reply.
const CLOSING_MS: u64 = 5000;
const SLOW_PAGE_MS: u64 = 15_000;
const WORDS_FOR_THE_END: [&str; 3] = ["no more", "end of", "last page"];

pub struct Collector<'a> {
    pub page: &'a Page,
    scroll: bool,
    max_rows: usize,
    rows: Rows,
    /// Each page repeats it, so it is added once, at the end. With its columns.
    footer: Option<(Vec<String>, Vec<Vec<String>>)>,
    pub pages: usize,
    pub notices: Vec<Notice>,
}

/// What an action's requests have come to.
pub enum Loading {
    Done,
    Slow,
    Failed(String),
    /// No request has failed, but the page has thrown an error or shown a message.
    Complained(Vec<Notice>),
}

impl<'a> Collector<'a> {
    pub fn new(page: &'a Page, scroll: bool, max_rows: usize) -> Self {
        Self { page, scroll, max_rows, rows: Rows::default(), footer: None, pages: 0, notices: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.rows.count()
    }

    /// The limit that has been reached, if any has.
    pub fn limit(&self) -> Option<Shortfall> {
        if self.rows.count() >= self.max_rows {
            Some(Shortfall::RowLimit)
        } else if self.rows.bytes() >= MAX_BYTES {
            Some(Shortfall::SizeLimit)
        } else if self.page.now_ms() + CLOSING_MS >= self.page.run().last_moment_ms() {
            Some(Shortfall::OutOfTime)
        } else {
            None
        }
    }

    pub async fn begin(&self, table: &Table, after_next: bool) -> Outcome<()> {
        let agent = self.page.run().agent().to_owned();
        let begin = BeginTable { number: table.element.number(), agent, after_next };
        self.page.read_near(&table.element, begin).await.map(drop)
    }

    /// Has the reader go through the page's rows. Also gives what kept it from their end.
    pub async fn read(&self, table: &Table) -> Outcome<(Progress, Option<Shortfall>)> {
        let most = self.max_rows - self.rows.count();
        let input = if self.scroll { Some(self.page.begin(None, Risk::None).await?) } else { None };
        let mut loading = Loading::Done;
        let mut requests_before = self.page.tab().network().last_number();
        loop {
            let progress = match &input {
                Some(input) => input.apply_near(&table.element, SweepRows { most }).await?,
                None => self.page.read_near(&table.element, ReadRows { most }).await?,
            };
            let shortfall = match (progress.stage, loading, progress.lack) {
                (Stage::HasEnough, ..) => Some(Shortfall::RowLimit),
                (Stage::Ended, Loading::Failed(request), _) => Some(Shortfall::RequestFailed(request)),
                (Stage::Ended, Loading::Slow, _) | (Stage::Ended, _, Some(RowsMissing::Unloaded)) => {
                    Some(Shortfall::Unloaded)
                }
                (Stage::Ended, _, Some(RowsMissing::LostTrack)) => Some(Shortfall::LostTrack),
                (Stage::Ended, _, Some(RowsMissing::Undrawn)) => Some(Shortfall::Undrawn),
                (Stage::Ended, _, None) => return Ok((progress, None)),
                (Stage::Reading | Stage::WaitsForPage, ..) => self.limit(),
            };
            if shortfall.is_some() {
                return Ok((progress, shortfall));
            }
            loading = Loading::Done;
            if progress.stage == Stage::WaitsForPage
                && let Some(input) = &input
            {
                loading = self.await_loading(input, requests_before).await?;
                requests_before = self.page.tab().network().last_number();
            }
        }
    }

    /// Waits for what the input has set off. The requests after that number are its own.
    pub async fn await_loading(&self, input: &Input<'_>, requests_before: u32) -> Outcome<Loading> {
        let (tab, give_up_ms) = (self.page.tab(), self.page.run().time_limit(SLOW_PAGE_MS));
        let step = input.settle(Done::LookedForChanges).await?;
        if !self.page.wait_until(give_up_ms.saturating_sub(CLOSING_MS), |tab| tab.requests().pending().is_empty()).await
        {
            return Ok(Loading::Slow);
        }
        let (log, navigation) = (tab.network(), tab.navigation());
        let is_for_rows = |it: &&LoggedRequest| {
            it.number > requests_before
                && (it.kind.is_data() || it.kind.is_document())
                && self.page.may_know_of(&it.source)
        };
        let requests: Vec<_> = log.requests(false).filter(is_for_rows).collect();
        let is_lost = |request: &&&LoggedRequest| {
            is_of_the_site(request, navigation.url().real())
                && requests.iter().filter(|other| other.label == request.label).all(|attempt| attempt.has_failed())
        };
        if let Some(request) = requests.iter().find(is_lost) {
            return Ok(Loading::Failed(request.label.clone()));
        }
        let complaints = complaints_in(step);
        Ok(if complaints.is_empty() { Loading::Done } else { Loading::Complained(complaints) })
    }

    /// Forgets the last `pages`, before which there were `count` rows.
    pub fn take_back(&mut self, count: usize, pages: usize) {
        self.rows.truncate(count);
        self.pages -= pages;
    }

    pub fn add_notice(&mut self, notice: TableNotice) {
        if !self.notices.contains(&Notice::Table(notice.clone())) {
            self.notices.push(Notice::Table(notice));
        }
    }

    /// Takes the rows that have been read. Gives the limit that left some behind.
    pub async fn take(&mut self, table: &Table) -> Outcome<Option<Shortfall>> {
        self.pages += 1;
        loop {
            let most = self.max_rows - self.rows.count();
            let taken = self.page.read_near(&table.element, TakeRows { most, max_bytes: PIECE_BYTES }).await?;
            self.rows.add(&taken.columns, taken.rows);
            if taken.left == 0 {
                self.footer = Some((taken.columns, taken.footer));
                return Ok(None);
            }
            if let Some(limit) = self.limit().filter(|limit| *limit != Shortfall::OutOfTime) {
                return Ok(Some(limit));
            }
        }
    }

    /// For a call that will be resumed, whose rows go on after these.
    pub fn drop_footer(&mut self) {
        self.footer = None;
    }

    /// The header first.
    pub fn finish(mut self) -> Vec<Vec<String>> {
        if let Some((columns, footer)) = self.footer.take() {
            self.rows.add(&columns, footer);
        }
        self.rows.with_header()
    }
}

/// The reply to `table` has no view, so the messages that are still on the page are told too.
fn complaints_in(step: StepResult) -> Vec<Notice> {
    let is_complaint = |text: &String| !WORDS_FOR_THE_END.iter().any(|words| text.to_lowercase().contains(words));
    let messages: Vec<_> =
        step.messages.into_iter().filter(is_complaint).map(|text| Message { text, gone: false }).collect();
    let said = if messages.is_empty() { None } else { Some(Notice::Messages(messages)) };
    step.notices.into_iter().filter(|notice| matches!(notice, Notice::Threw { .. })).chain(said).collect()
}
