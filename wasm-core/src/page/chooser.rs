//! Finds the file input behind a button, by the chooser that it opens.

use protocol::action::Button;

use super::element::Element;
use super::input::Input;
use crate::chrome::cdp::commands::{NoteChooserInput, ResolveNode};
use crate::step::Outcome;
use crate::step::problem::Problem;

const CHOOSER_MS: u64 = 2000;

impl Input<'_> {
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
