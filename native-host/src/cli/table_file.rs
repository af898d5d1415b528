//! Writes a table's rows to the file that `--out` names.

use std::path::PathBuf;

use anyhow::{Context, Result};
use protocol::Reply;
use protocol::table::Format;

use crate::home::write_private;

/// Without a `format`, the file's name decides. A reply without rows leaves the file as it was.
pub fn save(reply: &mut Reply, format: Option<Format>, out: PathBuf) -> Result<Option<PathBuf>> {
    let Some(table) = &reply.table else { return Ok(None) };
    let is_json = out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let format = format.unwrap_or(if is_json { Format::Json } else { Format::Csv });
    let rows: Vec<_> = table.rows.iter().map(|row| format.row(row)).collect();
    write_private(&out, format.document(&rows) + "\n")
        .with_context(|| format!("the rows could not be written to {}", out.display()))?;
    reply.notices.push(format!(
        "Saved as {} to {}",
        if format == Format::Json { "JSON" } else { "CSV" },
        out.display()
    ));
    Ok(Some(out))
}
