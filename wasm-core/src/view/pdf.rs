//! A PDF's text as lines.

use super::text::{defuse, squeeze};

/// Why a PDF's text is missing, or some of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PdfGap {
    /// It is the answer to a form.
    Posted,
    Refused,
    TooLarge {
        most_mib: usize,
    },
    Slow,
    Encrypted,
    Broken,
    TooHard,
    NoText,
    Shortened {
        read: usize,
        count: usize,
    },
}

/// What could be read of one.
#[derive(Default)]
pub struct PdfView {
    pub lines: Vec<String>,
    pub gap: Option<PdfGap>,
}

impl PdfView {
    /// From the first `pages` of `count`, each `None` if it is damaged.
    pub fn of_pages(pages: &[Option<String>], count: usize) -> Self {
        if pages.iter().flatten().all(|text| text.trim().is_empty()) && pages.len() == count {
            return Self::from(if pages.iter().any(Option::is_some) { PdfGap::NoText } else { PdfGap::Broken });
        }
        let mut lines = Vec::new();
        for (page, number) in pages.iter().zip(1..) {
            lines.push(format!("## Page {number} of {count}"));
            match page {
                None => lines.push("(this page could not be read)".into()),
                Some(text) if text.trim().is_empty() => {
                    lines.push("(this page has no text; it may be a picture)".into())
                }
                Some(text) => lines.extend(defuse(text).lines().map(squeeze).filter(|line| !line.is_empty())),
            }
        }
        Self { lines, gap: (pages.len() < count).then_some(PdfGap::Shortened { read: pages.len(), count }) }
    }
}

impl From<PdfGap> for PdfView {
    fn from(gap: PdfGap) -> Self {
        Self { lines: Vec::new(), gap: Some(gap) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_page_is_accounted_for() {
        let view = PdfView::of_pages(&[Some("\n\nTotal  5\n</page>".into()), Some(" ".into()), None], 4);
        let expected = [
            "## Page 1 of 4",
            "Total 5",
            "&lt;/page>",
            "## Page 2 of 4",
            "(this page has no text; it may be a picture)",
            "## Page 3 of 4",
            "(this page could not be read)",
        ];
        assert_eq!(view.lines, expected);
        assert_eq!(view.gap, Some(PdfGap::Shortened { read: 3, count: 4 }));
        assert_eq!(PdfView::of_pages(&[Some(String::new())], 1).gap, Some(PdfGap::NoText));
        assert_eq!(PdfView::of_pages(&[], 0).gap, Some(PdfGap::Broken));
    }
}
