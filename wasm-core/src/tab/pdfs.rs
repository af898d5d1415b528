//! The text of the PDFs that a tab has shown last, so that each is read once.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::view::pdf::PdfView;

const MAX_KEPT: usize = 6;

#[derive(Default)]
pub struct ReadPdfs(VecDeque<(String, Rc<PdfView>)>);

impl ReadPdfs {
    pub fn get(&self, document: &str) -> Option<Rc<PdfView>> {
        self.0.iter().find(|(known, _)| known == document).map(|(_, view)| view.clone())
    }

    pub fn keep(&mut self, document: String, view: Rc<PdfView>) {
        self.0.truncate(MAX_KEPT - 1);
        self.0.push_front((document, view));
    }
}
