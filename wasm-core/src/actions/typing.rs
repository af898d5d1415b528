//! `type`.

use std::cell::{Cell, RefCell};

use protocol::Code;
use protocol::keys::{Chord, Key};
use protocol::target::Target;

use super::drawn_fields;
use crate::chrome::reader::*;
use crate::page::Page;
use crate::page::element::Element;
use crate::page::input::Input;
use crate::rules::confirmation::Risk;
use crate::rules::redaction::Unredacted;
use crate::rules::typing::{self, FieldKind, Verdict};
use crate::step::done::{Done, FieldContent, ReadBack};
use crate::step::notice::Notice;
use crate::step::problem::{Problem, Usage};
use crate::step::{Outcome, StepResult};
use crate::view::control::Control;

/// Keys that go astray are swallowed in the page, so the core need not ask after each one.
const KEYS_BETWEEN_CHECKS: usize = 32;
/// A slower page gets one key at a time, so that none is still waiting when the owner takes the tab.
const QUICK_KEYS_MS: u64 = 40;

pub async fn type_text(page: &Page, target: &Target, text: &str, submit: bool, append: bool) -> Outcome<StepResult> {
    let located = locate_editable(page, target).await?;
    let field = page.read(&located, FindTextField {}).await?;
    let element = located.stand_in(field.control.clone());
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if field.secret {
        page.tab().remember_secret(&text);
    }
    let input = page.begin(Some(&element), Risk::None).await?;
    let aims_at_field = located.point.is_some() || field.kind == FieldKind::Segments;
    input.aim(if aims_at_field { &element } else { &located }, Purpose::Fill).await?;
    let typist = Typist::new(&input, &element, &field);
    let wanted = Box::pin(typist.fill(text, append)).await?;
    let ending = typist.end(if submit { AfterTyping::Enter } else { AfterTyping::Commit }).await?;
    if let Some(by) = ending {
        let step = input.settle(Done::LookedForChanges).await?;
        let outcome = Err(Problem::FocusTaken { element: element.control.clone(), by });
        return input.show(StepResult { outcome, ..step }).await;
    }

    let typed = |submitted, read_back| Done::Typed { element: element.control.clone(), submitted, read_back };
    if submit && input.page_remains() {
        typist.next_frame().await?;
        let read_back = typist.read_back(&wanted, true).await?;
        page.confirm(&element, Risk::ENTER).await.map_err(|cause| Problem::NotSubmitted(Box::new(cause)))?;
        input.press(&Chord::enter()).await?;
        return input.finish(typed(true, read_back)).await;
    }
    let mut step = input.settle(typed(false, ReadBack::NotRead)).await?;
    if input.page_remains() {
        step.outcome = match typist.read_back(&wanted, page.run().call().quiet).await {
            // What the page has said about it is in the step.
            Err(rejected @ (Problem::TextRejected { .. } | Problem::TextAltered { .. })) => Err(rejected),
            read_back => Ok(typed(false, read_back?)),
        };
    } else if submit {
        step.notices.push(Notice::EnterNotPressed);
    }
    input.show(step).await
}

/// An `<iframe>` stands for the editor that lives in it.
async fn locate_editable(page: &Page, target: &Target) -> Outcome<Element> {
    let element = page.locate(target, Usage::Type).await?;
    let Some(frame) = page.frame_inside(&element).await? else { return Ok(element) };
    let body = page.try_read(&frame, FindBody {}).await.map_err(|error| error.about(element.subject()))?;
    Ok(Element { frame, ..element.stand_in(body) })
}

/// Replaces the text of a dropdown's search field.
pub(super) async fn type_query(input: &Input<'_>, element: &Element, field: &TextField, text: &str) -> Outcome<()> {
    let typist = Typist::new(input, element, field);
    typist.enter_by_keys(text, false).await?;
    match typist.end(AfterTyping::Nothing).await? {
        Some(by) => Err(Problem::FocusTaken { element: element.control.clone(), by }),
        None => Ok(()),
    }
}

/// A page that has moved on can't answer, and that is no failure of the typing. A gate's refusal is.
fn unless_barred<T>(answer: Outcome<T>) -> Outcome<Option<T>> {
    match answer {
        Err(refusal) if matches!(refusal.code(), Code::Denied | Code::Pending) => Err(refusal),
        answer => Ok(answer.ok()),
    }
}

struct Typist<'a> {
    input: &'a Input<'a>,
    element: &'a Element,
    /// As it was before.
    field: &'a TextField,
    check_each_key: Cell<bool>,
    /// The value before the page heard of the change, which it may answer by emptying the field.
    held: RefCell<Option<Unredacted>>,
}

impl<'a> Typist<'a> {
    fn new(input: &'a Input<'a>, element: &'a Element, field: &'a TextField) -> Self {
        Self { input, element, field, check_each_key: Cell::new(false), held: RefCell::default() }
    }

    /// Gives the value that the field should now have.
    async fn fill(&self, text: String, append: bool) -> Outcome<String> {
        let (input, page, element) = (self.input, self.input.page(), self.element);
        match self.field.kind {
            FieldKind::Formatted => return Ok(input.apply(element, SetFormatted { text }).await?.real().to_owned()),
            FieldKind::Drawn => return Box::pin(drawn_fields::fill_editor(input, element, text, append)).await,
            FieldKind::Stepped => return Box::pin(drawn_fields::step_to(input, element, text)).await,
            FieldKind::Segments => return Box::pin(drawn_fields::fill_segments(input, element, text)).await,
            FieldKind::Line | FieldKind::Lines | FieldKind::Editor => {}
        }
        if append {
            self.enter_by_keys(&text, true).await?;
            return Ok(format!("{}{text}", self.field.value.real()));
        }
        let attachment = page.stay_attached().await?;
        self.replace(&text).await?;
        // Keys are lost while Chrome lets go of the tab, as it does when a password manager shows its menu.
        if input.page_remains() && page.stay_attached().await? != attachment {
            Box::pin(self.replace(&text)).await?;
        }
        Ok(text)
    }

    /// A key takes milliseconds, so a page that listens to none gets the text in one piece.
    async fn replace(&self, text: &str) -> Outcome<()> {
        let input = self.input;
        let length = text.encode_utf16().count();
        if !typing::may_enter_at_once(text) || !input.apply(self.element, SelectIfKeysAreIgnored { length }).await? {
            return Box::pin(self.enter_by_keys(text, false)).await;
        }
        // The first character goes ahead, in case the field answers it by passing the focus on.
        let (first, rest) = text.split_at(text.ceil_char_boundary(1));
        input.insert(first).await?;
        if rest.is_empty() || !input.page_remains() {
            return self.press_each(rest).await;
        }
        if unless_barred(input.page().read(self.element, HoldsOnly { text: first.to_owned() }).await)? == Some(true) {
            return input.insert(rest).await;
        }
        self.check_each_key.set(true);
        unless_barred(input.apply_near(self.element, PrepareForKey {}).await)?;
        self.press_each(rest).await
    }

    async fn enter_by_keys(&self, text: &str, append: bool) -> Outcome<()> {
        let input = self.input;
        let is_editor = self.field.kind == FieldKind::Editor;
        input.focus_for_text(self.element).await?;
        if is_editor {
            self.next_frame().await?;
        }
        // Read again, since a mask fills in its template as it gets the focus.
        let guarded = input.apply(self.element, GuardKeys { length: text.encode_utf16().count() }).await?;
        self.check_each_key.set(guarded.check_each_key);
        if !guarded.value.real().is_empty() {
            let select = async || unless_barred(input.apply(self.element, EnsureSelection { to_end: append }).await);
            // A field that is full may take any key, a shortcut too, for its cue to pass the focus on.
            if !((append || guarded.check_each_key) && select().await? == Some(true)) {
                let key = if append { Key::named_as("End", 35) } else { Key::for_char('a') };
                input.press(&input.shortcut(key)).await?;
                select().await?;
            }
            if is_editor {
                // Editors learn of a new selection by an event of their own.
                self.next_frame().await?;
            }
            if !append && (text.is_empty() || is_editor) {
                input.press(&Chord::of(Key::named_as("Backspace", 8))).await?;
            }
        }
        let (inserted, keyed) = typing::split_for_keys(self.field.kind, text);
        if !inserted.is_empty() {
            input.insert(inserted).await?;
        }
        self.press_each(keyed).await
    }

    /// Gives what took the focus, if that kept some of the text, or would keep Enter, from the field.
    async fn end(&self, next: AfterTyping) -> Outcome<Option<Control>> {
        if !self.input.page_remains() {
            return Ok(None);
        }
        let Some(end) = unless_barred(self.input.apply_near(self.element, EndTyping { next }).await)? else {
            return Ok(None);
        };
        self.held.replace(end.held);
        Ok(end.thief)
    }

    async fn press_each(&self, text: &str) -> Outcome<()> {
        let input = self.input;
        let (mut rest, mut unchecked, mut keeps_up) = (text, 0, true);
        while let Some(c) = rest.chars().next() {
            if unchecked > 0 && (self.check_each_key.get() || unchecked >= KEYS_BETWEEN_CHECKS) && input.page_remains()
            {
                unchecked = 0;
                if unless_barred(input.apply_near(self.element, PrepareForKey {}).await)?.flatten().is_some() {
                    break;
                }
            }
            // The first key goes alone, and shows how the page takes keys.
            let mut together = if keeps_up && rest.len() < text.len() { typing::keys_at_once(rest) } else { "" };
            if together.chars().count() > 1 && !self.takes_keys_together().await? {
                (together, keeps_up) = ("", false);
            }
            if !input.page_remains() {
                input.page().tab().add_notice(Notice::TypingInterrupted);
                break;
            }
            let began_ms = input.page().now_ms();
            match c {
                _ if !together.is_empty() => input.press_together(together).await?,
                // Enter would submit, and Tab would leave the field.
                '\n' if self.field.kind == FieldKind::Line => {}
                c if c.is_control() || c.len_utf16() > 1 => input.insert(&c.to_string()).await?,
                c => input.press(&Chord::of(Key::for_char(c))).await?,
            }
            rest = &rest[together.len().max(c.len_utf8())..];
            unchecked += together.chars().count().max(1);
            keeps_up &= input.page().now_ms().saturating_sub(began_ms) < QUICK_KEYS_MS;
            // Any of them may have been the last that arrived.
            if rest.is_empty() && together.chars().count() > 1 && !input.page_remains() {
                input.page().tab().add_notice(Notice::LastKeysMayBeLost);
            }
        }
        Ok(())
    }

    /// Keys in a row leave no room for timers, by which a page may move the caret or the focus.
    async fn takes_keys_together(&self) -> Outcome<bool> {
        if self.check_each_key.get() || self.field.kind == FieldKind::Editor || !self.input.page_remains() {
            return Ok(false);
        }
        Ok(unless_barred(self.input.page().read_near(self.element, HasSetTimers {}).await)? == Some(false))
    }

    async fn next_frame(&self) -> Outcome<()> {
        self.input.page().read_near(self.element, NextFrame {}).await.map(drop)
    }

    /// A field that took nothing is a failure. So is one with another value, if `do` would go on to use it.
    async fn read_back(&self, wanted: &str, goes_on: bool) -> Outcome<ReadBack> {
        let page = self.input.page();
        let value = match self.field.kind {
            FieldKind::Drawn => Box::pin(drawn_fields::read_editor(self.input, self.element, wanted)).await,
            FieldKind::Segments => return Box::pin(drawn_fields::read_segments(page, self.element, wanted)).await,
            _ => page.read(self.element, ReadValue {}).await,
        };
        let value = match value {
            Err(problem) if problem.code() == Code::StaleRef => return Ok(ReadBack::FieldRemoved),
            result => result?,
        };
        let holds = if self.field.secret {
            FieldContent::Secret { characters: value.real().chars().count() }
        } else {
            FieldContent::Text(page.tab().redact(&value))
        };
        match typing::judge(self.field.kind, self.field.value.real(), wanted, value.real()) {
            Verdict::Same => Ok(ReadBack::Same),
            Verdict::Altered if goes_on && page.run().call().careful => {
                Err(Problem::TextAltered { element: self.element.control.clone(), holds })
            }
            Verdict::Differs | Verdict::Altered => Ok(ReadBack::Differs(holds)),
            Verdict::Rejected if self.held.borrow().as_ref().is_some_and(|held| held.real() == wanted) => {
                Ok(ReadBack::Differs(holds))
            }
            Verdict::Rejected => Err(Problem::TextRejected { element: self.element.control.clone(), holds }),
        }
    }
}
