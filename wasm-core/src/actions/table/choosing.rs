//! Finds the table that a call means.

use protocol::target::{Query, Target};
use protocol::{counted, shorten};

use crate::chrome::reader::{FrameMethod, Identify};
use crate::chrome::tables::{FindTableAt, FindTableUnderWay, FindTables, FoundTable};
use crate::page::Page;
use crate::page::element::{Element, Frame};
use crate::step::done::Done;
use crate::step::problem::{Problem, Subject, Usage};
use crate::step::table::{TableDone, TableProblem};
use crate::step::{Outcome, StepResult};
use crate::view::excerpt::{Excerpt, ExcerptKind};
use crate::view::text::{defuse, quoted};

const MOST_LISTED: usize = 40;

pub struct Table {
    pub element: Element,
    pub found: FoundTable,
}

pub enum Choice {
    One(Box<Table>),
    Several(Vec<Table>),
}

impl Table {
    fn new(frame: &Frame, found: FoundTable) -> Self {
        Self { element: Element::new(frame.clone(), found.control.clone()), found }
    }
}

pub async fn choose(page: &Page, target: Option<&Target>, resume: bool) -> Outcome<Choice> {
    if resume {
        let mut under_way = in_each_frame(page, FindTableUnderWay { agent: page.run().agent().to_owned() }).await?;
        let table = under_way.pop().ok_or(Problem::Table(TableProblem::NothingToResume))?;
        return Ok(Choice::One(Box::new(table)));
    }
    let mut tables = match target {
        None => without_lesser_lists(in_each_frame(page, FindTables { like: None }).await?),
        Some(target) => meant_by(page, target).await?,
    };
    match tables.len() {
        0 if page.read_main(Identify {}).await?.is_pdf => Err(Problem::Table(TableProblem::InPdf)),
        0 => Err(Problem::Table(TableProblem::NoTable)),
        1 => Ok(Choice::One(Box::new(tables.swap_remove(0)))),
        _ => Ok(Choice::Several(tables)),
    }
}

/// The same table on its next page, which may be a new document.
pub async fn find_again(page: &Page, before: &Table) -> Outcome<Option<Table>> {
    let mut alike = in_each_frame(page, FindTables { like: Some(before.found.shape.clone()) }).await?;
    if alike.len() == 1 {
        return Ok(alike.pop());
    }
    let is_same_element = |table: &Table| table.element.number() == before.element.number();
    let has_same_title = |table: &Table| table.found.title == before.found.title;
    let index = alike.iter().position(is_same_element).or_else(|| alike.iter().position(has_same_title));
    Ok(index.map(|index| alike.swap_remove(index)))
}

async fn in_each_frame<M>(page: &Page, method: M) -> Outcome<Vec<Table>>
where
    M: FrameMethod<Output: IntoIterator<Item = FoundTable>>,
{
    let mut tables = Vec::new();
    for frame in page.frames().await?.usable {
        match page.try_read(&frame, method.clone()).await {
            Ok(found) => tables.extend(found.into_iter().map(|found| Table::new(&frame, found))),
            Err(error) if frame.is_main() => return Err(error.about(Subject::Page)),
            Err(_) => {}
        }
    }
    Ok(tables)
}

/// Beside a page's only table, a shorter list is its filters or its menu.
fn without_lesser_lists(mut tables: Vec<Table>) -> Vec<Table> {
    let real: Vec<_> = tables.iter().filter(|table| !table.found.is_cards).map(|table| table.found.row_count).collect();
    if let [rows] = real[..]
        && tables.iter().all(|table| table.found.row_count <= rows)
    {
        tables.retain(|table| !table.found.is_cards);
    }
    tables
}

/// A plain name is first taken for a table's title, and then for one of its columns: a link may well have it too.
async fn meant_by(page: &Page, target: &Target) -> Outcome<Vec<Table>> {
    if let Target::Locator { query: Query::Plain { text, exact: false }, nth: None } = target {
        let wanted = text.trim().to_lowercase();
        let rank = |Table { found, .. }: &Table| {
            let title = found.title.to_lowercase();
            let has_column = found.columns.iter().any(|column| column.to_lowercase() == wanted);
            [title == wanted, title.contains(&wanted), has_column].iter().position(|fits| *fits)
        };
        let mut tables = in_each_frame(page, FindTables { like: None }).await?;
        if let Some(best) = tables.iter().filter_map(rank).min() {
            tables.retain(|table| rank(table) == Some(best));
            return Ok(without_lesser_lists(tables));
        }
    }
    let element = page.locate(target, Usage::Area).await?;
    let tables: Vec<_> = match page.frame_inside(&element).await? {
        Some(inner) => {
            let found = page.read_frame(&inner, FindTables { like: None }).await;
            let found = found.map_err(|error| error.about(element.subject()))?;
            without_lesser_lists(found.into_iter().map(|found| Table::new(&inner, found)).collect())
        }
        None => {
            let found = page.read_near(&element, FindTableAt { number: element.number() }).await?;
            found.into_iter().map(|found| Table::new(&element.frame, found)).collect()
        }
    };
    if tables.is_empty() { Err(Problem::Table(TableProblem::NotATable(element.control))) } else { Ok(tables) }
}

pub fn list(page: &Page, tables: &[Table]) -> StepResult {
    let line = |Table { found, .. }: &Table| {
        let kind = if found.is_cards { "list" } else { "table" };
        let title = if found.title.is_empty() { String::new() } else { format!(" {}", quoted(&found.title)) };
        let columns = defuse(&shorten(&found.columns.join(", ").replace('\n', " "), 150));
        format!("[e{} {kind}{title}] {}: {columns}", found.control.number, counted(found.row_count, "row"))
    };
    let body = tables.iter().take(MOST_LISTED).map(line).collect::<Vec<_>>().join("\n");
    let excerpt = Excerpt { title: page.tab().facts().title().to_owned(), kind: ExcerptKind::Whole, body };
    page.mark_seen();
    StepResult { excerpts: vec![excerpt], ..Done::Table(TableDone::Listed { count: tables.len() }).into() }
}
