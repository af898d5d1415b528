//! The commands that are a keyboard and a mouse. Every one of them needs a permit.

use protocol::action::Button;
use protocol::keys::Modifier;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::chrome::method::{Cdp, Unused, methods};
use crate::rules::keystrokes::Keystroke;

methods! {
    receiver: Cdp;
    checked_as: Schema, by schemars::JsonSchema;

    /// The panel sends these too, for the owner.
    #[derive(Deserialize)]
    permit "Input.dispatchMouseEvent" MouseEvent {
        #[serde(rename = "type")]
        pub kind: MouseEventKind,
        pub x: f64,
        pub y: f64,
        #[serde(default)]
        pub modifiers: u8,
        #[serde(default)]
        pub button: MouseButton,
        /// A mask of those that are down.
        #[serde(default)]
        pub buttons: u8,
        #[serde(default)]
        pub click_count: u32,
        #[serde(default)]
        pub force: f64,
        #[serde(default)]
        pub delta_x: f64,
        #[serde(default)]
        pub delta_y: f64,
    } -> Unused;

    #[derive(Deserialize)]
    permit "Input.dispatchKeyEvent" KeyEvent {
        #[serde(rename = "type")]
        pub kind: KeyEventKind,
        pub key: String,
        pub code: String,
        pub windows_virtual_key_code: u32,
        pub modifiers: u8,
        #[serde(default)]
        pub text: String,
        #[serde(default)]
        pub commands: Vec<String>,
    } -> Unused;

    /// As an input method would.
    permit "Input.insertText" InsertText { pub text: String } -> Unused;
    /// Otherwise the system would take over an HTML drag, and wait for a real mouse.
    permit "Input.setInterceptDrags" InterceptDrags { pub enabled: bool } -> Unused;
    permit "Input.dispatchDragEvent" DragEvent {
        #[serde(rename = "type")]
        pub kind: DragEventKind,
        pub x: f64,
        pub y: f64,
        pub data: DragData,
    } -> Unused;
    permit "Input.cancelDragging" CancelDragging {} -> Unused;
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum MouseEventKind {
    #[serde(rename = "mouseMoved")]
    Moved,
    #[serde(rename = "mousePressed")]
    Pressed,
    #[serde(rename = "mouseReleased")]
    Released,
    #[serde(rename = "mouseWheel")]
    Wheel,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum MouseButton {
    #[default]
    None,
    Left,
    Right,
    Middle,
    Back,
    Forward,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum KeyEventKind {
    /// Of a key that types.
    KeyDown,
    RawKeyDown,
    KeyUp,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum DragEventKind {
    DragEnter,
    DragOver,
    Drop,
}

/// Goes back to Chrome as it came.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DragData(Value);

/// What a real mouse reports while a button is down.
const FORCE: f64 = 0.5;

impl MouseEvent {
    /// With no button down.
    pub fn moved(x: f64, y: f64, modifiers: &[Modifier]) -> Self {
        Self {
            kind: MouseEventKind::Moved,
            x,
            y,
            modifiers: modifier_mask(modifiers),
            button: MouseButton::None,
            buttons: 0,
            click_count: 0,
            force: 0.0,
            delta_x: 0.0,
            delta_y: 0.0,
        }
    }

    pub fn wheel(self, delta_x: f64, delta_y: f64) -> Self {
        Self { kind: MouseEventKind::Wheel, delta_x, delta_y, ..self }
    }

    pub fn holding(self, button: Button) -> Self {
        let (button, buttons) = match button {
            Button::Left => (MouseButton::Left, 1),
            Button::Right => (MouseButton::Right, 2),
            Button::Middle => (MouseButton::Middle, 4),
        };
        Self { button, buttons, force: FORCE, ..self }
    }

    pub fn pressed(self, button: Button, click_count: u8) -> Self {
        Self { kind: MouseEventKind::Pressed, click_count: click_count.into(), ..self.holding(button) }
    }

    pub fn released(self, button: Button, click_count: u8) -> Self {
        Self { kind: MouseEventKind::Released, buttons: 0, ..self.pressed(button, click_count) }
    }
}

impl From<Keystroke> for KeyEvent {
    fn from(stroke: Keystroke) -> Self {
        let kind = match (stroke.down, stroke.typed) {
            (true, Some(_)) => KeyEventKind::KeyDown,
            (true, None) => KeyEventKind::RawKeyDown,
            (false, _) => KeyEventKind::KeyUp,
        };
        Self {
            kind,
            key: stroke.key.key,
            code: stroke.key.code,
            windows_virtual_key_code: stroke.key.key_code,
            modifiers: modifier_mask(&stroke.modifiers),
            text: stroke.typed.into_iter().collect(),
            commands: stroke.editing_command.into_iter().map(str::to_owned).collect(),
        }
    }
}

fn modifier_mask(modifiers: &[Modifier]) -> u8 {
    let bit = |modifier: &Modifier| match modifier {
        Modifier::Alt => 1,
        Modifier::Control => 2,
        Modifier::Meta => 4,
        Modifier::Shift => 8,
    };
    modifiers.iter().fold(0, |mask, modifier| mask | bit(modifier))
}
