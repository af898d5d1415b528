//! `tabwarden audit`. It reads the database itself, so it works with no hub.

use std::time::Duration;

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{Span, ZonedDateTime, civil};
use protocol::audit::{ChainFault, ChainFaultKind, Entry, Filter};
use protocol::counted;
use serde_json::json;

use super::context::Context;
use super::output::{self, Written};
use crate::store::export::{self, fields_of, time_of};
use crate::store::{self, query, verify};

const PAGE: usize = 2000;
const FOLLOW_POLL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    command: Option<Command>,
    /// A time ago (90s, 10m, 2h, 7d), a date, or a date and time
    #[arg(long, value_name = "WHEN", value_parser = parse_since)]
    since: Option<u64>,
    /// Only this site and its subdomains: a host, or a pasted address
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

fn text_line(entry: &Entry) -> String {
    let record = entry.record.clone();
    let by = entry.author.as_ref().filter(|_| entry.author != record.agent).map(|author| format!("by {author}"));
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
        by,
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

fn printed(entries: &[Entry], format: Format, with_header: bool) -> Result<String> {
    Ok(match format {
        Format::Csv => export::csv(entries, with_header)?,
        Format::Text => entries.iter().map(|entry| text_line(entry) + "\n").collect(),
        Format::Jsonl => entries.iter().map(|entry| format!("{}\n", fields_of(entry))).collect(),
    })
}

fn describe(&ChainFault { kind, first, last }: &ChainFault) -> String {
    let (records, have, are) = match first == last {
        true => (format!("record {first}"), "has", "is"),
        false => (format!("records {first} to {last}"), "have", "are"),
    };
    match kind {
        ChainFaultKind::Edited => format!("{records} {have} been edited or moved"),
        ChainFaultKind::Removed => format!("{records} {are} missing, so record {} can't be checked", last + 1),
        ChainFaultKind::Lost => {
            format!(
                "{records} {are} missing, from what was then the log's end: a power cut does that, and so does cutting it"
            )
        }
        ChainFaultKind::NoHead => format!("audit.head is missing, so records after {last} may have been cut off"),
    }
}

fn run_verify(context: &Context) -> Result<u8> {
    let found = verify::verify(&context.home, store::open_to_read(&context.home)?.as_ref())?;
    let records = counted(found.intact as usize, "record");
    if found.faults.is_empty() {
        return Ok(context.output.done(&format!("The chain is intact: {records}."), json!({"records": found.intact})));
    }
    let mut faults: Vec<_> = found.faults.iter().map(describe).collect();
    if found.more_faults > 0 {
        faults.push(format!("and {} more", found.more_faults));
    }
    let text = format!("The chain is broken: {}. The rest is intact: {records}.", faults.join("; "));
    let facts = json!({"ok": false, "code": "chain_broken", "records": found.intact, "faults": found.faults});
    context.output.done(&text, facts);
    Ok(1)
}

pub async fn run(context: &Context, options: Options) -> Result<u8> {
    if let Some(Command::Verify) = options.command {
        return run_verify(context);
    }
    let mut db = store::open_to_read(&context.home)?;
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
        let newest_seq = db.as_ref().map_or(Ok(0), query::newest_seq)?;
        filter.before_seq = Some(newest_seq + 1);
        let entries = db.as_ref().map_or(Ok(Vec::new()), |db| query::find(db, &filter, false, PAGE))?;
        let caught_up = entries.len() < PAGE;
        filter.after_seq = if caught_up { Some(newest_seq) } else { entries.last().map(|entry| entry.seq) };
        if as_one_object {
            gathered.extend(entries);
        } else if output::write(&printed(&entries, format, std::mem::take(&mut first))?)? == Written::ReaderGone {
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
    fn since_takes_what_people_type() {
        let minutes_ago = |text| (crate::util::now_ms() - parse_since(text).unwrap() + 30_000) / 60_000;
        assert_eq!(["10m", "2h", "1 hour ago", "600"].map(minutes_ago), [10, 120, 60, 10]);
        assert_eq!(parse_since("2025-01-01T00:00:00Z"), Ok(1_735_689_600_000));
        assert!(parse_since("2025-01-01").is_ok() && parse_since("7d").is_ok() && parse_since("01/02/2025").is_err());
    }
}
