//! One page of a table, read and not yet taken, with the control that leads on from it.

use protocol::target::{Query, Target};

use super::choosing::Table;
use super::collecting::Collector;
use crate::chrome::tables::{InspectNext, NextControl, Progress};
use crate::page::Page;
use crate::page::element::Element;
use crate::step::Outcome;
use crate::step::problem::{Problem, Usage};
use crate::step::table::Shortfall;
use crate::view::control::Control;

pub struct Sheet {
    pub table: Table,
    pub progress: Progress,
    pub shortfall: Option<Shortfall>,
    pub next: Option<Next>,
}

pub struct Next {
    pub element: Element,
    pub disabled: bool,
    pub mark: String,
    is_anothers: bool,
}

/// How the control is found on each page.
pub enum Way {
    None,
    /// On later pages it must be `like` the first: a row's link may have the word too.
    Target {
        target: Target,
        like: Option<Control>,
        /// The first page had others like the table's own, which are no stand-ins once that is gone.
        has_rivals: bool,
    },
    /// It is a page's number, and so another each time.
    Numbers,
}

impl Way {
    /// For the pages after `first`. A ref or a point is good for one page only.
    pub async fn after(self, page: &Page, first: &Sheet) -> Outcome<Self> {
        let (Self::Target { target, .. }, Some(next)) = (&self, &first.next) else { return Ok(self) };
        let control = &next.element.control;
        let (target, like) = match target {
            Target::Locator { query: Query::Css { .. }, .. } => (target.clone(), None),
            _ if control.name.parse::<u32>().is_ok() => return Ok(Self::Numbers),
            Target::Ref(_) | Target::Point(..) if !control.name.is_empty() => {
                let query = Query::Plain { text: control.name.clone(), exact: false };
                (Target::Locator { query, nth: None }, Some(control.clone()))
            }
            target => (target.clone(), Some(control.clone())),
        };
        let has_rivals = !next.is_anothers && page.count(&target).await? > 1;
        Ok(Self::Target { target, like, has_rivals })
    }
}

impl Sheet {
    pub async fn read(collector: &Collector<'_>, table: Table, way: &Way) -> Outcome<Self> {
        let (progress, shortfall) = collector.read(&table).await?;
        let mut sheet = Self { table, progress, shortfall, next: None };
        sheet.find_next(collector.page, way).await?;
        Ok(sheet)
    }

    pub fn can_go_on(&self) -> bool {
        self.next.as_ref().is_some_and(|next| !next.disabled)
    }

    pub fn mark(&self) -> Option<&str> {
        self.next.as_ref().map(|next| next.mark.as_str())
    }

    pub async fn find_next(&mut self, page: &Page, way: &Way) -> Outcome<()> {
        let element = match way {
            Way::None => None,
            Way::Numbers => self.progress.next.clone().map(|control| self.table.element.stand_in(control)),
            Way::Target { target, like, .. } => self.locate(page, target, like.as_ref()).await?,
        };
        self.next = None;
        if let Some(element) = element {
            let state = page.read_near(&element, InspectNext { number: element.number() }).await?;
            if !(state.is_anothers && matches!(way, Way::Target { has_rivals: true, .. })) {
                let NextControl { disabled, mark, is_anothers } = state;
                self.next = Some(Next { element, disabled, mark, is_anothers });
            }
        }
        Ok(())
    }

    /// It doesn't wait for one to appear, since the last page has none.
    async fn locate(&self, page: &Page, target: &Target, like: Option<&Control>) -> Outcome<Option<Element>> {
        if page.count(target).await? == 0 {
            return Ok(None);
        }
        let words = |control: &Control| control.name.replace(|c: char| c.is_ascii_digit(), "");
        let is_alike = |control: &Control| like.is_none_or(|like| words(like) == words(control));
        let (target, total, first) = match page.locate(target, Usage::Point).await {
            Err(Problem::Ambiguous { target, total, first }) => (target, total, first),
            element => return Ok(Some(element?).filter(|element| is_alike(&element.control))),
        };
        // Many tables have a pager above and below, and some a control that skips several pages.
        let alike: Vec<_> = first.iter().map(|it| &it.control).filter(|control| is_alike(control)).collect();
        if let Some(own) = self.progress.next.as_ref().filter(|own| alike.iter().any(|it| it.number == own.number)) {
            return Ok(Some(self.table.element.stand_in(own.clone())));
        }
        let near = self.without_other_tables(page, &alike).await?;
        match &near[..] {
            [one] => Ok(Some(one.clone())),
            [one, twin] if one.control.name == twin.control.name => Ok(Some(one.clone())),
            [] if alike.is_empty() || like.is_some() => Ok(None),
            _ => Err(Problem::Ambiguous { target, total, first }),
        }
    }

    async fn without_other_tables(&self, page: &Page, controls: &[&Control]) -> Outcome<Vec<Element>> {
        let mut near = Vec::new();
        for control in controls {
            let element = self.table.element.stand_in((*control).clone());
            if !page.read_near(&element, InspectNext { number: element.number() }).await?.is_anothers {
                near.push(element);
            }
        }
        Ok(near)
    }
}
