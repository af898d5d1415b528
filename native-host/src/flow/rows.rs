//! The rows of a CSV file, as spreadsheets save it.

use std::fs::File;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use protocol::flow_request::{Values, key_of};
use protocol::{Failure, shorten};

use crate::text_input;
use crate::util::Outcome;

const MAX_ROWS: usize = 100_000;
const MAX_BYTES: usize = 64 << 20;
/// A spreadsheet puts no quotes around a comma if its own separator is another, and a single column shows none.
const NO_SEPARATOR: u8 = 0x1f;

pub struct Row {
    pub line: u64,
    pub values: Values,
}

/// Each has a value for each of `keys`. Other columns, and empty rows, are left out.
pub fn read(path: &Path, encoding: Option<&str>, keys: &[&String]) -> Outcome<Vec<Row>> {
    let name = path.display().to_string();
    if path
        .extension()
        .is_some_and(|extension| ["xlsx", "xls", "ods", "numbers"].iter().any(|it| extension.eq_ignore_ascii_case(it)))
    {
        return Err(Failure::bad_request(format!("{name} is a workbook. Save its sheet as CSV.")));
    }
    let unknown =
        |label| Failure::bad_request(format!("there is no encoding {:?}. One is windows-1252.", shorten(label, 40)));
    let encoding =
        encoding.map_or(Ok(UTF_8), |label| Encoding::for_label(label.as_bytes()).ok_or_else(|| unknown(label)))?;
    let text = text_input::read(File::open(path), &name, MAX_BYTES, encoding)?;
    parse(&text, keys).map_err(|why| Failure::bad_request(format!("{name}: {why} No row was run.")))
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = csv::StringRecord> {
    let reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Text in memory can't fail to be read.
    reader.into_records().map_while(Result::ok).filter(|record| record.iter().any(|cell| !cell.trim().is_empty()))
}

fn parse(text: &str, keys: &[&String]) -> Result<Vec<Row>, String> {
    // Excel's own way to say it.
    let declared = text.lines().next().and_then(|line| line.trim_matches('"').strip_prefix("sep=")?.bytes().next());
    let width = |separator: &u8| records(text, *separator).next().map_or(0, |header| header.len());
    let widest = || [b'\t', b';', b','].into_iter().max_by_key(width).filter(|separator| width(separator) > 1);
    let mut records =
        records(text, declared.or_else(widest).unwrap_or(NO_SEPARATOR)).skip(usize::from(declared.is_some()));
    let header = records.next().ok_or("it is empty.")?;
    let columns: Vec<_> = keys.iter().map(|key| column_of(&header, key)).collect::<Result<_, _>>()?;
    let (mut rows, mut lines) = (Vec::new(), LineCounter { text, byte: 0, line: 1 });
    for record in records {
        let line = lines.line_at(record.position().map_or(0, |position| position.byte() as usize));
        let has_extra_cells = record.iter().skip(header.len()).any(|cell| !cell.trim().is_empty());
        let cell = |(key, column): (&&String, &usize)| Some(((*key).clone(), record.get(*column)?.trim().to_owned()));
        match keys.iter().zip(&columns).map(cell).collect() {
            _ if rows.len() == MAX_ROWS => return Err(format!("line {line}: a run has up to {MAX_ROWS} rows.")),
            Some(values) if !has_extra_cells => rows.push(Row { line, values }),
            _ => {
                return Err(format!(
                    "line {line} has {} cells, where the first line has {}.",
                    record.len(),
                    header.len()
                ));
            }
        }
    }
    check_quotes_close(text, &rows)?;
    if rows.is_empty() { Err("it has no rows below the names of its columns.".into()) } else { Ok(rows) }
}

fn column_of(header: &csv::StringRecord, key: &str) -> Result<usize, String> {
    let mut columns = header.iter().enumerate().filter(|(_, label)| key_of(label) == key);
    match (columns.next(), columns.next()) {
        (Some((column, _)), None) => Ok(column),
        (Some(_), Some(_)) => Err(format!("line 1 has two columns for {key}.")),
        _ => Err(format!(
            "line 1 has no column {key}. It has {}.",
            shorten(&header.iter().collect::<Vec<_>>().join(", "), 300)
        )),
    }
}

/// An open quote takes all the rows after it into one cell.
fn check_quotes_close(text: &str, rows: &[Row]) -> Result<(), String> {
    let Some(last) = rows.last() else { return Ok(()) };
    let rest = text.split_inclusive(['\n']).skip(last.line as usize - 1).collect::<String>();
    match rest.trim_end().contains('\n') && rest.matches('"').count() % 2 == 1 {
        true => Err(format!("line {}: a quote is never closed.", last.line)),
        false => Ok(()),
    }
}

/// Counts as an editor does, whichever ends of lines the file has.
struct LineCounter<'a> {
    text: &'a str,
    byte: usize,
    line: u64,
}

impl LineCounter<'_> {
    /// That of the first text from `byte` on.
    fn line_at(&mut self, byte: usize) -> u64 {
        let rest = self.text.get(byte..).unwrap_or_default();
        let start = self.text.len() - rest.trim_start_matches(['\r', '\n']).len();
        let passed = self.text.get(self.byte..start).unwrap_or_default();
        self.line += (passed.matches(['\r', '\n']).count() - passed.matches("\r\n").count()) as u64;
        self.byte = start;
        self.line
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names_in(text: &str) -> Result<Vec<String>, String> {
        let rows = parse(text, &[&"first_name".to_owned()])?;
        Ok(rows.into_iter().map(|row| format!("{} {}", row.line, row.values["first_name"])).collect())
    }

    #[test]
    fn files_as_spreadsheets_save_them() {
        for (text, expected) in [
            ("id,First name\r\n1,\"Ann, \"\"A\"\"\r\nB\"\r\n,\r\n\r\n2,Bob,\r\n", vec!["2 Ann, \"A\"\r\nB", "6 Bob"]),
            ("First Name;Price\nAnn;1,5\n", vec!["2 Ann"]),
            ("sep=|\nid|first-name\n1|Ann", vec!["3 Ann"]),
            ("id\t first name \r1\tAnn\r2\tBob", vec!["2 Ann", "3 Bob"]),
            ("First name\nSmith, Ann\n", vec!["2 Smith, Ann"]),
        ] {
            assert_eq!(names_in(text).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn a_fault_is_named_by_its_line() {
        for (text, why) in [
            ("", "it is empty"),
            ("name,id\nAnn,1", "line 1 has no column first_name. It has name, id"),
            ("first name,First_Name\na,b", "line 1 has two columns"),
            ("id,first name\n1,Ann\n2", "line 3 has 1 cells"),
            ("id,first name\n1,Smith, Ann", "line 2 has 3 cells"),
            ("id,first name\n1,\"Ann\n2,Bob\n", "line 2: a quote is never closed"),
            ("id,first name\n", "it has no rows"),
            (&format!("first name\n{}", "a\n".repeat(MAX_ROWS + 1)), "line 100002: a run has up to"),
        ] {
            let message = names_in(text).unwrap_err();
            assert!(message.starts_with(why), "{message}");
        }
    }
}
