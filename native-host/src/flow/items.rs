//! The rows of `--each`, checked against their flow, and each with the key under which the ledger knows it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use protocol::flow_request::{Again, FlowRequest, Values};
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
    let (columns, count) = match ledger.state_of(RUN_KEY) {
        State::Begun { columns, shared, rows } if shared == digest => (columns, rows),
        State::Begun { .. } => {
            let why =
                "a run of this file with other values for all rows is unfinished. Finish that, or add `--again all`.";
            return Err(refusal(&flow.name, why));
        }
        _ if matches!(request.again, Some(Again::Failed | Again::Unknown)) => {
            return Err(refusal(&flow.name, "no run of this file is unfinished, so there is nothing to run again."));
        }
        _ => (own.clone(), 0),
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
    let items: Vec<_> = rows.into_iter().zip(1..).map(item).collect::<Outcome<_>>()?;
    // With fewer rows, those that are done may have been deleted.
    if items.len() >= count {
        mark_edited(&items, ledger)?;
    }
    ledger.note(RUN_KEY, State::Begun { columns, shared: digest, rows: items.len() })?;
    Ok(items)
}

/// A new row on the line of one that is done and gone is most likely that row, edited.
fn mark_edited(items: &[Item], ledger: &mut Ledger) -> Outcome<()> {
    let present: HashSet<_> = items.iter().map(|item| item.key.as_str()).collect();
    let gone: HashMap<_, _> =
        ledger.done().filter(|(key, _)| !present.contains(key)).map(|(key, line)| (line, key.to_owned())).collect();
    for item in items {
        if let (Some(old), State::Waiting) = (gone.get(&item.line), ledger.state_of(&item.key)) {
            ledger.note(&item.key, State::Unknown)?;
            ledger.note(old, State::Done { line: 0 })?;
        }
    }
    Ok(())
}
