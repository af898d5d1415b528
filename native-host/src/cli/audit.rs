//! `tabwarden audit`. It reads the database itself, so it works with no hub.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};
use protocol::audit::{Entry, Filter};
use protocol::counted;
use serde_json::{Value, json};

use super::context::Context;
use crate::store::{self, audit};

const PAGE: usize = 2000;
const FOLLOW_POLL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    command: Option<Command>,
    /// A time ago (90s, 10m, 2h, 7d), a date, or a date and time
    #[arg(long, value_name = "WHEN", value_parser = parse_since)]
    since: Option<u64>,
    /// Only this site
    #[arg(long)]
    site: Option<protocol::site::Site>,
    /// Only calls that failed or were refused
    #[arg(long)]
    refusals: bool,
    /// Keep printing new records
    #[arg(long, short)]
    follow: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check that no record has been edited, removed or moved.
    Verify,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Jsonl,
    Csv,
}

fn parse_since(text: &str) -> Result<u64, String> {
    let now = ZonedDateTime::now();
    let ago = |span: Span| now.checked_sub(span.abs()).ok().map(|then| then.timestamp());
    let local = |time: civil::DateTime| time.to_zoned_datetime(TimeZone::system()).ok().map(|then| then.timestamp());
    let since = match text.trim() {
        "today" => local(now.date().into()),
        "yesterday" => now.date().yesterday().ok().and_then(|day| local(day.into())),
        text => (text.parse().ok())
            .or_else(|| local(text.parse().ok()?))
            .or_else(|| ago(text.parse().or_else(|_| format!("{text}s").parse()).ok()?)),
    };
    since
        .map(|since| since.as_millisecond().max(0) as u64)
        .ok_or_else(|| "give a time ago such as 10m, 2h or 7d, or a date such as 2025-12-31".into())
}

fn time_of(entry: &Entry) -> Timestamp {
    Timestamp::from_millisecond(entry.record.at_ms as i64).unwrap_or_default()
}

/// The record's fields, with its time in words too.
fn fields_of(entry: &Entry) -> Value {
    let mut fields = json!(entry);
    fields["time"] = json!(time_of(entry).to_string());
    fields
}

fn text_line(entry: &Entry) -> String {
    let record = entry.record.clone();
    let words = [
        record.profile,
        record.agent,
        record.tab,
        Some(record.verb),
        record.site.map(|site| site + &record.path.unwrap_or_default()),
        record.role,
        record.name.map(|name| json!(name).to_string()),
        record.outcome.map(|outcome| format!("-> {outcome}")),
        record.duration_ms.map(|ms| format!("{ms} ms")),
    ];
    let when = time_of(entry).to_zoned_datetime(TimeZone::system()).strftime("%F %T");
    let line = format!(
        "{when} #{} {:9} {}",
        entry.seq,
        <&str>::from(record.kind),
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    );
    line.replace(char::is_control, " ")
}

/// A spreadsheet would run a cell that starts like a formula.
fn csv_cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text)
            if text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
                || text.starts_with(['\t', '\r', '\n']) =>
        {
            format!("'{text}")
        }
        Value::String(text) => text.clone(),
        number => number.to_string(),
    }
}

fn write_entries(entries: &[Entry], format: Format, header: bool) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout());
    if format == Format::Csv {
        let mut table = csv::Writer::from_writer(out);
        let columns = || ["time"].iter().chain(&audit::COLUMNS);
        if header {
            table.write_record(columns())?;
        }
        entries
            .iter()
            .map(fields_of)
            .try_for_each(|fields| table.write_record(columns().map(|column| csv_cell(&fields[column]))))?;
        return table.flush();
    }
    for entry in entries {
        writeln!(out, "{}", if format == Format::Text { text_line(entry) } else { fields_of(entry).to_string() })?;
    }
    out.flush()
}

pub async fn run(context: &Context, options: Options) -> Result<u8> {
    let mut db = store::open_to_read(&context.home)?;
    if let Some(Command::Verify) = options.command {
        return Ok(match audit::verify(&context.home, db.as_ref()) {
            Ok(count) => context.output.done(
                &format!("The chain is intact: {}.", counted(count as usize, "record")),
                json!({"records": count}),
            ),
            Err(problem) => {
                context
                    .output
                    .done(&format!("The chain is broken: {problem}."), json!({"ok": false, "code": "chain_broken"}));
                1
            }
        });
    }
    let mut filter = Filter {
        agent: context.named_agent.clone(),
        tab: context.tab.clone(),
        site: options.site.map(|site| site.to_string()),
        since_ms: options.since,
        refusals_only: options.refusals,
        ..Filter::default()
    };
    let as_one_object = context.output.json && !options.follow;
    let mut gathered = Vec::new();
    let mut first = true;
    let format = if context.output.json { Format::Jsonl } else { options.format };
    loop {
        let entries = db.as_ref().map_or(Ok(Vec::new()), |db| audit::query(db, &filter, false, PAGE))?;
        filter.after_seq = entries.last().map(|entry| entry.seq).or(filter.after_seq);
        let caught_up = entries.len() < PAGE;
        if as_one_object {
            gathered.extend(entries);
        } else if write_entries(&entries, format, std::mem::take(&mut first)).is_err() {
            // The reader has seen enough, as `head` does.
            return Ok(0);
        }
        match (caught_up, options.follow) {
            (false, _) => {}
            (true, true) => {
                tokio::time::sleep(FOLLOW_POLL).await;
                db = db.map_or_else(|| store::open_to_read(&context.home), |db| Ok(Some(db)))?;
            }
            (true, false) if as_one_object => {
                let text = gathered.iter().map(text_line).collect::<Vec<_>>().join("\n");
                return Ok(context
                    .output
                    .done(&text, json!({"records": gathered.iter().map(fields_of).collect::<Vec<_>>()})));
            }
            (true, false) => return Ok(0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn csv_cells_cannot_become_formulas() {
        assert_eq!(["=1+1", " @x", "-2", "Save"].map(|text| csv_cell(&json!(text))), ["'=1+1", "' @x", "'-2", "Save"]);
    }

    #[test]
    fn since_takes_what_people_type() {
        let minutes_ago = |text| (crate::util::now_ms() - parse_since(text).unwrap() + 30_000) / 60_000;
        assert_eq!(["10m", "2h", "1 hour ago", "600"].map(minutes_ago), [10, 120, 60, 10]);
        assert_eq!(parse_since("2025-01-01T00:00:00Z"), Ok(1_735_689_600_000));
        assert!(parse_since("2025-01-01").is_ok() && parse_since("7d").is_ok() && parse_since("01/02/2025").is_err());
    }
}
