//! `pdf`.

use protocol::hub_request::SaveDownload;
use url::Url;

use crate::chrome::reader::Identify;
use crate::page::Page;
use crate::page::element::Frame;
use crate::step::done::Done;
use crate::step::notice::Notice;
use crate::step::pdf::PdfDone;
use crate::step::{Outcome, StepResult};
use crate::view::lines::Gap;
use crate::view::pdf::PdfGap;

const LONGEST_NAME: usize = 60;

pub async fn pdf(page: &Page) -> Outcome<StepResult> {
    let identity = page.read_main(Identify {}).await?;
    let mut notices = Vec::new();
    let (base64, name) = if identity.is_pdf {
        let bytes = page.pdf_bytes(&Frame::Main, &identity).await?;
        if !bytes.cached {
            notices.push(Notice::Gap(Gap::Pdf(PdfGap::FetchedAgain)));
        }
        (bytes.base64, last_segment(&page.tab().redact(&identity.url)))
    } else {
        (page.print().await?, identity.title.clone())
    };
    let file = SaveDownload { name: file_name(&name), base64, agent: page.run().agent().to_owned() };
    let path = page.run().ask_hub(file).await?;
    Ok(StepResult {
        path: Some(path.clone()),
        notices,
        ..Done::Pdf(PdfDone { printed: !identity.is_pdf, path }).into()
    })
}

fn last_segment(address: &str) -> String {
    let segment = Url::parse(address).ok().and_then(|url| Some(url.path_segments()?.next_back()?.to_owned()));
    percent_encoding::percent_decode_str(&segment.unwrap_or_default()).decode_utf8_lossy().into_owned()
}

/// A page chooses its title, so only its letters and digits get into a path.
fn file_name(title: &str) -> String {
    let title = title.strip_suffix(".pdf").unwrap_or(title);
    let words: Vec<_> =
        title.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let stem: String = words.join("-").chars().take(LONGEST_NAME).collect();
    format!("{}.pdf", if stem.is_empty() { "page" } else { &stem })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names() {
        assert_eq!(file_name(&last_segment("https://a.test/x/Invoice%2042.pdf?token=1")), "Invoice-42.pdf");
        assert_eq!(file_name(&last_segment("https://a.test/Q&A=1.pdf")), "Q-A-1.pdf");
        assert_eq!(["../../.bashrc", "Año: 2025/26", ""].map(file_name), ["bashrc.pdf", "Año-2025-26.pdf", "page.pdf"]);
    }
}
