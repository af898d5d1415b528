//! The words for PDFs.

use crate::step::pdf::{PdfDone, PdfProblem};
use crate::view::pdf::PdfGap;

pub fn done(PdfDone { printed, path }: &PdfDone) -> String {
    format!("{} to {path}", if *printed { "printed the page" } else { "saved the PDF" })
}

pub fn problem(PdfProblem(gap): &PdfProblem) -> String {
    format!("the PDF can't be saved: {}.", cause(*gap))
}

pub fn gap(gap: PdfGap) -> String {
    let unread = |advice: &str| format!("The PDF's text can't be read: {}. {advice}.", cause(gap));
    match gap {
        PdfGap::Slow => unread("Take a `snapshot` again"),
        PdfGap::Encrypted => unread("`pdf` saves it as it is"),
        PdfGap::Shortened { .. } => {
            format!("Cut: {}. For others, `open` its address with `#page=N` at the end.", cause(gap))
        }
        PdfGap::FetchedAgain => format!("The PDF may differ from the one in the tab: {}.", cause(gap)),
        _ => unread("A `screenshot` may show it"),
    }
}

fn cause(gap: PdfGap) -> String {
    match gap {
        PdfGap::Posted => "it is the answer to a form, which would have to be sent again".into(),
        PdfGap::Refused => "its address did not give it a second time".into(),
        PdfGap::TooLarge { most_mib } => format!("it is larger than {most_mib} MiB"),
        PdfGap::Slow => "it is still loading".into(),
        PdfGap::Encrypted => "it is encrypted, and needs a password".into(),
        PdfGap::Broken => "the file is broken".into(),
        PdfGap::TooHard => "it takes more time or memory than is allowed".into(),
        PdfGap::NoText => "it has none, and is probably scanned".into(),
        PdfGap::Shortened { first, last, count } => format!("these are pages {first} to {last} of {count}"),
        PdfGap::FetchedAgain => "Chrome kept no copy, so it was fetched a second time".into(),
    }
}
