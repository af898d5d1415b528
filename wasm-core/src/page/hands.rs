//! Real input, and the reply that follows it. [`Hands`] exist only behind a [`Permit`].

use std::ops::Deref;

use futures::future::join;
use protocol::action::Button;
use protocol::fleet::{self, ViewerUpdate};
use protocol::keys::{Chord, Key, Modifier};
use protocol::site::Site;
use protocol::{Code, Reply};
use serde_json::{Value, json};

use super::locate::{Element, Point, Purpose};
use super::reader::{Frame, Miss};
use super::session::Navigation;
use super::traffic::without_credentials;
use super::wiring::{self, Sent};
use super::{Page, chrome_refused};
use crate::clock::race;
use crate::rules::gates::{Lack, Permit, Place};
use crate::rules::ownership::TabEvent;
use crate::view::View;
use crate::{Outcome, text};

/// What an action might set off that `confirm` asks about.
#[derive(Clone, Copy, PartialEq)]
pub enum Risk<'a> {
    None,
    Click,
    Enter,
    /// With the files' paths.
    Upload(&'a [String]),
}

pub struct Hands<'a> {
    page: &'a Page,
    _permit: Permit,
    frame: Frame,
    commits: u64,
    url: String,
    /// The page just before the action, if it had changed since the agent's last look.
    earlier: Option<View>,
}

impl Deref for Hands<'_> {
    type Target = Page;

    fn deref(&self) -> &Page {
        self.page
    }
}

impl Page {
    /// Passes the last gates for an action on `element`, and starts watching for its effects.
    pub async fn begin(&self, element: Option<&Element>, risk: Risk<'_>) -> Outcome<Hands<'_>> {
        element.inspect(|element| self.run.note_target(&element.control));
        let confirmed = match element {
            Some(element) => self.confirm(element, risk).await,
            None => Ok(()),
        };
        // The page starts watching while the hub stores the intent.
        let (hands, changed) = join(self.begin_blind(confirmed), self.ask_main::<bool>("arm", Value::Null)).await;
        let (mut hands, mut changed) = (hands?, changed?);
        hands.frame = element.map(|element| element.frame.clone()).unwrap_or_default();
        if let Some(element) = element.filter(|element| element.frame.inner.is_some()) {
            changed |= self.ask::<bool>(element, "arm", Value::Null).await?;
        }
        if changed && !self.run.call.quiet && self.last_view().is_some() {
            hands.earlier = Some(self.view(None, false).await?);
        }
        Ok(hands)
    }

    /// As [`Self::begin`], for a page that may be unable to answer.
    pub async fn begin_blind(&self, confirmed: Outcome<()>) -> Outcome<Hands<'_>> {
        let permit = self.run.commit(&self.admitted, confirmed).await?;
        self.run.show_action();
        self.warden.tell(&self.tab.name, TabEvent::Drove(self.run.agent()));
        let mut session = self.tab.session.borrow_mut();
        session.traffic.set_acting(true);
        std::mem::take(&mut session.popups).iter().for_each(|popup| self.tab.notice_popup(popup));
        (session.chooser, session.blocked, session.popups_due) = (None, None, 0);
        let (commits, url) = (session.commits, session.url.clone());
        Ok(Hands { page: self, _permit: permit, frame: Frame::default(), commits, url, earlier: None })
    }

    /// Under `confirm`, waits for the owner's yes to this control as it now is, and looks again afterwards.
    pub async fn confirm(&self, element: &Element, risk: Risk<'_>) -> Outcome<()> {
        let mut confirmed = None;
        while self.warden.settings().confirm && risk != Risk::None {
            let content = match risk {
                Risk::Upload(files) => Some(files.join("\n")),
                _ => {
                    self.ask(
                        element,
                        "submission",
                        json!({"ref": element.number(), "how": if risk == Risk::Click { "click" } else { "enter" }}),
                    )
                    .await?
                }
            };
            let Some(content) = content else { break };
            let identity: Value = self.ask(element, "identify", Value::Null).await?;
            let site = text(&identity["url"]).parse().ok().as_ref().and_then(Site::of);
            let site = site.unwrap_or_else(|| Site { host: "localhost".into(), port: None });
            let control = fleet::Confirmation {
                tab: self.tab.name.clone(),
                upload: matches!(risk, Risk::Upload(_)),
                name: protocol::shorten(&element.control.name, 80),
                fingerprint: format!("{} {} {content}", text(&identity["document"]), element.number()),
            };
            match confirmed {
                Some(agreed) if agreed == control => {
                    self.run.confirmed.set(true);
                    break;
                }
                Some(_) => {
                    return Err(Code::StaleRef.because(
                        "the form changed while the owner was asked. Nothing was done. Check it, and repeat the call.",
                    ));
                }
                None => confirmed = self.run.ask_owner(&site, Some(&control)).await?.then_some(control),
            }
        }
        Ok(())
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

/// On macOS the system, not Chrome, turns shortcuts into editing commands, so they are named outright.
fn editing_command(chord: &Chord) -> Option<&'static str> {
    let shift = chord.modifiers.contains(&Modifier::Shift);
    let command = chord.modifiers.iter().any(|modifier| matches!(modifier, Modifier::Control | Modifier::Meta));
    match chord.key.key.as_str() {
        _ if !command => None,
        "z" => Some(if shift { "redo" } else { "undo" }),
        _ if shift => None,
        "a" => Some("selectAll"),
        "c" => Some("copy"),
        "x" => Some("cut"),
        "v" => Some("paste"),
        "End" => Some("moveToEndOfDocument"),
        _ => None,
    }
}

impl Hands<'_> {
    /// Checks once more that the agent still has the tab. From here on, the action may have had its effect.
    pub fn touch(&self) -> Outcome<()> {
        self.run.check()?;
        self.run.acted.set(true);
        Ok(())
    }

    /// Whether the page that the action began on is still there to take more input.
    pub fn page_holds(&self) -> bool {
        let session = self.tab.session.borrow();
        session.commits == self.commits && session.navigation == Navigation::None && self.obstacle().is_none()
    }

    pub fn has_moved(&self) -> bool {
        let session = self.tab.session.borrow();
        session.commits != self.commits || session.url != self.url
    }

    /// Waits for the page to take input. One that answers with a dialog, a navigation or by closing has taken it.
    pub async fn delivered(&self, sent: Sent) -> Outcome<()> {
        let moved_on = async {
            self.tab.changed.when(|| self.tab.session.borrow().is_moving_on(self.commits)).await;
            Ok(Value::Null)
        };
        match self.answer(race(moved_on, sent)).await {
            Err(failure) if matches!(failure.code, Code::DialogOpen | Code::NoTab) => Ok(()),
            Ok(Err(why)) if !wiring::is_detachment(&why) && !why.contains("closed") => Err(chrome_refused(why)),
            Ok(Err(_)) => {
                self.tab.notice("Chrome let go of the tab during the input, so some of it may not have arrived.");
                Ok(())
            }
            result => result.map(drop),
        }
    }

    pub fn send_mouse(&self, kind: &str, point: Point, more: Value) -> Sent {
        let mut event = json!({"type": kind, "x": point.x, "y": point.y});
        event.as_object_mut().into_iter().zip(more.as_object()).for_each(|(event, more)| event.extend(more.clone()));
        if kind != "mouseReleased" {
            let (x, y) = (point.x / point.view[0].max(1.0), point.y / point.view[1].max(1.0));
            self.warden.show(&self.tab, &ViewerUpdate::Cursor { x, y, click: kind == "mousePressed" });
        }
        match kind {
            "mousePressed" => wiring::send_press(&self.warden, &self.tab, false, "Input.dispatchMouseEvent", event),
            _ => self.send(None, "Input.dispatchMouseEvent", event),
        }
    }

    /// Each press goes out with its release, so that a cut can't leave the button down.
    pub async fn click(&self, element: &Element, button: Button, count: u8, modifiers: &[Modifier]) -> Outcome<()> {
        let attempt = async || {
            let point = self.try_aim(element, Purpose::Click).await?;
            let modifiers = modifier_mask(modifiers);
            let buttons = [Button::Left, Button::Right, Button::Middle]
                .iter()
                .position(|known| *known == button)
                .map(|index| 1 << index);
            self.touch()?;
            let mut last = self.send_mouse("mouseMoved", point, json!({"modifiers": modifiers}));
            for nth in 1..=count {
                let event = |buttons| json!({"button": button, "buttons": buttons, "clickCount": nth, "modifiers": modifiers, "force": 0.5});
                drop(self.send_mouse("mousePressed", point, event(buttons)));
                last = self.send_mouse("mouseReleased", point, event(Some(0)));
            }
            self.delivered(last).await?;
            if element.pinned.is_some() || !self.page_holds() {
                return Ok(());
            }
            let moved_on = async {
                self.tab.changed.when(|| !self.page_holds()).await;
                Ok(true)
            };
            match race(moved_on, self.try_ask(&element.frame, "landed", Value::Null)).await {
                Ok(false) => self.tab.notice("The page did not report receiving the click."),
                Err(missed @ Miss::Refused(_)) => return Err(missed),
                _ => {}
            }
            Ok(())
        };
        self.patiently(element, attempt).await
    }

    fn send_key(&self, down: bool, key: &Key, modifiers: &[Modifier], more: impl FnOnce(&mut Value)) -> Sent {
        let kind = if down { "rawKeyDown" } else { "keyUp" };
        let mask = modifier_mask(modifiers) | if key.shifted { 8 } else { 0 };
        let mut event = json!({"type": kind, "key": key.key, "code": key.code, "windowsVirtualKeyCode": key.key_code, "modifiers": mask});
        more(&mut event);
        match down {
            true => wiring::send_press(&self.warden, &self.tab, true, "Input.dispatchKeyEvent", event),
            false => self.send(None, "Input.dispatchKeyEvent", event),
        }
    }

    /// The whole chord goes out at once, so that a cut can't leave a key down.
    pub async fn press(&self, chord: &Chord) -> Outcome<()> {
        self.stay_attached().await?;
        self.touch()?;
        let held = &chord.modifiers;
        let key = if held.contains(&Modifier::Shift) { chord.key.with_shift() } else { chord.key.clone() };
        let typed = key.printable().or((key.key == "Enter").then_some('\r')).filter(|_| !chord.is_shortcut());
        for (index, modifier) in held.iter().enumerate() {
            drop(self.send_key(true, &Key::for_modifier(*modifier), &held[..=index], |_| {}));
        }
        drop(self.send_key(true, &key, held, |event| {
            if let Some(typed) = typed {
                (event["type"], event["text"]) = (json!("keyDown"), json!(typed));
            }
            event["commands"] = editing_command(chord).into_iter().collect();
        }));
        let mut last = self.send_key(false, &key, held, |_| {});
        for (index, modifier) in held.iter().enumerate().rev() {
            last = self.send_key(false, &Key::for_modifier(*modifier), &held[..index], |_| {});
        }
        self.delivered(last).await
    }

    /// Enters text as an input method would.
    pub async fn insert(&self, text: &str) -> Outcome<()> {
        self.stay_attached().await?;
        self.touch()?;
        self.delivered(self.send(None, "Input.insertText", json!({"text": text}))).await
    }

    /// Waits for the action's effects, and gives the reply that the page will go into.
    pub async fn settled(&self, headline: String) -> Outcome<Reply> {
        let mut reply = Reply::saying(headline);
        match self.settle(self.frame.clone(), self.commits).await {
            Ok(pending) => reply.notices = pending,
            Err(failure) if failure.code == Code::NoTab => return Ok(reply),
            Err(failure)
                if matches!(failure.code, Code::Denied | Code::Full) && !self.tab.session.borrow().agent_navigating =>
            {
                return Err(failure.code.because(format!("{}, but {}", reply.headline, failure.message)));
            }
            Err(failure) => return Err(failure),
        }
        let session = self.tab.session.borrow();
        let moved = session.commits != self.commits;
        if let Some(error) =
            session.load_error.as_ref().filter(|_| moved && session.status.is_none_or(|status| status < 400))
        {
            if let Err(Lack::Refused(denial)) = self.run.judge(&session.url, Place::Frame) {
                return Err(denial);
            }
            let url = without_credentials(&session.url);
            let advice = if session.posted {
                "It is a form's result; `open` the address to load it without the form"
            } else {
                "Check the address, or try again"
            };
            return Err(Code::NavigationFailed.because(format!("{url} could not be loaded: {error}. {advice}.")));
        }
        if let Some(status) = session.status.filter(|status| moved && *status >= 400) {
            reply.notices.insert(0, format!("The server answered with HTTP {status}."));
        }
        if session.chooser.is_some() {
            reply.notices.push("That opened a file chooser: call `upload` with the same target.".into());
        }
        reply.notices.extend(session.dialog.as_ref().map(|dialog| format!("Now {}", dialog.describe())));
        if self.has_moved() && !session.agent_navigating {
            reply.headline = format!("{}; now at {}", reply.headline, without_credentials(&session.url));
        }
        Ok(reply)
    }

    /// Adds the page, or its changes, to the reply.
    pub async fn show(&self, mut reply: Reply) -> Outcome<Reply> {
        if self.run.call.quiet || self.obstacle().is_some() {
            return Ok(reply);
        }
        match self.view(None, true).await {
            Ok(view) => self.show_changes(&mut reply, self.earlier.as_ref(), view),
            Err(failure) if matches!(failure.code, Code::DialogOpen | Code::NoTab) => {
                reply.notices.push(format!("Now {}", failure.message))
            }
            Err(failure) => return Err(failure),
        }
        Ok(reply)
    }

    pub async fn finish(&self, headline: String) -> Outcome<Reply> {
        self.show(self.settled(headline).await?).await
    }
}
