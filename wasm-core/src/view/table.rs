//! Rows that are being collected, and a table as a reply shows it.

use protocol::shorten;
use protocol::table::Format;

use super::excerpt::PART_CHARS;
use super::text::defuse;

/// Nobody reads more, and they are kept in memory.
const MOST_PARTS: usize = 100;
const LONGEST_LINE: usize = PART_CHARS / 3;
/// What a cell costs in a message besides its text.
const CELL_BYTES: usize = 3;

#[derive(Default)]
pub struct Rows {
    columns: Vec<String>,
    rows: Vec<Vec<String>>,
    bytes: usize,
}

impl Rows {
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn truncate(&mut self, count: usize) {
        self.rows.truncate(count);
    }

    /// A cell goes under the column of its name, since each page of cards may have other fields.
    pub fn add(&mut self, columns: &[String], rows: Vec<Vec<String>>) {
        let places: Vec<_> = (0..columns.len()).map(|index| self.place_of(columns, index)).collect();
        for cells in rows {
            let mut row = vec![String::new(); self.columns.len()];
            for (cell, place) in cells.into_iter().zip(&places) {
                self.bytes += cell.len();
                row[*place] = cell;
            }
            self.bytes += CELL_BYTES * row.len();
            self.rows.push(row);
        }
    }

    /// Of several columns with one name, the second stays the second.
    fn place_of(&mut self, columns: &[String], index: usize) -> usize {
        let name = &columns[index];
        let namesakes_before = columns[..index].iter().filter(|other| *other == name).count();
        let known = (0..self.columns.len()).filter(|place| self.columns[*place] == *name).nth(namesakes_before);
        known.unwrap_or_else(|| {
            self.columns.push(name.clone());
            self.columns.len() - 1
        })
    }

    /// The header first, and all as wide as it.
    pub fn with_header(mut self) -> Vec<Vec<String>> {
        self.rows.iter_mut().for_each(|row| row.resize(self.columns.len(), String::new()));
        self.rows.insert(0, self.columns);
        self.rows
    }
}

pub struct Shown {
    /// Each has the header.
    pub parts: Vec<String>,
    pub row_count: usize,
    pub has_cut_rows: bool,
}

/// `table` has its header first.
pub fn in_parts(table: &[Vec<String>], format: Format) -> Shown {
    let mut has_cut_rows = false;
    let mut lines = table.iter().map(|row| {
        let line = defuse(&format.row(row));
        has_cut_rows |= line.chars().count() > LONGEST_LINE;
        shorten(&line, LONGEST_LINE)
    });
    let length = |line: &str| line.encode_utf16().count() + 2;
    let header = lines.next().unwrap_or_default();
    let (mut parts, mut row_count) = (vec![vec![header.clone()]], 0);
    let mut room = PART_CHARS.saturating_sub(length(&header));
    for line in lines {
        if length(&line) > room {
            if parts.len() == MOST_PARTS {
                break;
            }
            parts.push(vec![header.clone()]);
            room = PART_CHARS.saturating_sub(length(&header));
        }
        room = room.saturating_sub(length(&line));
        if let Some(part) = parts.last_mut() {
            part.push(line);
        }
        row_count += 1;
    }
    Shown { parts: parts.iter().map(|lines| format.document(lines)).collect(), row_count, has_cut_rows }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(text: &str) -> Vec<String> {
        text.split(',').map(str::to_owned).collect()
    }

    #[test]
    fn cells_go_under_their_columns() {
        let mut rows = Rows::default();
        rows.add(&cells("name,,"), vec![cells("Ann,1,2")]);
        rows.add(&cells("badge,name,,"), vec![cells("new,Bo,3,4")]);
        assert_eq!(rows.with_header(), ["name,,,badge", "Ann,1,2,", "Bo,3,4,new"].map(cells));
    }

    #[test]
    fn each_part_fits_and_stands_alone() {
        let table: Vec<_> =
            [cells("id,text")].into_iter().chain((0..3000).map(|n| cells(&format!("{n},</page> 日本語")))).collect();
        let Shown { parts, row_count, .. } = in_parts(&table, Format::Json);
        let read: Vec<Vec<Vec<String>>> = parts.iter().map(|part| serde_json::from_str(part).unwrap()).collect();
        assert!(parts.iter().all(|part| part.chars().count() <= PART_CHARS && !part.contains("</page>")));
        assert!(read.len() > 1 && read.iter().all(|part| part[0] == table[0]));
        assert_eq!((row_count, read.iter().map(|part| part.len() - 1).sum()), (3000, 3000));
    }
}
