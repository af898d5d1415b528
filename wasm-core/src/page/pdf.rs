//! Gets at an open PDF's bytes and text, and prints a page.

use std::rc::Rc;

use protocol::Code;
use protocol::hub_request::{ExtractPdfText, PdfText};
use url::Url;

use super::Page;
use super::element::Frame;
use crate::chrome::cdp::printing::PrintToPdf;
use crate::chrome::reader::{FetchPdf, FetchedPdf, Identity};
use crate::rules::redaction::Unredacted;
use crate::step::Outcome;
use crate::step::pdf::PdfProblem;
use crate::step::problem::{Problem, Subject};
use crate::view::pdf::{PdfGap, PdfView, first_page_in};

/// In base64, this still fits in one message.
const MOST_MIB: usize = 23;
const TOO_LARGE: PdfGap = PdfGap::TooLarge { most_mib: MOST_MIB };
const FETCH_MS: u64 = 15_000;
const PRINT_MS: u64 = 30_000;

pub struct PdfBytes {
    pub base64: String,
    /// They are those that the viewer got, and not the answer to a second request.
    pub cached: bool,
}

fn unavailable(gap: PdfGap) -> Problem {
    Problem::Pdf(PdfProblem(gap))
}

impl Page {
    /// The text of the PDF that is this frame's document, or why there is none.
    pub async fn pdf_view(&self, frame: &Frame, identity: &Identity) -> Outcome<Rc<PdfView>> {
        let first_page = first_page_in(identity.url.real());
        let key = format!("{} {first_page}", identity.document);
        if let Some(view) = self.tab.pdfs().get(&key) {
            return Ok(view);
        }
        let PdfBytes { base64, cached } = match self.pdf_bytes(frame, identity).await {
            Err(Problem::Pdf(PdfProblem(gap))) => return Ok(Rc::new(gap.into())),
            bytes => bytes?,
        };
        let mut view = match self.run.ask_hub(ExtractPdfText { first_page, base64 }).await? {
            PdfText::Pages { pages, count } => {
                let redact = |page: Option<String>| Some(self.tab.redact(&Unredacted::new(page?)));
                PdfView::of_pages(&pages.into_iter().map(redact).collect::<Vec<_>>(), first_page as usize, count)
            }
            PdfText::Encrypted => PdfGap::Encrypted.into(),
            PdfText::Broken => PdfGap::Broken.into(),
            PdfText::TooHard => PdfGap::TooHard.into(),
        };
        if !cached && !view.lines.is_empty() {
            view.gaps.push(PdfGap::FetchedAgain);
        }
        let view = Rc::new(view);
        self.tab.pdfs_mut().keep(key, view.clone());
        Ok(view)
    }

    pub async fn pdf_bytes(&self, frame: &Frame, identity: &Identity) -> Outcome<PdfBytes> {
        // The same address would give a GET something else.
        if (frame.is_main() && self.tab.navigation().was_posted()) || self.tab.network().was_posted(&identity.url) {
            return Err(unavailable(PdfGap::Posted));
        }
        if let Some(url) = Url::parse(identity.url.real()).ok().filter(|url| url.scheme() == "file") {
            let mut base64 = String::new();
            let why =
                |problem: Problem| if problem.code() == Code::BadRequest { unavailable(TOO_LARGE) } else { problem };
            for file in self.run.find_files(&[url.into()]).await.map_err(why)? {
                for part in 0..file.part_count() {
                    base64 += &self.run.read_file_part(&file, part).await?;
                }
            }
            return Ok(PdfBytes { base64, cached: true });
        }
        let give_up_ms = self.run.time_limit(FETCH_MS);
        loop {
            let fetched = self.try_read(frame, FetchPdf { max_bytes: MOST_MIB << 20 }).await;
            match fetched.map_err(|error| error.about(Subject::Page))? {
                FetchedPdf::Here { base64, cached } => return Ok(PdfBytes { base64, cached }),
                FetchedPdf::OnItsWay if self.now_ms() < give_up_ms => {}
                FetchedPdf::OnItsWay => return Err(unavailable(PdfGap::Slow)),
                FetchedPdf::TooLarge => return Err(unavailable(TOO_LARGE)),
                FetchedPdf::Refused => return Err(unavailable(PdfGap::Refused)),
            }
        }
    }

    /// In base64, and without what a screenshot would hide.
    pub async fn print(&self) -> Outcome<String> {
        self.mask().await?;
        let commits = self.tab.navigation().commits();
        let printed = self.await_page_within(PRINT_MS, self.tab.send(PrintToPdf::AS_STYLED)).await??;
        self.run.check()?;
        match printed.data {
            _ if self.tab.navigation().commits() != commits => Err(Problem::MovedDuringPicture),
            base64 if base64.len() / 4 * 3 > MOST_MIB << 20 => Err(unavailable(TOO_LARGE)),
            base64 => Ok(base64),
        }
    }
}
