//! Reads the text that a person or a shell hands over.

use std::io::Read;

use encoding_rs::Encoding;
use protocol::Failure;

use crate::util::Outcome;

/// A byte order mark overrules the encoding, so UTF-16 needs no saying. `what` names the source in an error.
pub fn read(
    source: std::io::Result<impl Read>,
    what: &str,
    max_bytes: usize,
    encoding: &'static Encoding,
) -> Outcome<String> {
    let mut bytes = Vec::new();
    let read = source.and_then(|source| source.take(max_bytes as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| Failure::bad_request(format!("{what} can't be read: {error}.")))?;
    if bytes.len() > max_bytes {
        return Err(Failure::bad_request(format!("{what} is larger than {} MiB.", max_bytes >> 20)));
    }
    match encoding.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, used, true) => {
            let line = text.split('\u{fffd}').next().unwrap_or_default().matches('\n').count() + 1;
            Err(Failure::bad_request(format!("line {line} of {what} is not {} text. Save it as UTF-8.", used.name())))
        }
    }
}
