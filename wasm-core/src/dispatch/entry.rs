//! The ways through the gates. A verb's function can get a page nowhere else.

use std::cell::OnceCell;
use std::rc::Rc;

use protocol::Action;
use protocol::action::{Effect, Go};
use protocol::address::Address;

use crate::actions::sharing::TabCall;
use crate::page::Page;
use crate::rules::gates::{self, Admitted, GateError, Place};
use crate::rules::redaction::Unredacted;
use crate::rules::tab_ownership::TabOwnership;
use crate::run::Run;
use crate::run::phase::Phase;
use crate::step::Outcome;
use crate::step::passes::PassProblem;
use crate::step::problem::Problem;
use crate::tab::Tab;
use crate::tab::facts::Facts;
use crate::view::address::without_credentials;

pub struct Entry {
    run: Rc<Run>,
    /// It outlasts the verb's function, since a refusal may be shown with its page.
    page: OnceCell<Page>,
}

impl Entry {
    /// Finds the tab that the call names, if it names one.
    pub fn new(run: &Rc<Run>) -> Outcome<Self> {
        run.check()?;
        if let Some(name) = &run.call().tab {
            run.access().current().ownership().tab_known_to(name, run.agent())?;
            run.set_tab(run.tabs().get(name).as_ref());
        }
        Ok(Self { run: run.clone(), page: OnceCell::new() })
    }

    /// The page that the call has been given.
    pub fn entered_page(&self) -> Option<&Page> {
        self.page.get()
    }

    /// The tab's page, loaded and attached. An agent that will change it has seen it since anyone else drove it.
    pub async fn page(&self) -> Outcome<&Page> {
        let page = self.page_as_it_is().await?;
        page.make_ready().await?;
        if self.effect() != Effect::Reads {
            self.run.check_informed(page.tab())?;
        }
        Ok(page)
    }

    /// For the verbs that also work on a page which is saved, crashed, hung or behind a dialog.
    pub async fn page_as_it_is(&self) -> Outcome<&Page> {
        let run = &self.run;
        let tab = run.tab().ok_or(Problem::NoCurrentTab)?;
        run.check_ownership()?;
        run.reach(Phase::WantsPage);
        Box::pin(run.recall_secrets(&tab)).await?;
        loop {
            let turn = run.take_turn(&tab).await;
            match try_gates(run).await {
                Ok(admitted) => {
                    if self.effect() != Effect::Reads {
                        run.take_tab(&tab);
                        run.reach(Phase::Driving);
                    }
                    return Ok(self.page.get_or_init(|| Page::new(run, turn, admitted)));
                }
                Err(error) => {
                    // Nobody should wait for this tab while the owner thinks.
                    drop(turn);
                    Box::pin(run.open_gate(error)).await?;
                }
            }
        }
    }

    /// For `open`: the call's tab, or a new one if it has none.
    pub async fn page_to_open(&self, url: &Address, name: Option<&str>, private: bool) -> Outcome<&Page> {
        let run = &self.run;
        if run.tab().is_some() {
            return self.page_as_it_is().await;
        }
        let admitted = loop {
            match try_gates(run).await {
                Ok(admitted) => break admitted,
                Err(error) => run.open_gate(error).await?,
            }
        };
        let tab = add_tab(run, &admitted, url, name, private).await?;
        run.set_tab(Some(&tab));
        run.reach(Phase::HasTurn);
        run.take_tab(&tab);
        run.reach(Phase::Driving);
        let turn = run.take_turn(&tab).await;
        Box::pin(run.recall_secrets(&tab)).await?;
        Ok(self.page.get_or_init(|| Page::new(run, turn, admitted)))
    }

    /// For the verbs about who has the tab.
    pub fn tab(&self) -> Outcome<TabCall> {
        let tab = self.run.tab().ok_or(Problem::NoCurrentTab)?;
        let admitted = gates::admit_without_page(&self.run.settings(), &self.run.call().action)?;
        Ok(TabCall::new(self.run.clone(), tab, admitted))
    }

    /// For a script, which needs no tab, but ends if someone else gets the one that it has.
    pub fn script(&self) -> Outcome<Admitted> {
        self.run.reach(Phase::WantsPage);
        self.run.check()?;
        gates::admit_without_page(&self.run.settings(), &self.run.call().action)
    }

    fn effect(&self) -> Effect {
        self.run.call().action.effect()
    }
}

/// Judges the call by where its tab is at this moment, or by where it asks to go.
pub async fn try_gates(run: &Run) -> Result<Admitted, GateError> {
    let action = &run.call().action;
    if run.was_in_sealed_tab() && run.seal().is_none() {
        return Err(Problem::Pass(PassProblem::Sealed).into());
    }
    let address = match (action, run.tab()) {
        (Action::Open { url, .. }, _) => Some(Unredacted::new(url.to_string())),
        // The way back from a refused page stays open; `history` judges where it leads.
        (Action::History { go: Go::Back | Go::Forward }, Some(tab)) if tab.id().is_some() => None,
        (_, Some(tab)) => Some(run.tabs().live_address(&tab).await),
        (_, None) => return Err(Problem::NoCurrentTab.into()),
    };
    let ownership = run.check().and_then(|()| run.check_ownership());
    let mut verdict = Ok(());
    if let Some(address) = address {
        // Where someone else has taken the tab is not for this agent's record.
        if ownership.is_ok() {
            run.note_address(&address);
        }
        verdict = run.judge(&address, Place::Tab);
        if verdict.is_ok() && action.effect() == Effect::Changes && !run.has_acted() {
            verdict = run.check_may_act(&address).map_err(GateError::Refused);
        }
    }
    gates::admit(&run.settings(), action, ownership, verdict)
}

async fn add_tab(run: &Run, admitted: &Admitted, url: &Address, name: Option<&str>, private: bool) -> Outcome<Rc<Tab>> {
    let (tabs, agent) = (run.tabs(), run.agent());
    tabs.check_room(agent)?;
    let name = tabs.new_name(name.map(str::to_owned)).await?;
    run.target_mut().tab = Some(name.clone());
    let permit = run.commit(admitted).await?;
    // Another call may have opened one meanwhile.
    tabs.check_room(agent)?;
    let url = Unredacted::new(url.to_string());
    let facts = Facts::opening(agent, without_credentials(&run.redact(&url)), url, run.now_ms()).sealed(run.seal());
    let private_to = if private || run.seal().is_some() { Some(agent.to_owned()) } else { None };
    Ok(tabs.add(&permit, &name, facts, TabOwnership::free(private_to)))
}
