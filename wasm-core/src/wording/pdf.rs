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
    let advice = match gap {
        PdfGap::Slow => "Take a `snapshot` again",
        PdfGap::Encrypted => "`pdf` saves it as it is",
        PdfGap::Shortened { .. } => "`pdf` saves all of it",
        _ => "A `screenshot` may show it",
    };
    let what = if matches!(gap, PdfGap::Shortened { .. }) { "The PDF is cut" } else { "The PDF's text can't be read" };
    format!("{what}: {}. {advice}.", cause(gap))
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
        PdfGap::Shortened { read, count } => {
            format!("only {read} of its {count} pages fit the limits on length and time")
        }
    }
}
