//! Follows a table through its pages, and judges whether all of it has been had.

use std::collections::HashSet;

use protocol::Code;
use protocol::action::Button;
use protocol::target::{Query, Target};

use super::choosing::{Table, find_again};
use super::collecting::{Collector, Loading};
use crate::chrome::tables::{InspectNext, Progress};
use crate::page::Page;
use crate::page::element::Element;
use crate::rules::confirmation::Risk;
use crate::step::Outcome;
use crate::step::notice::Notice;
use crate::step::problem::{Problem, Usage};
use crate::step::table::{Shortfall, TableNotice};

/// How long a page is given to draw other rows, once nothing is known to be under way.
const REDRAW_MS: u64 = 1500;
const REDRAW_POLL_MS: u64 = 50;

/// One page of the table, read and not yet taken.
struct Sheet {
    table: Table,
    progress: Progress,
    shortfall: Option<Shortfall>,
    next: Option<Next>,
}

struct Next {
    element: Element,
    disabled: bool,
    mark: String,
}

impl Sheet {
    /// Two pages may have equal rows, but then their pagers differ.
    fn identity(&self) -> (String, Option<String>) {
        (self.progress.digest.clone(), self.next.as_ref().map(|next| next.mark.clone()))
    }
}

/// Gives why the rows are not complete, if they aren't.
pub async fn collect_pages(
    collector: &mut Collector<'_>,
    table: Table,
    next: Option<&Target>,
    resume: bool,
) -> Outcome<Option<Shortfall>> {
    if !resume {
        collector.begin(&table, false).await?;
    }
    let sheet = read_sheet(collector, table, next).await?;
    if let (Some(target), None) = (next, &sheet.next) {
        match sheet.progress.next {
            // It fails, with the names that are near.
            Some(_) => drop(collector.page.locate(target, Usage::Point).await?),
            None if !resume => collector.notices.push(Notice::Table(TableNotice::NoNextControl)),
            None => {}
        }
    }
    let began_late = sheet.progress.has_earlier_page && !resume;
    let target = next.map(|target| lasting(target, sheet.next.as_ref()));
    let shortfall = match turn_pages(collector, sheet, target.as_ref(), resume).await {
        Err(problem) if collector.count() > 0 && leaves_rows_valid(&problem) => {
            Some(Shortfall::Stopped(Box::new(problem)))
        }
        shortfall => shortfall?,
    };
    if matches!(shortfall, Some(Shortfall::RowLimit | Shortfall::SizeLimit | Shortfall::OutOfTime)) {
        collector.drop_footer();
    }
    Ok(shortfall.or(began_late.then_some(Shortfall::EarlierPages)))
}

/// The owner's no takes back the rows too.
fn leaves_rows_valid(problem: &Problem) -> bool {
    !matches!(problem.code(), Code::Denied | Code::HumanControl | Code::Stopped | Code::SwitchedOff | Code::Busy)
}

async fn turn_pages(
    collector: &mut Collector<'_>,
    mut sheet: Sheet,
    target: Option<&Target>,
    resume: bool,
) -> Outcome<Option<Shortfall>> {
    let mut seen = HashSet::new();
    loop {
        seen.insert(sheet.identity());
        let left_behind = collector.take(&sheet.table).await?;
        if let Some(shortfall) = left_behind.or(sheet.shortfall.take()) {
            return Ok(Some(shortfall));
        }
        let next = match (&sheet.next, sheet.progress.next.take()) {
            (Some(next), _) if !next.disabled => &next.element,
            (None, Some(control)) => return Ok(Some(Shortfall::MorePages(control))),
            _ => {
                return Ok(sheet
                    .progress
                    .stated_count
                    .filter(|count| *count > collector.count() && !resume)
                    .map(Shortfall::FewerThanStated));
            }
        };
        if let Some(limit) = collector.limit() {
            return Ok(Some(limit));
        }
        let loading = click(collector, next).await?;
        let following = read_following(collector, &sheet, target).await?;
        let is_new =
            |following: &Sheet| following.progress.digest != sheet.progress.digest && following.progress.waiting > 0;
        sheet = match (following, loading) {
            (following, Loading::Failed(request)) if !following.as_ref().is_some_and(is_new) => {
                return Ok(Some(Shortfall::RequestFailed(request)));
            }
            (following, Loading::Slow) if !following.as_ref().is_some_and(is_new) => {
                return Ok(Some(Shortfall::NextDidNothing));
            }
            (None, _) => return Ok(Some(Shortfall::TableGone)),
            // On the last page, it may do nothing, or lead back to the first.
            (Some(following), _) if seen.contains(&following.identity()) => return Ok(None),
            (Some(following), _) => following,
        };
    }
}

async fn click(collector: &Collector<'_>, next: &Element) -> Outcome<Loading> {
    let page = collector.page;
    page.run().forget_confirmation();
    let requests_before = page.tab().network().last_number();
    let input = page.begin(Some(next), Risk::CLICK).await?;
    input.click(next, Button::Left, 1, &[]).await?;
    collector.await_loading(&input, requests_before).await
}

/// Reads again for as long as the page may yet draw its new rows.
async fn read_following(collector: &Collector<'_>, before: &Sheet, target: Option<&Target>) -> Outcome<Option<Sheet>> {
    let page = collector.page;
    let give_up_ms = page.run().time_limit(REDRAW_MS);
    loop {
        let mut sheet = None;
        if let Some(table) = find_again(page, &before.table).await? {
            collector.begin(&table, true).await?;
            sheet = Some(read_sheet(collector, table, target).await?);
        }
        let is_drawn = sheet.as_ref().is_some_and(|Sheet { progress, shortfall, .. }| {
            progress.digest != before.progress.digest && progress.waiting > 0 && *shortfall != Some(Shortfall::Unloaded)
        });
        if is_drawn || page.now_ms() >= give_up_ms {
            return Ok(sheet);
        }
        page.clock().sleep(REDRAW_POLL_MS).await;
    }
}

async fn read_sheet(collector: &Collector<'_>, table: Table, target: Option<&Target>) -> Outcome<Sheet> {
    let (progress, shortfall) = collector.read(&table).await?;
    let next = match target {
        Some(target) => find_next(collector.page, target, &table, &progress).await?,
        None => None,
    };
    Ok(Sheet { table, progress, shortfall, next })
}

/// It doesn't wait for one to appear, since the last page has none.
async fn find_next(page: &Page, target: &Target, table: &Table, progress: &Progress) -> Outcome<Option<Next>> {
    if page.count(target).await? == 0 {
        return Ok(None);
    }
    let element = match page.locate(target, Usage::Point).await {
        Err(Problem::Ambiguous { target, total, first }) => {
            // Many tables have a pager above and below, and some a control that skips several pages.
            let own =
                first.iter().find(|it| progress.next.as_ref().is_some_and(|next| next.number == it.control.number));
            let twin = first
                .first()
                .filter(|one| total == 2 && first.iter().all(|other| other.control.name == one.control.name));
            let Some(chosen) = own.or(twin) else { return Err(Problem::Ambiguous { target, total, first }) };
            table.element.stand_in(chosen.control.clone())
        }
        element => element?,
    };
    let state = page.read_frame(&element.frame, InspectNext { number: element.number() }).await;
    let state = state.map_err(|error| error.about(element.subject()))?;
    Ok(Some(Next { element, disabled: state.disabled, mark: state.mark }))
}

/// A ref or a point is good for one page, so the others are searched for a control of the same role and name.
fn lasting(target: &Target, found: Option<&Next>) -> Target {
    match (target, found.map(|next| &next.element.control)) {
        (Target::Ref(_) | Target::Point(..), Some(control)) if !control.name.is_empty() => Target::Locator {
            query: Query::Role { role: control.role.clone(), name: Some(control.name.clone()) },
            nth: None,
        },
        _ => target.clone(),
    }
}
