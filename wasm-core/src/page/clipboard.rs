//! Keeps an agent's copying and pasting within its own clipboard.

use protocol::keys::Chord;

use super::Page;
use super::element::Frame;
use super::input::Input;
use crate::chrome::reader::{ExpectClipboardKey, TakeCopied};
use crate::rules::clipboard::{Clip, ClipboardUse};
use crate::rules::keystrokes;
use crate::step::Outcome;
use crate::step::notice::Notice;
use crate::step::problem::Subject;

impl Page {
    pub(super) fn clip(&self) -> Option<Clip> {
        self.run.clipboards().borrow().of(self.run.agent()).cloned()
    }

    pub(super) fn keep_clip(&self, clip: Clip) {
        let characters = clip.characters();
        let fits = self.run.clipboards().borrow_mut().keep(self.run.agent(), clip);
        self.tab.add_notice(if fits { Notice::Copied { characters } } else { Notice::CopyTooLarge });
    }
}

impl Input<'_> {
    /// The page gets the real key, and the reader does what Chrome would have done about it.
    pub(super) async fn press_for_own_clipboard(&self, chord: &Chord, usage: ClipboardUse) -> Outcome<()> {
        let page = self.page;
        let frame = page.focused().await?.map_or(Frame::Main, |element| element.frame);
        let clip = page.clip().filter(|_| usage == ClipboardUse::Paste);
        if usage == ClipboardUse::Paste && clip.is_none() {
            page.tab.add_notice(Notice::ClipboardEmpty);
        }
        self.act()?;
        let expecting = page.read_frame(&frame, self.permitted(ExpectClipboardKey { usage, clip })).await;
        expecting.map_err(|error| error.about(Subject::Focus))?;
        self.strike(keystrokes::of_chord_for_page_alone(chord)).await?;
        if self.page_remains()
            && let Ok(Some(clip)) = page.read_frame(&frame, TakeCopied {}).await
        {
            page.keep_clip(clip);
        }
        Ok(())
    }
}
