//! `table`.

mod choosing;
mod collecting;
mod earlier_requests;
mod paging;
mod sheet;

use std::rc::Rc;

use protocol::table::{Format, MAX_ROWS, Table};
use protocol::target::Target;

use self::choosing::Choice;
use self::collecting::Collector;
use crate::page::Page;
use crate::step::done::Done;
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::step::table::{TableDone, TableNotice, TableProblem};
use crate::step::{Outcome, StepResult};
use crate::view::excerpt::{Excerpt, ExcerptKind};
use crate::view::parts::Parts;
use crate::view::seen::Source;
use crate::view::table::in_parts;

/// For a caller that has the rows written to a file.
const SAMPLE_ROWS: usize = 3;

pub struct Wanted<'a> {
    pub target: Option<&'a Target>,
    pub scroll: bool,
    pub next: Option<&'a Target>,
    pub max_rows: Option<u32>,
    pub format: Option<Format>,
    pub resume: bool,
}

pub async fn table(page: &Page, wanted: Wanted<'_>) -> Outcome<StepResult> {
    if !wanted.resume {
        Box::pin(earlier_requests::await_them(page)).await?;
    }
    let table = match Box::pin(choosing::choose(page, wanted.target, wanted.resume)).await? {
        Choice::One(table) => table,
        Choice::Several(tables) => {
            let mut step = choosing::list(page, &tables);
            // A caller that wanted rows must not go on as if it had them.
            let call = page.run().call();
            if wanted.target.is_some() || wanted.scroll || wanted.next.is_some() || call.quiet || call.flow.is_some() {
                step.outcome = Err(Problem::Table(TableProblem::Several { count: tables.len() }));
            }
            return Ok(step);
        }
    };
    page.note_element(&table.element);
    let title = table.found.title.clone();
    let mut collector = Collector::new(page, wanted.scroll, wanted.max_rows.unwrap_or(MAX_ROWS) as usize);
    let mut shortfall = Box::pin(paging::collect_pages(&mut collector, *table, wanted.next, wanted.resume)).await?;
    if shortfall.is_none() && collector.count() == 0 && !wanted.resume {
        shortfall = earlier_requests::doubt_about_empty_table(page);
    }
    page.mark_seen();

    let (pages, notices) = (collector.pages, std::mem::take(&mut collector.notices));
    let rows = collector.finish();
    let (complete, columns) = (shortfall.is_none(), rows.first().map_or(0, Vec::len));
    let done = TableDone::Collected { title, rows: rows.len() - 1, columns, pages, resumed: wanted.resume, shortfall };
    let mut step = StepResult { notices, ..Done::Table(done).into() };
    show(page, &mut step, &rows, wanted.format.unwrap_or_default())?;
    Ok(StepResult { table: Some(Table { rows, complete }), ..step })
}

fn show(page: &Page, step: &mut StepResult, rows: &[Vec<String>], format: Format) -> Outcome<()> {
    let title = page.tab().facts().title().to_owned();
    if page.run().call().quiet {
        let body = in_parts(&rows[..rows.len().min(1 + SAMPLE_ROWS)], format).parts.swap_remove(0);
        step.excerpts.push(Excerpt { title, kind: ExcerptKind::Brief, body });
        return Ok(());
    }
    let shown = in_parts(rows, format);
    if shown.row_count < rows.len() - 1 {
        step.notices.push(Notice::Table(TableNotice::ShowsFirst { rows: shown.row_count }));
    }
    if shown.has_cut_rows {
        step.notices.push(Notice::Table(TableNotice::LongRowsCut));
    }
    page.show_part(step, Source::Table, Rc::new(Parts::of_bodies(&title, shown.parts)), 1)
}

/// It comes from the same reading as the first, and so scrolls and clicks nothing.
pub async fn later_part(page: &Page, part: u32) -> Outcome<StepResult> {
    let parts = page.last_parts(&Source::Table).ok_or(Problem::Table(TableProblem::NoParts))?;
    let mut step = StepResult::from(Done::Table(TableDone::ShowedPart));
    page.show_part(&mut step, Source::Table, parts, part as usize)?;
    Ok(step)
}
