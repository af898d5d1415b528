//! What can come of `pdf`.

use protocol::Code;

use crate::view::pdf::PdfGap;

#[derive(Clone, Debug, PartialEq)]
pub struct PdfDone {
    /// It was a page, not a PDF already.
    pub printed: bool,
    pub path: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PdfProblem(pub PdfGap);

impl PdfProblem {
    pub fn code(&self) -> Code {
        if self.0 == PdfGap::Slow { Code::Timeout } else { Code::NotActionable }
    }
}
