//! What `table` takes and gives.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::spreadsheet;

pub const MAX_ROWS: u32 = 100_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Csv,
    Json,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// The header first.
    pub rows: Vec<Vec<String>>,
    pub complete: bool,
}

impl Format {
    /// One row, without an end of line.
    pub fn row(self, cells: &[String]) -> String {
        match self {
            Self::Json => serde_json::to_string(cells).unwrap_or_default(),
            Self::Csv => {
                let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
                // Writing to memory can't fail.
                let _ = writer.write_record(cells.iter().map(|cell| spreadsheet::as_value(cell)));
                let line = String::from_utf8(writer.into_inner().unwrap_or_default()).unwrap_or_default();
                line.strip_suffix('\n').unwrap_or(&line).to_owned()
            }
        }
    }

    /// From rows as [`Self::row`] gives them.
    pub fn document(self, rows: &[String]) -> String {
        match self {
            Self::Json => format!("[{}]", rows.join(",\n")),
            Self::Csv => rows.join("\n"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_exact_in_json_and_harmless_in_csv() {
        let cells = ["=A1", "-3", "say \"hi\", twice\nor not", ""].map(String::from);
        assert_eq!(Format::Csv.row(&cells), "'=A1,-3,\"say \"\"hi\"\", twice\nor not\",");
        assert_eq!(serde_json::from_str::<Vec<String>>(&Format::Json.row(&cells)).unwrap(), cells);
    }
}
