//! The rows of `--each`, checked against their flow, and each with the key under which the ledger knows it.

use std::collections::HashMap;
use std::path::Path;

use protocol::flow_request::{FlowRequest, Values};
use protocol::{Failure, shorten};
use serde_json::json;

use super::ledger::{Ledger, State};
use super::library::refusal;
use super::rows::{self, Row};
use super::text::Flow;
use crate::util::{Outcome, sha256_hex};

const RUN_KEY: &str = "all";

pub struct Item {
    pub number: usize,
    pub line: u64,
    pub values: Values,
    /// The same after rows have been added or sorted.
    pub key: String,
    pub label: String,
}

/// All rows are checked before any runs.
pub fn read(flow: &Flow, path: &Path, request: &FlowRequest, ledger: &mut Ledger) -> Outcome<Vec<Item>> {
    let shared = request.values().and_then(|values| flow.check_known(&values).map(|()| values));
    let shared = shared.map_err(|why| refusal(&flow.name, &why))?;
    let own: Vec<_> = flow.params.iter().filter(|key| !shared.contains_key(*key)).cloned().collect();
    if own.is_empty() {
        return Err(refusal(&flow.name, "it has no parameter for a column to give."));
    }
    // The flow may have been mended since the first rows ran.
    let digest = sha256_hex(json!(shared).to_string());
    let columns = match ledger.state_of(RUN_KEY) {
        State::Begun { columns, shared } if shared == digest => columns,
        State::Begun { .. } => {
            let why =
                "a run of this file with other values for all rows is unfinished. Finish that, or add `--again all`.";
            return Err(refusal(&flow.name, why));
        }
        _ => own.clone(),
    };
    let rows = rows::read(path, request.encoding.as_deref(), &own.iter().chain(&columns).collect::<Vec<_>>())?;

    let varying: Vec<_> = flow.steps.iter().filter(|template| !template.params.is_empty()).collect();
    let labelling = own.iter().find(|key| flow.names_by(key));
    let mut counts = HashMap::<String, usize>::new();
    let item = |(Row { line, mut values }, number): (Row, usize)| {
        let cells: Vec<_> = columns.iter().map(|column| values.get(column)).collect();
        let digest = sha256_hex(json!(cells).to_string())[..24].to_owned();
        let count = counts.entry(digest.clone()).and_modify(|count| *count += 1).or_insert(1);
        let label =
            labelling.and_then(|key| values.get(key)).map(|name| shorten(&name.replace(char::is_control, " "), 40));
        values.retain(|key, _| own.contains(key));
        values.extend(shared.clone());
        if let Some(why) = varying.iter().find_map(|template| template.with(&values).err()) {
            let why = format!("{}: line {line} doesn't suit {}, {why} No row was run.", path.display(), flow.name);
            return Err(Failure::bad_request(why));
        }
        Ok(Item {
            number,
            line,
            values,
            key: format!("{digest}.{count}"),
            label: label.unwrap_or_else(|| format!("line {line}")),
        })
    };
    let items = rows.into_iter().zip(1..).map(item).collect::<Outcome<_>>()?;
    ledger.note(RUN_KEY, State::Begun { columns, shared: digest })?;
    Ok(items)
}
