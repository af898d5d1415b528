//! A file that says how far an unfinished run has got, so that the next call repeats nothing.

use std::collections::HashMap;
use std::fs::{self, File, OpenOptions};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::time::Duration;

use protocol::{Code, Failure};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::running::Place;
use crate::home::{Home, create_private_dir, open_private};
use crate::util::{Outcome, now_ms, sha256_hex};

/// After this long, the page is no longer what a paused run left.
const PAUSE_MS: u64 = Duration::from_mins(30).as_millis() as u64;

/// For this long, a single run that did not end is told of before it is begun anew.
const MEMORY_MS: u64 = Duration::from_hours(12).as_millis() as u64;

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum State {
    /// It has changed nothing, and may run from its start.
    Waiting,
    /// If it is found so, it was cut off. `from` is the step that its call named.
    Running {
        step: usize,
        from: usize,
        at_ms: u64,
    },
    Paused {
        place: Place,
        digest: String,
        from: usize,
        at_ms: u64,
    },
    Done {
        line: u64,
    },
    Failed,
    Unknown,
    /// Not of a row, but of all: their count, the columns that tell them apart, and a digest of the values that they share.
    Begun {
        columns: Vec<String>,
        shared: String,
        rows: usize,
    },
}

impl State {
    /// Its place, if it can go on from there with the flow that has this digest.
    pub fn resumable(&self, flow: &str) -> Option<&Place> {
        match self {
            Self::Paused { place, digest, at_ms, .. } if digest == flow && now_ms() < at_ms + PAUSE_MS => Some(place),
            _ => None,
        }
    }

    /// The step that a recent call with this `from` got to, if to begin anew might repeat something.
    pub fn left_at(&self, wanted: usize) -> Option<usize> {
        let (step, from, at_ms) = match self {
            Self::Running { step, from, at_ms } => (*step, from, at_ms),
            Self::Paused { place, from, at_ms, .. } if place.has_acted => (place.next, from, at_ms),
            _ => return None,
        };
        (*from == wanted && now_ms() < at_ms + MEMORY_MS).then_some(step)
    }
}

/// It is locked for as long as it is open.
pub struct Ledger {
    file: File,
    path: PathBuf,
    states: HashMap<String, State>,
}

impl Ledger {
    /// `subject` tells the run from others. It is stored only as a digest.
    pub fn open(home: &Home, subject: serde_json::Value) -> Outcome<Self> {
        let path = home.flow_runs().join(format!("{}.jsonl", &sha256_hex(subject.to_string())[..32]));
        let opened = create_private_dir(&home.flow_runs())
            .and_then(|()| open_private(&path, OpenOptions::new().read(true).append(true)));
        let file = opened.map_err(unwritable)?;
        file.try_lock().map_err(|_| Code::Busy.because("the same run is going on in another call."))?;
        // A line that was cut off is of a row that had not begun, or that the line before calls running.
        let lines = BufReader::new(&file).lines().map_while(Result::ok);
        let states = lines.filter_map(|line| serde_json::from_str(&line).ok()).collect();
        Ok(Self { file, path, states })
    }

    pub fn state_of(&self, key: &str) -> State {
        self.states.get(key).cloned().unwrap_or(State::Waiting)
    }

    /// The keys and lines of the rows that are done.
    pub fn done(&self) -> impl Iterator<Item = (&str, u64)> {
        self.states.iter().filter_map(
            |(key, state)| if let State::Done { line } = state { Some((key.as_str(), *line)) } else { None },
        )
    }

    pub fn note(&mut self, key: &str, state: State) -> Outcome<()> {
        self.file.write_all(format!("\n{}", json!([key, state])).as_bytes()).map_err(unwritable)?;
        self.states.insert(key.to_owned(), state);
        Ok(())
    }

    /// So that what has been noted outlasts a loss of power too.
    pub fn flush(&self) -> Outcome<()> {
        self.file.sync_data().map_err(unwritable)
    }

    pub fn forget_all(&mut self) -> Outcome<()> {
        self.states.clear();
        self.file.set_len(0).map_err(unwritable)
    }

    pub fn remove(mut self) {
        // An empty one is as good as none.
        let _ = self.forget_all().map(|()| fs::remove_file(&self.path));
    }
}

fn unwritable(error: std::io::Error) -> Failure {
    Failure::unavailable(format!("the run's progress can't be stored, so it has stopped: {error}."))
}
