//! The flows' files.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;
use protocol::flow::FlowSummary;
use protocol::{Code, Failure, names};

use super::text::Flow;
use crate::home::{Home, absolute, write_private};
use crate::text_input;
use crate::util::Outcome;

const SUFFIX: &str = ".flow";
const MAX_BYTES: usize = 1 << 20;
const MAX_LISTED: usize = 500;

/// Where a flow is, or would be.
pub struct FlowFile {
    /// The path, unless it is one of the home's.
    pub name: String,
    pub path: PathBuf,
    pub is_in_home: bool,
}

impl FlowFile {
    pub fn in_home(home: &Home, name: &str) -> Outcome<Self> {
        let name = name.strip_suffix(SUFFIX).unwrap_or(name);
        names::check("flow", name).map_err(|why| Failure::bad_request(format!("{why}.")))?;
        Ok(Self { name: name.to_owned(), path: home.flows().join(format!("{name}{SUFFIX}")), is_in_home: true })
    }

    /// By its name, or by a path.
    pub fn find(home: &Home, given: &str) -> Outcome<Self> {
        let path = absolute(Path::new(given));
        let is_only_file =
            || path.is_file() && (given.ends_with(SUFFIX) || !Self::in_home(home, given).is_ok_and(|own| own.exists()));
        if !given.contains(['/', '\\']) && !is_only_file() {
            return Self::in_home(home, given);
        }
        Ok(Self { name: path.display().to_string(), path, is_in_home: false })
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    fn check_exists(&self) -> Outcome<()> {
        match self.exists() {
            true => Ok(()),
            false => Err(Code::NotFound.because(format!("there is no flow {}. `flow ls` lists them.", self.name))),
        }
    }

    pub fn text(&self) -> Outcome<String> {
        self.check_exists()?;
        text_input::read(File::open(&self.path), &self.name, MAX_BYTES, UTF_8)
    }

    pub fn load(&self) -> Outcome<Flow> {
        Flow::parse(&self.name, self.text()?).map_err(|why| refusal(&self.name, &why))
    }

    /// Gives the file that the text before it is kept in, if there was one.
    pub fn store(&self, text: &str) -> Outcome<Option<PathBuf>> {
        if text.len() > MAX_BYTES {
            return Err(Failure::bad_request(format!("a flow has up to {} MiB of text.", MAX_BYTES >> 20)));
        }
        let (kept, fresh) = (self.exists().then(|| self.beside(".bak")), self.beside(".new"));
        let stored = write_private(&fresh, text)
            .and_then(|()| kept.iter().try_for_each(|kept| fs::copy(&self.path, kept).map(drop)))
            .and_then(|()| fs::rename(&fresh, &self.path));
        stored.map(|()| kept).map_err(|error| self.unwritable(error))
    }

    /// Gives the file that its text is kept in.
    pub fn remove(&self) -> Outcome<PathBuf> {
        self.check_exists()?;
        let kept = self.beside(".bak");
        fs::rename(&self.path, &kept).map(|()| kept).map_err(|error| self.unwritable(error))
    }

    fn beside(&self, suffix: &str) -> PathBuf {
        let mut path = self.path.clone().into_os_string();
        path.push(suffix);
        path.into()
    }

    fn unwritable(&self, error: std::io::Error) -> Failure {
        Failure::unavailable(format!("{} can't be written: {error}.", self.path.display()))
    }
}

pub fn refusal(flow: &str, why: &str) -> Failure {
    Failure::bad_request(format!("{flow}: {why} No step was run."))
}

/// The home's, by name. A broken one says why.
pub fn list(home: &Home) -> Vec<FlowSummary> {
    let entries = fs::read_dir(home.flows()).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| name.ends_with(SUFFIX));
    names.sort();
    let summary = |file: FlowFile| {
        let flow = file.text().map_err(|failure| failure.message).and_then(|text| Flow::parse(&file.name, text));
        flow.map_or_else(
            |why| FlowSummary { name: file.name, problem: Some(why), ..FlowSummary::default() },
            |flow| flow.summary(),
        )
    };
    names.iter().filter_map(|name| FlowFile::in_home(home, name).ok()).take(MAX_LISTED).map(summary).collect()
}
