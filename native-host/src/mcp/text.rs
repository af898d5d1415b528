//! A reply's text, in an order that survives a client which cuts the middle out of a long failure.

use protocol::{Reply, counted};

/// Claude Code keeps only the first and last 5,000 characters of a longer failure. No character is under a byte.
const UNCUT_BYTES: usize = 10_000;
const HEAD_BYTES: usize = 4_500;
/// A chain's last two notices are its failed step, and the steps that were not run.
const VITAL_NOTICES: usize = 2;

/// With our own words first and the pages last, a cut also begins and ends inside a page's fence.
pub fn of(reply: &Reply) -> String {
    let text = reply.text();
    if reply.code.is_none() || text.len() <= UNCUT_BYTES {
        return text;
    }
    let (views, mut words): (Vec<_>, Vec<_>) = reply.notices.iter().cloned().partition(|it| it.ends_with("</page>"));
    let mut used = reply.first_line().len();
    let fits = |notice: &&String| {
        used += notice.len() + 1;
        used <= HEAD_BYTES
    };
    let dropped = words.len().saturating_sub(words.iter().rev().take_while(fits).count().max(VITAL_NOTICES));
    if dropped > 0 {
        words.splice(..dropped, [format!("({} dropped for length)", counted(dropped, "earlier line"))]);
    }
    if !views.is_empty() {
        words.push("The steps' views follow, in order.".into());
    }
    Reply { notices: [words, views].concat(), ..reply.clone() }.text()
}
