//! What a browser asks about the flows' files: for a pass, and for a task that the owner has taught.

use std::path::Path;

use protocol::hub_request::{CompareFlowStep, DescribeFlow, FlowStepFacts, SaveFlow};
use protocol::pass::{FlowOffer, FlowTerms};
use protocol::secret::Secret;
use protocol::{Action, Failure};
use serde_json::json;

use crate::flow::{self, FlowFile};
use crate::home::{Home, absolute};
use crate::util::{Outcome, sha256_hex};

/// The owner has to read it.
const MAX_OFFERED_BYTES: usize = 64 << 10;

pub fn describe(home: &Home, DescribeFlow { name }: &DescribeFlow) -> Outcome<FlowOffer> {
    let flow = FlowFile::in_home(home, name)?.load()?;
    let why_not = if flow.name != *name {
        format!("call it {}", flow.name)
    } else if !flow.begins_with_open() {
        "it must begin with `open`".into()
    } else if flow.sites.is_empty() {
        "it must name its sites, in a first line such as `# sites: shop.example`".into()
    } else if flow.steps.iter().any(|step| has_relative_file(&step.sample.action)) {
        "its files need whole paths".into()
    } else if flow.text.len() > MAX_OFFERED_BYTES {
        format!("it must be shorter than {} KiB", MAX_OFFERED_BYTES >> 10)
    } else {
        return Ok(FlowOffer {
            steps: flow.step_views(),
            flow: FlowTerms { terms: flow.terms(), digest: flow.digest },
            text: flow.text,
        });
    };
    Err(Failure::bad_request(format!("for {name} to be in a pass, {why_not}.")))
}

/// One would be any file of that name. A parameter may be any file anyway.
fn has_relative_file(action: &Action) -> bool {
    let is_relative =
        |file: &String| file != flow::SAMPLE_VALUE && !file.starts_with('~') && Path::new(file).is_relative();
    matches!(action, Action::Upload { files, .. } if files.iter().any(is_relative))
}

pub fn compare(home: &Home, CompareFlowStep { step, action, expect }: &CompareFlowStep) -> Outcome<FlowStepFacts> {
    let flow = FlowFile::in_home(home, &step.name)?.load()?;
    let own = flow.step(step.number).and_then(|template| template.with(&step.values).ok());
    let is_same = own.is_some_and(|own| own.expect == *expect && is_same_action(&own.action, action));
    Ok(FlowStepFacts { digest: flow.digest, is_same, values_digest: sha256_hex(json!(step.values).to_string()) })
}

/// But for the profile, and the folder that a client has put before a relative path.
fn is_same_action(own: &Action, called: &Action) -> bool {
    let is_same_file = |(own, called): (&String, &String)| {
        absolute(Path::new(own)) == Path::new(called) || Path::new(called).ends_with(own.trim_start_matches("./"))
    };
    match (own, called) {
        (Action::Open { url, .. }, Action::Open { url: called, .. }) => url == called,
        (Action::Upload { target, files }, Action::Upload { target: called, files: paths }) => {
            target == called && files.len() == paths.len() && files.iter().zip(paths).all(is_same_file)
        }
        _ => own == called,
    }
}

pub fn save(home: &Home, (SaveFlow { name, steps, params }, secrets): &(SaveFlow, Vec<Secret>)) -> Outcome<String> {
    let file = FlowFile::in_home(home, name)?;
    if file.exists() {
        return Err(Failure::bad_request(format!("there is a flow {} already. Choose another name.", file.name)));
    }
    file.store(&flow::compose(&file.name, steps, params, secrets)?.text)?;
    Ok(file.name)
}
