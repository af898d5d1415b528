//! Reads source maps for the core, which stays the smaller without a parser for them.

use protocol::Failure;
use protocol::hub_request::{MapPositions, SourcePosition};

use crate::home::Home;
use crate::util::Outcome;

/// A longer line is minified, and no use to show.
const LONGEST_CODE: usize = 300;

pub fn map_positions(_: &Home, request: &MapPositions) -> Outcome<Vec<Option<SourcePosition>>> {
    let map = sourcemap::decode_slice(request.map.as_bytes()).map_err(|_| Failure::bad_request("not a source map"))?;
    let find = |&(line, column): &(u32, u32)| {
        let line = line.checked_sub(1)?;
        // Without a mapping in that line, the library gives one from an earlier line.
        let is_in_line = |token: &sourcemap::Token| token.get_dst_line() == line || is_index(&map);
        let token = map.lookup_token(line, column.checked_sub(1)?).filter(is_in_line)?;
        let code = token.get_source_view().and_then(|source| source.get_line(token.get_src_line()));
        Some(SourcePosition {
            source: token.get_source()?.to_owned(),
            line: token.get_src_line().saturating_add(1),
            column: token.get_src_col().saturating_add(1),
            code: code.map(str::trim).filter(|code| code.len() <= LONGEST_CODE).map(str::to_owned),
        })
    };
    Ok(request.positions.iter().map(find).collect())
}

/// Its sections count their lines from their own start.
fn is_index(map: &sourcemap::DecodedMap) -> bool {
    matches!(map, sourcemap::DecodedMap::Index(_))
}
