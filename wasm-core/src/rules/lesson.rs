//! A task that the owner teaches: their deeds, merged into the steps that would do the same.

use protocol::action::DialogAnswer;
use protocol::address::Address;
use protocol::fleet::LessonView;
use protocol::flow::{MAX_FLOW_STEPS, Trace, TracedTarget, Withheld, view_of};
use protocol::flow_request::Values;
use protocol::site::Site;
use protocol::step_view::StepView;
use protocol::target::{Query, Target};
use protocol::{Action, names, shorten};
use serde::{Deserialize, Serialize};
use url::Url;

use super::secrets::asks_for_secret;
use crate::view::address::remove_user_info;

const MAX_TABS: usize = 20;
const MAX_TEXT_BYTES: usize = 100_000;

/// The ways to find an element again, the best first.
#[derive(Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Durable {
    pub queries: Vec<Query>,
    /// It takes the password of a login, and not a new one.
    pub is_password: bool,
}

impl Durable {
    /// Those that a step can name. `frame` is what `frame=` calls the element's frame, unless that is the main one.
    pub fn targets(&self, frame: Option<&str>) -> Vec<Target> {
        let in_frame = |query: &Query| match frame {
            Some(label) => Query::Frame { text: label.to_owned(), inner: Box::new(query.clone()) },
            None => query.clone(),
        };
        self.queries.iter().map(|query| Target::from(in_frame(query))).filter(Target::can_be_written).collect()
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Deed {
    pub act: Act,
    pub aim: Option<DeedTarget>,
    /// What `frame=` calls its frame, unless that is the main one.
    pub frame: Option<String>,
}

/// The element of a deed.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DeedTarget {
    /// The same for deeds in a row on one element.
    pub id: String,
    pub name: String,
    pub durable: Durable,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Act {
    Hover,
    Click {
        count: u8,
    },
    /// All that the field now holds, unless that is secret.
    Type {
        text: Option<String>,
    },
    Press {
        keys: String,
    },
    Select {
        values: Vec<String>,
    },
    Check {
        on: bool,
    },
    Upload {
        names: Vec<String>,
    },
    Drag {
        onto: DeedTarget,
    },
    Dialog {
        accepts: bool,
        text: Option<String>,
        question: String,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Lesson {
    began_ms: u64,
    /// Chrome's ids of the tab and its popups, while they are recorded.
    tabs: Vec<i32>,
    first_tab: i32,
    /// The next address is one that the owner has gone to by the browser's own means.
    awaits_open: bool,
    /// Where the last step had led before the newest address, which Chrome may tell of before it says how that came.
    end_before: Option<String>,
    steps: Vec<TaughtStep>,
}

#[derive(Clone, Serialize, Deserialize)]
struct TaughtStep {
    trace: Trace,
    element: Option<String>,
    name: String,
}

impl Lesson {
    pub fn begin(tab: i32, address: &Url, now_ms: u64) -> Self {
        let mut lesson = Self {
            began_ms: now_ms,
            tabs: vec![tab],
            first_tab: tab,
            awaits_open: true,
            end_before: None,
            steps: Vec::new(),
        };
        lesson.arrive(tab, address);
        lesson
    }

    pub fn tabs(&self) -> &[i32] {
        &self.tabs
    }

    /// Gives the tabs that were recorded.
    pub fn finish(&mut self) -> Vec<i32> {
        std::mem::take(&mut self.tabs)
    }

    pub fn add_popup(&mut self, opener: i32, popup: i32) {
        if self.tabs.len() < MAX_TABS {
            self.tabs.push(popup);
        }
        if let Some(last) = self.steps.last_mut().filter(|last| last.trace.tab == opener.to_string()) {
            last.trace.ended_in = popup.to_string();
        }
    }

    pub fn remove_tab(&mut self, tab: i32) {
        self.tabs.retain(|other| *other != tab);
        if let Some(last) = self.steps.last_mut().filter(|last| last.trace.ended_in == tab.to_string()) {
            (last.trace.ended_in, last.trace.ended_at) = (self.first_tab.to_string(), None);
        }
    }

    pub fn expect_open(&mut self) {
        self.awaits_open = true;
    }

    pub fn arrive(&mut self, tab: i32, address: &Url) {
        let mut address = address.clone();
        remove_user_info(&mut address);
        if std::mem::take(&mut self.awaits_open) {
            let is_early = |last: &&mut TaughtStep| last.trace.ended_at.as_deref() == Some(address.as_str());
            if let (Some(last), Some(before)) = (self.steps.last_mut().filter(is_early), self.end_before.take()) {
                last.trace.ended_at = Some(before);
            }
            let open =
                Action::Open { url: Address(address.clone()), new: false, name: None, profile: None, private: false };
            self.push(TaughtStep { trace: self.trace_in(tab, open), element: None, name: address.to_string() });
        }
        if let Some(last) = self.steps.last_mut().filter(|last| last.trace.ended_in == tab.to_string()) {
            let before = last.trace.ended_at.replace(address.to_string());
            if before != last.trace.ended_at {
                self.end_before = before;
            }
        }
    }

    /// A deed that no step could repeat is left out.
    pub fn add(&mut self, tab: i32, origin: &Url, Deed { act, aim, frame }: Deed) {
        let traced = |aim: &DeedTarget| traced(&aim.durable, frame.as_deref());
        let mut targets: Vec<_> = aim.iter().filter_map(traced).collect();
        let target = targets.first().map(|traced| traced.given.clone());
        let mut withheld = None;
        let is_bounded = |text: &Option<String>| text.as_ref().is_none_or(|text| text.len() <= MAX_TEXT_BYTES);
        let action = match (act, target) {
            (Act::Click { count }, Some(target)) => {
                Action::Click { target, button: None, count: (count == 2).then_some(2), modifiers: Vec::new() }
            }
            (Act::Hover, Some(target)) => Action::Hover { target },
            (Act::Type { text }, Some(target)) if is_bounded(&text) => {
                let is_password = aim.as_ref().is_some_and(|aim| aim.durable.is_password);
                let password = Withheld::Password { origin: origin.origin().ascii_serialization() };
                if text.is_none() {
                    withheld = Some(if is_password { password } else { Withheld::Other });
                }
                Action::Type { target, text, secret: None, submit: false, append: false }
            }
            (Act::Press { keys }, target) => {
                let Ok(keys) = keys.parse() else { return };
                Action::Press { keys, target }
            }
            (Act::Select { values }, Some(target)) if !values.is_empty() => Action::Select { target, values },
            (Act::Check { on }, Some(target)) => Action::Check { target, off: !on },
            (Act::Upload { names }, Some(target)) if !names.is_empty() => Action::Upload { target, files: names },
            (Act::Drag { onto }, Some(from)) => {
                let Some(onto) = traced(&onto) else { return };
                targets.push(onto.clone());
                Action::Drag { from, to: onto.given, hold: None }
            }
            (Act::Dialog { text: Some(_), question, .. }, _) if asks_for_secret(&question) => {
                withheld = Some(Withheld::Other);
                Action::Handoff { reason: "dialog".into() }
            }
            (Act::Dialog { accepts, text, .. }, _) if is_bounded(&text) => {
                Action::Dialog { answer: if accepts { DialogAnswer::Accept } else { DialogAnswer::Dismiss }, text }
            }
            _ => return,
        };
        let frame_sites = Site::of(origin).into_iter().collect();
        let trace = Trace { targets, withheld, frame_sites, ..self.trace_in(tab, action) };
        let (element, name) = aim.map_or_else(Default::default, |aim| (Some(aim.id), shorten(&aim.name, 80)));
        self.merge(TaughtStep { trace, element, name });
    }

    fn trace_in(&self, tab: i32, action: Action) -> Trace {
        let tab = tab.to_string();
        let in_tab = self.steps.iter().rev().filter(|step| step.trace.ended_in == tab);
        let began_at = in_tab.filter_map(|step| step.trace.ended_at.clone()).next();
        Trace {
            ended_at: began_at.clone(),
            began_at,
            first_tab: self.first_tab.to_string(),
            ..Trace::new(action, &tab)
        }
    }

    /// Keys become one `type`, with the click that gave their field the focus and the Enter that sent it.
    fn merge(&mut self, step: TaughtStep) {
        use Action::*;
        while let Some(last) =
            self.steps.last_mut().filter(|last| last.element.is_some() && last.element == step.element)
        {
            match (&mut last.trace.action, &step.trace.action) {
                (Type { submit: submit @ false, .. }, Press { keys, .. }) if keys.to_string() == "Enter" => {
                    *submit = true;
                    return;
                }
                (Type { submit: false, .. } | Click { .. }, Type { .. })
                | (Click { .. }, Upload { .. } | Click { count: Some(2), .. })
                | (Select { .. }, Select { .. }) => drop(self.steps.pop()),
                _ => break,
            }
        }
        if step.trace.withheld.is_some() && self.has_withheld(&step) {
            return;
        }
        // A field that is corrected later needs only its last value.
        let form =
            self.steps.iter().enumerate().rev().take_while(|(_, earlier)| earlier.fills_field() && step.fills_field());
        let corrected = form.filter(|(_, earlier)| earlier.target() == step.target()).map(|(index, _)| index).next();
        if let Some(index) = corrected {
            self.steps.remove(index);
        }
        self.push(step);
    }

    /// Whether the secret has its step already: it was typed in two goes, or into a row of boxes.
    fn has_withheld(&self, step: &TaughtStep) -> bool {
        let is_open = |earlier: &&TaughtStep| earlier.trace.withheld.is_some() && earlier.fills_field();
        let mut recent = self.steps.iter().rev().take(2).filter(is_open);
        let is_next_box =
            self.steps.last().filter(is_open).is_some_and(|last| last.trace.withheld == Some(Withheld::Other));
        (is_next_box && step.trace.withheld == Some(Withheld::Other))
            || recent.any(|earlier| earlier.target() == step.target())
    }

    fn push(&mut self, step: TaughtStep) {
        self.end_before = None;
        if self.steps.len() < MAX_FLOW_STEPS {
            self.steps.push(step);
        }
    }

    pub fn is_full(&self) -> bool {
        self.steps.len() == MAX_FLOW_STEPS
    }

    /// The steps to save, and their parameters. A page never learns a file's path, so each file becomes one.
    pub fn result(&self, removed: &[usize], mut params: Values) -> (Vec<Trace>, Values) {
        let kept = self.steps.iter().enumerate().filter(|(index, _)| !removed.contains(index));
        let traces: Vec<_> = kept.map(|(_, step)| step.trace.clone()).collect();
        for trace in &traces {
            let Action::Upload { files, .. } = &trace.action else { continue };
            for file in files {
                if !params.values().any(|value| value == file) {
                    let key = names::first_unused("file", |key| params.contains_key(&key.replace('-', "_")));
                    params.insert(key.replace('-', "_"), file.clone());
                }
            }
        }
        (traces, params)
    }

    pub fn view(&self) -> LessonView {
        let steps = self.steps.iter().map(TaughtStep::view).collect();
        LessonView { began_ms: self.began_ms, is_recording: !self.tabs.is_empty(), steps }
    }
}

fn traced(durable: &Durable, frame: Option<&str>) -> Option<TracedTarget> {
    let durable = durable.targets(frame);
    Some(TracedTarget { given: durable.first()?.clone(), durable })
}

impl TaughtStep {
    fn view(&self) -> StepView {
        let by_owner = || StepView { kind: "password".into(), ..StepView::default() };
        let view = view_of(&self.trace.action, None).unwrap_or_else(by_owner);
        // A selector says nothing to the owner.
        if view.subject.contains("css=") && !self.name.is_empty() {
            StepView { subject: self.name.clone(), ..view }
        } else {
            view
        }
    }

    fn target(&self) -> Option<&Target> {
        self.trace.targets.first().map(|traced| &traced.given)
    }

    /// Whether it only sets a field of the page that it is on.
    fn fills_field(&self) -> bool {
        let fills = matches!(
            self.trace.action,
            Action::Type { submit: false, .. } | Action::Select { .. } | Action::Check { .. }
        );
        fills && self.trace.began_at == self.trace.ended_at
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn taught(deeds: &[(&str, Value)]) -> Vec<String> {
        let address = "https://shop.test/".parse().unwrap();
        let mut lesson = Lesson::begin(1, &address, 0);
        for (name, act) in deeds {
            let durable = json!({"queries": [{"by": "plain", "text": name, "exact": true}], "isPassword": false});
            let deed = json!({"act": act, "aim": {"id": name, "name": name, "durable": durable}});
            lesson.add(1, &address, serde_json::from_value(deed).unwrap());
        }
        let words = |step: StepView| {
            format!(
                "{} {} {}{}",
                step.kind,
                step.subject,
                step.value.unwrap_or_default(),
                if step.submits { "⏎" } else { "" }
            )
        };
        lesson.view().steps.into_iter().skip(1).map(words).collect()
    }

    #[test]
    fn a_corrected_field_and_a_code_in_boxes_are_one_step_each() {
        let typed = |text: Option<&str>| json!({"is": "type", "text": text});
        let deeds = [
            ("Name", typed(Some("Lea"))),
            ("Box 1", typed(None)),
            ("Box 2", typed(None)),
            ("Name", typed(Some("Lee"))),
        ];
        assert_eq!(taught(&deeds), ["password Box 1 ", "type Name Lee"]);
    }

    #[test]
    fn an_address_that_the_owner_types_is_not_where_the_step_before_it_led() {
        let [shop, order, account] =
            ["", "order", "account"].map(|path| format!("https://shop.test/{path}").parse::<Url>().unwrap());
        let mut lesson = Lesson::begin(1, &shop, 0);
        [&order, &account].into_iter().for_each(|address| lesson.arrive(1, address));
        lesson.expect_open();
        lesson.arrive(1, &account);
        let ends: Vec<_> =
            lesson.result(&[], Values::new()).0.into_iter().map(|trace| trace.ended_at.unwrap()).collect();
        assert_eq!(ends, [order.as_str(), account.as_str()]);
    }

    #[test]
    fn keys_merge_with_the_click_before_them_and_the_enter_after() {
        let (click, typed) = (json!({"is": "click", "count": 1}), |text| json!({"is": "type", "text": text}));
        let enter = json!({"is": "press", "keys": "Enter"});
        let deeds = [
            ("Todo", click.clone()),
            ("Todo", typed("m")),
            ("Todo", typed("milk")),
            ("Todo", enter),
            ("Todo", typed("tea")),
            ("More", click.clone()),
            ("More", click),
        ];
        assert_eq!(taught(&deeds), ["type Todo milk⏎", "type Todo tea", "click More ", "click More "]);
    }
}
