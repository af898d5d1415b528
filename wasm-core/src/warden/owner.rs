//! What the owner does: buttons, answers, settings, and hands on a tab.

use std::rc::Rc;

use protocol::action::Go;
use protocol::address::Address;
use protocol::audit::{Kind, Record};
use protocol::fleet::{Answer, Command, OwnerInput, Question};
use protocol::hub_request;
use protocol::settings::{self, Grant};
use protocol::site::Site;
use protocol::wire::ToHub;
use protocol::{Code, Failure};
use serde_json::{Value, json};
use url::Url;

use super::Warden;
use crate::browser::StripButton;
use crate::page::wiring;
use crate::rules::ownership::{Event, Seat, TabEvent};
use crate::tab::{Facts, Tab};
use crate::{Outcome, text};

impl Warden {
    pub(super) fn hear_panel(self: &Rc<Self>, id: u64, profile: Option<String>, command: Command) {
        let warden = self.clone();
        self.spawn(async move {
            let result = match profile {
                Some(profile) if !command.is_stop_or_resume() => {
                    warden.ask_hub(hub_request::ForwardCommand { profile, command }).await
                }
                _ => warden.obey(command, true).await,
            };
            warden.fire("ui.done", json!([id, result]));
        });
    }

    /// Anything on the socket could claim to be a panel, so a profile of the owner's lets it only tighten.
    pub(super) fn hear_other_panel(self: &Rc<Self>, id: u64, command: Command) {
        let tightens = match &command {
            Command::Set { key, value } => settings::find(key).is_ok_and(|setting| {
                let old = setting.value(&self.policy.borrow().settings, false);
                setting.normalize(value).is_ok_and(|new| setting.tightens(&old, &new))
            }),
            other => other.only_tightens(),
        };
        let warden = self.clone();
        self.spawn(async move {
            let result = match tightens || warden.managed.get() {
                true => warden.obey(command, false).await,
                false => Err(Code::Denied.because("only that browser's own panel can do this.")),
            };
            let result =
                result.map(|value| serde_json::from_value(value).unwrap_or(protocol::fleet::CommandOutput::Done));
            warden.post(&ToHub::Done { id, result });
        });
    }

    async fn obey(self: &Rc<Self>, command: Command, from_here: bool) -> Outcome<Value> {
        let named = |name: &str| self.tab(name).ok_or_else(|| Failure::no_such_tab(name));
        match command {
            Command::TakeControl { tab } => {
                self.tell(&tab, TabEvent::TakeControl);
                self.greet_driver(&named(&tab)?);
            }
            Command::ReturnToAgents { tab } => self.tell(&tab, TabEvent::Return),
            Command::CloseTab { tab } => {
                let tab = named(&tab)?;
                self.lose_tab(&tab, false);
                self.fire("windows.closeTab", json!([tab.id()]));
            }
            Command::Share { tab_id } => return self.share(tab_id).await,
            Command::Unshare { tab } => {
                let tab = named(&tab)?;
                self.lose_tab(&tab, false);
                wiring::detach(self, &tab);
            }
            Command::Show { tab } => {
                let tab = named(&tab)?;
                if tab.id().is_none() {
                    self.tell(&tab.name, TabEvent::OwnerInput);
                    self.ready_for_owner(&tab).await?;
                }
                self.fire("windows.showTab", json!([tab.id()]));
            }
            Command::Answer { question, answer } => self.answer(question, answer),
            Command::Set { key, value } => self.set(&key, &value)?,
            Command::Revoke { grant } => {
                let mut policy = self.policy.borrow().clone();
                policy.grants.remove(&grant);
                let (agent, site) = (Some(grant.client), Some(grant.site.to_string()));
                self.record(Record { kind: Kind::Setting, verb: "revoke".into(), agent, site, ..Record::default() });
                self.set_policy(policy);
            }
            Command::Drive { tab, input } => self.drive(&named(&tab)?, input).await?,
            command if command.is_stop_or_resume() => self.stop_or_resume(command, from_here),
            _ => return Err(Failure::bad_request("that command is for the hub.")),
        }
        Ok(Value::Null)
    }

    pub(super) fn stop_or_resume(self: &Rc<Self>, mut command: Command, spread: bool) {
        if let Command::StopAgent { agent, process: process @ None } = &mut command {
            *process = self.ownership.borrow().processes.get(agent).cloned();
        }
        let described = json!(command);
        let (verb, agent) = (text(&described["do"]).to_owned(), described["agent"].as_str().map(str::to_owned));
        self.record(Record { kind: Kind::Ownership, verb, agent, ..Record::default() });
        self.transition(Event::StopOrResume(&command));
        if spread {
            let warden = self.clone();
            self.spawn(async move { drop(warden.ask_hub(hub_request::SpreadStop { command }).await) });
        }
    }

    fn set(self: &Rc<Self>, key: &str, value: &str) -> Outcome<()> {
        let setting = settings::find(key).map_err(Failure::bad_request)?;
        let value = setting.normalize(value).map_err(Failure::bad_request)?;
        let (name, outcome) = (Some(setting.key.to_owned()), Some(value.clone()));
        self.record(Record { kind: Kind::Setting, verb: "set".into(), name, outcome, ..Record::default() });
        let mut policy = self.policy.borrow().clone();
        policy.settings.insert(setting.key.to_owned(), value);
        self.set_policy(policy);
        Ok(())
    }

    fn answer(self: &Rc<Self>, id: u64, answer: Answer) {
        let Some(question) = self.consent.borrow_mut().answer(id, answer, self.now_ms()) else { return };
        self.record_answer(&question, text(&json!(answer)));
        let mut policy = self.policy.borrow().clone();
        if answer == Answer::Always && question.control.is_none() {
            policy
                .grants
                .extend(question.askers.into_values().map(|client| Grant { client, site: question.site.clone() }));
        }
        self.policy.replace(policy);
        self.refresh();
    }

    pub(super) fn record_answer(self: &Rc<Self>, question: &Question, outcome: &str) {
        for agent in question.askers.keys() {
            self.record(Record {
                kind: Kind::Answer,
                agent: Some(agent.clone()),
                tab: question.control.as_ref().map(|control| control.tab.clone()),
                verb: if question.control.is_some() { "confirm" } else { "visit" }.into(),
                site: Some(question.site.to_string()),
                name: question.control.as_ref().map(|control| control.name.clone()),
                outcome: Some(outcome.to_owned()),
                ..Record::default()
            });
        }
    }

    async fn share(self: &Rc<Self>, id: i32) -> Outcome<Value> {
        let found = self.chrome("tabs.get", json!([id])).await.map_err(Failure::bad_request)?;
        let url = Url::parse(text(&found["url"])).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let site =
            url.as_ref().and_then(Site::of).ok_or_else(|| Failure::bad_request("only web pages can be shared."))?;
        if self.settings().denies(&site) {
            return Err(Code::Denied.because(format!("{site} is on the deny list.")));
        }
        if !self.link.is_up() {
            return Err(Failure::unavailable("Tabwarden's hub is not running. It starts with an agent's next call."));
        }
        let name = self.new_tab_name(None).await?;
        if let Some(known) = self.all_tabs().iter().find(|tab| tab.id() == Some(id)) {
            return Ok(json!(known.name));
        }
        self.consent.borrow_mut().give_pass(None, site.clone(), &name, self.now_ms());
        let (tab, site) = (Some(name.clone()), Some(site.to_string()));
        self.record(Record { kind: Kind::Ownership, verb: "shared".into(), tab, site, ..Record::default() });
        let tab = self.add_tab(&name, Facts { id: Some(id), ..Facts::default() }, Seat::default());
        tab.console_from_ms.set(self.now_ms() as f64);
        self.learn_address(&tab, text(&found["url"]), found["title"].as_str());
        self.fire("reader.inject", json!([id, null]));
        Ok(json!(name))
    }

    pub(super) fn hear_press(self: &Rc<Self>, tab: &Rc<Tab>, key: bool, at_ms: u64, button: Option<StripButton>) {
        // A worker that has just started has no ledger of what the one before it pressed.
        if tab.ledger.borrow_mut().excuse(key, at_ms) || (at_ms < self.started_ms && tab.facts.borrow().attached) {
            return;
        }
        match (button, self.driver_of(tab).agent()) {
            (None, _) => self.owner_touched(tab),
            (Some(StripButton::TakeControl), _) => self.tell(&tab.name, TabEvent::TakeControl),
            (Some(StripButton::ReturnToAgents), _) => self.tell(&tab.name, TabEvent::Return),
            (Some(StripButton::StopAgent), Some(agent)) => {
                self.stop_or_resume(Command::StopAgent { agent: agent.into(), process: None }, true)
            }
            (Some(StripButton::StopAgent), None) => {}
        }
    }

    pub(crate) fn owner_touched(self: &Rc<Self>, tab: &Tab) {
        tab.facts.borrow_mut().touched_by_owner = true;
        self.tell(&tab.name, TabEvent::OwnerInput);
    }

    /// A managed tab that the owner has taken wakes for their hands.
    fn greet_driver(self: &Rc<Self>, tab: &Rc<Tab>) {
        if self.managed.get() {
            let (warden, tab) = (self.clone(), tab.clone());
            self.spawn(async move { drop(warden.ready_for_owner(&tab).await) });
        }
    }

    /// Brings a saved tab back, and attaches to a managed one. No address rule binds the owner.
    pub(super) async fn ready_for_owner(self: &Rc<Self>, tab: &Rc<Tab>) -> Outcome<()> {
        tab.facts.borrow_mut().used_ms = self.now_ms();
        if tab.id().is_none() && !tab.facts.borrow().starting {
            let url = tab.facts.borrow().url.clone();
            let created = self.create_in_chrome(tab).await;
            tab.facts.borrow_mut().starting = false;
            created?;
            self.chrome("tabs.update", json!([tab.id(), {"url": url}])).await.map_err(Failure::unavailable)?;
        }
        if self.managed.get() { wiring::wake(self, tab).await } else { Ok(()) }
    }

    async fn drive(self: &Rc<Self>, tab: &Rc<Tab>, input: OwnerInput) -> Outcome<()> {
        if !self.managed.get() || !self.driver_of(tab).is_owner() {
            return Err(Code::Denied.because("take control of the tab first."));
        }
        self.ready_for_owner(tab).await?;
        let (method, params) = match input {
            OwnerInput::Mouse { event } => ("Input.dispatchMouseEvent", event),
            OwnerInput::Key { event } => ("Input.dispatchKeyEvent", event),
            OwnerInput::Paste { text } => ("Input.insertText", json!({"text": text})),
            OwnerInput::Dialog { accept, text } => {
                ("Page.handleJavaScriptDialog", json!({"accept": accept, "promptText": text.unwrap_or_default()}))
            }
            OwnerInput::History { go: Go::Reload } => ("Page.reload", json!({})),
            OwnerInput::History { go } => (
                "Runtime.evaluate",
                json!({"expression": if go == Go::Back { "history.back()" } else { "history.forward()" }}),
            ),
            OwnerInput::Open { url } => match url.parse::<Address>().map_err(Failure::bad_request)? {
                Address(url) if matches!(url.scheme(), "http" | "https") => {
                    ("Page.navigate", json!({"url": url.as_str()}))
                }
                _ => return Err(Failure::bad_request("only http and https addresses open here.")),
            },
        };
        // Reported late, the owner's last press would take back a tab that they have just returned.
        if let Some(kind @ ("mousePressed" | "keyDown" | "rawKeyDown")) = params["type"].as_str() {
            drop(wiring::send_press(self, tab, kind != "mousePressed", method, params.clone()));
        } else {
            drop(wiring::send(self, tab, None, method, params));
        }
        Ok(())
    }
}
