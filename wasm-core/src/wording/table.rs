//! The words for `table`.

use protocol::counted;

use crate::step::table::{Shortfall, TableDone, TableNotice, TableProblem};
use crate::view::text::quoted;

pub fn done(done: &TableDone) -> String {
    match done {
        TableDone::Listed { count } => format!("the page has {count} tables or lists; give one as the target"),
        TableDone::ShowedPart => "more of the last table".into(),
        TableDone::Collected { title, rows, columns, pages, resumed, shortfall } => {
            let rows = counted(*rows, if *resumed { "more row" } else { "row" });
            let pages = if *pages > 1 { format!(", from {pages} pages") } else { String::new() };
            let state = shortfall.as_ref().map_or("complete".into(), |why| format!("not complete: {}", why_short(why)));
            let title = if title.is_empty() { String::new() } else { format!(" in {}", quoted(title)) };
            format!("{rows} of {}{title}{pages}; {state}", counted(*columns, "column"))
        }
    }
}

fn why_short(shortfall: &Shortfall) -> String {
    const RESUME: &str = "Repeat the call with `resume` for the rest.";
    match shortfall {
        Shortfall::Undrawn => "the page draws only what is in view. Add `scroll`.".into(),
        Shortfall::MorePages(next) => format!("{next} leads to more. Add `next` with that target."),
        Shortfall::EarlierPages => "this was not its first page. Go there, and repeat the call.".into(),
        Shortfall::FewerThanStated(count) => {
            format!("the table says that it has {count}. Add `scroll` or `next`, if you gave neither.")
        }
        Shortfall::RowLimit => format!("that is as many as `max-rows` allows. {RESUME}"),
        Shortfall::SizeLimit => format!("that is as much text as one call carries. {RESUME}"),
        Shortfall::OutOfTime => format!("the call's time is up. {RESUME}"),
        Shortfall::Unloaded => "some rows were still loading. Repeat the call.".into(),
        Shortfall::LostTrack => {
            "the rows after these could not be followed by scrolling. Use `scroll` and `snapshot` for them.".into()
        }
        Shortfall::RequestFailed(request) => format!("the request for more failed ({request}). `network` may say why."),
        Shortfall::EmptyAfterFailure(request) => {
            format!("a request that may have been for its rows has failed ({request}). `network` may say why.")
        }
        Shortfall::EmptyWhilePending(request) => {
            format!("a request that may bring its rows is still pending ({request}). Wait, and repeat the call.")
        }
        Shortfall::SaysMoreFollow => "the page says that more follow, and they could not be reached.".into(),
        Shortfall::PagesRepeat => "after these, Next kept giving the same rows, so they are probably the last.".into(),
        Shortfall::NextStillAtWork => {
            "the page was still at work on the next rows. Take a snapshot, and go on from there.".into()
        }
        Shortfall::NextFailed => "the click on `next` brought a message or an error, and no other rows.".into(),
        Shortfall::TableGone => "the page after these has no table like it. Take a snapshot.".into(),
        Shortfall::Stopped => "it was stopped before the last page.".into(),
    }
}

pub fn notice(notice: &TableNotice) -> String {
    match notice {
        TableNotice::ShowsFirst { rows } => format!("Only the first {} can be shown here.", counted(*rows, "row")),
        TableNotice::LongRowsCut => {
            "Long rows are cut here; the command line's `--out` and `--json` have them whole.".into()
        }
        TableNotice::NextDidNothing => "The last click on `next` brought no other rows.".into(),
        TableNotice::EqualPages => "Some pages had the same rows as the one before them. All are kept.".into(),
        TableNotice::UnevenCards => {
            "The cards differ in fields that have no name, so a `text` column may mix them.".into()
        }
        TableNotice::NoNextControl => "Nothing matches `next`, and the table shows no sign of other pages.".into(),
    }
}

pub fn problem(problem: &TableProblem) -> String {
    match problem {
        TableProblem::NoTable => "the page has no table, grid or list of alike cards. Use `snapshot` or `read`.".into(),
        TableProblem::InPdf => {
            "this is a PDF, which has no rows to give. `read` shows its tables with their columns in line.".into()
        }
        TableProblem::Several { count } => {
            format!("{count} tables or lists could be meant. Give one's ref as the target.")
        }
        TableProblem::NotATable(element) => {
            format!("{element} is in no table, and holds none. `table` without a target lists them.")
        }
        TableProblem::NothingToResume => {
            "the page no longer shows where your last `table` stopped. Call it without `resume`.".into()
        }
        TableProblem::NoParts => "the parts of your last `table` are no longer kept. Call it without `part`.".into(),
    }
}
