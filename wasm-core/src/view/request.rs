//! One request in full, as `network` shows it. All text that comes here has been redacted and masked.

use protocol::request_number::RequestNumber;
use protocol::{counted, shorten};

use super::clock::time_of_day;
use super::json::Json;

/// How much a search shows on each side of a match in a long line.
const CONTEXT_BYTES: usize = 150;

pub struct RequestDetail {
    pub line: String,
    pub timing: Timing,
    pub request_headers: Vec<(String, String)>,
    pub request_body: Option<ShownBody>,
    pub response_headers: Vec<(String, String)>,
    /// Each with Chrome's reasons.
    pub blocked_cookies: Vec<(String, String)>,
    pub response_body: Option<ShownBody>,
    pub messages: Vec<ShownMessage>,
    pub dropped_messages: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Timing {
    pub began_ms: u64,
    pub dns_ms: Option<f64>,
    pub connect_ms: Option<f64>,
    /// From the end of sending to the answer's headers.
    pub wait_ms: Option<f64>,
    pub total_ms: Option<f64>,
    pub received_bytes: Option<u64>,
    pub from: Option<Supplier>,
}

#[derive(Clone, Copy)]
pub enum Supplier {
    Cache,
    /// The server has answered 304, which the page gets as a 200.
    CheckedCache,
    ServiceWorker,
}

pub enum ShownBody {
    Json(Json),
    Text(String),
    /// It has not ended, or the page has not read it.
    SoFar(Box<ShownBody>),
    Binary {
        bytes: usize,
    },
    Gone,
}

pub struct ShownMessage {
    pub at_ms: u64,
    pub sent: bool,
    pub body: ShownBody,
}

impl RequestDetail {
    /// With `wanted`, only the lines that have it, under their headings. Also gives how many those are.
    pub fn lines(&self, wanted: Option<&str>) -> (Vec<String>, usize) {
        let wanted = wanted.map(str::to_lowercase);
        let wanted = wanted.as_deref();
        let headers = |headers: &[(String, String)]| {
            matching(headers.iter().map(|(name, value)| format!("{name}: {value}")), wanted)
        };
        let body = |body: &Option<ShownBody>| body.as_ref().map(|body| body.lines(wanted)).unwrap_or_default();
        let blocked = self.blocked_cookies.iter().map(|(cookie, reasons)| format!("{cookie} ({reasons})"));
        let dropped = (self.dropped_messages > 0)
            .then(|| format!("({} dropped for room)", counted(self.dropped_messages, "earlier message")));
        let sections = [
            ("Request headers", headers(&self.request_headers)),
            ("Request body", body(&self.request_body)),
            ("Response headers", headers(&self.response_headers)),
            ("Cookies that Chrome did not store", matching(blocked, wanted)),
            ("Response body", body(&self.response_body)),
            ("Messages", matching(dropped.into_iter().chain(self.messages.iter().map(ShownMessage::line)), wanted)),
        ];
        let count = sections.iter().map(|(_, lines)| lines.len()).sum();
        let mut lines = vec![self.line.clone(), self.timing.line()];
        for (heading, section) in sections.into_iter().filter(|(_, lines)| !lines.is_empty()) {
            lines.push(format!("## {heading}"));
            lines.extend(section);
        }
        (lines, count)
    }
}

impl Timing {
    fn line(&self) -> String {
        let stages = [
            ("DNS", self.dns_ms),
            ("connecting", self.connect_ms),
            ("waiting", self.wait_ms),
            ("in all", self.total_ms),
        ];
        let mut words = vec![format!("Began {} UTC", time_of_day(self.began_ms))];
        words.extend(stages.iter().filter_map(|(stage, ms)| Some(format!("{stage} {:.0} ms", (*ms)?))));
        words.extend(self.received_bytes.map(|bytes| format!("{bytes} bytes received")));
        words.extend(self.from.map(|from| match from {
            Supplier::Cache => "from the cache".to_owned(),
            Supplier::CheckedCache => "from the cache, after the server answered 304".to_owned(),
            Supplier::ServiceWorker => "from the site's service worker".to_owned(),
        }));
        words.join(", ")
    }
}

impl ShownBody {
    fn lines(&self, wanted: Option<&str>) -> Vec<String> {
        match (self, wanted) {
            (Self::Json(json), Some(wanted)) => json.find(wanted),
            (Self::Json(json), None) => vec![json.to_string()],
            (Self::Text(text), _) => matching(text.lines().map(str::to_owned), wanted),
            (Self::SoFar(body), None) => [body.lines(None), vec!["(that is what has arrived so far)".into()]].concat(),
            (Self::SoFar(body), Some(_)) => body.lines(wanted),
            (Self::Binary { bytes }, _) => vec![format!("({}, not text)", counted(*bytes, "byte"))],
            (Self::Gone, _) => {
                vec!["(not kept: it was too large or did not arrive whole, or its page has been left or has rested since)".into()]
            }
        }
    }
}

impl ShownMessage {
    fn line(&self) -> String {
        let way = if self.sent { "sent" } else { "received" };
        format!("{} {way} {}", time_of_day(self.at_ms), self.body.lines(None).join(" "))
    }
}

fn matching(lines: impl Iterator<Item = String>, wanted: Option<&str>) -> Vec<String> {
    let Some(wanted) = wanted else { return lines.collect() };
    lines.flat_map(|line| excerpts_of(&line, wanted)).collect()
}

/// A short line whole, or else what is around each match.
fn excerpts_of(line: &str, wanted: &str) -> Vec<String> {
    if line.len() <= 4 * CONTEXT_BYTES {
        return if line.to_lowercase().contains(wanted) { vec![line.to_owned()] } else { Vec::new() };
    }
    // Unlike the full one, this lower case keeps every character in its place.
    let lower = |c: char| c.to_lowercase().next().filter(|small| small.len_utf8() == c.len_utf8()).unwrap_or(c);
    let (mut excerpts, mut shown_to) = (Vec::new(), 0);
    for (at, _) in line.chars().map(lower).collect::<String>().match_indices(wanted) {
        if at >= shown_to {
            let start = line.floor_char_boundary(at.saturating_sub(CONTEXT_BYTES));
            shown_to = line.floor_char_boundary(at + wanted.len() + CONTEXT_BYTES);
            excerpts.push(format!("…{}…", shorten(&line[start..shown_to], 8 * CONTEXT_BYTES)));
        }
    }
    excerpts
}

pub enum Ending<'a> {
    NotYet,
    Finished,
    Failed(&'a str),
    Unseen,
}

/// A request in a list. `label` is its method and address.
pub fn line(number: RequestNumber, label: &str, kind: &str, status: Option<u32>, ending: Ending) -> String {
    let result = match (status, ending) {
        (Some(status), Ending::Failed(error)) => format!("{status} failed ({error})"),
        (Some(status), _) => status.to_string(),
        (None, Ending::Failed(error)) => format!("failed ({error})"),
        (None, Ending::NotYet) => "pending".into(),
        (None, Ending::Finished) => "done".into(),
        (None, Ending::Unseen) => "(its end was not recorded)".into(),
    };
    format!("{number} {label} {kind} {result}")
}

/// The line that stands for the time in which no request was recorded.
pub fn gap_line(from_ms: Option<u64>, to_ms: Option<u64>) -> String {
    let from = from_ms.map(|ms| format!(" from {}", time_of_day(ms))).unwrap_or_default();
    let to = to_ms.map(|ms| format!(" until {}", time_of_day(ms))).unwrap_or_default();
    format!("--- not recorded{from}{to} ---")
}
