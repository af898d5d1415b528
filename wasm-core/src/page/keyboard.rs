//! Real keys.

use protocol::action::Button;
use protocol::keys::{Chord, Key, Modifier};
use protocol::settings::Clipboard;

use super::element::Element;
use super::input::Input;
use crate::chrome::cdp::input::{InsertText, KeyEvent};
use crate::chrome::reader::Focus;
use crate::rules::clipboard::ClipboardUse;
use crate::rules::gates::Place;
use crate::rules::keystrokes::{self, Keystroke};
use crate::rules::presses::Device;
use crate::step::Outcome;
use crate::step::problem::{Problem, Subject};
use crate::step::secrets::SecretProblem;

impl Input<'_> {
    pub async fn press(&self, chord: &Chord) -> Outcome<()> {
        let is_private = self.page.run.settings().clipboard == Clipboard::Private;
        match ClipboardUse::of_chord(chord) {
            Some(ClipboardUse::Copy | ClipboardUse::Cut) if Box::pin(self.page.is_sealed()).await? => {
                Err(Problem::Secret(SecretProblem::CopyRefused))
            }
            Some(usage) if is_private => Box::pin(self.press_for_own_clipboard(chord, usage)).await,
            _ => self.strike(keystrokes::of_chord(chord)).await,
        }
    }

    /// Sends the keys of all these characters before it waits for the page.
    pub async fn press_together(&self, text: &str) -> Outcome<()> {
        self.strike(text.chars().flat_map(|c| keystrokes::of_chord(&Chord::of(Key::for_char(c)))).collect()).await
    }

    /// The whole chord goes out at once, so that a cut can't leave a key down.
    pub(super) async fn strike(&self, strokes: Vec<Keystroke>) -> Outcome<()> {
        let tab = &self.page.tab;
        self.prepare_for_keys().await?;
        self.has_pressed.set(true);
        let mut last_release = None;
        for stroke in strokes {
            if stroke.down {
                drop(tab.send_press(Device::Keyboard, self.permitted(KeyEvent::from(stroke))));
            } else {
                last_release = Some(tab.send(self.permitted(KeyEvent::from(stroke))));
            }
        }
        match last_release {
            Some(sent) => self.delivered(sent).await,
            None => Ok(()),
        }
    }

    /// Control, or Command on macOS, with a key.
    pub fn shortcut(&self, key: Key) -> Chord {
        let mac = self.page.run.chrome().environment().mac;
        Chord { modifiers: vec![if mac { Modifier::Meta } else { Modifier::Control }], key }
    }

    /// Some fields take the focus only from a click.
    pub async fn focus_for_text(&self, element: &Element) -> Outcome<()> {
        if self.apply(element, Focus {}).await? {
            return Ok(());
        }
        self.click(element, Button::Left, 1, &[]).await?;
        if self.apply(element, Focus {}).await? {
            return Ok(());
        }
        Err(Problem::NoFocusForText(element.control.clone()))
    }

    /// Enters text as an input method would.
    pub async fn insert(&self, text: &str) -> Outcome<()> {
        self.prepare_for_keys().await?;
        self.delivered(self.page.tab.send(self.permitted(InsertText { text: text.to_owned() }))).await
    }

    /// A long text takes seconds, in which the owner may deny its site.
    async fn prepare_for_keys(&self) -> Outcome<()> {
        self.page.stay_attached().await?;
        if let Some(url) = &self.frame_url
            && let Err(error) = self.page.run.judge(url, Place::Frame)
        {
            self.page.run.cut_off(error.about(Subject::Page));
        }
        self.act()
    }
}
