//! `type`.

use protocol::Code;
use protocol::action::Button;
use protocol::keys::{Chord, Key, Modifier};
use protocol::target::Target;

use crate::chrome::reader::*;
use crate::page::Page;
use crate::page::element::Element;
use crate::page::input::Input;
use crate::rules::confirmation::Risk;
use crate::rules::typing::{self, FieldKind, Verdict};
use crate::step::done::{Done, FieldContent, ReadBack};
use crate::step::notice::Notice;
use crate::step::problem::{Problem, Usage};
use crate::step::{Outcome, StepResult};

pub async fn type_text(page: &Page, target: &Target, text: &str, submit: bool, append: bool) -> Outcome<StepResult> {
    let located = locate_editable(page, target).await?;
    let field = page.read(&located, FindTextField {}).await?;
    let element = located.stand_in(field.control.clone());
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if field.secret {
        page.tab().remember_secret(&text);
    }
    let input = page.begin(Some(&element), Risk::None).await?;
    input.aim(if located.point.is_some() { &element } else { &located }, Purpose::Fill).await?;
    let typist = Typist { input: &input, element: &element, field: &field };
    let wanted = Box::pin(typist.fill(text, append)).await?;

    let typed = |submitted, read_back| Done::Typed { element: element.control.clone(), submitted, read_back };
    if submit && input.page_remains() {
        typist.next_frame().await?;
        let read_back = typist.read_back(&wanted).await?;
        page.confirm(&element, Risk::ENTER).await.map_err(|cause| Problem::NotSubmitted(Box::new(cause)))?;
        input.press(&Chord::enter()).await?;
        return input.finish(typed(true, read_back)).await;
    }
    let mut step = input.settle(typed(false, ReadBack::NotRead)).await?;
    if input.page_remains() {
        step.outcome = Ok(typed(false, typist.read_back(&wanted).await?));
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

struct Typist<'a> {
    input: &'a Input<'a>,
    element: &'a Element,
    /// As it was before.
    field: &'a TextField,
}

impl Typist<'_> {
    /// Gives the value that the field should now have.
    async fn fill(&self, text: String, append: bool) -> Outcome<String> {
        let (input, page) = (self.input, self.input.page());
        if self.field.kind == FieldKind::Formatted {
            return Ok(input.apply(self.element, SetFormatted { text }).await?.real().to_owned());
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
        match input.page().read(self.element, HoldsOnly { text: first.to_owned() }).await {
            Ok(true) => input.insert(rest).await,
            Err(refusal) if matches!(refusal.code(), Code::Denied | Code::Pending) => Err(refusal),
            Ok(false) | Err(_) => self.press_each(rest).await,
        }
    }

    async fn enter_by_keys(&self, text: &str, append: bool) -> Outcome<()> {
        let input = self.input;
        let is_editor = self.field.kind == FieldKind::Editor;
        self.focus().await?;
        if is_editor {
            self.next_frame().await?;
        }
        // Read again, since a mask fills in its template as it gets the focus.
        if !input.page().read(self.element, ReadValue {}).await?.real().is_empty() {
            let mac = input.page().run().chrome().environment().mac;
            let modifiers = vec![if mac { Modifier::Meta } else { Modifier::Control }];
            let key = if append { Key::named_as("End", 35) } else { Key::for_char('a') };
            input.press(&Chord { modifiers, key }).await?;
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

    async fn focus(&self) -> Outcome<()> {
        if self.input.apply(self.element, Focus {}).await? {
            return Ok(());
        }
        self.input.click(self.element, Button::Left, 1, &[]).await?;
        if self.input.apply(self.element, Focus {}).await? {
            return Ok(());
        }
        Err(Problem::NoFocusForText(self.element.control.clone()))
    }

    async fn press_each(&self, text: &str) -> Outcome<()> {
        let input = self.input;
        for c in text.chars() {
            if !input.page_remains() {
                input.page().tab().add_notice(Notice::TypingInterrupted);
                break;
            }
            match c {
                // Enter would submit, and Tab would leave the field.
                '\n' if self.field.kind == FieldKind::Line => {}
                c if c.is_control() || c.len_utf16() > 1 => input.insert(&c.to_string()).await?,
                c => input.press(&Chord::of(Key::for_char(c))).await?,
            }
        }
        Ok(())
    }

    async fn next_frame(&self) -> Outcome<()> {
        let drawn = self.input.page().read_frame(&self.element.frame, NextFrame {}).await;
        drawn.map(drop).map_err(|error| error.about(self.element.subject()))
    }

    /// A field that took nothing is a failure.
    async fn read_back(&self, wanted: &str) -> Outcome<ReadBack> {
        let page = self.input.page();
        let value = match page.read(self.element, ReadValue {}).await {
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
            Verdict::Differs => Ok(ReadBack::Differs(holds)),
            Verdict::Rejected => Err(Problem::TextRejected { element: self.element.control.clone(), holds }),
        }
    }
}
