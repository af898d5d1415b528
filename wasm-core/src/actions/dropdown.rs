//! `select`, for a list that the page draws itself. It is worked as a person would: open it, search or scroll, click.

use protocol::Code;
use protocol::action::Button;
use protocol::keys::{Chord, Key};

use super::typing;
use crate::chrome::reader::*;
use crate::page::Page;
use crate::page::element::Element;
use crate::page::input::Input;
use crate::rules::confirmation::Risk;
use crate::step::done::Done;
use crate::step::notice::Notice;
use crate::step::problem::Problem;
use crate::step::refusal::Refusal;
use crate::step::{Outcome, StepResult};

/// How long an open menu is given to show any option.
const OPTIONS_MS: u64 = 2000;
const RETRY_MS: u64 = 40;
const SWEEP_MS: u64 = 25_000;

pub async fn select(page: &Page, located: &Element, values: &[String]) -> Outcome<StepResult> {
    let Some(control) = page.read(located, FindDropdown {}).await? else {
        return Err(Problem::NotAList(located.control.clone()));
    };
    let widget = located.stand_in(control);
    let input = page.begin(Some(&widget), Risk::CLICK).await?;
    page.read(&widget, BeginChoosing {}).await?;
    let mut dropdown = Dropdown { input: &input, widget: &widget, labels: Vec::new(), search: None, opened: false };
    for value in values {
        if let Err(problem) = Box::pin(dropdown.choose(value)).await {
            return Box::pin(dropdown.give_up(problem)).await;
        }
    }
    let mut step = dropdown.settle().await?;
    // A list that takes several options stays open, over whatever comes next.
    if dropdown.opened && dropdown.is_open().await == Ok(true) {
        let last = dropdown.inspect(dropdown.labels.last().map(String::as_str)).await;
        let closed = Box::pin(dropdown.close()).await;
        step = dropdown.settle().await?;
        if matches!(last, Ok(Menu { option: Some(MenuOption { chosen: false, .. }), .. })) {
            step.notices.push(Notice::ChoiceNotMarked);
        }
        step.notices.extend(if closed == Ok(false) { Some(Notice::MenuLeftOpen) } else { None });
    }
    input.show(step).await
}

struct Dropdown<'a> {
    input: &'a Input<'a>,
    widget: &'a Element,
    /// Of the options chosen so far.
    labels: Vec<String>,
    /// The field that has a search of ours in it, and how it was before.
    search: Option<(Element, TextField)>,
    /// Its menu was closed when the step began.
    opened: bool,
}

impl Dropdown<'_> {
    async fn choose(&mut self, label: &str) -> Outcome<()> {
        if !self.labels.is_empty() {
            self.settle().await?;
        }
        let mut menu = self.inspect(Some(label)).await?;
        if !menu.open && menu.option.is_none() {
            self.click_widget().await?;
            self.opened = true;
            menu = self.inspect(Some(label)).await?;
        }
        if menu.option.is_none() {
            menu = Box::pin(self.seek(label)).await?;
        }
        let Some(option) = menu.option else { return self.refuse(label, true).await };
        if !(option.chosen && menu.multiple) {
            self.click_option(&option).await?;
        }
        self.search = None;
        if option.chosen && !menu.multiple {
            Box::pin(self.restore_if_toggled(label)).await?;
        }
        self.labels.push(option.label);
        Ok(())
    }

    /// A list may take several options without saying so. A click on one that was chosen has then dropped it.
    async fn restore_if_toggled(&self, label: &str) -> Outcome<()> {
        self.settle().await?;
        if !self.input.page_remains() {
            return Ok(());
        }
        match self.inspect(Some(label)).await {
            Ok(Menu { open: true, option: Some(option), .. }) if !option.chosen => self.click_option(&option).await,
            _ => Ok(()),
        }
    }

    /// For an option that did not show at once.
    async fn seek(&mut self, label: &str) -> Outcome<Menu> {
        let mut menu = self.inspect_settled(label).await?;
        if !menu.open && !menu.has_options && menu.search.is_none() && self.widget.control.role == "combobox" {
            self.input.apply(self.widget, Focus {}).await?;
            self.input.press(&Chord::of(Key::named_as("ArrowDown", 40))).await?;
        }
        if menu.search.is_none() {
            menu = self.await_options(label).await?;
        }
        if let (None, Some(control)) = (&menu.option, &menu.search) {
            let element = self.widget.stand_in(control.clone());
            let field = self.input.page().read(&element, FindTextField {}).await?;
            let (element, field) = self.search.insert((element, field));
            typing::type_query(self.input, element, field, label).await?;
            self.settle().await?;
            menu = if menu.has_options { self.inspect(Some(label)).await? } else { self.await_options(label).await? };
            if menu.option.is_none() && menu.has_options {
                menu = self.sweep(label).await?;
            }
            if menu.option.is_some() {
                return Ok(menu);
            }
            // Some lists search their values, and not their labels.
            self.undo_search().await?;
            menu = self.inspect_settled(label).await?;
        }
        if menu.option.is_some() { Ok(menu) } else { self.sweep(label).await }
    }

    async fn await_options(&self, label: &str) -> Outcome<Menu> {
        let page = self.input.page();
        let until_ms = page.now_ms() + OPTIONS_MS;
        loop {
            let menu = self.inspect(Some(label)).await?;
            if menu.has_options || page.now_ms() >= until_ms {
                return Ok(menu);
            }
            page.clock().sleep(RETRY_MS).await;
        }
    }

    async fn sweep(&self, label: &str) -> Outcome<Menu> {
        let page = self.input.page();
        let until_ms = page.run().time_limit(SWEEP_MS);
        let mut from_top = true;
        while page.now_ms() < until_ms {
            let sweep = self.input.apply_near(self.widget, SweepMenu { label: label.to_owned(), from_top }).await?;
            from_top = false;
            if sweep == Sweep::Unfinished {
                continue;
            }
            // A list may load more as it reaches its end.
            let menu = self.inspect_settled(label).await?;
            if menu.option.is_some() || !menu.has_more {
                return Ok(menu);
            }
        }
        self.refuse(label, false).await
    }

    async fn undo_search(&mut self) -> Outcome<()> {
        let Some((element, field)) = self.search.take() else { return Ok(()) };
        // Not to nothing, since an autocomplete takes that for the removal of its value.
        typing::type_query(self.input, &element, &field, field.value.real()).await
    }

    /// Leaves the page as it was, as far as the step may still act.
    async fn give_up(&mut self, problem: Problem) -> Outcome<StepResult> {
        if !matches!(problem.code(), Code::NotFound | Code::NotActionable | Code::Covered | Code::StaleRef) {
            return Err(problem);
        }
        let _ = self.undo_search().await;
        for effect in self.settle().await.map(|step| step.notices).unwrap_or_default() {
            self.input.page().tab().add_notice(effect);
        }
        if self.close().await == Ok(false) {
            self.input.page().tab().add_notice(Notice::MenuLeftOpen);
        }
        if self.labels.is_empty() {
            return Err(problem);
        }
        Err(Problem::Blocked { done: Box::new(self.done()), cause: Box::new(problem) })
    }

    /// Says whether it is closed now.
    async fn close(&self) -> Outcome<bool> {
        if self.is_open().await? && self.inspect(None).await?.takes_escape {
            self.input.press(&Chord::of(Key::named_as("Escape", 27))).await?;
            self.settle().await?;
        }
        if self.is_open().await? {
            self.input.apply_near(self.widget, Blur {}).await?;
            self.settle().await?;
        }
        if self.is_open().await? && self.click_widget().await.is_ok() {
            self.settle().await?;
        }
        Ok(!self.is_open().await?)
    }

    async fn is_open(&self) -> Outcome<bool> {
        Ok(self.input.page_remains() && self.inspect(None).await.map(|menu| menu.open && menu.closes)?)
    }

    async fn click_widget(&self) -> Outcome<()> {
        // Its name and its ref may change with each choice.
        let widget = self.widget.stand_in(self.input.page().read(self.widget, Describe {}).await?);
        self.input.click(&widget, Button::Left, 1, &[]).await
    }

    async fn click_option(&self, option: &MenuOption) -> Outcome<()> {
        let mut element = Element::new(self.widget.frame.clone(), option.control.clone());
        self.input.page().confirm(&element, Risk::CLICK).await?;
        match self.input.click(&element, Button::Left, 1, &[]).await {
            // A virtual list redraws its options as they are scrolled into view.
            Err(problem) if problem.code() == Code::StaleRef => {
                element.control = self.inspect_settled(&option.label).await?.option.ok_or(problem)?.control;
                self.input.page().confirm(&element, Risk::CLICK).await?;
                self.input.click(&element, Button::Left, 1, &[]).await
            }
            Err(Problem::Refused { refusal: Refusal::IgnoresPointer, .. }) => Err(Problem::Refused {
                subject: self.widget.subject(),
                refusal: Refusal::OptionDisabled { label: option.label.clone() },
            }),
            result => result,
        }
    }

    async fn inspect(&self, label: Option<&str>) -> Outcome<Menu> {
        self.ask(InspectMenu { label: label.map(str::to_owned) }).await
    }

    async fn inspect_settled(&self, label: &str) -> Outcome<Menu> {
        self.settle().await?;
        self.inspect(Some(label)).await
    }

    async fn refuse<T>(&self, label: &str, complete: bool) -> Outcome<T> {
        self.ask(RefuseOption { label: label.to_owned(), complete }).await?;
        Err(Problem::NotAList(self.widget.control.clone()))
    }

    async fn ask<M: FrameMethod>(&self, method: M) -> Outcome<M::Output> {
        let answer = self.input.page().read_frame(&self.widget.frame, method).await;
        answer.map_err(|error| error.about(self.widget.subject()))
    }

    async fn settle(&self) -> Outcome<StepResult> {
        self.input.settle(self.done()).await
    }

    fn done(&self) -> Done {
        Done::Selected { element: self.widget.control.clone(), labels: self.labels.clone(), changed_to: None }
    }
}
