//! Makes lines of the characters that a page draws. The library's own way joins lines and loses a table's columns,
//! which are all that tells a debit from a credit.

use pdf_extract::{MediaBox, OutputDev, OutputError, Transform};
use unicode_bidi::BidiInfo;
use unicode_normalization::UnicodeNormalization;

/// The points that one character of a table's line stands for.
const COLUMN_POINTS: f64 = 5.0;
const MOST_COLUMNS: f64 = 250.0;
// In font sizes.
const WORD_GAP: f64 = 0.15;
const CELL_GAP: f64 = 1.2;
const LINE_GAP: f64 = 0.7;
const RAISE: f64 = 0.2;

#[derive(Default)]
pub struct Layout {
    lines: Vec<Line>,
}

struct Line {
    /// Each with where it starts along the line.
    cells: Vec<(f64, String)>,
    angle: f64,
    baseline: f64,
    size: f64,
    end: f64,
    is_raised: bool,
}

/// A character, measured along the direction in which it is written.
struct Glyph {
    angle: f64,
    start: f64,
    end: f64,
    baseline: f64,
    size: f64,
}

impl Layout {
    pub fn lines(self) -> impl Iterator<Item = String> {
        self.lines.into_iter().map(Line::into_text)
    }

    fn add(&mut self, glyph: Glyph, text: &str) {
        let continues = |line: &Line| {
            let size = line.size.max(glyph.size);
            (line.angle - glyph.angle).abs() < 0.1
                && (glyph.baseline - line.baseline).abs() < LINE_GAP * size
                && glyph.start > line.end - size
        };
        match self.lines.last_mut().filter(|line| continues(line)) {
            Some(line) => line.add(&glyph, text),
            None => {
                let Glyph { angle, start, end, baseline, size } = glyph;
                self.lines.push(Line {
                    cells: vec![(start, text.to_owned())],
                    angle,
                    baseline,
                    size,
                    end,
                    is_raised: false,
                });
            }
        }
    }
}

impl Line {
    fn add(&mut self, glyph: &Glyph, text: &str) {
        let gap = (glyph.start - self.end) / self.size;
        let is_raised =
            gap < CELL_GAP && glyph.size < 0.9 * self.size && glyph.baseline - self.baseline > RAISE * self.size;
        if self.is_raised && !is_raised {
            self.write("}");
        }
        if gap > CELL_GAP {
            self.cells.push((glyph.start, String::new()));
        } else if gap > WORD_GAP {
            self.write(" ");
        }
        if is_raised && !self.is_raised {
            self.write("^{");
        }
        self.write(text);
        (self.end, self.is_raised) = (glyph.end, is_raised);
        if glyph.size > self.size {
            (self.size, self.baseline) = (glyph.size, glyph.baseline);
        }
    }

    fn write(&mut self, text: &str) {
        self.cells.last_mut().into_iter().for_each(|(_, cell)| cell.push_str(text));
    }

    /// The cells of a table's line keep their places, so that each stands under its heading.
    fn into_text(mut self) -> String {
        if self.is_raised {
            self.write("}");
        }
        let is_table = self.cells.len() > 1;
        let mut line = String::new();
        for (start, cell) in self.cells {
            let column = if is_table { (start / COLUMN_POINTS).clamp(0.0, MOST_COLUMNS) as usize } else { 0 };
            let padding = column.saturating_sub(line.chars().count()).max(if line.is_empty() { 0 } else { 2 });
            line += &(" ".repeat(padding) + &as_read(&cell.split_whitespace().collect::<Vec<_>>().join(" ")));
        }
        line
    }
}

/// A page draws from left to right, and with ligatures and shaped letters, whichever way its script is read.
fn as_read(drawn: &str) -> String {
    let bidi = BidiInfo::new(drawn, None);
    let ordered: String = bidi.paragraphs.iter().map(|it| bidi.reorder_line(it, it.range.clone())).collect();
    let is_shaped = |c: &char| matches!(c, '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}');
    ordered.chars().map(|c| if is_shaped(&c) { c.nfkc().collect() } else { c.to_string() }).collect()
}

impl OutputDev for Layout {
    fn output_character(
        &mut self,
        place: &Transform,
        width: f64,
        _: f64,
        font_size: f64,
        text: &str,
    ) -> Result<(), OutputError> {
        let angle = place.m12.atan2(place.m11);
        let (sin, cos) = angle.sin_cos();
        let (start, baseline) = (place.m31 * cos + place.m32 * sin, place.m32 * cos - place.m31 * sin);
        let end = start + width * font_size * place.m11.hypot(place.m12);
        let size = (font_size * place.m21.hypot(place.m22)).abs().max(1.0);
        self.add(Glyph { angle, start, end, baseline, size }, text);
        Ok(())
    }

    fn begin_page(&mut self, _: u32, _: &MediaBox, _: Option<(f64, f64, f64, f64)>) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each piece has its start, its baseline, its size and its text, in letters half as wide as they are high.
    fn lines_of(pieces: &[(f64, f64, f64, &str)]) -> Vec<String> {
        let mut layout = Layout::default();
        for &(start, baseline, size, text) in pieces {
            let end = start + size / 2.0 * text.chars().count() as f64;
            layout.add(Glyph { angle: 0.0, start, end, baseline, size }, text);
        }
        layout.lines().collect()
    }

    #[test]
    fn a_cell_stays_under_its_heading() {
        let header = [(0.0, 100.0, 10.0, "Item"), (50.0, 100.0, 10.0, "Debit"), (100.0, 100.0, 10.0, "Credit")];
        let row = [(0.0, 88.0, 10.0, "Pay"), (100.0, 88.0, 10.0, "2,000")];
        assert_eq!(
            lines_of(&[&header[..], &row].concat()),
            ["Item      Debit     Credit", "Pay                 2,000"]
        );
    }

    #[test]
    fn a_power_is_not_a_digit() {
        assert_eq!(lines_of(&[(0.0, 0.0, 10.0, "10"), (10.0, 4.0, 7.0, "3"), (17.0, 0.0, 10.0, "m")]), ["10^{3} m"]);
    }

    #[test]
    fn text_comes_as_it_is_read() {
        assert_eq!([as_read("123 םלוע םולש"), as_read("of\u{fb01}ce")], ["שלום עולם 123", "office"]);
    }
}
