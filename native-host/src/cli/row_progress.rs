//! Prints each row's result of `flow run --each` as it comes, and the progress on a terminal.

use std::io::{IsTerminal, Write};

use super::output::{self, Output};
use crate::flow::RowListener;

const CLEAR_LINE: &str = "\r\x1b[K";

pub struct RowProgress {
    output: Output,
}

impl RowProgress {
    pub fn new(output: Output) -> Self {
        Self { output }
    }

    pub fn clear(&self) {
        show_status("");
    }
}

fn show_status(status: &str) {
    let mut terminal = std::io::stderr();
    if terminal.is_terminal() {
        // The rows go on whether or not anyone sees this.
        let _ = write!(terminal, "{CLEAR_LINE}{status}");
    }
}

impl RowListener for RowProgress {
    fn begin(&self, row: usize, total: usize) {
        show_status(&format!("row {row} of {total}"));
    }

    fn take_result(&self, text: &str) -> bool {
        self.clear();
        self.output.json || output::write(&format!("{text}\n")).is_ok()
    }
}
