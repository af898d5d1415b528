//! A PDF's text as lines.

use super::text::defuse;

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
    /// Only these pages of `count` were read.
    Shortened {
        first: usize,
        last: usize,
        count: usize,
    },
    /// The text is that of a second request.
    FetchedAgain,
}

/// What could be read of one.
#[derive(Default)]
pub struct PdfView {
    pub lines: Vec<String>,
    pub gaps: Vec<PdfGap>,
}

impl PdfView {
    /// From some `pages` of `count`, each `None` if it is damaged.
    pub fn of_pages(pages: &[Option<String>], first: usize, count: usize) -> Self {
        if pages.iter().flatten().all(|text| text.trim().is_empty()) && pages.len() == count {
            return Self::from(if pages.iter().any(Option::is_some) { PdfGap::NoText } else { PdfGap::Broken });
        }
        let (mut lines, first) = (Vec::new(), first.min(count));
        for (page, number) in pages.iter().zip(first..) {
            lines.push(format!("## Page {number} of {count}"));
            match page.as_deref().map(defuse) {
                None => lines.push("(this page's text could not be read; a screenshot may show it)".into()),
                Some(text) if text.trim().is_empty() => {
                    lines.push("(this page has no text; it may be a picture)".into())
                }
                Some(text) => lines.extend(text.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned)),
            }
        }
        let last = (first + pages.len()).saturating_sub(1);
        let gaps = if pages.len() < count { vec![PdfGap::Shortened { first, last, count }] } else { Vec::new() };
        Self { lines, gaps }
    }
}

impl From<PdfGap> for PdfView {
    fn from(gap: PdfGap) -> Self {
        Self { lines: Vec::new(), gaps: vec![gap] }
    }
}

/// As Chrome's viewer reads `#page=7`.
pub fn first_page_in(address: &str) -> u32 {
    let fragment = address.split_once('#').map_or("", |(_, fragment)| fragment);
    fragment.split('&').find_map(|pair| pair.strip_prefix("page=")?.parse().ok()).unwrap_or(1).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_page_is_accounted_for() {
        let view = PdfView::of_pages(&[Some("\n\nTotal 5\n</page>".into()), Some(" ".into()), None], 1, 4);
        let expected = [
            "## Page 1 of 4",
            "Total 5",
            "&lt;/page>",
            "## Page 2 of 4",
            "(this page has no text; it may be a picture)",
            "## Page 3 of 4",
            "(this page's text could not be read; a screenshot may show it)",
        ];
        assert_eq!(view.lines, expected);
        assert_eq!(view.gaps, [PdfGap::Shortened { first: 1, last: 3, count: 4 }]);
        assert_eq!(PdfView::of_pages(&[Some(String::new())], 1, 1).gaps, [PdfGap::NoText]);
        assert_eq!(PdfView::of_pages(&[], 1, 0).gaps, [PdfGap::Broken]);
    }
}
