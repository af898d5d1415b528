//! Writes the lines of a flow from the traces of steps that have worked.

use std::collections::BTreeSet;

use protocol::action::Effect;
use protocol::flow::{Trace, Withheld};
use protocol::flow_request::Values;
use protocol::keys::{Chord, Keys};
use protocol::secret::{Secret, SecretKind};
use protocol::site::Site;
use protocol::target::{Query, Target};
use protocol::{Action, Failure, shorten};
use serde_json::json;

use super::expecting;
use super::marking::{Marker, is_short};
use super::placeholders::Slot;
use super::text::{self, Flow, MAIN_TAB, POPUP_TAB, SITES_HEADER};
use crate::util::Outcome;
use crate::verb_syntax::{EXPECT_TEXT, EXPECT_URL, Written};

/// Whether the step belongs in a flow. A look does only at the end, where it is the job's result.
pub fn is_worth_keeping(trace: &Trace, is_at_end: bool) -> bool {
    use Action::*;
    match &trace.action {
        Table { part: Some(2..), .. } | Table { resume: true, .. } | Pick { .. } => false,
        Table { .. } | Pdf {} | Handoff { .. } | Code { .. } => true,
        Wait { text, gone, url, .. } => text.is_some() || gone.is_some() || url.is_some(),
        Read { part } => is_at_end && part.is_none_or(|part| part == 1),
        Snapshot { find, within, .. } => is_at_end && (find.is_some() || within.is_some()),
        Close {} => trace.tab != trace.first_tab,
        action => matches!(action.effect(), Effect::Moves | Effect::Changes),
    }
}

pub struct Composer<'a> {
    marker: Marker<'a>,
    inputs: BTreeSet<String>,
    secrets: &'a [Secret],
}

impl<'a> Composer<'a> {
    pub fn new(traces: &[Trace], values: &'a Values, secrets: &'a [Secret]) -> Self {
        let inputs_of = |trace: &Trace| match &trace.action {
            Action::Type { text, .. } | Action::Dialog { text, .. } => Vec::from_iter(text.clone()),
            Action::Select { values, .. } => values.clone(),
            _ => Vec::new(),
        };
        let inputs: BTreeSet<_> = traces.iter().flat_map(inputs_of).collect();
        let mut marker = Marker::new(values, inputs.clone());
        for mut best in
            traces.iter().flat_map(|trace| &trace.targets).filter_map(|traced| traced.durable.first().cloned())
        {
            marker.names.extend(best.texts_mut().into_iter().map(|text| text.clone()));
        }
        Self { marker, inputs, secrets }
    }

    pub fn lines(&self, traces: &[Trace]) -> Outcome<Vec<Written>> {
        let mut lines = Vec::new();
        for (index, trace) in traces.iter().enumerate() {
            let mut own = self.lines_of(trace, traces.get(index + 1))?;
            let has_changed_tab = index > 0 && traces[index - 1].ended_in != trace.tab;
            if has_changed_tab && let Some(first) = own.first_mut() {
                let tab = if trace.tab == trace.first_tab { MAIN_TAB } else { POPUP_TAB };
                first.arguments.insert("tab".into(), tab.into());
            }
            lines.extend(own);
        }
        Ok(lines)
    }

    fn lines_of(&self, trace: &Trace, next: Option<&Trace>) -> Outcome<Vec<Written>> {
        let mut lines = Vec::new();
        let mut by_value = false;
        for action in self.actions_for(trace) {
            let mut written = Written::of_action(&action)?;
            for (slot, text) in text::texts_of(&mut written) {
                *text = if slot == Slot::Target { self.target_for(trace, text)? } else { self.marker.mark(slot, text) };
                by_value |= slot == Slot::Target && text.contains("${");
            }
            lines.push(written);
        }
        // The next step's target tells whether an `open` has come to the right page.
        let is_checked =
            matches!(trace.action, Action::Open { .. }) && next.is_some_and(|next| !next.action.has_result());
        if let Some(last) = lines.last_mut().filter(|last| last.takes_expectations() && !is_checked) {
            last.arguments.insert(EXPECT_URL.into(), json!(expecting::address(trace, &self.marker, by_value)));
            last.arguments.insert(EXPECT_TEXT.into(), json!(expecting::message(trace, &self.marker)));
        }
        Ok(lines)
    }

    /// Its own, but for what belongs to one run and for what was withheld.
    fn actions_for(&self, trace: &Trace) -> Vec<Action> {
        let handoff = |what: &str| Action::Handoff { reason: format!("Please {what}, and then return the tab.") };
        match (trace.action.clone(), &trace.withheld) {
            (Action::Open { url, profile, .. }, _) => {
                vec![Action::Open { url, profile, new: false, name: None, private: false }]
            }
            (Action::Snapshot { find, within, .. }, _) => {
                vec![Action::Snapshot { find, within, part: None, all: false }]
            }
            (Action::Type { target, submit, .. }, Some(withheld)) => match self.secret_for(withheld) {
                Some(name) => vec![Action::Type { target, text: None, secret: Some(name), submit, append: false }],
                None => {
                    let field =
                        self.name_of(trace).map_or("the secret field".into(), |name| format!("the field {name}"));
                    let mut actions = vec![handoff(&format!("fill in {field} without sending it"))];
                    if submit {
                        actions.push(Action::Press { keys: Keys(vec![Chord::enter()]), target: Some(target) });
                    }
                    actions
                }
            },
            (Action::Handoff { reason: verb }, Some(_)) => {
                vec![handoff(&format!("do the `{verb}` that had a secret in it"))]
            }
            (action, _) => vec![action],
        }
    }

    /// The one stored password for that origin, unless the steps have typed another user's name.
    fn secret_for(&self, withheld: &Withheld) -> Option<String> {
        let Withheld::Password { origin } = withheld else { return None };
        let mut fitting = self.secrets.iter().filter(|secret| {
            let is_its_user =
                secret.user.as_ref().is_none_or(|user| self.inputs.is_empty() || self.inputs.contains(user));
            secret.kind == SecretKind::Password && secret.is_for_origin(origin) && is_its_user
        });
        fitting.next().filter(|_| fitting.next().is_none()).map(|secret| secret.name.clone())
    }

    fn name_of(&self, trace: &Trace) -> Option<String> {
        let Target::Locator { query, .. } = trace.targets.first()?.durable.first()? else { return None };
        match query.innermost() {
            Query::Role { name: Some(name), .. } | Query::Plain { text: name, .. } => Some(shorten(name, 60)),
            _ => None,
        }
    }

    fn target_for(&self, trace: &Trace, given: &str) -> Outcome<String> {
        let given: Target = given.parse().map_err(Failure::bad_request)?;
        let durable =
            trace.targets.iter().find(|traced| traced.given == given).map_or(&[][..], |traced| &traced.durable);
        let is_selector = |target: &Target| matches!(target, Target::Locator { query, .. } if matches!(query.innermost(), Query::Css { .. }));
        // A table's title finds it again, and a place was the agent's own choice.
        let is_own_best = matches!(given, Target::Locator { nth: Some(_), .. })
            || (matches!(given, Target::Locator { .. })
                && (trace.action.has_result() || durable.iter().all(is_selector)));
        let mut ways = durable.to_vec();
        match &given {
            _ if is_own_best => ways.insert(0, given.clone()),
            Target::Ref(_) => {}
            Target::Point(..) | Target::Locator { .. } => ways.push(given.clone()),
        }
        let verb = trace.action.verb();
        let lost = || {
            Failure::bad_request(format!(
                "nothing that lasts tells {given}, of a `{verb}`, from other elements. Do that step with a name or css=, and save again."
            ))
        };
        self.marker.best_target(&ways).map(|target| target.to_string()).ok_or_else(lost)
    }
}

/// The flow that repeats these steps. Each of the values must be found in them.
pub fn compose(name: &str, traces: &[Trace], values: &Values, secrets: &[Secret]) -> Outcome<Flow> {
    let refuse = |why: String| Failure::bad_request(format!("{why} Nothing was saved."));
    for (key, value) in values {
        if let Some((other, _)) = values.iter().find(|(other, same)| *other > key && *same == value) {
            return Err(refuse(format!("{key} and {other} have the same value, so no step says which it used.")));
        }
    }
    let lines = Composer::new(traces, values, secrets).lines(traces)?;
    let text = sites_header(traces, &lines) + &lines.iter().map(|line| line.line() + "\n").collect::<String>();
    let flow = Flow::parse(name, text).map_err(refuse)?;
    match values.keys().find(|key| !flow.params.contains(key)) {
        Some(key) => Err(refuse(format!(
            "no step has the value of {key}: give it as it was typed, or as its row shows it. A password can't be a parameter."
        ))),
        None => Ok(flow),
    }
}

/// For the sites that it used, and that no `open` names.
fn sites_header(traces: &[Trace], lines: &[Written]) -> String {
    let opened: Vec<_> = lines.iter().filter_map(text::site_opened_by).collect();
    let sites_of = |trace: &Trace| {
        let began_at = trace.began_at.iter().filter(|_| !matches!(trace.action, Action::Open { .. }));
        let addresses = began_at.chain(&trace.ended_at).filter_map(|address| Site::of(&address.parse().ok()?));
        addresses.chain(trace.frame_sites.clone()).collect::<Vec<_>>()
    };
    let others = traces.iter().flat_map(sites_of).filter(|site| !opened.iter().any(|own| own.covers(site)));
    let others = Vec::from_iter(others.map(|site| site.to_string()).collect::<BTreeSet<_>>());
    if others.is_empty() { String::new() } else { format!("# {SITES_HEADER} {}\n", others.join(", ")) }
}

/// What a reader of a new flow should know of it.
pub fn warnings(flow: &Flow, values: &Values) -> Vec<String> {
    let mut warnings = Vec::new();
    for (number, template) in (1..).zip(&flow.steps) {
        let mut written = template.written.clone();
        let targets = text::texts_of(&mut written).into_iter().filter(|(slot, _)| *slot == Slot::Target);
        if targets.filter_map(|(_, text)| text.parse::<Target>().ok()).any(|target| target.goes_by_place()) {
            warnings.push(format!(
                "Step {number} goes by its place on the page, and so may act on another element once that changes."
            ));
        }
        if matches!(template.sample.action, Action::Handoff { .. }) {
            warnings.push(format!(
                "Step {number} waits for the owner. With a stored secret, `type TARGET --secret NAME` would not."
            ));
        }
    }
    for key in values.iter().filter(|(_, value)| is_short(value)).map(|(key, _)| key) {
        let users = (1..).zip(&flow.steps).filter(|(_, template)| template.params.iter().any(|(_, own)| own == key));
        let numbers: Vec<_> = users.map(|(number, _): (usize, _)| number.to_string()).collect();
        if numbers.len() > 1 {
            warnings.push(format!(
                "The value of {key} is short, and steps {} all have it. Check that each is meant.",
                numbers.join(", ")
            ));
        }
    }
    if !flow.begins_with_open() {
        warnings.push("It doesn't begin with `open`, so it runs on the page that the tab has.".into());
    }
    warnings
}
