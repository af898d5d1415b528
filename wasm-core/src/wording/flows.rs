//! The reply to a step of a flow.

use protocol::{Code, Reply};

use super::{notice, problem};
use crate::step::StepResult;
use crate::step::done::Done;
use crate::step::notice::Notice;
use crate::step::problem::Problem;

/// What the flow's own reply must not lose.
pub fn highlights(step: &StepResult, may_see_page: bool) -> Vec<String> {
    let highlight = |seen: &Notice| match seen {
        Notice::Downloaded { .. } | Notice::DownloadFailed { .. } | Notice::DownloadHeldBack { .. } => {
            Some(seen.clone())
        }
        Notice::EarlierDownload(_) | Notice::DownloadWithheld { .. } => Some(seen.clone()),
        Notice::PendingDownloadStart | Notice::PendingDownload { .. } => Some(seen.clone()),
        _ if !may_see_page => None,
        Notice::HttpStatus(_) | Notice::PendingRequests(_) | Notice::Blocked(_) | Notice::Write(_) => {
            Some(seen.clone())
        }
        Notice::EndedMeanwhile(exchange) if exchange.has_failed() => Some(seen.clone()),
        Notice::Exchanges(all) => {
            let failed: Vec<_> = all.iter().filter(|exchange| exchange.has_failed()).cloned().collect();
            if failed.is_empty() { None } else { Some(Notice::Exchanges(failed)) }
        }
        _ => None,
    };
    let is_altered = step.outcome.as_ref().is_ok_and(Done::is_altered);
    let altered = (is_altered && may_see_page).then(|| super::headline(step));
    let noticed = step.notices.iter().filter_map(highlight).map(|seen| notice::words(&seen));
    altered.into_iter().chain(noticed).collect()
}

/// For a step that is no output of a flow which runs under a pass. It has nothing of the page.
pub fn sealed_reply(step: &StepResult) -> Reply {
    let headline = match &step.outcome {
        Ok(_) => "done".into(),
        Err(Problem::Blocked { cause, .. } | Problem::NotSubmitted(cause)) => sealed_words(cause),
        Err(cause) => sealed_words(cause),
    };
    Reply { code: step.code(), tab: step.tab.clone(), ..Reply::saying(headline) }
}

/// For a step that is one of its outputs.
pub fn sealed_output(step: &StepResult) -> Reply {
    let is_about_output = |seen: &&Notice| matches!(seen, Notice::Table(_) | Notice::Gap(_) | Notice::MoreParts { .. });
    let notices = step.notices.iter().filter(is_about_output).cloned().collect();
    let own = super::reply(&StepResult { notices, url: None, ..step.clone() });
    // The others' headlines have the address.
    if step.table.is_some() || step.path.is_some() { own } else { Reply { headline: "read".into(), ..own } }
}

fn sealed_words(cause: &Problem) -> String {
    use Code::*;
    match cause.code() {
        Denied | Pending | HumanControl | Stopped | SwitchedOff | Busy | Full | NoTab | Unavailable
        | OutcomeUnknown => problem::words(cause),
        _ => "the page is not as the flow expects, and your pass doesn't let you see it. Tell the user.".into(),
    }
}
