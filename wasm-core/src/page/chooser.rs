//! Brings files to a page, and finds the file input behind a button by the chooser that it opens.

use protocol::action::Button;
use protocol::hub_request::FoundFile;

use super::element::Element;
use super::input::Input;
use crate::chrome::cdp::commands::{NoteChooserInput, ResolveNode};
use crate::chrome::reader::StageFilePart;
use crate::step::Outcome;
use crate::step::problem::Problem;

const CHOOSER_MS: u64 = 2000;

impl Input<'_> {
    /// Leaves them with the reader in the element's frame. One part at a time, so that the worker never holds a whole file.
    pub async fn stage_files(&self, element: &Element, files: &[FoundFile]) -> Outcome<()> {
        for (index, file) in files.iter().enumerate() {
            // An empty file has one part too, which replaces what an earlier step may have left.
            for part in 0..file.part_count().max(1) {
                let base64 = self.page.run.read_file_part(file, part).await?;
                self.page.read_near(element, self.permitted(StageFilePart { file: index, part, base64 })).await?;
            }
        }
        Ok(())
    }

    /// Clicks the element, and points the reader at the input whose chooser that opened.
    pub async fn open_file_chooser(&self, element: &Element) -> Outcome<()> {
        let (page, tab) = (self.page, &self.page.tab);
        let no_chooser = || Problem::NoFileChooser(element.control.clone());
        self.click(element, Button::Left, 1, &[]).await?;
        page.wait_until(page.now_ms() + CHOOSER_MS, |tab| tab.effects().has_chooser()).await;
        let chooser = tab.effects_mut().take_chooser().ok_or_else(no_chooser)?;
        if chooser.frame_id != page.frame_id(&element.frame) {
            return Err(no_chooser());
        }
        let backend_node_id = chooser.backend_node_id.ok_or_else(no_chooser)?;

        let reader = page.reader_world(&element.frame).await.map_err(|error| error.about(element.subject()))?;
        let session = reader.session.as_deref();
        let resolve = ResolveNode { backend_node_id, execution_context_id: reader.world.id };
        let input = page.await_page(tab.send_to(session, resolve)).await??.object;
        page.await_page(tab.send_to(session, NoteChooserInput::new(input.object_id.ok_or_else(no_chooser)?))).await??;
        Ok(())
    }
}
