//! Follows a table through its pages, and judges whether all of it has been had.

use protocol::Code;
use protocol::action::Button;
use protocol::target::Target;

use super::choosing::{Table, find_again};
use super::collecting::{Collector, Loading};
use super::sheet::{Sheet, Way};
use crate::page::element::Element;
use crate::rules::confirmation::Risk;
use crate::step::Outcome;
use crate::step::notice::Notice;
use crate::step::problem::{Problem, Usage};
use crate::step::table::{Shortfall, TableNotice};
use crate::view::seen::TableTally;

/// How long a page is given to draw other rows, or to enable its Next, once nothing is known to be under way.
const REDRAW_MS: u64 = 4000;
const POLL_MS: u64 = 50;
/// After so many pages with the same rows, a server is taken to answer every later number with its last page.
const MOST_REPEATS: usize = 5;

struct Pager<'a, 'p> {
    collector: &'a mut Collector<'p>,
    way: Way,
    /// Of the calls before this one.
    tally: TableTally,
    /// The last pages that had the rows of the one before them, and the number of rows before those.
    repeats: Option<(usize, usize)>,
}

/// Gives why the rows are not complete, if they aren't.
pub async fn collect_pages(
    collector: &mut Collector<'_>,
    table: Table,
    next: Option<&Target>,
    resume: bool,
) -> Outcome<Option<Shortfall>> {
    let page = collector.page;
    if !resume {
        collector.begin(&table, false).await?;
    }
    let way = next.map_or(Way::None, |target| Way::Target { target: target.clone(), like: None, has_rivals: false });
    let sheet = Sheet::read(collector, table, &way).await?;
    if let (Some(target), None) = (next, &sheet.next) {
        match sheet.progress.next {
            // It fails, with the names that are near.
            Some(_) => drop(page.locate(target, Usage::Point).await?),
            None if !resume => collector.add_notice(TableNotice::NoNextControl),
            None => {}
        }
    }
    let tally = if resume {
        page.tab().seen_by(page.run().agent()).table.clone()
    } else {
        TableTally { rows: 0, first_page: sheet.progress.digest.clone(), began_late: sheet.progress.has_earlier_page }
    };
    let mut pager = Pager { collector, way: way.after(page, &sheet).await?, tally, repeats: None };
    let shortfall = match pager.turn_pages(sheet).await {
        Err(problem) if pager.collector.count() > 0 && leaves_rows_valid(&problem) => {
            pager.collector.notices.push(Notice::PagingStopped(problem));
            Some(Shortfall::Stopped)
        }
        shortfall => shortfall?,
    };
    let Pager { collector, tally, repeats, .. } = pager;
    if repeats.is_some() {
        collector.add_notice(TableNotice::EqualPages);
    }
    if matches!(shortfall, Some(Shortfall::RowLimit | Shortfall::SizeLimit | Shortfall::OutOfTime)) {
        collector.drop_footer();
    }
    let began_late = tally.began_late;
    page.tab().seen_by(page.run().agent()).table = TableTally { rows: tally.rows + collector.count(), ..tally };
    if shortfall.is_none() && began_late {
        return Ok(Some(Shortfall::EarlierPages));
    }
    Ok(shortfall)
}

/// The owner's no takes back the rows too.
fn leaves_rows_valid(problem: &Problem) -> bool {
    !matches!(problem.code(), Code::Denied | Code::HumanControl | Code::Stopped | Code::SwitchedOff | Code::Busy)
}

impl Pager<'_, '_> {
    async fn turn_pages(&mut self, mut sheet: Sheet) -> Outcome<Option<Shortfall>> {
        loop {
            let left_behind = self.collector.take(&sheet.table).await?;
            if sheet.progress.is_uneven {
                self.collector.add_notice(TableNotice::UnevenCards);
            }
            if let Some(shortfall) = left_behind.or(sheet.shortfall.take()) {
                return Ok(Some(shortfall));
            }
            self.await_next(&mut sheet).await?;
            let next = match (&sheet.next, &sheet.progress.next) {
                (Some(next), _) if !next.disabled => &next.element,
                (None, Some(control)) => return Ok(Some(Shortfall::MorePages(control.clone()))),
                _ => return Ok(self.shortfall_at_end(&sheet)),
            };
            if let Some(limit) = self.collector.limit() {
                return Ok(Some(limit));
            }
            let commits = self.collector.page.tab().navigation().commits();
            let loading = self.click(next).await?;
            let following = self.read_following(&sheet, commits).await?;
            let is_new = |it: &Sheet| it.progress.digest != sheet.progress.digest && it.progress.waiting > 0;
            let has_new_rows = following.as_ref().is_some_and(is_new);
            let following = match (following, loading) {
                (_, Loading::Failed(request)) if !has_new_rows => return Ok(Some(Shortfall::RequestFailed(request))),
                (_, Loading::Slow) if !has_new_rows => return Ok(Some(Shortfall::NextStillAtWork)),
                (None, _) => return Ok(Some(Shortfall::TableGone)),
                (_, Loading::Complained(notices)) if !has_new_rows => {
                    self.collector.notices.extend(notices);
                    return Ok(Some(Shortfall::NextFailed));
                }
                (Some(following), _) => following,
            };
            if let Some(ending) = self.judge(&sheet, &following) {
                return Ok(ending);
            }
            sheet = following;
        }
    }

    /// `None` if `following` is to be taken. Otherwise the collection ends, with or without a shortfall.
    fn judge(&mut self, sheet: &Sheet, following: &Sheet) -> Option<Option<Shortfall>> {
        let (before, now) = (&sheet.progress, &following.progress);
        let (is_same, has_moved) = (now.digest == before.digest, following.mark() != sheet.mark());
        if is_same && !has_moved {
            if !following.can_go_on() {
                return Some(Some(Shortfall::NextStillAtWork));
            }
            self.collector.add_notice(TableNotice::NextDidNothing);
            return Some(self.shortfall_at_end(sheet));
        }
        // From the last page, it may lead back to the first.
        if !is_same && now.digest == self.tally.first_page && !now.has_earlier_page && following.can_go_on() {
            return Some(self.shortfall_at_end(sheet));
        }
        let has_only_ticked = now.loose_digest == before.loose_digest && !has_moved;
        if !is_same && !has_only_ticked {
            if self.repeats.take().is_some() {
                self.collector.add_notice(TableNotice::EqualPages);
            }
            return None;
        }
        let (pages, rows_before) = self.repeats.take().unwrap_or((0, self.collector.count()));
        if pages < MOST_REPEATS {
            self.repeats = Some((pages + 1, rows_before));
            return None;
        }
        self.collector.take_back(rows_before, pages);
        Some(Some(Shortfall::PagesRepeat))
    }

    fn shortfall_at_end(&self, sheet: &Sheet) -> Option<Shortfall> {
        let count = self.tally.rows + self.collector.count();
        match sheet.progress.stated_count {
            Some(stated) if stated > count => Some(Shortfall::FewerThanStated(stated)),
            _ if sheet.progress.says_more_follow => Some(Shortfall::SaysMoreFollow),
            _ => None,
        }
    }

    /// A pager may disable its Next for a while after each turn.
    async fn await_next(&self, sheet: &mut Sheet) -> Outcome<()> {
        let page = self.collector.page;
        let give_up_ms = page.run().time_limit(REDRAW_MS);
        while sheet.next.is_some()
            && !sheet.can_go_on()
            && sheet.progress.says_more_follow
            && page.now_ms() < give_up_ms
        {
            page.clock().sleep(POLL_MS).await;
            sheet.find_next(page, &self.way).await?;
        }
        Ok(())
    }

    async fn click(&self, next: &Element) -> Outcome<Loading> {
        let page = self.collector.page;
        page.run().forget_confirmation();
        let requests_before = page.tab().network().last_number();
        let input = page.begin(Some(next), Risk::CLICK).await?;
        input.click(next, Button::Left, 1, &[]).await?;
        self.collector.await_loading(&input, requests_before).await
    }

    /// Reads again for as long as the page may yet draw its new rows. A new document has drawn them once it has any.
    async fn read_following(&self, before: &Sheet, commits: u64) -> Outcome<Option<Sheet>> {
        let page = self.collector.page;
        let give_up_ms = page.run().time_limit(REDRAW_MS);
        loop {
            let mut sheet = None;
            if let Some(table) = find_again(page, &before.table).await? {
                self.collector.begin(&table, true).await?;
                sheet = Some(Sheet::read(self.collector, table, &self.way).await?);
            }
            let is_drawn = sheet.as_ref().is_some_and(|Sheet { progress, shortfall, .. }| {
                let is_other =
                    progress.digest != before.progress.digest || page.tab().navigation().commits() != commits;
                is_other && progress.waiting > 0 && *shortfall != Some(Shortfall::Unloaded)
            });
            if is_drawn || page.now_ms() >= give_up_ms {
                return Ok(sheet);
            }
            page.clock().sleep(POLL_MS).await;
        }
    }
}
