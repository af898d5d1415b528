//! A flow's text, read: its steps, its parameters and its sites.

use std::collections::BTreeSet;

use protocol::catalog::Step;
use protocol::flow::{FlowSummary, MAX_FLOW_STEPS, view_of};
use protocol::flow_request::Values;
use protocol::pass::{Terms, site_in};
use protocol::site::Site;
use protocol::step_view::StepView;
use protocol::target::Target;
use protocol::{Action, names, shorten};
use serde_json::Value;

use super::placeholders::{self, Slot};
use crate::lines::{self, Line};
use crate::util::sha256_hex;
use crate::verb_syntax::{LineParser, Written};

pub const SITES_HEADER: &str = "sites:";
/// It will do as a name, a port or a path.
pub const SAMPLE_VALUE: &str = "1";
pub const MAIN_TAB: &str = "main";
pub const POPUP_TAB: &str = "popup";
const NOT_FOR_FLOWS: [&str; 10] =
    ["do", "batch", "flow", "pass", "tabs", "secrets", "acquire", "release", "borrow", "pick"];

pub struct Flow {
    /// Or its file's path.
    pub name: String,
    pub text: String,
    pub digest: String,
    pub steps: Vec<Template>,
    /// In the order of their first use.
    pub params: Vec<String>,
    pub sites: BTreeSet<Site>,
}

/// A step that may have parameters.
pub struct Template {
    pub line: usize,
    pub last_line: usize,
    pub written: Written,
    /// Each with what it stands in.
    pub params: Vec<(Slot, String)>,
    /// With a made-up value for each parameter.
    pub sample: Step,
}

impl Flow {
    /// An error names its line.
    pub fn parse(name: &str, text: String) -> Result<Self, String> {
        let (mut parser, mut steps, mut params) = (LineParser::new(), Vec::new(), Vec::new());
        let mut sites = declared_sites(&text)?;
        for line in lines::split(&text) {
            let Line { number, last, words } = line?;
            let on_line = |why: String| format!("line {number}: {}.", why.trim_end_matches('.'));
            if steps.len() == MAX_FLOW_STEPS {
                return Err(on_line(format!("a flow has up to {MAX_FLOW_STEPS} steps")));
            }
            let (written, _) = parser.read(words).map_err(|why| on_line(why.message))?;
            let mut own = Vec::new();
            let sample = check(&written, &mut own).map_err(on_line)?;
            for (_, key) in &own {
                if !params.contains(key) {
                    params.push(key.clone());
                }
            }
            sites.extend(site_opened_by(&written));
            steps.push(Template { line: number, last_line: last, written, params: own, sample });
        }
        if steps.is_empty() {
            return Err("it has no steps.".into());
        }
        Ok(Self { name: name.to_owned(), digest: sha256_hex(&text), text, steps, params, sites })
    }

    /// All of its steps, or the first reason why one can't take these values.
    pub fn steps_with(&self, values: &Values) -> Result<Vec<Step>, String> {
        self.check_known(values)?;
        let steps = self.steps.iter().map(|template| template.with(values)).collect::<Result<_, _>>();
        let missing: Vec<_> = self.params.iter().filter(|key| !values.contains_key(*key)).cloned().collect();
        steps.map_err(
            |why| if missing.len() > 1 { format!("{why} Missing in all: {}.", missing.join(", ")) } else { why },
        )
    }

    pub fn check_known(&self, values: &Values) -> Result<(), String> {
        let Some(unknown) = values.keys().find(|key| !self.params.contains(key)) else { return Ok(()) };
        let known = if self.params.is_empty() { "none".into() } else { self.params.join(", ") };
        Err(format!("it has no parameter {}. It has {known}.", shorten(unknown, 40)))
    }

    /// Whether the parameter says which row or page is meant. One that is only typed may be a password.
    pub fn names_by(&self, key: &str) -> bool {
        self.has_in(key, Slot::Target) || self.has_in(key, Slot::Address)
    }

    fn has_in(&self, key: &str, slot: Slot) -> bool {
        self.steps.iter().flat_map(|template| &template.params).any(|(its, own)| *its == slot && own == key)
    }

    /// Steps count from 1.
    pub fn step(&self, number: usize) -> Option<&Template> {
        self.steps.get(number.checked_sub(1)?)
    }

    pub fn begins_with_open(&self) -> bool {
        self.steps.first().is_some_and(|first| matches!(first.sample.action, Action::Open { .. }))
    }

    /// For the owner to read.
    pub fn step_views(&self) -> Vec<StepView> {
        let view = |template: &Template| {
            // With each parameter standing for itself. An address shows its placeholders better as it is written.
            let shown = fill(&template.written, |slot, text| match slot {
                Slot::Address => placeholders::fill(slot, text, &mut |_| Ok(SAMPLE_VALUE.into())),
                _ => Ok(text.to_owned()),
            });
            let address = template.written.arguments.get("url").and_then(Value::as_str).map(str::to_owned);
            let view = shown.ok().and_then(|step| view_of(&step.action, address));
            view.unwrap_or_else(|| StepView {
                kind: "line".into(),
                subject: template.written.line(),
                ..StepView::default()
            })
        };
        self.steps.iter().map(view).collect()
    }

    /// What its steps may use under a pass.
    pub fn terms(&self) -> Terms {
        let secret_of = |template: &Template| match &template.sample.action {
            Action::Type { secret, .. } => secret.clone(),
            _ => None,
        };
        Terms {
            act: self.sites.clone(),
            secrets: self.steps.iter().filter_map(secret_of).collect(),
            ..Terms::default()
        }
    }

    pub fn summary(&self) -> FlowSummary {
        let about = header(&self.text).map(|(_, comment)| comment).find(|comment| !comment.starts_with(SITES_HEADER));
        FlowSummary {
            name: self.name.clone(),
            about: about.map(|about| shorten(about, 120)),
            steps: self.steps.len(),
            params: self.params.clone(),
            sites: self.sites.iter().cloned().collect(),
            problem: None,
        }
    }
}

impl Template {
    pub fn with(&self, values: &Values) -> Result<Step, String> {
        let mut value_of = |key: &str| {
            values.get(key).cloned().ok_or_else(|| format!("the parameter {key} is missing. Give {key}=VALUE"))
        };
        let step = fill(&self.written, |slot, template| placeholders::fill(slot, template, &mut value_of));
        step.map_err(|why| format!("line {}: {}.", self.line, why.trim_end_matches('.')))
    }
}

fn fill(written: &Written, mut fill_one: impl FnMut(Slot, &str) -> Result<String, String>) -> Result<Step, String> {
    let mut filled = written.clone();
    for (slot, text) in texts_of(&mut filled) {
        *text = fill_one(slot, text)?;
    }
    filled.into_step().map_err(|why| why.message)
}

/// Each text among its arguments.
pub fn texts_of(written: &mut Written) -> Vec<(Slot, &mut String)> {
    let mut texts = Vec::new();
    for (name, value) in &mut written.arguments {
        let slot = Slot::of(&written.verb.name, name);
        let items = match value {
            Value::Array(items) => items.as_mut_slice(),
            one => std::slice::from_mut(one),
        };
        texts.extend(
            items.iter_mut().filter_map(|item| if let Value::String(text) = item { Some((slot, text)) } else { None }),
        );
    }
    texts
}

/// Gives the step with made-up values, and adds its parameters to `params`.
fn check(written: &Written, params: &mut Vec<(Slot, String)>) -> Result<Step, String> {
    if NOT_FOR_FLOWS.contains(&written.verb.name.as_str()) {
        return Err(format!("a flow can't have `{}`", written.verb.name));
    }
    let step = fill(written, |slot, template| {
        if slot == Slot::Json && !placeholders::are_in_strings(template) {
            return Err("`input` must be JSON, with each parameter inside a string".into());
        }
        if slot == Slot::Target && matches!(template.parse(), Ok(Target::Ref(_))) {
            return Err(format!("the ref {template} is good for one page only. Name the control"));
        }
        placeholders::fill(slot, template, &mut |key| {
            params.push((slot, key.to_owned()));
            Ok(SAMPLE_VALUE.into())
        })
    })?;
    match step.tab.as_deref() {
        _ if step.agent.is_some() => Err("a flow runs as one agent, so leave out `--agent`".into()),
        _ if matches!(step.action, Action::Snapshot { all: true, .. }) => {
            Err("`all` is for a `snapshot` of its own".into())
        }
        None | Some(MAIN_TAB | POPUP_TAB) => Ok(step),
        Some(_) => Err(format!("in a flow, `--tab` is {MAIN_TAB} or {POPUP_TAB}")),
    }
}

/// `None` unless it is an `open` whose site depends on no parameter.
pub fn site_opened_by(written: &Written) -> Option<Site> {
    let [one, other] = ["1", "2"].map(|value| {
        match fill(written, |slot, template| placeholders::fill(slot, template, &mut |_| Ok(value.into()))).ok()?.action
        {
            Action::Open { url, .. } => Site::of(&url.0),
            _ => None,
        }
    });
    one.filter(|one| Some(one) == other.as_ref())
}

/// The comments before the first step, each with its line.
fn header(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    lines.map_while(|(number, line)| Some((number, line.strip_prefix('#')?.trim())))
}

fn declared_sites(text: &str) -> Result<BTreeSet<Site>, String> {
    let mut sites = BTreeSet::new();
    for (number, comment) in header(text) {
        let listed = Vec::from_iter(comment.strip_prefix(SITES_HEADER).map(str::to_owned));
        for site in names::listed(&listed) {
            sites.insert(site_in(site).map_err(|why| format!("line {number}: {why}."))?);
        }
    }
    Ok(sites)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Flow, String> {
        Flow::parse("a", text.into())
    }

    #[test]
    fn it_knows_its_parameters_sites_and_secrets() {
        let text = "# Pays a bill\n# sites: pay.test\nopen 'shop.test/${Order no}'\nopen ${host}.shop.test\ntype PIN --secret pin\ntype A ${order_no}";
        let flow = parse(text).unwrap();
        assert_eq!(
            (flow.summary().about.unwrap(), flow.params.join(" ")),
            ("Pays a bill".into(), "order_no host".into())
        );
        assert_eq!(flow.sites.iter().map(Site::to_string).collect::<Vec<_>>(), ["pay.test", "shop.test"]);
        assert_eq!(flow.terms().secrets, ["pin".to_owned()].into());
    }

    #[test]
    fn a_bad_line_is_refused_by_its_number() {
        for (line, why) in [
            ("click e5", "good for one page"),
            ("flow run a", "can't have `flow`"),
            ("click A --agent bob", "one agent"),
            ("click A --tab t3", "main or popup"),
            ("press ${keys}", "can't be used there"),
            ("type A --secret ${name}", "can't be used there"),
            ("tool a '{\"n\": ${n}}'", "inside a string"),
            ("clik A", "no verb"),
        ] {
            let message = parse(&format!("open a.test\n\n{line}")).err().unwrap();
            assert!(message.starts_with("line 3: ") && message.contains(why), "{message}");
        }
        assert!(parse(&"click A\n".repeat(1001)).err().unwrap().starts_with("line 1001: "));
    }

    #[test]
    fn a_missing_or_unknown_parameter_is_named() {
        let flow = parse("open a.test\ntype A ${name}").unwrap();
        assert!(flow.steps_with(&Values::new()).unwrap_err().starts_with("line 2: the parameter name is missing"));
        assert!(
            flow.steps_with(&[("nme".into(), "x".into())].into())
                .unwrap_err()
                .contains("no parameter nme. It has name")
        );
    }
}
